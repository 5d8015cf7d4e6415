//! A controller's metrics, as Prometheus's exporter gives them.

use crate::cluster::{Cluster, eventually};
use crate::process::{self, Process};
use crate::scripted::{SOON, Scripted};
use futures::StreamExt;
use kube::runtime::controller::{Action, Config};
use logevent::Format;
use metrics_exporter_prometheus::PrometheusBuilder;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

/// The text of a scrape.
pub struct Page(pub String);

pub fn free_port() -> u16 {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port()
}

/// The body of a page on a server of the test's own.
pub fn get(port: u16, path: &str) -> io::Result<String> {
    let (mut stream, mut text) = (TcpStream::connect((Ipv4Addr::LOCALHOST, port))?, String::new());
    stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())?;
    stream.read_to_string(&mut text)?;
    Ok(text.split_once("\r\n\r\n").unwrap_or_default().1.to_owned())
}

impl Page {
    /// The sample of this name whose labels have this text in them.
    pub fn get(&self, name: &str, labels: &str) -> Option<f64> {
        let rests = self.0.lines().filter_map(|line| line.strip_prefix(name));
        let mut rests = rests.filter(|rest| rest.starts_with(['{', ' ']) && rest.contains(labels));
        Some(rests.next()?.rsplit_once(' ')?.1.parse().unwrap())
    }

    fn results(&self) -> [Option<f64>; 4] {
        ["success", "requeue", "requeue_after", "error"].map(|result| {
            self.get("controller_runtime_reconcile_total", &format!("result=\"{result}\""))
        })
    }
}

/// Waits until a sample has `least` or more, and gives the page that has it.
pub async fn page_with(read: impl Fn() -> Page, name: &str, labels: &str, least: f64) -> Page {
    eventually(async || match read() {
        page if page.get(name, labels) >= Some(least) => Ok(page),
        page => Err(format!("no {name} of {least} with {labels} in:\n{}", page.0)),
    })
    .await
}

/// The example's program, and a way to scrape it.
pub async fn operator(cluster: &Cluster) -> (Process, impl Fn() -> Page + Copy) {
    let port = free_port();
    let operator = Process::operator(cluster, &["--metrics-port", &port.to_string()]);
    // It gets this far only if the port is its own.
    operator.log.first("starting").await;
    (operator, move || Page(get(port, "/metrics").unwrap()))
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn the_operator_serves_controller_runtime_s_names_labels_and_buckets() {
    let cluster = Cluster::shared().await;
    cluster.secret("signature", "swordfish").await;
    cluster.greeting("hello").await;
    let (_operator, scrape) = operator(&cluster).await;
    let by_cause = "logevent_reconciles_by_cause_total";
    page_with(scrape, by_cause, r#"controller="greeter",via="owns",source="ConfigMap""#, 1.0).await;
    let page = page_with(scrape, "workqueue_retries_total", "", 1.0).await;

    let (own, queue) = (r#"{controller="greeter"}"#, r#"{controller="greeter",name="greeter"}"#);
    for (name, kind, labels) in [
        (
            "controller_runtime_reconcile_total",
            "counter",
            r#"{controller="greeter",result="error"}"#,
        ),
        ("controller_runtime_reconcile_errors_total", "counter", own),
        ("controller_runtime_terminal_reconcile_errors_total", "counter", own),
        ("controller_runtime_reconcile_time_seconds", "histogram", own),
        ("controller_runtime_max_concurrent_reconciles", "gauge", own),
        ("controller_runtime_active_workers", "gauge", own),
        ("workqueue_depth", "gauge", queue),
        ("workqueue_adds_total", "counter", queue),
        ("workqueue_retries_total", "counter", queue),
        ("workqueue_queue_duration_seconds", "histogram", queue),
        ("workqueue_work_duration_seconds", "histogram", queue),
        ("workqueue_unfinished_work_seconds", "gauge", queue),
        ("workqueue_longest_running_processor_seconds", "gauge", queue),
        ("logevent_lost_lines_total", "counter", r#"{reason="dropped"}"#),
    ] {
        let sample = if kind == "histogram" { format!("{name}_count") } else { name.to_owned() };
        let has = |text: String| assert!(page.0.contains(&text), "no {text} in:\n{}", page.0);
        has(format!("# HELP {name} "));
        has(format!("# TYPE {name} {kind}\n"));
        has(format!("\n{sample}{labels} "));
    }
    // Each has one more, for infinity.
    let buckets = |name: &str| page.0.matches(&format!("\n{name}_seconds_bucket")).count();
    assert_eq!(
        ["controller_runtime_reconcile_time", "workqueue_queue_duration"].map(buckets),
        [41, 13]
    );
    assert_eq!(page.get("controller_runtime_max_concurrent_reconciles", ""), Some(f64::INFINITY));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn each_result_and_cause_is_counted_once() {
    let recorder = PrometheusBuilder::new().build_recorder();
    let (_local, read) =
        (metrics::set_default_local_recorder(&recorder), || Page(recorder.handle().render()));
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let mut scripted = Scripted::run(&cluster, cluster.controller());
    let (first, _) = scripted.next().await;
    assert_eq!(read().results(), [Some(0.0); 4]);

    first.end(Err(io::Error::other("no luck")));
    for action in [SOON, SOON, Action::requeue(Duration::ZERO), Action::await_change()] {
        scripted.next().await.0.end(Ok(action));
    }
    let page = page_with(read, "controller_runtime_reconcile_time_seconds_count", "", 5.0).await;
    assert_eq!(page.results(), [1.0, 1.0, 2.0, 1.0].map(Some));
    let totals = [
        "controller_runtime_reconcile_errors_total",
        "controller_runtime_terminal_reconcile_errors_total",
        "controller_runtime_active_workers",
        "workqueue_adds_total",
        "workqueue_retries_total",
    ];
    assert_eq!(totals.map(|name| page.get(name, "")), [1.0, 0.0, 0.0, 5.0, 4.0].map(Some));
    let causes = [r#""self",source="Greeting""#, r#""error-retry""#, r#""requeue""#];
    let counts = causes.map(|labels| page.get("logevent_reconciles_by_cause_total", labels));
    assert_eq!(counts, [1.0, 1.0, 3.0].map(Some));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_stuck_worker_shows_in_the_queue_s_depth_and_wait() {
    let recorder = PrometheusBuilder::new().build_recorder();
    let (_local, read) =
        (metrics::set_default_local_recorder(&recorder), || Page(recorder.handle().render()));
    let cluster = Cluster::shared().await;
    for name in ["a", "b", "c"] {
        cluster.greeting(name).await;
    }
    let controller = cluster.controller().with_config(Config::default().concurrency(1));
    let mut scripted = Scripted::run(&cluster, controller);
    let (stuck, _) = scripted.next().await;
    let gauges = |page: Page| {
        let names = ["controller_runtime_active_workers", "workqueue_depth"];
        names.map(|name| page.get(name, "").unwrap())
    };

    let longest = "workqueue_longest_running_processor_seconds";
    let page = page_with(read, longest, "", 0.4).await;
    assert_eq!(page.get("workqueue_unfinished_work_seconds", ""), page.get(longest, ""));
    assert_eq!(page.get("controller_runtime_max_concurrent_reconciles", ""), Some(1.0));
    assert_eq!(gauges(page), [1.0, 2.0]);

    stuck.succeed();
    let _second = scripted.next().await;
    assert!(read().get("workqueue_queue_duration_seconds_sum", "") >= Some(0.4));
    assert_eq!(gauges(read()), [1.0, 1.0]);

    scripted.task.abort();
    _ = scripted.task.await;
    assert_eq!((gauges(read()), read().get(longest, "")), ([0.0, 0.0], Some(0.0)));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_line_that_cannot_be_written_is_counted_and_so_is_an_error_with_no_retry() {
    let cluster = Cluster::shared().await;
    if !process::is_child() {
        let name =
            "meters::a_line_that_cannot_be_written_is_counted_and_so_is_an_error_with_no_retry";
        let mut child = Process::test(name, &cluster, &[]);
        child.finish().await;
        return assert!(child.log.text().ends_with("Some(1.0) lost, Some(1.0) terminal\n"));
    }

    let exporter = PrometheusBuilder::new().install_recorder().unwrap();
    let no_room = io::Cursor::new([0; 0]);
    let _guard = logevent::Logger::builder(Format::zap()).writer(no_room).init().unwrap();
    cluster.greeting("hello").await;
    let fail = async |_, _| Err(io::Error::other("no luck"));
    let results = cluster.controller().run(fail, |_, _, _| Action::await_change(), Arc::new(()));
    tokio::spawn(results.count());

    let (name, labels) = ("logevent_lost_lines_total", "write_error");
    let page = page_with(|| Page(exporter.render()), name, labels, 1.0).await;
    let terminal = page.get("controller_runtime_terminal_reconcile_errors_total", "");
    eprintln!("{:?} lost, {terminal:?} terminal", page.get(name, labels));
}
