//! A Secret's values are in no diff.

use crate::{Changed, rendered, under};
use logevent::{Diff, LogEvent, Logger, testing};
use logevent_tests::{Shared, formats};
use serde_json::{Value, json};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn secret(password: &str) -> Value {
    json!({
        "data": {"password": password},
        "stringData": {"tls.key": password},
        "kind": "Secret",
        "metadata": {"annotations": {LAST_APPLIED: password}},
    })
}

/// A Secret with its data in a deploy tool's annotation.
fn copied(password: &str) -> Value {
    json!({"kind": "Secret", "metadata": {"annotations": {"kapp.k14s.io/original": password}}})
}

fn without(key: &str, mut object: Value) -> Value {
    object.as_object_mut().unwrap().remove(key);
    object
}

/// Every way in which the diff can be written.
fn every_output(diff: &Diff<'_, Value>) -> Vec<String> {
    let event = Changed { diff };
    let stock = Shared::default();
    let out = stock.clone();
    under(tracing_subscriber::fmt().with_writer(move || out.clone()).finish(), || event.emit());
    formats()
        .map(|(_, format)| testing::capture(Logger::builder(format), || event.emit()))
        .chain([stock.text(), serde_json::to_string(&event.as_serialize()).unwrap()])
        .collect()
}

#[test]
fn the_paths_show_and_the_values_do_not() {
    let hidden = |path: &str| json!({"path": path, "old": "[redacted]", "new": "[redacted]"});
    assert_eq!(
        rendered(&Diff::new(&secret("a"), &secret("b"))),
        json!([
            hidden("data.password"),
            hidden(&format!("metadata.annotations[\"{LAST_APPLIED}\"]")),
            hidden("stringData[\"tls.key\"]"),
        ])
    );
    assert!(Diff::new(&secret("a"), &secret("a")).is_empty());
}

#[test]
fn a_whole_data_map_shows_its_keys() {
    assert_eq!(
        rendered(&Diff::new(&without("data", secret("a")), &secret("a"))),
        json!([{"path": "data", "new": r#"{"password":"[redacted]"}"#}])
    );
}

#[test]
fn no_pair_of_shapes_lets_a_value_out() {
    let shapes = |password: &str| {
        let it = || secret(password);
        [
            Value::Null,
            json!("text"),
            json!({}),
            json!([]),
            it(),
            without("data", it()),
            without("metadata", it()),
            json!({"kind": "Secret", "data": null}),
            json!({"kind": "Secret", "data": password, "stringData": [{"name": password}]}),
            json!({"kind": "Secret", "data": {"password": {password: [password]}}}),
            json!([it()]),
            json!([1, {"object": it()}]),
            json!([{"type": "ADDED", "object": it()}]),
            json!({"kind": "List", "items": [it(), it()]}),
            json!({"kind": "SecretList", "items": [without("kind", it())]}),
            json!({"kind": "Pod", "metadata": {"annotations": {LAST_APPLIED: password}}}),
            json!({LAST_APPLIED: password}),
            copied(password),
            json!({"kind": "Secret", "metadata": {"annotations": [password]}}),
            json!({"kind": "SecretList", "items": [without("kind", copied(password))]}),
        ]
    };
    let mut redactions = 0;
    for old in &shapes("hunter1") {
        for new in &shapes("hunter2") {
            let diff = Diff::new(old, new);
            for output in every_output(&diff).into_iter().chain([format!("{diff:?}")]) {
                assert!(!output.contains("hunter"), "{old} to {new}: {output}");
                redactions += usize::from(output.contains("[redacted]"));
            }
        }
    }
    assert!(redactions > 2250, "only {redactions} outputs had anything to hide");
}

#[test]
fn one_side_with_the_kind_is_enough() {
    let (typed, bare) = (secret("hunter1"), json!({"data": {"password": "x", "gone": "hunter2"}}));
    for diff in [Diff::new(&typed, &bare), Diff::new(&bare, &typed).ignore("kind")] {
        let text = rendered(&diff).to_string();
        assert!(text.contains("data.gone") && !text.contains("hunter"), "{text}");
    }
}

#[test]
fn an_annotation_of_a_secret_shows_its_path_alone() {
    let path = r#"metadata.annotations["kapp.k14s.io/original"]"#;
    for new in [copied("b"), without("kind", copied("b"))] {
        assert_eq!(
            rendered(&Diff::new(&copied("a"), &new).ignore("kind")),
            json!([{"path": path, "old": "[redacted]", "new": "[redacted]"}])
        );
    }
    let [old, new] = ["a", "b"].map(|word| without("kind", copied(word)));
    assert_eq!(rendered(&Diff::new(&old, &new)), json!([{"path": path, "old": "a", "new": "b"}]));
}

#[test]
fn other_kinds_show_their_data() {
    let map = |mode| json!({"kind": "ConfigMap", "data": {"mode": mode}});
    assert_eq!(
        rendered(&Diff::new(&map("a"), &map("b"))),
        json!([{"path": "data.mode", "old": "a", "new": "b"}])
    );
}

#[test]
fn a_secret_is_found_inside_raw_json() {
    let raw = |password| [serde_json::value::to_raw_value(&secret(password)).unwrap()];
    let (old, new) = (raw("hunter2"), raw("hunter3"));
    let text = rendered(&Diff::new(&old, &new)).to_string();
    assert!(text.contains("[0].data.password") && !text.contains("hunter"), "{text}");
}
