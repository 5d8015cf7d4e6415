//! Makes a line that is too long fit, at the cost of its longest values.

use super::pairs::Entry;
use super::{Draft, Encoder, Header, Key, Piece, TRUNCATED, Tag};
use crate::format::{LONGEST_WHOLE, Workspace};
use crate::model::rank::Rank;
use crate::model::tape::Node;
use crate::text::Buf;
use crate::text::time::Calendar;
use std::cmp::Reverse;

/// Which fields stay, and how long each value may be.
struct Cuts {
    field_cap: usize,
    header_cap: usize,
    dropped: Vec<bool>,
}

impl Encoder {
    /// `out` holds the whole line. What a format adds around the parts is found by trial, so that
    /// no format has to predict its own size.
    #[cold]
    pub(super) fn fit(
        &self,
        out: &mut Buf,
        calendar: &mut Calendar,
        whole: &mut Draft,
        mut header: Header<'_>,
    ) {
        whole.pairs.entries.sort_unstable_by_key(|entry| entry.start);
        let mut short = Draft::new();
        let mut budget = self.limit;
        loop {
            let cuts = self.choose_cuts(whole, budget);
            self.apply(&cuts, whole, &mut short);
            self.assemble(out, calendar, &mut short, header);
            if out.len() <= self.limit || (budget == 0 && header.caller.is_none()) {
                return;
            }
            let used = short.pairs.as_bytes().len() + short.name.bytes.len();
            let used = budget.min(used + short.message.bytes.len());
            let excess = out.len() - self.limit;
            if budget == 0 {
                (header.caller, budget) = (None, self.limit);
            } else {
                // Some of the excess goes with the bytes that are cut, so never take it all at once.
                budget = used.saturating_sub(excess.min(used / 2 + 1));
            }
        }
    }

    fn choose_cuts(&self, whole: &Draft, budget: usize) -> Cuts {
        let entries = &whole.pairs.entries;
        let size =
            |entry: &Entry, cap: usize| entry.value - entry.start + value_len(entry).min(cap);
        let header_cap = |cap: usize| cap.max((self.limit / 8).min(budget / 2));
        let header = |cap| {
            [&whole.name, &whole.message].map(|it| it.bytes.len().min(it.value + header_cap(cap)))
        };
        let total = |cap, dropped: &[bool]| {
            let kept = entries.iter().zip(dropped).filter(|(_, dropped)| !**dropped);
            kept.map(|(entry, _)| size(entry, cap)).chain(header(cap)).sum::<usize>()
        };

        // Fields go altogether only when cutting every one is not enough: the longest first.
        let mut dropped = vec![false; entries.len()];
        let mut by_size: Vec<usize> = (0..entries.len()).collect();
        by_size.sort_by_key(|&at| Reverse((size(&entries[at], LONGEST_WHOLE), at)));
        let mut least = total(LONGEST_WHOLE, &dropped);
        for at in by_size {
            if least > budget {
                dropped[at] = true;
                least -= size(&entries[at], LONGEST_WHOLE);
            }
        }

        let (mut fits, mut too_big) = (0, budget.saturating_add(1));
        while too_big - fits > 1 {
            let cap = fits + (too_big - fits) / 2;
            *(if total(cap, &dropped) <= budget { &mut fits } else { &mut too_big }) = cap;
        }
        Cuts { field_cap: fits, header_cap: header_cap(fits), dropped }
    }

    fn apply(&self, cuts: &Cuts, whole: &Draft, short: &mut Draft) {
        if !self.cut_piece(&whole.name, &mut short.name, cuts.header_cap) {
            short.name.start();
        }
        if !self.cut_piece(&whole.message, &mut short.message, cuts.header_cap) {
            self.message(&mut short.message, "");
        }

        let pairs = &mut short.pairs;
        pairs.clear();
        for (entry, _) in whole.pairs.entries.iter().zip(&cuts.dropped).filter(|(_, out)| !**out) {
            let (start, bytes) =
                (pairs.bytes.len(), &whole.pairs.as_bytes()[entry.start..entry.end]);
            if self.cut(&mut pairs.bytes, bytes, entry.value - entry.start, cuts.field_cap) {
                pairs.entries.push(Entry { end: pairs.bytes.len(), ..entry.moved_to(start) });
            } else {
                pairs.bytes.truncate(start);
            }
        }

        let tag = Tag { is_error: false, is_own: true, rank: Rank::OFF, index: 0 };
        let mut work = Workspace { text: Buf::default(), order: Vec::new() };
        self.push_any(pairs, &mut work, Key::Reserved(TRUNCATED), Node::Bool(true), tag);
    }

    fn cut_piece(&self, whole: &Piece, short: &mut Piece, cap: usize) -> bool {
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

fn value_len(entry: &Entry) -> usize {
    entry.end - entry.value
}
