//! The open spans of one subscriber, with their encoded fields.
//!
//! A slot keeps its buffers when its span closes, so a new span seldom allocates. That, and
//! working from a thread-local's destructor, is what sharded-slab could not give.

use super::entered;
use crate::encode::{self, SpanFields};
use crate::model::site::Site;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use tracing::Metadata;

/// A slot that has grown past this gives its memory back when its span closes.
const LARGEST_KEPT: usize = 4096;
const FIRST_PAGE: u32 = 32;

/// Names a span's slot. Slots count from [`FIRST_PAGE`], so 0 is free to mean none.
pub(super) type SpanKey = u32;

#[derive(Default)]
pub(super) struct Span {
    pub(super) fields: SpanFields,
    pub(super) metadata: Option<&'static Metadata<'static>>,
    /// Set if the span is a typed context.
    pub(super) site: Option<&'static Site>,
}

#[derive(Default)]
struct Slot {
    /// The span's handles, and its children.
    references: AtomicUsize,
    parent: AtomicU32,
    /// Whether to free the span's buffers when it closes. It saves taking the lock to ask.
    is_large: AtomicBool,
    span: Mutex<Span>,
}

impl Slot {
    #[inline(always)]
    fn change(&self, change: impl FnOnce(&mut Span)) {
        let mut span = lock(&self.span);
        change(&mut span);
        let size = span.fields.pairs.capacity() + span.fields.name.capacity();
        self.is_large.store(size > LARGEST_KEPT, Ordering::Relaxed);
    }
}

pub(super) struct Spans {
    id: u64,
    /// Counts the fields recorded after their span opened.
    edits: AtomicU64,
    /// Each twice the size of the one before, so that a slot never moves.
    pages: [OnceLock<Box<[Slot]>>; 27],
    vacant: Mutex<Vacant>,
}

struct Vacant {
    closed: Vec<SpanKey>,
    never_used: SpanKey,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Spans {
    pub(super) fn new() -> Self {
        Self {
            id: encode::unique_id(),
            edits: AtomicU64::new(0),
            pages: Default::default(),
            vacant: Mutex::new(Vacant { closed: Vec::with_capacity(64), never_used: FIRST_PAGE }),
        }
    }

    #[inline]
    pub(super) fn id(&self) -> u64 {
        self.id
    }

    /// Stays the same for as long as this thread's context does.
    #[inline]
    pub(super) fn stamp(&self) -> (u64, u64, u64) {
        (self.id, entered::moves(), self.edits.load(Ordering::Acquire))
    }

    /// Changes the fields of an open span, for every thread that is in it.
    pub(super) fn edit(&self, key: SpanKey, change: impl FnOnce(&mut Span)) {
        if let Some(slot) = self.slot(key) {
            slot.change(change);
            self.edits.fetch_add(1, Ordering::Release);
        }
    }

    #[inline]
    fn place(&self, key: SpanKey) -> Option<(&OnceLock<Box<[Slot]>>, usize)> {
        let page = (key / FIRST_PAGE).checked_ilog2()?;
        Some((self.pages.get(page as usize)?, (key - (FIRST_PAGE << page)) as usize))
    }

    #[inline]
    fn slot(&self, key: SpanKey) -> Option<&Slot> {
        let (page, index) = self.place(key)?;
        page.get()?.get(index)
    }

    /// Opens a span with one reference, and has `fill` write its fields.
    pub(super) fn open(&self, parent: Option<SpanKey>, fill: impl FnOnce(&mut Span)) -> SpanKey {
        let parent = parent.filter(|&parent| self.retain(parent));
        let key = {
            let mut vacant = lock(&self.vacant);
            vacant.closed.pop().unwrap_or_else(|| {
                vacant.never_used += 1;
                vacant.never_used - 1
            })
        };
        if let Some((page, index)) = self.place(key) {
            let len = 1_usize << key.ilog2();
            let slot = &page.get_or_init(|| (0..len).map(|_| Slot::default()).collect())[index];
            slot.references.store(1, Ordering::Relaxed);
            slot.parent.store(parent.unwrap_or(0), Ordering::Relaxed);
            // `fill` may log, but nothing else knows this key yet, so nothing waits for the lock.
            slot.change(fill);
        }
        key
    }

    /// Adds a reference, if the span is open.
    pub(super) fn retain(&self, key: SpanKey) -> bool {
        let one_more = |count: usize| (count > 0).then_some(count + 1);
        self.slot(key).is_some_and(|slot| {
            slot.references.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).is_ok()
        })
    }

    /// Drops a reference, and says whether that closed the span.
    pub(super) fn release(&self, key: SpanKey) -> bool {
        let mut next = key;
        while let Some(slot) = self.slot(next) {
            let one_less = |count: usize| count.checked_sub(1);
            if slot.references.fetch_update(Ordering::AcqRel, Ordering::Relaxed, one_less) != Ok(1)
            {
                break;
            }
            let parent = slot.parent.load(Ordering::Relaxed);
            if slot.is_large.load(Ordering::Relaxed) {
                lock(&slot.span).fields = SpanFields::default();
            }
            lock(&self.vacant).closed.push(next);
            next = parent;
        }
        next != key
    }

    #[inline]
    pub(super) fn get(&self, key: SpanKey) -> Option<MutexGuard<'_, Span>> {
        self.slot(key).map(|slot| lock(&slot.span))
    }

    /// The span and its ancestors, innermost first.
    pub(super) fn chain(&self, innermost: Option<SpanKey>) -> impl Iterator<Item = SpanKey> {
        std::iter::successors(innermost, |&key| {
            Some(self.slot(key)?.parent.load(Ordering::Relaxed)).filter(|&parent| parent != 0)
        })
    }
}
