//! Every output of an event, as text to search.

use futures::{FutureExt, StreamExt, stream};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::client::Body;
use kube::runtime::controller::Action;
use kube::runtime::events::Recorder;
use kube::runtime::{reflector, watcher};
use logevent::{Format, LogContext, Logger, testing};
use logevent_kube::Controller;
use metrics_exporter_prometheus::PrometheusBuilder;
use opentelemetry_sdk::logs::{InMemoryLogExporter, SdkLoggerProvider};
use std::io::{self, Write};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;
use tracing_subscriber::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    Lines,
    HeldLines,
    /// The installed logger, which has the panic hook.
    InstalledLogger,
    OtherLayer,
    Notes,
    Labels,
    LogRecords,
}

/// Each file of the library that reads an event's fields for some output, and which that is.
pub const READERS: [(&str, Option<Output>); 12] = [
    ("logger/pipeline/entry.rs", Some(Output::Lines)),
    ("logger/pipeline/opentelemetry/tee.rs", Some(Output::LogRecords)),
    ("logger/pipeline/spans.rs", Some(Output::HeldLines)),
    ("span/fields.rs", Some(Output::InstalledLogger)),
    ("value/recording/snapshot.rs", Some(Output::OtherLayer)),
    ("format/note.rs", Some(Output::Notes)),
    ("metric/labels.rs", Some(Output::Labels)),
    // These are steps on the way to the others.
    ("format/note_fields.rs", None),
    ("logger/pipeline/rewrite.rs", None),
    ("value/walk/mod.rs", None),
    // These give nothing to anyone: a hash, and the program's own serializer or assertion.
    ("changes/fingerprint.rs", None),
    ("event/serde_view.rs", None),
];

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Vec<u8>>>);

impl Shared {
    fn take(&self) -> String {
        String::from_utf8(std::mem::take(&mut self.0.lock().unwrap())).unwrap()
    }
}

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What the installed logger and the layer beside it have written.
static INSTALLED: LazyLock<[Shared; 2]> = LazyLock::new(|| {
    let [ours, theirs] = <[Shared; 2]>::default();
    let writer = theirs.clone();
    let layer = tracing_subscriber::fmt::layer().with_writer(move || writer.clone());
    let others = tracing_subscriber::registry().with(layer);
    std::mem::forget(
        Logger::builder(Format::json()).writer(ours.clone()).init_with(others).unwrap(),
    );
    [ours, theirs]
});

#[derive(LogContext)]
#[log(hold)]
struct Holding;

impl Output {
    pub fn of(self, source: fn()) -> String {
        let json = || Logger::builder(Format::json());
        match self {
            Self::Lines => {
                let formats = logevent::__private::tool::format_names()
                    .map(|it| it.parse::<Format>().unwrap());
                // The short limit cuts values before what shows them to be Secrets.
                let cut = testing::capture(json().max_line_bytes(300), source);
                formats
                    .map(|it| testing::capture(Logger::builder(it), source))
                    .chain([cut])
                    .collect()
            }
            Self::HeldLines => {
                testing::capture(json().filter("error").hold("warn").hold_bytes(4 << 20), || {
                    let _holding = Holding.span().entered();
                    source();
                    tracing::error!("failed");
                })
            }
            Self::InstalledLogger | Self::OtherLayer => {
                INSTALLED.iter().for_each(|out| _ = out.take());
                source();
                INSTALLED[usize::from(self == Self::OtherLayer)].take()
            }
            Self::Notes => published(source),
            Self::Labels => {
                let recorder = PrometheusBuilder::new().build_recorder();
                metrics::with_local_recorder(&recorder, || testing::capture(json(), source));
                recorder.handle().render()
            }
            Self::LogRecords => {
                let exporter = InMemoryLogExporter::default();
                let provider =
                    SdkLoggerProvider::builder().with_simple_exporter(exporter.clone()).build();
                testing::capture(json().opentelemetry_logs_0_33(&provider), source);
                format!("{:?}", exporter.get_emitted_logs().unwrap())
            }
        }
    }
}

/// The Kubernetes Events of a controller whose reconcile is `source`.
pub fn published(source: fn()) -> String {
    published_under(Logger::builder(Format::json()), source)
}

pub fn published_under(logger: logevent::Builder, source: fn()) -> String {
    let posted = Shared::default();
    let seen = posted.clone();
    let server = tower::service_fn(move |request: http::Request<Body>| {
        let mut seen = seen.clone();
        request.into_body().collect_bytes().map(move |body| {
            let body = body.unwrap().to_vec();
            seen.write_all(&body).map(|()| http::Response::new(Body::from(body)))
        })
    });
    let metadata =
        serde_json::json!({"metadata": {"name": "web", "namespace": "shop", "uid": "1"}});
    let object: ConfigMap = serde_json::from_value(metadata).unwrap();
    let (store, mut writer) = reflector::store();
    writer.apply_watcher_event(&watcher::Event::InitApply(object.clone()));
    writer.apply_watcher_event(&watcher::Event::InitDone);
    let reconcile = move |_, _| async move {
        source();
        io::Result::Ok(Action::await_change())
    };
    let run = async {
        let results =
            Controller::for_stream(stream::iter([Ok(object)]).chain(stream::pending()), store)
                .publish_events(Recorder::new(kube::Client::new(server, "shop"), "tests".into()))
                .run(reconcile, |_, _, _| unreachable!(), Arc::new(()));
        _ = tokio::time::timeout(Duration::from_mins(1), results.count()).await;
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .start_paused(true)
        .build()
        .unwrap();
    testing::capture(logger, || runtime.block_on(run));
    posted.take()
}

pub fn all() -> impl Iterator<Item = Output> {
    READERS.into_iter().filter_map(|(_, output)| output)
}
