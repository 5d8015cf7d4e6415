//! Each key of a diff keeps one type, so that a search index takes it.

use crate::json_at;
use logevent::{Catalog, Diff, Format, LogEvent, Logger, testing};
use serde_json::{Value, json};

#[derive(LogEvent)]
struct Indexable<'a> {
    diff: &'a Diff<'a, Value>,
}

fn text(diff: &Diff<'_, Value>) -> Value {
    json_at("info", || Indexable { diff }.emit())[0]["diff"].take()
}

#[test]
fn both_sides_are_always_text() {
    let old = json!({"a": 1, "b": null, "c": "x", "d": [true], "same": 2});
    let new = json!({"a": 0.5, "b": {"port": "80"}, "c": "", "e": false, "same": 2.0});
    assert_eq!(
        text(&Diff::new(&old, &new)),
        json!([
            {"path": "a", "old": "1", "new": "0.5"},
            {"path": "b", "old": "null", "new": r#"{"port":"80"}"#},
            {"path": "c", "old": "x", "new": ""},
            {"path": "d", "old": "[true]"},
            {"path": "e", "new": "false"},
        ])
    );
    assert_eq!(text(&Diff::new(&old, &old)), Value::Null);
}

#[test]
fn sides_that_differ_never_read_alike() {
    assert_eq!(
        text(&Diff::new(&json!([80, "null"]), &json!(["80", null]))),
        json!([
            {"path": "[0]", "old": "80", "new": "\"80\""},
            {"path": "[1]", "old": "\"null\"", "new": "null"},
        ])
    );
}

#[test]
fn a_redacted_value_does_not_show_its_type() {
    let secret = |word: Value| json!({"kind": "Secret", "data": {"word": word}});
    assert_eq!(
        text(&Diff::new(&secret(json!("a")), &secret(json!(1)))),
        json!([{"path": "data.word", "old": "[redacted]", "new": "[redacted]"}])
    );
}

#[test]
fn every_item_is_an_object() {
    let (old, new) = (json!([0, 0, 0]), json!([1, 1, 1]));
    let diff = Diff::new(&old, &new).ignore("[").max_changes(1);
    assert_eq!(
        text(&diff),
        json!([
            {"note": "[error: bad path `[`: a `]` is missing]"},
            {"path": "[0]", "old": "0", "new": "1"},
            {"note": "and 2 other(s)"},
        ])
    );
    let event = Indexable { diff: &diff };
    insta::assert_snapshot!(testing::capture(Logger::builder(Format::pretty()), || event.emit()), @r#"
    03:04:05.678 INFO  indexable
        diff:
        │ [error: bad path `[`: a `]` is missing]
        │ - [0]: "0"
        │ + [0]: "1"
        │ and 2 other(s)
    "#);
}

#[test]
fn a_field_can_count_the_rest_apart() {
    #[derive(LogEvent)]
    struct Held<'a> {
        #[log(max = 1, others = "more")]
        diff: Diff<'a, [u8]>,
    }
    let line = &json_at("info", || Held { diff: Diff::new(&[0; 3], &[1; 3]) }.emit())[0];
    assert_eq!(line["diff"], json!([{"path": "[0]", "old": "0", "new": "1"}]));
    assert_eq!(line["more"], 2);
}

#[test]
fn the_mapping_makes_its_keys_searchable() {
    let catalog = Catalog::current().filter(|entry| entry.path().ends_with("::Indexable"));
    let mapping = catalog.to_index_mapping(&Format::json()).unwrap();
    let mapping: Value = serde_json::from_str(&mapping).unwrap();
    for key in ["path", "old", "new", "note"] {
        assert_eq!(mapping["mappings"]["properties"]["diff"]["properties"][key]["type"], "keyword");
    }
}
