//! What changed between two values.
//!
//! Each value is recorded once. Every question then has [`compare`] walk the two recordings, a
//! [`part`] at a time, of which the user's [`rules`] and the [`secrets`] say how it may be shown.

mod compare;
mod part;
mod path;
mod rules;
mod secrets;
mod text;
mod whole;

pub use text::TextDiff;

use crate::value::Slot;
use crate::value::walk::Container;
use crate::{LogValue, Shape, ValueWriter};
use compare::{Change, Visit};
use rules::{Rules, Treatment};
use serde::Serialize;
use std::fmt;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::{Arc, OnceLock};
use whole::Whole;

const DEFAULT_MAX_CHANGES: usize = 50;

/// What changed between two values, as a log value: a list of `{"path":…,"old":…,"new":…}`.
///
/// Nothing is read until the diff is written or asked a question, and then only once. Equal values
/// make an empty field, which is left out. For lines that go to a search index, write
/// [`as_text`](Self::as_text).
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
/// The values under `data`, `stringData` and `metadata.annotations` of an object whose `kind` is
/// `Secret` are always redacted, at any depth, and so is kubectl's last-applied-configuration
/// annotation. A part of a value that fails to serialize counts as changed, and shows the error.
pub struct Diff<'a, T: ?Sized> {
    old: &'a T,
    new: &'a T,
    rules: Rules<'a>,
    max_changes: usize,
    comparison: OnceLock<Comparison>,
}

#[derive(Clone)]
struct Comparison {
    sides: [Whole; 2],
    is_empty: bool,
    /// All paths end to end, and where each one starts and the last one ends.
    paths: OnceLock<(String, Vec<usize>)>,
    /// For a `HotLoop`, which keeps some of them and may not allocate.
    shared_paths: OnceLock<Vec<Arc<str>>>,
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
    /// Paths are as for [`ignore`](Self::ignore), but one that is malformed redacts everything, and
    /// one that could mean a key with dots covers it: `data.tls.key` hides `data["tls.key"]`.
    #[must_use]
    pub fn redact(self, path: &'a str) -> Self {
        self.with_rule(path, Treatment::Redacted)
    }

    /// Sets how many changes are written before one item `and 55 other(s)`: 50 by default.
    #[must_use]
    pub fn max_changes(self, max_changes: usize) -> Self {
        Self { max_changes, ..self }
    }

    /// The same diff for a search index, which refuses a key whose type changes from line to line.
    ///
    /// `old` and `new` are always text: a string as it is, and any other value as JSON. What is no
    /// change, such as `and 55 other(s)`, is an object too, with the key `note`.
    ///
    /// ```
    /// use logevent::{Diff, Format, LogEvent, Logger, TextDiff, testing};
    /// use serde_json::{Value, json};
    ///
    /// #[derive(LogEvent)]
    /// struct Scaled<'a> {
    ///     diff: TextDiff<'a, Value>,
    /// }
    ///
    /// let (old, new) = (json!({"replicas": null}), json!({"replicas": 3}));
    /// let line = testing::capture(Logger::builder(Format::json()), || {
    ///     Scaled { diff: Diff::new(&old, &new).as_text() }.emit();
    /// });
    /// assert!(line.contains(r#""diff":[{"path":"replicas","old":"null","new":"3"}]"#));
    /// ```
    pub fn as_text(&self) -> TextDiff<'_, T> {
        TextDiff(self)
    }

    /// Whether nothing changed, apart from ignored paths and the order of matched lists.
    pub fn is_empty(&self) -> bool {
        self.comparison().is_empty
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
        let (text, bounds) = self.comparison().paths.get_or_init(|| {
            let (mut text, mut bounds) = (String::new(), vec![0]);
            self.each_path(|path| {
                text.push_str(path);
                bounds.push(text.len());
            });
            (text, bounds)
        });
        bounds.windows(2).map(|bounds| &text[bounds[0]..bounds[1]])
    }

    pub(super) fn shared_paths(&self) -> impl ExactSizeIterator<Item = &Arc<str>> {
        let paths = self.comparison().shared_paths.get_or_init(|| {
            let mut paths = Vec::new();
            self.each_path(|path| paths.push(path.into()));
            paths
        });
        paths.iter()
    }

    fn each_path(&self, mut take: impl FnMut(&str)) {
        _ = walk(&self.comparison().sides, &self.rules, &mut |change| {
            take(change.path);
            Continue(())
        });
    }

    fn with_rule(mut self, path: &'a str, treatment: Treatment) -> Self {
        self.rules.push(path, treatment);
        Self { comparison: OnceLock::new(), ..self }
    }

    fn comparison(&self) -> &Comparison {
        // Users' code runs outside `get_or_init`, which is a lock.
        self.comparison.get().unwrap_or_else(|| {
            let sides = [Whole::of(self.old), Whole::of(self.new)];
            let is_empty = walk(&sides, &self.rules, &mut |_| Break(())).is_continue();
            let (paths, shared_paths) = Default::default();
            self.comparison.get_or_init(|| Comparison { sides, is_empty, paths, shared_paths })
        })
    }

    fn write<F: Form>(&self, out: ValueWriter<'_>) {
        let comparison = self.comparison();
        if comparison.is_empty {
            return out.list::<[(); 0]>([]);
        }
        write::<F>(&comparison.sides, &self.rules, self.max_changes, out);
    }
}

fn walk([old, new]: &[Whole; 2], rules: &Rules<'_>, visit: &mut Visit<'_>) -> ControlFlow<()> {
    rules.with_parsed(|rules| compare::changes(old.root(rules.clone()), new.root(rules), visit))
}

/// How the items of a diff are written.
trait Form {
    fn change(change: &Change<'_>, out: ValueWriter<'_>);

    fn note(note: &str, out: ValueWriter<'_>);
}

fn write<F: Form>(sides: &[Whole; 2], rules: &Rules<'_>, max_changes: usize, out: ValueWriter<'_>) {
    let (complaints, field) = (Vec::from_iter(rules.complaints()), out.slot);
    let most = max_changes.saturating_add(complaints.len()).min(field.max_items);
    out.nested(Container::Changes, |list| {
        complaints.iter().take(most).for_each(|it| F::note(it, list.writer(&Slot::ITEM)));
        let mut count = complaints.len();
        let flow = walk(sides, rules, &mut |change| {
            count += 1;
            if count <= most {
                if list.state.is_full() {
                    return Break(());
                }
                F::change(change, list.writer(&Slot::ITEM));
            }
            Continue(())
        });
        match count.saturating_sub(most) {
            _ if flow.is_break() => {}
            rest if field.has_others => list.state.others = rest,
            0 => {}
            rest => F::note(&format!("and {rest} other(s)"), list.writer(&Slot::ITEM)),
        }
    });
}

/// Each value in its own type.
struct AsValues;

impl Form for AsValues {
    fn change(change: &Change<'_>, out: ValueWriter<'_>) {
        // The entries of a map keep `null` and `""`, which are not the same as absent.
        out.nested(Container::Object, |object| {
            object.entry(|out| out.text("path"), |out| out.text(change.path));
            for (key, side) in [("old", change.old), ("new", change.new)] {
                if let Some(side) = side {
                    object.entry(|out| out.text(key), |out| side.log_value(out));
                }
            }
        });
    }

    fn note(note: &str, out: ValueWriter<'_>) {
        out.text(note);
    }
}

impl<T: Serialize + ?Sized> LogValue for Diff<'_, T> {
    fn log_value(&self, out: ValueWriter<'_>) {
        self.write::<AsValues>(out);
    }

    fn log_shape() -> Shape {
        Shape::list::<part::Part<'_>>()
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
