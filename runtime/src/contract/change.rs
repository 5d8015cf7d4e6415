//! One difference between two catalogs, and the rules that judge it.

use super::Entry;
use std::fmt::{self, Display};

/// A kind of change. Users match on the ids, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rule {
    id: &'static str,
    is_breaking: bool,
}

macro_rules! rules {
    (breaking { $($breaking:ident = $id:literal,)* } compatible { $($name:ident = $other:literal,)* }) => {
        impl Rule {
            $(pub(super) const $breaking: Self = Self { id: $id, is_breaking: true };)*
            $(pub(super) const $name: Self = Self { id: $other, is_breaking: false };)*
            pub(super) const BREAKING_IDS: &[&str] = &[$($id),*];
        }
    };
}

rules! {
    breaking {
        EVENT_REMOVED = "event-removed",
        CONTEXT_REMOVED = "context-removed",
        CONTEXT_INSERTED = "context-inserted",
        MESSAGE_CHANGED = "message-changed",
        LEVEL_CHANGED = "level-changed",
        LOGGER_NAME_CHANGED = "logger-name-changed",
        FORMAT_CHANGED = "format-changed",
        LOGGER_CONTEXTS_CHANGED = "logger-contexts-changed",
        SETUP_REMOVED = "setup-removed",
        KEY_REMOVED = "key-removed",
        KEY_RENAMED = "key-renamed",
        KEY_MOVED = "key-moved",
        KEY_INSERTED = "key-inserted",
        CONTEXT_KEY_HIDDEN = "context-key-hidden",
        KEY_MADE_OPTIONAL = "key-made-optional",
        KEY_LEVEL_RESTRICTED = "key-level-restricted",
        TYPE_CHANGED = "type-changed",
        REDACTION_REMOVED = "redaction-removed",
        ENUM_VALUE_REMOVED = "enum-value-removed",
        TYPE_CONFLICT = "type-conflict",
        COUNTER_REMOVED = "counter-removed",
        COUNTER_RENAMED = "counter-renamed",
        METRIC_REMOVED = "metric-removed",
        METRIC_RENAMED = "metric-renamed",
        METRIC_KIND_CHANGED = "metric-kind-changed",
        METRIC_CONFLICT = "metric-conflict",
        LABELS_CHANGED = "labels-changed",
        REASON_CHANGED = "reason-changed",
    }
    compatible {
        EVENT_ADDED = "event-added",
        DUPLICATE_REMOVED = "duplicate-removed",
        CONTEXT_ADDED = "context-added",
        SETUP_ADDED = "setup-added",
        COUNTER_ADDED = "counter-added",
        METRIC_ADDED = "metric-added",
        REASON_ADDED = "reason-added",
        KEY_APPENDED = "key-appended",
        CONTEXT_KEY_REUSED = "context-key-reused",
        ENUM_VALUE_ADDED = "enum-value-added",
        TYPE_RESTATED = "type-restated",
        PRESENCE_CHANGED = "presence-changed",
        MAX_CHANGED = "max-changed",
        REDACTION_CHANGED = "redaction-changed",
        DOC_CHANGED = "doc-changed",
        TARGET_CHANGED = "target-changed",
        RUST_NAME_CHANGED = "rust-name-changed",
    }
}

/// One difference that [`Catalog::changes_since`](super::Catalog::changes_since) found.
///
/// It displays as it does in the report of a contract test. The wording may change from release to
/// release, and the [`rule`](Self::rule) does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    rule: Rule,
    path: String,
    subject: Subject,
    key: Option<String>,
    summary: String,
    before: Option<String>,
    after: Option<String>,
    fix: Option<String>,
}

/// What a change is to.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Subject {
    Event { message: String },
    Context,
    Setup,
}

impl Change {
    /// The rule's stable id, such as `key-inserted`.
    #[inline]
    pub fn rule(&self) -> &'static str {
        self.rule.id
    }

    /// Whether it can break something that reads the lines.
    #[inline]
    pub fn is_breaking(&self) -> bool {
        self.rule.is_breaking
    }

    /// The path of the event or context: the new one, unless it was removed. For a change to the
    /// logger's set-up it is `Logger`.
    #[inline]
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The key, if the change is to one. A nested one reads `spec.zone`, `pods[].name` or
    /// `labels.*`.
    #[inline]
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// What happened, in one line.
    #[inline]
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// What there was, for a person to read.
    #[inline]
    pub fn before(&self) -> Option<&str> {
        self.before.as_deref()
    }

    /// What there is now, for a person to read.
    #[inline]
    pub fn after(&self) -> Option<&str> {
        self.after.as_deref()
    }

    /// How to avoid a breaking change.
    #[inline]
    pub fn fix(&self) -> Option<&str> {
        self.fix.as_deref()
    }

    pub(super) fn new(rule: Rule, entry: &Entry, summary: impl Display) -> Self {
        let subject =
            entry.message.clone().map_or(Subject::Context, |message| Subject::Event { message });
        Self { path: entry.path.clone(), subject, ..Self::to_setup(rule, summary) }
    }

    pub(super) fn to_setup(rule: Rule, summary: impl Display) -> Self {
        let (path, subject, summary) = ("Logger".to_owned(), Subject::Setup, one_line(summary));
        Self { rule, path, subject, key: None, summary, before: None, after: None, fix: None }
    }

    #[inline]
    pub(super) fn is(&self, rule: Rule) -> bool {
        self.rule == rule
    }

    /// Puts it at the end of `changes`, where more can be said about it.
    #[inline]
    pub(super) fn add_to(self, changes: &mut Vec<Self>) -> &mut Self {
        changes.push(self);
        changes.last_mut().expect("it was just added")
    }

    #[inline]
    pub(super) fn at(&mut self, key: &str) -> &mut Self {
        self.key = Some(key.to_owned());
        self
    }

    pub(super) fn was(&mut self, before: impl Display) -> &mut Self {
        self.before = Some(one_line(before));
        self
    }

    pub(super) fn now(&mut self, after: impl Display) -> &mut Self {
        self.after = Some(one_line(after));
        self
    }

    pub(super) fn advise(&mut self, fix: impl Display) {
        self.fix = Some(one_line(fix));
    }
}

/// A message, or anything in a file, may hold any character.
pub(super) fn one_line(text: impl Display) -> String {
    let mut line = String::new();
    for c in text.to_string().chars() {
        if c.is_control() { line.extend(c.escape_debug()) } else { line.push(c) }
    }
    line
}

impl Display for Change {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.is_breaking() { "breaking" } else { "compatible" };
        writeln!(f, "{verdict} [{}]: {}", self.rule.id, self.summary)?;
        match &self.subject {
            Subject::Event { message } => write!(f, "  event: {} {message:?}", self.path)?,
            Subject::Context => write!(f, "  context: {}", self.path)?,
            Subject::Setup => write!(f, "  set-up: {}", self.path)?,
        }
        for (label, text) in [("old", &self.before), ("new", &self.after), ("fix", &self.fix)] {
            if let Some(text) = text {
                write!(f, "\n  {label}: {text}")?;
            }
        }
        Ok(())
    }
}
