//! Makes an unfair lock fair.
//!
//! A busy thread retakes a standard mutex, or a standard stream's lock, before the thread that it
//! woke can run. A gate in front of the lock admits threads in groups: once the gate has been open
//! for a moment, newcomers stay outside until everyone inside has had the lock.

use super::lock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How long threads race for the lock. Strict turns would cost a context switch for each line.
const OPEN_FOR: Duration = Duration::from_millis(1);
/// How often a thread outside asks whether waiting is still of use.
const RECHECK: Duration = Duration::from_millis(10);

pub(super) struct Gate {
    /// The threads that have passed the gate and do not have the lock yet.
    inside: AtomicUsize,
    state: Mutex<State>,
    opened: Condvar,
}

struct State {
    open_until: Instant,
    openings: u64,
    outside: usize,
}

/// A place inside a gate. Drop it once the lock is taken.
pub(super) struct Admitted<'a>(&'a Gate);

impl Gate {
    pub(super) fn new() -> Self {
        let state = State { open_until: Instant::now(), openings: 0, outside: 0 };
        Self { inside: AtomicUsize::new(0), state: Mutex::new(state), opened: Condvar::new() }
    }

    /// Whether nobody waits, so that taking the lock directly is fair.
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.inside.load(Relaxed) == 0
    }

    /// Waits for a turn, for as long as `keeps_waiting` says. The threads inside may be waiting
    /// for a lock that this thread holds, so the wait must be able to end.
    pub(super) fn enter(&self, keeps_waiting: &mut dyn FnMut() -> bool) -> Admitted<'_> {
        if self.inside.compare_exchange(0, 1, Relaxed, Relaxed).is_ok() {
            return Admitted(self);
        }
        let mut state = lock(&self.state);
        if self.is_empty() || Instant::now() < state.open_until {
            self.inside.fetch_add(1, Relaxed);
            return Admitted(self);
        }
        let seen = state.openings;
        state.outside += 1;
        while state.openings == seen {
            let waited = self.opened.wait_timeout(state, RECHECK);
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            if state.openings == seen && !keeps_waiting() {
                self.open(&mut state, 10 * RECHECK);
            }
        }
        Admitted(self)
    }

    /// Admits everyone outside. They count as inside from now, however late they wake.
    fn open(&self, state: &mut State, time: Duration) {
        self.inside.fetch_add(std::mem::take(&mut state.outside), Relaxed);
        (state.open_until, state.openings) = (Instant::now() + time, state.openings + 1);
        self.opened.notify_all();
    }
}

impl Drop for Admitted<'_> {
    fn drop(&mut self) {
        if self.0.inside.fetch_sub(1, Relaxed) == 1 {
            let mut state = lock(&self.0.state);
            if state.outside > 0 {
                self.0.open(&mut state, OPEN_FOR);
            }
        }
    }
}
