//! Finds what changed between two catalogs, as a reader of the lines would see it.

mod conflicts;
mod effects;
mod hidden;
mod keys;
mod metric_conflicts;
mod pairing;
mod setup;
mod values;

use super::change::Rule;
use super::wire_type::Nested;
use super::{Catalog, Change, Entry, Setup, WireType, file};
use crate::sorting;
use crate::value::Rank;
use hidden::Inherited;
use std::collections::HashSet;
use std::fmt::Display;

#[inline]
pub(super) fn catalogs(old: &Catalog, new: &Catalog) -> Vec<Change> {
    let [old, new] = &[old, new].map(super::built_in::with_levels_joined);
    // These lines share the log with the program's own, whether or not a catalog lists them.
    let builtin = &Catalog::builtin();
    let inherited = [old, new].map(|catalog| Inherited::of(catalog, builtin));

    let contexts: Vec<_> = pairs(&old.contexts, &new.contexts).collect();
    let mut changes = setup::changes(old, new, &contexts);
    let calls: HashSet<_> = new.events.iter().filter(|it| it.inline).map(file::compact).collect();
    let shows_targets = [old, new].iter().all(|it| it.setup().is_some_and(Setup::shows_targets));
    for pair in pairs(&old.events, &new.events).chain(contexts) {
        match pair {
            [Some(call), None] if calls.contains(&file::compact(call)) => {
                let summary = "a call is gone, and another still writes its line";
                changes.push(Change::new(Rule::DUPLICATE_REMOVED, call, summary));
            }
            [None, Some(context)] if !context.is_event() && inserts_keys(context, old) => {
                changes.push(context_inserted(context));
            }
            _ => changes.extend(entry(pair, &inherited, shows_targets)),
        }
    }
    changes.extend(conflicts::introduced([old, new, builtin], &changes));
    changes.extend(metric_conflicts::introduced(old, new));
    sorting::by_key(&mut changes, |change| !change.is_breaking());
    changes
}

/// An entry as it was and as it is. One that is gone or new lacks a side.
type Pair<'a> = [Option<&'a Entry>; 2];

#[inline]
fn pairs<'a>(old: &'a [Entry], new: &'a [Entry]) -> impl Iterator<Item = Pair<'a>> {
    let mut unpaired: Vec<_> = new.iter().map(Some).collect();
    let successors = old.iter().zip(pairing::successors(old, new));
    let kept: Vec<_> =
        successors.map(|(was, to)| [Some(was), to.and_then(|to| unpaired[to].take())]).collect();
    kept.into_iter().chain(unpaired.into_iter().flatten().map(|now| [None, Some(now)]))
}

#[inline]
fn entry([old, new]: Pair<'_>, inherited: &[Inherited<'_>; 2], shows_targets: bool) -> Vec<Change> {
    let Some(new) = new else { return old.map(removed).into_iter().collect() };
    if old == Some(new) {
        return Vec::new();
    }
    let mut changes = old.map_or_else(|| vec![added(new)], |old| Comparison::of(old, new));
    hidden::note(inherited, old, new, &mut changes);
    if let Some(change) = old.and_then(|old| target_on_line([old, new], shows_targets)) {
        changes.retain(|it| !it.is(Rule::TARGET_CHANGED));
        changes.push(change);
    }
    changes
}

/// An inline call's target ends the logger's name, and so does a typed event's if it is shown.
#[inline]
fn target_on_line([old, new]: [&Entry; 2], shows_targets: bool) -> Option<Change> {
    let is_shown = |entry: &Entry| entry.inline || (shows_targets && entry.is_event());
    let [was, now] = [old, new].map(|entry| if is_shown(entry) { entry.target() } else { "" });
    if was == now {
        return None;
    }
    let fix = match (was, is_shown(new), new.inline) {
        ("", ..) => "keep the type: an inline call's line has its target".to_owned(),
        (_, false, _) => {
            "keep the call, or show every target with `.show_targets(true)`".to_owned()
        }
        (_, _, true) => format!("keep it with `target: {was:?}`"),
        (_, _, false) => format!("keep it with `#[log(target = {was:?})]`"),
    };
    let summary = "the logger's name ends in another target";
    let mut change = Change::new(Rule::LOGGER_NAME_CHANGED, new, summary);
    change.was(format_args!("{was:?}")).now(format_args!("{now:?}")).advise(fix);
    Some(change)
}

const COUNT_APART: &str =
    "count the rest under a key of its own, with `others = \"<key>\"` beside `max`";

#[inline]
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

/// Whether a new context can change lines that `old` has.
#[inline]
fn inserts_keys(context: &Entry, old: &Catalog) -> bool {
    // logevent's own come with an upgrade or a feature, which asks nothing of the user.
    let has_lines = old.events.iter().any(|event| !event.is_builtin());
    has_lines && !context.fields.is_empty() && !context.is_builtin()
}

#[inline]
fn context_inserted(context: &Entry) -> Change {
    let summary = "the context is new, and inserts its keys into every line inside it";
    let mut change = Change::new(Rule::CONTEXT_INSERTED, context, summary);
    change.now(keys::list(&context.fields)).advise(
        "append the keys to the events that need them, or accept this if only new events run inside it",
    );
    change
}

#[inline]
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
    #[inline]
    fn of(old: &'a Entry, new: &'a Entry) -> Vec<Change> {
        let mut this = Self { entry: new, changes: Vec::new(), compared: Vec::new() };
        this.header(old, new);
        this.metrics(old, new);
        this.reason(old, new);
        let scope = Scope { prefix: String::new(), objects: None, rank: new.rank() };
        this.logger_name(&scope, &old.fields, &new.fields);
        this.keys(&scope, &old.fields, &new.fields);
        this.changes
    }

    fn note(&mut self, rule: Rule, summary: impl Display) -> &mut Change {
        Change::new(rule, self.entry, summary).add_to(&mut self.changes)
    }

    /// Notes that `key` did what `happened` says.
    fn note_key(&mut self, rule: Rule, key: &str, happened: impl Display) -> &mut Change {
        self.note(rule, format_args!("`{key}` {happened}")).at(key)
    }

    /// How to keep something as it was: with an attribute, which an inline call cannot have.
    fn keep(&self, what: &str, option: impl Display) -> String {
        match self.entry.inline {
            true => format!("keep {what} as it was"),
            false => format!("keep {what} with `#[log({option})]`"),
        }
    }

    #[inline]
    fn header(&mut self, old: &Entry, new: &Entry) {
        if let (Some(was), Some(now)) = (&old.message, &new.message)
            && was != now
        {
            let spelled = was.replace('{', "{{").replace('}', "}}").replace('%', "%%");
            let fix = self.keep("it", format_args!("message = {spelled:?}"));
            self.note(Rule::MESSAGE_CHANGED, "the message changed")
                .was(format_args!("{was:?}"))
                .now(format_args!("{now:?}"))
                .advise(fix);
        }
        if (old.rank(), old.severity) != (new.rank(), new.severity) {
            let was = old.level_text();
            let option = old.v.map_or_else(|| format!("level = {was:?}"), |v| format!("v = {v}"));
            let fix = self.keep("it", if old.severity { "severity" } else { &option });
            self.note(Rule::LEVEL_CHANGED, "the level changed")
                .was(was)
                .now(new.level_text())
                .advise(fix);
        }
        if old.path != new.path {
            let summary = match (old.inline, new.inline) {
                (false, false) => "the type was renamed or moved",
                (true, true) => "the call is in another module",
                (true, false) => "the call became a type",
                (false, true) => "the type became a call",
            };
            self.note(Rule::RUST_NAME_CHANGED, summary).was(&old.path).now(&new.path);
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
