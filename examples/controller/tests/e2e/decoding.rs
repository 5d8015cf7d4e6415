//! An object that does not fit its Rust type.

use crate::cluster::{Cluster, from_json};
use crate::log::values;
use crate::scripted::Scripted;
use greeter::{Greeting, Steady};
use kube::Resource;
use kube::api::ObjectMeta;
use kube::core::DeserializeGuard;
use kube::runtime::{WatchStreamExt, reflector, watcher};
use logevent_kube::Controller;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::time::Duration;

const CANNOT_DECODE: &str = "Cannot decode object";
const VALUE: &str = "swordfish";

/// A Greeting as a program sees it that knows only one message.
#[derive(Clone, Debug, Deserialize, Serialize, Resource)]
#[resource(inherit = Greeting)]
struct Narrow {
    metadata: ObjectMeta,
    spec: NarrowSpec,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct NarrowSpec {
    message: Message,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
enum Message {
    Hello,
}

async fn create_misfit(cluster: &Cluster, name: &str) {
    let spec = json!({"message": VALUE, "secretName": "signature"});
    let greeting = from_json(json!({"metadata": {"name": name}, "spec": spec}));
    cluster.api::<Greeting>().create(&Default::default(), &greeting).await.unwrap();
}

async fn assert_named(cluster: &Cluster, scripted: &Scripted, name: &str) {
    let line = scripted.log.find(|it| it["msg"] == CANNOT_DECODE && it["name"] == name).await;
    assert_eq!(
        values(&line, ["level", "kind", "namespace", "path", "error"]),
        json!([
            "error",
            "Greeting",
            cluster.namespace,
            "spec.message",
            "unknown variant [redacted], expected `Hello`"
        ])
    );
    assert!(!scripted.log.text().contains(VALUE));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn each_object_that_stops_a_list_is_named_once_without_its_value() {
    let cluster = Cluster::shared().await;
    for name in ["a", "b", "d", "e", "f"] {
        cluster.greeting(name).await;
    }
    for name in ["c", "g", "unwatched"] {
        create_misfit(&cluster, name).await;
    }
    let config = watcher::Config::default().page_size(2).fields("metadata.name!=unwatched");
    let controller = Controller::<Narrow>::new(cluster.api(), config)
        .trigger_backoff(Steady(Duration::from_millis(100)));
    let mut scripted = Scripted::run(&cluster, controller);
    assert_named(&cluster, &scripted, "c").await;
    assert_named(&cluster, &scripted, "g").await;
    assert!(scripted.log.all("Reconciling").is_empty());

    cluster.delete::<Greeting>("c").await;
    cluster.delete::<Greeting>("g").await;
    scripted.next().await;
    assert_eq!(scripted.log.all(CANNOT_DECODE).len(), 2);
    assert_eq!(scripted.log.all("Watch recovered").len(), 1);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn one_that_comes_later_or_is_only_watched_is_named_too() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let mut scripted =
        Scripted::run(&cluster, Controller::<Narrow>::new(cluster.api(), Default::default()));
    scripted.next().await.0.succeed();
    create_misfit(&cluster, "late").await;
    assert_named(&cluster, &scripted, "late").await;

    let cluster = Cluster::shared().await;
    create_misfit(&cluster, "other").await;
    let watching =
        cluster.controller().watches(cluster.api::<Narrow>(), Default::default(), |_| None);
    assert_named(&cluster, &Scripted::run(&cluster, watching), "other").await;
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn behind_a_guard_it_stops_nothing() {
    for is_streamed in [false, true] {
        let cluster = Cluster::shared().await;
        create_misfit(&cluster, "misfit").await;
        cluster.greeting("hello").await;
        let api = cluster.api::<DeserializeGuard<Narrow>>();
        let controller = if is_streamed {
            let (reader, writer) = reflector::store();
            let objects = watcher(api, Default::default()).reflect(writer).applied_objects();
            Controller::for_stream(objects, reader)
        } else {
            Controller::new(api, Default::default())
        };
        let scripted = Scripted::run(&cluster, controller);

        let lines = scripted.log.at_least(2, "Reconciling").await;
        assert!(["hello", "misfit"].iter().all(|name| lines.iter().any(|it| it["name"] == *name)));
        assert!(scripted.log.all("Watch error").is_empty());
    }
}
