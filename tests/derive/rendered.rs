//! Whole lines, in every format and under the stock subscribers.

use crate::{fixed_time, logged, stock_json, stock_text};
use logevent::{KRef, LogContext, LogEvent, LogValue, Logger};
use logevent_tests::formats;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::{Duration, SystemTime};

#[derive(LogEvent)]
#[log(level = "warn", message = "disrupting node(s)", rename_all = "kebab-case")]
pub struct Disrupting<'a> {
    reason: &'a str,
    absent: Option<&'a str>,
    #[log(keep_empty)]
    kept: &'a str,
    pod_count: i32,
    dry_run: bool,
    savings: f64,
    ratio: f64,
    grace: Duration,
    deadline: SystemTime,
    #[log(rename = "Node")]
    node: KRef<'a>,
    #[log(max = 2)]
    pods: &'a [KRef<'a>],
    #[log(flatten)]
    offering: Offering<'a>,
    replacement: Offering<'a>,
    #[log(serde)]
    requests: BTreeMap<&'a str, u32>,
    #[log(debug)]
    window: std::ops::Range<u8>,
    #[log(redact)]
    token: &'a str,
    #[log(error)]
    error: anyhow::Error,
}

#[derive(LogValue)]
struct Offering<'a> {
    zone: &'a str,
    spot: Option<bool>,
}

pub fn with_every_kind_of_field(read: impl FnOnce(&Disrupting<'_>)) {
    read(&Disrupting {
        reason: "under \"used\"",
        absent: None,
        kept: "",
        pod_count: -3,
        dry_run: false,
        savings: 0.25,
        ratio: f64::NAN,
        grace: Duration::from_secs(90),
        deadline: fixed_time() + Duration::from_secs(3600),
        node: KRef::new("node-1"),
        pods: &["web-0", "web-1", "web-2"].map(|name| KRef::namespaced("shop", name)),
        offering: Offering { zone: "a", spot: None },
        replacement: Offering { zone: "b", spot: Some(true) },
        requests: BTreeMap::from([("cpu", 2), ("pods", 14)]),
        window: 9..17,
        token: "secret",
        error: anyhow::anyhow!("budget exhausted").context("cannot evict"),
    });
}

fn emit_in_context() {
    #[derive(LogContext)]
    struct Reconcile {
        controller: &'static str,
        namespace: &'static str,
    }
    let _entered = Reconcile { controller: "disruption", namespace: "" }.span().entered();
    with_every_kind_of_field(|event| event.emit());
}

#[test]
fn every_format() {
    let mut text = String::new();
    for (name, format) in formats() {
        let builder = || Logger::builder(format.clone()).name("controller").caller(false);
        writeln!(text, "# {name}\n{}", logged(builder, emit_in_context)).unwrap();
    }
    insta::assert_snapshot!(text);
}

#[test]
fn stock_subscribers() {
    let (text, json) = (stock_text("info", emit_in_context), stock_json("info", emit_in_context));
    insta::assert_snapshot!(format!("# text\n{text}\n# json\n{json}"));
}
