//! An object that is reconciled too often.

use crate::cluster::Cluster;
use crate::log::{Log, values};
use futures::StreamExt;
use greeter::Greeting;
use kube::api::Patch;
use kube::runtime::controller::Action;
use kube::runtime::{WatchStreamExt, reflector, watcher};
use kube::{Api, ResourceExt};
use logevent_kube::Controller;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;

const TOO_OFTEN: &str = "Reconciling too often";
const ENDED: &str = "Hot loop ended";

/// Runs a controller that counts up in a Greeting's status, to the number that is its message.
fn count_up(cluster: &Cluster, controller: Controller<Greeting>) -> Log {
    let reconcile = async |greeting: Arc<Greeting>, api: Arc<Api<Greeting>>| {
        let count = greeting.status.as_ref().and_then(|it| it.observed_generation).unwrap_or(0);
        if count < greeting.spec.message.parse().unwrap_or(0) {
            let patch = Patch::Merge(json!({"status": {"observedGeneration": count + 1}}));
            api.patch_status(&greeting.name_any(), &Default::default(), &patch).await?;
        }
        Ok::<_, kube::Error>(Action::await_change())
    };
    let (log, api) = (Log::of(&cluster.namespace), Arc::new(cluster.api()));
    let give_up = |_, _: &_, _| Action::await_change();
    tokio::spawn(controller.run(reconcile, give_up, api).for_each(|_| async {}));
    log
}

async fn start_loop(cluster: &Cluster, up_to: u32) {
    cluster.merge::<Greeting>("hello", json!({"spec": {"message": up_to.to_string()}})).await;
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_harmless_burst_does_not_silence_the_loop_after_it() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let log = count_up(&cluster, cluster.controller());
    for n in 1..=22 {
        log.at_least(n, "Reconciled").await;
        cluster.annotate("hello", "note", n.to_string()).await;
    }
    start_loop(&cluster, 100).await;

    let paths: Value =
        log.at_least(2, TOO_OFTEN).await.iter().map(|it| it["paths"].clone()).collect();
    assert_eq!(paths, json!([["metadata.annotations.note"], ["status.observedGeneration"]]));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_loop_that_becomes_much_faster_warns_again() {
    let cluster = Cluster::shared().await;
    let log = Log::of(&cluster.namespace);
    cluster.greeting("hello").await;
    let mut turns = 0;
    let reconcile = move |_, _| {
        turns += 1;
        let wait = Duration::from_millis(if turns < 5 { 1000 } else { 1 });
        async move { Ok::<_, kube::Error>(Action::requeue(wait)) }
    };
    let controller = cluster.controller().hot_loop_threshold(4, Duration::from_mins(10));
    controller.run(reconcile, |_, _, _| unreachable!(), Arc::new(())).take(60).count().await;

    let rates: Vec<_> = log.all(TOO_OFTEN).iter().map(|it| it["rate"].as_f64().unwrap()).collect();
    assert!(rates.len() >= 2 && rates[0] <= 1.0 && rates[1] >= 5.0 * rates[0], "{rates:?}");
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn the_end_of_a_loop_is_logged_and_the_next_loop_gets_a_warning() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let log =
        count_up(&cluster, cluster.controller().hot_loop_threshold(6, Duration::from_secs(4)));
    start_loop(&cluster, 30).await;
    let ended = log.first(ENDED).await;
    let hello = json!({"name": "hello", "namespace": cluster.namespace});
    assert_eq!(values(&ended, ["level", "Greeting", "name"]), json!(["info", hello, "hello"]));
    assert!(ended["reconciles"].as_u64() >= Some(6) && ended["within"].is_number(), "{ended}");

    let warnings = log.all(TOO_OFTEN).len();
    start_loop(&cluster, 60).await;
    log.at_least(warnings + 1, TOO_OFTEN).await;
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn the_quiet_time_is_a_setting_and_a_deletion_ends_a_loop() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let controller = (cluster.controller().hot_loop_quiet_for(Duration::ZERO))
        .hot_loop_threshold(6, Duration::from_hours(1));
    let log = count_up(&cluster, controller);
    start_loop(&cluster, 30).await;
    log.at_least(25, TOO_OFTEN).await;

    cluster.delete::<Greeting>("hello").await;
    assert_eq!(log.first(ENDED).await["reconciles"], log.all("Reconciling").len());
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_stream_s_loop_has_its_path_too() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let (reader, writer) = reflector::store();
    let objects = watcher(cluster.api(), Default::default()).reflect(writer).applied_objects();
    let log = count_up(&cluster, Controller::for_stream(objects, reader));
    start_loop(&cluster, 30).await;
    assert_eq!(log.first(TOO_OFTEN).await["paths"], json!(["status.observedGeneration"]));
}
