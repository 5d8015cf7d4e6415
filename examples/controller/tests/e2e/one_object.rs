//! More of the log for one object: on request, or when its reconcile fails.

use crate::cluster::Cluster;
use crate::log::{Log, values};
use crate::process::{self, Process};
use crate::scripted::Scripted;
use futures::StreamExt;
use greeter::Greeting;
use kube::ResourceExt;
use kube::runtime::controller::Action;
use serde_json::{Value, json};
use std::io;
use std::sync::Arc;
use std::time::Duration;

const KEY: &str = "example.com/log-level";
const UNKNOWN: &str = "Unknown log level in annotation";

/// Logs at debug and at trace, each with the object's annotation as it was at the start.
fn chatter(greeting: &Greeting) {
    let asked = greeting.annotations().get(KEY).map_or("nothing", String::as_str);
    tracing::trace!(asked, "whisper");
    tracing::debug!(asked, "detail");
    tracing::info!(asked, "step");
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn an_annotation_turns_up_its_object_alone_and_to_debug_at_most() {
    let cluster = Cluster::shared().await;
    let log = Log::of(&cluster.namespace);
    let reconcile = async |greeting: Arc<Greeting>, _| {
        chatter(&greeting);
        io::Result::Ok(Action::await_change())
    };
    let controller = cluster.controller().level_annotation(KEY);
    let mut results = controller.run(reconcile, |_, _, _| unreachable!(), Arc::new(())).boxed();
    cluster.greeting("web").await;
    results.next().await;
    for value in [json!("debug"), json!("TRACE"), json!("error"), Value::Null] {
        cluster.annotate("web", KEY, value.clone()).await;
        results.next().await;
        if value == "debug" {
            cluster.greeting("web-2").await;
            results.next().await;
        }
    }

    let shown = |message| Value::from_iter(log.all(message).iter().map(|it| it["asked"].clone()));
    assert_eq!(shown("step"), json!(["nothing", "debug", "nothing", "TRACE", "error", "nothing"]));
    assert_eq!(shown("detail"), json!(["debug", "TRACE"]));
    assert_eq!((shown("whisper"), shown(UNKNOWN)), (json!([]), json!([])));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn it_reaches_a_reconcile_that_is_stuck() {
    let cluster = Cluster::shared().await;
    let log = Log::of(&cluster.namespace);
    cluster.greeting("web").await;
    let stuck = async |greeting: Arc<Greeting>, _| -> io::Result<Action> {
        loop {
            chatter(&greeting);
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    let controller = cluster.controller().level_annotation(KEY);
    tokio::spawn(controller.run(stuck, |_, _, _| unreachable!(), Arc::new(())).count());
    log.first("step").await;
    assert!(log.all("detail").is_empty());

    cluster.annotate("web", KEY, "debug").await;
    assert_eq!(log.first("detail").await["asked"], "nothing");
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn each_bad_value_is_one_warning_however_many_reconciles_see_it() {
    let cluster = Cluster::shared().await;
    cluster.greeting("web").await;
    let mut scripted = Scripted::run(&cluster, cluster.controller().level_annotation(KEY));
    let mut warnings = Vec::new();
    for (key, value) in [(KEY, "loud"), ("note", "1"), ("note", "2"), (KEY, "5"), ("note", "3")] {
        let (running, _) = scripted.next().await;
        warnings.push(scripted.log.all(UNKNOWN).len());
        running.succeed();
        cluster.annotate("web", key, value).await;
    }
    scripted.next().await;

    let lines = scripted.log.all(UNKNOWN);
    assert_eq!((warnings, lines.len()), (vec![0, 1, 1, 1, 2], 2));
    assert_eq!(values(&lines[0], ["level", "name", "annotation"]), json!(["warn", "web", KEY]));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn with_hold_a_failure_brings_its_own_debug_lines_and_its_policy_s() {
    let cluster = Cluster::shared().await;
    if process::is_child() {
        let _guard = logevent_kube::init().unwrap();
        cluster.greeting("good").await;
        cluster.greeting("bad").await;
        // Each logs before either ends.
        let reconcile = async |greeting: Arc<Greeting>, both: Arc<tokio::sync::Barrier>| {
            tracing::debug!("trying");
            both.wait().await;
            let fails = greeting.name_any() == "bad";
            if fails { Err(io::Error::other("no luck")) } else { Ok(Action::await_change()) }
        };
        let give_up = |_, _: &_, _| {
            tracing::debug!("giving up");
            Action::await_change()
        };
        let both = Arc::new(tokio::sync::Barrier::new(2));
        cluster.controller().run(reconcile, give_up, both).take(2).count().await;
        return;
    }

    let name = "one_object::with_hold_a_failure_brings_its_own_debug_lines_and_its_policy_s";
    let mut child = Process::test(name, &cluster, &[("LOG_HOLD", "debug"), ("LOG_FORMAT", "zap")]);
    child.finish().await;
    let shown = child.log.lines().into_iter().map(|it| values(&it, ["msg", "name", "held"]));
    let expected = json!([
        ["Reconciling", "bad", true],
        ["trying", "bad", true],
        ["giving up", "bad", true],
        ["Reconciler error", "bad", null],
    ]);
    assert_eq!(Value::from_iter(shown), expected);
}
