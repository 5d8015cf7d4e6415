//! What a diff says, and when it does the work.

use crate::{Changed, json_at, rendered};
use logevent::{Diff, Format, LogEvent, Logger, testing};
use serde::ser::Error as _;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};

fn diff(old: Value, new: Value) -> Value {
    rendered(&Diff::new(&old, &new))
}

fn paths(old: Value, new: Value) -> Vec<String> {
    Diff::new(&old, &new).paths().map(str::to_owned).collect()
}

#[test]
fn shows_what_was_changed_added_and_removed_in_key_order() {
    let changes =
        diff(json!({"z": 1, "gone": [1], "same": 0}), json!({"z": 2, "a": {}, "same": 0}));
    assert_eq!(
        changes.to_string(),
        r#"[{"path":"a","new":"{}"},{"path":"gone","old":"[1]"},{"path":"z","old":"1","new":"2"}]"#
    );
}

#[test]
fn null_and_empty_are_values() {
    assert_eq!(
        diff(json!({"a": null, "b": "", "c": null}), json!({"a": "", "b": null})),
        json!([
            {"path": "a", "old": "null", "new": ""},
            {"path": "b", "old": "", "new": "null"},
            {"path": "c", "old": "null"},
        ])
    );
}

#[test]
fn a_change_of_the_whole_value_has_an_empty_path() {
    assert_eq!(rendered(&Diff::new("a", "b")), json!([{"path": "", "old": "a", "new": "b"}]));
    assert_eq!(paths(json!([1, 2]), json!([1, 3])), ["[1]"]);
}

#[test]
fn equal_values_leave_the_field_out() {
    let value = json!({"a": [1, {"b": null}]});
    let same = Diff::new(&value, &value);
    assert!(same.is_empty());
    assert_eq!(crate::lines(|| Changed { diff: &same }.emit()), ["level=info msg=changed"]);
}

#[test]
fn odd_keys_and_names_are_quoted() {
    let object = |n| {
        json!({
            "metadata": {"annotations": {"a.b/c": n, "": n, "q\"\\": n, "*": n, "plain-key": n}},
            "list": [{"name": "a]b", "n": n}, {"name": "example.com/gpu", "n": n}],
        })
    };
    assert_eq!(
        paths(object(1), object(2)),
        [
            r#"list[name="a]b"].n"#,
            r#"list[name=example.com/gpu].n"#,
            r#"metadata.annotations[""]"#,
            r#"metadata.annotations["*"]"#,
            r#"metadata.annotations["a.b/c"]"#,
            r#"metadata.annotations.plain-key"#,
            r#"metadata.annotations["q\"\\"]"#,
        ]
    );
}

#[test]
fn lists_are_matched_by_type_or_name() {
    let (ready, synced) = (json!({"type": "Ready", "status": "False"}), json!({"type": "Synced"}));
    assert_eq!(diff(json!([ready, synced]), json!([synced, ready])), Value::Null);
    assert_eq!(
        diff(
            json!({"conditions": [ready, synced]}),
            json!({"conditions": [{"type": "New"}, {"type": "Ready", "status": "True"}]})
        ),
        json!([
            {"path": "conditions[type=New]", "new": r#"{"type":"New"}"#},
            {"path": "conditions[type=Ready].status", "old": "False", "new": "True"},
            {"path": "conditions[type=Synced]", "old": r#"{"type":"Synced"}"#},
        ])
    );
    let volume = |kind| json!([{"name": "data", "type": kind}]);
    assert_eq!(paths(volume("gp2"), volume("gp3")), ["[name=data].type"]);
}

#[test]
fn a_new_order_is_one_change_after_those_of_the_items() {
    let env = |names: &[&str]| json!({"env": Value::from_iter(names.iter().map(|it| json!({"name": it})))});
    assert_eq!(
        diff(env(&["A", "B", "C"]), env(&["C", "D", "A"])),
        json!([
            {"path": "env[name=B]", "old": r#"{"name":"B"}"#},
            {"path": "env[name=D]", "new": r#"{"name":"D"}"#},
            {"path": "env[*].name", "old": r#"["A","C"]"#, "new": r#"["C","A"]"#},
        ])
    );
    assert_eq!(paths(env(&["A", "C"]), env(&["A", "B", "C"])), ["env[name=B]"]);

    let (old, new) = (env(&["A", "B"]), env(&["B", "A"]));
    for path in ["env[*].name", "env[name=A]", "env[0]"] {
        let rest = Diff::new(&old, &new).ignore(path);
        assert!(rest.paths().all(|it| it != "env[*].name"), "{path}");
    }
}

#[test]
fn only_conditions_have_no_order() {
    let swapped = |key: &str, a: Value, b: Value| paths(json!({key: [a, b]}), json!({key: [b, a]}));
    assert!(swapped("conditions", json!({"type": "A"}), json!({"type": "B"})).is_empty());
    let condition = |kind| json!({"type": kind, "status": "True"});
    assert!(swapped("nodeConditions", condition("A"), condition("B")).is_empty());
    assert_eq!(swapped("filters", json!({"type": "A"}), json!({"type": "B"})), ["filters[*].type"]);
}

#[test]
fn other_lists_are_matched_by_position() {
    let ip = |address| json!({"type": "InternalIP", "address": address});
    assert_eq!(paths(json!([ip(1), ip(2)]), json!([ip(1), ip(3)])), ["[1].address"]);
    assert_eq!(paths(json!([ip(1)]), json!([ip(1), ip(2)])), ["[1]"]);
    assert_eq!(paths(json!([{"name": "a"}, 1]), json!([1, {"name": "a"}])), ["[0]", "[1]"]);
}

#[test]
fn the_order_of_a_hash_map_does_not_matter() {
    let map = |add| (0..40).map(|n| (n, n + add)).collect::<HashMap<u32, u32>>();
    assert!(Diff::new(&map(0), &map(0)).is_empty());
    let text = || rendered(&Diff::new(&vec![map(0)], &vec![map(1), map(2)])).to_string();
    assert_eq!(text(), text());
}

#[test]
fn the_last_value_of_a_repeated_key_counts() {
    #[derive(Serialize)]
    struct Overridden {
        a: u8,
        #[serde(flatten)]
        rest: Value,
    }
    let value = |a, later: u8| Overridden { a, rest: json!({"a": later}) };
    assert_eq!(
        rendered(&Diff::new(&value(1, 2), &value(3, 4))),
        json!([{"path": "a", "old": "2", "new": "4"}])
    );
}

#[test]
fn numbers_are_compared_exactly() {
    assert!(Diff::new(&f64::NAN, &f64::NAN).is_empty());
    assert_eq!(
        rendered(&Diff::new(&[f64::NAN], &[f64::INFINITY])),
        json!([{"path": "[0]", "old": "NaN", "new": "+Inf"}])
    );
    assert!(!Diff::new(&Some(f64::NAN), &None).is_empty());
    assert!(!Diff::new(&u128::MAX, &(u128::MAX - 1)).is_empty());
    assert!(!Diff::new(&i64::MAX, &(i64::MAX - 1)).is_empty());
}

#[test]
fn a_whole_number_equals_its_float_and_no_other() {
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Number {
        Signed(i128),
        Unsigned(u128),
        Float(f64),
    }
    use Number::{Float, Signed, Unsigned};

    let are_equal = |a, b| Diff::new(&[&a], &[&b]).is_empty() && Diff::new(&b, &a).is_empty();
    for n in [0, 2, -2, 1 << 53, 1 << 100, i128::MIN] {
        assert!(are_equal(Signed(n), Float(n as f64)), "{n}");
    }
    assert!(are_equal(Signed(0), Float(-0.0)) && are_equal(Float(0.0), Float(-0.0)));
    assert!(are_equal(Unsigned(1 << 127), Float(2_f64.powi(127))));
    // Each of these rounds to its float.
    for n in [(1 << 53) + 1, u64::MAX.into(), i128::MAX as u128, u128::MAX] {
        assert!(!are_equal(Unsigned(n), Float(n as f64)), "{n}");
    }
    assert!(!are_equal(Signed(2), Float(2.5)) && !are_equal(Float(1e300), Float(f64::INFINITY)));
}

#[test]
fn the_changes_shown_have_a_cap() {
    let (old, new) = (vec![0; 1000], vec![1; 1000]);
    let by_default = rendered(&Diff::new(&old, &new));
    assert_eq!(by_default.as_array().unwrap().len(), 51);
    assert_eq!(by_default[50]["note"], "and 950 other(s)");

    let none_shown = Diff::new(&old, &new).max_changes(0);
    assert_eq!(rendered(&none_shown), json!([{"note": "and 1000 other(s)"}]));
    assert_eq!((none_shown.is_empty(), none_shown.paths().len()), (false, 1000));
    assert_eq!(rendered(&Diff::new(&old, &new).max_changes(usize::MAX))[999]["path"], "[999]");
}

#[test]
fn a_fields_own_cap_counts_all_the_rest() {
    #[derive(LogEvent)]
    struct Capped<'a> {
        #[log(max = 1)]
        diff: Diff<'a, [u8]>,
    }
    let lines = json_at("info", || Capped { diff: Diff::new(&[0; 99], &[1; 99]) }.emit());
    assert_eq!(lines[0]["diff"], json!([{"path": "[0]", "old": "0", "new": "1"}]));
    assert_eq!(lines[0]["diff_others"], 98);
}

#[test]
fn pretty_draws_minus_and_plus_lines() {
    let (old, new) = (json!({"a": null, "b": 1, "c": 1}), json!({"a": "x\n\u{1b}", "c": 2}));
    let diff = &Diff::new(&old, &new).max_changes(2);
    let text = testing::capture(Logger::builder(Format::pretty()), || Changed { diff }.emit());
    insta::assert_snapshot!(text, @r#"
    03:04:05.678 INFO  changed
        diff:
        │ - a: "null"
        │ + a: "x\n\u001b"
        │ - b: "1"
        │ and 1 other(s)
    "#);
}

struct Probe<'a>(u32, &'a Cell<u32>);

impl Serialize for Probe<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.1.update(|reads| reads + 1);
        self.0.serialize(serializer)
    }
}

#[test]
fn a_debug_field_is_read_only_at_debug_and_then_only_once() {
    #[derive(LogEvent)]
    struct Updating<'a> {
        #[log(level = "debug")]
        diff: Diff<'a, Probe<'a>>,
    }
    let reads = Cell::new(0);
    let (old, new) = (Probe(1, &reads), Probe(2, &reads));
    let event = Updating { diff: Diff::new(&old, &new) };

    assert_eq!(json_at("info", || event.emit())[0].get("diff"), None);
    assert_eq!(reads.get(), 0);
    assert_eq!(json_at("debug", || event.emit())[0]["diff"][0]["new"], "2");
    assert!(!event.diff.is_empty() && !event.diff.clone().is_empty());
    assert_eq!(reads.get(), 2);
}

enum Part {
    Fine(u8),
    Fails,
    Panics,
}

impl Serialize for Part {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Fine(n) => n.serialize(serializer),
            Self::Fails => Err(S::Error::custom("lock poisoned")),
            Self::Panics => panic!("on purpose"),
        }
    }
}

#[test]
fn a_part_that_fails_counts_as_changed_and_costs_only_itself() {
    let value = |n| BTreeMap::from([("bad", Part::Fails), ("good", Part::Fine(n))]);
    assert_eq!(
        rendered(&Diff::new(&value(1), &value(2))),
        json!([
            {"path": "bad", "old": "[error: lock poisoned]", "new": "[error: lock poisoned]"},
            {"path": "good", "old": "1", "new": "2"},
        ])
    );
    assert!(!Diff::new(&value(1), &value(1)).is_empty());
    assert!(Diff::new(&value(1), &value(1)).ignore("bad").is_empty());
    assert!(Diff::new("[error: only text]", "[error: only text]").is_empty());
}

#[test]
fn a_panic_does_not_reach_the_caller() {
    let diff = Diff::new(&Part::Panics, &Part::Panics);
    assert!(!diff.is_empty());
    assert_eq!(rendered(&diff)[0]["old"], "[error: panicked]");
}

#[test]
fn deep_values_are_never_taken_for_equal_unseen() {
    let nested = |depth, leaf| (0..depth).fold(json!(leaf), |inner, _| json!({"a": inner}));
    assert_eq!(paths(nested(100, 1), nested(100, 2)), [["a"; 100].join(".")]);
    assert!(paths(nested(100, 1), nested(100, 1)).is_empty());
    assert_eq!(diff(nested(200, 1), nested(200, 2))[0]["old"], "[nested too deeply]");
}

#[test]
fn large_values_are_compared_to_their_end() {
    let text = |size: usize, last| "x".repeat(size) + last;
    assert!(!Diff::new(&text(3 << 20, "a"), &text(3 << 20, "b")).is_empty());
    assert!(Diff::new(&text(3 << 20, "a"), &text(3 << 20, "a")).is_empty());
    let too_large = rendered(&Diff::new(&text(33 << 20, "a"), &text(33 << 20, "b")));
    assert_eq!(too_large[0]["new"], "[error: too large to compare]");
}

#[test]
fn a_diff_can_be_held_across_an_await() {
    fn shareable<T: Send + Sync>(_: &T) {}
    fn shortened<'a>(diff: Diff<'static, str>) -> Diff<'a, str> {
        diff
    }
    let diff = shortened(Diff::new("a", "b"));
    shareable(&diff);
    assert_eq!(format!("{diff:?}"), r#"Diff [""]"#);
}
