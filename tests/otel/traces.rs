//! A tokio service with a logger beside OpenTelemetry's layer.
//!
//! The subscriber, the `log` bridge and the panic hook are global, so each test is a process.

use logevent::TraceIds;
use logevent::{Builder, Format, Guard, LogContext, LogEvent, LogValue, Logger, Overflow, Rewrite};
use logevent_tests::{Shared, isolated};
use opentelemetry::trace::{SpanKind, Status, TraceContextExt, TracerProvider};
use opentelemetry::{KeyValue, Value};
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider, SpanData};
use std::time::{Duration, UNIX_EPOCH};
use std::{io, panic, thread};
use tracing::level_filters::LevelFilter;
use tracing::{Instrument, Span, info, info_span, instrument};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{Layer, registry};

#[derive(LogContext)]
struct Checkout<'a> {
    customer: &'a str,
    coupon: Option<&'a str>,
    #[log(redact)]
    card: &'a str,
}

const ADA: Checkout = Checkout { customer: "ada", coupon: None, card: "4111" };

#[derive(LogEvent)]
struct OrderPlaced<'a> {
    sku: &'a str,
    items: i64,
    stock: u32,
    total: f64,
    gift: bool,
    note: Option<&'a str>,
    took: Duration,
    ship_to: Address<'a>,
}

#[derive(LogValue)]
struct Address<'a> {
    city: &'a str,
}

#[derive(LogEvent)]
#[log(level = "debug")]
struct CacheMissed;

#[derive(LogEvent)]
struct ReceiptSent;

#[derive(LogEvent)]
#[log(level = "error")]
struct ChargeFailed {
    #[log(error)]
    error: ChargeError,
}

#[derive(Debug, thiserror::Error)]
#[error("calling the bank")]
struct ChargeError(#[source] io::Error);

struct Service {
    logger: Guard,
    out: Shared,
    exporter: InMemorySpanExporter,
    provider: SdkTracerProvider,
}

impl Service {
    fn start(logs: Builder, traces: LevelFilter) -> Self {
        let (out, exporter) = (Shared::default(), InMemorySpanExporter::default());
        let provider = SdkTracerProvider::builder().with_simple_exporter(exporter.clone()).build();
        // Leaves spans with only their own fields, so that they can be compared whole.
        let otel = tracing_opentelemetry::layer()
            .with_tracer(provider.tracer("shop"))
            .with_location(false)
            .with_threads(false)
            .with_tracked_inactivity(false)
            .with_target(false);
        let others = registry().with(otel.with_filter(traces));
        let logger = logs.writer(out.clone()).clock(|| UNIX_EPOCH).init_with(others).unwrap();
        // A failed assertion is a panic on this thread, and must not end up in `out` alone.
        let (ours, test) = (panic::take_hook(), thread::current().id());
        panic::set_hook(Box::new(move |info| match thread::current().id() == test {
            true => eprintln!("{info}"),
            false => ours(info),
        }));
        Self { logger, out, exporter, provider }
    }

    /// Dropping the runtime waits for its tasks, so their spans have closed when this returns.
    fn run(&self, main: impl Future<Output = ()>) {
        tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .build()
            .unwrap()
            .block_on(main);
    }

    /// The lines so far, without their fixed time.
    fn lines(&self) -> Vec<String> {
        let time = r#""time":"1970-01-01T00:00:00.000Z","#;
        self.out.text().lines().map(|line| line.replacen(time, "", 1)).collect()
    }

    /// The exported spans by name, since tasks may close theirs in any order.
    #[track_caller]
    fn spans<const N: usize>(&self, names: [&str; N]) -> [SpanData; N] {
        self.provider.force_flush().unwrap();
        let spans = self.exporter.get_finished_spans().unwrap();
        let found: Vec<_> = spans.iter().map(|span| &span.name).collect();
        assert_eq!(found.len(), N, "{found:?}");
        names.map(|name| match spans.iter().find(|span| span.name == name) {
            Some(span) => span.clone(),
            None => panic!("no {name} in {found:?}"),
        })
    }
}

fn json() -> Builder {
    Logger::builder(Format::json())
}

/// Strings are quoted, so that `2` and `"2"` differ.
fn attributes(attributes: &[KeyValue]) -> String {
    let pair = |KeyValue { key, value, .. }: &KeyValue| match value {
        Value::String(text) => format!("{key}={:?}", text.as_str()),
        _ => format!("{key}={value}"),
    };
    attributes.iter().map(pair).collect::<Vec<_>>().join(" ")
}

fn events(span: &SpanData) -> Vec<String> {
    span.events.iter().map(|e| format!("{}: {}", e.name, attributes(&e.attributes))).collect()
}

#[test]
fn a_typed_event_is_a_line_and_a_span_event_with_attributes() {
    #[instrument]
    async fn place(order: i64) {
        info!(target: "shop", queued = 1, "accepted");
        OrderPlaced {
            sku: "tea",
            items: 2,
            stock: 40,
            total: 7.5,
            gift: false,
            note: None,
            took: Duration::from_millis(1500),
            ship_to: Address { city: "Oslo" },
        }
        .emit();
    }

    isolated(|| {
        let service = Service::start(json(), LevelFilter::INFO);
        service.run(place(7));
        let accepted =
            r#"{"level":"INFO","logger":"shop","message":"accepted","order":7,"queued":1}"#;
        let placed = concat!(
            r#"{"level":"INFO","message":"order placed","order":7,"sku":"tea","items":2,"#,
            r#""stock":40,"total":7.5,"gift":false,"took":"1.5s","ship_to":{"city":"Oslo"}}"#,
        );
        assert_eq!(service.lines(), [accepted, placed]);

        let [span] = service.spans(["place"]);
        assert_eq!(attributes(&span.attributes), "order=7");
        // tracing-opentelemetry makes text of any unsigned integer, from plain `tracing` too.
        let placed = concat!(
            r#"order placed: level="INFO" target="otel::traces::OrderPlaced" sku="tea" "#,
            r#"items=2 stock="40" total=7.5 gift=false took="1.5s" ship_to="{\"city\":\"Oslo\"}""#,
        );
        assert_eq!(events(&span), [r#"accepted: level="INFO" target="shop" queued=1"#, placed]);
    });
}

#[test]
fn a_typed_context_is_a_span_that_follows_a_spawned_task() {
    isolated(|| {
        let service = Service::start(json(), LevelFilter::INFO);
        let checkout = async {
            let mail = async { ReceiptSent.emit() }.instrument(info_span!("mail", attempt = 1));
            tokio::spawn(mail).await.unwrap();
        };
        service.run(checkout.instrument(ADA.span()));
        let line = concat!(
            r#"{"level":"INFO","message":"receipt sent","customer":"ada","#,
            r#""card":"[redacted]","attempt":1}"#
        );
        assert_eq!(service.lines(), [line]);

        let [checkout, mail] = service.spans(["Checkout", "mail"]);
        assert_eq!(attributes(&checkout.attributes), r#"customer="ada" card="[redacted]""#);
        assert_eq!(mail.parent_span_id, checkout.span_context.span_id());
        assert_eq!(
            events(&mail),
            [r#"receipt sent: level="INFO" target="otel::traces::ReceiptSent""#]
        );
    });
}

#[test]
fn a_context_can_name_its_span_and_a_rule_keeps_that_off_the_line() {
    #[derive(LogContext)]
    struct Request {
        #[log(rename = "otel.name")]
        name: &'static str,
        #[log(rename = "otel.kind")]
        kind: &'static str,
        #[log(rename = "http.route")]
        route: &'static str,
    }

    isolated(|| {
        let logs = json().rewrite("", |field| match field.key() {
            "otel.name" | "otel.kind" => Rewrite::Drop,
            _ => Rewrite::Keep,
        });
        let service = Service::start(logs, LevelFilter::INFO);
        let request = Request { name: "POST /orders", kind: "server", route: "/orders" };
        service.run(async { ReceiptSent.emit() }.instrument(request.span()));
        let line = r#"{"level":"INFO","message":"receipt sent","http.route":"/orders"}"#;
        assert_eq!(service.lines(), [line]);

        let [span] = service.spans(["POST /orders"]);
        assert_eq!(span.span_kind, SpanKind::Server);
        assert_eq!(attributes(&span.attributes), r#"http.route="/orders""#);
    });
}

#[test]
fn an_error_has_its_whole_chain_in_both_and_fails_the_span() {
    #[instrument]
    async fn charge() {
        ChargeFailed { error: ChargeError(io::Error::other("refused")) }.emit();
    }

    isolated(|| {
        let service = Service::start(json(), LevelFilter::INFO);
        service.run(charge());
        let line =
            r#"{"level":"ERROR","message":"charge failed","error":"calling the bank: refused"}"#;
        assert_eq!(service.lines(), [line]);

        let [span] = service.spans(["charge"]);
        assert_eq!(span.status, Status::error(""));
        let event = concat!(
            r#"charge failed: level="ERROR" target="otel::traces::ChargeFailed" "#,
            r#"error="calling the bank: refused""#
        );
        assert_eq!(events(&span), [event]);
    });
}

#[instrument]
async fn look_up() {
    CacheMissed.emit();
    log::debug!(target: "pool", "connecting");
    log::warn!(target: "pool", "slow after {} tries", 3);
}

const SLOW: &str = r#"{"level":"WARN","logger":"pool","message":"slow after 3 tries"}"#;

#[test]
fn a_quiet_logger_takes_nothing_from_the_traces() {
    isolated(|| {
        let service = Service::start(json().filter("debug"), LevelFilter::DEBUG);
        // Set late, because `log` has one global level that this must not lower.
        service.logger.set_filter("warn").unwrap();
        service.run(look_up());
        assert_eq!(service.lines(), [SLOW]);

        let [span] = service.spans(["look_up"]);
        let expected = [
            r#"cache missed: level="DEBUG" target="otel::traces::CacheMissed""#,
            r#"connecting: level="DEBUG" target="pool""#,
            r#"slow after 3 tries: level="WARN" target="pool""#,
        ];
        assert_eq!(events(&span), expected);
    });
}

#[test]
fn a_verbose_logger_adds_no_events_to_the_traces() {
    isolated(|| {
        let service = Service::start(json(), LevelFilter::INFO);
        service.logger.set_filter("debug").unwrap();
        service.run(look_up());
        let missed = r#"{"level":"DEBUG","message":"cache missed"}"#;
        let connecting = r#"{"level":"DEBUG","logger":"pool","message":"connecting"}"#;
        assert_eq!(service.lines(), [missed, connecting, SLOW]);

        let [span] = service.spans(["look_up"]);
        assert_eq!(events(&span), [r#"slow after 3 tries: level="WARN" target="pool""#]);
    });
}

#[test]
fn a_recorded_trace_id_is_on_every_line_of_its_request() {
    #[instrument(fields(trace_id))]
    async fn serve() {
        let span = Span::current();
        span.record("trace_id", span.context().span().span_context().trace_id().to_string());
        ReceiptSent.emit();
        tokio::spawn(look_up().in_current_span()).await.unwrap();
    }

    isolated(|| {
        let service = Service::start(json(), LevelFilter::INFO);
        service.run(async {
            serve().await;
            ReceiptSent.emit();
        });
        let ids = service.spans(["serve", "look_up"]).map(|span| span.span_context.trace_id());
        let [request, task] = ids;
        assert_eq!(request, task);
        let expected = [
            format!(r#"{{"level":"INFO","message":"receipt sent","trace_id":"{request}"}}"#),
            format!(
                r#"{{"level":"WARN","logger":"pool","message":"slow after 3 tries","trace_id":"{request}"}}"#
            ),
            r#"{"level":"INFO","message":"receipt sent"}"#.to_owned(),
        ];
        assert_eq!(service.lines(), expected);
    });
}

#[test]
fn the_ids_on_each_line_are_those_of_its_exported_span() {
    #[instrument]
    async fn serve() {
        ReceiptSent.emit();
        tokio::spawn(look_up().in_current_span()).await.unwrap();
        let task = async { panic!("out of tea") }.instrument(ADA.span());
        assert!(tokio::spawn(task).await.is_err());
    }

    isolated(|| {
        let logs = json().trace_ids(TraceIds::opentelemetry_0_33);
        let service = Service::start(logs, LevelFilter::INFO);
        service.run(async {
            serve().await;
            ReceiptSent.emit();
        });
        let (spans, lines) = (service.spans(["serve", "look_up", "Checkout"]), service.lines());
        for (span, line) in spans.iter().zip(&lines) {
            let (trace, span) = (span.span_context.trace_id(), span.span_context.span_id());
            assert!(
                line.ends_with(&format!(r#","trace_id":"{trace}","span_id":"{span}"}}"#)),
                "{line}"
            );
        }
        assert_eq!(lines[3..], [r#"{"level":"INFO","message":"receipt sent"}"#]);
    });
}

#[test]
fn the_panic_of_a_task_is_a_line_and_fails_its_span() {
    let stderr = isolated(|| {
        let service = Service::start(json(), LevelFilter::INFO);
        service.run(async {
            let task = async { panic!("out of {}", "tea") }.instrument(ADA.span());
            assert!(tokio::spawn(task).await.unwrap_err().is_panic());
        });
        let [line] = &service.lines()[..] else { panic!("{:?}", service.lines()) };
        let start =
            r#"{"level":"ERROR","message":"panicked","customer":"ada","card":"[redacted]","#;
        assert!(line.starts_with(start) && line.ends_with(r#""error":"out of tea"}"#), "{line}");

        let [span] = service.spans(["Checkout"]);
        assert_eq!(span.status, Status::error(""));
        assert_eq!(span.events.iter().map(|event| &event.name).collect::<Vec<_>>(), ["panicked"]);
    });
    assert_eq!(stderr, "");
}

#[test]
fn the_guard_writes_what_a_buffered_logger_holds() {
    isolated(|| {
        let service = Service::start(json().buffered(Overflow::Block), LevelFilter::INFO);
        service.run(async { (0..3).for_each(|_| ReceiptSent.emit()) });
        drop(service.logger);
        assert_eq!(service.out.text().matches("receipt sent").count(), 3);
    });
}
