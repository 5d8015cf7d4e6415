//! The fields of one span, encoded once for every line inside it.

use crate::format::{Encoder, Inherited};
use crate::value::fields::AnyFields;
use crate::value::pairs::{Pair, Pairs, Tag};
use crate::value::recording::{self, Child, Node, Recorded};
use crate::value::walk::{Walk, WriteState, put, with_text};
use crate::value::with_fields::{self, Attached};
use crate::value::{DynValue, Fields, Rank, Scalar, Slot, pool};

#[derive(Default)]
pub(crate) struct SpanFields {
    pub(crate) pairs: Pairs,
    /// An [`Unencoded`] for each field that `pairs` is not enough for.
    pub(super) unencoded: Pairs,
    /// The [`Rank::step`] from which the span counts, if it is open only for the sake of a scope.
    pub(crate) shown_from: u8,
    /// Whether some pair is on a line only under some thresholds.
    has_levels: bool,
}

/// What a span keeps of a field, apart from any format.
enum Unencoded<'a> {
    /// What a `logger` field adds to the logger's name.
    Name(&'a str),
    /// A value that formats spell differently, or any value if the store keeps them all.
    Value(Recorded<'a>),
}

impl<'a> Unencoded<'a> {
    /// It is kept as a pair whose key is empty for a name, and else says whether the value was cut.
    fn push(self, to: &mut Pairs, tag: Tag) {
        let (key, text): (&[u8], _) = match self {
            Self::Name(part) => (b"", part),
            Self::Value(Recorded { text, is_cut }) => (&[is_cut.into()], text),
        };
        to.push(Pair { bytes: key, value: key.len(), tag });
        to.bytes.push_str(text);
    }

    fn of(pair: Pair<'a>) -> Self {
        let text = str::from_utf8(pair.value()).unwrap_or_default();
        match pair.value {
            0 => Self::Name(text),
            _ => Self::Value(Recorded { text, is_cut: pair.bytes[0] != 0 }),
        }
    }
}

impl SpanFields {
    pub(crate) fn capacity(&self) -> usize {
        self.pairs.capacity() + self.unencoded.capacity()
    }

    #[inline]
    pub(crate) fn set(&mut self, pairs: &Pairs, unencoded: &Pairs) {
        self.pairs.copy_from(pairs);
        self.unencoded.copy_from(unencoded);
        self.has_levels = pairs.notes.iter().any(|note| note.tag.has_level());
    }

    /// Takes `pairs` and `unencoded` for the fields that `is_new` picks, each in its declared place.
    pub(crate) fn replace(
        &mut self,
        pairs: &Pairs,
        unencoded: &Pairs,
        is_new: &dyn Fn(u16) -> bool,
    ) {
        pool::with(|spare: &mut WriteState| {
            for (old, new) in [(&mut self.pairs, pairs), (&mut self.unencoded, unencoded)] {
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
        for part in self.unencoded.iter().filter(|pair| pair.value == 0) {
            encoder.extend_name(context, str::from_utf8(part.bytes).unwrap_or_default());
        }
    }

    /// The fields that are kept unencoded.
    pub(crate) fn values(&self) -> impl Iterator<Item = Child<'_>> + Clone {
        (0..self.unencoded.len()).filter_map(|at| match Unencoded::of(self.unencoded.get(at)) {
            Unencoded::Value(value) => value.field(),
            Unencoded::Name(_) => None,
        })
    }

    /// Writes the fields again, for another logger. Their store must have kept all values.
    pub(crate) fn replay(&self, out: &mut AnyFields<'_>) {
        for pair in self.unencoded.iter() {
            match Unencoded::of(pair) {
                Unencoded::Name(part) => {
                    out.text(&Slot::named("").at(pair.tag.index.into()).logger(), part);
                }
                Unencoded::Value(value) => {
                    let Some(Child { slot, node, .. }) = value.field() else { continue };
                    let field = slot.as_field().at(pair.tag.index.into());
                    out.lazy(&if slot.is_error { field.error() } else { field }, &node);
                }
            }
        }
    }
}

/// Takes a span's fields. They differ from an event's in two ways: some extend the logger's name,
/// and it is not known yet under which thresholds the rest will be written.
pub(crate) struct SpanWriter<'a> {
    pub(crate) walk: Walk<'a>,
    pub(crate) unencoded: &'a mut WriteState,
    /// Whether every value goes to `unencoded` too.
    pub(crate) keeps_values: bool,
}

impl SpanWriter<'_> {
    #[inline(never)]
    fn name(&mut self, slot: &Slot<'_>, text: &str) {
        let add = |_: &mut WriteState, part: &str| {
            Unencoded::Name(part).push(&mut self.unencoded.pairs, slot.tag)
        };
        put::with_shown_text(slot, text, self.walk.state, || false, add);
    }

    /// For text or a scalar, which may be read twice and has no levels inside.
    #[inline(never)]
    fn write_and_keep(&mut self, slot: &Slot<'_>, write: impl Fn(&mut Walk<'_>)) {
        let before = self.walk.state.pairs.len();
        write(&mut self.walk);
        if self.walk.state.pairs.len() > before {
            let (start, to) = (self.unencoded.out().len(), &mut *self.unencoded);
            Unencoded::Value(Recorded { text: "", is_cut: false }).push(&mut to.pairs, slot.tag);
            to.is_cut = false;
            write(&mut recording::walk(to));
            to.pairs.bytes.overwrite(start, &[to.is_cut.into()]);
        }
    }

    /// Writes a value once for each range of thresholds in which it reads the same.
    fn at_each_level(&mut self, slot: &Slot<'_>, value: Recorded<'_>) {
        for (tag, threshold) in value.at_each_level(slot.tag) {
            self.walk.state.threshold = threshold;
            self.walk.lazy(&Slot { tag, ..slot.max(usize::MAX) }, &value);
        }
        self.walk.state.threshold = Rank::ALL;
    }
}

/// Whether a filter could not find this value by its text in every format.
#[inline]
fn differs_by_format(value: &Node<'_>) -> bool {
    use Scalar::{Duration, MinusDuration, Time};
    matches!(value, Node::Nested(..) | Node::Scalar(Duration(_) | MinusDuration(_) | Time(_)))
}

impl<'v> Fields<'v> for SpanWriter<'_> {
    #[inline]
    fn text(&mut self, slot: &Slot<'_>, text: &'v str) {
        match (slot.is_logger, self.keeps_values) {
            (false, false) => self.walk.text(slot, text),
            (false, true) => self.write_and_keep(slot, move |out| out.text(slot, text)),
            (true, _) => self.name(slot, text),
        }
    }

    #[inline]
    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        match (slot.is_logger, self.keeps_values || differs_by_format(&Node::Scalar(scalar))) {
            (false, false) => self.walk.scalar(slot, scalar),
            (false, true) => self.write_and_keep(slot, move |out| out.scalar(slot, scalar)),
            (true, _) => self.lazy(slot, &scalar),
        }
    }

    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        let limit = self.walk.state.limit;
        if slot.is_logger {
            let add = |part: &str| Unencoded::Name(part).push(&mut self.unencoded.pairs, slot.tag);
            return with_text(slot, value, (limit, Rank::ALL), add);
        }
        if slot.is_formatted && !self.keeps_values {
            return self.walk.lazy(slot, value);
        }
        pool::with(|spare: &mut WriteState| {
            spare.start(limit, Rank::ALL);
            let is_cut = spare.record(&Slot { declared: None, ..*slot }, value);
            self.walk.state.others += std::mem::take(&mut spare.others);
            let value = Recorded { text: spare.out().as_str(), is_cut };
            let before = self.walk.state.pairs.len();
            self.at_each_level(slot, value);
            let differs = || value.field().is_some_and(|it| differs_by_format(&it.node));
            if self.walk.state.pairs.len() > before && (self.keeps_values || differs()) {
                Unencoded::Value(value).push(&mut self.unencoded.pairs, slot.tag);
            }
        });
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, attached: &[Attached]) {
        with_fields::write(attached, slot, self);
        self.text(slot, text);
    }

    fn state(&mut self) -> &mut WriteState {
        self.walk.state
    }
}
