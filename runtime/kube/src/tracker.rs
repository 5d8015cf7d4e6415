//! Follows requests into kube's queue and reconciles out of it, and logs them.

use crate::events::{ObjectGone, Reconcile, ReconcilerError, Reconciling, WatchError};
use crate::failure::{Brief, Failure};
use crate::ledger::Ledger;
use crate::pace::Limit;
use crate::trigger::{Trigger, WatchFailure};
use crate::{Cause, Causes, KRefExt, Operation, Via, cause};
use kube::Resource;
use kube::core::ClusterResourceScope;
use kube::runtime::controller::Action;
use kube::runtime::reflector::store::Writer;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::watcher::{self, Event};
use logevent::{Diff, KRef, Keyed, LogContext, LogEvent, Throttle};
use serde::Serialize;
use std::any::TypeId;
use std::error::Error;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tracing::Span;
use uuid::Uuid;

const WATCH_ERROR_WINDOW: Duration = Duration::from_mins(1);

/// The API server changes these on every write, so they explain no loop.
const BOOKKEEPING: [&str; 3] =
    ["metadata.resourceVersion", "metadata.generation", "metadata.managedFields"];

pub(crate) struct Tracker<K: Resource<DynamicType: Eq + Hash> + 'static> {
    name: String,
    kind: Arc<str>,
    dyntype: K::DynamicType,
    store: Store<K>,
    ledger: Mutex<Ledger>,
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
        let mut ledger = Ledger::new(limit);
        if TypeId::of::<K::Scope>() == TypeId::of::<ClusterResourceScope>() {
            ledger.set_cluster_scoped();
        }
        let (kind, watch_errors) = (K::kind(&dyntype).into(), Throttle::new(WATCH_ERROR_WINDOW));
        Self { name, kind, dyntype, store, ledger: Mutex::new(ledger), watch_errors }
    }

    /// Does a reflector's work for one event of the main watch. Only here are the old and the new
    /// version of an object both at hand.
    pub(crate) fn reflect(
        &self,
        writer: &mut Writer<K>,
        event: watcher::Result<Event<K>>,
    ) -> Result<Option<Trigger<K>>, WatchFailure> {
        let event = event.map_err(|error| WatchFailure { kind: Arc::clone(&self.kind), error })?;
        let (trigger, maybe_gone) = match &event {
            Event::Init => (None, Vec::new()),
            Event::InitApply(object) => (Some(self.update(object, Operation::List)), Vec::new()),
            Event::Apply(object) => (Some(self.update(object, Operation::Apply)), Vec::new()),
            Event::Delete(object) => (None, vec![self.reference(object)]),
            // What was deleted while the watch was down is simply missing from the new list.
            Event::InitDone => {
                (None, self.store.state().iter().map(|object| self.reference(object)).collect())
            }
        };
        writer.apply_watcher_event(&event);
        maybe_gone.into_iter().for_each(|object| self.forget_if_gone(object));
        Ok(trigger)
    }

    fn update(&self, object: &K, mut op: Operation) -> Trigger<K> {
        let (target, new) = (self.reference(object), object.meta());
        if new.namespace.is_none() {
            self.ledger().set_cluster_scoped();
        }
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
    pub(crate) fn enqueue(&self, Trigger { mut target, cause }: Trigger<K>) -> ObjectRef<K> {
        let mut ledger = self.ledger();
        if ledger.is_cluster_scoped() {
            // Or else one object would have a place in the queue for each of its children's namespaces.
            target.namespace = None;
        }
        ledger.note(target.kref(), cause);
        target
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
        if self.store.get(&object).is_some() {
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
