//! Rules that drop or rewrite other crates' fields.

use crate::filter::is_within;
use crate::value::fields::AnyFields;
use crate::value::foreign::ForeignValue;
use crate::value::recording::Recording;
use crate::value::walk::{LARGEST_READ, WriteState, with_text_hiding};
use crate::value::with_fields::{self, Attached};
use crate::value::{DynValue, Fields, Rank, Scalar, Slot, guarded};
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

struct Rule {
    target: String,
    decide: Box<Decide>,
}

impl Rule {
    fn covers(&self, target: &str) -> bool {
        self.target.is_empty() || is_within(target, &self.target)
    }
}

/// The rules of a logger, in order.
#[derive(Default)]
pub(crate) struct RuleList {
    all: Vec<Rule>,
    /// A bit for each byte that a covered target can start with. Most events are from another crate.
    initials: u64,
}

impl RuleList {
    pub(crate) fn add(
        &mut self,
        target: &str,
        decide: impl Fn(&LoggedField<'_>) -> Rewrite + Send + Sync + 'static,
    ) {
        let target = target.trim_end_matches("::");
        self.initials |= if target.is_empty() { u64::MAX } else { initial(target) };
        self.all.push(Rule { target: target.to_owned(), decide: Box::new(decide) });
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.initials == 0
    }

    #[inline]
    pub(super) fn covering<'a>(&'a self, target: &'a str, rank: Rank) -> Option<Rules<'a>> {
        let is_covered =
            !self.is_empty() && self.initials & initial(target) != 0 && self.covers(target);
        is_covered.then_some(Rules { all: &self.all, target, rank, is_span: false })
    }

    #[inline(never)]
    fn covers(&self, target: &str) -> bool {
        self.all.iter().any(|rule| rule.covers(target))
    }
}

#[inline]
fn initial(target: &str) -> u64 {
    1 << (target.bytes().next().unwrap_or(0) % 64)
}

/// The rules, as they apply to one event or span.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    all: &'a [Rule],
    target: &'a str,
    rank: Rank,
    /// Whether the fields are a span's, which lines under any threshold will have.
    is_span: bool,
}

impl Rules<'_> {
    pub(super) fn for_span(self) -> Self {
        Self { is_span: true, ..self }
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
#[inline]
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
    /// What the rules make of `value`. They know a field by its declared key.
    fn apply(&self, slot: &Slot<'_>, value: &AsOnLine<'_>) -> Rewrite {
        self.rules.apply(slot.declared.unwrap_or(slot).key, value)
    }

    /// Says whether the value is to be written as it is, and else writes what stands for it.
    fn keeps(&mut self, slot: &Slot<'_>, value: &AsOnLine<'_>) -> bool {
        let outcome = self.apply(slot, value);
        if let Rewrite::Replace(text) = &outcome {
            self.out.text(&Slot { tag: slot.tag, ..*slot.declared.unwrap_or(slot) }, text);
        }
        outcome == Rewrite::Keep
    }

    fn view<'a>(&mut self, slot: &'a Slot<'a>, value: &'a dyn DynValue) -> AsOnLine<'a> {
        let WriteState { threshold, hides_secrets, .. } = *self.out.state();
        AsOnLine { slot, value, threshold, hides_secrets, recording: OnceCell::new() }
    }

    /// A span's value reads differently under each threshold that one of its fields names.
    fn span_value(&mut self, slot: &Slot<'_>, value: &AsOnLine<'_>) {
        let (recording, others) = value.recorded();
        self.out.state().others = *others;
        let (whole, slot) = (recording.value(), slot.max(usize::MAX));
        for (tag, threshold) in whole.at_each_level(slot.tag) {
            let slot = Slot { tag, ..slot };
            let view = AsOnLine { threshold, ..self.view(&slot, &whole) };
            if self.keeps(&slot, &view) {
                self.out.lazy(&slot, &whole);
            }
        }
    }
}

impl<'v> Fields<'v> for Rewriting<'_, '_> {
    fn text(&mut self, slot: &Slot<'_>, text: &'v str) {
        let view = self.view(slot, &text);
        if self.keeps(slot, &view) {
            self.out.text(slot, text);
        }
    }

    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        let view = self.view(slot, &scalar);
        if self.keeps(slot, &view) {
            self.out.scalar(slot, scalar);
        }
    }

    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        let view = self.view(slot, value);
        if self.rules.is_span && !slot.is_formatted {
            return self.span_value(slot, &view);
        }
        let is_kept = self.keeps(slot, &view);
        match view.recording.get() {
            // `max` was applied as it was recorded.
            Some((recording, others)) => {
                if is_kept {
                    self.out.lazy(&slot.max(usize::MAX), &recording.value());
                }
                self.out.state().others = *others;
            }
            None if is_kept => self.out.lazy(slot, value),
            None => {}
        }
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, attached: &[Attached]) {
        let view = self.view(slot, &text);
        let outcome = self.apply(slot, &view);
        if outcome == Rewrite::Keep && !attached.is_empty() {
            with_fields::write(attached, slot, self);
        }
        match &outcome {
            Rewrite::Keep => self.out.text(slot, text),
            Rewrite::Replace(text) => self.out.text(slot, text),
            Rewrite::Drop => {}
        }
    }

    fn message(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        let view = self.view(slot, value);
        match (self.apply(slot, &view), view.recording.get()) {
            (Rewrite::Keep, None) => self.out.message(slot, value),
            (Rewrite::Keep, Some((recording, _))) => self.out.message(slot, &recording.value()),
            (Rewrite::Drop, _) => self.out.message(slot, &""),
            (Rewrite::Replace(text), _) => self.out.message(slot, &text),
        }
    }

    fn foreign(&mut self, slot: &Slot<'_>, value: &ForeignValue<'v>) {
        value.write(slot, self);
    }

    fn state(&mut self) -> &mut WriteState {
        self.out.state()
    }
}

/// A value as its line would have it, so that no rule can bring back what the line leaves out. Its
/// code runs once, however many rules look at it before it is written.
struct AsOnLine<'a> {
    slot: &'a Slot<'a>,
    value: &'a dyn DynValue,
    threshold: Rank,
    hides_secrets: bool,
    /// With the number of items that `max` has left out.
    recording: OnceCell<(Recording, usize)>,
}

impl AsOnLine<'_> {
    fn recorded(&self) -> &(Recording, usize) {
        self.recording.get_or_init(|| {
            // Far above any line's limit: what a rule looks for may be at the end of a huge value.
            let state = &mut WriteState::new(LARGEST_READ, self.threshold);
            let slot = Slot { declared: None, is_error: false, ..*self.slot };
            (Recording::new(state, &slot, self.value), state.others)
        })
    }
}

impl Display for AsOnLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (slot, value) = (&Slot::named("").keep_empty(), &self.recorded().0.value());
        with_text_hiding(self.hides_secrets, slot, value, (usize::MAX, Rank::ALL), |it| f.pad(it))
    }
}
