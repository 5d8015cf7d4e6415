//! Walks two values side by side.

use super::part::{Entry, Part};
use super::path::Step;
use super::rules::Treatment;
use std::ops::ControlFlow::{self, Break, Continue};

/// The fields that identify an item of a list. One that has both keeps its name for longer.
const IDENTIFIERS: [&str; 2] = ["name", "type"];

pub(super) struct Change<'a> {
    pub(super) path: &'a str,
    pub(super) old: Option<&'a Part<'a>>,
    pub(super) new: Option<&'a Part<'a>>,
}

impl Change<'_> {
    pub(super) fn is_shown(&self) -> bool {
        self.old.iter().chain(&self.new).all(|side| side.treatment == Treatment::Shown)
    }
}

/// Takes a change, and says whether it wants more.
pub(super) type Visit<'v> = dyn FnMut(&Change<'_>) -> ControlFlow<()> + 'v;

/// Shows `visit` the changes, in the order of keys and positions. None is kept.
pub(super) fn changes(old: Part<'_>, new: Part<'_>, visit: &mut Visit<'_>) -> ControlFlow<()> {
    Walk { path: &mut String::new(), visit }.compare(Some(old), Some(new))
}

struct Walk<'w, 'v> {
    path: &'w mut String,
    visit: &'w mut Visit<'v>,
}

impl Walk<'_, '_> {
    fn compare(&mut self, old: Option<Part<'_>>, new: Option<Part<'_>>) -> ControlFlow<()> {
        match (old.filter(|old| !old.is_ignored()), new.filter(|new| !new.is_ignored())) {
            (None, None) => Continue(()),
            (Some(only), None) | (None, Some(only)) if only.is_all_ignored() => Continue(()),
            (Some(old), Some(new)) if old.treatment.max(new.treatment) == Treatment::Redacted => {
                self.compare_unseen(old, new)
            }
            (Some(old), Some(new)) => self.compare_both(old, new),
            (old, new) => self.report(old.as_ref(), new.as_ref()),
        }
    }

    /// Reports one change at most, since the paths inside a redacted value would give it away.
    fn compare_unseen(&mut self, old: Part<'_>, new: Part<'_>) -> ControlFlow<()> {
        let mut hidden = old.clone();
        hidden.treatment = Treatment::Redacted;
        match (Walk { path: self.path, visit: &mut |_| Break(()) }).compare_both(old, new) {
            Break(()) => self.report(Some(&hidden), Some(&hidden)),
            Continue(()) => Continue(()),
        }
    }

    fn compare_both(&mut self, mut old: Part<'_>, mut new: Part<'_>) -> ControlFlow<()> {
        if old.is_same_as(&new) {
            Continue(())
        } else if old.is_list() && new.is_list() {
            self.compare_lists(&old, &new)
        } else if old.is_object() && new.is_object() {
            old.secrecy.share(&mut new.secrecy);
            let entries = [old.entries(), new.entries()];
            self.compare_entries([&old, &new], entries, |key| Step::Key(key.into()))
        } else if self.holds_nothing(&old) && self.holds_nothing(&new) {
            Continue(())
        } else {
            self.report(Some(&old), Some(&new))
        }
    }

    /// The value as a whole is exempt, because an object's first status has to be written.
    fn holds_nothing(&self, part: &Part<'_>) -> bool {
        !self.path.is_empty() && (part.is_null() || part.is_all_ignored())
    }

    fn compare_lists<'a>(&mut self, old: &Part<'a>, new: &Part<'a>) -> ControlFlow<()> {
        let matched = |field| Some((field, [old.items_by(field)?, new.items_by(field)?]));
        if let Some((field, items)) = IDENTIFIERS.into_iter().find_map(matched) {
            return self.compare_entries([old, new], items, |id| Step::Item(field, id.into()));
        }
        let (mut old, mut new) = (old.items(), new.items());
        let pairs = std::iter::repeat_with(|| (old.next(), new.next()));
        let mut pairs = pairs.take_while(|(old, new)| old.is_some() || new.is_some()).enumerate();
        pairs.try_for_each(|(index, (old, new))| self.descend(&Step::Index(index), old, new))
    }

    fn compare_entries<'a>(
        &mut self,
        [old, new]: [&Part<'a>; 2],
        entries: [Vec<Entry<'a>>; 2],
        step: impl Fn(&'a str) -> Step<'a>,
    ) -> ControlFlow<()> {
        let [mut was, mut now] = entries.map(|side| side.into_iter().peekable());
        while let Some(key) = was.peek().into_iter().chain(now.peek()).map(|it| it.key).min() {
            let old = was.next_if(|entry| entry.key == key).and_then(|entry| old.at(entry));
            let new = now.next_if(|entry| entry.key == key).and_then(|entry| new.at(entry));
            self.descend(&step(key), old, new)?;
        }
        Continue(())
    }

    fn descend(
        &mut self,
        step: &Step<'_>,
        old: Option<Part<'_>>,
        new: Option<Part<'_>>,
    ) -> ControlFlow<()> {
        let parent = self.path.len();
        step.append_to(self.path);
        let flow = self.compare(old, new);
        self.path.truncate(parent);
        flow
    }

    fn report(&mut self, old: Option<&Part<'_>>, new: Option<&Part<'_>>) -> ControlFlow<()> {
        (self.visit)(&Change { path: self.path, old, new })
    }
}
