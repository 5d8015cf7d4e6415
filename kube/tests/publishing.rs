//! Kubernetes Events, against a stand-in for the API server that fails as it is told to.

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, future, stream};
use http::{Request, Response};
use k8s_openapi::api::core::v1::{ConfigMap, ObjectReference};
use kube::Client;
use kube::client::Body;
use kube::runtime::controller::Action;
use kube::runtime::events::Recorder;
use kube::runtime::{reflector, watcher};
use logevent::{Format, LogEvent, Logger, Rewrite, testing};
use logevent_kube::Controller;
use serde_json::{Value, json};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::time::{sleep, timeout};
use tracing::Instrument;

#[derive(LogEvent)]
#[log(reason = "Scaled")]
struct Scaled {
    to: u8,
}

/// The server's answer to the request of this number: a status, or none for a broken connection.
type Answer = fn(usize, &Value) -> Option<Value>;

fn accept(_: usize, _: &Value) -> Option<Value> {
    Some(json!({"code": 201}))
}

/// The body of each request that ten minutes of a controller bring, with `work` as its reconcile.
#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn requests(name: &str, answer: Answer, work: fn() -> BoxFuture<'static, ()>) -> Vec<Value> {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let bodies = Arc::clone(&seen);
    let server = tower::service_fn(move |request: Request<Body>| {
        let bodies = Arc::clone(&bodies);
        async move {
            let body = request.into_body().collect_bytes().await.unwrap();
            let (event, mut bodies) =
                (serde_json::from_slice(&body).unwrap(), bodies.lock().unwrap());
            let status = answer(bodies.len(), &event);
            bodies.push(event);
            let status = status.ok_or(io::ErrorKind::ConnectionReset)?;
            let code = status["code"].as_u64().unwrap() as u16;
            let body = if code == 201 { body.to_vec() } else { status.to_string().into_bytes() };
            io::Result::Ok(Response::builder().status(code).body(Body::from(body)).unwrap())
        }
    });
    let metadata = json!({"name": name, "namespace": "shop", "uid": "1"});
    let object: ConfigMap = serde_json::from_value(json!({"metadata": metadata})).unwrap();
    let (store, mut writer) = reflector::store();
    writer.apply_watcher_event(&watcher::Event::InitApply(object.clone()));
    writer.apply_watcher_event(&watcher::Event::InitDone);
    let reconcile = |_, _| work().map(|()| io::Result::Ok(Action::await_change()));
    let results =
        Controller::for_stream(stream::iter([Ok(object)]).chain(stream::pending()), store)
            .publish_events(Recorder::new(Client::new(server, "shop"), "tests".into()))
            .run(reconcile, |_, _, _| unreachable!(), Arc::new(()));
    _ = timeout(Duration::from_mins(10), results.count()).await;
    seen.lock().unwrap().clone()
}

/// What `body` gives, and its lines with this message.
fn logged<T>(message: &str, body: impl FnOnce() -> T) -> (T, Vec<Value>) {
    let mut result = None;
    let text = testing::capture(Logger::builder(Format::zap()), || result = Some(body()));
    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    (result.unwrap(), lines.filter(|line| line["msg"] == message).collect())
}

/// How many requests one Event takes, and how many warnings it brings.
fn tries_and_warnings(answer: Answer) -> (usize, usize) {
    let emit = || requests("web", answer, || async { Scaled { to: 1 }.emit() }.boxed());
    let (requests, warnings) = logged("Cannot publish Event", emit);
    (requests.len(), warnings.len())
}

#[test]
fn a_passing_failure_is_tried_again_up_to_a_bound() {
    assert_eq!(tries_and_warnings(|n, _| (n == 3).then(|| json!({"code": 201}))), (4, 0));
    assert_eq!(tries_and_warnings(|n, _| Some(json!({"code": ([429, 500, 503, 201][n])}))), (4, 0));
    assert_eq!(tries_and_warnings(|_, _| None), (12, 1));
}

#[test]
fn a_refusal_is_final_and_an_expected_one_is_no_warning() {
    assert_eq!(tries_and_warnings(|_, _| Some(json!({"code": 403}))), (1, 1));
    assert_eq!(tries_and_warnings(|_, _| Some(json!({"code": 422}))), (1, 1));
    let exists: Answer = |_, _| Some(json!({"code": 409, "reason": "AlreadyExists"}));
    assert_eq!(tries_and_warnings(exists), (1, 0));
}

#[test]
fn an_event_that_keeps_failing_holds_up_no_other() {
    let answer: Answer =
        |_, it| Some(json!({"code": if it["note"] == "scaled: to=1" { 500 } else { 201 }}));
    let work = || async { [1, 2].into_iter().for_each(|to| Scaled { to }.emit()) }.boxed();
    let (requests, _) = logged("", || requests("web", answer, work));
    assert!(requests[..3].iter().any(|it| it["note"] == "scaled: to=2"), "{requests:?}");
}

#[test]
fn a_task_in_the_reconcile_s_span_publishes_under_any_subscriber() {
    fn work() -> BoxFuture<'static, ()> {
        let emit_later = async |to| {
            sleep(Duration::from_secs(1)).await;
            Scaled { to }.emit();
        };
        tokio::spawn(emit_later(1).in_current_span());
        tokio::spawn(emit_later(2).instrument(tracing::info_span!("helper")));
        tokio::spawn(emit_later(3));
        future::ready(()).boxed()
    }
    let notes = || {
        let requests = requests("web", accept, work);
        let mut notes = Vec::from_iter(requests.iter().map(|it| it["note"].as_str().unwrap()));
        notes.sort_unstable();
        notes.join(", ")
    };
    let under_layers = || tracing::subscriber::with_default(tracing_subscriber::registry(), notes);
    assert_eq!(logged("", notes).0, "scaled: to=1, scaled: to=2");
    assert_eq!(logged("", under_layers).0, "scaled: to=1, scaled: to=2");
}

#[test]
fn with_only_a_recorder_an_odd_name_is_mended_and_the_uid_kept() {
    let emit = || requests("system:Node", accept, || async { Scaled { to: 1 }.emit() }.boxed());
    let event = &logged("", emit).0[0];
    assert!(event["metadata"]["name"].as_str().unwrap().starts_with("system-node."));
    assert_eq!(event["regarding"]["uid"], "1");
}

#[test]
fn dropping_the_controller_ends_a_running_reconcile_with_a_line() {
    let stuck = || requests("web", accept, || future::pending().boxed());
    let [line] = &logged("Reconcile cancelled", stuck).1[..] else { panic!("not one line") };
    assert_eq!(json!([line["level"], line["name"], line["duration"]]), json!(["warn", "web", 600]));
    let done = || requests("web", accept, || future::ready(()).boxed());
    assert!(logged("Reconcile cancelled", done).1.is_empty());
}

#[test]
fn the_parts_that_fields_give_are_hidden_as_on_a_line() {
    #[derive(LogEvent)]
    #[log(reason = "Blocked")]
    enum Blocked {
        Ruled {
            #[log(reason)]
            token: &'static str,
            #[log(note)]
            advice: &'static str,
            #[log(related)]
            by: ObjectReference,
        },
        Redacted(#[log(note, redact, rename = "text")] &'static str),
        Detailed(#[log(note, level = "debug", rename = "text")] &'static str),
        Dumped(#[log(note, serde, rename = "object")] Value),
    }
    fn work() -> BoxFuture<'static, ()> {
        let by = ObjectReference { name: Some("swordfish".into()), ..Default::default() };
        Blocked::Ruled { token: "swordfish", advice: "try swordfish", by }.emit();
        Blocked::Redacted("swordfish").emit();
        Blocked::Detailed("swordfish").emit();
        Blocked::Dumped(json!({"kind": "Secret", "data": {"key": "swordfish"}})).emit();
        future::ready(()).boxed()
    }
    let builder = Logger::builder(Format::zap()).rewrite("", |field| match field.key() {
        "token" | "by" => Rewrite::Drop,
        "advice" => Rewrite::Replace("try again".into()),
        _ => Rewrite::Keep,
    });
    let mut sent = Value::Null;
    testing::capture(builder, || sent = requests("web", accept, work).into());
    assert!(!sent.to_string().contains("swordfish"), "{sent}");
    let notes = [0, 1, 2].map(|n| &sent[n]["note"]);
    assert_eq!(notes, ["try again", "[redacted]", "detailed"]);
    assert!(sent[0]["reason"] == "Blocked" && sent[3].is_object(), "{sent}");
}
