//! What Kubernetes does with a field, told by the keys that lead to it.
//!
//! The lists follow the API server's OpenAPI document and its Go types. A field that none of them
//! names is compared strictly, which at worst brings a write that changes nothing.

use super::part::{Exact, field};
use super::quantity;
use crate::value::Scalar;
use crate::value::recording::Node;
use crate::value::walk::Container;

/// The API groups with a dot in their name that the server itself implements, less `.k8s.io`.
#[rustfmt::skip]
const BUILT_IN_GROUPS: &[&str] = &[
    "admissionregistration", "apiextensions", "apiregistration", "certificates", "coordination",
    "discovery", "events", "flowcontrol.apiserver", "networking", "node", "rbac.authorization",
    "resource", "scheduling", "storage",
];

/// Maps whose keys are the user's own, and whose values are text.
#[rustfmt::skip]
const TEXT_MAPS: &[&str] = &[
    "annotations", "binaryData", "data", "labels", "matchLabels", "nodeSelector", "options",
    "parameters", "stringData", "volumeAttributes",
];

/// Values that an apply replaces whole, and into which the server puts no defaults.
#[rustfmt::skip]
const REPLACED: &[&str] = &[
    "configMapKeyRef", "envFrom", "labelSelector", "namespaceSelector", "nodeSelector",
    "objectSelector", "podSelector", "preferredDuringSchedulingIgnoredDuringExecution",
    "requiredDuringSchedulingIgnoredDuringExecution", "scopeSelector", "secretKeyRef", "selector",
    "tolerations",
];

/// Fields whose `false` or `0` is not stored. Most others keep it, as `runAsUser` does.
#[rustfmt::skip]
const OMITS_ZERO: &[&str] = &[
    "hostIPC", "hostNetwork", "hostPID", "hostPort", "initialDelaySeconds", "minReadySeconds",
    "paused", "publishNotReadyAddresses", "readOnly", "stdin", "stdinOnce", "tty", "unschedulable",
];

/// Fields whose `""` is stored. Most others lose it.
const KEEPS_EMPTY_TEXT: &[&str] = &["storageClassName", "volumeAttributesClassName"];

/// Structs that are always there, so that an empty one adds nothing. Most others are optional, and
/// an empty one has a meaning, as `emptyDir` has.
const ALWAYS_PRESENT: &[&str] = &["metadata", "resources", "status", "strategy", "updateStrategy"];

/// Fields that the server fills in once, and leaves as they are when it is sent an empty value.
const ASSIGNED: &[&str] =
    &["clusterIP", "clusterIPs", "creationTimestamp", "healthCheckNodePort", "nodePort"];

/// Where a part is in its object. The items of a list are at the place of the list.
#[derive(Clone, Copy, Default)]
pub(super) struct Place<'a> {
    /// The last three keys on the way here, the nearest last.
    keys: [&'a str; 3],
    /// Whether the new value is applied to the old one, as opposed to taking its place.
    is_applied: bool,
    /// Whether it is one of [`REPLACED`], or inside one.
    is_replaced: bool,
    /// A custom resource is stored as it is sent, while other kinds pass through Go's types.
    is_custom: bool,
    kind: &'a str,
}

impl<'a> Place<'a> {
    /// The root of an object that is applied.
    pub(super) fn applying(desired: Node<'a>) -> Self {
        let text = |key| match field(desired, key).map(|it| it.node) {
            Some(Node::Text(text)) => text,
            _ => "",
        };
        let group = text("apiVersion").split_once('/').map_or("", |(group, _)| group);
        let is_built_in = !group.contains('.')
            || group.strip_suffix(".k8s.io").is_some_and(|it| BUILT_IN_GROUPS.contains(&it));
        Self { is_applied: true, is_custom: !is_built_in, kind: text("kind"), ..Self::default() }
    }

    pub(super) fn inside(self, key: &'a str) -> Self {
        // A label that is named `selector` is no selector.
        let key = if self.is_map() { "*" } else { key };
        Self {
            keys: [self.keys[1], self.keys[2], key],
            is_replaced: self.is_replaced || REPLACED.contains(&key),
            is_custom: self.is_custom && (self.keys[2], key) != ("", "metadata"),
            ..self
        }
    }

    pub(super) fn key(self) -> &'a str {
        self.keys[2]
    }

    /// Whether the fields of an object here stay when the new value does not set them.
    pub(super) fn keeps_unset_fields(self) -> bool {
        self.is_applied && !self.is_replaced
    }

    /// The fields by which an apply merges the items of a list here. An empty first field stands
    /// for the item itself, and an empty second one for none. Other lists are replaced.
    pub(super) fn merge_keys(self) -> Option<[&'static str; 2]> {
        let keys = match self.keys {
            [.., "containers" | "initContainers" | "ephemeralContainers" | "env" | "volumes"]
            | [.., "resourceClaims" | "schedulingGates" | "matchConditions" | "variables"]
            | [_, "resources", "claims"]
            | [_, "", "secrets" | "webhooks"] => ["name", ""],
            [.., "imagePullSecrets"] if self.kind != "ServiceAccount" => ["name", ""],
            [_, "containers" | "initContainers" | "ephemeralContainers", "ports"] => {
                ["containerPort", "protocol"]
            }
            ["", "spec", "ports"] | ["", "", "ports"] if matches!(self.kind, "Service" | "") => {
                ["port", "protocol"]
            }
            [.., "conditions"] => ["type", ""],
            [.., "hostAliases"] => ["ip", ""],
            [.., "ownerReferences"] => ["uid", ""],
            [.., "topologySpreadConstraints"] => ["topologyKey", "whenUnsatisfiable"],
            [.., "volumeDevices"] => ["devicePath", ""],
            [.., "volumeMounts"] => ["mountPath", ""],
            [_, "metadata", "finalizers"] => ["", ""],
            _ => return None,
        };
        self.keeps_unset_fields().then_some(keys)
    }

    /// Whether the field stays absent when `desired` is applied to it.
    pub(super) fn drops(self, desired: Node<'a>) -> bool {
        let [_, parent, key] = self.keys;
        match desired {
            _ if !self.is_applied || key.is_empty() => false,
            // The items of a list come from the server without these.
            _ if parent.is_empty() && matches!(key, "apiVersion" | "kind") => true,
            Node::Scalar(Scalar::Null) => key != "*" || self.is_custom,
            _ if self.is_custom || key == "*" => false,
            Node::Text(text) => text.is_empty() && !KEEPS_EMPTY_TEXT.contains(&key),
            Node::Scalar(_) => {
                let omits_zero = OMITS_ZERO.contains(&key) && parent != "csi";
                is_zero(desired) && (omits_zero || ASSIGNED.contains(&key))
            }
            Node::Nested(Container::Object, mut fields) => {
                (self.is_map() || ALWAYS_PRESENT.contains(&key))
                    && fields.all(|it| self.inside(it.slot.key).drops(it.node))
            }
            Node::Nested(..) => desired.is_empty(),
        }
    }

    /// Whether applying `desired` leaves `live` as it is, although the two are not equal.
    pub(super) fn leaves(self, live: Node<'a>, desired: Node<'a>) -> bool {
        match (live, desired) {
            _ if !self.is_applied => false,
            _ if !self.is_custom && ASSIGNED.contains(&self.key()) && is_zero(desired) => true,
            (Node::Scalar(Scalar::Null), _) => self.drops(desired),
            (Node::Nested(Container::Object, _), Node::Scalar(Scalar::Null)) => {
                self.keeps_unset_fields() && !self.key().is_empty()
            }
            (Node::Nested(..), Node::Scalar(Scalar::Null)) => self.merge_keys().is_some(),
            _ => self.quantity(live).is_some_and(|live| Some(live) == self.quantity(desired)),
        }
    }

    fn is_map(self) -> bool {
        let is_selector_map = matches!(self.kind, "Service" | "ReplicationController");
        TEXT_MAPS.contains(&self.key())
            || (self.key() == "selector" && is_selector_map)
            || is_resource_list(self.keys[1], self.key())
    }

    /// The value of `node`, if a quantity belongs here.
    fn quantity(self, node: Node<'_>) -> Option<i128> {
        let places = match self.keys {
            [parent, key, "*"] if is_resource_list(parent, key) => 3,
            [.., "sizeLimit" | "divisor" | "averageValue" | "maximumVolumeSize"]
            | [_, "target" | "current", "value"]
            | [_, "scaleUp" | "scaleDown", "tolerance"] => 9,
            _ => return None,
        };
        match node {
            Node::Text(text) => quantity::parse(text, places),
            Node::Scalar(Scalar::U64(n)) => quantity::parse(&n.to_string(), places),
            Node::Scalar(Scalar::I64(n)) => quantity::parse(&n.to_string(), places),
            Node::Scalar(Scalar::Float(x)) => quantity::parse(&x.to_string(), places),
            _ => None,
        }
    }
}

/// Whether it is a map from resources to quantities, which the server rounds up to thousandths.
fn is_resource_list(parent: &str, key: &str) -> bool {
    matches!(
        (parent, key),
        ("resources", "limits" | "requests")
            | ("limits", "default" | "defaultRequest" | "max" | "maxLimitRequestRatio" | "min")
            | ("spec" | "status", "allocatable" | "capacity" | "hard" | "overhead" | "used")
            | ("overhead", "podFixed")
    )
}

/// Whether it is the zero value of its Go type.
fn is_zero(node: Node<'_>) -> bool {
    match node {
        Node::Scalar(it) => {
            matches!(Exact::of(it), Exact::Null | Exact::Bool(false) | Exact::Natural(0))
        }
        _ => node.is_empty(),
    }
}
