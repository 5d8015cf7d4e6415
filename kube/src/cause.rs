//! Why a reconcile runs.

use logevent::{KRef, LogValue};
use std::cmp::Reverse;
use std::sync::Arc;

/// How many causes name a related object. Any more are counted under their kind.
const MAX_NAMED: usize = 16;

tokio::task_local! {
    pub(crate) static CURRENT: Arc<Causes>;
}

/// How a request to reconcile came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, LogValue)]
#[log(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Via {
    /// The object itself was listed or changed. It is written as `self`.
    #[log(rename = "self")]
    Itself,
    /// Through [`Controller::owns`](crate::Controller::owns).
    Owns,
    /// Through [`Controller::watches`](crate::Controller::watches).
    Watches,
    /// Through [`Controller::reconcile_on`](crate::Controller::reconcile_on) or one of its kin.
    External,
    /// The last reconcile asked for this one.
    Requeue,
    /// The last reconcile failed, and the error policy asked for this one.
    ErrorRetry,
}

/// What happened to the object behind a [`Cause`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, LogValue)]
#[log(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Operation {
    /// It was in the list that a watch starts or restarts with.
    List,
    /// It was created or changed.
    Apply,
    /// It was deleted or, for the reconciled object itself, marked for deletion.
    Delete,
}

/// One reason for a reconcile, and how many times it came up.
#[derive(Clone, Debug, PartialEq, Eq, Hash, LogValue)]
#[log(rename_all = "camelCase")]
pub struct Cause {
    via: Via,
    trigger: Option<Arc<str>>,
    kind: Option<Arc<str>>,
    name: Option<Arc<str>>,
    namespace: Option<Arc<str>>,
    op: Option<Operation>,
    generation_changed: Option<bool>,
    count: u64,
}

impl Cause {
    /// How it came.
    pub fn via(&self) -> Via {
        self.via
    }

    /// The name of an external trigger, if it has one.
    pub fn trigger(&self) -> Option<&str> {
        self.trigger.as_deref()
    }

    /// The kind of the object behind it, if there is one.
    pub fn kind(&self) -> Option<&str> {
        self.kind.as_deref()
    }

    /// The object behind it. A cause with a kind and no object counts the objects over the cap,
    /// or stands for those that were deleted while their watch was down.
    pub fn object(&self) -> Option<KRef<'_>> {
        Some(KRef::namespaced(self.namespace.as_deref().unwrap_or(""), self.name.as_deref()?))
    }

    /// What happened to [that object](Self::object). A plain stream of objects may not tell.
    pub fn operation(&self) -> Option<Operation> {
        self.op
    }

    /// For the reconciled object itself, whether `metadata.generation` changed.
    ///
    /// It does at the object's creation and at an edit of its spec, but that is not all: it also
    /// does when the object is marked for deletion, when a Deployment's annotations change, and
    /// when the status of a custom resource without the status subresource is written.
    ///
    /// It is `None` when the object is first listed, and for kinds without a generation.
    pub fn generation_changed(&self) -> Option<bool> {
        self.generation_changed
    }

    /// How many requests it stands for.
    pub fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn new(via: Via) -> Self {
        Self {
            via,
            trigger: None,
            kind: None,
            name: None,
            namespace: None,
            op: None,
            generation_changed: None,
            count: 1,
        }
    }

    pub(crate) fn external(trigger: Option<&str>) -> Self {
        Self { trigger: trigger.map(Arc::from), ..Self::new(Via::External) }
    }

    pub(crate) fn change(
        via: Via,
        kind: &Arc<str>,
        object: KRef<'_>,
        op: Option<Operation>,
    ) -> Self {
        Self {
            kind: Some(Arc::clone(kind)),
            name: Some(object.name().into()),
            namespace: object.namespace().map(Arc::from),
            op,
            ..Self::new(via)
        }
    }

    /// The deletion of related objects whose names are not known.
    pub(crate) fn missing(via: Via, kind: &Arc<str>) -> Self {
        Self { kind: Some(Arc::clone(kind)), op: Some(Operation::Delete), ..Self::new(via) }
    }

    pub(crate) fn with_generation_changed(self, generation_changed: Option<bool>) -> Self {
        Self { generation_changed, ..self }
    }

    /// What it has in common with the same cause from any other object of its kind.
    pub(crate) fn generalized(&self) -> Self {
        Self { name: None, namespace: None, op: None, count: 1, ..self.clone() }
    }

    /// Only these come in unbounded variety.
    fn names_related_object(&self) -> bool {
        self.name.is_some() && self.via != Via::Itself
    }

    fn identity(&self) -> impl PartialEq {
        let Self { via, trigger, kind, name, namespace, op, generation_changed, count: _ } = self;
        (via, op, generation_changed, name, namespace, kind, trigger)
    }
}

/// Every reason for one reconcile, in the order in which they first came up.
///
/// Up to 16 causes name an owned or watched object. Further objects are counted in one cause for
/// each kind, so the counts always add up to the number of requests.
///
/// ```
/// use logevent_kube::{Causes, Via};
///
/// // In a reconciler:
/// let causes = Causes::current().unwrap_or_default();
/// let is_retry = causes.iter().any(|cause| cause.via() == Via::ErrorRetry);
/// # assert!(!is_retry);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, LogValue)]
pub struct Causes(Vec<Cause>);

impl Causes {
    /// The causes of the running reconcile, from its reconciler or its error policy.
    ///
    /// It is `None` anywhere else, which includes a task that the reconciler spawns.
    pub fn current() -> Option<Self> {
        CURRENT.try_with(|causes| Self::clone(causes)).ok()
    }

    /// Goes through the causes.
    pub fn iter(&self) -> std::slice::Iter<'_, Cause> {
        self.0.iter()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn add(&mut self, cause: Cause) {
        if let Some(same) = self.0.iter_mut().find(|known| known.identity() == cause.identity()) {
            same.count = same.count.saturating_add(cause.count);
        } else if cause.names_related_object() && self.named() == MAX_NAMED {
            self.add(Cause { count: cause.count, ..cause.generalized() });
        } else {
            // Most objects only ever have one or two, and there can be very many objects.
            self.0.reserve_exact(1);
            self.0.push(cause);
        }
    }

    pub(crate) fn add_all(&mut self, causes: &Self) {
        causes.iter().for_each(|cause| self.add(cause.clone()));
    }

    pub(crate) fn most_frequent(mut self, limit: usize) -> Self {
        self.0.sort_by_key(|cause| Reverse(cause.count));
        self.0.truncate(limit);
        self
    }

    fn named(&self) -> usize {
        self.iter().filter(|cause| cause.names_related_object()).count()
    }
}

impl<'a> IntoIterator for &'a Causes {
    type Item = &'a Cause;
    type IntoIter = std::slice::Iter<'a, Cause>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(via: Via, kind: &str, name: &str) -> Cause {
        Cause::change(via, &kind.into(), KRef::namespaced("shop", name), Some(Operation::Apply))
    }

    #[test]
    fn repeats_are_counted_in_the_order_of_first_arrival() {
        let mut causes = Causes::default();
        for name in ["b", "a", "b", "b"] {
            causes.add(change(Via::Owns, "Pod", name));
        }
        let seen: Vec<_> = causes.iter().map(|c| (c.object().unwrap().name(), c.count())).collect();
        assert_eq!(seen, [("b", 3), ("a", 1)]);
    }

    #[test]
    fn a_flood_is_counted_by_kind_and_hides_no_spec_edit() {
        let mut causes = Causes::default();
        (0..1000).for_each(|n| causes.add(change(Via::Owns, "Pod", &format!("web-{n}"))));
        causes.add(change(Via::Owns, "Pod", "web-0"));
        causes.add(change(Via::Watches, "Secret", "tls"));
        causes.add(change(Via::Itself, "Shop", "web").with_generation_changed(Some(true)));

        assert_eq!(causes.iter().map(Cause::count).sum::<u64>(), 1003);
        assert_eq!(causes.0[0].count(), 2);
        let rest = causes.iter().skip(MAX_NAMED);
        assert_eq!(
            rest.map(|c| (c.kind().unwrap(), c.object().is_some(), c.count())).collect::<Vec<_>>(),
            [("Pod", false, 984), ("Secret", false, 1), ("Shop", true, 1)]
        );
    }
}
