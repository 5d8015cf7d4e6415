//! Follows each object through its requests and reconciles, and logs them.

use crate::events::{HotLoopEnded, ObjectGone, Reconcile, Reconciling};
use crate::ledger::{Entry, Ledger, Version};
use crate::paths::ChangedPaths;
use crate::publish::{Publisher, Subject};
use crate::run::{self, Run};
use crate::settings::Settings;
use crate::{Cause, KRefExt, Operation, Outcome, ShortError, Via, annotation};
use kube::Resource;
use kube::core::{ClusterResourceScope, DynamicResourceScope};
use kube::runtime::reflector::{ObjectRef, Store};
use logevent::{KRef, Keyed, LogContext, LogEvent};
use std::any::TypeId;
use std::collections::HashSet;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::Instant;
use tracing::{Level, Span};
use uuid::Uuid;

/// Whether the kind has namespaces. For a dynamic one, only its objects tell.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Unknown,
    Namespaced,
    Cluster,
}

pub(crate) struct Tracker<K: Resource<DynamicType: Eq + Hash> + 'static> {
    pub settings: Settings,
    pub store: Store<K>,
    pub publisher: Option<Arc<Publisher>>,
    kind: Arc<str>,
    dyntype: K::DynamicType,
    changed_paths: ChangedPaths<K>,
    ledger: Ledger<K>,
    scope: Scope,
    /// Requests that came before the scope was known.
    held: HashSet<ObjectRef<K>>,
}

impl<K> Tracker<K>
where
    K: Resource<DynamicType: Eq + Hash + Clone> + Clone + 'static,
{
    pub(crate) fn new(
        settings: Settings,
        dyntype: K::DynamicType,
        store: Store<K>,
        changed_paths: ChangedPaths<K>,
    ) -> Self {
        let scope = match TypeId::of::<K::Scope>() {
            it if it == TypeId::of::<ClusterResourceScope>() => Scope::Cluster,
            it if it == TypeId::of::<DynamicResourceScope>() => Scope::Unknown,
            _ => Scope::Namespaced,
        };
        let (kind, ledger, held) = (K::kind(&dyntype).into(), Ledger::new(), HashSet::new());
        Self { settings, store, publisher: None, kind, dyntype, changed_paths, ledger, scope, held }
    }

    pub(crate) fn reference(&self, object: &K) -> ObjectRef<K> {
        ObjectRef::from_obj_with(object, self.dyntype.clone())
    }

    /// Notes a version of a reconciled object, and gives the request for it.
    pub(crate) fn updated(&mut self, object: &Arc<K>, op: Option<Operation>) -> ObjectRef<K> {
        self.learn_scope(object);
        let target = self.reference(object);
        let (entry, new) = (self.ledger.entry(target.kref()), Version::of(object.meta()));
        let old = entry.seen.replace(new).filter(|old| old.uid == new.uid);
        if old.is_none() {
            entry.failures = 0;
        }
        if let Some(pace) = &mut entry.pace {
            pace.updated(object, self.changed_paths);
        }

        let op = op.or_else(|| match old {
            Some(old) => (old.resource_version != new.resource_version).then_some(Operation::Apply),
            // A reflector keeps a list out of its store until the list is whole.
            None => self.store.get(&target).is_none().then_some(Operation::List),
        });
        let generation_changed = (new.generation)
            .filter(|_| old.is_some() || op == Some(Operation::Apply))
            .map(|new| old.and_then(|old| old.generation) != Some(new));
        let is_newly_deleting = new.is_deleting && old.is_none_or(|old| !old.is_deleting);
        let op = if is_newly_deleting { Some(Operation::Delete) } else { op };
        let cause = Cause::change(Via::Itself, &self.kind, target.kref(), op);
        entry.waiting.add(cause.with_generation_changed(generation_changed));
        target
    }

    /// Notes the cause of a request, and gives the request unless it has to wait for the scope.
    pub(crate) fn requested(&mut self, target: ObjectRef<K>, cause: Cause) -> Option<ObjectRef<K>> {
        let target = self.in_scope(target);
        self.ledger.entry(target.kref()).waiting.add(cause);
        if self.scope == Scope::Unknown {
            self.held.insert(target);
            return None;
        }
        Some(target)
    }

    /// Gives the requests that have waited for the scope.
    pub(crate) fn store_is_ready(&mut self) -> Vec<ObjectRef<K>> {
        match self.store.find(|_| true) {
            Some(object) => self.learn_scope(&object),
            // An empty store does not tell the scope, but no object is sure to come.
            None if self.scope == Scope::Unknown => self.scope = Scope::Namespaced,
            None => {}
        }
        std::mem::take(&mut self.held).into_iter().map(|target| self.in_scope(target)).collect()
    }

    fn learn_scope(&mut self, object: &K) {
        let scope = object.meta().namespace.as_ref().map_or(Scope::Cluster, |_| Scope::Namespaced);
        if std::mem::replace(&mut self.scope, scope) != scope && scope == Scope::Cluster {
            self.ledger.drop_namespaces();
        }
    }

    /// A reference to an owner takes the namespace of its child. An owner that has none would
    /// then have a place in the queue for each of its children's namespaces.
    fn in_scope(&self, mut target: ObjectRef<K>) -> ObjectRef<K> {
        target.namespace.take_if(|_| self.scope == Scope::Cluster);
        target
    }

    /// Opens the context of a reconcile inside `outer`, and logs its start.
    pub(crate) fn begin(&mut self, object: &Arc<K>, outer: &Span) -> Run {
        let (reference, start) = (object.kref(), Instant::now());
        let entry = self.ledger.entry(reference);
        let causes = Arc::new(entry.take_causes());
        let pace = entry.pace.get_or_insert_default();
        let warning = pace.count(object, &causes, &self.settings.hot_loop, start.into_std());
        let context = Reconcile {
            controller: &self.settings.name,
            controller_group: &K::group(&self.dyntype),
            controller_kind: &self.kind,
            object: Keyed::new(&self.kind, reference),
            namespace: reference.namespace().unwrap_or_default(),
            name: reference.name(),
            reconcile_id: Uuid::new_v4(),
        };
        let span = context.span_with_parent(outer);
        if let Some(level) = self.annotated_level(object, &span) {
            logevent::set_span_level(&span, level);
        }
        span.in_scope(|| {
            Reconciling { causes: &causes }.emit();
            warning.inspect(LogEvent::emit);
        });
        let subject = self.publisher.as_ref().map(Arc::downgrade).map(|publisher| {
            let subject = Arc::new(Subject { publisher, object: object.object_ref(&self.dyntype) });
            logevent::__private::kube::attach(&span, Arc::clone(&subject));
            subject
        });
        Run { span, causes, start, subject }
    }

    /// Has a running reconcile follow a new version's annotation, since it may be stuck.
    pub(crate) fn follow_annotation(&mut self, object: &K, context: &Span) {
        if self.settings.level_annotation.is_some() {
            let level = self.annotated_level(object, context);
            logevent::set_span_level(context, level.unwrap_or(Level::ERROR));
        }
    }

    fn annotated_level(&mut self, object: &K, context: &Span) -> Option<Level> {
        let key = self.settings.level_annotation.as_ref()?;
        let refused = &mut self.ledger.entry(object.kref()).refused_level;
        annotation::level(key, object.meta(), refused, context)
    }

    /// Logs the end of a reconcile, and tells the program of it.
    pub(crate) fn finish(
        &mut self,
        run: &Run,
        object: KRef<'_>,
        duration: Duration,
        error: Option<ShortError<'_>>,
        requeue_after: Option<Duration>,
    ) {
        let mut failures = u32::from(error.is_some());
        // An object that went during its reconcile stays forgotten.
        if let Some(entry) = self.ledger.get_mut(object) {
            failures = error.map_or(0, |_| entry.failures.saturating_add(1));
            entry.failures = failures;
            entry.timer = requeue_after.map(|_| error.map_or(Via::Requeue, |_| Via::ErrorRetry));
        }
        let Settings { name: controller, reconciled_level, error_level, hooks, .. } =
            &mut self.settings;
        let causes = &run.causes;
        let outcome =
            Outcome { controller, object, causes, duration, requeue_after, failures, error };
        run.in_scope(|| {
            run::log_end(&outcome, error.map_or(*reconciled_level, |_| error_level(&outcome)));
            hooks.iter_mut().for_each(|hook| hook(&outcome));
        });
    }

    /// Ends the loops that have calmed down, and frees what no longer matters.
    pub(crate) fn tidy(&mut self) {
        let (limit, now) = (&self.settings.hot_loop, Instant::now().into_std());
        for (object, entry) in self.ledger.iter_mut() {
            if let Some(whole) = entry.pace.as_mut().and_then(|pace| pace.end_if_calm(limit, now)) {
                HotLoopEnded::new(&self.settings.name, &self.kind, object, whole).emit();
            }
            entry.pace.take_if(|pace| pace.is_idle(limit, now));
        }
        // A plain stream of objects does not tell of deletions. An object with causes waiting has a
        // place in the queue, and may exist by the time that its turn comes.
        if self.ledger.len() > self.store.len() {
            self.forget_all_gone(|entry| entry.waiting.is_empty());
        }
    }

    /// What was deleted while the watch was down is simply missing from the new list.
    pub(crate) fn listed(&mut self) {
        self.forget_all_gone(|_| true);
    }

    fn forget_all_gone(&mut self, may_go: impl Fn(&Entry<K>) -> bool) {
        let candidates = self.ledger.iter_mut().filter(|(_, entry)| may_go(entry));
        let references = candidates.map(|(object, _)| {
            let mut reference = ObjectRef::new_with(object.name(), self.dyntype.clone());
            reference.namespace = object.namespace().map(str::to_owned);
            reference
        });
        let gone: Vec<_> = references.filter(|object| self.store.get(object).is_none()).collect();
        gone.iter().for_each(|object| self.forget(object.kref()));
    }

    /// Frees all that is kept about an object that the store lacks.
    pub(crate) fn forget(&mut self, object: KRef<'_>) {
        let Some(entry) = self.ledger.remove(object) else { return };
        let controller = &self.settings.name;
        if let Some(whole) = entry.pace.and_then(|mut pace| pace.end()) {
            HotLoopEnded::new(controller, &self.kind, object, whole).emit();
        }
        let (object, tracked) = (Keyed::new(&self.kind, object), self.ledger.len());
        ObjectGone { controller, object, tracked }.emit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{self, Input};
    use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
    use kube::runtime::reflector::store::Writer;
    use kube::runtime::watcher::Event;

    fn kind() -> ApiResource {
        ApiResource::from_gvk(&GroupVersionKind::gvk("", "v1", "Node"))
    }

    fn node(name: &str) -> DynamicObject {
        DynamicObject::new(name, &kind())
    }

    struct Watched(Tracker<DynamicObject>, Writer<DynamicObject>);

    impl Watched {
        fn new() -> Self {
            let (writer, settings) = (Writer::new(kind()), Settings::for_kind("Node"));
            Self(Tracker::new(settings, kind(), writer.as_reader(), |_, _| Vec::new()), writer)
        }

        fn see(&mut self, event: Event<DynamicObject>) {
            for input in input::reflect(&mut self.1, &kind(), event) {
                match input {
                    Input::Own(object, op) => _ = self.0.updated(&object, op),
                    Input::Listed => self.0.listed(),
                    _ => {}
                }
            }
        }

        fn request_from_child(&mut self, name: &str) -> Option<ObjectRef<DynamicObject>> {
            self.0
                .requested(ObjectRef::new_with(name, kind()).within("shop"), Cause::new(Via::Owns))
        }

        fn causes(&mut self, name: &str) -> Vec<Via> {
            self.0
                .begin(&Arc::new(node(name)), &Span::none())
                .causes
                .iter()
                .map(Cause::via)
                .collect()
        }
    }

    #[test]
    fn a_dynamic_kind_queues_nothing_until_its_scope_is_known() {
        let (mut watched, own) = (Watched::new(), ObjectRef::new_with("node-1", kind()));
        assert_eq!(["node-1", "gone"].map(|name| watched.request_from_child(name)), [None, None]);
        watched.see(Event::Init);
        watched.see(Event::InitApply(node("node-1")));
        watched.see(Event::InitDone);
        assert_eq!(watched.request_from_child("node-1").as_ref(), Some(&own));
        assert!(watched.0.store_is_ready().contains(&own));
        assert_eq!(watched.causes("node-1"), [Via::Owns, Via::Itself]);
        assert_eq!(watched.0.ledger.len(), 1);
    }

    #[test]
    fn an_object_that_only_an_unfinished_list_has_is_not_gone() {
        let mut watched = Watched::new();
        watched.see(Event::Init);
        watched.see(Event::InitApply(node("new")));
        watched.0.forget(KRef::new("new"));
        watched.see(Event::InitDone);
        assert_eq!(watched.causes("new"), [Via::Itself]);
    }
}
