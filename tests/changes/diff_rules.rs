//! Ignored and redacted paths.

use crate::rendered;
use logevent::Diff;
use serde_json::{Value, json};

fn object(n: u8) -> Value {
    json!({
        "conditions": [{"type": "Ready", "at": n}, {"type": "Synced", "at": n}],
        "meta": {"a.b/c": n, "version": n, "versions": n},
        "ports": [{"port": 80, "hits": n}, {"port": 443, "hits": n}],
    })
}

/// The paths that change unless `pattern` is ignored.
fn ignored_by(pattern: &str) -> Vec<String> {
    let (old, new) = (object(1), object(2));
    let (all, rest) = (Diff::new(&old, &new), Diff::new(&old, &new).ignore(pattern));
    all.paths().filter(|path| rest.paths().all(|it| it != *path)).map(str::to_owned).collect()
}

#[test]
fn a_path_covers_whole_steps_and_all_below_them() {
    assert_eq!(ignored_by("meta.version"), ["meta.version"]);
    assert_eq!(ignored_by(r#".meta["version"]"#), ["meta.version"]);
    assert_eq!(ignored_by(r#"meta["a.b/c"]"#), [r#"meta["a.b/c"]"#]);
    assert_eq!(ignored_by("*.versions"), ["meta.versions"]);
    assert_eq!(ignored_by("ports"), ["ports[0].hits", "ports[1].hits"]);
    assert_eq!(ignored_by("ports[1]"), ["ports[1].hits"]);
    assert_eq!(ignored_by("ports[port=443].hits"), ["ports[1].hits"]);
    assert_eq!(ignored_by("conditions[type=Ready]"), ["conditions[type=Ready].at"]);
    assert_eq!(ignored_by("conditions[*].at").len(), 2);
    assert!(ignored_by("version").is_empty());
}

#[test]
fn a_rule_counts_after_the_diff_was_read_and_however_many_there_are() {
    let (old, new) = ([0; 20], [1; 20]);
    let patterns: Vec<_> = (1..20).map(|index| format!("[{index}]")).collect();
    let diff = Diff::new(&old, &new);
    assert_eq!(diff.paths().len(), 20);
    assert!(patterns.iter().fold(diff, |diff, path| diff.ignore(path)).paths().eq(["[0]"]));
}

#[test]
fn what_is_added_only_to_hold_an_ignored_path_is_no_change() {
    let (old, new) = (json!({}), json!({"notes": {"seen": 1}}));
    assert!(Diff::new(&old, &new).ignore("notes.seen").is_empty());
    let more = json!({"notes": {"seen": 1, "owner": "a"}});
    assert_eq!(
        rendered(&Diff::new(&old, &more).ignore("notes.seen")),
        json!([{"path": "notes", "new": r#"{"owner":"a"}"#}])
    );
}

#[test]
fn nor_is_it_a_change_from_null() {
    let null = json!({"sync": null});
    for (held, path) in [
        (json!({"sync": {"at": 1}}), "sync.at"),
        (json!({"sync": {"last": {"at": 1}}}), "sync.last.at"),
        (json!({"sync": [{"at": 1}, {"at": 2}]}), "sync[*].at"),
    ] {
        assert!(Diff::new(&null, &held).ignore(path).is_empty(), "{path}");
        assert!(Diff::new(&held, &null).ignore(path).redact("sync").is_empty(), "{path}");
    }
    for other in [json!({"sync": {}}), json!({"sync": {"at": 1, "by": "a"}}), json!({"sync": 0})] {
        assert!(!Diff::new(&null, &other).ignore("sync.at").is_empty(), "{other}");
    }
}

#[test]
fn what_was_added_shows_no_object_that_only_held_ignored_keys() {
    let new = json!({"status": {"sync": {"at": 1}, "ready": true}});
    let diff = rendered(&Diff::new(&json!({}), &new).ignore("status.sync.at"));
    assert_eq!(diff[0]["new"], r#"{"ready":true}"#);
}

#[test]
fn an_item_is_selected_by_the_value_of_its_number() {
    let ports = |hits| json!([{"port": 443.0, "hits": hits}]);
    assert!(Diff::new(&ports(1), &ports(2)).ignore("[port=443].hits").is_empty());
}

#[test]
fn a_redacted_path_covers_each_dotted_key_that_it_could_mean() {
    let is_hidden = |path, new: Value| {
        let added = rendered(&Diff::new(&json!({}), &new).redact(path)).to_string();
        !added.contains("hunter")
    };
    assert!(is_hidden(
        "data.tls.key",
        json!({"data": {"tls.key": "hunter", "tls": {"key": "hunter"}}})
    ));
    assert!(is_hidden("a.b.c.d", json!({"a.b": {"c.d": "hunter"}, "a.b.c.d": ["hunter"]})));
    assert!(is_hidden("*.password", json!({"db.password": "hunter"})));
    assert!(is_hidden("db.users[0]", json!({"db.users": ["hunter"]})));
    assert!(is_hidden(".dockerconfigjson", json!({".dockerconfigjson": "hunter"})));
    for (path, key) in [("tls.key", "tls.keys"), ("tls.key", "tls.crt"), ("tls", "tls.key")] {
        assert!(!is_hidden(path, json!({key: "hunter"})), "{path} and {key}");
    }
    assert!(!is_hidden(r#"["tls"]["key"]"#, json!({"tls.key": "hunter"})));
    assert!(!Diff::new(&json!({}), &json!({"tls.key": 1})).ignore("tls.key").is_empty());
}

#[test]
fn a_first_status_that_holds_only_ignored_paths_is_still_a_change() {
    let new = Some(json!({"seen": 1}));
    assert!(!Diff::new(&None, &new).ignore("seen").is_empty());
}

#[test]
fn a_redacted_value_shows_one_change_and_nothing_from_inside() {
    let login = |user: &str| json!({"login": {user: [{"name": user}], "same": 1}});
    assert_eq!(
        rendered(&Diff::new(&login("ann"), &login("bob")).redact("login")),
        json!([{"path": "login", "old": "[redacted]", "new": "[redacted]"}])
    );
    assert!(Diff::new(&login("ann"), &login("ann")).redact("login").is_empty());
}

#[test]
fn redaction_holds_inside_what_was_added() {
    let new = json!({"env": [{"name": "TOKEN", "value": "t"}, {"name": "MODE", "value": "m"}]});
    assert_eq!(
        rendered(&Diff::new(&json!({}), &new).redact("env[name=TOKEN].value"))[0]["new"],
        r#"[{"name":"TOKEN","value":"[redacted]"},{"name":"MODE","value":"m"}]"#
    );
}

#[test]
fn redaction_by_name_holds_when_names_repeat() {
    let env = |value| json!([{"name": "TOKEN", "value": 0}, {"name": "TOKEN", "value": value}]);
    assert_eq!(
        rendered(&Diff::new(&env(1), &env(2)).redact("[name=TOKEN].value")),
        json!([{"path": "[1].value", "old": "[redacted]", "new": "[redacted]"}])
    );
}

#[test]
fn a_redacted_name_stays_out_of_the_path() {
    let users = |age| json!([{"name": "ann", "age": age}]);
    assert!(Diff::new(&users(1), &users(2)).redact("[*].name").paths().eq(["[0].age"]));
}

#[test]
fn a_malformed_path_is_reported_and_ignores_nothing() {
    let (old, new) = (json!({"a": 1}), json!({"a": 2}));
    for (path, problem) in [
        ("a[0", "a `]` is missing"),
        ("a..b", "a key is missing"),
        ("a[0]b", "expected `.` or `[` after `]`"),
        ("a[\"b]", "a closing quote is missing"),
        ("a.b/c", "a key with special characters goes in brackets and quotes"),
        ("a['b']", "brackets hold a number, `*`, `field=value` or a key in double quotes"),
    ] {
        assert_eq!(
            rendered(&Diff::new(&old, &new).ignore(path).max_changes(1)),
            json!([
                {"note": format!("[error: bad path `{path}`: {problem}]")},
                {"path": "a", "old": "1", "new": "2"},
            ])
        );
    }
}

#[test]
fn a_malformed_path_redacts_everything() {
    let (old, new) = (json!({"a": 1}), json!({"a": 2}));
    assert_eq!(
        rendered(&Diff::new(&old, &new).redact("a["))[1],
        json!({"path": "", "old": "[redacted]", "new": "[redacted]"})
    );
}
