//! Lines that a context keeps in case something fails inside it.

use super::store::Locked;
use super::{Scope, SpanKey, Spans};
use crate::sorting;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What all the contexts of a subscriber may hold together, unless each may hold very much.
const MOST_BYTES: usize = 16 << 20;
/// The room that a context gets at once, if its slot keeps its buffers for the next span.
const WARM_CAPACITY: usize = 4096;
/// Before each line: its number, and its length above a bit that says whether it was cut.
const HEAD: usize = 16;

/// What is to happen as a held line is written, and not if it is discarded.
pub(crate) type OnWrite = Box<dyn FnOnce() + Send>;

/// The lines of one context, oldest first.
#[derive(Default)]
pub(super) struct Held {
    bytes: VecDeque<u8>,
    /// Each with the number of its line.
    on_write: VecDeque<(u64, OnWrite)>,
    /// How many have made room for later ones.
    lost: u64,
    /// Whether the context is in [`AllHeld::contexts`].
    is_listed: bool,
}

/// What all the contexts of a subscriber hold.
#[derive(Default)]
pub(super) struct AllHeld {
    /// The bytes that were ever held. A line's number is this count when the line came.
    added: AtomicU64,
    removed: AtomicU64,
    /// The contexts that may have lines, each by a number no later than its oldest line's. Its lock
    /// is taken before a span's.
    contexts: Mutex<BinaryHeap<Reverse<(u64, SpanKey)>>>,
}

/// A line that is held no longer.
pub(crate) struct Released {
    number: u64,
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_cut: bool,
    pub(crate) on_write: Option<OnWrite>,
}

impl AllHeld {
    fn len(&self) -> u64 {
        self.added.load(Relaxed).saturating_sub(self.removed.load(Relaxed))
    }

    fn count_removed(&self, bytes: usize) {
        if bytes > 0 {
            self.removed.fetch_add(bytes as u64, Relaxed);
        }
    }

    fn contexts(&self) -> MutexGuard<'_, BinaryHeap<Reverse<(u64, SpanKey)>>> {
        self.contexts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Empties the buffer of a context that closes, and frees it if it has more room than `kept`.
    pub(super) fn discard(&self, held: &mut Held, kept: usize) {
        self.count_removed(held.bytes.len());
        held.bytes.clear();
        if held.on_write.capacity() > 0 {
            held.on_write = VecDeque::new();
        }
        (held.lost, held.is_listed) = (0, false);
        if held.bytes.capacity() > kept {
            held.bytes = VecDeque::new();
        }
    }
}

impl Held {
    /// The number of the oldest line, its length, and whether it was cut.
    #[inline]
    fn oldest(&self) -> Option<(u64, usize, bool)> {
        let head = match self.bytes.as_slices().0.first_chunk::<HEAD>() {
            Some(head) => *head,
            None if self.bytes.is_empty() => return None,
            None => std::array::from_fn(|at| self.bytes[at]),
        };
        let head = u128::from_le_bytes(head);
        Some(((head >> 64) as u64, (head as u64 >> 1) as usize, head & 1 != 0))
    }

    /// Gives up the oldest lines until no more than `most` bytes are left. Gives the bytes freed.
    #[inline]
    fn keep_at_most(&mut self, most: usize) -> usize {
        let before = self.bytes.len();
        while self.bytes.len() > most
            && let Some((number, len, _)) = self.oldest()
        {
            self.bytes.drain(..HEAD + len);
            self.take_on_write(number);
            self.lost += 1;
        }
        before - self.bytes.len()
    }

    fn take_on_write(&mut self, number: u64) -> Option<OnWrite> {
        self.on_write.front().filter(|(of, _)| *of == number)?;
        self.on_write.pop_front().map(|(_, run)| run)
    }

    /// Frees room that is mostly empty, so that memory follows the bytes that are held.
    fn trim(&mut self, key: SpanKey) {
        if self.bytes.capacity() > 4 * self.bytes.len() {
            self.bytes.shrink_to(least_capacity(key).max(2 * self.bytes.len()));
        }
    }

    /// Takes all the lines, and the count of those that are missing.
    pub(super) fn release(&mut self) -> (Vec<Released>, u64) {
        let mut lines = Vec::new();
        while let Some((number, len, is_cut)) = self.oldest() {
            let bytes = self.bytes.drain(..HEAD + len).skip(HEAD).collect();
            lines.push(Released { number, bytes, is_cut, on_write: self.take_on_write(number) });
        }
        (lines, mem::take(&mut self.lost))
    }
}

fn least_capacity(key: SpanKey) -> usize {
    if key.is_warm() { WARM_CAPACITY } else { 0 }
}

impl Spans {
    /// Keeps `line` in the innermost holding context around `scope`, which takes `limit` bytes.
    pub(crate) fn hold(
        &self,
        scope: Scope<'_>,
        line: &[u8],
        is_cut: bool,
        on_write: Option<OnWrite>,
        limit: usize,
    ) {
        let Some(mut span) = scope.lock() else { return };
        let key = span.holder.unwrap_or(scope.key);
        if key != scope.key {
            drop(span);
            let Some(holder) = self.get(key) else { return };
            span = holder;
        }
        let held = span.held.get_or_insert_default();
        let Some(room) = limit.checked_sub(HEAD + line.len()) else {
            held.lost += 1;
            return;
        };
        self.held.count_removed(held.keep_at_most(room));
        let needed = held.bytes.len() + HEAD + line.len();
        if needed > held.bytes.capacity() {
            let capacity = needed.next_power_of_two().max(least_capacity(key)).min(limit);
            held.bytes.reserve_exact(capacity - held.bytes.len());
        }
        let number = self.held.added.fetch_add((HEAD + line.len()) as u64, Relaxed);
        self.push_held(key, span, number, line, is_cut, on_write);
        let most = MOST_BYTES.max(limit.saturating_mul(4)) as u64;
        if self.held.len() > most {
            self.drop_oldest(most);
        }
    }

    #[inline]
    fn push_held(
        &self,
        key: SpanKey,
        mut span: Locked<'_>,
        number: u64,
        line: &[u8],
        is_cut: bool,
        on_write: Option<OnWrite>,
    ) {
        let held = span.held.get_or_insert_default();
        let head = u128::from(number) << 64 | (line.len() as u128) << 1 | u128::from(is_cut);
        held.bytes.extend(&head.to_le_bytes());
        held.bytes.extend(line);
        held.on_write.extend(on_write.map(|run| (number, run)));
        if !mem::replace(&mut held.is_listed, true) {
            drop(span);
            self.list_holder(number, key);
        }
    }

    fn list_holder(&self, number: u64, key: SpanKey) {
        let mut contexts = self.held.contexts();
        if contexts.len() == contexts.capacity() {
            contexts.retain(|Reverse((_, key))| self.scope(*key).is_some());
            let room = contexts.len().max(256);
            contexts.shrink_to(2 * room);
            contexts.reserve(room);
        }
        contexts.push(Reverse((number, key)));
    }

    /// Gives up the oldest lines of all contexts, until no more than `most` bytes are held.
    #[cold]
    fn drop_oldest(&self, most: u64) {
        let mut contexts = self.held.contexts();
        while self.held.len() > most
            && let Some(Reverse((number, key))) = contexts.pop()
        {
            let Some(mut span) = self.get(key) else { continue };
            let Some(held) = &mut span.held else { continue };
            if held.oldest().is_some_and(|oldest| oldest.0 <= number) {
                self.held.count_removed(held.keep_at_most(held.bytes.len() - 1));
                held.trim(key);
            }
            match held.oldest() {
                Some((number, ..)) => contexts.push(Reverse((number, key))),
                None => held.is_listed = false,
            }
        }
    }

    /// Takes the lines of every context around `key`, in order, and says how many are missing.
    pub(crate) fn release_held(&self, key: SpanKey) -> (Vec<Released>, u64) {
        let holder_of = |key: Option<SpanKey>| self.get(key?)?.holder;
        let (mut lines, mut lost, mut next) = (Vec::new(), 0, holder_of(Some(key)));
        while let Some((key, mut span)) = next.and_then(|key| Some((key, self.get(key)?))) {
            if let Some(held) = span.held.as_mut().filter(|it| it.is_listed || it.lost > 0) {
                self.held.count_removed(held.bytes.len());
                let (own, own_lost) = held.release();
                held.trim(key);
                lines.extend(own);
                lost += own_lost;
            }
            next = holder_of(span.parent);
        }
        sorting::by_key(&mut lines, |line| line.number);
        (lines, lost)
    }

    /// Puts in `key` what a span of another store held. The lines keep their numbers and so their
    /// order, and later lines are numbered after them.
    pub(super) fn restore_held(&self, key: SpanKey, lines: Vec<Released>, lost: u64) {
        for Released { number, bytes, is_cut, on_write } in lines {
            let Some(span) = self.get(key) else { return };
            let behind = number.saturating_sub(self.held.added.load(Relaxed));
            self.held.added.fetch_add(behind + (HEAD + bytes.len()) as u64, Relaxed);
            self.held.removed.fetch_add(behind, Relaxed);
            self.push_held(key, span, number, &bytes, is_cut, on_write);
        }
        if let Some(mut span) = self.get(key).filter(|_| lost > 0) {
            span.held.get_or_insert_default().lost += lost;
        }
    }
}
