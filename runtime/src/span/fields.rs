//! The fields of one span, encoded once for every line inside it.

use crate::format::{Encoder, Inherited};
use crate::value::pairs::{Pair, Pairs, Tag};
use crate::value::recording::Recorded;
use crate::value::walk::{Walk, WriteState, with_text};
use crate::value::with_fields::{self, Attached};
use crate::value::{DynValue, Fields, Rank, Scalar, Slot, pool};

#[derive(Default)]
pub(crate) struct SpanFields {
    pub(crate) pairs: Pairs,
    /// What its `logger` fields add to the logger's name. Each is a value with no key.
    names: Pairs,
    /// The [`Rank::step`] from which the span counts, if it is open only for the sake of a scope.
    pub(crate) shown_from: u8,
    /// Whether some pair is on a line only under some thresholds.
    has_levels: bool,
}

impl SpanFields {
    pub(super) fn capacity(&self) -> usize {
        self.pairs.capacity() + self.names.capacity()
    }

    #[inline]
    pub(crate) fn set(&mut self, pairs: &Pairs, names: &Pairs) {
        self.pairs.copy_from(pairs);
        self.names.copy_from(names);
        self.has_levels = pairs.notes.iter().fold(false, |any, note| any | note.tag.has_level());
    }

    /// Takes `pairs` and `names` for the fields that `is_new` picks, each in its declared place.
    pub(crate) fn replace(&mut self, pairs: &Pairs, names: &Pairs, is_new: impl Fn(u16) -> bool) {
        pool::with(|spare: &mut WriteState| {
            for (old, new) in [(&mut self.pairs, pairs), (&mut self.names, names)] {
                let kept = (0..old.len()).filter(|&at| !is_new(old.notes[at].tag.index));
                let all = kept.map(|at| (&*old, at, at));
                let all = all.chain((0..new.len()).map(|at| (new, at, old.len() + at)));
                spare.order.clear();
                spare
                    .order
                    .extend(all.map(|(of, at, place)| (of.notes[at].tag.index.into(), place)));
                spare.order.sort_unstable();
                spare.pairs.clear();
                for &(_, place) in &spare.order {
                    let of_new = place.checked_sub(old.len()).map(|at| new.get(at));
                    spare.pairs.push(of_new.unwrap_or_else(|| old.get(place)));
                }
                spare.pairs.is_incomplete = old.is_incomplete || new.is_incomplete;
                old.copy_from(&spare.pairs);
            }
        });
        self.has_levels = self.pairs.notes.iter().any(|note| note.tag.has_level());
    }

    pub(crate) fn has_levels(&self) -> bool {
        self.has_levels || self.shown_from > 0
    }

    /// Adds what a line under `threshold` inherits from these.
    #[inline]
    pub(crate) fn add_to(&self, context: &mut Inherited, encoder: &Encoder, threshold: Rank) {
        if threshold.step() < self.shown_from {
            return;
        }
        encoder.extend(context, &self.pairs, self.has_levels.then_some(threshold));
        for part in self.names.iter() {
            encoder.extend_name(context, str::from_utf8(part.bytes).unwrap_or_default());
        }
    }
}

/// Takes a span's fields. They differ from an event's in two ways: some extend the logger's name,
/// and it is not known yet under which thresholds the rest will be written.
pub(crate) struct SpanWriter<'a> {
    pub(crate) walk: Walk<'a>,
    pub(crate) names: &'a mut Pairs,
}

impl SpanWriter<'_> {
    fn name(names: &mut Pairs, slot: &Slot<'_>, part: &str) {
        names.push(Pair { bytes: part.as_bytes(), value: 0, tag: slot.tag });
    }

    /// Writes a value once for each range of thresholds in which it reads the same.
    fn at_each_level(&mut self, slot: &Slot<'_>, value: Recorded<'_>) {
        let levels = value.field().map_or(0, |field| field.node.levels());
        let mut shown_from = slot.tag.shown_from;
        while shown_from != u8::MAX {
            let next = (shown_from + 1..=Rank::ALL.step()).find(|step| levels >> step & 1 != 0);
            let tag = Tag { shown_from, shown_until: next.unwrap_or(u8::MAX), ..slot.tag };
            self.walk.state.threshold = next.map_or(Rank::ALL, |_| Rank(shown_from.into()));
            self.walk.lazy(&Slot { tag, ..slot.max(usize::MAX) }, &value);
            shown_from = tag.shown_until;
        }
    }
}

impl<'v> Fields<'v> for SpanWriter<'_> {
    #[inline]
    fn text(&mut self, slot: &Slot<'_>, text: &'v str) {
        match slot.is_logger {
            true => Self::name(self.names, slot, text),
            false => self.walk.text(slot, text),
        }
    }

    #[inline]
    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        match slot.is_logger {
            true => self.lazy(slot, &scalar),
            false => self.walk.scalar(slot, scalar),
        }
    }

    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        let limit = self.walk.state.limit;
        if slot.is_logger {
            let add = |part: &str| Self::name(self.names, slot, part);
            return with_text(slot, value, (limit, Rank::ALL), add);
        }
        if slot.is_formatted {
            return self.walk.lazy(slot, value);
        }
        pool::with(|spare: &mut WriteState| {
            spare.start(limit, Rank::ALL);
            let is_cut = spare.record(&Slot { declared: None, ..*slot }, value);
            self.walk.state.others = std::mem::take(&mut spare.others);
            self.at_each_level(slot, Recorded { text: spare.out().as_str(), is_cut });
        });
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, attached: &[Attached]) {
        with_fields::write(attached, slot, self);
        self.walk.text(slot, text);
    }

    fn state(&mut self) -> &mut WriteState {
        self.walk.state
    }
}
