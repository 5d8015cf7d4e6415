//! For any strings, keys and nesting, a parser reads back what went in.

use crate::forgery::assert_harmless;
use crate::harness::*;
use crate::readers::{self, Pairs, count, get, message, raw_control, records};
use logevent::{Format, KRef, Keyed, LogEvent, LogValue, ValueWriter};
use logevent_tests::{formats, seeded};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;

/// Any JSON value, described through `LogValue`.
struct Tree<'a>(&'a Value);

impl LogValue for Tree<'_> {
    fn log_value(&self, out: ValueWriter<'_>) {
        match self.0 {
            Value::Null => {}
            Value::Bool(value) => out.value(value),
            Value::Number(n) if n.is_f64() => out.value(&n.as_f64()),
            Value::Number(n) => out.value(&n.as_i128()),
            Value::String(text) => out.value(text),
            Value::Array(items) => out.list(items.iter().map(Tree)),
            Value::Object(entries) => out.map(entries.iter().map(|(key, it)| (key, Tree(it)))),
        }
    }
}

#[derive(LogEvent)]
#[log(keep_empty)]
struct Nested<'a> {
    tree: Tree<'a>,
    #[log(serde)]
    serde: &'a Value,
}

#[derive(LogEvent)]
#[log(keep_empty)]
struct Flat<'a> {
    text: &'a str,
    reference: KRef<'a>,
}

#[derive(LogEvent)]
struct Pair<'a> {
    pair: Keyed<'a, &'a str>,
}

/// Any text, rich in what formats treat specially, and of lengths that take each escaping path.
fn text() -> impl Strategy<Value = String> {
    let special = "\"\\\n\r\t =<>&.,:{}[]\0\x1b\x7f\u{85}\u{a0}\u{2028}\u{fffd}│".chars();
    let any = prop_oneof![select(special.collect::<Vec<_>>()), any::<char>()];
    let mostly_plain = prop_oneof![30 => proptest::char::range('a', 'z'), 1 => any.clone()];
    prop_oneof![vec(any, 0..12), vec(mostly_plain, 0..100)].prop_map(String::from_iter)
}

fn key() -> impl Strategy<Value = String> {
    let header = ["level", "time", "ts", "logger", "caller", "msg", "message", "v", "error", "err"];
    prop_oneof![3 => text(), 1 => select(header.to_vec()).prop_map(String::from)]
}

/// Any value but null, which at the top is no field at all.
fn tree() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        3 => text().prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => any::<u64>().prop_map(Value::from),
        1 => (proptest::num::f64::NORMAL | proptest::num::f64::NEGATIVE).prop_map(Value::from),
        1 => any::<Option<bool>>().prop_map(Value::from),
    ];
    let tree = leaf.prop_recursive(5, 24, 4, |inner| {
        let objects = vec((key(), inner.clone()), 0..4).prop_map(Value::from_iter);
        prop_oneof![vec(inner, 0..4).prop_map(Value::from), objects]
    });
    tree.prop_filter("null", |it| !it.is_null())
}

/// Equality, order included, under which a float may be written as a whole number.
fn same(written: &Value, given: &Value) -> bool {
    match (written, given) {
        (Value::Number(a), Value::Number(b)) if b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| same(a, b))
        }
        _ => written == given,
    }
}

/// A key as the text formats write it.
fn word(key: &str) -> String {
    let ends = |c: char| c.is_whitespace() || c.is_control() || "\"=\u{fffd}".contains(c);
    if key.is_empty() { "_".into() } else { key.replace(ends, "_") }
}

fn leaves(path: String, value: &Value) -> Vec<(String, &Value)> {
    let children: Vec<_> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect()
        }
        Value::Object(entries) => entries.iter().map(|(key, it)| (word(key), it)).collect(),
        _ => Vec::new(),
    };
    if children.is_empty() {
        return vec![(path, value)];
    }
    children.into_iter().flat_map(|(key, child)| leaves(format!("{path}.{key}"), child)).collect()
}

/// `text` as the reader gives it back: a klog block cannot say whether its last line ended.
fn as_read(format: &str, text: &str) -> String {
    let has_control = text.contains(|c| c < ' ' && c != '\n' && c != '\t');
    let gains_newline = format == "klog" && text.contains('\n') && !text.ends_with('\n');
    format!("{text}{}", if gains_newline && !has_control { "\n" } else { "" })
}

#[track_caller]
fn only(mut records: Vec<Pairs>) -> Pairs {
    assert_eq!(records.len(), 1, "{records:?}");
    records.remove(0)
}

fn parsed_formats() -> impl Iterator<Item = (&'static str, Format)> {
    formats().filter(|(name, _)| *name != "pretty")
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn json_reads_back_any_value(given in tree()) {
        for format in [Format::json(), Format::karpenter(), Format::zap(), Format::kube_json()] {
            let text = logged_as(&format, || Nested { tree: Tree(&given), serde: &given }.emit());
            let entries = readers::json(&text);
            let [.., (tree_key, tree), (serde_key, serde)] = &entries[..] else { panic!("{text}") };
            prop_assert_eq!([tree_key, serde_key], ["tree", "serde"]);
            prop_assert!(same(tree, &given) && same(serde, &given), "{}", text);
        }
    }

    #[test]
    fn logfmt_reads_back_every_leaf(given in tree()) {
        let body = || Nested { tree: Tree(&given), serde: &given }.emit();
        let record = only(records("logfmt", &logged_as(&Format::logfmt(), body)));
        let expected = [leaves("tree".into(), &given), leaves("serde".into(), &given)].concat();
        prop_assert_eq!(record.len(), 3 + expected.len());
        for ((key, text), (path, leaf)) in record[3..].iter().zip(expected) {
            let read = if leaf.is_string() { text.as_str().into() } else { text.parse().unwrap() };
            prop_assert!(*key == path && same(&read, leaf), "{key}={text} is not {path}={leaf}");
        }
    }

    #[test]
    fn any_value_makes_one_record(given in tree()) {
        for (name, format) in formats() {
            let text = logged_as(&format, || Nested { tree: Tree(&given), serde: &given }.emit());
            prop_assert_eq!((count(name, &text), raw_control(name, &text)), (1, None), "{}", text);
        }
    }

    #[test]
    fn every_format_reads_back_any_text(text in text()) {
        for (name, format) in parsed_formats() {
            let read = |body: &dyn Fn()| only(records(name, &logged_as(&format, body)));
            let typed = read(&|| Flat { text: &text, reference: KRef::new(&text) }.emit());
            prop_assert_eq!(get(&typed, "text"), Some(&*as_read(name, &text)), "{}", name);
            let is_text = matches!(name, "klog" | "logrus" | "logfmt");
            let object = serde_json::json!({"name": text}).to_string();
            prop_assert_eq!(get(&typed, "reference"), Some(&**if is_text { &text } else { &object }));
            let plain = read(&|| tracing::info!("{text}"));
            prop_assert_eq!(message(&plain), &text, "{}", name);
        }
    }

    #[test]
    fn every_format_reads_back_any_key_once(key in key()) {
        for (name, format) in parsed_formats() {
            let body = || Pair { pair: Keyed::new(&key, "the value") }.emit();
            let mut record = only(records(name, &logged_as(&format, body)));
            // The reader's name for klog's message is no key of the line.
            record.drain(..usize::from(name == "klog"));
            let is_text = matches!(name, "klog" | "logrus" | "logfmt");
            let key = match key.strip_prefix('\'') {
                _ if !is_text => key.clone(),
                Some(rest) => word(&format!("_{rest}")),
                None => word(&key),
            };
            let found = get(&record, &format!("fields.{key}")).or(get(&record, &key));
            prop_assert_eq!(found, Some("the value"), "{}: {:?}", name, record);
        }
    }

    #[test]
    fn no_text_adds_a_record(text in text()) {
        assert_harmless(&text);
    }
}
