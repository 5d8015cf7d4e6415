//! Which reconcile a line belongs to, and what it says of it.
//!
//! | Framework | Id | Object |
//! |---|---|---|
//! | controller-runtime since 0.12, logevent-kube | `reconcileID` | `namespace` and `name` |
//! | controller-runtime 0.7 to 0.11 | none | the same, beside `reconciler kind` |
//! | Older controller-runtime | none | `request`, or `namespace` and `name` |
//! | Knative | `knative.dev/traceid` | `knative.dev/key` |

use logevent::__private::tool;
use logevent::KRef;
use logevent::read::{Kind, Line, Value};
use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Started,
    Slow,
    Looping,
    Succeeded,
    Failed,
    Other,
}

impl Step {
    /// A program may use another framework's words for its own ends, so each has its own messages.
    fn of(message: &str, is_knatives: bool, has_id: bool) -> Self {
        let starts_with = |starts: &[&str]| starts.iter().any(|it| message.starts_with(it));
        match message {
            _ if is_knatives && message == "Reconcile error" => Self::Failed,
            _ if is_knatives && starts_with(&["Reconcile failed. Time taken"]) => Self::Failed,
            _ if is_knatives && starts_with(&["Reconcile succeeded"]) => Self::Succeeded,
            _ if is_knatives && message.contains(" (by request) after ") => Self::Succeeded,
            _ if is_knatives => Self::Other,
            "Reconciling" => Self::Started,
            "Reconcile is slow" => Self::Slow,
            "Reconciling too often" => Self::Looping,
            "Reconciler error" => Self::Failed,
            "Reconciled" | "Reconcile successful" => Self::Succeeded,
            "Successfully Reconciled" if !has_id => Self::Succeeded,
            _ if starts_with(&["Reconcile done, "]) => Self::Succeeded,
            _ => Self::Other,
        }
    }
}

pub struct Identity<'a> {
    pub controller: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub id: Option<&'a str>,
    pub step: Step,
    pub error: Option<Value<'a>>,
}

/// The first value under each key, since that is the context's where Go repeats one.
#[derive(Default)]
struct Values<'a> {
    controller: Option<Value<'a>>,
    kind: Option<Value<'a>>,
    old_kind: Option<Value<'a>>,
    namespace: Option<Value<'a>>,
    name: Option<Value<'a>>,
    request: Option<Value<'a>>,
    id: Option<Value<'a>>,
    error: Option<Value<'a>>,
}

impl<'a> Identity<'a> {
    /// `None` for a line from outside any reconcile.
    pub fn of(line: &'a Line) -> Option<Self> {
        let (mut found, mut is_knatives) = (Values::default(), false);
        for (key, value) in line.fields() {
            let place = match key {
                "controller" => &mut found.controller,
                "controllerKind" => &mut found.kind,
                "reconciler kind" | "reconciler_kind" | "reconcilerKind" => &mut found.old_kind,
                "namespace" => &mut found.namespace,
                "name" => &mut found.name,
                "request" => &mut found.request,
                "reconcileID" => &mut found.id,
                "error" | "err" => &mut found.error,
                // logfmt splits Knative's keys at their dot.
                "knative"
                | "knative.dev/key"
                | "knative.dev/traceid"
                | "knative.dev/controller" => {
                    is_knatives = true;
                    continue;
                }
                _ => continue,
            };
            place.get_or_insert(value);
        }
        is_knatives &= found.id.is_none();
        if is_knatives {
            found.controller = line.get("knative.dev/controller").or(found.controller);
            (found.request, found.id) =
                (line.get("knative.dev/key"), line.get("knative.dev/traceid"));
        }

        let text = |value: Option<Value<'a>>| value.map(|it| it.text()).filter(|it| !it.is_empty());
        let id = text(found.id);
        let step = Step::of(line.message(), is_knatives, id.is_some());
        let has_object = found.request.is_some() || found.name.is_some();
        let is_in_old_context = found.old_kind.is_some() && has_object
            || found.controller.is_some()
                && (found.request.is_some() || has_object && step != Step::Other);
        (id.is_some() || step == Step::Failed || is_in_old_context).then_some(())?;

        // An event's own `name` hides the context's, but not the reference under the kind.
        let under_kind = text(found.kind).and_then(|kind| line.get(kind)?.read::<KRef<'a>>().ok());
        let is_request_the_object = is_knatives || id.is_none() || found.name.is_none();
        let request = found.request.filter(|_| is_request_the_object).and_then(reference);
        let (namespace, name) = match under_kind.or(request) {
            Some(object) => (object.namespace(), Some(object.name())),
            None => (text(found.namespace), text(found.name)),
        };
        let is_error = |it: &Value<'_>| match it.kind() {
            Kind::Text => !matches!(it.text(), "" | "<nil>" | "null"),
            kind => !matches!(kind, Kind::Null | Kind::Bool),
        };
        Some(Self {
            controller: text(found.controller).or(line.logger()).unwrap_or("unnamed"),
            namespace: namespace.unwrap_or_default(),
            name: name.unwrap_or_default(),
            id,
            step,
            error: found.error.filter(is_error),
        })
    }

    /// What all the lines of one reconcile have in common.
    pub fn key(&self) -> Cow<'a, str> {
        let Self { controller, namespace, name, .. } = self;
        self.id.map_or_else(|| format!("{controller}\n{namespace}/{name}").into(), Cow::Borrowed)
    }

    /// Empty for a controller that reconciles no object in particular.
    pub fn object(&self) -> Cow<'a, str> {
        match self.namespace {
            "" => self.name.into(),
            namespace => format!("{namespace}/{}", self.name).into(),
        }
    }
}

/// `shop/web`, `/node-1`, `node-1`, or an object with those parts.
fn reference(value: Value<'_>) -> Option<KRef<'_>> {
    if value.kind() == Kind::Object {
        return tool::reference(value);
    }
    let (namespace, name) = value.text().split_once('/').unwrap_or(("", value.text()));
    Some(KRef::namespaced(namespace, name))
}
