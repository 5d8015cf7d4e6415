//! Events that are also Kubernetes Events.

use crate::cluster::{self, Cluster, eventually};
use crate::log::{Log, values};
use crate::meters::{self, Page};
use crate::scripted::Scripted;
use futures::{StreamExt, stream};
use greeter::Greeting;
use k8s_openapi::api::core::v1::{Namespace, ObjectReference};
use k8s_openapi::api::events::v1::Event;
use k8s_openapi::api::rbac::v1::Role;
use kube::runtime::controller::Action;
use kube::runtime::events::Recorder;
use kube::runtime::reflector;
use kube::runtime::watcher;
use kube::{Api, Client, ResourceExt};
use logevent::{ChangeMonitor, LogEvent, LogValue, Throttle};
use logevent_kube::Controller;
use metrics_exporter_prometheus::PrometheusBuilder;
use serde_json::{Value, json};
use std::io;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Notify;
use tracing::Instrument;

const LOST: &str = "Cannot publish Event";

#[derive(LogEvent)]
#[log(level = "warn", reason = "NoBackend")]
struct NoBackend {
    port: u16,
}

#[derive(LogEvent)]
#[log(level = "trace")]
enum Step<'a> {
    #[log(reason = "Quiet")]
    Quiet,
    #[log(level = "error", reason = "GaveUp")]
    GaveUp { text: &'a str },
    #[log(level = "info")]
    OnlyLogged,
}

/// The namespace's Events, each as its reason, type, note and count, in that order.
async fn published(cluster: &Cluster) -> Vec<Value> {
    let events = cluster.api::<Event>().list(&Default::default()).await.unwrap();
    let shown =
        |it: Event| json!([it.reason, it.type_, it.note, it.series.map_or(1, |it| it.count)]);
    let mut events = Vec::from_iter(events.into_iter().map(shown));
    events.sort_by_key(Value::to_string);
    events
}

/// Has a controller reconcile each of `objects` with `body`, and shut down gracefully.
async fn reconcile_all(cluster: &Cluster, client: Client, objects: Vec<Greeting>, body: fn()) {
    let ((store, mut writer), count) = (reflector::store(), objects.len());
    objects
        .iter()
        .for_each(|it| writer.apply_watcher_event(&watcher::Event::InitApply(it.clone())));
    writer.apply_watcher_event(&watcher::Event::InitDone);
    let done = Arc::new(Notify::new());
    let reconcile = move |_, _| async move {
        body();
        io::Result::Ok(Action::await_change())
    };
    Controller::for_stream(stream::iter(objects).map(Ok).chain(stream::pending()), store)
        .named(&cluster.namespace)
        .publish_events(Recorder::new(client, "tests".into()))
        .graceful_shutdown_on(Arc::clone(&done).notified_owned())
        .run(reconcile, |_, _, _| unreachable!(), Arc::new(()))
        .enumerate()
        .filter(|&(index, _)| std::future::ready(index + 1 == count))
        .for_each(async |_| done.notify_one())
        .await;
}

/// What is on the server once a controller has reconciled one object and ended.
async fn published_by(body: fn()) -> Vec<Value> {
    let cluster = Cluster::shared().await;
    let log = Log::of(&cluster.namespace);
    let objects = vec![cluster.greeting("web").await];
    reconcile_all(&cluster, cluster.client.clone(), objects, body).await;
    assert!(log.all(LOST).is_empty(), "{}", log.text());
    published(&cluster).await
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn the_operator_states_a_fact_as_a_line_a_count_and_an_event() {
    let cluster = Cluster::shared().await;
    let greeting = cluster.greeting("hello").await;
    let (operator, scrape) = meters::operator(&cluster).await;

    let line = operator.log.first("secret unreadable").await;
    assert_eq!(values(&line, ["level", "secretName", "code"]), json!(["warn", "signature", 404]));
    let counter = "greeter_unreadable_secrets_total";
    let page = meters::page_with(scrape, counter, r#"{code="404"}"#, 1.0).await;
    assert!(page.0.contains(&format!("# HELP {counter} A greeting's Secret could not be read.\n")));

    let list = async || cluster.api::<Event>().list(&Default::default()).await.unwrap().items;
    let event = eventually(async || list().await.pop().ok_or_else(|| operator.log.text())).await;
    let regarding = event.regarding.unwrap();
    assert_eq!(
        json!([event.type_, event.reason, event.note, regarding.kind, regarding.uid]),
        json!([
            "Warning",
            "SecretUnreadable",
            "secret unreadable: secretName=signature code=404",
            "Greeting",
            greeting.uid()
        ])
    );
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn every_way_to_emit_publishes_whatever_the_filter_and_repeats_are_a_series() {
    let events = published_by(|| {
        let (throttle, monitor) = (Throttle::new(Duration::MAX), ChangeMonitor::new());
        NoBackend { port: 80 }.emit();
        for _ in 0..2 {
            throttle.emit("key", &NoBackend { port: 443 });
            monitor.emit("key", &NoBackend { port: 443 });
        }
        logevent::emit!(Step::Quiet);
        Step::OnlyLogged.emit();
        std::thread::spawn(|| NoBackend { port: 1 }.emit()).join().unwrap();
    });
    let expected = [
        json!(["NoBackend", "Warning", "no backend: port=443", 4]),
        json!(["NoBackend", "Warning", "no backend: port=80", 1]),
        json!(["Quiet", "Normal", "quiet", 1]),
    ];
    assert_eq!(events.await, expected);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_note_hides_what_its_line_does_and_fits_the_server_s_limit() {
    #[derive(LogValue)]
    struct Account {
        user: &'static str,
        #[log(redact)]
        password: &'static str,
        #[log(level = "debug")]
        session: u32,
    }

    #[derive(LogEvent)]
    #[log(level = "debug", reason = "Connected")]
    struct Connected {
        #[log(redact)]
        token: &'static str,
        #[log(level = "debug")]
        dump: &'static str,
        account: Account,
    }

    let events = published_by(|| {
        let account = Account { user: "ada l", password: "swordfish", session: 7 };
        Connected { token: "swordfish", dump: "swordfish", account }.emit();
        Step::GaveUp { text: &"é".repeat(100_000) }.emit();
    });
    let hidden = r#"connected: token=[redacted] account.user="ada l" account.password=[redacted]"#;
    let cut = format!("gave up: text={}...", "é".repeat(503));
    let expected =
        [json!(["Connected", "Normal", hidden, 1]), json!(["GaveUp", "Warning", cut, 1])];
    assert_eq!(events.await, expected);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn the_error_policy_s_events_are_published_too() {
    let cluster = Cluster::shared().await;
    cluster.greeting("web").await;
    let fail = async |_, _| Err(io::Error::other("no luck"));
    let give_up = |_, _: &_, _| {
        Step::GaveUp { text: "" }.emit();
        Action::await_change()
    };
    let recorder = Recorder::new(cluster.client.clone(), "tests".into());
    let results = cluster.controller().publish_events(recorder).run(fail, give_up, Arc::new(()));
    tokio::spawn(results.count());
    let event = eventually(async || published(&cluster).await.pop().ok_or_else(String::new)).await;
    assert_eq!(event, json!(["GaveUp", "Warning", "gave up", 1]));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_flood_makes_few_requests_and_crowds_out_no_other_reason() {
    let events = published_by(|| {
        (0..5000).for_each(|_| Step::Quiet.emit());
        (0..5000).for_each(|port| NoBackend { port }.emit());
        Step::GaveUp { text: "" }.emit();
    });
    let events = events.await;
    let count = |reason| events.iter().filter(|event| event[0] == reason).count();
    assert_eq!(["GaveUp", "NoBackend", "Quiet"].map(count), [1, 25, 1]);
    assert_eq!(events.last().unwrap()[3], 10);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn missing_rights_are_one_warning_and_each_loss_is_counted() {
    let metrics = PrometheusBuilder::new().build_recorder();
    let _local = metrics::set_default_local_recorder(&metrics);
    let cluster = Cluster::shared().await;
    let log = Log::of(&cluster.namespace);
    let objects = vec![cluster.greeting("web").await, cluster.greeting("db").await];
    let body = || (0..5).for_each(|port| NoBackend { port }.emit());
    reconcile_all(&cluster, cluster::client_as(Some("nobody")).await, objects, body).await;

    let [warning] = &log.all(LOST)[..] else { panic!("{}", log.text()) };
    let shown = values(warning, ["level", "kind", "eventReason", "code", "reason"]);
    assert_eq!(shown, json!(["warn", "Greeting", "NoBackend", 403, "Forbidden"]));
    assert!(warning["error"].as_str().unwrap().contains(r#"cannot create resource "events""#));
    assert_eq!(log.first("suppressed repeated events").await["suppressed"], 9);
    assert_eq!(log.all("no backend").len(), 10);
    let lost = |reason| Page(metrics.handle().render()).get("logevent_lost_events_total", reason);
    assert_eq!(["refused", "queue_full"].map(lost), [Some(10.0), Some(0.0)]);
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_server_that_never_answers_holds_up_no_reconcile_and_the_queue_is_bounded() {
    let cluster = Cluster::shared().await;
    let (log, template) = (Log::of(&cluster.namespace), cluster.greeting("web").await);
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", silent.local_addr().unwrap()).parse().unwrap();
    let client = Client::try_from(kube::Config::new(address)).unwrap();
    let named = |n| {
        let mut object = template.clone();
        object.metadata.name = Some(format!("web-{n}"));
        object
    };
    let body = || (0..10).for_each(|_| Step::Quiet.emit());
    reconcile_all(&cluster, client, (0..120).map(named).collect(), body).await;

    assert_eq!(log.all("Reconciled").len(), 120);
    let count = |error: &str| log.all(LOST).iter().filter(|line| line["error"] == error).count();
    let errors = [
        "too many Events are waiting to be sent",
        "the controller ended with Events still waiting",
    ];
    assert_eq!(errors.map(count), [1, 1], "{}", log.text());
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_task_that_outlives_its_reconcile_publishes_on_the_same_object() {
    let cluster = Cluster::shared().await;
    Log::of(&cluster.namespace);
    cluster.greeting("web").await;
    let reconcile = async |_, _| {
        let later = async {
            tokio::time::sleep(Duration::from_millis(100)).await;
            NoBackend { port: 80 }.emit();
        };
        tokio::spawn(later.instrument(tracing::info_span!("probe")));
        io::Result::Ok(Action::await_change())
    };
    let recorder = Recorder::new(cluster.client.clone(), "tests".into());
    let controller = cluster.controller().publish_events(recorder);
    tokio::spawn(controller.run(reconcile, |_, _, _| unreachable!(), Arc::new(())).count());
    let list = async || cluster.api::<Event>().list(&Default::default()).await.unwrap().items;
    let event = eventually(async || list().await.pop().ok_or_else(String::new)).await;
    assert_eq!(event.regarding.unwrap().name.unwrap(), "web");
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn any_name_of_an_object_or_a_reporter_gets_its_event() {
    for reporter in ["tests", "Not a name!"] {
        let cluster = Cluster::shared().await;
        let mut names =
            ["system:Node", "plain", "é _", &"a".repeat(253), &"b".repeat(236)].map(String::from);
        for name in &names {
            let role = cluster::from_json(json!({"metadata": {"name": name}}));
            cluster.api::<Role>().create(&Default::default(), &role).await.unwrap();
        }
        let reconcile = async |_, _| {
            NoBackend { port: 80 }.emit();
            io::Result::Ok(Action::await_change())
        };
        let results = Controller::<Role>::new(cluster.api(), Default::default())
            .publish_events(Recorder::new(cluster.client.clone(), reporter.into()))
            .run(reconcile, |_, _, _| unreachable!(), Arc::new(()));
        tokio::spawn(results.count());

        names.sort();
        eventually(async || {
            let events = cluster.api::<Event>().list(&Default::default()).await.unwrap();
            let mut seen = Vec::from_iter(events.into_iter().filter_map(|it| it.regarding?.name));
            seen.sort();
            if seen == names { Ok(()) } else { Err(format!("{seen:?}")) }
        })
        .await;
    }
}

/// A controller that publishes an Event as each of its reconciles ends.
fn announcing(cluster: &Cluster) -> Scripted {
    let controller = (cluster.controller())
        .publish_events(Recorder::new(cluster.client.clone(), "tests".into()))
        .on_reconciled(|_| NoBackend { port: 80 }.emit());
    Scripted::run(cluster, controller)
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_repeat_of_an_event_that_was_deleted_starts_again() {
    let cluster = Cluster::shared().await;
    cluster.greeting("web").await;
    let mut scripted = announcing(&cluster);
    for round in ["1", "2", "3"] {
        scripted.next().await.0.succeed();
        eventually(async || published(&cluster).await.pop().ok_or_else(|| scripted.log.text()))
            .await;
        let events = cluster.api::<Event>();
        events.delete_collection(&Default::default(), &Default::default()).await.unwrap();
        cluster.annotate("web", "round", round).await;
    }
    assert!(scripted.log.all(LOST).is_empty(), "{}", scripted.log.text());
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn an_event_outlasts_a_restart_of_the_server() {
    let cluster = Cluster::exclusive().await;
    cluster.greeting("web").await;
    let mut scripted = announcing(&cluster);
    let (running, _) = scripted.next().await;
    cluster.script("crash");
    running.succeed();
    tokio::time::sleep(Duration::from_secs(2)).await;
    cluster.script("revive");
    cluster.serves_greetings().await;
    eventually(async || published(&cluster).await.pop().ok_or_else(|| scripted.log.text())).await;
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_namespace_that_is_being_deleted_or_is_gone_brings_no_warning() {
    let cluster = Cluster::shared().await;
    let (log, object) = (Log::of(&cluster.namespace), cluster.greeting("web").await);
    let namespaces = Api::<Namespace>::all(cluster.client.clone());
    namespaces.delete(&cluster.namespace, &Default::default()).await.unwrap();
    // The server's admission learns of the deletion a moment later.
    let (dry_run, probe) = (
        kube::api::PostParams { dry_run: true, field_manager: None },
        json!({"metadata": {"name": "probe"}}),
    );
    let create =
        async || cluster.api::<Role>().create(&dry_run, &cluster::from_json(probe.clone())).await;
    eventually(async || create().await.err().ok_or_else(String::new)).await;

    let mut homeless = object.clone();
    homeless.metadata.namespace = Some(format!("{}-gone", cluster.namespace));
    let body = || NoBackend { port: 80 }.emit();
    reconcile_all(&cluster, cluster.client.clone(), vec![object, homeless], body).await;
    assert!(log.all(LOST).is_empty(), "{}", log.text());
    assert!(published(&cluster).await.is_empty());
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn fields_give_the_reason_the_note_and_the_related_object() {
    #[derive(LogEvent)]
    struct Blocked<'a> {
        #[log(reason)]
        reason: &'a str,
        #[log(note)]
        advice: String,
        #[log(related)]
        by: Option<ObjectReference>,
    }

    let cluster = Cluster::shared().await;
    let (log, objects) = (Log::of(&cluster.namespace), vec![cluster.greeting("web").await]);
    let body = || {
        let by = Some(cluster::from_json(json!({"kind": "Node", "name": "node-1"})));
        Blocked { reason: "Cordoned", advice: "Uncordon \"node-1\".".into(), by }.emit();
        Blocked { reason: "", advice: String::new(), by: None }.emit();
        Blocked { reason: &"é".repeat(100), advice: "é".repeat(1000), by: None }.emit();
    };
    reconcile_all(&cluster, cluster.client.clone(), objects, body).await;

    let cut = |chars| "é".repeat(chars) + "...";
    let expected = [
        json!(["Blocked", "Normal", "blocked", 1]),
        json!(["Cordoned", "Normal", "Uncordon \"node-1\".", 1]),
        json!([cut(62), "Normal", cut(510), 1]),
    ];
    assert_eq!(published(&cluster).await, expected);
    let events = cluster.api::<Event>().list(&Default::default()).await.unwrap();
    let related = json!(Vec::from_iter(events.into_iter().filter_map(|it| it.related)));
    assert_eq!(related, json!([{"kind": "Node", "name": "node-1"}]));
    assert_eq!(log.all("blocked")[0]["by"], related[0]);
}
