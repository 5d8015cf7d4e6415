//! Finds what changed between two catalogs, as a reader of the lines would see it.

mod conflicts;
mod keys;
mod values;

use super::change::Rule;
use super::wire_type::Nested;
use super::{Catalog, Change, Entry, Field, WireType};
use crate::model::Rank;
use std::fmt::Display;

pub(super) fn catalogs(old: &Catalog, new: &Catalog) -> Vec<Change> {
    let mut changes = entries(&old.events, &new.events);
    changes.extend(entries(&old.contexts, &new.contexts));
    changes.extend(conflicts::introduced(old, new));
    changes.sort_by_key(|change| !change.is_breaking());
    changes
}

/// Why two entries may be the same one, from the best reason to the worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    PathAndLine,
    Path,
    Line,
}

fn entries(old: &[Entry], new: &[Entry]) -> Vec<Change> {
    let mut candidates = Vec::new();
    for (from, was) in old.iter().enumerate() {
        for (to, now) in new.iter().enumerate() {
            candidates.extend(candidate(was, now).map(|(cost, changes)| (cost, from, to, changes)));
        }
    }
    candidates.sort_by(|a, b| a.0.cmp(&b.0));

    let (mut paired, mut is_taken) = (vec![None; old.len()], vec![false; new.len()]);
    for (_, from, to, changes) in candidates {
        if paired[from].is_none() && !is_taken[to] {
            (paired[from], is_taken[to]) = (Some(changes), true);
        }
    }
    let kept =
        old.iter().zip(paired).flat_map(|(was, it)| it.unwrap_or_else(|| vec![removed(was)]));
    let fresh = new.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken);
    kept.chain(fresh.map(|(now, _)| added(now))).collect()
}

/// What it costs to take `new` for `old`, and the changes in that case. Paths and messages can
/// both be shared, and then the fewest changes decide.
fn candidate(old: &Entry, new: &Entry) -> Option<((Likeness, usize, usize), Vec<Change>)> {
    let same_path = old.path == new.path;
    let same_line = if old.is_event() { old.message == new.message } else { keeps_keys(old, new) };
    if !same_path && !same_line {
        return None;
    }
    let changes = Comparison::of(old, new);
    let breaking = changes.iter().filter(|change| change.is_breaking()).count();
    let likeness = match (same_path, same_line) {
        (true, true) => Likeness::PathAndLine,
        (true, false) => Likeness::Path,
        (false, _) => Likeness::Line,
    };
    Some(((likeness, breaking, changes.len()), changes))
}

fn keeps_keys(old: &Entry, new: &Entry) -> bool {
    let is_kept = |was: &Field| {
        new.fields.iter().any(|now| now.has_key_of(was) || keys::differ_in_rust_only(was, now))
    };
    old.fields.iter().all(is_kept) && old.fields.is_empty() == new.fields.is_empty()
}

fn removed(entry: &Entry) -> Change {
    let (rule, summary, fix) = if entry.is_event() {
        (Rule::EVENT_REMOVED, "the event is gone", "keep an event with this message")
    } else {
        (Rule::CONTEXT_REMOVED, "the context is gone", "keep a context with these keys")
    };
    let mut change = Change::new(rule, entry, summary);
    change.was(keys::list(&entry.fields)).advise(format_args!(
        "{fix}; if it is still there, see that the test links its crate with the same features"
    ));
    change
}

fn added(entry: &Entry) -> Change {
    let mut change = if entry.is_event() {
        Change::new(Rule::EVENT_ADDED, entry, "the event is new")
    } else {
        Change::new(Rule::CONTEXT_ADDED, entry, "the context is new")
    };
    change.now(keys::list(&entry.fields));
    change
}

/// The changes to one event or context.
struct Comparison<'a> {
    entry: &'a Entry,
    changes: Vec<Change>,
    /// The old and new types that were compared already, which ends a recursion.
    compared: Vec<[&'a WireType; 2]>,
}

/// The entry, or the nested object, whose fields are being compared.
struct Scope<'s, 'a> {
    /// What goes before a key: nothing, or `spec.`
    prefix: String,
    /// The old and the new object.
    objects: Option<[&'s Nested<'a>; 2]>,
    /// The threshold that it needs by now.
    rank: Rank,
}

impl<'a> Comparison<'a> {
    fn of(old: &'a Entry, new: &'a Entry) -> Vec<Change> {
        let mut this = Self { entry: new, changes: Vec::new(), compared: Vec::new() };
        this.header(old, new);
        let scope = Scope { prefix: String::new(), objects: None, rank: new.rank() };
        this.logger_name(&scope, &old.fields, &new.fields);
        this.keys(&scope, &old.fields, &new.fields);
        this.changes
    }

    fn note(&mut self, rule: Rule, summary: impl Display) -> &mut Change {
        self.changes.push_mut(Change::new(rule, self.entry, summary))
    }

    /// Notes that `key` did what `happened` says.
    fn note_key(&mut self, rule: Rule, key: &str, happened: impl Display) -> &mut Change {
        self.note(rule, format_args!("`{key}` {happened}")).at(key)
    }

    fn header(&mut self, old: &Entry, new: &Entry) {
        if let (Some(was), Some(now)) = (&old.message, &new.message)
            && was != now
        {
            let spelled = was.replace('{', "{{").replace('}', "}}").replace('%', "%%");
            self.note(Rule::MESSAGE_CHANGED, "the message changed")
                .was(format_args!("{was:?}"))
                .now(format_args!("{now:?}"))
                .advise(format_args!("keep it with `#[log(message = {spelled:?})]`"));
        }
        if old.rank() != new.rank() {
            let was = old.level_text();
            let option = old.v.map_or_else(|| format!("level = {was:?}"), |v| format!("v = {v}"));
            self.note(Rule::LEVEL_CHANGED, "the level changed")
                .was(was)
                .now(new.level_text())
                .advise(format_args!("keep it with `#[log({option})]`"));
        }
        if old.path != new.path {
            self.note(Rule::RUST_NAME_CHANGED, "the type was renamed or moved")
                .was(&old.path)
                .now(&new.path);
        }
        if old.target != new.target && old.target() != new.target() {
            self.note(Rule::TARGET_CHANGED, "filters know it by another target")
                .was(old.target())
                .now(new.target());
        }
        if old.doc != new.doc {
            self.note(Rule::DOC_CHANGED, "the doc comment changed")
                .was(format_args!("{:?}", old.doc))
                .now(format_args!("{:?}", new.doc));
        }
    }
}
