//! Large contracts, whose events share one message.

use logevent::Catalog;
use serde_json::{Value, json};

/// Many events have the same keys, and the rest differ in a few.
fn catalog(events: usize, path: impl Fn(usize) -> String, appended: &[&str]) -> Catalog {
    let event = |n: usize| {
        let own = (0..4).map(|at| format!("k{}", (n + at) % 50));
        let keys = own.chain(appended.iter().map(|&key| key.to_owned()));
        let fields = keys.map(|key| json!({ "key": key, "type": "string", "present": "always" }));
        json!({ "path": path(n), "message": "", "level": "info", "fields": Value::from_iter(fields) })
    };
    let events = Value::from_iter((0..events).map(event));
    let file = json!({ "format_version": 1, "events": events, "contexts": [] });
    Catalog::from_json(&file.to_string()).unwrap()
}

/// The path of each event in the new release, the keys that it gains, and the rules that it trips.
type Release = (fn(usize) -> String, &'static [&'static str], &'static [&'static str]);

const RELEASES: [Release; 6] = [
    (|n| format!("app::E{n}"), &[], &[]),
    (|n| format!("app::E{n}"), &["z"], &["key-appended"]),
    (|n| format!("app::moved::E{n}"), &[], &["rust-name-changed"]),
    (|n| format!("app::moved::E{n}"), &["z"], &["rust-name-changed", "key-appended"]),
    (|n| format!("app::R{}", n * 7), &["z"], &["rust-name-changed", "key-appended"]),
    (|_| "app::Shared".to_owned(), &["z"], &["rust-name-changed", "key-appended"]),
];

#[test]
fn each_event_finds_its_successor_and_the_work_grows_with_their_number() {
    for (path, appended, rules) in RELEASES {
        let [few, many] = [250, 1000].map(|events| {
            let old = catalog(events, |n| format!("app::E{n}"), &[]);
            let new = catalog(events, path, appended);
            let mut changes = Vec::new();
            let work = allocation_counter::measure(|| changes = new.changes_since(&old));
            assert!(changes.iter().map(|it| it.rule()).eq(rules.repeat(events)), "{}", path(1));
            work.bytes_total
        });
        assert!(many < 5 * few, "{}: {few} bytes, and then {many}", path(1));
    }
}

#[test]
fn one_break_among_many_is_found() {
    let old = catalog(300, |n| format!("app::E{n}"), &[]);
    let moved = old.to_json().replace("app::", "app::moved::");
    let new = Catalog::from_json(&moved.replacen("always", "sometimes", 1)).unwrap();
    let mut changes = new.changes_since(&old);
    changes.retain(|change| change.is_breaking());
    assert_eq!(Vec::from_iter(changes.iter().map(|it| it.rule())), ["key-made-optional"]);
}
