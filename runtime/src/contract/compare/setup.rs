//! Changes to what the logger itself puts on every line.

use super::{Comparison, Pair, keys};
use crate::contract::change::Rule;
use crate::contract::{Catalog, Change, Entry, Setup};

/// `contexts` says which new context each old one has become.
#[inline]
pub(super) fn changes(old: &Catalog, new: &Catalog, contexts: &[Pair<'_>]) -> Vec<Change> {
    let mut changes = Changes(Vec::new());
    match (&old.setup, &new.setup) {
        (None, None) => {}
        (None, Some(now)) => {
            changes
                .note(Rule::SETUP_ADDED, "the logger's set-up is now part of the contract")
                .now(now.format_text());
        }
        (Some(was), None) => changes
            .note(Rule::SETUP_REMOVED, "the logger's set-up is no longer checked")
            .was(was.format_text())
            .advise("keep `.logged_by(&builder)` in the test"),
        (Some(was), Some(now)) => {
            changes.header(was, now);
            changes.last_keys(old, was, now);
            changes.bound_contexts([(old, was), (new, now)], contexts);
        }
    }
    changes.0
}

struct Changes(Vec<Change>);

impl Changes {
    #[inline]
    fn note(&mut self, rule: Rule, summary: &str) -> &mut Change {
        Change::to_setup(rule, summary).add_to(&mut self.0)
    }

    #[inline]
    fn header(&mut self, old: &Setup, new: &Setup) {
        if old.format != new.format {
            self.note(Rule::FORMAT_CHANGED, "the format changed")
                .was(old.format_text())
                .now(new.format_text())
                .advise("keep the format, and let those who want another one set `LOG_FORMAT`");
        }
        if old.has_caller != new.has_caller {
            let happened = if new.has_caller { "gains" } else { "loses" };
            self.note(Rule::FORMAT_CHANGED, &format!("the header {happened} the caller"))
                .advise(format_args!("keep it as it was with `.caller({})`", old.has_caller));
        }
        if old.shows_targets != new.shows_targets {
            let happened = if new.shows_targets { "gains" } else { "loses" };
            let summary = format!("the logger's name {happened} the target of typed events");
            self.note(Rule::LOGGER_NAME_CHANGED, &summary).advise(format_args!(
                "keep it as it was with `.show_targets({})`",
                old.shows_targets
            ));
        }
        if old.logger_name != new.logger_name {
            self.note(Rule::LOGGER_NAME_CHANGED, "the logger has another name")
                .was(format_args!("{:?}", old.logger_name))
                .now(format_args!("{:?}", new.logger_name))
                .advise(format_args!("keep it with `.name({:?})`", old.logger_name));
        }
    }

    #[inline]
    fn last_keys(&mut self, released: &Catalog, old: &Setup, new: &Setup) {
        for (key, setting) in old.last_keys().filter(|&key| new.last_keys().all(|it| it != key)) {
            self.note(Rule::KEY_REMOVED, &format!("the logger no longer writes `{key}`"))
                .at(key)
                .advise(format_args!("keep `.{setting}(..)`"));
        }
        for (key, setting) in new.last_keys().filter(|&key| old.last_keys().all(|it| it != key)) {
            let has_key =
                |entry: &&Entry| entry.fields.iter().any(|it| it.role.is_none() && it.key == key);
            if let Some(entry) = released.entries().find(has_key) {
                let summary = format!(
                    "the logger's own `{key}` turns that of {} into `fields.{key}`",
                    entry.name()
                );
                self.note(Rule::KEY_RENAMED, &summary)
                    .at(key)
                    .advise(format_args!("leave out `.{setting}(..)`"));
            } else {
                self.note(Rule::KEY_APPENDED, &format!("the logger appends `{key}`")).at(key);
            }
        }
    }

    #[inline]
    fn bound_contexts(&mut self, sides: [(&Catalog, &Setup); 2], pairs: &[Pair<'_>]) {
        let [old, new] = sides.map(|(catalog, setup)| {
            let entry = |path| catalog.contexts.iter().find(|it| it.path == path);
            Vec::from_iter(setup.contexts.iter().map(|path| (&**path, entry(&**path))))
        });
        // What changed inside a context is reported with the context.
        let is_kept = |(&(was_path, was), &(now_path, now)): (&Bound<'_>, &Bound<'_>)| {
            was_path == now_path
                || was.zip(now).is_some_and(|(was, now)| {
                    pairs.contains(&[Some(was), Some(now)])
                        || !Comparison::of(was, now).iter().any(Change::is_breaking)
                })
        };
        if old.len() != new.len() || !old.iter().zip(&new).all(is_kept) {
            self.note(Rule::LOGGER_CONTEXTS_CHANGED, "every line starts with other keys")
                .was(list(&old))
                .now(list(&new))
                .advise("keep the calls of `with` as they were, and in their order");
        }
    }
}

/// The path of a context that was given to `with`, and its entry unless a filter took that out.
type Bound<'a> = (&'a str, Option<&'a Entry>);

#[inline]
fn list(contexts: &[Bound<'_>]) -> String {
    let text = |&(path, entry): &Bound<'_>| {
        entry.map_or(path.to_owned(), |entry| format!("{path} ({})", keys::list(&entry.fields)))
    };
    let texts: Vec<_> = contexts.iter().map(text).collect();
    if texts.is_empty() { "(none)".to_owned() } else { texts.join(", ") }
}
