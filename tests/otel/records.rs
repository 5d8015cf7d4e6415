//! Lines as log records.

use logevent::{
    Builder, Format, KRef, Keyed, LogContext, LogEvent, LogValue, Logger, Rewrite, TraceIds,
    testing,
};
use logevent_tests::isolated;
use opentelemetry::logs::{AnyValue, Severity};
use opentelemetry_otlp::{LogExporter, Protocol, WithExportConfig};
use opentelemetry_sdk::logs::{InMemoryLogExporter, SdkLogRecord, SdkLoggerProvider};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, UNIX_EPOCH};

#[derive(LogContext)]
#[log(hold)]
struct Reconcile {
    name: &'static str,
    zone: &'static str,
    #[log(level = "trace")]
    verbose: u8,
}

const WEB: Reconcile = Reconcile { name: "web", zone: "a", verbose: 1 };

#[derive(LogValue)]
struct Limits {
    cpu: f64,
    #[log(redact)]
    token: &'static str,
}

#[derive(LogEvent)]
#[log(level = "error")]
struct DrainFailed {
    pods: u32,
    huge: u64,
    forced: bool,
    took: Duration,
    node: KRef<'static>,
    zone: Option<&'static str>,
    #[log(max = 1)]
    ports: [u16; 3],
    limits: Limits,
    #[log(error)]
    error: anyhow::Error,
}

fn drain_failed() -> DrainFailed {
    DrainFailed {
        pods: 12,
        huge: u64::MAX,
        forced: true,
        took: Duration::from_secs(90),
        node: KRef::new("node-1"),
        zone: None,
        ports: [80, 81, 82],
        limits: Limits { cpu: 0.5, token: "hunter2" },
        error: anyhow::anyhow!("refused").context("evicting"),
    }
}

/// The lines that `body` writes, and its records.
fn exported(builder: Builder, body: impl FnOnce()) -> (String, Vec<SdkLogRecord>) {
    let exporter = InMemoryLogExporter::default();
    let provider = SdkLoggerProvider::builder().with_simple_exporter(exporter.clone()).build();
    let lines = testing::capture(builder.opentelemetry_logs_0_33(&provider), body);
    (lines, exporter.get_emitted_logs().unwrap().into_iter().map(|it| it.record).collect())
}

fn plain(value: &AnyValue) -> Value {
    match value {
        AnyValue::Int(n) => json!(n),
        AnyValue::Double(x) => json!(x),
        AnyValue::Boolean(it) => json!(it),
        AnyValue::String(text) => json!(text.as_str()),
        AnyValue::ListAny(items) => items.iter().map(plain).collect(),
        AnyValue::Map(entries) => {
            entries.iter().map(|(key, it)| (key.as_str(), plain(it))).collect()
        }
        other => panic!("{other:?}"),
    }
}

fn attributes(record: &SdkLogRecord) -> Value {
    let all: Value = record.attributes_iter().map(|(key, it)| (key.as_str(), plain(it))).collect();
    assert_eq!(all.as_object().unwrap().len(), record.attributes_iter().count());
    all
}

fn bodies(records: &[SdkLogRecord]) -> Vec<Value> {
    records.iter().map(|it| plain(it.body().unwrap())).collect()
}

#[test]
fn a_record_has_what_its_line_has_in_any_format() {
    let time = UNIX_EPOCH + Duration::from_secs(1);
    for (name, format) in logevent_tests::formats() {
        let builder = || {
            Logger::builder(format.clone())
                .caller(false)
                .clock(move || time)
                .trace_ids(|| Some(TraceIds::new(1, 2)))
        };
        let emit = || {
            let _context = WEB.span().entered();
            let _plain = tracing::info_span!("helper", name = "other").entered();
            drain_failed().emit();
        };
        let (line, records) = exported(builder(), emit);
        assert_eq!(line, testing::capture(builder(), emit));

        let [record] = &records[..] else { panic!("{name}: {records:?}") };
        assert_eq!(bodies(&records), ["drain failed"]);
        assert_eq!(
            (record.severity_number(), record.severity_text()),
            (Some(Severity::Error), Some("ERROR"))
        );
        assert_eq!((record.timestamp(), record.event_name()), (Some(time), Some("DrainFailed")));
        let trace = record.trace_context().unwrap();
        assert_eq!((trace.trace_id, trace.span_id), (1.into(), 2.into()));
        let expected = json!({
            "name": "web", "fields.name": "other", "pods": 12, "huge": u64::MAX.to_string(), "forced": true,
            "took": "1m30s", "node": {"name": "node-1"}, "ports": [80], "ports_others": 2,
            "limits": {"cpu": 0.5, "token": "[redacted]"}, "exception.message": "evicting: refused",
        });
        assert_eq!(attributes(record), expected, "{name}");
    }
}

#[test]
fn the_filter_the_rules_and_holding_apply() {
    let hide = |field: &logevent::LoggedField<'_>| match field.key() {
        "token" | "zone" => Rewrite::Drop,
        _ => Rewrite::Keep,
    };
    let (_, records) =
        exported(Logger::builder(Format::logfmt()).hold("debug").rewrite("", hide), || {
            tracing::debug!("dropped");
            WEB.span().in_scope(|| tracing::debug!("discarded"));
            WEB.span().in_scope(|| {
                logevent::debug!(token = "hunter2", "step {}", 1);
                log::warn!("from log");
                tracing::error!(target: "hyper::client", "of an export");
            });
        });
    assert_eq!(bodies(&records), ["from log", "step 1"]);
    assert_eq!(attributes(&records[1]), json!({"name": "web", "held": true}));
    assert_eq!(
        (records[1].severity_number(), records[1].event_name()),
        (Some(Severity::Debug), None)
    );
}

#[test]
fn each_record_has_the_context_as_it_is_by_then() {
    let (_, records) = exported(Logger::builder(Format::json()).caller(false), || {
        let outer = tracing::info_span!("outer", step = 1);
        let (web, db) = outer.in_scope(|| (WEB.span(), Reconcile { name: "db", ..WEB }.span()));
        for span in [&web, &web, &db] {
            span.in_scope(|| tracing::info!("in turn"));
        }
        outer.record("step", 2);
        db.in_scope(|| tracing::info!("after a record"));
        logevent::set_span_level(&db, tracing::Level::TRACE);
        db.in_scope(|| tracing::info!("at trace"));
        tracing::info!("outside");
    });
    let web = json!({"step": 1, "name": "web", "zone": "a"});
    let expected = [
        web.clone(),
        web,
        json!({"step": 1, "name": "db", "zone": "a"}),
        json!({"step": 2, "name": "db", "zone": "a"}),
        json!({"step": 2, "name": "db", "zone": "a", "verbose": 1}),
        json!({}),
    ];
    assert_eq!(Vec::from_iter(records.iter().map(attributes)), expected);
}

#[test]
fn loggers_on_one_thread_keep_their_own_contexts() {
    for name in ["web", "db"] {
        let builder =
            Logger::builder(Format::json()).caller(false).with(&Reconcile { name, ..WEB });
        let (_, records) = exported(builder, || tracing::info!("bound"));
        assert_eq!(attributes(&records[0]), json!({"name": name, "zone": "a"}));
    }
}

#[test]
fn no_key_is_there_twice_and_no_field_is_lost_to_the_loggers_own() {
    let (_, records) = exported(Logger::builder(Format::json()).caller(true).hold("debug"), || {
        let _context = WEB.span().entered();
        let _plain =
            tracing::info_span!("helper", held = "by a finalizer", message = "kept").entered();
        tracing::debug!(try = 1, try = 2, name = "own", code.line.number = "theirs", "retrying");
        tracing::error!(held = false, "failed");
    });
    let [mut held, written] = [&records[0], &records[1]].map(attributes);
    assert_eq!(held["code.file.path"].take(), file!());
    assert!(held["code.line.number"].take().is_u64());
    let expected = json!({
        "name": "own", "zone": "a", "message": "kept", "try": 2, "held": true,
        "fields.held": "by a finalizer", "fields.code.line.number": "theirs",
        "code.file.path": null, "code.line.number": null,
    });
    assert_eq!(held, expected);
    assert_eq!((&written["held"], written.get("fields.held")), (&json!(false), None));
}

#[test]
fn a_record_and_its_line_agree_on_which_keys_stay() {
    #[derive(LogContext)]
    struct Retry {
        name: &'static str,
        #[log(error)]
        error: io::Error,
    }

    #[derive(LogEvent)]
    struct Saw {
        name: Keyed<'static, &'static str>,
        #[log(error)]
        error: Option<io::Error>,
    }

    let (lines, records) = exported(Logger::builder(Format::json()).caller(false), || {
        let _context = Retry { name: "web", error: io::Error::other("earlier") }.span().entered();
        tracing::info_span!("same", name = "web").in_scope(|| tracing::info!("once"));
        Saw { name: Keyed::new("Service", "db"), error: None }.emit();
        let _other = tracing::info_span!("other", name = "db").entered();
        let _same = tracing::info_span!("same", name = "web").entered();
        tracing::info!(error = None::<&str>, "no error");
        tracing::info!(error = None::<&str>, fields.name = "own", "no loss");
    });
    let expected = [
        json!({"name": "web", "exception.message": "earlier"}),
        json!({"name": "web", "Service": "db"}),
        json!({"name": "web", "fields.name": "db"}),
        json!({"name": "web", "fields.name": "own", "fields.fields.name": "db"}),
    ];
    assert_eq!(Vec::from_iter(records.iter().map(attributes)), expected);
    for (line, record) in logevent_tests::json_lines(&lines).iter().zip(&expected) {
        let keys = |object: &Value| {
            let is_field =
                |key: &&String| !["level", "time", "logger", "message"].contains(&key.as_str());
            let keys = object.as_object().unwrap().keys().filter(is_field);
            BTreeSet::from_iter(keys.map(|key| key.replace("exception.message", "error")))
        };
        assert_eq!(keys(line), keys(record));
    }
}

#[test]
fn a_thread_locals_destructor_can_log() {
    struct Farewell;

    impl Drop for Farewell {
        fn drop(&mut self) {
            tracing::info!("last");
        }
    }

    thread_local!(static FAREWELL: Farewell = const { Farewell });

    let lines = isolated(|| {
        let exporter = InMemoryLogExporter::default();
        let provider = SdkLoggerProvider::builder().with_simple_exporter(exporter.clone()).build();
        let builder = Logger::builder(Format::logfmt()).trace_ids(TraceIds::opentelemetry_0_33);
        let _guard = builder.opentelemetry_logs_0_33(&provider).init().unwrap();
        let logs_first = || FAREWELL.with(|_| tracing::info!("first"));
        thread::spawn(logs_first).join().unwrap();
        // OpenTelemetry panics once here, and that is caught.
        let only_traces = || FAREWELL.with(|_| drop(opentelemetry::Context::current()));
        thread::spawn(only_traces).join().unwrap();
        let sent =
            Vec::from_iter(exporter.get_emitted_logs().unwrap().into_iter().map(|it| it.record));
        assert_eq!(bodies(&sent), ["first", "last", "panicked", "last"]);
    });
    assert_eq!((lines.lines().count(), lines.matches("msg=last").count()), (4, 2), "{lines}");
}

/// A provider that sends OTLP as JSON to `collector`.
fn provider_for(collector: &TcpListener) -> SdkLoggerProvider {
    let endpoint = format!("http://{}/v1/logs", collector.local_addr().unwrap());
    let exporter = LogExporter::builder()
        .with_http()
        .with_protocol(Protocol::HttpJson)
        .with_endpoint(endpoint);
    SdkLoggerProvider::builder().with_batch_exporter(exporter.build().unwrap()).build()
}

/// Answers each request, and passes its body on.
fn collect(collector: TcpListener, bodies: mpsc::Sender<Value>) -> io::Result<()> {
    for connection in collector.incoming() {
        let mut request = BufReader::new(connection?);
        let head = (&mut request).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let len = head
            .filter_map(|it| it.to_lowercase().strip_prefix("content-length: ")?.parse().ok())
            .last();
        _ = bodies.send(serde_json::from_reader((&mut request).take(len.unwrap()))?);
        request
            .get_mut()
            .write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")?;
    }
    Ok(())
}

#[test]
fn dropping_the_guard_sends_the_records_over_otlp_and_no_more() {
    isolated(|| {
        let (collector, (sender, requests)) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
        let provider = provider_for(&collector);
        thread::spawn(|| collect(collector, sender));
        let builder = Logger::builder(Format::json()).filter("trace").writer(io::sink());
        let guard = builder.opentelemetry_logs_0_33(&provider).init().unwrap();
        drain_failed().emit();
        _ = std::panic::catch_unwind(|| panic!("a bug"));
        drop(guard);

        // Whatever the first export logged would be in a second.
        provider.force_flush().unwrap();
        let scopes = requests
            .try_iter()
            .flat_map(|it| it["resourceLogs"][0]["scopeLogs"].as_array().unwrap().clone());
        let mut records =
            Vec::from_iter(scopes.flat_map(|it| it["logRecords"].as_array().unwrap().clone()));
        records.sort_by_key(|it| it["eventName"].to_string());
        assert_eq!(
            Vec::from_iter(records.iter().map(|it| &it["eventName"])),
            ["DrainFailed", "Panicked"]
        );
        assert_eq!(
            (&records[0]["severityNumber"], &records[0]["body"]["stringValue"]),
            (&json!(17), &json!("drain failed"))
        );
        let message = json!({"key": "exception.message", "value": {"stringValue": "a bug"}});
        assert!(records[1]["attributes"].as_array().unwrap().contains(&message), "{}", records[1]);
    });
}

#[test]
fn a_collector_that_never_answers_holds_up_no_line() {
    isolated(|| {
        let collector = TcpListener::bind("127.0.0.1:0").unwrap();
        let builder = Logger::builder(Format::json()).writer(io::sink());
        let guard = builder.opentelemetry_logs_0_33(&provider_for(&collector)).init().unwrap();
        // More than the exporter's queue holds. If a caller waited for it, this would never end.
        (0..5000).for_each(|n| logevent::info!(n));
        assert!(guard.stats().written >= 5000);
        std::mem::forget(guard);
    });
}
