//! A diff is empty only for equal values, and is enough to rebuild the new value from the old,
//! but for the positions of named items.
//!
//! The paths are read back here by code that shares nothing with the crate's.

use crate::rendered;
use logevent::Diff;
use logevent_tests::seeded;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const WORDS: &[&str] = &["a", "b", "name", "type", "", "z0", "*", "a.b/c", "x]=[", "\"\\", "é \n"];

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        select(vec![json!(null), json!(true), json!(0), json!(-1), json!(0.5), json!(u64::MAX)]),
        select(WORDS).prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 4, |inner| {
        let names = subsequence(WORDS, 0..5).prop_shuffle();
        let keyed = (select(&["name", "type"]), names, vec(inner.clone(), 5));
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            btree_map(select(WORDS), inner, 0..4).prop_map(Value::from_iter),
            keyed.prop_map(|(field, names, values)| {
                names.iter().zip(values).map(|(name, it)| json!({field: name, "a": it})).collect()
            }),
        ]
    })
}

/// A value, and one made from it by a few edits, since two random values share nothing.
fn pairs() -> impl Strategy<Value = (Value, Value)> {
    let edits = vec((vec(any::<Index>(), 0..5), 0..4u8, values()), 0..4);
    (values(), edits).prop_map(|(old, edits)| {
        let mut new = old.clone();
        edits.into_iter().for_each(|(route, how, value)| edit(&mut new, &route, how, value));
        (old, new)
    })
}

fn edit(at: &mut Value, route: &[Index], how: u8, value: Value) {
    match (route.split_first(), at, how) {
        (Some((pick, rest)), Value::Array(items), _) if !items.is_empty() => {
            edit(pick.get_mut(items), rest, how, value);
        }
        (Some((pick, rest)), Value::Object(object), _) if !object.is_empty() => {
            let index = pick.index(object.len());
            edit(object.values_mut().nth(index).unwrap(), rest, how, value);
        }
        (_, Value::Array(items), 0) => items.reverse(),
        (_, Value::Array(items), 1) => items.push(value),
        (_, Value::Array(items), 2) => drop(items.pop()),
        (_, Value::Object(object), 0) => object.retain(|key, _| key.len() != 1),
        (_, Value::Object(object), 1) => drop(object.insert("b".to_owned(), value)),
        (_, at, _) => *at = value,
    }
}

/// Equality, apart from the order of lists whose items have distinct names or types.
fn equivalent(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            let is_key = |field: &&str| {
                let ids: BTreeSet<_> = a.iter().filter_map(|it| it[*field].as_str()).collect();
                ids.len() == a.len()
            };
            if ["name", "type"].iter().any(is_key) {
                a.iter().all(|a| b.iter().any(|b| equivalent(a, b)))
            } else {
                a.iter().zip(b).all(|(a, b)| equivalent(a, b))
            }
        }
        (Value::Object(a), Value::Object(b)) if a.len() == b.len() => {
            a.iter().all(|(key, a)| b.get(key).is_some_and(|b| equivalent(a, b)))
        }
        _ => a == b,
    }
}

enum Step {
    Key(String),
    Index(usize),
    Item(&'static str, String),
}

/// Takes a quoted word, or a bare one up to any of `ends`.
fn word(path: &mut &str, ends: &[char]) -> String {
    let Some(quoted) = path.strip_prefix('"') else {
        let word;
        (word, *path) = path.split_at(path.find(ends).unwrap_or(path.len()));
        return word.to_owned();
    };
    let (mut chars, mut word) = (quoted.chars(), String::new());
    loop {
        word.push(match chars.next().unwrap() {
            '"' => break,
            '\\' => chars.next().unwrap(),
            c => c,
        });
    }
    *path = chars.as_str();
    word
}

fn next_step(path: &mut &str) -> Step {
    let Some(inside) = path.strip_prefix('[') else {
        *path = path.trim_start_matches('.');
        return Step::Key(word(path, &['.', '[']));
    };
    let field = ["name", "type"].into_iter().find(|field| inside.starts_with(field));
    *path = &inside[field.map_or(0, |field| field.len() + 1)..];
    let word = word(path, &[']']);
    *path = path.strip_prefix(']').unwrap();
    match field {
        Some(field) => Step::Item(field, word),
        None if inside.starts_with('"') => Step::Key(word),
        None => Step::Index(word.parse().unwrap()),
    }
}

/// Stands where a part is not there, so that positions hold until every change is made.
const HOLE: &str = "<hole>";

fn place<'v>(mut at: &'v mut Value, mut path: &str) -> &'v mut Value {
    while !path.is_empty() {
        let step = next_step(&mut path);
        if let Step::Key(key) = step {
            at = at.as_object_mut().unwrap().entry(key).or_insert(json!(HOLE));
            continue;
        }
        let items = at.as_array_mut().unwrap();
        let index = match step {
            Step::Item(field, id) => items.iter().position(|it| it[field] == id),
            Step::Index(index) => Some(index),
            Step::Key(_) => unreachable!(),
        };
        let index = index.unwrap_or(items.len());
        items.resize(items.len().max(index + 1), json!(HOLE));
        at = &mut items[index];
    }
    at
}

fn close_holes(value: &mut Value) {
    match value {
        Value::Array(items) => items.retain_mut(keep),
        Value::Object(object) => object.retain(|_, value| keep(value)),
        _ => {}
    }
}

fn keep(value: &mut Value) -> bool {
    close_holes(value);
    value != HOLE
}

/// No word is JSON, so whatever is not JSON was a string.
fn side(change: &Value, key: &str) -> Value {
    let text = change.get(key).map_or(HOLE, |side| side.as_str().unwrap());
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_diff_is_empty_exactly_when_the_values_are_equal((old, new) in pairs()) {
        prop_assert_eq!(Diff::new(&old, &new).is_empty(), old == new);
    }

    #[test]
    fn its_changes_turn_the_old_value_into_the_new((old, new) in pairs()) {
        let changes = rendered(&Diff::new(&old, &new).max_changes(usize::MAX));
        let mut value = old;
        for change in changes.as_array().into_iter().flatten() {
            let [before, after] = ["old", "new"].map(|key| side(change, key));
            prop_assert_ne!(&before, &after);
            let path = change["path"].as_str().unwrap();
            if path.ends_with("[*].name") || path.ends_with("[*].type") {
                continue;
            }
            let place = place(&mut value, path);
            prop_assert_eq!(&*place, &before);
            *place = after;
        }
        close_holes(&mut value);
        prop_assert!(equivalent(&value, &new), "{} gave {}", changes, value);
    }

    #[test]
    fn ignoring_the_paths_it_shows_leaves_nothing((old, new) in pairs()) {
        let diff = Diff::new(&old, &new);
        let rest = diff.paths().fold(Diff::new(&old, &new), Diff::ignore);
        prop_assert!(rest.is_empty(), "{:?} left {:?}", diff, rest);
    }
}
