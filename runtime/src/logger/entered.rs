//! The spans that a thread is in.
//!
//! A layer keeps this too, because tracing-subscriber's registry ignores a span that is entered
//! again from inside another, and would leave its fields off the lines.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use tracing::Id;

thread_local! {
    /// Each span with the id of its [`Spans`](super::spans::Spans). It has no destructor, so that
    /// contexts work in other thread-locals' destructors; the [`Sweeper`] frees it.
    static ENTERED: RefCell<ManuallyDrop<Vec<(u64, Id)>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
    static MOVES: Cell<u64> = const { Cell::new(0) };
    static SWEEPER: Sweeper = const { Sweeper };
    static IS_ENDING: Cell<bool> = const { Cell::new(false) };
}

struct Sweeper;

impl Drop for Sweeper {
    fn drop(&mut self) {
        IS_ENDING.set(true);
        ENTERED.with_borrow_mut(|entered| entered.shrink_to_fit());
    }
}

/// How often this thread has entered or left a span.
#[inline]
pub(super) fn moves() -> u64 {
    MOVES.get()
}

#[inline]
pub(super) fn innermost(owner: u64) -> Option<Id> {
    ENTERED.with_borrow(|entered| entered.iter().rfind(|it| it.0 == owner).map(|it| it.1.clone()))
}

#[inline]
pub(super) fn enter(owner: u64, span: &Id) {
    MOVES.set(MOVES.get() + 1);
    ENTERED.with_borrow_mut(|entered| {
        if entered.capacity() == 0 {
            entered.reserve(32);
            _ = SWEEPER.try_with(|_| ());
        }
        entered.push((owner, span.clone()));
    });
}

#[inline]
pub(super) fn exit(owner: u64, span: &Id) {
    MOVES.set(MOVES.get() + 1);
    ENTERED.with_borrow_mut(|entered| {
        let entry = (owner, span.clone());
        if entered.last() == Some(&entry) {
            entered.pop();
        } else if let Some(at) = entered.iter().rposition(|it| *it == entry) {
            entered.remove(at);
        }
        if IS_ENDING.get() {
            entered.shrink_to_fit();
        }
    });
}
