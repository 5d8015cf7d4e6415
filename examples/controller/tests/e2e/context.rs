//! The keys on a reconcile's lines.

use crate::cluster::Cluster;
use crate::log::Log;
use crate::scripted::Scripted;
use futures::StreamExt;
use greeter::Greeting;
use kube::runtime::controller::Action;
use kube::runtime::watcher;
use logevent_kube::Controller;
use serde_json::Value;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use tracing::Instrument;

async fn say_hello(_: Arc<Greeting>, _: Arc<()>) -> io::Result<Action> {
    tokio::task::yield_now().await;
    tracing::info!("hello");
    Ok(Action::await_change())
}

/// What follows the message on the line of [`say_hello`].
fn context(log: &Log) -> String {
    let text = log.text();
    text.lines().find_map(|line| line.split_once(r#""msg":"hello","#)).unwrap().1.to_owned()
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn lines_have_controller_runtime_s_keys_inside_the_caller_s() {
    let cluster = Cluster::shared().await;
    let (namespace, log) = (&cluster.namespace, Log::of(&cluster.namespace));
    cluster.greeting("hello").await;
    let controller = Controller::new(cluster.api(), watcher::Config::default());
    let mut results = pin!(controller.run(say_hello, |_, _, _| unreachable!(), Arc::new(())));
    results.next().instrument(tracing::info_span!("leader", shard = 3)).await.unwrap().unwrap();

    let id = &log.first("Reconciling").await["reconcileID"];
    assert_eq!(id.as_str().unwrap().len(), 36);
    let expected = format!(
        r#""shard":3,"controller":"greeting","controllerGroup":"example.com","controllerKind":"Greeting","Greeting":{{"name":"hello","namespace":"{namespace}"}},"namespace":"{namespace}","name":"hello","reconcileID":{id}}}"#
    );
    assert_eq!(context(&log), expected);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn the_error_policy_is_part_of_its_reconcile_and_the_retry_is_not() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let controller = Controller::<Greeting>::new(cluster.api(), watcher::Config::default());
    let mut scripted = Scripted::run(&cluster, controller);
    scripted.next().await.0.end(Err(io::Error::other("no luck")));
    scripted.next().await;

    let lines = scripted.log.lines();
    let is_first = |line: &Value| line["reconcileID"] == lines[0]["reconcileID"];
    let seen: Vec<_> = lines.iter().map(|it| (it["msg"].as_str().unwrap(), is_first(it))).collect();
    let expected = [
        ("Reconciling", true),
        ("retrying", true),
        ("Reconciler error", true),
        ("Reconciling", false),
    ];
    assert_eq!(seen, expected);
    assert_eq!(lines[1]["has_causes"], true);
    assert!(!scripted.log.text().contains("object.re"));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn kube_s_own_controller_gives_flat_context() {
    let cluster = Cluster::shared().await;
    let (namespace, log) = (&cluster.namespace, Log::of(&cluster.namespace));
    cluster.greeting("hello").await;
    let controller = kube::runtime::Controller::new(cluster.api(), watcher::Config::default());
    let mut results = pin!(controller.run(say_hello, |_, _, _| unreachable!(), Arc::new(())));
    results.next().await.unwrap().unwrap();

    let expected = format!(
        r#""object.ref":"Greeting.v1.example.com/hello.{namespace}","object.reason":"object updated"}}"#
    );
    assert_eq!(context(&log), expected);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_helper_s_arguments_do_not_rename_the_reconciled_object() {
    #[tracing::instrument]
    async fn ensure_secret(namespace: &str, name: &str) -> io::Result<Action> {
        tracing::info!("password written");
        Ok(Action::await_change())
    }

    let cluster = Cluster::shared().await;
    let log = Log::of(&cluster.namespace);
    cluster.greeting("hello").await;
    let reconcile = |_, _| async { ensure_secret("vault", "web-auth").await };
    let mut results =
        pin!(cluster.controller().run(reconcile, |_, _, _| unreachable!(), Arc::new(())));
    results.next().await.unwrap().unwrap();

    let line = log.first("password written").await;
    assert_eq!([&line["namespace"], &line["name"]], [&cluster.namespace, "hello"]);
    assert!(["vault", "web-auth"].iter().all(|it| line.to_string().contains(it)), "{line}");
}
