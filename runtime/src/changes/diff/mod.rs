//! What changed between two values.
//!
//! Each value is recorded once. Every question then has [`compare`] walk the two recordings, a
//! [`part`] at a time, of which the user's [`rules`] and the recording's marks say how it may be shown.
//! For an apply, the [`schema`] says what the API server would make of each part.

mod compare;
mod item;
mod part;
mod path;
mod quantity;
mod rules;
mod schema;
mod whole;

use crate::value::Slot;
use crate::value::walk::Container;
use crate::{LogValue, Shape, ValueWriter};
use compare::Visit;
use item::{Item, write_change, write_note};
use rules::{Rules, Treatment};
use schema::Place;
use serde::Serialize;
use std::fmt;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::{Arc, OnceLock};
use whole::Whole;

const DEFAULT_MAX_CHANGES: usize = 50;

/// What changed between two values, as a log value: a list of `{"path":…,"old":…,"new":…}`.
///
/// Nothing is read until the diff is written or asked a question, and then only once. Equal values
/// make an empty field, which is left out. `old` and `new` are always text, so that a search index
/// takes every line: a string as it is, and any other value as JSON.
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
/// Lists of objects that all have a distinct `name`, or else a distinct `type`, are matched by it.
/// A new order of such a list is one change, at a path such as `env[*].name`, unless it is a list of
/// conditions. Other lists are matched by position.
///
/// The values under `data`, `stringData` and `metadata.annotations` of an object whose `kind` is
/// `Secret` are always redacted, at any depth, and so is kubectl's last-applied-configuration
/// annotation.
///
/// Values are compared as they serialize, so the arbitrary order of a `HashSet` counts. Three things
/// cannot be compared, and each counts as changed and shows the reason: a part that fails to
/// serialize, a part more than 128 levels deep, and a value over 32 MiB.
pub struct Diff<'a, T: ?Sized, New: ?Sized = T> {
    old: &'a T,
    new: &'a New,
    is_applied: bool,
    rules: Rules<'a>,
    max_changes: usize,
    comparison: OnceLock<Comparison>,
}

#[derive(Clone)]
struct Comparison {
    sides: Sides,
    is_empty: bool,
    /// All paths end to end, and where each one starts and the last one ends.
    paths: OnceLock<(String, Vec<usize>)>,
    /// For a `HotLoop`, which keeps some of them and may not allocate.
    shared_paths: OnceLock<Vec<Arc<str>>>,
}

#[derive(Clone)]
struct Sides {
    old: Whole,
    new: Whole,
    is_applied: bool,
}

impl<'a, T: Serialize + ?Sized> Diff<'a, T> {
    /// The changes that turn `old` into `new`.
    pub fn new(old: &'a T, new: &'a T) -> Self {
        Self { is_applied: false, ..Self::applying(old, new) }
    }
}

impl<'a, T: Serialize + ?Sized, New: Serialize + ?Sized> Diff<'a, T, New> {
    /// What a server-side apply of `desired` would change in the Kubernetes object `live`.
    ///
    /// Fields that `desired` does not set are no change, and nor are the empty values that the
    /// server drops. Lists are matched as Kubernetes merges them, and quantities are compared by
    /// value. The two may be of different types, such as an `Option` of an object and JSON.
    ///
    /// ```
    /// use logevent::Diff;
    /// use serde_json::json;
    ///
    /// let live = json!({"spec": {"dnsPolicy": "ClusterFirst", "containers": [
    ///     {"name": "proxy", "image": "proxy:7"},
    ///     {"name": "web", "image": "web:1", "resources": {"limits": {"cpu": "500m"}}},
    /// ]}});
    /// let desired = |image| json!({"spec": {"containers": [
    ///     {"name": "web", "image": image, "args": [], "resources": {"limits": {"cpu": "0.5"}}},
    /// ]}});
    /// assert!(Diff::applying(&live, &desired("web:1")).is_empty());
    /// assert!(Diff::applying(&live, &desired("web:2")).paths().eq(["spec.containers[name=web].image"]));
    /// ```
    ///
    /// # What it cannot know
    ///
    /// It does not know who set a field, so **a field or an item that you once applied and now leave
    /// out is no change**, though an apply would remove it. Nor is a field that only `live` has inside
    /// an item of a list that is replaced whole, since it may be a default.
    ///
    /// These count as changes, though the write would change nothing:
    ///
    /// - what a webhook rewrites, and a `null` or an empty value for which the server has a default;
    /// - a Secret's `stringData`, which is stored as `data`;
    /// - others' items in a custom resource's list, unless it is named as in the built-in kinds;
    /// - a `status` that is sent to the object and not to its status subresource.
    pub fn applying(live: &'a T, desired: &'a New) -> Self {
        Self {
            old: live,
            new: desired,
            is_applied: true,
            rules: Rules::default(),
            max_changes: DEFAULT_MAX_CHANGES,
            comparison: OnceLock::new(),
        }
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

    /// Sets how many changes are written before the item `{"note":"and 55 other(s)"}`: 50 by
    /// default.
    #[must_use]
    pub fn max_changes(self, max_changes: usize) -> Self {
        Self { max_changes, ..self }
    }

    /// Whether nothing changed, apart from ignored paths and the order of conditions.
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
        _ = self.comparison().sides.walk(&self.rules, true, &mut |change| {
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
            let (old, new) = (Whole::of(self.old), Whole::of(self.new));
            let sides = Sides { old, new, is_applied: self.is_applied };
            let is_empty = sides.walk(&self.rules, true, &mut |_| Break(())).is_continue();
            let (paths, shared_paths) = Default::default();
            self.comparison.get_or_init(|| Comparison { sides, is_empty, paths, shared_paths })
        })
    }
}

impl Sides {
    fn walk(
        &self,
        rules: &Rules<'_>,
        hides_secrets: bool,
        visit: &mut Visit<'_>,
    ) -> ControlFlow<()> {
        rules.with_parsed(|rules| {
            let (old, new) =
                (self.old.root(hides_secrets, rules.clone()), self.new.root(hides_secrets, rules));
            let root = if self.is_applied { Place::applying(new.node) } else { Place::default() };
            compare::changes(root, old, new, visit)
        })
    }
}

fn write(sides: &Sides, rules: &Rules<'_>, max_changes: usize, out: ValueWriter<'_>) {
    let (complaints, field) = (Vec::from_iter(rules.complaints()), out.slot);
    let most = max_changes.saturating_add(complaints.len()).min(field.max_items);
    let hides_secrets = out.state.hides_secrets;
    out.nested(Container::Changes, |list| {
        complaints.iter().take(most).for_each(|it| write_note(it, list.writer(&Slot::ITEM)));
        let mut count = complaints.len();
        let flow = sides.walk(rules, hides_secrets, &mut |change| {
            count += 1;
            if count <= most {
                if list.state.is_full() {
                    return Break(());
                }
                write_change(change, list.writer(&Slot::ITEM));
            }
            Continue(())
        });
        match count.saturating_sub(most) {
            _ if flow.is_break() => {}
            rest if field.has_others => list.state.others = rest,
            0 => {}
            rest => write_note(&format!("and {rest} other(s)"), list.writer(&Slot::ITEM)),
        }
    });
}

impl<T: Serialize + ?Sized, New: Serialize + ?Sized> LogValue for Diff<'_, T, New> {
    fn log_value(&self, out: ValueWriter<'_>) {
        let comparison = self.comparison();
        if comparison.is_empty {
            return out.list::<[(); 0]>([]);
        }
        write(&comparison.sides, &self.rules, self.max_changes, out);
    }

    fn log_shape() -> Shape {
        Shape::list::<Item<'_>>()
    }
}

impl<T: ?Sized, New: ?Sized> Clone for Diff<'_, T, New> {
    fn clone(&self) -> Self {
        Self { rules: self.rules.clone(), comparison: self.comparison.clone(), ..*self }
    }
}

/// Shows the paths alone, so that no redacted value gets out this way.
impl<T: Serialize + ?Sized, New: Serialize + ?Sized> fmt::Debug for Diff<'_, T, New> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Diff ")?;
        f.debug_list().entries(self.paths()).finish()
    }
}
