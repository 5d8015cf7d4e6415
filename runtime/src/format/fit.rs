//! Makes a line that is too long fit, at the cost of its longest values.

use super::cut::LONGEST_WHOLE;
use super::description::TRUNCATED;
use super::encoder::Encoder;
use super::line::{Line, LineBuf};
use crate::text::{Buf, HeaderPart};
use crate::value::pairs::{Note, Tag};
use crate::value::walk::WriteState;
use crate::value::{Rank, Scalar, Slot, pool};

/// Which fields stay, and how long each value may be.
#[derive(Default)]
struct Cuts {
    field_cap: usize,
    header_cap: usize,
    dropped: Vec<bool>,
    /// The size and the index of each pair, the first to be dropped last.
    by_size: Vec<(u64, usize)>,
}

/// The parts of a line, after [`Cuts`].
struct Shortened {
    name: HeaderPart,
    message: HeaderPart,
    state: WriteState,
    inherited: usize,
}

/// What a thread cuts lines in.
struct CutBuffers {
    cuts: Cuts,
    short: Shortened,
}

pool::pooled!(CutBuffers, new: CutBuffers::new(), size: CutBuffers::capacity);

/// Makes this thread's buffers, so that cutting its first line allocates nothing.
pub(super) fn warm() {
    pool::with(|_: &mut CutBuffers| ());
}

impl CutBuffers {
    fn new() -> Self {
        let part = HeaderPart::with_capacity;
        let message = part(4096);
        let short = Shortened { name: part(512), message, state: WriteState::warm(), inherited: 0 };
        let (dropped, by_size) = (Vec::with_capacity(128), Vec::with_capacity(128));
        Self { cuts: Cuts { dropped, by_size, ..Cuts::default() }, short }
    }

    fn capacity(&self) -> usize {
        let order = self.cuts.by_size.capacity() * size_of::<(u64, usize)>();
        self.short.message.capacity()
            + self.short.name.capacity()
            + self.short.state.capacity()
            + order
    }
}

impl Encoder {
    /// `out` holds the whole line. What a format adds around the parts is found by trial, so that
    /// no format has to predict its own size.
    #[cold]
    pub(super) fn fit(&self, out: &mut LineBuf, whole: &Line<'_>) {
        pool::with(|buffers: &mut CutBuffers| self.fit_in(buffers, out, whole));
    }

    fn fit_in(&self, buffers: &mut CutBuffers, out: &mut LineBuf, whole: &Line<'_>) {
        let CutBuffers { cuts, short } = buffers;
        let no_caller = HeaderPart::with_capacity(0);
        let (mut budget, mut caller) = (self.limit, whole.caller);
        loop {
            self.choose_cuts(cuts, whole, budget);
            self.apply(cuts, whole, short);
            let Shortened { name, message, state: WriteState { pairs, .. }, inherited } = &*short;
            out.bytes.clear();
            self.layout
                .line(out, &Line { caller, name, message, pairs, inherited: *inherited, ..*whole });
            if out.bytes.len() <= self.limit || (budget == 0 && caller.is_empty()) {
                return;
            }
            let used =
                budget.min(name.as_bytes().len() + message.as_bytes().len() + pairs.bytes.len());
            let excess = out.bytes.len() - self.limit;
            if budget == 0 {
                (caller, budget) = (&no_caller, self.limit);
            } else {
                // Some of the excess goes with the bytes that are cut, so never take it all at once.
                budget = used.saturating_sub(excess.min(used / 2 + 1));
            }
        }
    }

    fn choose_cuts(&self, cuts: &mut Cuts, whole: &Line<'_>, budget: usize) {
        let (Cuts { dropped, by_size, .. }, len) = (&mut *cuts, whole.pairs.len());
        let size = |at: usize, cap: usize| {
            let pair = whole.pairs.get(at);
            pair.value + pair.value().len().min(cap)
        };
        let header_cap = |cap: usize| cap.max((self.limit / 8).min(budget / 2));
        let header = |cap| {
            [whole.name, whole.message]
                .map(|it| it.as_bytes().len().min(it.value + header_cap(cap)))
        };
        let total = |cap, dropped: &[bool]| {
            let kept = (0..len).filter(|&at| !dropped[at]);
            kept.map(|at| size(at, cap)).chain(header(cap)).sum::<usize>()
        };

        // Fields go altogether only when cutting every one is not enough: the longest first.
        dropped.clear();
        dropped.resize(len, false);
        by_size.clear();
        by_size.extend((0..len).map(|at| (size(at, LONGEST_WHOLE) as u64, at)));
        by_size.sort_unstable();
        let mut least = total(LONGEST_WHOLE, dropped);
        for &(_, at) in by_size.iter().rev() {
            if least > budget {
                dropped[at] = true;
                least -= size(at, LONGEST_WHOLE);
            }
        }

        let (mut fits, mut too_big) = (0, budget.saturating_add(1));
        while too_big - fits > 1 {
            let cap = fits + (too_big - fits) / 2;
            *(if total(cap, dropped) <= budget { &mut fits } else { &mut too_big }) = cap;
        }
        (cuts.field_cap, cuts.header_cap) = (fits, header_cap(fits));
    }

    fn apply(&self, cuts: &Cuts, whole: &Line<'_>, short: &mut Shortened) {
        let Shortened { name, message, state, .. } = short;
        if !self.cut_part(whole.name, name, cuts.header_cap) {
            name.set(|_| ());
        }
        if !self.cut_part(whole.message, message, cuts.header_cap) {
            self.encode_message(message, "");
        }

        state.start(self.limit, Rank::ALL);
        let (mut inherited, mut last) = (0, None);
        for (index, pair) in whole.pairs.iter().enumerate().filter(|it| !cuts.dropped[it.0]) {
            let start = state.out().len();
            if pair.tag.index == Tag::LAST {
                last = Some(pair);
            } else if self.cut(state.out(), pair.bytes, pair.value, cuts.field_cap) {
                state.pairs.notes.push(Note { start, value: start + pair.value, tag: pair.tag });
                inherited += usize::from(index < whole.inherited);
            } else {
                state.out().truncate(start);
            }
        }
        self.layout.put_scalar(&Slot::named(TRUNCATED), &Scalar::Bool(true), state);
        last.into_iter().for_each(|pair| state.pairs.push(pair));
        short.inherited = inherited;
    }

    fn cut_part(&self, whole: &HeaderPart, short: &mut HeaderPart, cap: usize) -> bool {
        let fits = short.set(|it| self.cut(it.key(), whole.as_bytes(), whole.value, cap));
        short.value = whole.value;
        fits
    }

    /// Copies a pair whose value starts at `value`, with at most `cap` bytes of that.
    fn cut(&self, out: &mut Buf, pair: &[u8], value: usize, cap: usize) -> bool {
        let (lead, value) = pair.split_at(value);
        if value.len() <= cap {
            out.push(pair);
            return true;
        }
        out.push(lead);
        self.layout.cut(out, lead.last().copied().unwrap_or_default(), value, cap)
    }
}
