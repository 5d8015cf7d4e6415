//! The state that a tool keeps for each key, shared between threads and bounded.

use lru::LruCache;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

const DEFAULT_MAX_KEYS: usize = 10_000;

/// A key and its state, once the table has let go of them.
pub(super) type Evicted<S> = (Box<str>, S);

/// The closures given to its methods run under its lock, so they must not log or run users' code.
pub(super) struct Keys<S> {
    states: Arc<States<S>>,
    max_keys: usize,
    clock: Box<dyn Fn() -> Instant + Send + Sync>,
}

pub(super) struct States<S>(Mutex<LruCache<Box<str>, S>>);

impl<S> Keys<S> {
    pub(super) fn new() -> Self {
        // `LruCache`'s own bound would allocate the whole table up front.
        let states = Arc::new(States(Mutex::new(LruCache::unbounded())));
        Self { states, max_keys: DEFAULT_MAX_KEYS, clock: Box::new(Instant::now) }
    }

    pub(super) fn set_max_keys(&mut self, max_keys: usize) {
        self.max_keys = max_keys.max(1);
    }

    pub(super) fn set_clock(&mut self, clock: impl Fn() -> Instant + Send + Sync + 'static) {
        self.clock = Box::new(clock);
    }

    pub(super) fn now(&self) -> Instant {
        (self.clock)()
    }

    /// Updates the state of `key`. If the key is new, the one unused for longest may make room.
    pub(super) fn update<R>(
        &self,
        key: &str,
        new: impl FnOnce() -> S,
        update: impl FnOnce(&mut S) -> R,
    ) -> (R, Option<Evicted<S>>) {
        let mut states = self.lock();
        if let Some(state) = states.get_mut(key) {
            return (update(state), None);
        }
        let result = update(states.get_or_insert_mut(key.into(), new));
        (result, if states.len() > self.max_keys { states.pop_lru() } else { None })
    }

    pub(super) fn states(&self) -> &Arc<States<S>> {
        &self.states
    }
}

impl<S> Deref for Keys<S> {
    type Target = States<S>;

    fn deref(&self) -> &States<S> {
        &self.states
    }
}

impl<S> States<S> {
    /// Changes the state of `key`, if it is still known.
    pub(super) fn amend(&self, key: &str, amend: impl FnOnce(&mut S)) {
        self.lock().peek_mut(key).map(amend);
    }

    pub(super) fn remove(&self, key: &str) {
        self.lock().pop(key);
    }

    /// What `take` gives for each key, starting with the one unused for longest.
    pub(super) fn collect<R>(&self, mut take: impl FnMut(&str, &mut S) -> Option<R>) -> Vec<R> {
        self.lock().iter_mut().rev().filter_map(|(key, state)| take(key, state)).collect()
    }

    fn lock(&self) -> MutexGuard<'_, LruCache<Box<str>, S>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S> fmt::Debug for Keys<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let len = self.lock().len();
        write!(f, "{len} of {}", self.max_keys)
    }
}
