//! The spans that a thread is in.
//!
//! A layer keeps this too, because tracing-subscriber's registry ignores a span that is entered
//! again from inside another, and would leave its fields off the lines.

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
pub(super) fn innermost(store: u64) -> Option<SpanKey> {
    ENTERED
        .with_borrow(|entered| entered.spans.iter().rfind(|it| it.0.store == store).map(|it| it.1))
}

#[inline]
pub(super) fn push(name: Name, key: SpanKey) {
    ENTERED.with_borrow_mut(|entered| {
        if entered.spans.capacity() == 0 {
            entered.spans.reserve(32);
            _ = SWEEPER.try_with(|_| ());
        }
        entered.spans.push((name, key));
    });
}

/// Gives `None` if this thread did not enter the span.
#[inline]
pub(super) fn remove(name: Name) -> Option<SpanKey> {
    ENTERED.with_borrow_mut(|entered| {
        let spans = &mut entered.spans;
        let (_, key) = match spans.pop_if(|last| last.0 == name) {
            Some(last) => last,
            None => spans.remove(spans.iter().rposition(|it| it.0 == name)?),
        };
        if entered.is_thread_ending {
            entered.spans.shrink_to_fit();
        }
        Some(key)
    })
}
