//! The spans that a thread is in.
//!
//! A layer keeps this too, because tracing-subscriber's registry ignores a span that is entered
//! again from inside another, and would leave its fields off the lines.
//!
//! An entry outlives its span if the guard is dropped on another thread, as it may be when it is
//! held across an `.await`. Such an entry names nothing.

use super::SpanKey;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

/// How a subscriber names a span.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Name {
    pub(super) store: u64,
    pub(super) id: u64,
}

type Entry = (Name, SpanKey);

struct Entered {
    /// Apart from the rest, since every event asks for it.
    last: Cell<Option<Entry>>,
    /// Those before it, outermost first.
    earlier: RefCell<ManuallyDrop<Vec<Entry>>>,
    is_thread_ending: Cell<bool>,
}

thread_local! {
    /// It has no destructor, so that contexts work in other thread-locals' destructors. The
    /// [`FreeAtThreadEnd`] frees it.
    static ENTERED: Entered = const {
        Entered {
            last: Cell::new(None),
            earlier: RefCell::new(ManuallyDrop::new(Vec::new())),
            is_thread_ending: Cell::new(false),
        }
    };
    static FREE_AT_THREAD_END: FreeAtThreadEnd = const { FreeAtThreadEnd };
}

/// Not `LocalKey::with`, which is left out of line and then costs more than `work` does.
#[inline(always)]
fn with<R>(work: impl FnOnce(&Entered) -> R) -> R {
    ENTERED.try_with(work).expect("it is never destroyed")
}

struct FreeAtThreadEnd;

impl Drop for FreeAtThreadEnd {
    fn drop(&mut self) {
        with(|entered| {
            entered.is_thread_ending.set(true);
            entered.earlier.borrow_mut().shrink_to_fit();
        });
    }
}

#[inline]
pub(super) fn last() -> Option<Entry> {
    with(|entered| entered.last.get())
}

/// What `find` gives for the innermost span for which it gives anything.
#[inline(always)]
pub(super) fn innermost<T>(store: u64, find: impl Fn(SpanKey) -> Option<T> + Copy) -> Option<T> {
    let (name, key) = last()?;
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
        entered
            .earlier
            .borrow()
            .iter()
            .rev()
            .filter(|it| it.0.store == store)
            .find_map(|it| find(it.1))
    })
}

pub(super) fn all(name: Name) -> Vec<SpanKey> {
    let all =
        with(|entered| Vec::from_iter(entered.earlier.borrow().iter().copied().chain(last())));
    all.into_iter().filter(|it| it.0 == name).map(|it| it.1).collect()
}

#[inline]
pub(super) fn push(name: Name, key: SpanKey, is_open: impl Fn(SpanKey) -> bool) {
    let (outer, has_room) = with(|entered| {
        (entered.last.replace(Some((name, key))), entered.earlier.borrow().capacity() > 0)
    });
    // A thread's first span makes the list, so that no later one allocates.
    if outer.is_some() || !has_room {
        push_earlier(outer, name.store, is_open);
    }
}

#[inline(never)]
fn push_earlier(outer: Option<Entry>, store: u64, is_open: impl Fn(SpanKey) -> bool) {
    with(|entered| {
        let earlier = &mut **entered.earlier.borrow_mut();
        if earlier.len() == earlier.capacity() {
            make_room(earlier, store, is_open);
        }
        earlier.extend(outer);
    });
}

#[cold]
fn make_room(earlier: &mut Vec<Entry>, store: u64, is_open: impl Fn(SpanKey) -> bool) {
    earlier.retain(|(name, key)| name.store != store || is_open(*key));
    earlier.reserve(earlier.len().max(32));
    _ = FREE_AT_THREAD_END.try_with(|_| ());
}

#[inline]
pub(super) fn remove(name: Name) {
    with(|entered| {
        let is_last = entered.last.get().is_some_and(|last| last.0 == name);
        match is_last && entered.earlier.borrow().is_empty() && !entered.is_thread_ending.get() {
            true => entered.last.set(None),
            false => remove_among_others(entered, name),
        }
    });
}

#[inline(never)]
fn remove_among_others(entered: &Entered, name: Name) {
    let earlier = &mut **entered.earlier.borrow_mut();
    if entered.last.get().is_some_and(|last| last.0 == name) {
        entered.last.set(earlier.pop());
    } else if let Some(at) = earlier.iter().rposition(|it| it.0 == name) {
        earlier.remove(at);
    }
    if entered.is_thread_ending.get() {
        earlier.shrink_to_fit();
    }
}
