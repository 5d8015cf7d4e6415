//! One difference between two catalogs, and the rules that judge it.

use super::Entry;
use std::fmt::{self, Display};

/// A kind of change. Users match on the ids, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rule {
    id: &'static str,
    is_breaking: bool,
}

impl Rule {
    pub(super) const EVENT_REMOVED: Self = Self::breaking("event-removed");
    pub(super) const CONTEXT_REMOVED: Self = Self::breaking("context-removed");
    pub(super) const MESSAGE_CHANGED: Self = Self::breaking("message-changed");
    pub(super) const LEVEL_CHANGED: Self = Self::breaking("level-changed");
    pub(super) const LOGGER_NAME_CHANGED: Self = Self::breaking("logger-name-changed");
    pub(super) const FORMAT_CHANGED: Self = Self::breaking("format-changed");
    pub(super) const LOGGER_CONTEXTS_CHANGED: Self = Self::breaking("logger-contexts-changed");
    pub(super) const SETUP_REMOVED: Self = Self::breaking("setup-removed");
    pub(super) const KEY_REMOVED: Self = Self::breaking("key-removed");
    pub(super) const KEY_RENAMED: Self = Self::breaking("key-renamed");
    pub(super) const KEY_MOVED: Self = Self::breaking("key-moved");
    pub(super) const KEY_INSERTED: Self = Self::breaking("key-inserted");
    pub(super) const CONTEXT_KEY_HIDDEN: Self = Self::breaking("context-key-hidden");
    pub(super) const KEY_MADE_OPTIONAL: Self = Self::breaking("key-made-optional");
    pub(super) const KEY_LEVEL_RESTRICTED: Self = Self::breaking("key-level-restricted");
    pub(super) const TYPE_CHANGED: Self = Self::breaking("type-changed");
    pub(super) const ENUM_VALUE_REMOVED: Self = Self::breaking("enum-value-removed");
    pub(super) const TYPE_CONFLICT: Self = Self::breaking("type-conflict");
    pub(super) const COUNTER_REMOVED: Self = Self::breaking("counter-removed");
    pub(super) const COUNTER_RENAMED: Self = Self::breaking("counter-renamed");
    pub(super) const LABELS_CHANGED: Self = Self::breaking("labels-changed");
    pub(super) const REASON_CHANGED: Self = Self::breaking("reason-changed");

    pub(super) const EVENT_ADDED: Self = Self::compatible("event-added");
    pub(super) const DUPLICATE_REMOVED: Self = Self::compatible("duplicate-removed");
    pub(super) const CONTEXT_ADDED: Self = Self::compatible("context-added");
    pub(super) const SETUP_ADDED: Self = Self::compatible("setup-added");
    pub(super) const COUNTER_ADDED: Self = Self::compatible("counter-added");
    pub(super) const REASON_ADDED: Self = Self::compatible("reason-added");
    pub(super) const KEY_APPENDED: Self = Self::compatible("key-appended");
    pub(super) const CONTEXT_KEY_REUSED: Self = Self::compatible("context-key-reused");
    pub(super) const ENUM_VALUE_ADDED: Self = Self::compatible("enum-value-added");
    pub(super) const TYPE_RESTATED: Self = Self::compatible("type-restated");
    pub(super) const PRESENCE_CHANGED: Self = Self::compatible("presence-changed");
    pub(super) const MAX_CHANGED: Self = Self::compatible("max-changed");
    pub(super) const REDACTION_CHANGED: Self = Self::compatible("redaction-changed");
    pub(super) const DOC_CHANGED: Self = Self::compatible("doc-changed");
    pub(super) const TARGET_CHANGED: Self = Self::compatible("target-changed");
    pub(super) const RUST_NAME_CHANGED: Self = Self::compatible("rust-name-changed");

    const fn breaking(id: &'static str) -> Self {
        Self { id, is_breaking: true }
    }

    const fn compatible(id: &'static str) -> Self {
        Self { id, is_breaking: false }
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
    pub fn rule(&self) -> &'static str {
        self.rule.id
    }

    /// Whether it can break something that reads the lines.
    pub fn is_breaking(&self) -> bool {
        self.rule.is_breaking
    }

    /// The path of the event or context: the new one, unless it was removed. For a change to the
    /// logger's set-up it is `Logger`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The key, if the change is to one. A nested one reads `spec.zone`, `pods[].name` or
    /// `labels.*`.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// What happened, in one line.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// What there was, for a person to read.
    pub fn before(&self) -> Option<&str> {
        self.before.as_deref()
    }

    /// What there is now, for a person to read.
    pub fn after(&self) -> Option<&str> {
        self.after.as_deref()
    }

    /// How to avoid a breaking change.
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

    pub(super) fn is(&self, rule: Rule) -> bool {
        self.rule == rule
    }

    /// Puts it at the end of `changes`, where more can be said about it.
    pub(super) fn add_to(self, changes: &mut Vec<Self>) -> &mut Self {
        changes.push(self);
        changes.last_mut().expect("it was just added")
    }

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
