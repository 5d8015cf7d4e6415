//! Why each reconcile ran.

use crate::cluster::{Cluster, eventually, from_json};
use crate::scripted::{SOON, Scripted};
use futures::channel::mpsc;
use futures::{StreamExt, stream};
use greeter::Greeting;
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Secret};
use kube::api::{ApiResource, DynamicObject, Patch};
use kube::runtime::controller::{Action, Config};
use kube::runtime::reflector::ObjectRef;
use kube::runtime::watcher;
use kube::{Api, ResourceExt};
use logevent_kube::{Controller, Via};
use serde_json::{Value, json};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

fn hello(cluster: &Cluster) -> ObjectRef<Greeting> {
    ObjectRef::new("hello").within(&cluster.namespace)
}

fn change(cluster: &Cluster, via: &str, kind: &str, name: &str, op: &str) -> Value {
    let namespace = &cluster.namespace;
    json!({"via": via, "kind": kind, "name": name, "namespace": namespace, "op": op, "count": 1})
}

fn own_change(cluster: &Cluster, op: &str, generation_changed: bool) -> Value {
    let mut cause = change(cluster, "self", "Greeting", "hello", op);
    cause["generationChanged"] = generation_changed.into();
    cause
}

/// Counts what passes a point in a controller's streams.
#[derive(Clone, Default)]
struct Counter(Arc<AtomicUsize>);

impl Counter {
    fn add(&self) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }

    async fn reaches(&self, wanted: usize) {
        eventually(async || match self.0.load(Ordering::SeqCst) {
            count if count >= wanted => Ok(()),
            count => Err(format!("{count} of {wanted} have passed")),
        })
        .await;
    }
}

/// Waits until the controller has seen everything so far from the watch of its ConfigMaps. A watch
/// keeps its order, so a request for an owner that does not exist marks the place.
async fn config_maps_are_seen(cluster: &Cluster, scripted: &Scripted, marker: &str) {
    let mut missing: Greeting = cluster.api().get("hello").await.unwrap();
    missing.metadata.name = Some(marker.into());
    cluster.config_map(marker, &missing).await;
    scripted.log.find(|line| line["Greeting"]["name"] == marker).await;
}

async fn four_causes_during_one_reconcile(config: Config) {
    let cluster = Cluster::shared().await;
    let greeting = cluster.greeting("hello").await;
    cluster.secret("unused", "").await;

    let (secrets, triggers) = (Counter::default(), Counter::default());
    let (target, seen, pulled) = (hello(&cluster), secrets.clone(), triggers.clone());
    let user = move |secret: Secret| {
        seen.add();
        (secret.name_any() == "signature").then(|| target.clone())
    };
    let (webhook, requests) = mpsc::unbounded();
    let controller = cluster
        .controller()
        .with_config(config)
        .owns(cluster.api::<ConfigMap>(), watcher::Config::default())
        .watches(cluster.api(), watcher::Config::default(), user)
        .reconcile_on_named("webhook", requests.inspect(move |_| pulled.add()));
    let store = controller.store();
    let mut scripted = Scripted::run(&cluster, controller);

    let (slow, causes) = scripted.next().await;
    assert_eq!(causes, json!([change(&cluster, "self", "Greeting", "hello", "list")]));
    config_maps_are_seen(&cluster, &scripted, "listed").await;
    secrets.reaches(1).await;

    cluster.config_map("hello", &greeting).await;
    config_maps_are_seen(&cluster, &scripted, "created").await;
    cluster.secret("signature", "swordfish").await;
    secrets.reaches(2).await;
    cluster.merge::<Greeting>("hello", json!({"spec": {"message": "Hi"}})).await;
    eventually(async || {
        let is_edited = store.get(&hello(&cluster)).unwrap().spec.message == "Hi";
        is_edited.then_some(()).ok_or("the edit has not come".into())
    })
    .await;
    webhook.unbounded_send(hello(&cluster)).unwrap();
    triggers.reaches(1).await;
    slow.succeed();

    let (next, causes) = scripted.next().await;
    let expected = json!([
        change(&cluster, "owns", "ConfigMap", "hello", "apply"),
        change(&cluster, "watches", "Secret", "signature", "apply"),
        own_change(&cluster, "apply", true),
        {"via": "external", "trigger": "webhook", "count": 1},
    ]);
    assert_eq!(causes, expected);
    let read: Vec<_> = next.causes.iter().map(|cause| cause.via()).collect();
    assert_eq!(read, [Via::Owns, Via::Watches, Via::Itself, Via::External]);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn four_causes_during_one_reconcile_all_appear_on_the_next() {
    four_causes_during_one_reconcile(Config::default()).await;
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn they_do_under_debounce_too() {
    four_causes_during_one_reconcile(Config::default().debounce(Duration::from_secs(1))).await;
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn every_external_trigger_is_counted() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let ((one, requests), (all, ticks)) = (mpsc::unbounded(), mpsc::unbounded());
    let controller = cluster.controller().reconcile_on(requests).reconcile_all_on(ticks);
    let mut scripted = Scripted::run(&cluster, controller);

    // They race with the reconciles, so that no reconcile gets a share that is known beforehand.
    let (mut running, mut counted) = (scripted.next().await.0, 0);
    let target = hello(&cluster);
    tokio::spawn(async move {
        for _ in 0..2000 {
            one.unbounded_send(target.clone()).unwrap();
            tokio::task::yield_now().await;
        }
    });
    while counted < 2000 {
        running.succeed();
        let causes;
        (running, causes) = scripted.next().await;
        let count = causes[0]["count"].as_u64().unwrap();
        assert_eq!(causes, json!([{"via": "external", "count": count}]));
        counted += count;
    }
    assert_eq!(counted, 2000);

    running.succeed();
    all.unbounded_send(()).unwrap();
    let expected = json!([{"via": "external", "trigger": "reconcile-all", "count": 1}]);
    assert_eq!(scripted.next().await.1, expected);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn timers_status_writes_and_deletions_are_named() {
    let cluster = Cluster::shared().await;
    let greeting = cluster.greeting("hello").await;
    cluster
        .merge::<Greeting>("hello", json!({"metadata": {"finalizers": ["example.com/x"]}}))
        .await;
    let owning = cluster.controller().owns(cluster.api::<ConfigMap>(), watcher::Config::default());
    let mut scripted = Scripted::run(&cluster, owning);

    scripted.next().await.0.end(Ok(SOON));
    let (running, causes) = scripted.next().await;
    assert_eq!(causes, json!([{"via": "requeue", "count": 1}]));

    running.end(Err(io::Error::other("no luck")));
    let (running, causes) = scripted.next().await;
    assert_eq!(causes, json!([{"via": "error-retry", "count": 1}]));
    let errors = scripted.log.all("Reconciler error");
    assert_eq!(errors.len(), 1);
    assert_eq!(errors[0]["causes"], json!([{"via": "requeue", "count": 1}]));
    assert_eq!(errors[0]["error"], "no luck");

    // The write comes before this timer does, and replaces it.
    running.end(Ok(Action::requeue(Duration::from_hours(1))));
    let status = Patch::Merge(json!({"status": {"observedGeneration": 1}}));
    cluster.api::<Greeting>().patch_status("hello", &Default::default(), &status).await.unwrap();
    let (running, causes) = scripted.next().await;
    assert_eq!(causes, json!([own_change(&cluster, "apply", false)]));

    cluster.config_map("hello", &greeting).await;
    config_maps_are_seen(&cluster, &scripted, "created").await;
    running.succeed();
    scripted.next().await.0.succeed();
    cluster.delete::<ConfigMap>("hello").await;
    let (running, causes) = scripted.next().await;
    assert_eq!(causes, json!([change(&cluster, "owns", "ConfigMap", "hello", "delete")]));

    running.succeed();
    cluster.delete::<Greeting>("hello").await;
    assert_eq!(scripted.next().await.1, json!([own_change(&cluster, "delete", true)]));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_dynamic_owner_without_a_namespace_gets_its_child_s_causes() {
    let cluster = Cluster::shared().await;
    let owner =
        Api::<Namespace>::all(cluster.client.clone()).get(&cluster.namespace).await.unwrap();
    let (kind, child) =
        (ApiResource::erase::<Namespace>(&()), ApiResource::erase::<ConfigMap>(&()));
    let only = watcher::Config::default().fields(&format!("metadata.name={}", cluster.namespace));
    let owners = Api::<DynamicObject>::all_with(cluster.client.clone(), &kind);
    let children = Api::namespaced_with(cluster.client.clone(), &cluster.namespace, &child);
    let controller = Controller::new_with(owners, only, kind).owns_with::<DynamicObject>(
        children,
        child,
        watcher::Config::default(),
    );
    let mut scripted = Scripted::run(&cluster, controller);
    scripted.next().await.0.succeed();

    cluster.config_map("quota", &owner).await;
    scripted.next().await.0.succeed();
    cluster.delete::<ConfigMap>("quota").await;
    let expected = json!([change(&cluster, "owns", "ConfigMap", "quota", "delete")]);
    assert_eq!(scripted.next().await.1, expected);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn nothing_is_left_of_a_thousand_deleted_objects() {
    let cluster = Cluster::shared().await;
    let config_maps = cluster.api::<ConfigMap>();
    let (external, requests) = mpsc::unbounded();
    let controller =
        Controller::new(config_maps.clone(), Default::default()).reconcile_on(requests);
    let store = controller.store();
    let mut scripted = Scripted::run(&cluster, controller);

    let names = || (0..1000).map(|n| format!("object-{n}"));
    let request_all = || {
        let references = names().map(|name| ObjectRef::new(&name).within(&cluster.namespace));
        references.for_each(|reference| external.unbounded_send(reference).unwrap());
    };
    let create = async |name| {
        let object = from_json(json!({"metadata": {"name": name}}));
        config_maps.create(&Default::default(), &object).await.unwrap();
    };
    stream::iter(names()).for_each_concurrent(8, create).await;
    eventually(async || match scripted.log.all("Reconciling").len() {
        1000 => Ok(()),
        count => Err(format!("{count} objects are being reconciled")),
    })
    .await;

    // Each object goes with a reconcile running and a cause waiting.
    request_all();
    config_maps.delete_collection(&Default::default(), &Default::default()).await.unwrap();
    let lines = scripted.log.at_least(1000, "Object is gone").await;
    assert_eq!((&lines[0]["tracked"], &lines[999]["tracked"]), (&json!(999), &json!(0)));
    assert!(store.is_empty());

    // Those reconciles end, and requests keep coming for what no longer exists.
    scripted.end_all();
    request_all();
    let lines = scripted.log.at_least(2000, "Object is gone").await;
    assert_eq!(lines.last().unwrap()["tracked"], 0);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_watch_that_the_server_ends_resumes_without_a_list() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let short_lived = watcher::Config::default().timeout(1);
    let mut scripted =
        Scripted::run(&cluster, Controller::<Greeting>::new(cluster.api(), short_lived));
    scripted.next().await.0.succeed();

    tokio::time::sleep(Duration::from_millis(2500)).await;
    cluster.annotate("hello", "note", "later").await;
    assert_eq!(scripted.next().await.1, json!([own_change(&cluster, "apply", false)]));
}
