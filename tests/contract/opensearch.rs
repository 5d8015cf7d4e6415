//! Real lines in a real OpenSearch:
//!
//! ```sh
//! tests/contract/opensearch.sh cargo test -p logevent-tests --test contract -- --ignored
//! ```

use crate::{awkward, sample, schema};
use logevent::{Catalog, Format, LogEvent, Logger, TraceIds, testing};
use logevent_tests::isolated;
use serde_json::{Value, json};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

struct Index {
    url: String,
}

impl Index {
    fn new(body: &str) -> Self {
        static MADE: AtomicU32 = AtomicU32::new(0);

        let server = std::env::var("TEST_OPENSEARCH").expect("run this under opensearch.sh");
        let number = MADE.fetch_add(1, Ordering::Relaxed);
        let index = Self { url: format!("{server}/lines-{}-{number}", std::process::id()) };
        index.request("PUT", "", body);
        index
    }

    fn mapped(catalog: &Catalog, format: &Format) -> Self {
        Self::new(&catalog.to_index_mapping(format).unwrap())
    }

    #[track_caller]
    fn request(&self, method: &str, path: &str, body: &str) -> Value {
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build();
        let request = ureq::http::Request::builder().method(method).uri(self.url.clone() + path);
        let request = request.header("content-type", "application/json").body(body).unwrap();
        let mut response = agent.new_agent().run(request).unwrap();
        let text = response.body_mut().read_to_string().unwrap();
        assert!(response.status().is_success(), "{text}");
        serde_json::from_str(&text).unwrap()
    }

    /// Adds the lines, and gives the reason for each one that is turned away.
    fn refusals(&self, lines: &str) -> Vec<String> {
        let body: String =
            lines.lines().map(|line| format!("{{\"index\":{{}}}}\n{line}\n")).collect();
        let response = self.request("POST", "/_bulk?refresh=true", &body);
        let items = response["items"].as_array().unwrap();
        assert_eq!(items.len(), lines.lines().count());
        items.iter().filter_map(|it| Some(it["index"].get("error")?.to_string())).collect()
    }

    #[track_caller]
    fn take(&self, lines: &str) {
        assert_eq!(self.refusals(lines), [""; 0]);
    }

    fn count(&self, query: Value) -> Value {
        self.request("POST", "/_count", &json!({ "query": query }).to_string())["count"].take()
    }

    fn sum(&self, key: &str) -> Value {
        let search = json!({ "size": 0, "aggs": { "sum": { "sum": { "field": key } } } });
        self.request("POST", "/_search", &search.to_string())["aggregations"]["sum"]["value"].take()
    }
}

#[test]
#[ignore = "needs OpenSearch"]
fn the_lines_of_the_examples_are_indexed() {
    let every = ["json", "karpenter", "zap", "kube-json", "slog", "logrus-json"];
    for (name, program, formats) in [
        ("hot_loop", env!("CARGO_BIN_EXE_example-hot-loop"), &every[..]),
        ("offering", env!("CARGO_BIN_EXE_example-offering"), &["karpenter"]),
        ("scheduler", env!("CARGO_BIN_EXE_example-scheduler"), &every),
        ("startup", env!("CARGO_BIN_EXE_example-startup"), &every),
    ] {
        let catalog = Catalog::read(format!("../examples/contracts/{name}.json")).unwrap();
        for format in formats {
            let variables = [("LOG_FORMAT", *format), ("LOG_LEVEL", "trace")];
            let output = Command::new(program).env_clear().envs(variables).output().unwrap();
            let lines = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            Index::mapped(&catalog, &format.parse().unwrap()).take(&lines);
        }
    }
}

#[test]
#[ignore = "needs OpenSearch"]
fn every_wire_type_and_every_awkward_line_is_indexed_in_every_format() {
    let programs: [(_, fn()); 2] =
        [(sample::catalog(), schema::emit_sample), (awkward::catalog(), awkward::emit)];
    for (catalog, emit) in programs {
        for format in schema::formats() {
            let index = Index::mapped(&catalog, &format);
            for (caller, limit) in [(false, 1 << 20), (true, 1 << 20), (true, 256)] {
                let builder = Logger::builder(format.clone()).name("app").filter("trace");
                index.take(&testing::capture(builder.caller(caller).max_line_bytes(limit), emit));
            }
        }
    }
}

#[test]
#[ignore = "needs OpenSearch"]
fn the_mapping_keeps_the_panic_record_and_the_fractions_of_seconds() {
    let lines = isolated(|| {
        let _guard = Logger::builder(Format::zap()).init().unwrap();
        awkward::emit();
        std::thread::spawn(|| panic!("out of nodes")).join().unwrap_err();
    });
    let panic = || json!({ "match": { "error": "nodes" } });

    let guessed = Index::new("{}");
    assert!(guessed.refusals(&lines).len() >= 5);
    assert_eq!(guessed.count(panic()), 0);

    let mapped = Index::mapped(&awkward::catalog(), &Format::zap());
    mapped.take(&lines);
    assert_eq!(mapped.count(json!({ "match_all": {} })), lines.lines().count());
    assert_eq!(mapped.count(panic()), 1);
    assert_eq!(mapped.sum("took"), 1.9);
    assert_eq!(mapped.sum("ports"), 523.0);
}

#[test]
#[ignore = "needs OpenSearch"]
fn a_diff_can_be_searched_with_a_mapping_or_without() {
    let lines = testing::capture(Logger::builder(Format::json()), awkward::emit);
    let line = |message| lines.lines().find(|line| line.contains(message)).unwrap();
    for index in [Index::new("{}"), Index::mapped(&awkward::catalog(), &Format::json())] {
        index.take(line(r#""rewritten""#));
        assert_eq!(index.count(json!({ "match": { "changes.new": "web:2" } })), 1);
    }
}

#[test]
#[ignore = "needs OpenSearch"]
fn times_can_be_searched_as_dates() {
    for format in [Format::karpenter().time_key("ts"), Format::zap(), Format::kube_json()] {
        let index = Index::mapped(&sample::catalog(), &format);
        index.take(&testing::capture(Logger::builder(format), || schema::full().emit()));
        for (key, day) in [("ts", "2026-01-02"), ("at", "2025-03-07")] {
            let range = json!({ "gte": day, "lt": format!("{day}||+1d"), "format": "yyyy-MM-dd" });
            assert_eq!(index.count(json!({ "range": { key: range } })), 1, "{key}");
        }
    }
}

#[test]
#[ignore = "needs OpenSearch"]
fn inline_calls_are_indexed_and_found_by_their_trace() {
    mod program {
        pub fn run() {
            let (pod, pods) = (logevent::KRef::new("web-0"), ["web-0"]);
            logevent::info!(pod = logevent::KRef::new("web-0"), pods = 2, zone = %"a", "shown");
            logevent::info!(pod = pod.name(), pods, zone = pod, last = 1, "not shown");
        }
    }
    let builder = Logger::builder(Format::zap()).trace_ids(|| Some(TraceIds::new(10, 11)));
    let catalog = crate::catalog_of(concat!(module_path!(), "::program")).logged_by(&builder);
    let index = Index::mapped(&catalog, &Format::zap());
    index.take(&testing::capture(builder, program::run));
    assert_eq!(index.count(json!({ "term": { "span_id": "000000000000000b" } })), 2);
    assert_eq!(index.count(json!({ "term": { "zone": "a" } })), 1);
    assert_eq!([index.sum("pods"), index.sum("last")], [2.0, 1.0]);
}
