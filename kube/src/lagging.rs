//! Objects that a program's own stream delivered before its store had them.
//!
//! A reflector passes on each object of a new list at once, but puts the list in its store only
//! when it is whole, and a stream of objects does not tell when that is.

use hashbrown::HashMap;
use kube::Resource;
use kube::runtime::reflector::{ObjectRef, Store};
use std::hash::Hash;
use std::sync::Arc;
use std::task::Context;
use std::time::Duration;
use tokio::time::{Instant, Interval, MissedTickBehavior};

/// How often the store is asked again.
const PERIOD: Duration = Duration::from_millis(200);
/// An object that the store lacks for this long was deleted, and not listed.
const PATIENCE: Duration = Duration::from_hours(1);

pub(crate) struct Lagging<K: Resource<DynamicType: Eq + Hash> + 'static> {
    store: Store<K>,
    /// The version of each that was delivered, and when.
    objects: HashMap<ObjectRef<K>, (Option<u64>, Instant)>,
    checks: Interval,
}

impl<K: Resource<DynamicType: Eq + Hash + Clone> + Clone + 'static> Lagging<K> {
    pub(crate) fn new(store: Store<K>) -> Self {
        let mut checks = tokio::time::interval(PERIOD);
        checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self { store, objects: HashMap::default(), checks }
    }

    /// Notes `object` if the store is behind it, and says whether the store has an older version.
    pub(crate) fn note(&mut self, target: ObjectRef<K>, object: &K) -> bool {
        let stored = self.store.get(&target);
        if stored.as_deref().is_some_and(|stored| !is_older(stored, version(object))) {
            self.objects.remove(&target);
            return false;
        }
        self.objects.insert(target, (version(object), Instant::now()));
        stored.is_some()
    }

    /// Takes the objects that the store has caught up with, as it has them.
    pub(crate) fn caught_up(&mut self, cx: &mut Context<'_>) -> Vec<Arc<K>> {
        let mut caught_up = Vec::new();
        while !self.objects.is_empty() && self.checks.poll_tick(cx).is_ready() {
            self.objects.retain(|target, (version, since)| match self.store.get(target) {
                Some(stored) if !is_older(&*stored, *version) => {
                    caught_up.push(stored);
                    false
                }
                stored => stored.is_some() || since.elapsed() < PATIENCE,
            });
            self.objects.shrink_to(self.objects.len() * 2);
        }
        caught_up
    }
}

/// The API server's resource versions are numbers that grow with each write.
fn version(object: &impl Resource) -> Option<u64> {
    object.meta().resource_version.as_ref()?.parse().ok()
}

fn is_older(stored: &impl Resource, delivered: Option<u64>) -> bool {
    version(stored).zip(delivered).is_some_and(|(stored, delivered)| stored < delivered)
}
