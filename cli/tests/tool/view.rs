//! `logevent view`

use crate::*;
use logevent::{Diff, KRef, LogContext, LogEvent, LogValue};
use serde_json::json;
use std::time::Duration;

#[derive(LogContext)]
struct Reconcile<'a> {
    controller: &'a str,
    #[log(rename = "reconcileID")]
    id: &'a str,
}

#[derive(LogEvent)]
#[log(level = "error", message = "Sync failed")]
struct SyncFailed<'a> {
    pod: KRef<'a>,
    #[log(rename = "worker count")]
    workers: u64,
    ratio: f64,
    retry: Duration,
    offerings: &'a [Offering<'a>],
    #[log(keep_empty)]
    note: &'a str,
    #[log(rename = "message")]
    lines: &'a str,
    #[log(error, display)]
    error: &'a str,
}

#[derive(LogValue)]
struct Offering<'a> {
    spot: bool,
    zone: &'a str,
}

#[derive(LogEvent)]
struct Changed<'a> {
    diff: Diff<'a, Json>,
}

fn events() {
    let (old, new) =
        (json!({ "size": 1, "zone": "a", "zones": 1 }), json!({ "ready": true, "size": 2 }));
    Reconcile { controller: "pods", id: "4daea5c8" }.span().in_scope(|| {
        SyncFailed {
            pod: KRef::namespaced("shop", "web-0"),
            workers: u64::MAX,
            ratio: 0.25,
            retry: Duration::from_secs(90),
            offerings: &[Offering { spot: true, zone: "a" }],
            note: "",
            lines: "one\ntwo",
            error: "timed \"out\"",
        }
        .emit();
        Changed { diff: Diff::new(&old, &new).max_changes(3) }.emit();
    });
    tracing::info!(target: "other", n = -1, "plain");
}

fn written(format: Format) -> String {
    testing::capture(logger(format).name("app").caller(true), events)
}

#[test]
fn a_json_log_looks_as_pretty_would_have_written_it() {
    for format in [Format::json(), Format::karpenter(), Format::kube_json()] {
        let expected = format!("2026-01-02 {}", written(Format::pretty()));
        assert_eq!(run(&["view"], written(format)).passed(), expected);
    }
}

#[test]
fn every_format_has_its_diff_drawn() {
    for (name, format) in formats() {
        // logrus does not say whether a value is text.
        let shown = run(&["view"], written(format)).passed().replace('"', "");
        let diff =
            "diff:\n    │ + ready: true\n    │ - size: 1\n    │ + size: 2\n    │ - zone: a\n";
        assert!(shown.contains(diff), "{name}: {shown}");
        assert!(shown.contains(" ERROR Sync failed ") && shown.contains(" pod=shop/web-0"));
    }
}

#[test]
fn colour_marks_the_level_the_context_and_the_sides_of_a_diff() {
    let shown = run(&["view", "--color", "always"], written(Format::json())).passed();
    for painted in
        ["[31mERROR", "[2mreconcileID", "[36mpod", "[31m- size: \"1\"", "[32m+ size: \"2\""]
    {
        assert!(shown.contains(&format!("\x1b{painted}\x1b[0m")), "{painted} in {shown:?}");
    }
}

#[test]
fn a_conversion_gives_what_that_format_writes() {
    // klog has a process id, and the other three have a duration as a number.
    for name in ["karpenter", "kube-json", "logfmt", "logrus"] {
        let converted = run(&["view", "--format", name], written(Format::json())).passed();
        assert_eq!(converted, written(name.parse().unwrap()), "{name}");
    }
    let klog = run(&["view", "--format", "KLOG"], written(Format::json())).passed();
    assert_eq!(klog, written(Format::klog()));
}

#[test]
fn a_lines_own_format_changes_no_byte() {
    for (name, format) in formats() {
        let is_text = matches!(name, "klog" | "logrus" | "logfmt");
        let log = written(format) + if is_text { "panic: \x1b[2Joh no\n" } else { "" };
        assert_eq!(run(&["view", "--format", name], &log).passed(), log, "{name}");
    }
    let odd =
        b"{ \"level\":\"dpanic\", \"ts\":1.0, \"msg\":\"\\u0041 caf\xe9\",\"n\":1.10,\"n\":2}\n";
    let file = Saved::new(odd);
    assert_eq!(logevent(&["view", "--format", "zap", file.path()]).output().unwrap().stdout, odd);
}

#[test]
fn a_conversion_keeps_nulls_empty_values_and_digits() {
    let big = "1".repeat(50);
    let fields = format!(
        r#""a":null,"b":[],"c":{{}},"d":"","e":{big},"f":1e400,"g":0.10000000000000000001"#
    );
    let line = format!(r#"{{"level":"info","ts":1,"msg":"m",{fields}}}"#);
    let expected = format!(
        r#""a":null,"b":[],"c":{{}},"d":"","e":"{big}","f":"1e400","g":"0.10000000000000000001"}}"#
    );
    let converted = run(&["view", "--format", "json"], line).passed();
    assert!(converted.trim_end().ends_with(&expected), "{converted}");
}

#[test]
fn a_log_cannot_send_codes() {
    let code = r"\u001b]0;x\u0007\u009b\r";
    let line = r#"{"level":"info","ts":1,"logger":"@","caller":"@.go:1","msg":"@\n@","@":["@",{"@":"@"}],
        "r":{"name":"@"},"d":[{"path":"@","old":"@"},"@"],"error":"@\n@"}"#;
    let log =
        line.replace("\n", "").replace('@', code) + "\n[pod/\x1b[2J/app] text \x1b[2J\u{9b}\r.\n";
    let shown = run(&["view"], log).passed();
    assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
    assert!(shown.ends_with("[pod/\\u001b[2J/app] text \\u001b[2J\\u009b\\r.\n"), "{shown}");
}

#[test]
fn a_pods_prefix_is_shown_to_a_person_and_not_to_a_parser() {
    let log = "[pod/web-0/app] 2025-03-07T09:05:02.123456789Z level=info msg=m\n";
    assert_eq!(run(&["view"], log).passed(), "[pod/web-0/app] 2025-03-07 09:05:02.123 INFO  m\n");
    assert_eq!(run(&["view", "--format", "logfmt"], log).passed(), "level=info msg=m\n");
    assert_eq!(run(&["view"], "level=info msg=m").passed(), "--:--:--.--- INFO  m\n");
}

#[test]
fn a_line_with_too_many_keys_to_convert_stays_as_it_is() {
    let line =
        (0..50_000).fold("level=info msg=m".to_owned(), |line, n| line + &format!(" k{n}=1"));
    assert_eq!(run(&["view"], &line).passed(), line + "\n");
}

const MIXED: &str = r#"{"level":"debug","ts":1,"logger":"app.nodes","msg":"a","name":"web"}
{"level":"debug","ts":1,"logger":"app.kube_runtime::watcher","msg":"b","name":"web-2"}
{"ts":1,"msg":"c","v":2,"Pod":{"name":"web","namespace":"shop"},"causes":[{"via":"owns"}]}
level=info msg=d Pod=shop/web worker_count=2 name=db
level=error msg=e error="timed out" name=web
stack trace
"#;

fn shown(args: &[&str]) -> String {
    let out = run(&[&["view"], args].concat(), MIXED).passed();
    let out = out.replace("1970-01-01 ", "");
    out.lines().map(|line| line.split_whitespace().nth(2).unwrap_or("!")).collect()
}

#[test]
fn a_filter_goes_by_level_and_logger_and_keeps_a_lines_text() {
    assert_eq!(shown(&[]), "abcde!");
    assert_eq!(shown(&["--filter", "warn"]), "e!");
    assert_eq!(shown(&["--filter", "v=2"]), "cde!");
    assert_eq!(shown(&["--filter", "error,app=debug"]), "abe!");
    assert_eq!(shown(&["--filter", "error,app.nodes=debug"]), "ae!");
    assert_eq!(shown(&["--filter", "error,kube_runtime=debug"]), "be!");
    assert_eq!(shown(&["--filter", "error,ap=debug,node=debug"]), "e!");
}

#[test]
fn a_filter_turns_up_one_object() {
    assert_eq!(shown(&["--filter", "error,[{name=web}]=debug"]), "ae!");
    assert_eq!(shown(&["--filter", "off,[{name=web}]=info"]), "e!");
    assert_eq!(shown(&["--filter", "off,[{Pod=shop/web}]=debug"]), "cd");
    assert_eq!(shown(&["--filter", "off,[{Pod,name=db}]=debug"]), "d");
}

#[test]
fn where_matches_whole_values_at_any_depth() {
    assert_eq!(shown(&["--where", "name=web"]), "ae!");
    assert_eq!(shown(&["--where", "name=web", "--where", "name=db"]), "ade!");
    assert_eq!(shown(&["--where", "name=web", "--where", "level=error"]), "e!");
    assert_eq!(shown(&["--where", "Pod=shop/web"]), "cd");
    assert_eq!(shown(&["--where", "Pod.namespace=shop"]), "c");
    assert_eq!(shown(&["--where", "causes.via=owns"]), "c");
    assert_eq!(shown(&["--where", "worker count=2"]), "d");
    assert_eq!(shown(&["--where", "message=b"]), "b");
    assert_eq!(shown(&["--where", "err=timed out"]), "e!");
}
