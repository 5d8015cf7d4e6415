//! Which new entry each old one has become.
//!
//! Entries are grouped by what they share, from the best reason to be the same one to the worst.
//! Paths and messages can both be shared by many, and within a group the fewest changes decide.

use super::{Comparison, keys};
use crate::contract::{Entry, Field, file};
use crate::sorting;
use std::collections::HashMap;
use std::hash::Hash;

/// How many new entries of its group an old one is compared with, for each way to sort them.
const NEIGHBOURS: usize = 16;

/// For each old entry, the index of its new one.
#[inline]
pub(super) fn successors(old: &[Entry], new: &[Entry]) -> Vec<Option<usize>> {
    let mut successors = vec![None; old.len()];
    let (old, new) = (Unpaired::all(old), Unpaired::all(new));
    let mut pairing = Pairing { is_taken: vec![false; new.len()], successors: &mut successors };

    let mut round = |group: Grouping, fits| pairing.round(&old, &new, group, fits);
    round(|it| [&it.entry.path, &it.content], |_, _| true);
    round(|it| [&it.entry.path, it.message()], is_same_line);
    // A path names a type, but all the calls of a module share one.
    round(|it| [&it.entry.path, ""], |old, _| !old.inline);
    round(|it| [&it.content, ""], |_, _| true);
    round(|it| [it.message(), ""], is_same_line);
    round(|it| [&it.entry.path, &it.keys], |_, _| true);
    successors
}

/// What the entries of a group share.
type Grouping = for<'u> fn(&'u Unpaired<'_>) -> [&'u str; 2];

/// Whether an old and a new entry of one group may be paired.
type Fits = fn(&Entry, &Entry) -> bool;

struct Unpaired<'a> {
    at: usize,
    entry: &'a Entry,
    /// All of the entry but its path.
    content: String,
    keys: String,
}

impl<'a> Unpaired<'a> {
    #[inline]
    fn all(entries: &'a [Entry]) -> Vec<Self> {
        let content =
            |entry: &Entry| file::compact(&Entry { path: String::new(), ..entry.clone() });
        let unpaired = |(at, entry): (usize, &'a Entry)| Self {
            at,
            entry,
            content: content(entry),
            keys: keys::list(&entry.fields),
        };
        entries.iter().enumerate().map(unpaired).collect()
    }

    #[inline]
    fn message(&self) -> &str {
        self.entry.message().unwrap_or_default()
    }
}

struct Pairing<'a> {
    successors: &'a mut [Option<usize>],
    is_taken: Vec<bool>,
}

impl Pairing<'_> {
    #[inline]
    fn round(&mut self, old: &[Unpaired<'_>], new: &[Unpaired<'_>], group: Grouping, fits: Fits) {
        let old = grouped(old.iter().filter(|it| self.successors[it.at].is_none()), group);
        let mut new = grouped(new.iter().filter(|it| !self.is_taken[it.at]), group);
        for (shared, mut old) in old {
            if let Some(new) = new.get_mut(&shared) {
                self.pair_group(&mut old, new, fits);
            }
        }
    }

    #[inline]
    fn pair_group<'u>(
        &mut self,
        old: &mut Vec<&'u Unpaired<'u>>,
        new: &mut Vec<&'u Unpaired<'u>>,
        fits: Fits,
    ) {
        // Comparing each with each would be quadratic. A type that moved keeps its name, and one
        // that was renamed keeps its first keys, so either sorts next to what it was.
        let is_mixed = |side: &[&Unpaired<'_>]| side.iter().any(|it| it.content != side[0].content);
        if is_mixed(old) || is_mixed(new) {
            let mut candidates = neighbours(old, new, type_name);
            candidates.extend(neighbours(old, new, |entry| keys::list(&entry.fields)));
            sorting::by_key(&mut candidates, |[was, now]| (was.at, now.at));
            candidates.dedup_by_key(|[was, now]| (was.at, now.at));
            candidates.retain(|[was, now]| fits(was.entry, now.entry));
            sorting::by_cached_key(&mut candidates, |[was, now]| cost(was.entry, now.entry));
            candidates.into_iter().for_each(|[was, now]| self.pair(was, now));
        }
        old.retain(|it| self.successors[it.at].is_none());
        new.retain(|it| !self.is_taken[it.at]);
        let rest = old.iter().zip(new).filter(|(was, now)| fits(was.entry, now.entry));
        rest.for_each(|(was, now)| self.pair(was, now));
    }

    #[inline]
    fn pair(&mut self, old: &Unpaired<'_>, new: &Unpaired<'_>) {
        if self.successors[old.at].is_none() && !self.is_taken[new.at] {
            (self.successors[old.at], self.is_taken[new.at]) = (Some(new.at), true);
        }
    }
}

fn grouped<T: Copy, K: Hash + Eq>(
    items: impl Iterator<Item = T>,
    key: impl Fn(T) -> K,
) -> HashMap<K, Vec<T>> {
    let mut groups: HashMap<K, Vec<T>> = HashMap::new();
    items.for_each(|item| groups.entry(key(item)).or_default().push(item));
    groups
}

/// Sorts both sides by `order`, and gives each old entry with the new ones around its place.
fn neighbours<'u>(
    old: &mut [&'u Unpaired<'u>],
    new: &mut [&'u Unpaired<'u>],
    order: impl Fn(&Entry) -> String,
) -> Vec<[&'u Unpaired<'u>; 2]> {
    let sorted = |side: &mut [&'u Unpaired<'u>]| -> Vec<String> {
        sorting::by_cached_key(side, |&it| (order(it.entry), &it.content));
        side.iter().map(|it| order(it.entry)).collect()
    };
    let (old_order, new_order) = (sorted(old), sorted(new));

    let mut found = Vec::new();
    for (at, (&was, key)) in old.iter().zip(&old_order).enumerate() {
        let equals_before = at - old_order.partition_point(|it| it < key);
        let place = new_order.partition_point(|it| it < key) + equals_before;
        let start = place.saturating_sub(NEIGHBOURS / 2).min(new.len().saturating_sub(NEIGHBOURS));
        found.extend(new[start..].iter().take(NEIGHBOURS).map(|&now| [was, now]));
    }
    found
}

/// The path from its last part to its first.
#[inline]
fn type_name(entry: &Entry) -> String {
    entry.path.rsplit("::").collect::<Vec<_>>().join(" ")
}

/// How many breaking changes, and how many in all, it means to take `new` for `old`.
#[inline]
fn cost(old: &Entry, new: &Entry) -> (usize, usize) {
    let changes = Comparison::of(old, new);
    (changes.iter().filter(|change| change.is_breaking()).count(), changes.len())
}

/// An event is known by its message, and a context by its keys.
#[inline]
fn is_same_line(old: &Entry, new: &Entry) -> bool {
    let is_kept = |was: &Field| {
        new.fields.iter().any(|now| now.has_key_of(was) || keys::differ_in_rust_only(was, now))
    };
    if old.is_event() {
        old.message == new.message
    } else {
        old.fields.iter().all(is_kept) && old.fields.is_empty() == new.fields.is_empty()
    }
}
