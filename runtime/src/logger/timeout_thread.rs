//! Runs code for the panic hook, on another thread.
//!
//! Inside a hook, a second panic aborts the process, and a lock that the panicking thread holds is
//! never released. On another thread the first is an ordinary panic, and the second a wait that
//! can be given up.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::mpsc::{self, RecvTimeoutError, SendError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

/// The wait for a panic whose timeout thread stalled the last time, so that repeats stay quick.
const BRIEFLY: Duration = Duration::from_millis(2);
/// With this many threads out, no more are sent after them.
const MAX_STALLED: usize = 32;

thread_local! {
    static IS_ERRAND: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is running a timeout thread.
pub(super) fn is_current() -> bool {
    IS_ERRAND.get()
}

/// One kind of work for a timeout thread.
pub(super) struct TimeoutThread {
    patience: Duration,
    /// The places of the panics for which it stalled the last time.
    stalled_at: Mutex<HashSet<String>>,
    /// Each of its threads has a clone.
    threads: Arc<()>,
}

impl TimeoutThread {
    pub(super) fn new(patience: Duration) -> Self {
        Self { patience, stalled_at: Mutex::default(), threads: Arc::default() }
    }

    /// Gives the result of `job` for a panic at `place`, unless it panics, stalls or gets no
    /// thread. A result that comes too late goes to `late`, on the job's thread.
    pub(super) fn run<R: Send + 'static>(
        &self,
        place: &str,
        job: impl FnOnce() -> R + Send + 'static,
        late: fn(R),
    ) -> Option<R> {
        let stalled_at = || self.stalled_at.lock().unwrap_or_else(PoisonError::into_inner);
        let has_stalled = stalled_at().contains(place);
        if has_stalled && Arc::strong_count(&self.threads) > MAX_STALLED {
            return None;
        }
        let ((send, result), ticket) = (mpsc::sync_channel(0), Arc::clone(&self.threads));
        let timeout_thread = move || {
            IS_ERRAND.set(true);
            if let Err(SendError(result)) = send.send(job()) {
                late(result);
            }
            drop(ticket);
        };
        // Layers that print the thread's name should see the one that panicked.
        let name = thread::current().name().map(str::to_owned);
        name.into_iter()
            .fold(thread::Builder::new(), thread::Builder::name)
            .spawn(timeout_thread)
            .ok()?;

        let result = result.recv_timeout(if has_stalled { BRIEFLY } else { self.patience });
        match result {
            Err(RecvTimeoutError::Timeout) => stalled_at().insert(place.to_owned()),
            _ => stalled_at().remove(place),
        };
        result.ok()
    }
}
