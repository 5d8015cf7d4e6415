//! What a controller remembers about each object between reconciles.

use crate::events::ReconcilingTooOften;
use crate::pace::{Limit, Pace};
use crate::{Cause, Causes, Via};
use logevent::KRef;
use std::collections::HashMap;
use std::time::Instant;

pub(crate) struct Ledger {
    /// By namespace and name.
    entries: HashMap<(String, String), Entry>,
    limit: Limit,
    scope: Scope,
}

/// Whether the kind has namespaces. For a dynamic one, only its objects tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Unknown,
    Namespaced,
    Cluster,
}

#[derive(Default)]
struct Entry {
    waiting: Causes,
    /// Who set the timer that kube holds for the object, if there is one.
    timer: Option<Via>,
    pace: Pace,
}

fn key(object: KRef<'_>) -> (String, String) {
    (object.namespace().unwrap_or_default().to_owned(), object.name().to_owned())
}

impl Ledger {
    pub(crate) fn new(limit: Limit, scope: Scope) -> Self {
        Self { entries: HashMap::new(), limit, scope }
    }

    pub(crate) fn scope(&self) -> Scope {
        self.scope
    }

    /// Requests for a kind with no namespaces may have had one all the same, because a reference
    /// to an owner takes the namespace of its child.
    pub(crate) fn set_scope(&mut self, scope: Scope) {
        if std::mem::replace(&mut self.scope, scope) != scope && scope == Scope::Cluster {
            for ((_, name), entry) in std::mem::take(&mut self.entries) {
                let merged = self.entries.entry((String::new(), name)).or_default();
                merged.waiting.add_all(&entry.waiting);
            }
        }
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = KRef<'_>> {
        self.entries.keys().map(|(namespace, name)| KRef::namespaced(namespace, name))
    }

    pub(crate) fn note(&mut self, object: KRef<'_>, cause: Cause) {
        self.entries.entry(key(object)).or_default().waiting.add(cause);
    }

    /// Takes the notes for a reconcile that starts now.
    pub(crate) fn begin(
        &mut self,
        object: KRef<'_>,
        now: Instant,
    ) -> (Causes, Option<ReconcilingTooOften>) {
        let entry = self.entries.entry(key(object)).or_default();
        let mut causes = std::mem::take(&mut entry.waiting);
        // kube keeps one request for an object, so any other request has replaced the timer.
        if let Some(via) = entry.timer.take().filter(|_| causes.is_empty()) {
            causes.add(Cause::new(via));
        }
        let warning = entry.pace.count(&causes, self.limit, now);
        (causes, warning)
    }

    pub(crate) fn set_timer(&mut self, object: KRef<'_>, via: Via) {
        // An object that went during its reconcile stays forgotten.
        if let Some(entry) = self.entries.get_mut(&key(object)) {
            entry.timer = Some(via);
        }
    }

    pub(crate) fn is_suspect(&self, object: KRef<'_>, now: Instant) -> bool {
        self.entries.get(&key(object)).is_some_and(|entry| entry.pace.is_suspect(self.limit, now))
    }

    pub(crate) fn changed(&mut self, object: KRef<'_>, paths: &[String]) {
        if let Some(entry) = self.entries.get_mut(&key(object)) {
            entry.pace.changed(paths);
        }
    }

    /// Frees the object's entry, if it has one, and says how many are left.
    pub(crate) fn forget(&mut self, object: KRef<'_>) -> Option<usize> {
        self.entries.remove(&key(object))?;
        let left = self.entries.len();
        if left < self.entries.capacity() / 8 || left == 0 {
            self.entries.shrink_to(left * 2);
        }
        Some(left)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEB: KRef<'_> = KRef::namespaced("shop", "web");

    fn begin(ledger: &mut Ledger, object: KRef<'_>) -> Vec<(Via, u64)> {
        let (causes, _) = ledger.begin(object, Instant::now());
        causes.iter().map(|cause| (cause.via(), cause.count())).collect()
    }

    #[test]
    fn a_timer_is_the_cause_only_when_nothing_came_before_it() {
        let mut ledger = Ledger::new(Limit::default(), Scope::Unknown);
        assert_eq!(begin(&mut ledger, WEB), []);
        ledger.set_timer(WEB, Via::ErrorRetry);
        assert_eq!(begin(&mut ledger, WEB), [(Via::ErrorRetry, 1)]);
        ledger.set_timer(WEB, Via::Requeue);
        ledger.note(WEB, Cause::external(None));
        assert_eq!(begin(&mut ledger, WEB), [(Via::External, 1)]);
        assert_eq!(begin(&mut ledger, WEB), []);
    }

    #[test]
    fn notes_follow_an_object_that_turns_out_to_have_no_namespace() {
        let mut ledger = Ledger::new(Limit::default(), Scope::Unknown);
        ledger.note(KRef::namespaced("shop", "node-1"), Cause::new(Via::Owns));
        ledger.note(KRef::namespaced("blog", "node-1"), Cause::new(Via::Owns));
        ledger.set_scope(Scope::Cluster);
        assert_eq!(begin(&mut ledger, KRef::new("node-1")), [(Via::Owns, 2)]);
        assert_eq!(ledger.forget(KRef::new("node-1")), Some(0));
    }

    #[test]
    fn forgetting_every_object_frees_every_byte() {
        let names: Vec<_> = (0..1000).map(|n| format!("web-{n}")).collect();
        let objects = || names.iter().map(|name| KRef::namespaced("shop", name));
        let mut ledger = Ledger::new(Limit::default(), Scope::Unknown);
        let heap = allocation_counter::measure(|| {
            for object in objects() {
                ledger.note(object, Cause::external(Some("webhook")));
                begin(&mut ledger, object);
                ledger.note(object, Cause::external(Some("webhook")));
            }
            for object in objects() {
                ledger.forget(object);
                ledger.set_timer(object, Via::Requeue);
            }
        });
        assert!(heap.bytes_max > 100_000);
        assert_eq!(heap.bytes_current, 0);
    }
}
