//! A controller beside OpenTelemetry.

use crate::cluster::Cluster;
use crate::log::Log;
use crate::process::{self, Process};
use futures::StreamExt;
use kube::runtime::controller::Action;
use logevent::{Format, TraceIds};
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::prelude::*;

#[tracing::instrument(skip_all)]
async fn reconcile<K>(_: K, _: Arc<()>) -> io::Result<Action> {
    tokio::task::yield_now().await;
    tracing::info!("working");
    Err(io::Error::other("no luck"))
}

/// Has two reconciles fail, and checks the traces that are exported.
async fn fail_twice(cluster: &Cluster) {
    let exporter = InMemorySpanExporter::default();
    let provider = SdkTracerProvider::builder().with_simple_exporter(exporter.clone()).build();
    let traces = tracing_opentelemetry::layer().with_tracer(provider.tracer("test"));
    let others = tracing_subscriber::registry().with(traces.with_filter(LevelFilter::INFO));
    let (log, logger) = (Log::default(), logevent::Logger::builder(Format::zap()));
    let logger = logger.trace_ids(TraceIds::opentelemetry_0_33).writer(log.clone());
    let _guard = logger.panic_hook(false).init_with(others).unwrap();

    cluster.greeting("hello").await;
    let retry = |_, _: &_, _| {
        tracing::info!("retrying");
        Action::requeue(Duration::from_millis(10))
    };
    cluster.controller().run(reconcile, retry, Arc::new(())).take(2).count().await;

    let mut traces = BTreeMap::<_, Vec<_>>::new();
    for span in exporter.get_finished_spans().unwrap() {
        let events: Vec<_> = span.events.iter().map(|event| &*event.name).collect();
        let spans = traces.entry(span.span_context.trace_id().to_string()).or_default();
        spans.push(format!("{}: {}", span.name, events.join(", ")));
    }
    let expected = ["reconcile: working", "Reconcile: retrying, Reconciler error"];
    assert_eq!(Vec::from_iter(traces.values()), [&expected, &expected]);

    for trace in traces.keys() {
        let lines = log.lines().into_iter().filter(|line| line["trace_id"] == **trace);
        let messages: Value = lines.map(|line| line["msg"].clone()).collect();
        assert_eq!(messages, json!(["working", "retrying", "Reconciler error"]));
    }
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_reconcile_is_one_trace_with_its_error_and_its_policy() {
    let cluster = Cluster::shared().await;
    if process::is_child() {
        fail_twice(&cluster).await;
        return eprintln!("both traces hold");
    }
    let name = "traces::a_reconcile_is_one_trace_with_its_error_and_its_policy";
    let mut child = Process::test(name, &cluster, &[]);
    child.finish().await;
    assert_eq!(child.log.text(), "both traces hold\n");
}
