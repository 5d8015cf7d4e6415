//! The spans that a thread is in.
//!
//! A layer keeps this too, because tracing-subscriber's registry ignores a span that is entered
//! again from inside another, and would leave its fields off the lines.
//!
//! An entry outlives its span if the guard is dropped on another thread, as it may be when it is
//! held across an `.await`. Such an entry names nothing.

use super::SpanKey;
use std::cell::RefCell;
use std::mem::ManuallyDrop;

/// How a subscriber names a span.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Name {
    pub(super) store: u64,
    pub(super) id: u64,
}

struct Entered {
    spans: Vec<(Name, SpanKey)>,
    is_thread_ending: bool,
}

thread_local! {
    /// It has no destructor, so that contexts work in other thread-locals' destructors. The
    /// [`Sweeper`] frees it.
    static ENTERED: RefCell<ManuallyDrop<Entered>> = const {
        RefCell::new(ManuallyDrop::new(Entered { spans: Vec::new(), is_thread_ending: false }))
    };
    static SWEEPER: Sweeper = const { Sweeper };
}

struct Sweeper;

impl Drop for Sweeper {
    fn drop(&mut self) {
        ENTERED.with_borrow_mut(|entered| {
            entered.is_thread_ending = true;
            entered.spans.shrink_to_fit();
        });
    }
}

#[inline(always)]
pub(super) fn innermost(store: u64, counts: impl Fn(SpanKey) -> bool) -> Option<SpanKey> {
    ENTERED.with_borrow(|entered| {
        entered.spans.iter().rfind(|it| it.0.store == store && counts(it.1)).map(|it| it.1)
    })
}

pub(super) fn all(name: Name) -> Vec<SpanKey> {
    ENTERED.with_borrow(|entered| {
        entered.spans.iter().filter(|it| it.0 == name).map(|it| it.1).collect()
    })
}

#[inline]
pub(super) fn push(name: Name, key: SpanKey, is_open: impl Fn(SpanKey) -> bool) {
    ENTERED.with_borrow_mut(|entered| {
        if entered.spans.len() == entered.spans.capacity() {
            entered.make_room(name.store, &is_open);
        }
        entered.spans.push((name, key));
    });
}

#[inline]
pub(super) fn remove(name: Name) {
    ENTERED.with_borrow_mut(|entered| {
        if entered.spans.pop_if(|last| last.0 == name).is_none()
            && let Some(at) = entered.spans.iter().rposition(|it| it.0 == name)
        {
            entered.spans.remove(at);
        }
        if entered.is_thread_ending {
            entered.spans.shrink_to_fit();
        }
    });
}

impl Entered {
    #[cold]
    fn make_room(&mut self, store: u64, is_open: &dyn Fn(SpanKey) -> bool) {
        self.spans.retain(|(name, key)| name.store != store || is_open(*key));
        self.spans.reserve(self.spans.len().max(32));
        _ = SWEEPER.try_with(|_| ());
    }
}
