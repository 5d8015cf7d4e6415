//! Controllers that are fed by the program's own streams.

use crate::cluster::{Cluster, Namespaced, eventually};
use crate::log::values;
use crate::scripted::Scripted;
use futures::{Stream, StreamExt};
use greeter::Greeting;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::api::Patch;
use kube::runtime::reflector::{self, ObjectRef, ReflectHandle};
use kube::runtime::{WatchStreamExt, predicates, watcher};
use logevent_kube::Controller;
use serde_json::{Value, json};
use std::time::Duration;

fn touched<K: Namespaced + Send + 'static>(
    cluster: &Cluster,
) -> impl Stream<Item = watcher::Result<K>> + use<K> {
    watcher(cluster.api(), Default::default()).touched_objects()
}

/// A subscriber of a reflector that runs on a task of its own.
fn shared<K: Namespaced + Send + Sync + 'static>(cluster: &Cluster) -> ReflectHandle<K> {
    let (_, writer) = reflector::store_shared(16);
    let subscriber = writer.subscribe().unwrap();
    let events = watcher(cluster.api(), Default::default()).reflect_shared(writer);
    tokio::spawn(events.for_each(|_| async {}));
    subscriber
}

/// Ends the next reconcile, and describes its one cause.
async fn next_cause(scripted: &mut Scripted) -> Value {
    let (running, causes) = scripted.next().await;
    running.succeed();
    assert_eq!(causes.as_array().unwrap().len(), 1, "{causes}");
    values(&causes[0], ["via", "kind", "name", "op", "generationChanged"])
}

async fn assert_related_objects_are_named(cluster: &Cluster, scripted: &mut Scripted) {
    cluster.config_map("page", &cluster.api::<Greeting>().get("hello").await.unwrap()).await;
    assert_eq!(next_cause(scripted).await, json!(["owns", "ConfigMap", "page", null, null]));
    cluster.secret("signature", "swordfish").await;
    assert_eq!(next_cause(scripted).await, json!(["watches", "Secret", "signature", null, null]));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_predicate_keeps_status_writes_out_of_the_queue() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let hello = ObjectRef::new("hello").within(&cluster.namespace);
    let (reader, writer) = reflector::store::<Greeting>();
    let edits = (watcher(cluster.api(), Default::default()).reflect(writer).applied_objects())
        .predicate_filter(predicates::generation, Default::default());
    let target = hello.clone();
    let controller = Controller::for_stream(edits, reader.clone())
        .hot_loop_threshold(20, Duration::from_secs(1))
        .owns_stream(touched::<ConfigMap>(&cluster))
        .watches_stream(touched::<Secret>(&cluster), move |_| Some(target.clone()));
    let mut scripted = Scripted::run(&cluster, controller);
    assert_eq!(next_cause(&mut scripted).await, json!(["self", "Greeting", "hello", "list", null]));

    let status = Patch::Merge(json!({"status": {"observedGeneration": 1}}));
    cluster.api::<Greeting>().patch_status("hello", &Default::default(), &status).await.unwrap();
    eventually(async || reader.get(&hello).unwrap().status.clone().ok_or("no status".into())).await;
    cluster.merge::<Greeting>("hello", json!({"spec": {"message": "Hi"}})).await;
    assert_eq!(
        next_cause(&mut scripted).await,
        json!(["self", "Greeting", "hello", "apply", true])
    );
    assert_related_objects_are_named(&cluster, &mut scripted).await;
    assert_eq!(scripted.log.all("Reconciling").len(), 4);

    // The stream says nothing of this.
    cluster.delete::<Greeting>("hello").await;
    assert_eq!(scripted.log.first("Object is gone").await["tracked"], 0);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn shared_reflectors_feed_a_controller() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let hello = ObjectRef::new("hello").within(&cluster.namespace);
    let greetings = shared::<Greeting>(&cluster);
    let reader = greetings.reader();
    let controller = Controller::for_shared_stream(greetings, reader)
        .owns_shared_stream(shared::<ConfigMap>(&cluster))
        .watches_shared_stream(shared::<Secret>(&cluster), move |_| Some(hello.clone()));
    let mut scripted = Scripted::run(&cluster, controller);
    assert_eq!(next_cause(&mut scripted).await, json!(["self", "Greeting", "hello", null, null]));

    cluster.annotate("hello", "note", "hi").await;
    assert_eq!(
        next_cause(&mut scripted).await,
        json!(["self", "Greeting", "hello", "apply", false])
    );
    assert_related_objects_are_named(&cluster, &mut scripted).await;
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_stream_s_error_is_a_watch_error() {
    let cluster = Cluster::shared().await;
    let refused = watcher::Config::default().fields("no.such.field=1");
    let children = watcher(cluster.api::<ConfigMap>(), refused).touched_objects();
    let scripted = Scripted::run(&cluster, cluster.controller().owns_stream(children));
    let line = scripted.log.first("Watch error").await;
    assert_eq!(values(&line, ["kind", "code"]), json!(["ConfigMap", 400]));
}
