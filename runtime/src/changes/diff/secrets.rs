//! What no diff ever shows.

use super::part::field;
use crate::value::Scalar;
use crate::value::recording::Node;
use crate::value::walk::Container;

/// kubectl keeps a copy of the whole object here, which may hold a Secret whatever its kind is.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// What a part of a value has to do with Secrets.
#[derive(Clone, Copy, Default)]
pub(super) struct Secrecy {
    place: Place,
    is_secret: bool,
    is_secret_list: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Elsewhere,
    /// The `items` of a `SecretList`, whose `kind` the API server leaves out.
    Secrets,
    /// A Secret's `metadata`.
    Metadata,
    /// A Secret's data, or its annotations, into which deploy tools copy the data.
    Values,
    Value,
}

impl Secrecy {
    /// For what is under `key`, or for an item.
    pub(super) fn inside(self, key: Option<&str>) -> Self {
        let place = match (self.place, key) {
            (Place::Values, _) | (_, Some(LAST_APPLIED)) => Place::Value,
            (Place::Metadata, Some("annotations")) => Place::Values,
            (_, Some("data" | "stringData")) if self.is_secret => Place::Values,
            (_, Some("metadata")) if self.is_secret => Place::Metadata,
            (_, Some("items")) if self.is_secret_list => Place::Secrets,
            _ => Place::Elsewhere,
        };
        Self { place, is_secret: self.place == Place::Secrets, is_secret_list: false }
    }

    /// Adds what the part itself says.
    pub(super) fn of(mut self, node: Node<'_>) -> Self {
        if let Some(Node::Text(kind)) = field(node, "kind").map(|it| it.node) {
            self.is_secret |= kind == "Secret";
            self.is_secret_list |= kind == "SecretList";
        }
        let is_map =
            matches!(node, Node::Nested(Container::Object, _) | Node::Scalar(Scalar::Null));
        if self.place == Place::Values && !is_map {
            self.place = Place::Value;
        }
        self
    }

    /// Two versions of one object are both secret if one is, since the other may lack its `kind`.
    pub(super) fn share(&mut self, other: &mut Self) {
        self.is_secret |= other.is_secret;
        self.is_secret_list |= other.is_secret_list;
        (other.is_secret, other.is_secret_list) = (self.is_secret, self.is_secret_list);
    }

    pub(super) fn is_hidden(self) -> bool {
        self.place == Place::Value
    }
}
