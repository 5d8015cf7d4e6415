//! Keys that have two types in one program.
//!
//! A search index takes a key's type from the first line that has it, and drops lines that differ.

use crate::catalog::change::Rule;
use crate::catalog::{Catalog, Change, Entry, Field, WireType};
use std::collections::BTreeMap;

/// A key and its two types, whichever events have them. Once it is in the contract it is accepted.
type Conflict = (String, [String; 2]);

/// Where a conflict was first seen.
type Witnesses<'a> = [(&'a Entry, &'a WireType); 2];

pub(super) fn introduced(old: &Catalog, new: &Catalog) -> Vec<Change> {
    let accepted = conflicts(old);
    let fresh = conflicts(new).into_iter().filter(|(it, _)| !accepted.contains_key(it));
    let report = |((key, _), [(a, a_type), (b, b_type)]): (Conflict, Witnesses<'_>)| {
        let summary = format!("`{key}` is {a_type} in {} and {b_type} in {}", a.path, b.path);
        // The one to change is the one that the contract does not have yet.
        let is_known = |entry: &Entry| old.entries().any(|known| known == entry);
        let mut change = Change::new(Rule::TYPE_CONFLICT, if is_known(b) { a } else { b }, summary);
        change.at(&key).advise(
            "give both one type, or one of them another key: a search index drops lines whose \
             types differ from those it saw first",
        );
        change
    };
    fresh.map(report).collect()
}

fn conflicts(catalog: &Catalog) -> BTreeMap<Conflict, Witnesses<'_>> {
    let mut uses: BTreeMap<&str, Vec<(&Entry, &WireType)>> = BTreeMap::new();
    for entry in catalog.entries() {
        for Field { key, wire_type, .. } in entry.fields.iter().filter(|it| it.role.is_none()) {
            let earlier = uses.entry(key).or_default();
            if earlier.iter().all(|(_, ty)| *ty != wire_type) {
                earlier.push((entry, wire_type));
            }
        }
    }

    let mut found = BTreeMap::new();
    for (key, uses) in uses {
        for (at, &(b, b_type)) in uses.iter().enumerate() {
            for &(a, a_type) in &uses[..at] {
                clashes(key.to_owned(), a_type, b_type, &mut |key, a_type, b_type| {
                    let mut classes = [a_type, b_type].map(class);
                    classes.sort();
                    found.entry((key, classes)).or_insert([(a, a_type), (b, b_type)]);
                });
            }
        }
    }
    found
}

fn clashes<'a>(
    key: String,
    a: &'a WireType,
    b: &'a WireType,
    found: &mut impl FnMut(String, &'a WireType, &'a WireType),
) {
    match (a.without_null(), b.without_null()) {
        (WireType::List(a), WireType::List(b)) => clashes(key + "[]", a, b, found),
        (WireType::Map { value: a, .. }, WireType::Map { value: b, .. }) => {
            clashes(key + ".*", a, b, found)
        }
        (WireType::Object(a), WireType::Object(b)) => {
            for a in a.iter().filter(|it| it.role.is_none()) {
                if let Some(b) = b.iter().find(|b| b.has_key_of(a)) {
                    clashes(format!("{key}.{}", a.key), &a.wire_type, &b.wire_type, found);
                }
            }
        }
        (WireType::Any | WireType::Open | WireType::Recursive(_), _)
        | (_, WireType::Any | WireType::Open | WireType::Recursive(_)) => {}
        (a, b) if class(a) != class(b) => found(key, a, b),
        _ => {}
    }
}

/// The types that an index takes for one another have one name here.
fn class(ty: &WireType) -> String {
    match ty {
        WireType::Redacted | WireType::Enum(_) => "string".to_owned(),
        WireType::Integer | WireType::Float => "number".to_owned(),
        WireType::List(_) => "list".to_owned(),
        WireType::Map { .. } => "map".to_owned(),
        _ => ty.to_string(),
    }
}
