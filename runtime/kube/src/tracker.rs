//! Follows requests into kube's queue and reconciles out of it, and logs them.

use crate::events::{ObjectGone, Reconcile, ReconcilerError, Reconciling, WatchError};
use crate::failure::{Brief, Failure};
use crate::ledger::{Ledger, Scope};
use crate::pace::Limit;
use crate::trigger::{Trigger, WatchFailure};
use crate::{Cause, Causes, KRefExt, Operation, Via, cause};
use kube::Resource;
use kube::core::{ClusterResourceScope, DynamicResourceScope};
use kube::runtime::controller::Action;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::watcher::{self, Event};
use logevent::{Diff, KRef, Keyed, LogContext, LogEvent, Throttle};
use serde::Serialize;
use std::any::TypeId;
use std::error::Error;
use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tracing::Span;
use uuid::Uuid;

const WATCH_ERROR_WINDOW: Duration = Duration::from_mins(1);

/// The API server changes these on every write, so they explain no loop.
const BOOKKEEPING: [&str; 3] =
    ["metadata.resourceVersion", "metadata.generation", "metadata.managedFields"];

pub(crate) type WriteToStore<K> = Box<dyn FnMut(&Event<K>) + Send>;

pub(crate) struct Tracker<K: Resource<DynamicType: Eq + Hash> + 'static> {
    name: String,
    kind: Arc<str>,
    dyntype: K::DynamicType,
    store: Store<K>,
    ledger: Mutex<Ledger>,
    /// While a list is under way, the store lacks the objects that only the list has.
    is_listing: AtomicBool,
    watch_errors: Throttle,
}

/// One reconcile: its context and its causes.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    span: Span,
    causes: Causes,
}

impl Run {
    pub(crate) fn in_scope<R>(&self, body: impl FnOnce() -> R) -> R {
        self.span.in_scope(|| cause::CURRENT.sync_scope(self.causes.clone(), body))
    }

    pub(crate) fn around<F: Future>(&self, future: F) -> impl Future<Output = F::Output> + use<F> {
        let future = cause::CURRENT.scope(self.causes.clone(), future);
        tracing::Instrument::instrument(future, self.span.clone())
    }

    pub(crate) fn log_failure(&self, error: &(dyn Error + 'static)) {
        let (failure, error) = (Failure::of(error), Brief(error));
        self.span.in_scope(|| ReconcilerError { causes: &self.causes, failure, error }.emit());
    }
}

impl<K> Tracker<K>
where
    K: Resource<DynamicType: Eq + Hash + Clone> + Clone + Serialize + 'static,
{
    pub(crate) fn new(
        name: String,
        dyntype: K::DynamicType,
        store: Store<K>,
        limit: Limit,
    ) -> Self {
        let scope = match TypeId::of::<K::Scope>() {
            it if it == TypeId::of::<ClusterResourceScope>() => Scope::Cluster,
            it if it == TypeId::of::<DynamicResourceScope>() => Scope::Unknown,
            _ => Scope::Namespaced,
        };
        let (ledger, is_listing) = (Mutex::new(Ledger::new(limit, scope)), AtomicBool::new(false));
        let (kind, watch_errors) = (K::kind(&dyntype).into(), Throttle::new(WATCH_ERROR_WINDOW));
        Self { name, kind, dyntype, store, ledger, is_listing, watch_errors }
    }

    /// Does a reflector's work for one event of the main watch. Only here are the old and the new
    /// version of an object both at hand.
    pub(crate) fn reflect(
        &self,
        write: &mut WriteToStore<K>,
        event: watcher::Result<Event<K>>,
    ) -> Result<Option<Trigger<K>>, WatchFailure> {
        let event = event.map_err(|error| WatchFailure { kind: Arc::clone(&self.kind), error })?;
        let (trigger, maybe_gone) = match &event {
            Event::Init => (None, Vec::new()),
            Event::InitApply(object) => (Some(self.update(object, Operation::List)), Vec::new()),
            Event::Apply(object) => (Some(self.update(object, Operation::Apply)), Vec::new()),
            Event::Delete(object) => (None, vec![self.reference(object)]),
            // What was deleted while the watch was down is simply missing from the new list.
            Event::InitDone => (None, self.after_list()),
        };
        write(&event);
        self.is_listing
            .store(matches!(event, Event::Init | Event::InitApply(_)), Ordering::Relaxed);
        maybe_gone.into_iter().for_each(|object| self.forget_if_gone(object));
        Ok(trigger)
    }

    /// Every object that is remembered.
    fn after_list(&self) -> Vec<ObjectRef<K>> {
        let mut ledger = self.ledger();
        // An empty list does not tell the scope, but no later list is sure to come.
        if ledger.scope() == Scope::Unknown {
            ledger.set_scope(Scope::Namespaced);
        }
        let reference = |object: KRef<'_>| {
            let mut reference = ObjectRef::new_with(object.name(), self.dyntype.clone());
            reference.namespace = object.namespace().map(str::to_owned);
            reference
        };
        ledger.objects().map(reference).collect()
    }

    fn update(&self, object: &K, mut op: Operation) -> Trigger<K> {
        let (target, new) = (self.reference(object), object.meta());
        self.ledger().set_scope(if new.namespace.is_some() {
            Scope::Namespaced
        } else {
            Scope::Cluster
        });
        let previous = self.store.get(&target).filter(|old| old.meta().uid == new.uid);
        let old = previous.as_deref().map(K::meta);
        let generation_changed = match (old, op) {
            (None, Operation::List) => None,
            _ => new.generation.map(|new| old.and_then(|old| old.generation) != Some(new)),
        };
        if new.deletion_timestamp.is_some()
            && old.is_none_or(|old| old.deletion_timestamp.is_none())
        {
            op = Operation::Delete;
        }
        if let Some(previous) = &previous
            && self.ledger().is_suspect(target.kref(), Instant::now())
        {
            let paths = changed_paths(&**previous, object);
            self.ledger().changed(target.kref(), &paths);
        }
        let cause = Cause::change(Via::Itself, &self.kind, target.kref(), op);
        Trigger { cause: cause.with_generation_changed(generation_changed), target }
    }

    /// Notes the cause of a request, which must go straight into the queue.
    ///
    /// Until the scope is known there is only the note: the first list asks for every object anyway.
    pub(crate) fn enqueue(
        &self,
        Trigger { mut target, cause }: Trigger<K>,
    ) -> Option<ObjectRef<K>> {
        let mut ledger = self.ledger();
        if ledger.scope() == Scope::Cluster {
            // Or else one object would have a place in the queue for each of its children's namespaces.
            target.namespace = None;
        }
        ledger.note(target.kref(), cause);
        (ledger.scope() != Scope::Unknown).then_some(target)
    }

    pub(crate) fn watch_failed(
        &self,
        WatchFailure { kind, error }: WatchFailure,
    ) -> watcher::Error {
        let failure = Failure::of(&error);
        // A new kind of failure is news, even while another is held back.
        let key = format!("{}/{kind}/{}", self.name, failure.code.unwrap_or(0));
        let event =
            WatchError { controller: &self.name, kind: &kind, failure, error: Brief(&error) };
        self.watch_errors.emit(&key, &event);
        error
    }

    /// Opens the context of a reconcile inside `outer`, and logs its start.
    pub(crate) fn begin(&self, object: KRef<'_>, outer: &Span) -> Run {
        let (causes, warning) = self.ledger().begin(object, Instant::now());
        let context = Reconcile {
            controller: &self.name,
            controller_group: &K::group(&self.dyntype),
            controller_kind: &self.kind,
            object: Keyed::new(&self.kind, object),
            namespace: object.namespace().unwrap_or_default(),
            name: object.name(),
            reconcile_id: Uuid::new_v4(),
        };
        let span = context.span_with_parent(outer);
        span.in_scope(|| {
            Reconciling { causes: &causes }.emit();
            warning.inspect(LogEvent::emit);
        });
        Run { span, causes }
    }

    /// Notes what the reconciler or the error policy asked for.
    pub(crate) fn finish(&self, object: KRef<'_>, action: &Action, via: Via) {
        if *action != Action::await_change() {
            self.ledger().set_timer(object, via);
        }
    }

    pub(crate) fn forget_if_gone<Any: Resource>(&self, object: ObjectRef<Any>) {
        let object = object.into_kind_unchecked::<K>(self.dyntype.clone());
        if self.is_listing.load(Ordering::Relaxed) || self.store.get(&object).is_some() {
            return;
        }
        let forgotten = self.ledger().forget(object.kref());
        if let Some(tracked) = forgotten {
            let object = Keyed::new(&self.kind, object.kref());
            ObjectGone { controller: &self.name, object, tracked }.emit();
        }
    }

    fn reference(&self, object: &K) -> ObjectRef<K> {
        ObjectRef::from_obj_with(object, self.dyntype.clone())
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn changed_paths<K: Serialize>(old: &K, new: &K) -> Vec<String> {
    let diff = BOOKKEEPING.into_iter().fold(Diff::new(old, new), Diff::ignore);
    diff.paths().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
    use kube::runtime::reflector::store::Writer;

    fn kind() -> ApiResource {
        ApiResource::from_gvk(&GroupVersionKind::gvk("", "v1", "Node"))
    }

    /// A tracker, and a function that gives it events of the main watch.
    fn tracker() -> (Arc<Tracker<DynamicObject>>, impl FnMut(Event<DynamicObject>)) {
        let mut writer = Writer::new(kind());
        let tracker =
            Arc::new(Tracker::new("node".into(), kind(), writer.as_reader(), Limit::default()));
        let mut write: WriteToStore<_> = Box::new(move |event| writer.apply_watcher_event(event));
        (Arc::clone(&tracker), move |event| {
            if let Ok(Some(trigger)) = tracker.reflect(&mut write, Ok(event)) {
                assert!(tracker.enqueue(trigger).is_some());
            }
        })
    }

    fn causes(tracker: &Tracker<DynamicObject>, name: &str) -> Vec<Via> {
        tracker.begin(KRef::new(name), &Span::none()).causes.iter().map(Cause::via).collect()
    }

    #[test]
    fn a_dynamic_kind_queues_nothing_until_its_scope_is_known() {
        let (tracker, mut watch) = tracker();
        let from_child = |name| {
            let target = ObjectRef::new_with(name, kind()).within("shop");
            tracker.enqueue(Trigger { target, cause: Cause::new(Via::Owns) })
        };
        assert_eq!([from_child("node-1"), from_child("gone")], [None, None]);
        watch(Event::Init);
        watch(Event::InitApply(DynamicObject::new("node-1", &kind())));
        assert_eq!(from_child("node-1"), Some(ObjectRef::new_with("node-1", kind())));
        watch(Event::InitDone);
        assert_eq!(causes(&tracker, "node-1"), [Via::Owns, Via::Itself]);
        assert_eq!(Vec::from_iter(tracker.ledger().objects()), [KRef::new("node-1")]);
    }

    #[test]
    fn an_object_that_only_an_unfinished_list_has_is_not_gone() {
        let (tracker, mut watch) = tracker();
        watch(Event::Init);
        watch(Event::InitApply(DynamicObject::new("new", &kind())));
        tracker.forget_if_gone(ObjectRef::<DynamicObject>::new_with("new", kind()));
        watch(Event::InitDone);
        assert_eq!(causes(&tracker, "new"), [Via::Itself]);
    }
}
