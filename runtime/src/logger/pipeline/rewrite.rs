//! Rules that drop or rewrite other crates' fields.

use crate::filter::is_within;
use crate::value::fields::AnyFields;
use crate::value::recording::Recording;
use crate::value::walk::{LARGEST_READ, WriteState, with_text};
use crate::value::with_fields::{self, Attached};
use crate::value::{DynValue, Fields, Rank, Scalar, Slot, guarded};
use crate::{LogValue, ValueWriter};
use std::cell::OnceCell;
use std::fmt::{self, Display};
use tracing::Level;

/// What a [rule](crate::Builder::rewrite) does with a field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rewrite {
    /// Writes it as it is.
    Keep,
    /// Leaves it out. A line whose message is dropped has an empty one.
    Drop,
    /// Writes this text as its value.
    Replace(String),
}

/// A field or a message, as a [rule](crate::Builder::rewrite) sees it.
///
/// `Display` gives its value as text, which costs nothing until it is asked for.
pub struct LoggedField<'a> {
    key: &'a str,
    value: &'a dyn Display,
    rules: Rules<'a>,
}

impl LoggedField<'_> {
    /// The field's key, which is `message` for the message.
    pub fn key(&self) -> &str {
        self.key
    }

    /// The target of the event or span.
    pub fn target(&self) -> &str {
        self.rules.target
    }

    /// The level of the event or span.
    pub fn level(&self) -> Level {
        self.rules.rank.level()
    }
}

impl Display for LoggedField<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl fmt::Debug for LoggedField<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoggedField").field("key", &self.key).finish_non_exhaustive()
    }
}

type Decide = dyn Fn(&LoggedField<'_>) -> Rewrite + Send + Sync;

pub(crate) struct Rule {
    target: String,
    decide: Box<Decide>,
}

impl Rule {
    pub(crate) fn new(
        target: &str,
        decide: impl Fn(&LoggedField<'_>) -> Rewrite + Send + Sync + 'static,
    ) -> Self {
        Self { target: target.trim_end_matches("::").to_owned(), decide: Box::new(decide) }
    }

    #[inline]
    fn covers(&self, target: &str) -> bool {
        self.target.is_empty() || is_within(target, &self.target)
    }
}

/// The rules, as they apply to one event or span.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    all: &'a [Rule],
    target: &'a str,
    rank: Rank,
}

impl<'a> Rules<'a> {
    #[inline]
    pub(super) fn covering(all: &'a [Rule], target: &'a str, rank: Rank) -> Option<Self> {
        all.iter().any(|rule| rule.covers(target)).then_some(Self { all, target, rank })
    }

    pub(super) fn apply(self, key: &str, value: &dyn Display) -> Rewrite {
        let mut outcome = Rewrite::Keep;
        for rule in self.all.iter().filter(|rule| rule.covers(self.target)) {
            let value = if let Rewrite::Replace(text) = &outcome { text } else { value };
            match guarded::run(|| (rule.decide)(&LoggedField { key, value, rules: self })) {
                Ok(Rewrite::Keep) => {}
                Ok(Rewrite::Drop) => return Rewrite::Drop,
                Ok(replaced) => outcome = replaced,
                // The rule may have been there to hide this value.
                Err(fault) => return Rewrite::Replace(fault.placeholder().to_owned()),
            }
        }
        outcome
    }
}

/// Has `write` add fields to `out`, each after any rules have seen it.
#[inline(always)]
pub(super) fn through(
    rules: Option<Rules<'_>>,
    out: &mut AnyFields<'_>,
    write: impl FnOnce(&mut AnyFields<'_>),
) {
    match rules {
        None => write(out),
        Some(rules) => write(&mut Rewriting { rules, out }),
    }
}

struct Rewriting<'a, 'o> {
    rules: Rules<'a>,
    out: &'a mut AnyFields<'o>,
}

impl Rewriting<'_, '_> {
    /// Says whether the value is to be written as it is. Rules know a field by its declared key.
    fn keeps(&mut self, slot: &Slot<'_>, value: &dyn Display) -> bool {
        let slot = slot.declared.unwrap_or(slot);
        let outcome = self.rules.apply(slot.key, value);
        if let Rewrite::Replace(text) = &outcome {
            self.out.text(slot, text);
        }
        outcome == Rewrite::Keep
    }
}

impl<'v> Fields<'v> for Rewriting<'_, '_> {
    fn text(&mut self, slot: &Slot<'_>, text: &'v str) {
        if self.keeps(slot, &text) {
            self.out.text(slot, text);
        }
    }

    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        if self.keeps(slot, &ReadOnce::new(&scalar)) {
            self.out.scalar(slot, scalar);
        }
    }

    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        let value = ReadOnce::new(value);
        if self.keeps(slot, &value) {
            self.out.lazy(slot, &value);
        }
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, attached: &[Attached]) {
        if self.keeps(slot, &text) {
            if !attached.is_empty() {
                with_fields::write(attached, slot, self);
            }
            self.out.text(slot, text);
        }
    }

    fn state(&mut self) -> &mut WriteState {
        self.out.state()
    }
}

/// A value whose code runs once, however many rules look at it before it is written.
pub(super) struct ReadOnce<'a> {
    value: &'a dyn DynValue,
    recording: OnceCell<Recording>,
}

impl<'a> ReadOnce<'a> {
    pub(super) fn new(value: &'a dyn DynValue) -> Self {
        Self { value, recording: OnceCell::new() }
    }
}

impl Display for ReadOnce<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Far above any line's limit: what a rule looks for may be at the end of a huge value.
        let read = || Recording::of(self.value, LARGEST_READ, Rank::ALL);
        let value = self.recording.get_or_init(read).value();
        with_text(&Slot::named("").keep_empty(), &value, (usize::MAX, Rank::ALL), |it| f.pad(it))
    }
}

impl LogValue for ReadOnce<'_> {
    fn log_value(&self, out: ValueWriter<'_>) {
        match self.recording.get() {
            Some(recording) => recording.value().log_value(out),
            None => self.value.write(out),
        }
    }
}
