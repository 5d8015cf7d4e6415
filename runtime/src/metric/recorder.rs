//! Tells the global recorder from one that a thread has set for a while, as tests do.
//!
//! Only the global one's handles can be kept: the next local recorder may well have the address of
//! the last. `metrics` does not say which is which, but a new thread sees the global one alone.

use metrics::Recorder;
use std::cell::Cell;
use std::sync::OnceLock;
use std::{ptr, thread};

static GLOBAL: OnceLock<usize> = OnceLock::new();

thread_local! {
    /// The last one that was found to be local, so that it costs one thread and no more.
    static LOCAL: Cell<usize> = const { Cell::new(0) };
}

/// The stand-in for no recorder has no size, and so no address that is its own.
#[inline]
fn address(recorder: &dyn Recorder) -> Option<usize> {
    (size_of_val(recorder) > 0).then(|| ptr::from_ref(recorder).addr())
}

#[inline]
pub(super) fn is_global(recorder: &dyn Recorder) -> bool {
    address(recorder).is_some_and(|address| match GLOBAL.get() {
        Some(&global) => global == address,
        None => LOCAL.replace(address) != address && find_global() == Some(address),
    })
}

#[cold]
fn find_global() -> Option<usize> {
    let finder = thread::Builder::new().spawn(|| metrics::with_recorder(address));
    let global = finder.ok()?.join().ok()??;
    Some(*GLOBAL.get_or_init(|| global))
}
