//! Values that are kept: for a second consumer, or for later.
//!
//! A recording is one more syntax, so the walk has bounded it and no user code is left in it. It
//! reads back as a tree of [`Node`]s, each of which can be walked again in any other syntax.
//! It still has its Secrets, marked as such, since only that later walk knows whether to hide them.

mod node;
mod recorder;
mod snapshot;

pub(crate) use node::{Child, Children, Node};
pub(crate) use snapshot::{Kept, KeptFields, OwnedSnapshot, Snapshot};

use super::fields::Record;
use super::pairs::Tag;
use super::walk::{Container, DEFAULT_LIMIT, Walk, WriteState};
use super::{DynValue, Fields, Rank, Slot};
use crate::{LogValue, ValueWriter};
use recorder::Recorder;
use std::iter;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The longest line of any logger that this process has built, or 0.
static LONGEST_LINE: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn allow_for_lines_of(limit: usize) {
    LONGEST_LINE.fetch_max(limit, Relaxed);
}

pub(crate) fn is_any_logger_built() -> bool {
    LONGEST_LINE.load(Relaxed) > 0
}

/// How much of a value to keep when it is not known which logger will write it.
#[inline]
pub(crate) fn limit_for_any_line() -> usize {
    LONGEST_LINE.load(Relaxed).max(DEFAULT_LIMIT)
}

/// Records for a later walk, which decides whether to hide Secrets.
pub(crate) fn walk(state: &mut WriteState) -> Walk<'_> {
    Walk { state, syntax: &Recorder { keeps_secrets: true } }
}

/// Records for an output that reads the recording as it is, so Secrets are hidden already.
pub(crate) fn final_walk(state: &mut WriteState) -> Walk<'_> {
    Walk { state, syntax: &Recorder { keeps_secrets: false } }
}

impl WriteState {
    /// Adds a recording of one field's value, even an empty one, and says whether it was cut.
    pub(crate) fn record(&mut self, slot: &Slot<'_>, value: &dyn DynValue) -> bool {
        self.is_cut = false;
        walk(self).lazy(&slot.keep_empty(), value);
        self.is_cut
    }

    /// All that it has written, if that is the recording of one value.
    #[cfg(feature = "opentelemetry_0_33")]
    pub(crate) fn recorded(&self) -> Recorded<'_> {
        Recorded { text: self.pairs.bytes.as_str(), is_cut: self.is_cut }
    }

    /// Records the fields that a line would have, and reads them back.
    pub(crate) fn record_fields(&mut self, record: &dyn Record) -> Children<'_> {
        record.write(&mut final_walk(self));
        Children::new(self.out().as_str())
    }
}

/// Whether `value` writes a string.
#[cfg(feature = "serde")]
pub(crate) fn is_text(value: &dyn DynValue) -> bool {
    super::pool::with(|state: &mut WriteState| {
        // Its start is enough to tell.
        state.start(1, Rank::ALL);
        state.record(&Slot::ITEM, value);
        // What is hidden is written as text too.
        let is_text = |node| {
            matches!(node, Node::Text(_) | Node::Nested(Container::Secret | Container::Redacted, _))
        };
        Children::new(state.out().as_str()).any(|it| is_text(it.node))
    })
}

/// The recording of one field's value. As a value itself, it writes what that one did.
#[derive(Clone, Copy)]
pub(crate) struct Recorded<'a> {
    pub(crate) text: &'a str,
    pub(crate) is_cut: bool,
}

impl<'a> Recorded<'a> {
    /// `None` if the value wrote nothing.
    #[inline]
    pub(crate) fn field(self) -> Option<Child<'a>> {
        Children::new(self.text).next()
    }

    /// Splits the thresholds under which `tag` is shown into those in which the value reads the
    /// same. Gives the tag of each range, and one of its thresholds.
    pub(crate) fn at_each_level(self, tag: Tag) -> impl Iterator<Item = (Tag, Rank)> {
        let levels = self.field().map_or(0, |field| field.node.levels());
        let mut shown_from = tag.shown_from;
        iter::from_fn(move || {
            let next = (shown_from.checked_add(1)?..=Rank::ALL.step())
                .find(|step| levels >> step & 1 != 0);
            let shown = Tag {
                shown_from,
                shown_until: next.unwrap_or(u8::MAX).min(tag.shown_until),
                ..tag
            };
            shown_from = shown.shown_until;
            let threshold = next.map_or(Rank::ALL, |_| Rank(shown.shown_from.into()));
            (shown.shown_from < shown.shown_until).then_some((shown, threshold))
        })
    }
}

impl LogValue for Recorded<'_> {
    fn log_value(&self, mut out: ValueWriter<'_>) {
        let Some(field) = self.field() else { return };
        let start = out.state.out().len();
        match field.is_keyed {
            true => out.reborrow().keyed(field.slot.key, &field.node),
            false => field.node.log_value(out.reborrow()),
        }
        out.state.note_cut(start, self.is_cut);
    }
}

impl WriteState {
    /// Sees to it that a line says so if what was replayed from `start` on had been cut. Anything
    /// longer than the limit is cut again by its line.
    pub(crate) fn note_cut(&mut self, start: usize, was_cut: bool) {
        self.is_cut |= was_cut;
        self.pairs.is_incomplete |= was_cut && self.out().len().saturating_sub(start) <= self.limit;
    }
}

/// A [`Recorded`] value that owns its text.
#[derive(Clone, Debug)]
pub(crate) struct Recording {
    text: Box<str>,
    is_cut: bool,
}

impl Recording {
    pub(crate) fn new(state: &mut WriteState, slot: &Slot<'_>, value: &dyn DynValue) -> Self {
        let is_cut = state.record(slot, value);
        Self { text: state.out().as_str().into(), is_cut }
    }

    pub(crate) fn of(value: &dyn DynValue, limit: usize, threshold: Rank) -> Self {
        Self::new(&mut WriteState::new(limit, threshold), &Slot::named(""), value)
    }

    pub(crate) fn value(&self) -> Recorded<'_> {
        Recorded { text: &self.text, is_cut: self.is_cut }
    }
}
