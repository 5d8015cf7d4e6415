//! Rules that drop or rewrite other crates' fields.

use super::filter::is_within;
use crate::model::guarded;
use crate::model::rank::Rank;
use crate::model::tape::Tape;
use crate::model::value::Value;
use crate::text::json;
use std::fmt;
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
    value: Value<'a>,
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

impl fmt::Display for LoggedField<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Far above any line's limit: what a rule looks for may be at the end of a huge value.
        let mut tape = Tape::new(64 << 20, Rank::ALL);
        tape.record(self.value, usize::MAX);
        tape.fields().try_for_each(|field| json::with_unquoted(field.node, |text| f.pad(text)))
    }
}

impl fmt::Debug for LoggedField<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoggedField").field("key", &self.key).finish_non_exhaustive()
    }
}

type Decide = dyn Fn(&LoggedField<'_>) -> Rewrite + Send + Sync;

pub(super) struct Rule {
    target: String,
    decide: Box<Decide>,
}

impl Rule {
    pub(super) fn new(
        target: &str,
        decide: impl Fn(&LoggedField<'_>) -> Rewrite + Send + Sync + 'static,
    ) -> Self {
        Self { target: target.trim_end_matches("::").to_owned(), decide: Box::new(decide) }
    }

    #[inline]
    pub(super) fn covers(&self, target: &str) -> bool {
        self.target.is_empty() || is_within(target, &self.target)
    }
}

/// The rules, as they apply to one event or span.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    all: &'a [Rule],
    target: &'a str,
    rank: Rank,
}

impl<'a> Rules<'a> {
    #[inline]
    pub(super) fn covering(all: &'a [Rule], target: &'a str, rank: Rank) -> Option<Self> {
        all.iter().any(|rule| rule.covers(target)).then_some(Self { all, target, rank })
    }

    /// `None` keeps the value, and `Some(None)` drops it.
    pub(crate) fn apply(self, key: &str, value: Value<'_>) -> Option<Option<String>> {
        if matches!(value, Value::Absent) {
            return None;
        }
        let mut replacement = None;
        for rule in self.all.iter().filter(|rule| rule.covers(self.target)) {
            let value = replacement.as_deref().map_or(value, Value::Str);
            match guarded::run(|| (rule.decide)(&LoggedField { key, value, rules: self })) {
                Ok(Rewrite::Keep) => {}
                Ok(Rewrite::Drop) => return Some(None),
                Ok(Rewrite::Replace(text)) => replacement = Some(text),
                // The rule may have been there to hide this value.
                Err(fault) => return Some(Some(fault.placeholder().to_owned())),
            }
        }
        replacement.map(Some)
    }
}
