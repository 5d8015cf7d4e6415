//! What no diff ever shows.

use super::object::Object;
use super::tree::{Data, Leaf, Treatment, Tree};

/// kubectl keeps a copy of the whole object here, with a Secret's data.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Redacts what is secret in this object, going by its own `kind`.
pub(super) fn hide(object: &mut Object) {
    if let Some(annotation) = object.get_mut(LAST_APPLIED) {
        annotation.treat(Treatment::Redacted);
    }
    hide_as(Sensitive::of(object), object);
}

/// Two versions of one object are both secret if one is, since the other may lack its `kind`.
pub(super) fn hide_both(old: &mut Object, new: &mut Object) {
    hide_as(Sensitive::of(old), new);
    hide_as(Sensitive::of(new), old);
}

#[derive(Clone, Copy)]
enum Sensitive {
    Secret,
    /// The API server leaves the `kind` out of a list's items.
    SecretList,
}

impl Sensitive {
    fn of(object: &Object) -> Option<Self> {
        match object.get("kind")?.text()? {
            "Secret" => Some(Self::Secret),
            "SecretList" => Some(Self::SecretList),
            _ => None,
        }
    }
}

fn hide_as(kind: Option<Sensitive>, object: &mut Object) {
    match kind {
        None => {}
        Some(Sensitive::Secret) => {
            for key in ["data", "stringData"] {
                object.get_mut(key).map(hide_values);
            }
        }
        Some(Sensitive::SecretList) => {
            let Some(Tree { data: Data::List(items), .. }) = object.get_mut("items") else {
                return;
            };
            for item in items {
                if let Data::Object(secret) = &mut item.data {
                    hide_as(Some(Sensitive::Secret), secret);
                }
            }
        }
    }
}

fn hide_values(map: &mut Tree) {
    match &mut map.data {
        Data::Object(values) => values.values_mut().for_each(|it| it.treat(Treatment::Redacted)),
        Data::Leaf(Leaf::Null) => {}
        _ => map.treat(Treatment::Redacted),
    }
}
