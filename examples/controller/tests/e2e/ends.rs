//! How a reconcile ends, and what is said while it does not.

use crate::cluster::Cluster;
use crate::log::{Log, values};
use crate::scripted::{SOON, Scripted};
use futures::{FutureExt, StreamExt};
use greeter::Greeting;
use kube::api::PostParams;
use kube::runtime::controller::Action;
use logevent::LogEvent;
use logevent_kube::{Outcome, ShortError};
use serde_json::{Value, json};
use std::io;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;
use tracing::Level;

const SLOW: &str = "Reconcile is slow";

/// The keys after the context on the first line with this message, in their order.
fn keys(log: &Log, message: &str) -> Vec<&'static str> {
    let text = log.text();
    let line = text.lines().find(|line| line.contains(&format!(r#""msg":"{message}""#))).unwrap();
    let known =
        ["causes", "code", "reason", "error", "duration", "requeueAfter", "retryAfter", "failures"];
    let mut found: Vec<_> =
        known.iter().filter_map(|key| Some((line.find(&format!(r#""{key}":"#))?, *key))).collect();
    found.sort();
    found.into_iter().map(|(_, key)| key).collect()
}

/// zap writes a duration in seconds.
fn seconds(line: &Value, key: &str) -> f64 {
    line[key].as_f64().unwrap_or_else(|| panic!("no {key} in {line}"))
}

/// A real conflict: an update from a version that is out of date.
async fn conflict(cluster: &Cluster) -> kube::Error {
    let stale = cluster.greeting("contested").await;
    cluster.annotate("contested", "note", "first").await;
    cluster
        .api::<Greeting>()
        .replace("contested", &PostParams::default(), &stale)
        .await
        .unwrap_err()
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_success_has_its_causes_its_duration_and_its_requeue() {
    for (chosen, level) in [(None, "debug"), (Some(Level::INFO), "info")] {
        let cluster = Cluster::shared().await;
        cluster.greeting("hello").await;
        let controller =
            chosen.into_iter().fold(cluster.controller(), |it, l| it.log_reconciles(l));
        let mut scripted = Scripted::run(&cluster, controller);
        let (running, causes) = scripted.next().await;
        tokio::time::sleep(Duration::from_millis(50)).await;
        running.end(Ok(SOON));
        scripted.next().await.0.succeed();

        let lines = scripted.log.at_least(2, "Reconciled").await;
        let shown = |n: usize| values(&lines[n], ["level", "name", "causes", "requeueAfter"]);
        assert_eq!(shown(0), json!([level, "hello", causes, 0.01]));
        assert_eq!(shown(1), json!([level, "hello", [{"via": "requeue", "count": 1}], null]));
        assert!(seconds(&lines[0], "duration") >= 0.05);
        assert_eq!(keys(&scripted.log, "Reconciled"), ["causes", "duration", "requeueAfter"]);
    }
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn failures_are_counted_in_a_row_and_the_hook_gets_what_the_line_has() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let hooked = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&hooked);
    let hook = move |it: &Outcome<'_>| {
        let (duration, again) = (it.duration().as_micros(), it.requeue_after());
        let facts = json!([it.controller(), it.object().name(), it.code(), it.reason(), duration]);
        let is_io = it.error().is_some_and(|error| error.is::<io::Error>());
        sink.lock()
            .unwrap()
            .push((facts, (it.failures(), is_io, again, it.causes().iter().count())));
    };
    let mut scripted = Scripted::run(&cluster, cluster.controller().on_reconciled(hook));
    for fails in [true, true, false, true] {
        let missing = cluster.api::<Greeting>().get("missing").await.unwrap_err();
        scripted.next().await.0.end(if fails { Err(io::Error::other(missing)) } else { Ok(SOON) });
    }
    scripted.next().await;

    let errors = scripted.log.all("Reconciler error");
    let counts: Value = errors.iter().map(|it| values(it, ["failures", "retryAfter"])).collect();
    assert_eq!(counts, json!([[1, 0.01], [2, 0.01], [1, 0.01]]));
    let expected = ["causes", "code", "reason", "error", "duration", "retryAfter", "failures"];
    assert_eq!(keys(&scripted.log, "Reconciler error"), expected);

    let (facts, rest): (Vec<_>, Vec<_>) = hooked.lock().unwrap().drain(..).unzip();
    let micros = (seconds(&errors[0], "duration") * 1e6).round() as u64;
    assert_eq!(facts[0], json!([cluster.namespace, "hello", 404, "NotFound", micros]));
    let soon = Some(Duration::from_millis(10));
    assert_eq!(rest, [1, 2, 0, 1].map(|failures| (failures, failures > 0, soon, 1)));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn the_program_chooses_an_error_s_level() {
    let (cluster, elsewhere) = (Cluster::shared().await, Cluster::shared().await);
    cluster.greeting("hello").await;
    let level = |it: &Outcome<'_>| if it.code() == Some(409) { Level::INFO } else { Level::ERROR };
    let mut scripted = Scripted::run(&cluster, cluster.controller().error_level(level));
    scripted.next().await.0.end(Err(io::Error::other(conflict(&elsewhere).await)));
    scripted.next().await.0.end(Err(io::Error::other("no luck")));

    let lines = scripted.log.at_least(2, "Reconciler error").await;
    let shown: Value = lines.iter().map(|it| values(it, ["level", "reason", "failures"])).collect();
    assert_eq!(shown, json!([["info", "Conflict", 1], ["error", null, 2]]));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn the_program_s_own_event_takes_the_short_form_of_an_error() {
    #[derive(LogEvent)]
    struct GaveWay<'a> {
        namespace: &'a str,
        code: Option<u16>,
        #[log(error)]
        error: ShortError<'a>,
    }

    let cluster = Cluster::shared().await;
    let (namespace, log) = (&cluster.namespace, Log::of(&cluster.namespace));
    let long = anyhow::Error::from(conflict(&cluster).await).context("cannot save");
    assert!(format!("{long:#}").contains("Status {"));
    let error = ShortError::new(long.as_ref());
    GaveWay { namespace, code: error.code(), error }.emit();

    let expected = "cannot save: Operation cannot be fulfilled on greetings.example.com \
                    \"contested\": the object has been modified; please apply your changes to the \
                    latest version and try again";
    assert_eq!(values(&log.first("gave way").await, ["code", "error"]), json!([409, expected]));
    assert_eq!(format!("{error:?}"), expected);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn an_error_is_logged_even_if_its_policy_panics() {
    let cluster = Cluster::shared().await;
    let log = Log::of(&cluster.namespace);
    cluster.greeting("hello").await;
    let fail = async |_, _| Err(io::Error::other("no luck"));
    let results = cluster.controller().run(fail, |_, _, _| panic!("no policy"), Arc::new(()));
    assert!(AssertUnwindSafe(results.boxed().next()).catch_unwind().await.is_err());
    let line = log.first("Reconciler error").await;
    assert_eq!(values(&line, ["error", "retryAfter"]), json!(["no luck", null]));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_stuck_reconcile_is_named_while_it_runs_at_growing_intervals() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let controller = cluster.controller().slow_after(Duration::from_millis(100));
    let mut scripted = Scripted::run(&cluster, controller);
    let (running, causes) = scripted.next().await;

    let lines = scripted.log.at_least(3, SLOW).await;
    let id = &scripted.log.all("Reconciling")[0]["reconcileID"];
    let mut least = 0.1;
    for line in &lines {
        assert_eq!(values(line, ["level", "reconcileID", "causes"]), json!(["warn", id, causes]));
        assert!(seconds(line, "duration") >= least, "{lines:#?}");
        least = 2.0 * seconds(line, "duration");
    }
    running.succeed();
    scripted.log.first("Reconciled").await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs an API server"]
async fn so_is_one_that_blocks_its_thread() {
    let cluster = Cluster::shared().await;
    let log = Log::of(&cluster.namespace);
    cluster.greeting("hello").await;
    let (release, released) = mpsc::channel::<()>();
    let block = async |_, released: Arc<Mutex<mpsc::Receiver<()>>>| {
        _ = released.lock().unwrap().recv();
        io::Result::Ok(Action::await_change())
    };
    let controller = cluster.controller().slow_after(Duration::from_millis(100));
    let mut results =
        controller.run(block, |_, _, _| unreachable!(), Arc::new(released.into())).boxed();
    let warned = async {
        log.first(SLOW).await;
        drop(release);
    };
    futures::join!(results.next(), warned).0.unwrap().unwrap();
}
