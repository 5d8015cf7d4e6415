//! What a controller remembers about each object between reconciles.

use crate::pace::Pace;
use crate::{Cause, Causes, Via};
use hashbrown::{DefaultHashBuilder, HashMap};
use kube::api::ObjectMeta;
use logevent::KRef;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::sync::LazyLock;

pub(crate) struct Ledger<K> {
    /// By `namespace/name`.
    entries: HashMap<Box<str>, Entry<K>>,
    key: Key,
}

/// There can be very many, so it holds little of an object that is at rest.
pub(crate) struct Entry<K> {
    pub waiting: Causes,
    /// Who set the timer that the queue holds for the object, if there is one.
    pub timer: Option<Via>,
    /// How many reconciles have failed in a row.
    pub failures: u32,
    /// A digest of the value of its level annotation, if that has had a warning.
    pub refused_level: Option<NonZeroU32>,
    pub seen: Option<Version>,
    pub pace: Option<Box<Pace<K>>>,
}

/// As much of an object as tells what the next version changed.
#[derive(Clone, Copy)]
pub(crate) struct Version {
    pub uid: u64,
    pub resource_version: u64,
    pub generation: Option<i64>,
    pub is_deleting: bool,
}

impl Version {
    pub(crate) fn of(meta: &ObjectMeta) -> Self {
        Self {
            uid: digest(&meta.uid),
            resource_version: digest(&meta.resource_version),
            generation: meta.generation,
            is_deleting: meta.deletion_timestamp.is_some(),
        }
    }
}

/// Stands in for a text that is only ever compared.
pub(crate) fn digest(text: impl Hash) -> u64 {
    static HASHER: LazyLock<DefaultHashBuilder> = LazyLock::new(DefaultHashBuilder::default);
    HASHER.hash_one(text)
}

impl<K> Default for Entry<K> {
    fn default() -> Self {
        Self {
            waiting: Causes::default(),
            timer: None,
            failures: 0,
            refused_level: None,
            seen: None,
            pace: None,
        }
    }
}

impl<K> Entry<K> {
    /// Takes the causes of a reconcile that starts now.
    pub(crate) fn take_causes(&mut self) -> Causes {
        let mut causes = std::mem::take(&mut self.waiting);
        // The queue keeps one request for an object, so any other request has replaced the timer.
        if let Some(via) = self.timer.take().filter(|_| causes.is_empty()) {
            causes.add(Cause::new(via));
        }
        causes
    }
}

/// Room in which to spell a key, so that a lookup allocates nothing.
#[derive(Default)]
struct Key(String);

impl Key {
    fn of(&mut self, object: KRef<'_>) -> &str {
        self.0.clear();
        self.0.extend([object.namespace().unwrap_or_default(), "/", object.name()]);
        &self.0
    }
}

fn object(key: &str) -> KRef<'_> {
    let (namespace, name) = key.split_once('/').unwrap_or_default();
    KRef::namespaced(namespace, name)
}

impl<K> Ledger<K> {
    pub(crate) fn new() -> Self {
        Self { entries: HashMap::default(), key: Key::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (KRef<'_>, &mut Entry<K>)> {
        self.entries.iter_mut().map(|(key, entry)| (object(key), entry))
    }

    /// The object's entry, which is made if need be.
    pub(crate) fn entry(&mut self, object: KRef<'_>) -> &mut Entry<K> {
        self.entries.entry_ref(self.key.of(object)).or_default()
    }

    pub(crate) fn get_mut(&mut self, object: KRef<'_>) -> Option<&mut Entry<K>> {
        self.entries.get_mut(self.key.of(object))
    }

    pub(crate) fn remove(&mut self, object: KRef<'_>) -> Option<Entry<K>> {
        let entry = self.entries.remove(self.key.of(object))?;
        if self.len() < self.entries.capacity() / 8 || self.entries.is_empty() {
            self.entries.shrink_to(self.len() * 2);
        }
        Some(entry)
    }

    /// Moves the causes that wait, once the kind turns out to have no namespaces.
    pub(crate) fn drop_namespaces(&mut self) {
        for (key, entry) in std::mem::take(&mut self.entries) {
            self.entry(KRef::new(object(&key).name())).waiting.add_all(&entry.waiting);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(entry: &mut Entry<()>) -> Vec<(Via, u64)> {
        entry.take_causes().iter().map(|cause| (cause.via(), cause.count())).collect()
    }

    #[test]
    fn a_timer_is_the_cause_only_when_nothing_came_before_it() {
        let entry = &mut Entry::default();
        assert_eq!(take(entry), []);
        entry.timer = Some(Via::ErrorRetry);
        assert_eq!(take(entry), [(Via::ErrorRetry, 1)]);
        entry.timer = Some(Via::Requeue);
        entry.waiting.add(Cause::external(None));
        assert_eq!(take(entry), [(Via::External, 1)]);
        assert_eq!(take(entry), []);
    }

    #[test]
    fn notes_follow_an_object_that_turns_out_to_have_no_namespace() {
        let mut ledger = Ledger::new();
        for namespace in ["shop", "blog"] {
            ledger.entry(KRef::namespaced(namespace, "node-1")).waiting.add(Cause::new(Via::Owns));
        }
        ledger.drop_namespaces();
        assert_eq!(take(ledger.entry(KRef::new("node-1"))), [(Via::Owns, 2)]);
        assert_eq!(ledger.len(), 1);
    }

    #[test]
    fn forgetting_every_object_frees_every_byte() {
        let names: Vec<_> = (0..1000).map(|n| format!("web-{n}")).collect();
        let objects = || names.iter().map(|name| KRef::namespaced("shop", name));
        let mut ledger = Ledger::<()>::new();
        ledger.remove(KRef::namespaced("shop", "the longest key"));
        let heap = allocation_counter::measure(|| {
            objects().for_each(|it| ledger.entry(it).waiting.add(Cause::external(Some("webhook"))));
            objects().for_each(|it| _ = ledger.remove(it));
        });
        assert!(heap.bytes_max > 100_000);
        assert_eq!(heap.bytes_current, 0);
    }
}
