//! Outages and shutdowns.

use crate::cluster::{Cluster, from_json};
use crate::log::{Log, values};
use crate::process::{self, Process};
use crate::scripted::Scripted;
use futures::channel::oneshot;
use futures::{FutureExt, StreamExt, future};
use greeter::{Greeting, Steady};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::runtime::controller::Action;
use kube::runtime::watcher;
use logevent_kube::Controller;
use serde_json::{Value, json};
use std::io;
use std::sync::Arc;
use std::time::Duration;

const WAITING: &str = "Waiting for reconciles to end";

#[tokio::test]
#[ignore = "needs an API server"]
async fn the_operator_outlives_a_restart_of_the_server_and_stops_on_sigterm() {
    let cluster = Cluster::exclusive().await;
    cluster.secret("signature", "swordfish").await;
    cluster.greeting("before").await;
    let mut operator = Process::operator(&cluster, &[]);
    let log = operator.log.clone();
    log.first("status changed").await;

    cluster.script("crash");
    let error = log.first("Watch error").await;
    assert_eq!((&error["level"], &error["controller"]), (&json!("warn"), &json!("greeter")));
    // The operator tries again every second meanwhile.
    tokio::time::sleep(Duration::from_secs(8)).await;
    cluster.script("revive");
    cluster.serves_greetings().await;

    cluster.greeting("after").await;
    log.find(|line| line["msg"] == "status changed" && line["name"] == "after").await;
    let recovered = log.find(|it| it["msg"] == "Watch recovered" && it["kind"] == "Greeting").await;
    operator.terminate();
    operator.finish().await;

    // Each error is either written or counted.
    let mut written = log.all("Watch error");
    written.retain(|line| line["kind"] == "Greeting");
    let counted = log.all("suppressed repeated events").into_iter().filter(|line| {
        line["event"] == "Watch error" && line["key"].as_str().unwrap().contains("/Greeting/")
    });
    let counted: u64 = counted.map(|line| line["suppressed"].as_u64().unwrap()).sum();
    assert!(counted > 0 && recovered["errors"].as_u64() > Some(1), "{}", log.text());
    assert!(recovered["errors"].as_u64() <= Some(written.len() as u64 + counted));
    assert_eq!(log.lines().last().unwrap()["msg"], "stopped");
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_failing_watch_is_logged_once_and_the_rest_are_counted() {
    let cluster = Cluster::shared().await;
    let log = Log::of(&cluster.namespace);
    let refused = watcher::Config::default().fields("no.such.field=1");
    let controller =
        Controller::<Greeting>::new(cluster.api(), refused).trigger_backoff(Steady(Duration::ZERO));
    let reconcile = |_, _| future::pending::<io::Result<Action>>();
    let results =
        controller.named(&cluster.namespace).run(reconcile, |_, _, _| unreachable!(), Arc::new(()));
    results.take(10).for_each(async |result| assert!(result.is_err())).await;

    let errors = log.all("Watch error");
    assert_eq!(errors.len(), 1);
    let fields = ["kind", "code", "reason"].map(|key| &errors[0][key]);
    assert_eq!(json!(fields), json!(["Greeting", 400, "BadRequest"]));
    let expected =
        "failed to perform initial object list: field label not supported: no.such.field";
    assert_eq!(errors[0]["error"], expected);
    assert_eq!(log.lines().last().unwrap()["suppressed"], 9);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_new_list_in_pages_loses_no_change() {
    let cluster = Cluster::exclusive().await;
    let names = ["a-edited", "c-deleted", "d-owner", "e-same"];
    for name in names {
        cluster.config_map(name, &cluster.greeting(name).await).await;
    }
    cluster.secret("watched", "swordfish").await;
    let pages = watcher::Config::default().page_size(1);
    let controller = Controller::<Greeting>::new(cluster.api(), pages.clone())
        .owns(cluster.api::<ConfigMap>(), pages.clone())
        .watches(cluster.api::<Secret>(), pages, |_| None)
        .trigger_backoff(Steady(Duration::from_millis(200)))
        .named(&cluster.namespace);
    let log = Log::of(&cluster.namespace);
    let reconcile = async |greeting: Arc<Greeting>, _| {
        tracing::info!(text = greeting.spec.message, "saw");
        io::Result::Ok(Action::await_change())
    };
    tokio::spawn(controller.run(reconcile, |_, _, _| unreachable!(), Arc::new(())).count());
    for name in names {
        let is_owned = |line: &Value| line["causes"].to_string().contains("owns");
        log.find(|line| line["name"] == name && is_owned(line)).await;
    }

    // These block the test's only thread, so the controller sleeps through them. The last restart
    // leaves the server without the history that the watches would resume from.
    cluster.script("crash");
    cluster.script("revive");
    let spec = json!({"message": "New", "secretName": "signature"});
    let file = tempfile::NamedTempFile::new().unwrap();
    for name in ["a-edited", "b-created"] {
        let mut greeting = Greeting::new(name, from_json(spec.clone()));
        greeting.metadata.namespace = Some(cluster.namespace.clone());
        std::fs::write(&file, json!(greeting).to_string()).unwrap();
        cluster.kubectl_blocking(&["apply", "-f", file.path().to_str().unwrap()]);
    }
    cluster.kubectl_blocking(&[
        "delete",
        "greeting/c-deleted",
        "configmap/d-owner",
        "secret/watched",
    ]);
    cluster.script("crash");
    cluster.script("revive");

    for name in ["a-edited", "b-created"] {
        log.find(|line| line["name"] == name && line["text"] == "New").await;
    }
    for (name, via, kind) in [("d-owner", "owns", "ConfigMap"), ("e-same", "watches", "Secret")] {
        let cause = json!({"via": via, "kind": kind, "op": "delete", "count": 1});
        let has_cause =
            |line: &Value| line["causes"].as_array().is_some_and(|it| it.contains(&cause));
        log.find(|line| line["name"] == name && has_cause(line)).await;
    }
    log.find(|it| it["msg"] == "Object is gone" && it["Greeting"]["name"] == "c-deleted").await;
    assert!(log.all("Watch error").iter().any(|line| line["code"] == 410));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_graceful_shutdown_waits_for_the_running_reconcile() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let ((stop, stopped), (acknowledge, acknowledged)) = (oneshot::channel(), oneshot::channel());
    let controller = Controller::<Greeting>::new(cluster.api(), watcher::Config::default())
        .graceful_shutdown_on(stopped.map(|_| acknowledge.send(()).unwrap()));
    let mut scripted = Scripted::run(&cluster, controller);
    let (running, _) = scripted.next().await;

    stop.send(()).unwrap();
    acknowledged.await.unwrap();
    cluster.greeting("too-late").await;
    assert!(!scripted.task.is_finished());
    running.end(Err(io::Error::other("the last word")));
    scripted.task.await.unwrap();

    let messages: Value = scripted.log.lines().iter().map(|line| line["msg"].clone()).collect();
    assert_eq!(messages, json!(["Reconciling", WAITING, "retrying", "Reconciler error"]));
    let hello = json!({"name": "hello", "namespace": cluster.namespace});
    assert_eq!(values(&scripted.log.all(WAITING)[0], ["running", "objects"]), json!([1, [hello]]));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_second_signal_cancels_a_stuck_reconcile() {
    let cluster = Cluster::shared().await;
    if process::is_child() {
        let _guard = logevent_kube::init().unwrap();
        cluster.greeting("hello").await;
        let stuck = |_, _| future::pending::<io::Result<Action>>();
        let controller = Controller::<Greeting>::new(cluster.api(), watcher::Config::default());
        let results =
            controller.shutdown_on_signal().run(stuck, |_, _, _| unreachable!(), ().into());
        return assert_eq!(results.count().await, 0);
    }

    let env = [("LOG_LEVEL", "logevent_kube=debug"), ("LOG_FORMAT", "zap")];
    let name = "lifecycle::a_second_signal_cancels_a_stuck_reconcile";
    let mut child = Process::test(name, &cluster, &env);
    child.log.first("Reconciling").await;
    child.terminate();
    child.log.first("graceful shutdown requested, press ctrl+c again to force shutdown").await;
    child.terminate();
    child.finish().await;
    assert_eq!(child.log.all("forced shutdown requested").len(), 1);
    let last = child.log.lines().pop().unwrap();
    assert_eq!(values(&last, ["msg", "name"]), json!(["Reconcile cancelled", "hello"]));
    assert_eq!(last["reconcileID"], child.log.first("Reconciling").await["reconcileID"]);
}
