//! Runs code for the panic hook, on another thread.
//!
//! Inside a hook, a second panic aborts the process, and a lock that the panicking thread holds is
//! never released. On another thread the first is an ordinary panic, and the second a wait that
//! can be given up.

use crate::sink::{self, Answer};
use std::cell::Cell;
use std::collections::HashMap;
use std::sync::mpsc::{self, RecvTimeoutError, SendError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// The wait for a panic whose job is known to stall, so that repeats stay quick.
const BRIEFLY: Duration = Duration::from_millis(2);
/// A job that ends this soon after it was given up was waiting for the panicking thread's lock.
const AT_ONCE: Duration = Duration::from_millis(100);
/// With this many threads out, no more are sent after them.
const MAX_STALLED: usize = 32;

thread_local! {
    static IS_TIMEOUT_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is running a job for the hook.
pub(super) fn is_current() -> bool {
    IS_TIMEOUT_THREAD.get()
}

/// One kind of job, with what is known of its stalls.
pub(super) struct TimeoutThread {
    limit: Duration,
    /// Each of its threads has a clone.
    stalls: Arc<Stalls>,
}

/// For each place of a panic whose job stalled: when it was given up, and for how long after that
/// later panics there wait only briefly.
#[derive(Default)]
struct Stalls(Mutex<HashMap<String, (Instant, Duration)>>);

impl Stalls {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, (Instant, Duration)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The stall is over, unless the next panic there would bring it back.
    fn note_end(&self, place: &str, limit: Duration) {
        if let Some((given_up, lasts)) = self.lock().get_mut(place) {
            *lasts = if given_up.elapsed() < AT_ONCE { limit } else { Duration::ZERO };
        }
    }
}

impl TimeoutThread {
    pub(super) fn new(limit: Duration) -> Self {
        Self { limit, stalls: Arc::default() }
    }

    /// Gives the result of `job` for a panic at `place`, unless it panics, stalls or gets no
    /// thread. The time limit starts again whenever `progress` changes. A result that comes too
    /// late goes to `late`, on the job's thread.
    pub(super) fn run<R: Send + 'static>(
        &self,
        place: &str,
        progress: &dyn Fn() -> u64,
        job: impl FnOnce() -> R + Send + 'static,
        late: fn(R),
    ) -> Option<R> {
        let (send, result) = mpsc::sync_channel::<Answer>(0);
        let answer = move || {
            let too_late = |SendError(it): SendError<Answer>| it.downcast().map(|it| late(*it));
            send.send(Box::new(job())).map_err(too_late).is_ok()
        };
        let is_stalled = self.start(place, Box::new(answer))?;
        let (mut seen, mut limit) = (progress(), if is_stalled { BRIEFLY } else { self.limit });
        loop {
            match result.recv_timeout(limit) {
                Err(RecvTimeoutError::Timeout) if progress() == seen => break,
                Err(RecvTimeoutError::Timeout) => (seen, limit) = (progress(), self.limit),
                result => {
                    self.stalls.lock().remove(place);
                    return result.ok()?.downcast().ok().map(|it| *it);
                }
            }
        }
        if !is_stalled {
            self.stalls.lock().insert(place.to_owned(), (Instant::now(), 10 * self.limit));
        }
        None
    }

    /// Starts `job`, which says whether it was in time. Says whether `place` is known to stall.
    fn start(&self, place: &str, job: Box<dyn FnOnce() -> bool + Send>) -> Option<bool> {
        let known = self.stalls.lock().get(place).copied();
        let is_stalled = known.is_some_and(|(given_up, lasts)| given_up.elapsed() < lasts);
        if is_stalled && Arc::strong_count(&self.stalls) > MAX_STALLED {
            return None;
        }
        let (stalls, place, limit) = (Arc::clone(&self.stalls), place.to_owned(), self.limit);
        let work = move || {
            IS_TIMEOUT_THREAD.set(true);
            if !job() && !is_stalled {
                stalls.note_end(&place, limit);
            }
        };
        // Layers that print the thread's name should see the one that panicked.
        sink::spawn(thread::current().name(), Box::new(work)).ok()?;
        Some(is_stalled)
    }
}
