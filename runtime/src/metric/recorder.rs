//! Finds the global recorder, and tells it from one that a thread has set for a while, as tests do.
//!
//! Only the global one's handles can be kept: the next local recorder may well have the address of
//! the last. `metrics` says neither which is which nor when one is installed, but a new thread sees
//! the global one alone.

use metrics::Recorder;
use std::cell::Cell;
use std::sync::{Once, OnceLock};
use std::time::Duration;
use std::{ptr, thread};

/// What to do with the global recorder when it is first found.
type OnFound = fn(&dyn Recorder);

/// Its address.
static GLOBAL: OnceLock<usize> = OnceLock::new();

thread_local! {
    /// The last one that was found to be local, so that it costs one thread and no more.
    static LOCAL: Cell<usize> = const { Cell::new(0) };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Global,
    Local,
    /// It stands in while none is installed.
    Absent,
}

impl Role {
    #[inline]
    pub(super) fn of(recorder: &dyn Recorder, on_found: OnFound) -> Self {
        let Some(address) = address(recorder) else { return Self::Absent };
        if GLOBAL.get().is_none() && LOCAL.replace(address) != address {
            find_global(on_found);
        }
        if GLOBAL.get() == Some(&address) { Self::Global } else { Self::Local }
    }
}

/// The stand-in for no recorder has no size, and so no address that is its own.
#[inline]
fn address(recorder: &dyn Recorder) -> Option<usize> {
    (size_of_val(recorder) > 0).then(|| ptr::from_ref(recorder).addr())
}

pub(super) fn find_or_await_global(on_found: OnFound) {
    find_global(on_found);
    await_global(on_found);
}

#[cold]
fn find_global(on_found: OnFound) {
    _ = thread::Builder::new().spawn(move || adopt_current(on_found)).map(|finder| finder.join());
}

/// Says whether there is a global recorder. If not, a thread looks for one until there is.
pub(super) fn await_global(on_found: OnFound) -> bool {
    static WATCHER: Once = Once::new();

    let watch = move || {
        let mut pause = Duration::from_millis(1);
        while !adopt_current(on_found) {
            thread::sleep(pause);
            pause = Duration::from_secs(1).min(pause + pause / 4);
        }
    };
    let is_found = GLOBAL.get().is_some();
    if !is_found {
        WATCHER
            .call_once(|| _ = thread::Builder::new().name("logevent-metrics".into()).spawn(watch));
    }
    is_found
}

/// Takes this thread's recorder for the global one, if there is any. It returns only when
/// `on_found` has, on whichever thread.
fn adopt_current(on_found: OnFound) -> bool {
    static FOUND: Once = Once::new();

    metrics::with_recorder(|recorder| {
        let Some(address) = address(recorder) else { return false };
        FOUND.call_once(|| {
            GLOBAL.get_or_init(|| address);
            on_found(recorder);
        });
        true
    })
}
