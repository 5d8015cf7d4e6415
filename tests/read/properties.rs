//! Random events come back from every format, and random text does no harm.

use crate::*;
use logevent::read::{Kind, Reader, Value};
use logevent::{Keyed, LogEvent, LogValue, ValueWriter};
use logevent_tests::seeded;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value as Json;

struct Tree<'a>(&'a Json);

impl LogValue for Tree<'_> {
    fn log_value(&self, out: ValueWriter<'_>) {
        match self.0 {
            Json::Null => {}
            Json::Bool(value) => out.value(value),
            Json::Number(n) if n.is_f64() => out.value(&n.as_f64()),
            Json::Number(n) => out.value(&n.as_i128()),
            Json::String(text) => out.value(text),
            Json::Array(items) => out.list(items.iter().map(Tree)),
            Json::Object(entries) => out.map(entries.iter().map(|(key, it)| (key, Tree(it)))),
        }
    }
}

#[derive(LogEvent)]
#[log(keep_empty)]
struct Random<'a> {
    tree: Tree<'a>,
    pair: Keyed<'a, &'a str>,
}

/// Any text, rich in what formats treat specially.
pub fn text() -> impl Strategy<Value = String> + Clone {
    let special = "\"\\\n\r\t =<>&.,:{}[]\0\x1b\x7f\u{85}\u{a0}\u{2028}\u{fffd}".chars();
    let any = prop_oneof![select(special.collect::<Vec<_>>()), any::<char>()];
    let mostly_plain = prop_oneof![30 => proptest::char::range('a', 'z'), 1 => any.clone()];
    let lookalikes =
        ["true", "null", "12", "1.5s", "[]", "{}", "[a b]", "map[a:b]", "<nil>", "a=<"];
    prop_oneof![
        4 => vec(any, 0..12).prop_map(String::from_iter),
        4 => vec(mostly_plain, 0..60).prop_map(String::from_iter),
        1 => select(lookalikes.to_vec()).prop_map(String::from),
    ]
}

fn tree<S: Strategy<Value = String> + Clone + 'static>(text: S) -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        any::<i64>().prop_map(Json::from),
        any::<f64>().prop_map(Json::from),
        text.clone().prop_map(Json::from),
    ];
    let nested = leaf.prop_recursive(4, 24, 4, move |inner| {
        let object = btree_map(text.clone(), inner.clone(), 0..4).prop_map(Json::from_iter);
        prop_oneof![vec(inner, 0..4).prop_map(Json::from), object]
    });
    vec(nested, 0..3).prop_map(Json::from)
}

fn is_same(found: Value<'_>, written: &Json) -> bool {
    match written {
        Json::Null => found.kind() == Kind::Null,
        Json::Bool(value) => found.read::<bool>().ok() == Some(*value),
        Json::Number(n) if n.is_f64() => found.read::<f64>().ok() == n.as_f64(),
        Json::Number(n) => found.read::<i64>().ok() == n.as_i64(),
        Json::String(text) => found.read::<&str>().ok() == Some(text),
        Json::Array(items) => {
            (found.kind(), found.items().count()) == (Kind::List, items.len())
                && found.items().zip(items).all(|(found, item)| is_same(found, item))
        }
        Json::Object(entries) => {
            (found.kind(), found.items().count()) == (Kind::Object, entries.len())
                && found.fields().zip(entries).all(|(a, b)| a.0 == b.0 && is_same(a.1, b.1))
        }
    }
}

/// A block of klog's does not show whether it had a final newline.
pub fn as_klog_has_it(text: &str) -> &str {
    text.strip_suffix('\n').unwrap_or(text)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_message_key_and_string(message in text(), key in "'?[a-z]{1,3}[ \u{fffd}]?_k", value in text()) {
        for (name, format) in formats() {
            let line = logged(format.clone(), || tracing::info!("{message}"));
            prop_assert_eq!(line.message(), &message, "{:?}", line);

            let event = Random { tree: Tree(&Json::Null), pair: Keyed::new(&key, &value) };
            let line = logged(format, || event.emit());
            let found: &str = line.get(&key).unwrap().read().unwrap();
            match name {
                "klog" => prop_assert!(found == value || found == as_klog_has_it(&value), "{:?}", line),
                _ => prop_assert_eq!(found, &value, "{:?}", line),
            }
        }
    }

    #[test]
    fn any_tree(any in tree(text()), of_words in tree(Just(()).prop_flat_map(|()| "w[a-z]{0,5}"))) {
        for (name, format) in formats() {
            // These two do not escape the keys inside a value, and logrus not even the strings.
            let tree = if matches!(name, "logfmt" | "logrus") { &of_words } else { &any };
            let event = Random { tree: Tree(tree), pair: Keyed::new("z", "end") };
            let line = logged(format, || event.emit());
            prop_assert_eq!(keys(&line), ["tree", "z"], "{:?}", line);
            prop_assert!(is_same(line.get("tree").unwrap(), tree), "{:?} for {}", line, tree);
        }
    }

    #[test]
    fn a_damaged_line_is_still_one_record(tree in tree(text()), cut: prop::sample::Index, junk in text()) {
        for (_, format) in formats() {
            let event = Random { tree: Tree(&tree), pair: Keyed::new("z", "end") };
            let text = logged(format, || event.emit()).text().to_owned();
            let (start, end) = text.split_at(text.floor_char_boundary(1 + cut.index(text.len())));
            let damaged = format!("{start}{}{end}", junk.replace(['\n', '\r', '\0', '\x1b'], ""));
            let records: Vec<_> = Reader::new(damaged.as_bytes()).map(Result::unwrap).collect();
            prop_assert_eq!(records.len(), 1);
            prop_assert_eq!(records[0].text(), damaged);
        }
    }
}
