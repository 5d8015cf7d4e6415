//! One event or context, and its fields.
//!
//! The private enums here are spelled as in the contract file.

use super::WireType;
use super::built_in::is_builtin;
use super::metric::{Counter, Metric, MetricKind};
use crate::value::Rank;
use serde::{Deserialize, Serialize};
use std::fmt;

/// An event or a context in a [`Catalog`](super::Catalog).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub(super) path: String,
    /// Only if it is not the path.
    pub(super) target: Option<String>,
    pub(super) message: Option<String>,
    pub(super) level: Option<Level>,
    /// Only if the level does not imply it.
    pub(super) v: Option<u8>,
    /// Whether a field chooses the level, so that there is none here.
    pub(super) severity: bool,
    pub(super) inline: bool,
    pub(super) counter: Option<Counter>,
    /// Its histograms and gauges.
    pub(super) measures: Vec<Metric>,
    pub(super) reason: Option<String>,
    pub(super) doc: String,
    pub(super) fields: Vec<Field>,
}

impl Entry {
    /// The path of the Rust type, or of the variant. It leaves out enclosing functions, so it need
    /// not be unique. For an inline call it is the module's path, and then `::{inline}`.
    #[inline]
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The name that filters know it by.
    #[inline]
    pub fn target(&self) -> &str {
        self.target.as_deref().unwrap_or(&self.path)
    }

    /// An event's message. A context has none.
    #[inline]
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// An event's level. A context has none, and nor has an event with a `severity` field.
    #[inline]
    pub fn level(&self) -> Option<tracing::Level> {
        self.level.map(|level| level.rank().level())
    }

    /// The Kubernetes verbosity of an event at info level or below. Plain debug is 4.
    #[inline]
    pub fn verbosity(&self) -> Option<u8> {
        (self.rank() >= Rank::INFO).then(|| self.rank().verbosity())
    }

    /// The doc comment, which may be empty.
    #[inline]
    pub fn doc(&self) -> &str {
        &self.doc
    }

    /// The fields in the order of the line, with flattened ones in place and without skipped ones.
    #[inline]
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Whether it is a call of [`info!`](crate::info) or its kin. Its lines have its target at the
    /// end of the logger's name.
    #[inline]
    pub fn is_inline(&self) -> bool {
        self.inline
    }

    /// The name of its counter, if it has one.
    #[inline]
    pub fn counter(&self) -> Option<&str> {
        self.counter.as_ref().map(|counter| &*counter.name)
    }

    /// The names of its histograms.
    #[inline]
    pub fn histograms(&self) -> impl Iterator<Item = &str> {
        self.measures_of(MetricKind::Histogram)
    }

    /// The names of its gauges.
    #[inline]
    pub fn gauges(&self) -> impl Iterator<Item = &str> {
        self.measures_of(MetricKind::Gauge)
    }

    #[inline]
    fn measures_of(&self, kind: MetricKind) -> impl Iterator<Item = &str> {
        self.measures.iter().filter(move |it| it.kind == kind).map(|it| &*it.name)
    }

    /// The names of the labels that its metrics have.
    #[inline]
    pub fn labels(&self) -> &[String] {
        let of_counter = self.counter.as_ref().map(|counter| &counter.labels);
        of_counter.or(self.measures.first().map(|it| &it.labels)).map_or(&[], |labels| labels)
    }

    /// Its counter, and then its histograms and gauges.
    #[inline]
    pub(super) fn metrics(&self) -> impl Iterator<Item = Metric> {
        let counter = self.counter.clone().map(Metric::from);
        counter.into_iter().chain(self.measures.iter().cloned())
    }

    /// The reason of its Kubernetes Event, if it has one. One that a field chooses is that field's
    /// key in braces, and then ` or ` and the constant reason, if there is one too.
    #[inline]
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// Whether it belongs to `logevent` or `logevent-kube`.
    #[inline]
    pub fn is_builtin(&self) -> bool {
        is_builtin(&self.path)
    }

    #[inline]
    pub(super) fn has_key_of(&self, field: &Field) -> bool {
        self.fields.iter().any(|own| own.has_key_of(field))
    }

    #[inline]
    pub(super) fn is_event(&self) -> bool {
        self.message.is_some()
    }

    /// The least threshold at which it can be written. A context is on lines of every level.
    #[inline]
    pub(super) fn rank(&self) -> Rank {
        self.v.map(Rank::v).or(self.level.map(Level::rank)).unwrap_or(Rank::ERROR)
    }

    /// What a person finds it by. All the calls of a module have one path.
    #[inline]
    pub(super) fn name(&self) -> String {
        match self.message().filter(|_| self.inline) {
            Some(message) => format!("{} {message:?}", self.path),
            None => self.path.clone(),
        }
    }

    /// `debug`, or `debug (v=2)`.
    #[inline]
    pub(super) fn level_text(&self) -> String {
        if self.severity {
            return "chosen at run time".to_owned();
        }
        let level = Level::of(self.rank());
        self.v.map_or_else(|| level.to_string(), |v| format!("{level} (v={v})"))
    }
}

/// A field of an event, of a context or of a nested object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub(super) key: String,
    pub(super) role: Option<Role>,
    pub(super) wire_type: WireType,
    pub(super) present: Presence,
    pub(super) level: Option<Level>,
    pub(super) max: Option<u64>,
    pub(super) has_others: bool,
    pub(super) doc: String,
}

impl Field {
    /// The key. For the error of a line it is `error`, whatever the format calls that.
    #[inline]
    pub fn key(&self) -> &str {
        &self.key
    }

    /// What its values look like.
    #[inline]
    pub fn wire_type(&self) -> &WireType {
        &self.wire_type
    }

    /// Whether it is written whatever its value and the filter are. A string or a collection is
    /// left out when it is empty, unless it has `keep_empty`.
    #[inline]
    pub fn is_always_present(&self) -> bool {
        self.present == Presence::Always && self.level.is_none()
    }

    /// The level that it needs, if it has one of its own.
    #[inline]
    pub fn level(&self) -> Option<tracing::Level> {
        self.level.map(|level| level.rank().level())
    }

    /// How many items of a list are written, if the field has `max`.
    #[inline]
    pub fn max_items(&self) -> Option<u64> {
        self.max
    }

    /// Whether the items beyond [`max_items`](Self::max_items) are counted in the next field,
    /// so that the list has no `and 55 other(s)`.
    #[inline]
    pub fn has_others(&self) -> bool {
        self.has_others
    }

    /// Whether its value is always `[redacted]`.
    #[inline]
    pub fn is_redacted(&self) -> bool {
        self.wire_type == WireType::Redacted
    }

    /// Whether it goes under the format's error key.
    #[inline]
    pub fn is_error(&self) -> bool {
        self.role == Some(Role::Error)
    }

    /// Whether it is a [`Keyed`](crate::Keyed) value, whose own key takes the place of this one.
    #[inline]
    pub fn is_keyed(&self) -> bool {
        self.role == Some(Role::Keyed)
    }

    /// Whether it is appended to the logger's name, and so is no key of the line.
    #[inline]
    pub fn is_logger(&self) -> bool {
        self.role == Some(Role::Logger)
    }

    /// The doc comment, which may be empty.
    #[inline]
    pub fn doc(&self) -> &str {
        &self.doc
    }

    /// Whether its last item can be `and 55 other(s)`.
    #[inline]
    pub(super) fn ends_in_count(&self) -> bool {
        self.max.is_some() && !self.has_others
    }

    #[inline]
    pub(super) fn has_key_of(&self, other: &Self) -> bool {
        (self.role, &self.key) == (other.role, &other.key)
    }

    /// The least threshold at which it is written, in something that needs `around`.
    #[inline]
    pub(super) fn rank_in(&self, around: Rank) -> Rank {
        self.level.map_or(around, |level| level.rank().max(around))
    }
}

/// Why a field is not simply written under its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Role {
    Error,
    Keyed,
    Logger,
}

/// Which of its values a field is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Presence {
    Always,
    UnlessEmpty,
    Sometimes,
    /// For one variant of an enum, and so never beside the data of another.
    ForVariant,
}

impl fmt::Display for Presence {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Always => "always",
            Self::UnlessEmpty => "unless empty",
            Self::Sometimes => "sometimes",
            Self::ForVariant => "for its variant",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Level {
    Error,
    Warn,
    Info,
    Debug,
    Trace,
}

impl Level {
    #[inline]
    pub(super) fn of(rank: Rank) -> Self {
        match rank.level() {
            tracing::Level::ERROR => Self::Error,
            tracing::Level::WARN => Self::Warn,
            tracing::Level::INFO => Self::Info,
            tracing::Level::DEBUG => Self::Debug,
            tracing::Level::TRACE => Self::Trace,
        }
    }

    #[inline]
    pub(super) fn rank(self) -> Rank {
        [Rank::ERROR, Rank::WARN, Rank::INFO, Rank::DEBUG, Rank::TRACE][self as usize]
    }
}

impl fmt::Display for Level {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rank().level().as_str().to_ascii_lowercase())
    }
}
