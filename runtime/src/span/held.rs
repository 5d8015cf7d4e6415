//! Lines that a context keeps in case something fails inside it.

use super::{Scope, SpanKey, Spans};
use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::Ordering::Relaxed;

/// What all the contexts of a subscriber may hold together, unless each may hold very much.
const MOST_BYTES: usize = 16 << 20;
const FIRST_CAPACITY: usize = 4096;
/// Before each line: its number, and its length above a bit that says whether it was cut.
const HEAD: usize = 16;

/// The lines of one context, oldest first.
#[derive(Default)]
pub(super) struct Held {
    bytes: VecDeque<u8>,
    /// How many have made room for later ones.
    lost: u64,
}

/// A line that is held no longer.
pub(crate) struct Released {
    number: u64,
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_cut: bool,
}

impl Held {
    pub(super) fn capacity(&self) -> usize {
        self.bytes.capacity()
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.lost = 0;
    }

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

    /// Gives up the oldest lines until no more than `most` bytes are left.
    #[inline]
    fn keep_at_most(&mut self, most: usize) {
        while self.bytes.len() > most
            && let Some((_, len, _)) = self.oldest()
        {
            self.bytes.drain(..HEAD + len);
            self.lost += 1;
        }
    }

    /// Gives the bytes by which the buffer grew.
    #[inline]
    fn push(&mut self, number: u64, line: &[u8], is_cut: bool, limit: usize) -> usize {
        let Some(room) = limit.checked_sub(HEAD + line.len()) else {
            self.lost += 1;
            return 0;
        };
        self.keep_at_most(room);
        let (needed, before) = (self.bytes.len() + HEAD + line.len(), self.bytes.capacity());
        if needed > before {
            let capacity = needed.next_power_of_two().max(FIRST_CAPACITY).min(limit);
            self.bytes.reserve_exact(capacity - self.bytes.len());
        }
        let head = u128::from(number) << 64 | (line.len() as u128) << 1 | u128::from(is_cut);
        self.bytes.extend(&head.to_le_bytes());
        self.bytes.extend(line);
        self.bytes.capacity() - before
    }
}

impl Spans {
    /// Keeps `line` in the innermost holding context around `scope`, which takes `limit` bytes.
    #[inline]
    pub(crate) fn hold(&self, scope: Scope<'_>, line: &[u8], is_cut: bool, limit: usize) {
        let Some(mut span) = scope.lock() else { return };
        if let Some(holder) = span.holder.filter(|holder| *holder != scope.key) {
            drop(span);
            let Some(holder) = self.get(holder) else { return };
            span = holder;
        }
        // Numbers order the lines of contexts inside one another. The outermost only has to read
        // the count, which spares threads from contending for it.
        let number = match span.is_in_holder {
            true => 2 * self.held_clock.fetch_add(1, Relaxed) + 1,
            false => 2 * self.held_clock.load(Relaxed),
        };
        let grown = span.held.get_or_insert_default().push(number, line, is_cut, limit);
        if grown > 0 {
            // They also say whose lines are the oldest, which matters only when memory grows.
            self.held_clock.fetch_add(1, Relaxed);
            let total = self.held_bytes.fetch_add(grown, Relaxed) + grown;
            let most = MOST_BYTES.max(limit.saturating_mul(4));
            drop(span);
            if total > most {
                self.make_room(most / 4 * 3);
            }
        }
    }

    /// Empties the contexts whose lines are the oldest, until all take no more than `most` bytes.
    #[cold]
    fn make_room(&self, most: usize) {
        let age = |held: &Held| (held.capacity() > 0).then(|| held.oldest().map(|oldest| oldest.0));
        let ages = self
            .cells()
            .filter_map(|cell| Some((age(cell.lock().as_ref()?.held.as_ref()?)?, cell)));
        let mut ages: Vec<_> = ages.collect();
        ages.sort_unstable_by_key(|(age, _)| *age);
        for (_, cell) in ages.into_iter().take_while(|_| self.held_bytes.load(Relaxed) > most) {
            if let Some(held) = cell.lock().as_mut().and_then(|span| span.held.as_mut()) {
                held.keep_at_most(0);
                self.held_bytes.fetch_sub(mem::take(&mut held.bytes).capacity(), Relaxed);
            }
        }
    }

    /// Takes the lines of every context around `key`, in order, and says how many are missing.
    pub(crate) fn release_held(&self, key: SpanKey) -> (Vec<Released>, u64) {
        let holder_of = |key: Option<SpanKey>| self.get(key?)?.holder;
        let (mut lines, mut lost, mut next) = (Vec::new(), 0, holder_of(Some(key)));
        while let Some(mut span) = next.and_then(|holder| self.get(holder)) {
            if let Some(held) = &mut span.held {
                lost += mem::take(&mut held.lost);
                while let Some((number, len, is_cut)) = held.oldest() {
                    let bytes = held.bytes.drain(..HEAD + len).skip(HEAD).collect();
                    lines.push(Released { number, bytes, is_cut });
                }
            }
            next = holder_of(span.parent);
        }
        lines.sort_by_key(|line| line.number);
        (lines, lost)
    }
}
