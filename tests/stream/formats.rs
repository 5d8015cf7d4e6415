//! Typed events in every format.

use crate::harness::*;
use crate::readers::{count, get, keys, records};
use logevent::{Format, KRef, LogContext, LogEvent, LogValue, Logger};
use logevent_tests::formats;
use serde_json::json;
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[derive(LogValue)]
struct Budget {
    nodes: u8,
    window: Duration,
    note: Option<&'static str>,
}

#[derive(LogEvent)]
#[log(level = "error", message = "Failed to drain node", rename_all = "camelCase")]
struct DrainFailed<'a> {
    node: KRef<'a>,
    pods: &'a [KRef<'a>],
    zones: &'a [&'a str],
    reason: &'a str,
    absent: Option<&'a str>,
    attempt: i32,
    forced: bool,
    ratio: f64,
    took: Duration,
    since: SystemTime,
    budget: Budget,
    labels: BTreeMap<&'a str, &'a str>,
    output: &'a str,
    #[log(redact)]
    token: &'a str,
    #[log(error)]
    error: anyhow::Error,
}

#[test]
fn one_rich_event_in_every_format() {
    let event = DrainFailed {
        node: KRef::new("node-1"),
        pods: &[KRef::namespaced("shop", "web-0"), KRef::namespaced("shop", "web-1")],
        zones: &["a", "b"],
        reason: "said \"no\" <twice>",
        absent: None,
        attempt: -3,
        forced: false,
        ratio: 0.25,
        took: Duration::from_millis(90_500),
        since: UNIX_EPOCH + Duration::from_millis(1_700_000_000_120),
        budget: Budget { nodes: 2, window: Duration::from_secs(60), note: None },
        labels: [("tier", "wéb"), ("app", "")].into(),
        output: "first\n\tsecond\n",
        token: "hunter2",
        error: anyhow::anyhow!("timed out").context("evicting pod"),
    };
    for (name, format) in formats() {
        let builder = || Logger::builder(format.clone()).name("app").with(&Named { part: "drain" });
        let body = || Object { name: "default" }.span().in_scope(|| event.emit());
        let (text, line) = (without_pid(&logged(builder, body)), line!() - 1);
        insta::assert_snapshot!(name, text.replace(&format!(".rs:{line}"), ".rs:73"));
    }
}

#[test]
fn the_manual_shows_real_lines() {
    #[derive(LogEvent)]
    #[log(level = "warn", message = "Sync failed")]
    struct SyncFailed<'a> {
        pod: KRef<'a>,
        retry: Duration,
        #[log(error, display)]
        error: &'a str,
    }

    let (pod, retry) = (KRef::namespaced("shop", "web-0"), Duration::from_secs(90));
    let event = SyncFailed { pod, retry, error: "timed out" };
    for (_, format) in formats() {
        let (body, line) = (|| event.emit(), line!());
        let text = without_pid(&logged(|| Logger::builder(format.clone()).name("app"), body));
        let text = text.replace(&format!(".rs:{line}"), ".rs:73");
        assert!(include_str!("../../docs/formats.md").contains(&text), "{text}");
    }
}

#[test]
fn empty_fields_leave_a_valid_line_wherever_they_are() {
    #[derive(LogEvent)]
    #[log(message = "")]
    struct Sparse<'a> {
        first: &'a str,
        middle: Option<u8>,
        last: &'a [u8],
    }

    for (name, format) in formats() {
        for present in 0..8 {
            let has = [1, 2, 4].map(|bit| present & bit != 0);
            let (first, middle) = (if has[0] { "x" } else { "" }, has[1].then_some(0));
            let event = Sparse { first, middle, last: &[0][..usize::from(has[2])] };
            let text = logged_as(&format, || event.emit());
            assert_eq!(count(name, &text), 1);
            assert_eq!(["first", "middle", "last"].map(|key| text.contains(key)), has, "{text}");
        }
    }
}

#[test]
fn a_reference_alone_and_in_a_list_has_gos_shapes() {
    #[derive(LogEvent)]
    struct Evicted<'a> {
        pod: KRef<'a>,
        pods: [KRef<'a>; 2],
    }

    let (pod, object) = (KRef::namespaced("shop", "web"), r#"{"name":"web","namespace":"shop"}"#);
    let list = format!(r#"[{object},{{"name":"n"}}]"#);
    for (name, alone, listed) in [
        ("zap", object, &*list),
        ("kube-json", object, &list),
        ("klog", "shop/web", &list),
        ("logrus", "shop/web", "[shop/web n]"),
    ] {
        let event = Evicted { pod, pods: [pod, KRef::new("n")] };
        let record = &records(name, &logged_as(&name.parse().unwrap(), || event.emit()))[0];
        assert_eq!(
            (get(record, "pod"), get(record, "pods")),
            (Some(alone), Some(listed)),
            "{name}"
        );
    }
}

#[derive(LogEvent)]
struct Applied {
    zone: u8,
    #[log(serde)]
    spec: serde_json::Value,
    #[log(rename = "Age")]
    age: u8,
}

#[test]
fn logrus_sorts_keys_by_their_bytes_inside_serde_values_too() {
    let spec = json!({"z": [{"b": 1, "a": null}], "a": {"y": 1e6, "X": "t"}});
    let builder = || Logger::builder(Format::logrus()).name("app").caller(true);
    let event = Applied { zone: 1, spec, age: 2 };
    let text = logged(builder, || Object { name: "web" }.span().in_scope(|| event.emit()));
    let record = &records("logrus", &text)[0];
    assert_eq!(keys(record)[3..], ["Age", "caller", "logger", "name", "spec", "zone"]);
    assert_eq!(get(record, "spec"), Some("map[a:map[X:t y:1e+06] z:[map[a:<nil> b:1]]]"));
}

#[test]
fn logfmt_writes_nested_values_as_dotted_keys_in_order() {
    let spec = json!({"z": [{"b": 1}, [], null], "a b": {}, "c": ""});
    let lines = lines(|| Applied { zone: 1, spec: spec.clone(), age: 2 }.emit());
    let fields = r#"zone=1 spec.z.0.b=1 spec.z.1=[] spec.z.2=null spec.a_b={} spec.c="" Age=2"#;
    assert_eq!(lines, [format!("level=info msg=applied {fields}")]);
}

#[test]
fn logfmt_loses_neither_a_nested_key_nor_a_literal_one_that_reads_the_same() {
    let lines = lines(|| {
        let _span = tracing::info_span!("span", spec.size = 1).entered();
        Applied { zone: 1, spec: json!({"size": 2}), age: 3 }.emit();
    });
    assert_eq!(lines, ["level=info msg=applied spec.size=1 zone=1 spec.size=2 Age=3"]);
}

#[test]
fn the_caller_is_the_line_that_emits_and_is_on_by_default_for_kubernetes() {
    for (name, format) in formats() {
        let (body, line) = (|| Ping.emit(), line!());
        let has_caller = |text: String| text.contains(&caller_in(name, "formats.rs", line));
        assert_eq!(has_caller(logged_as(&format, body)), matches!(name, "klog" | "kube-json"));
        for caller in [true, false] {
            let text = logged(|| Logger::builder(format.clone()).caller(caller), body);
            assert_eq!(has_caller(text), caller, "{name}");
        }
    }
}
