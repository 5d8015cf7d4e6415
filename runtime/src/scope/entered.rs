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

/// Not `with_borrow_mut`, which is left out of line and then costs more than `work` does.
#[inline(always)]
fn with<R>(work: impl FnOnce(&mut Entered) -> R) -> R {
    let result = ENTERED.try_with(
        #[inline(always)]
        |entered| work(&mut entered.borrow_mut()),
    );
    result.expect("it is never destroyed")
}

struct Sweeper;

impl Drop for Sweeper {
    fn drop(&mut self) {
        with(|entered| {
            entered.is_thread_ending = true;
            entered.spans.shrink_to_fit();
        });
    }
}

/// What `find` gives for the innermost span for which it gives anything.
#[inline(always)]
pub(super) fn innermost<T>(store: u64, find: impl Fn(SpanKey) -> Option<T> + Copy) -> Option<T> {
    let (name, key) = ENTERED.try_with(|entered| entered.borrow().spans.last().copied()).ok()??;
    if name.store == store
        && let Some(found) = find(key)
    {
        Some(found)
    } else {
        further_out(store, find)
    }
}

#[cold]
#[inline(never)]
fn further_out<T>(store: u64, find: impl Fn(SpanKey) -> Option<T>) -> Option<T> {
    with(|entered| {
        entered.spans.iter().rev().filter(|it| it.0.store == store).find_map(|it| find(it.1))
    })
}

pub(super) fn all(name: Name) -> Vec<SpanKey> {
    with(|entered| entered.spans.iter().filter(|it| it.0 == name).map(|it| it.1).collect())
}

#[inline]
pub(super) fn push(name: Name, key: SpanKey, is_open: impl Fn(SpanKey) -> bool) {
    if with(|entered| entered.spans.len() == entered.spans.capacity()) {
        make_room(name.store, &is_open);
    }
    with(|entered| entered.spans.push((name, key)));
}

#[cold]
fn make_room(store: u64, is_open: &dyn Fn(SpanKey) -> bool) {
    with(|entered| {
        entered.spans.retain(|(name, key)| name.store != store || is_open(*key));
        entered.spans.reserve(entered.spans.len().max(32));
    });
    _ = SWEEPER.try_with(|_| ());
}

#[inline]
pub(super) fn remove(name: Name) {
    let is_last = |last: &mut (Name, _)| last.0 == name;
    if with(|it| it.is_thread_ending || it.spans.pop_if(is_last).is_none()) {
        remove_from_anywhere(name);
    }
}

#[cold]
fn remove_from_anywhere(name: Name) {
    with(|entered| {
        if let Some(at) = entered.spans.iter().rposition(|it| it.0 == name) {
            entered.spans.remove(at);
        }
        if entered.is_thread_ending {
            entered.spans.shrink_to_fit();
        }
    });
}
