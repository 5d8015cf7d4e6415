//! Makes a line that is too long fit, at the cost of its longest values.

use super::cut::LONGEST_WHOLE;
use super::description::TRUNCATED;
use super::encoder::Encoder;
use super::line::{Head, Header, HeaderPart, Line, LineBuf, Message, MessageSource};
use crate::text::Buf;
use crate::value::pairs::{Note, Pair, Pairs, Tag};
use crate::value::walk::WriteState;
use crate::value::{Rank, Scalar, Slot};
use std::cmp::Reverse;

/// Which fields stay, and how long each value may be.
struct Cuts {
    field_cap: usize,
    header_cap: usize,
    dropped: Vec<bool>,
}

/// The parts of a line, after [`Cuts`].
struct Shortened {
    name: HeaderPart,
    message: Message,
    pairs: Pairs,
    inherited: usize,
}

impl Encoder {
    /// `out` holds the whole line. What a format adds around the parts is found by trial, so that
    /// no format has to predict its own size.
    #[cold]
    pub(super) fn fit(&self, out: &mut LineBuf, whole: &Line<'_>) {
        let (mut budget, mut header): (_, Header<'_>) = (self.limit, *whole.head.header);
        let mut encoded = HeaderPart::default();
        encoded.value = whole.head.message.write(&*self.layout, &mut encoded.bytes);
        loop {
            let Shortened { name, message, pairs, inherited } =
                &self.apply(&self.choose_cuts(whole, &encoded, budget), whole, &encoded);
            out.bytes.clear();
            let head = Head { header: &header, name, message };
            self.layout.line(out, &Line { head, pairs, inherited: *inherited });
            if out.bytes.len() <= self.limit || (budget == 0 && header.caller.is_none()) {
                return;
            }
            let used = [&name.bytes, &message.cut.bytes, &pairs.bytes].map(Buf::len);
            let used = budget.min(used.iter().sum());
            let excess = out.bytes.len() - self.limit;
            if budget == 0 {
                (header.caller, budget) = (None, self.limit);
            } else {
                // Some of the excess goes with the bytes that are cut, so never take it all at once.
                budget = used.saturating_sub(excess.min(used / 2 + 1));
            }
        }
    }

    fn choose_cuts(&self, whole: &Line<'_>, message: &HeaderPart, budget: usize) -> Cuts {
        let pairs: Vec<_> = whole.pairs.iter().collect();
        let size = |pair: &Pair<'_>, cap: usize| pair.value + pair.value().len().min(cap);
        let header_cap = |cap: usize| cap.max((self.limit / 8).min(budget / 2));
        let header = |cap| {
            [whole.head.name, message].map(|it| it.bytes.len().min(it.value + header_cap(cap)))
        };
        let total = |cap, dropped: &[bool]| {
            let kept = pairs.iter().zip(dropped).filter(|(_, dropped)| !**dropped);
            kept.map(|(pair, _)| size(pair, cap)).chain(header(cap)).sum::<usize>()
        };

        // Fields go altogether only when cutting every one is not enough: the longest first.
        let mut dropped = vec![false; pairs.len()];
        let mut by_size: Vec<usize> = (0..pairs.len()).collect();
        by_size.sort_by_key(|&at| Reverse((size(&pairs[at], LONGEST_WHOLE), at)));
        let mut least = total(LONGEST_WHOLE, &dropped);
        for at in by_size {
            if least > budget {
                dropped[at] = true;
                least -= size(&pairs[at], LONGEST_WHOLE);
            }
        }

        let (mut fits, mut too_big) = (0, budget.saturating_add(1));
        while too_big - fits > 1 {
            let cap = fits + (too_big - fits) / 2;
            *(if total(cap, &dropped) <= budget { &mut fits } else { &mut too_big }) = cap;
        }
        Cuts { field_cap: fits, header_cap: header_cap(fits), dropped }
    }

    fn apply(&self, cuts: &Cuts, whole: &Line<'_>, encoded: &HeaderPart) -> Shortened {
        let (mut name, mut message) = (HeaderPart::default(), HeaderPart::default());
        if !self.cut_part(whole.head.name, &mut name, cuts.header_cap) {
            name.start();
        }
        if !self.cut_part(encoded, &mut message, cuts.header_cap) {
            message.value = self.layout.message(message.start(), "");
        }

        let mut state = WriteState::new(self.limit, Rank::ALL);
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
        self.layout.put_scalar(&Slot::named(TRUNCATED), &Scalar::Bool(true), &mut state);
        last.into_iter().for_each(|pair| state.pairs.push(pair));
        let message = Message { source: MessageSource::Cut, cut: message, ..Message::default() };
        Shortened { name, message, pairs: state.pairs, inherited }
    }

    fn cut_part(&self, whole: &HeaderPart, short: &mut HeaderPart, cap: usize) -> bool {
        let fits = self.cut(short.start(), whole.bytes.as_bytes(), whole.value, cap);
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
