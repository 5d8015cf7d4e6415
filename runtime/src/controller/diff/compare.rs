//! Walks two trees side by side.

use super::object::Object;
use super::path::Step;
use super::secrets;
use super::tree::{Data, Leaf, Treatment, Tree};
use crate::model::walk::Container;
use crate::{LogValue, ValueWriter};
use std::collections::HashSet;
use std::sync::Arc;

/// The fields that identify an item of a list. One that has both keeps its name for longer.
const IDENTIFIERS: [&str; 2] = ["name", "type"];

#[derive(Clone)]
pub(super) struct Change {
    pub(super) path: Arc<str>,
    old: Option<Tree>,
    new: Option<Tree>,
}

impl LogValue for Change {
    fn log_value(&self, out: ValueWriter<'_>) {
        // A map keeps `null` and `""`, which are not the same as absent.
        out.nested(Container::Object, |inside| {
            inside.entry(|out| out.text("path"), |out| out.text(&self.path));
            for (key, side) in [("old", &self.old), ("new", &self.new)] {
                if let Some(side) = side.as_ref().filter(|_| !inside.pen.is_full()) {
                    inside.entry(|out| out.text(key), |out| side.log_value(out));
                }
            }
        });
    }
}

/// The changes, in the order of keys and positions.
pub(super) fn changes(old: Tree, new: Tree) -> Vec<Change> {
    let mut walk = Walk::default();
    walk.compare(Some(old), Some(new));
    walk.changes
}

#[derive(Default)]
struct Walk {
    path: String,
    changes: Vec<Change>,
}

impl Walk {
    fn compare(&mut self, old: Option<Tree>, new: Option<Tree>) {
        match (old.filter(|old| !old.is_ignored()), new.filter(|new| !new.is_ignored())) {
            (None, None) => {}
            (Some(old), Some(new)) if old.treatment.max(new.treatment) == Treatment::Redacted => {
                self.compare_unseen(old.data, new.data);
            }
            (Some(old), Some(new)) => self.compare_data(old.data, new.data),
            (Some(only), None) | (None, Some(only)) if only.is_all_ignored() => {}
            (old, new) => self.report(old, new),
        }
    }

    /// Reports one change at most, since the paths inside a redacted value would give it away.
    fn compare_unseen(&mut self, old: Data, new: Data) {
        let before = self.changes.len();
        self.compare_data(old, new);
        if self.changes.len() > before {
            self.changes.truncate(before);
            let redacted = Tree { data: Data::Leaf(Leaf::Null), treatment: Treatment::Redacted };
            self.report(Some(redacted.clone()), Some(redacted));
        }
    }

    fn compare_data(&mut self, old: Data, new: Data) {
        match (old, new) {
            (Data::Leaf(old), Data::Leaf(new)) if old == new => {}
            (Data::List(old), Data::List(new)) => self.compare_lists(old, new),
            (Data::Object(mut old), Data::Object(mut new)) => {
                secrets::hide_both(&mut old, &mut new);
                self.compare_entries(old, new, |key| Step::Key(key.into()));
            }
            (old, new) => self.report(Some(Tree::shown(old)), Some(Tree::shown(new))),
        }
    }

    fn compare_lists(&mut self, old: Vec<Tree>, new: Vec<Tree>) {
        let identifies_both = |field: &&str| identifies(field, &old) && identifies(field, &new);
        if let Some(field) = IDENTIFIERS.into_iter().find(identifies_both) {
            let [old, new] = [old, new].map(|items| by_identifier(field, items));
            return self.compare_entries(old, new, |id| Step::Item(field, id.into()));
        }
        let len = old.len().max(new.len());
        let (mut old, mut new) = (old.into_iter(), new.into_iter());
        (0..len).for_each(|index| self.descend(&Step::Index(index), old.next(), new.next()));
    }

    fn compare_entries(&mut self, old: Object, new: Object, step: impl Fn(&str) -> Step<'_>) {
        let mut new = new.into_entries().peekable();
        for (key, old) in old.into_entries() {
            while let Some((added, new)) = new.next_if(|(other, _)| *other < key) {
                self.descend(&step(&added), None, Some(new));
            }
            let new = new.next_if(|(other, _)| *other == key).map(|(_, new)| new);
            self.descend(&step(&key), Some(old), new);
        }
        new.for_each(|(added, new)| self.descend(&step(&added), None, Some(new)));
    }

    fn descend(&mut self, step: &Step<'_>, old: Option<Tree>, new: Option<Tree>) {
        let parent = self.path.len();
        step.append_to(&mut self.path);
        self.compare(old, new);
        self.path.truncate(parent);
    }

    fn report(&mut self, old: Option<Tree>, new: Option<Tree>) {
        self.changes.push(Change { path: self.path.as_str().into(), old, new });
    }
}

/// A redacted field identifies nothing, because it would show in the path.
fn identifier<'t>(field: &str, item: &'t Tree) -> Option<&'t str> {
    item.field(field).filter(|id| id.treatment != Treatment::Redacted)?.text()
}

fn identifies(field: &str, items: &[Tree]) -> bool {
    let mut seen = HashSet::new();
    items.iter().all(|item| identifier(field, item).is_some_and(|id| seen.insert(id)))
}

fn by_identifier(field: &str, items: Vec<Tree>) -> Object {
    items.into_iter().filter_map(|item| Some((identifier(field, &item)?.into(), item))).collect()
}
