//! `logevent reconciles`

use crate::*;
use serde_json::json;

fn summary(log: &str) -> Json {
    run(&["reconciles", "--output", "json"], log).json()
}

fn history(log: &str, object: &str) -> Json {
    run(&["reconciles", "--object", object, "--output", "json"], log).json()
}

#[test]
fn an_operators_log() {
    let reports = [&["reconciles"][..], &["reconciles", "--object", "shop/web"]];
    insta::assert_snapshot!(reports.map(|args| run(args, SAMPLE).passed()).concat());
}

#[test]
fn the_figures_are_those_of_the_lines() {
    let controller = &summary(SAMPLE)["controllers"][0];
    let [ended, failed] = ["Reconciled", "Reconciler error"].map(|it| SAMPLE.matches(it).count());
    assert_eq!(
        (&controller["reconciles"], &controller["failures"]),
        (&json!(ended + failed), &json!(failed))
    );
    let buckets = controller["durations"]["histogram"].as_array().unwrap().iter();
    assert_eq!(buckets.filter_map(|it| it["count"].as_u64()).sum::<u64>(), (ended + failed) as u64);
    assert_eq!(controller["looping"][0]["object"], "shop/cart");
    assert_eq!(summary(SAMPLE)["notes"], json!([]));

    let first = json!({
        "id": "9d0253b9-35e1-4340-a527-a39303774d96",
        "controller": "greeter",
        "object": "shop/web",
        "start": "2026-12-26T09:52:42.600Z",
        "causes": [{ "cause": "self apply (new generation)", "object": null, "count": 1 }],
        "duration_seconds": 0.063219,
        "stuck_for_seconds": null,
        "outcome": "failed",
        "error": "cannot read the Secret: secrets \"signature\" not found",
        "again_after_seconds": 5.0,
        "warned_slow": false,
        "warned_loop": false,
    });
    assert_eq!(history(SAMPLE, "web")["reconciles"][0], first);
}

#[test]
fn every_format_gives_the_same_figures() {
    for (name, _) in formats() {
        let converted = run(&["view", "--format", name], SAMPLE).passed();
        assert_eq!(summary(&converted), summary(SAMPLE), "{name}");
    }
}

/// A line of controller-runtime's, `seconds` into the log.
fn go(seconds: f64, message: &str, name: &str, id: &str) -> String {
    let (ts, level) = (1.7e9 + seconds, if message.ends_with("error") { "error" } else { "info" });
    let keys =
        format!(r#""controller":"pods","namespace":"shop","name":"{name}","reconcileID":"{id}""#);
    format!("{{\"level\":\"{level}\",\"ts\":{ts},\"msg\":\"{message}\",{keys}}}\n")
}

#[test]
fn a_go_log_shows_what_it_can_and_says_what_it_lacks() {
    let log = [
        go(0.0, "Reconciling", "a", "1"),
        go(0.5, "Reconciling", "b", "2"),
        go(2.0, "Reconcile successful", "a", "1"),
        go(0.75, "Reconciler error", "b", "2"),
        go(3.0, "deleting", "a", "3"),
    ];
    insta::assert_snapshot!(run(&["reconciles"], log.concat()).passed());
    let of_a = history(&log.concat(), "shop/a");
    let each = |key| of_a["reconciles"].as_array().unwrap().iter().map(move |it| it[key].clone());
    assert_eq!(Json::from_iter(each("outcome")), json!(["ok", "unknown"]));
    assert_eq!(Json::from_iter(each("duration_seconds")), json!([2.0, null]));
}

#[test]
fn an_object_loops_at_twenty_reconciles_in_a_minute() {
    let looping = |gap: f64| {
        let log: String =
            (0..20).map(|n| go(f64::from(n) * gap, "m", "a", &n.to_string())).collect();
        summary(&log)["controllers"][0]["looping"].as_array().unwrap().len()
    };
    assert_eq!((looping(3.0), looping(4.0)), (1, 0));
}

#[test]
fn a_reconcile_is_stuck_until_a_line_ends_it_or_the_next_one_starts() {
    let slow = |seconds: f64| {
        let facts = format!(r#","causes":[{{"via":"requeue"}}],"duration":{seconds}}}"#);
        go(seconds, "Reconcile is slow", "a", "1").replace('}', &facts)
    };
    let log = slow(60.0) + &slow(120.0);
    let report = run(&["reconciles"], &log).passed();
    assert!(report.contains("stuck   2m0s  shop/a, with no end in the log"), "{report}");
    let report = run(&["reconciles", "--object", "a"], &log).passed();
    let row = "2023-11-14T22:13:20.000Z  1   over 2m0s  requeue  unknown, slow";
    assert!(report.contains(row), "{report}");

    for later in [go(130.0, "Reconciled", "a", "1"), go(130.0, "Reconciling", "a", "2")] {
        assert_eq!(summary(&(log.clone() + &later))["controllers"][0]["stuck"], json!([]));
    }
}

#[test]
fn the_note_on_missing_successes_is_about_the_whole_log() {
    let is_noted = |log: &str| history(log, "a")["notes"].to_string().contains("no `Reconciled`");
    let failure = go(0.0, "Reconciler error", "a", "1");
    assert!(is_noted(&failure));
    assert!(!is_noted(&(failure + &go(1.0, "Reconciled", "b", "2"))));
}

#[test]
fn a_report_of_nothing_says_why() {
    assert!(run(&["reconciles"], "level=info msg=m").passed().contains("has no reconciles"));
    let report = run(&["reconciles", "--object", "other/web"], SAMPLE).passed();
    assert_eq!(report, "note: The log has no reconcile of other/web.\n");
}

#[test]
fn names_from_the_log_stay_text() {
    let log =
        go(0.0, "Reconciler error", r"\u001b[2J\u009b", r"\u001b[2J").replace("pods", r"\u001b[2J");
    for flags in [&[][..], &["--object", "\x1b[2J\u{9b}"], &["--output", "json"]] {
        let report = run(&[&["reconciles", "--color", "always"], flags].concat(), &log).passed();
        assert!(!report.contains("\x1b[2J") && !report.contains('\u{9b}'), "{report:?}");
        assert!(report.contains(r"\u001b[2J"), "{report:?}");
    }
}

#[test]
fn the_minute_of_a_loop_slides() {
    let times = [0].into_iter().chain(50..70);
    let log: String = times.map(|n| go(n.into(), "m", "a", &n.to_string())).collect();
    assert_eq!(summary(&log)["controllers"][0]["looping"][0]["most_in_a_minute"], 20);
}

#[test]
fn other_frameworks_give_their_objects_outcomes_and_errors() {
    let knative =
        r#""knative.dev/controller":"c","knative.dev/key":"shop/a","knative.dev/traceid""#;
    let old = r#""logger":"controller.c","reconciler kind":"A","name":"a","namespace":"shop""#;
    let older = r#""controller":"c","request":"shop/a""#;
    let line = |message: &str, keys: &str| {
        format!("{{\"level\":\"info\",\"msg\":\"{message}\",{keys}}}\n")
    };
    for log in [
        line("Reconcile error", &format!(r#"{knative}:"1","error":"no""#))
            + &line(
                "Requeuing key shop/a (by request) after 1m0s (depth: 0)",
                &format!(r#"{knative}:"2""#),
            ),
        line("working", old)
            + &line("Reconciler error", &format!(r#"{old},"error":"no""#))
            + &line("Reconcile done, requeueing after 1m0s", old),
        line("Reconciler error", &format!(r#"{older},"err":"no""#))
            + &line("Successfully Reconciled", &format!(r#"{older},"requeueAfter":"1m0s""#)),
    ] {
        let report = history(&log, "shop/a");
        let found = report["reconciles"].as_array().unwrap().iter();
        let found = found.map(|it| json!([it["outcome"], it["error"], it["again_after_seconds"]]));
        assert_eq!(
            Json::from_iter(found),
            json!([["failed", "no", null], ["ok", null, 60.0]]),
            "{log}"
        );
        assert_eq!(summary(&log)["controllers"][0]["reconciles"], 2);
    }
}

#[test]
fn an_error_with_no_outcome_is_not_summed_up_as_no_failure() {
    let report = run(&["reconciles"], go(0.0, "apply error", "a", "1")).passed();
    assert!(
        report.starts_with("pods: 1 reconcile of 1 object, 1 with an error and no known outcome\n")
    );
    assert!(report.contains("apply error") && !report.contains("0 failed"), "{report}");
}

#[test]
fn one_long_cell_widens_only_its_own_row() {
    let log = go(0.0, "Reconciled", "a", &"x".repeat(5000)) + &go(1.0, "Reconciled", "a", "2");
    let report = run(&["reconciles", "--object", "a"], log).passed();
    assert_eq!(report.lines().filter(|row| row.len() > 200).count(), 1);
}
