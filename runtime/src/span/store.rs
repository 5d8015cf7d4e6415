//! The open spans of one subscriber.
//!
//! sharded-slab does not serve here: it cannot be used from a thread-local's destructor, and a
//! slot of ours keeps its buffers for the next span.

use super::Span;
use super::dependents::Links;
use super::entered::{self, Name};
use super::held::AllHeld;
use super::vacant::{FIRST_PAGE, Vacant};
use std::num::NonZero;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use tracing::Id;

/// The slots of the first page, which are below this, keep their buffers when their span closes.
const KEPT_SLOTS: u32 = 2 * FIRST_PAGE;
/// Unless the buffers have grown past this.
const LARGEST_KEPT: usize = 8192;
/// The first slots, which are used most, keep room for as many held lines as a context takes.
const BUSY_SLOTS: u32 = FIRST_PAGE + 64;
const LARGEST_BUSY: usize = 64 << 10;

/// Names one span: its slot, and how many spans had that slot before it. So once the span has
/// closed, its key names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SpanKey(NonZero<u64>);

impl SpanKey {
    #[inline]
    pub(super) fn slot(self) -> u32 {
        self.0.get() as u32
    }

    /// Whether its slot keeps its buffers for the next span.
    pub(super) fn is_warm(self) -> bool {
        self.slot() < KEPT_SLOTS
    }

    /// How many references the span has, if its slot is in this state.
    #[inline]
    fn references(self, state: u64) -> u32 {
        if state >> 32 == self.0.get() >> 32 { state as u32 } else { 0 }
    }

    /// Whether it has any.
    #[inline]
    fn is_open_in(self, state: u64) -> bool {
        state.wrapping_sub(self.0.get() >> 32 << 32).wrapping_sub(1) < u32::MAX.into()
    }
}

impl From<&Id> for SpanKey {
    #[inline]
    fn from(id: &Id) -> Self {
        Self(id.into_non_zero_u64())
    }
}

impl From<SpanKey> for Id {
    fn from(key: SpanKey) -> Self {
        Self::from_non_zero_u64(key.0)
    }
}

/// A cache line each, since neighbours are in use on different threads.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct SpanCell {
    /// The generation, above a count of the span's handles and its children.
    state: AtomicU64,
    /// A packed [`SpanOverrides`](super::SpanOverrides), or 0. It changes only under the lock.
    pub(super) overrides: AtomicU64,
    /// Counts the changes to what lines inherit from the spans that have had this slot.
    pub(super) edits: AtomicU64,
    /// The id that a registry has for the span, if a layer opened it.
    alias: AtomicU64,
    pub(super) links: Links,
    /// No code of the user's runs under this lock. It may be held while an ancestor's is taken.
    span: Mutex<Option<Box<Span>>>,
}

impl SpanCell {
    /// The key of the last span that had this slot, whose number is `slot`.
    pub(super) fn key(&self, slot: u32) -> SpanKey {
        let generation = self.state.load(Acquire) >> 32 << 32;
        SpanKey(generation | NonZero::new(slot.into()).expect("slots do not count from 0"))
    }

    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, Option<Box<Span>>> {
        self.span.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A span that was open when it was looked up.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) key: SpanKey,
    pub(super) cell: &'a SpanCell,
}

impl<'a> Scope<'a> {
    /// `None` if it has closed since.
    #[inline]
    pub(super) fn lock(self) -> Option<Locked<'a>> {
        let span = self.cell.lock();
        self.key.is_open_in(self.cell.state.load(Acquire)).then_some(Locked(span))
    }
}

/// An open span, locked.
pub(crate) struct Locked<'a>(MutexGuard<'a, Option<Box<Span>>>);

impl std::ops::Deref for Locked<'_> {
    type Target = Span;

    #[inline]
    fn deref(&self) -> &Span {
        self.0.as_ref().expect("an open span is in its slot")
    }
}

impl std::ops::DerefMut for Locked<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Span {
        self.0.as_mut().expect("an open span is in its slot")
    }
}

pub(crate) struct Spans {
    id: u64,
    first: Box<[SpanCell; FIRST_PAGE as usize]>,
    /// Each twice the size of the one before, so that a slot never moves.
    later: [OnceLock<Box<[SpanCell]>>; 21],
    vacant: Vacant,
    /// The spans that a change has yet to reach.
    pub(super) outdating: Mutex<Vec<SpanKey>>,
    pub(super) held: AllHeld,
    /// Whether each field is also kept unencoded, for a logger that `reload` may put in this one's
    /// place.
    pub(crate) keeps_values: bool,
}

fn page(len: u32) -> Box<[SpanCell]> {
    (0..len).map(|_| SpanCell::default()).collect()
}

impl Spans {
    pub(crate) fn new() -> Self {
        static STORES: AtomicU64 = AtomicU64::new(1);
        Self {
            id: STORES.fetch_add(1, Relaxed),
            first: page(FIRST_PAGE).try_into().ok().expect("it has that length"),
            later: Default::default(),
            vacant: Vacant::new(),
            outdating: Mutex::new(Vec::with_capacity(64)),
            held: AllHeld::default(),
            keeps_values: false,
        }
    }

    /// Tells this store from all others in the process. It is never 0.
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    #[inline]
    pub(super) fn slot(&self, number: u32) -> Option<&SpanCell> {
        self.first.get(number.wrapping_sub(FIRST_PAGE) as usize).or_else(|| self.later_slot(number))
    }

    /// A page's first slot has the number that is its size.
    #[inline(never)]
    fn later_slot(&self, number: u32) -> Option<&SpanCell> {
        let page = self.later_page(number)?.get()?;
        page.get(number as usize - page.len())
    }

    fn later_page(&self, number: u32) -> Option<&OnceLock<Box<[SpanCell]>>> {
        self.later.get((number / KEPT_SLOTS).checked_ilog2()? as usize)
    }

    #[inline]
    pub(crate) fn get(&self, key: SpanKey) -> Option<Locked<'_>> {
        Scope { key, cell: self.slot(key.slot())? }.lock()
    }

    /// Closes every span, and gives each to `take`, in the order of their slots.
    pub(super) fn take_open(&self, take: &mut dyn FnMut(SpanKey, Box<Span>)) {
        let later = self.later.iter().filter_map(OnceLock::get).map(|page| &page[..]);
        for page in [&self.first[..]].into_iter().chain(later) {
            for (cell, slot) in page.iter().zip(page.len() as u32..) {
                let (mut span, key) = (cell.lock(), cell.key(slot));
                let was_open = key.is_open_in(cell.state.fetch_and(u64::MAX << 32, AcqRel));
                span.take_if(|_| was_open).into_iter().for_each(|span| take(key, span));
            }
        }
    }

    #[inline]
    pub(crate) fn scope(&self, key: SpanKey) -> Option<Scope<'_>> {
        let cell = self.slot(key.slot())?;
        key.is_open_in(cell.state.load(Acquire)).then_some(Scope { key, cell })
    }

    pub(crate) fn set_alias(&self, key: SpanKey, id: &Id) {
        self.slot(key.slot()).inspect(|slot| slot.alias.store(id.into_u64(), Release));
    }

    /// Whether the span is open, and has this id in a registry.
    #[inline]
    pub(crate) fn has_alias(&self, key: SpanKey, id: &Id) -> bool {
        self.slot(key.slot()).is_some_and(|slot| {
            slot.alias.load(Acquire) == id.into_u64() && key.is_open_in(slot.state.load(Acquire))
        })
    }

    /// Opens a span with one reference, and has `fill` write what is in it.
    #[inline]
    pub(crate) fn open(&self, parent: Option<SpanKey>, fill: impl FnOnce(&mut Span)) -> SpanKey {
        let parent = parent.filter(|&parent| self.retain(parent));
        let number = self.vacant.take();
        if let Some(later) = self.later_page(number) {
            later.get_or_init(|| page(1 << number.ilog2()));
        }
        let slot = self.slot(number).expect("memory runs out before the slots do");

        let mut span = slot.lock();
        let span = span.get_or_insert_with(|| Box::new(Span::new(number < KEPT_SLOTS)));
        span.reopen(parent);
        fill(span);
        slot.overrides.store(0, Relaxed);
        let generation = (slot.state.load(Relaxed) >> 32).wrapping_add(1) << 32;
        slot.state.store(generation | 1, Release);
        SpanKey(generation | NonZero::new(number.into()).expect("slots do not count from 0"))
    }

    /// Adds a reference, if the span is open.
    #[inline]
    pub(crate) fn retain(&self, key: SpanKey) -> bool {
        let one_more = |state| (1..u32::MAX).contains(&key.references(state)).then(|| state + 1);
        self.slot(key.slot())
            .is_some_and(|it| it.state.fetch_update(Relaxed, Relaxed, one_more).is_ok())
    }

    /// Drops a reference, and says whether that closed the span.
    #[inline]
    pub(crate) fn release(&self, key: SpanKey) -> bool {
        self.drop_reference(key).inspect(|slot| self.close(key, slot)).is_some()
    }

    /// Gives the span's slot if that was its last reference.
    #[inline(always)]
    fn drop_reference(&self, key: SpanKey) -> Option<&SpanCell> {
        let one_less = |state| (key.references(state) > 0).then(|| state - 1);
        let slot = self.slot(key.slot())?;
        let before = slot.state.fetch_update(AcqRel, Relaxed, one_less).ok()?;
        (key.references(before) == 1).then_some(slot)
    }

    /// Frees a slot, and those of the ancestors that only it kept open.
    fn close(&self, key: SpanKey, slot: &SpanCell) {
        let mut closing = Some((key, slot));
        while let Some((key, slot)) = closing {
            let mut span = slot.lock();
            let parent = span.as_ref().and_then(|span| span.parent);
            if let Some(held) = span.as_mut().and_then(|span| span.held.as_mut()) {
                let kept = if key.slot() < BUSY_SLOTS { LARGEST_BUSY } else { LARGEST_KEPT };
                self.held.discard(held, kept);
            }
            let attached = span.as_mut().and_then(|span| span.attached.take());
            span.take_if(|it| !key.is_warm() || it.capacity() > LARGEST_KEPT);
            drop((span, attached));
            if slot.links.is_listed()
                && let Some(mut parent) = parent.and_then(|parent| self.get(parent))
            {
                self.unlist(&mut parent, slot);
            }
            self.vacant.give_back(key.slot());
            closing = parent.and_then(|parent| Some((parent, self.drop_reference(parent)?)));
        }
    }

    /// The span that this thread's lines are in: the last that it entered of those still open.
    #[inline]
    pub(crate) fn current(&self) -> Option<Scope<'_>> {
        entered::innermost(self.id, move |key| self.scope(key))
    }

    /// The span that this thread entered last, which may have closed.
    #[inline]
    pub(crate) fn last_entered(&self) -> Option<SpanKey> {
        entered::innermost(self.id, Some)
    }

    /// The key of the span `id`, once for each time that this thread is in it.
    pub(crate) fn entries(&self, id: &Id) -> impl Iterator<Item = SpanKey> {
        entered::all(Name { store: self.id, id: id.into_u64() }).into_iter()
    }

    #[inline]
    pub(crate) fn enter(&self, id: &Id, key: SpanKey) {
        entered::push(Name { store: self.id, id: id.into_u64() }, key, move |key| {
            self.scope(key).is_some()
        });
    }

    #[inline]
    pub(crate) fn exit(&self, id: &Id) {
        entered::remove(Name { store: self.id, id: id.into_u64() });
    }
}
