//! Keys that have two types in one program.
//!
//! A search index takes a key's type from the first line that has it, and drops lines that differ.

use crate::Format;
use crate::contract::change::Rule;
use crate::contract::index::{Node, Origin, Use};
use crate::contract::{Catalog, Change, Entry, WireType, file};
use crate::sorting;
use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

/// A key and its two types, whichever events have them. Once it is in the contract it is accepted.
type Conflict = (String, [(&'static str, usize); 2]);

/// The conflicts that `new` has and `old` has not, other than those that `changes` tell of.
///
/// The `builtin` lines are on both sides, so that an upgrade of logevent brings no conflict.
#[inline]
pub(super) fn introduced([old, new, builtin]: [&Catalog; 3], changes: &[Change]) -> Vec<Change> {
    // The header's keys are those of `json`, unless the program is known to write another JSON.
    let (json, setup) = (Format::json(), new.setup.as_ref());
    let settings = setup.and_then(|it| it.format.json_settings()).or(json.json_settings());
    let settings = settings.expect("`json` is a JSON format");
    let has_caller = setup.is_some_and(|it| it.has_caller);
    let [was, now] = [old, new].map(|catalog| {
        let mut line = Node::default();
        line.add_lines(catalog.entries().chain(builtin.entries()), settings, has_caller);
        line
    });
    let accepted = Conflicts::of(&was).0;
    let fresh = Conflicts::of(&now).0.into_iter().filter(|(it, _)| !accepted.contains_key(it));

    let known = LazyCell::new(|| old.entries().map(file::compact).collect::<HashSet<_>>());
    let retyped = changes.iter().filter(|it| it.is(Rule::TYPE_CHANGED));
    let retyped: HashSet<_> = retyped.map(|it| (it.path(), it.key())).collect();
    let report = |(_, [a, b]): (Conflict, [&Use<'_>; 2])| {
        // The one to change is the user's own, and one that the contract does not have yet.
        let entries = [b, a].into_iter().filter_map(|it| it.entry);
        let to_change =
            entries.min_by_key(|it| (it.is_builtin(), known.contains(&file::compact(it))))?;
        let change = describe(to_change, a, b);
        let is_count = [a, b].iter().any(|it| it.origin == Origin::Count);
        (!is_count || !retyped.contains(&(change.path(), change.key()))).then_some(change)
    };
    fresh.filter_map(report).collect()
}

/// Each conflict, with the uses in which it was first seen.
#[derive(Default)]
struct Conflicts<'n>(BTreeMap<Conflict, [&'n Use<'n>; 2]>);

impl<'n> Conflicts<'n> {
    #[inline]
    fn of(line: &'n Node<'n>) -> Self {
        let mut this = Self::default();
        this.within("", line);
        this
    }

    #[inline]
    fn within(&mut self, path: &str, node: &'n Node<'n>) {
        for (at, later) in node.uses.iter().enumerate() {
            node.uses[..at].iter().for_each(|earlier| self.judge(path, earlier, later));
        }
        for (key, child) in &node.children {
            let path = format!("{path}.{key}");
            self.within(&path, child);
            node.any_child.iter().for_each(|any| self.between(&path, any, child));
        }
        node.any_child.iter().for_each(|any| self.within(&format!("{path}.*"), any));
    }

    /// Holds two nodes that can be the same key against each other.
    #[inline]
    fn between(&mut self, path: &str, a: &'n Node<'n>, b: &'n Node<'n>) {
        for earlier in &a.uses {
            b.uses.iter().for_each(|later| self.judge(path, earlier, later));
        }
        for (key, child) in &b.children {
            let matching = a.children.get(key).into_iter().chain(a.any_child.as_deref());
            matching.for_each(|other| self.between(&format!("{path}.{key}"), other, child));
        }
        if let Some(any) = &b.any_child {
            let matching = a.children.values().chain(a.any_child.as_deref());
            matching.for_each(|other| self.between(&format!("{path}.*"), other, any));
        }
    }

    #[inline]
    fn judge(&mut self, path: &str, a: &'n Use<'n>, b: &'n Use<'n>) {
        if clash(a, b) {
            let mut types = [a, b].map(|it| (class(it.item).unwrap_or("any"), it.lists));
            sorting::by(&mut types, Ord::cmp);
            self.0.entry((path.to_owned(), types)).or_insert([a, b]);
        }
    }
}

#[inline]
fn clash(a: &Use<'_>, b: &Use<'_>) -> bool {
    let holds_no_keys =
        |it: &Use<'_>| !matches!(class(it.item), None | Some("object" | "reference" | "map"));
    match (&a.origin, &b.origin) {
        (Origin::Dotted(_), _) => holds_no_keys(b),
        (_, Origin::Dotted(_)) => holds_no_keys(a),
        _ if a.lists < b.lists => class(a.item).is_some(),
        _ if a.lists > b.lists => class(b.item).is_some(),
        _ => class(a.item).zip(class(b.item)).is_some_and(|(a, b)| a != b),
    }
}

/// The types that an index takes for one another have one name here. One that is not known has none.
#[inline]
fn class(item: &WireType) -> Option<&'static str> {
    Some(match item {
        WireType::String | WireType::Redacted | WireType::Enum(_) => "string",
        WireType::Integer | WireType::Float => "number",
        WireType::Bool => "bool",
        WireType::Duration => "duration",
        WireType::Time => "time",
        WireType::Reference => "reference",
        WireType::Map { .. } => "map",
        WireType::Object(_) => "object",
        _ => return None,
    })
}

#[inline]
fn describe(to_change: &Entry, a: &Use<'_>, b: &Use<'_>) -> Change {
    let (a, b) = if a.origin == Origin::Count { (b, a) } else { (a, b) };
    let is_count = b.origin == Origin::Count;
    let (mut key, mut types) = (b.key.clone(), [a.declared, b.declared]);
    while let ([WireType::List(a), WireType::List(b)], false) = (types, is_count) {
        key += "[]";
        types = [a.without_null(), b.without_null()];
    }

    let (first, second) = (phrase(a, types[0]), phrase(b, types[1]));
    let summary = format!("`{key}` is {first}{} and {second}", if is_count { "," } else { "" });
    let mut change = Change::new(Rule::TYPE_CONFLICT, to_change, summary);
    let remedy = match (&a.origin, &b.origin) {
        (_, Origin::Count) => super::COUNT_APART.to_owned(),
        (Origin::Dotted(dotted), _) | (_, Origin::Dotted(dotted)) => {
            format!("give `{dotted}` a key without the dot, or make `{key}` an object")
        }
        _ if [a, b].iter().any(|it| it.entry.is_none_or(Entry::is_builtin)) => {
            "give yours that type, or another key".to_owned()
        }
        _ => "give both one type, or one of them another key".to_owned(),
    };
    change.at(&key).advise(format_args!(
        "{remedy}: a search index drops lines whose types differ from those it saw first"
    ));
    change
}

#[inline]
fn phrase(usage: &Use<'_>, ty: &WireType) -> String {
    let place = usage.entry.map_or_else(|| "the header".to_owned(), Entry::name);
    match &usage.origin {
        Origin::Dotted(key) => format!("the object around `{key}` in {place}"),
        Origin::Count => format!("`max` ends it with a string in {place}"),
        _ => format!("{ty} in {place}"),
    }
}
