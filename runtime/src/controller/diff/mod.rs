//! What changed between two values.
//!
//! Each value is read into a [`tree`], on which the user's [`rules`] and the [`secrets`] mark what
//! to ignore or redact. Only then does [`compare`] look at the two together.

mod compare;
mod object;
mod path;
mod rules;
mod secrets;
mod tree;

use crate::model::walk::Container;
use crate::{LogValue, Shape, ValueWriter};
use compare::Change;
use rules::Rules;
use serde::Serialize;
use std::fmt;
use std::sync::{Arc, OnceLock};
use tree::{Treatment, Tree};

const DEFAULT_MAX_CHANGES: usize = 50;

/// What changed between two values, as a log value: a list of `{"path":…,"old":…,"new":…}`.
///
/// Nothing is compared until the diff is written or asked a question, and then only once. Equal
/// values make an empty field, which is left out.
///
/// ```
/// use logevent::{Diff, Format, LogEvent, Logger, testing};
/// use serde_json::{Value, json};
///
/// #[derive(LogEvent)]
/// struct StatusChanged<'a> {
///     #[log(level = "debug")]
///     diff: Diff<'a, Value>,
/// }
///
/// let old = json!({"conditions": [{"type": "Ready", "status": "False"}]});
/// let new = json!({"conditions": [{"type": "Ready", "status": "True"}]});
/// let line = testing::capture(Logger::builder(Format::json()).filter("debug"), || {
///     StatusChanged { diff: Diff::new(&old, &new) }.emit();
/// });
/// assert!(line.contains(
///     r#""diff":[{"path":"conditions[type=Ready].status","old":"False","new":"True"}]"#
/// ));
/// ```
///
/// Lists of objects that all have a distinct `name`, or else a distinct `type`, are matched by it,
/// so reordering them is no change. Other lists are matched by position.
///
/// The values under `data` and `stringData` of an object whose `kind` is `Secret` are always
/// redacted, at any depth, and so is kubectl's last-applied-configuration annotation. A part of a
/// value that fails to serialize counts as changed, and shows the error.
pub struct Diff<'a, T: ?Sized> {
    old: &'a T,
    new: &'a T,
    rules: Rules<'a>,
    max_changes: usize,
    comparison: OnceLock<Comparison>,
}

#[derive(Clone)]
struct Comparison {
    /// What is wrong with the paths that the user gave.
    complaints: Vec<String>,
    changes: Vec<Change>,
}

impl<'a, T: Serialize + ?Sized> Diff<'a, T> {
    /// The changes that turn `old` into `new`.
    pub fn new(old: &'a T, new: &'a T) -> Self {
        let (rules, comparison) = Default::default();
        Self { old, new, rules, max_changes: DEFAULT_MAX_CHANGES, comparison }
    }

    /// Leaves out `path` and all that is under it, so that a change there is no change.
    ///
    /// A path is written as the diff shows it, with `*` for any key and `[*]` for any item. One that
    /// is malformed ignores nothing, and is reported as the first item of a diff that has changes.
    ///
    /// ```
    /// use logevent::Diff;
    /// use serde_json::json;
    ///
    /// let old = json!({"conditions": [{"type": "Ready", "lastProbeTime": "10:00"}]});
    /// let new = json!({"conditions": [{"type": "Ready", "lastProbeTime": "10:01"}]});
    /// assert!(Diff::new(&old, &new).ignore("conditions[*].lastProbeTime").is_empty());
    /// ```
    #[must_use]
    pub fn ignore(self, path: &'a str) -> Self {
        self.with_rule(path, Treatment::Ignored)
    }

    /// Writes `[redacted]` for the value at `path`. A change anywhere under it shows as one there.
    ///
    /// Paths are as for [`ignore`](Self::ignore), but one that is malformed redacts everything.
    #[must_use]
    pub fn redact(self, path: &'a str) -> Self {
        self.with_rule(path, Treatment::Redacted)
    }

    /// Sets how many changes are written before one item `and 55 other(s)`: 50 by default.
    #[must_use]
    pub fn max_changes(self, max_changes: usize) -> Self {
        Self { max_changes, ..self }
    }

    /// Whether nothing changed, apart from ignored paths and the order of matched lists.
    pub fn is_empty(&self) -> bool {
        self.comparison().changes.is_empty()
    }

    /// The path of every change, in the order they are written, and beyond the cap too.
    ///
    /// The path of the value as a whole is `""`.
    ///
    /// ```
    /// use logevent::Diff;
    /// use serde_json::json;
    ///
    /// let (old, new) = (json!({"labels": {}}), json!({"labels": {"a.b/c": "1"}}));
    /// assert!(Diff::new(&old, &new).paths().eq([r#"labels["a.b/c"]"#]));
    /// ```
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.shared_paths().map(|path| &**path)
    }

    pub(super) fn shared_paths(&self) -> impl ExactSizeIterator<Item = &Arc<str>> {
        self.comparison().changes.iter().map(|change| &change.path)
    }

    fn with_rule(mut self, path: &'a str, treatment: Treatment) -> Self {
        self.rules.push(path, treatment);
        Self { comparison: OnceLock::new(), ..self }
    }

    fn comparison(&self) -> &Comparison {
        // Users' code runs outside `get_or_init`, which is a lock.
        self.comparison.get().unwrap_or_else(|| {
            let comparison = Comparison::new(Tree::of(self.old), Tree::of(self.new), &self.rules);
            self.comparison.get_or_init(|| comparison)
        })
    }
}

impl Comparison {
    fn new(mut old: Tree, mut new: Tree, rules: &Rules<'_>) -> Self {
        let complaints = rules.apply([&mut old, &mut new]);
        Self { complaints, changes: compare::changes(old, new) }
    }
}

impl<T: Serialize + ?Sized> LogValue for Diff<'_, T> {
    fn log_value(&self, out: ValueWriter<'_>) {
        if self.is_empty() {
            return out.list::<[&Change; 0]>([]);
        }
        let Comparison { complaints, changes } = self.comparison();
        let items = complaints.iter().map(Item::Complaint).chain(changes.iter().map(Item::Change));
        out.items(Container::Changes, self.max_changes.saturating_add(complaints.len()), items);
    }

    fn log_shape() -> Shape {
        Shape::list::<Change>()
    }
}

enum Item<'a> {
    Complaint(&'a String),
    Change(&'a Change),
}

impl LogValue for Item<'_> {
    fn log_value(&self, out: ValueWriter<'_>) {
        match self {
            Self::Complaint(complaint) => out.value(complaint),
            Self::Change(change) => out.value(change),
        }
    }
}

impl<T: ?Sized> Clone for Diff<'_, T> {
    fn clone(&self) -> Self {
        Self { rules: self.rules.clone(), comparison: self.comparison.clone(), ..*self }
    }
}

/// Shows the paths alone, so that no redacted value gets out this way.
impl<T: Serialize + ?Sized> fmt::Debug for Diff<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Diff ")?;
        f.debug_list().entries(self.paths()).finish()
    }
}
