//! Walks two values side by side.

use super::part::{Entry, Part, field};
use super::path::Step;
use super::rules::Treatment;
use super::schema::Place;
use crate::sorting;
use crate::value::recording::Node;
use crate::{LogValue, ValueWriter};
use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};

/// The fields that identify an item of a list. One that has both keeps its name for longer.
const IDENTIFIERS: [&str; 2] = ["name", "type"];

pub(super) struct Change<'a> {
    pub(super) path: &'a str,
    pub(super) old: Option<Side<'a>>,
    pub(super) new: Option<Side<'a>>,
}

impl Change<'_> {
    pub(super) fn is_shown(&self) -> bool {
        let is_hidden = |side| matches!(side, Side::Value(it) if it.treatment != Treatment::Shown);
        !self.old.into_iter().chain(self.new).any(is_hidden)
    }
}

/// What was there before a change, or is there after it.
#[derive(Clone, Copy)]
pub(super) enum Side<'a> {
    Value(&'a Part<'a>),
    /// What identifies each item of a list, in the list's order.
    Order(&'a [&'a str]),
}

impl Side<'_> {
    pub(super) fn is_text(self) -> bool {
        matches!(self, Self::Value(Part { node: Node::Text(_), .. }))
    }
}

impl LogValue for Side<'_> {
    fn log_value(&self, out: ValueWriter<'_>) {
        match *self {
            Self::Value(part) => part.log_value(out),
            Self::Order(names) => out.list(names),
        }
    }
}

/// Takes a change, and says whether it wants more.
pub(super) type Visit<'v> = dyn FnMut(&Change<'_>) -> ControlFlow<()> + 'v;

/// Shows `visit` the changes, in the order of keys and positions. None is kept.
pub(super) fn changes<'a>(
    root: Place<'a>,
    old: Part<'a>,
    new: Part<'a>,
    visit: &mut Visit<'_>,
) -> ControlFlow<()> {
    Walk { path: &mut String::new(), visit }.compare(root, Some(old), Some(new))
}

struct Walk<'w, 'v> {
    path: &'w mut String,
    visit: &'w mut Visit<'v>,
}

impl<'a> Walk<'_, '_> {
    fn compare(
        &mut self,
        place: Place<'a>,
        old: Option<Part<'a>>,
        new: Option<Part<'a>>,
    ) -> ControlFlow<()> {
        match (old.filter(|old| !old.is_ignored()), new.filter(|new| !new.is_ignored())) {
            (None, None) => Continue(()),
            (Some(only), None) | (None, Some(only)) if only.is_all_ignored() => Continue(()),
            (Some(old), Some(new)) if old.treatment.max(new.treatment) == Treatment::Redacted => {
                self.compare_redacted(place, old, new)
            }
            (Some(old), Some(new)) => self.compare_both(place, old, new),
            (old, new) => self.report(old.as_ref(), new.as_ref()),
        }
    }

    /// Reports one change at most, since the paths inside a redacted value would give it away.
    fn compare_redacted(
        &mut self,
        place: Place<'a>,
        old: Part<'a>,
        new: Part<'a>,
    ) -> ControlFlow<()> {
        let mut hidden = old.clone();
        hidden.treatment = Treatment::Redacted;
        match (Walk { path: self.path, visit: &mut |_| Break(()) }).compare_both(place, old, new) {
            Break(()) => self.report(Some(&hidden), Some(&hidden)),
            Continue(()) => Continue(()),
        }
    }

    fn compare_both(
        &mut self,
        place: Place<'a>,
        mut old: Part<'a>,
        mut new: Part<'a>,
    ) -> ControlFlow<()> {
        if old.is_same_as(&new) || place.leaves(old.node, new.node) {
            Continue(())
        } else if old.is_list() && new.is_list() {
            self.compare_lists(place, [&old, &new])
        } else if old.is_object() && new.is_object() {
            old.share_secrecy(&mut new);
            self.compare_objects(place, [&old, &new])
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

    fn compare_objects(&mut self, place: Place<'a>, objects: [&Part<'a>; 2]) -> ControlFlow<()> {
        let entries = objects.map(Part::entries);
        pairs(objects, &entries).try_for_each(|(&Entry { key, .. }, old, new)| {
            match (place.inside(key), &old, &new) {
                (_, _, None) if place.keeps_unset_fields() => Continue(()),
                (inside, None, Some(new)) if inside.drops(new.node) => Continue(()),
                (inside, ..) => self.descend(&Step::Key(key.into()), inside, old, new),
            }
        })
    }

    fn compare_lists(&mut self, place: Place<'a>, lists: [&Part<'a>; 2]) -> ControlFlow<()> {
        if let Some(fields) = place.merge_keys()
            && let [Some(live), Some(desired)] =
                lists.map(|list| list.items_by(|item| MergeKey::of(item, fields)))
        {
            return self.compare_matched(place, lists, fields[0], [live, desired], true);
        }
        for field in IDENTIFIERS {
            let items = |list: &Part<'a>| list.items_by(|item| item.field(field)?.identifier());
            if let [Some(old), Some(new)] = lists.map(items) {
                return self.compare_matched(place, lists, field, [old, new], false);
            }
        }
        let [mut old, mut new] = lists.map(Part::items);
        let pairs = std::iter::repeat_with(|| (old.next(), new.next()));
        let mut pairs = pairs.take_while(|(old, new)| old.is_some() || new.is_some()).enumerate();
        pairs.try_for_each(|(index, (old, new))| self.descend(&Step::Index(index), place, old, new))
    }

    /// Compares the items that have the same `field`, and then their order.
    fn compare_matched<K: Ord + AsRef<str>>(
        &mut self,
        place: Place<'a>,
        lists: [&Part<'a>; 2],
        field: &str,
        items: [Vec<Entry<'a, K>>; 2],
        keeps_other_items: bool,
    ) -> ControlFlow<()> {
        for (entry, old, new) in pairs(lists, &items) {
            let step = match field {
                _ if keeps_other_items && new.is_none() => continue,
                "" => Step::Index(entry.index),
                _ => Step::Item(field, entry.key.as_ref().into()),
            };
            self.descend(&step, place, old, new)?;
        }
        if place.key() == "conditions" || (field == "type" && lists.into_iter().any(has_statuses)) {
            return Continue(());
        }
        self.compare_order(lists, field, items)
    }

    /// Reports a new order of the items that both lists have, as a change at `list[*].field`.
    fn compare_order<K: Ord + AsRef<str>>(
        &mut self,
        lists: [&Part<'a>; 2],
        field: &str,
        [mut old, mut new]: [Vec<Entry<'a, K>>; 2],
    ) -> ControlFlow<()> {
        let keep_shared = |list: &Part<'a>, items: &mut Vec<Entry<'a, K>>, others: &[Entry<K>]| {
            let is_ignored = |item: Part<'_>| {
                item.is_ignored() || item.field(field).is_some_and(|it| it.is_ignored())
            };
            items.retain(|item| {
                others.binary_search_by(|other| other.key.cmp(&item.key)).is_ok()
                    && !list.at(item).is_some_and(is_ignored)
            });
        };
        keep_shared(lists[0], &mut old, &new);
        keep_shared(lists[1], &mut new, &old);
        old.retain(|item| new.binary_search_by(|other| other.key.cmp(&item.key)).is_ok());
        sorting::by_key(&mut old, |item| item.index);
        sorting::by_key(&mut new, |item| item.index);
        if old.iter().zip(&new).all(|(old, new)| old.key == new.key) {
            return Continue(());
        }
        let mut path = self.path.clone();
        Step::Any.append_to(&mut path);
        if !field.is_empty() {
            Step::Key(field.into()).append_to(&mut path);
        }
        let [old, new] = [&old, &new].map(|it| Vec::from_iter(it.iter().map(|it| it.key.as_ref())));
        let (old, new) = (Some(Side::Order(&old)), Some(Side::Order(&new)));
        (self.visit)(&Change { path: &path, old, new })
    }

    fn descend(
        &mut self,
        step: &Step<'_>,
        place: Place<'a>,
        old: Option<Part<'a>>,
        new: Option<Part<'a>>,
    ) -> ControlFlow<()> {
        let parent = self.path.len();
        step.append_to(self.path);
        let flow = self.compare(place, old, new);
        self.path.truncate(parent);
        flow
    }

    fn report(&mut self, old: Option<&Part<'_>>, new: Option<&Part<'_>>) -> ControlFlow<()> {
        let (old, new) = (old.map(Side::Value), new.map(Side::Value));
        (self.visit)(&Change { path: self.path, old, new })
    }
}

/// The children of two parts, paired by key. The `entries` of each are in the order of their keys.
fn pairs<'e, 'a, K: Ord>(
    [old, new]: [&'e Part<'a>; 2],
    entries: &'e [Vec<Entry<'a, K>>; 2],
) -> impl Iterator<Item = (&'e Entry<'a, K>, Option<Part<'a>>, Option<Part<'a>>)> {
    let [mut was, mut now] = entries.each_ref().map(|side| side.iter().peekable());
    std::iter::from_fn(move || {
        let next = *now.peek().into_iter().chain(was.peek()).min_by_key(|it| &it.key)?;
        let old = was.next_if(|entry| entry.key == next.key).and_then(|entry| old.at(entry));
        let new = now.next_if(|entry| entry.key == next.key).and_then(|entry| new.at(entry));
        Some((next, old, new))
    })
}

/// Tells a list of conditions that is not under its usual key.
fn has_statuses(list: &Part<'_>) -> bool {
    list.items().any(|item| field(item.node, "status").is_some())
}

/// What an apply knows an item of a list by. A path shows the first half.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MergeKey<'a>(Cow<'a, str>, &'a str);

impl<'a> MergeKey<'a> {
    fn of(item: &Part<'a>, [first, second]: [&str; 2]) -> Option<Self> {
        let first = if first.is_empty() { item.clone() } else { item.field(first)? };
        let first = first.identifier().map(Cow::from).or_else(|| first.number().map(Cow::from))?;
        let second = match field(item.node, second).map(|it| it.node) {
            Some(Node::Text(text)) => text,
            _ if second == "protocol" => "TCP",
            _ => "",
        };
        Some(Self(first, second))
    }
}

impl AsRef<str> for MergeKey<'_> {
    fn as_ref(&self) -> &str {
        &self.0
    }
}
