//! A Secret's data stays out of the log.

use crate::cluster::Cluster;
use crate::process::{self, Process};
use futures::StreamExt;
use greeter::Greeting;
use k8s_openapi::api::core::v1::Secret;
use kube::Resource;
use kube::api::{ObjectMeta, Patch, PatchParams};
use kube::runtime::controller::{Action, Error};
use kube::runtime::watcher;
use logevent_kube::Controller;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

const VALUE: &str = "swordfish";
const ENCODED: &str = "c3dvcmRmaXNo";

/// No real Secret decodes as this, and serde's complaint quotes the value.
#[derive(Clone, Debug, Deserialize, Resource)]
#[resource(inherit = Secret)]
struct Mistyped {
    metadata: ObjectMeta,
    #[expect(dead_code, reason = "it is there to fail")]
    data: BTreeMap<String, u32>,
}

/// Has a list, a get and two kinds of patch of a Secret fail, under a controller.
async fn fail_in_every_way(cluster: Cluster) {
    cluster.secret("signature", VALUE).await;
    cluster.greeting("get").await;
    cluster.greeting("patch").await;
    cluster.greeting("apply").await;
    let reconcile = async |greeting: Arc<Greeting>, cluster: Arc<Cluster>| {
        if greeting.metadata.name.as_deref() == Some("get") {
            cluster.api::<Mistyped>().get("signature").await?;
        } else if greeting.metadata.name.as_deref() == Some("apply") {
            let data = json!({"config": {"password": VALUE}});
            let patch =
                Patch::Apply(json!({"apiVersion": "v1", "kind": "Secret", "stringData": data}));
            cluster.api::<Secret>().patch("signature", &PatchParams::apply("test"), &patch).await?;
        } else {
            let patch = Patch::Merge(json!({"data": {"other": "not base64!"}}));
            cluster.api::<Secret>().patch("signature", &Default::default(), &patch).await?;
        }
        Ok::<_, kube::Error>(Action::await_change())
    };
    let controller = Controller::new(cluster.api(), watcher::Config::default()).watches(
        cluster.api::<Mistyped>(),
        watcher::Config::default(),
        |_| None,
    );
    let later = |_, _: &_, _| Action::requeue(Duration::from_hours(1));
    let mut results = pin!(controller.run(reconcile, later, Arc::new(cluster)));
    let (mut reconciles, mut watches) = (0, 0);
    while reconciles < 3 || watches == 0 {
        match results.next().await.unwrap() {
            Err(Error::ReconcilerFailed(..)) => reconciles += 1,
            Err(Error::QueueError(_)) => watches += 1,
            other => panic!("{other:?}"),
        }
    }
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn no_value_appears_even_at_trace() {
    if process::is_child() {
        let _guard = match std::env::var_os("SHOW_SECRETS") {
            Some(_) => logevent::Builder::default().hide_secrets(false).from_env().init(),
            None => logevent::init(),
        };
        return fail_in_every_way(Cluster::shared().await).await;
    }

    let cluster = Cluster::shared().await;
    let run = async |extra: &[(&str, &str)]| {
        let env = [&[("LOG_LEVEL", "trace"), ("LOG_FORMAT", "zap")], extra].concat();
        let mut child = Process::test("secrets::no_value_appears_even_at_trace", &cluster, &env);
        child.finish().await;
        child.log.clone()
    };

    // With hiding off, kube's own lines give it away.
    let mut leaks = run(&[("SHOW_SECRETS", "1")]).await.lines();
    leaks.retain(|line| line.to_string().contains(ENCODED));
    let starts = |start| leaks.iter().any(|line| line["msg"].as_str().unwrap().starts_with(start));
    assert!(starts("{") && starts("watch list error") && starts("Unsuccessful"), "{leaks:#?}");

    let log = run(&[]).await;
    let (text, lines) = (log.text(), log.lines());
    assert!(!text.contains(VALUE) && !text.contains(ENCODED), "{text}");
    let decode_error = "invalid type: string [redacted], expected u32 at line 1 column ";
    let has = |level: &str, key: &str, start: &str, detail: &str| {
        let matches = |text: &str| text.starts_with(start) && text.contains(detail);
        let found =
            lines.iter().any(|it| it["level"] == level && it[key].as_str().is_some_and(matches));
        assert!(found, "no {level} line has {start} and {detail}:\n{text}");
    };
    has("warn", "msg", "cannot decode the reply: ", decode_error);
    has("warn", "error", "failed to perform initial object list: ", decode_error);
    has("error", "error", "Error deserializing response: ", decode_error);
    has("error", "error", "", "patch: Invalid value: [redacted]: illegal base64 data");
    has("error", "error", "", ".stringData.config: expected string, got [redacted]");
}

/// The wording of a refusal is the server's, so each is provoked.
#[tokio::test]
#[ignore = "needs an API server"]
async fn a_refusal_keeps_its_reason_and_loses_the_value() {
    use k8s_openapi::api::batch::v1::Job;
    use k8s_openapi::api::core::v1::Pod;

    let cluster = Cluster::shared().await;
    let (pods, jobs, secrets) =
        (cluster.api::<Pod>(), cluster.api::<Job>(), cluster.api::<Secret>());
    let spec = |value: &str| {
        let container =
            json!({"name": "a", "image": "a", "env": [{"name": "PASSWORD", "value": value}]});
        json!({"containers": [container], "restartPolicy": "Never", "automountServiceAccountToken": false})
    };
    let named = json!({"name": "refused"});
    let account = json!({"metadata": {"name": "default"}});
    let accounts = cluster.api::<k8s_openapi::api::core::v1::ServiceAccount>();
    _ = accounts.create(&Default::default(), &serde_json::from_value(account).unwrap()).await;
    let pod = json!({"metadata": named, "spec": spec(VALUE)});
    let job = json!({"metadata": named, "spec": {"template": {"spec": spec("other")}}});
    pods.create(&Default::default(), &serde_json::from_value(pod).unwrap()).await.unwrap();
    jobs.create(&Default::default(), &serde_json::from_value(job).unwrap()).await.unwrap();
    cluster.secret("refused", VALUE).await;

    let (usual, apply) = (&PatchParams::default(), &PatchParams::apply("test"));
    let pod = async |patch| pods.patch("refused", usual, &patch).await.unwrap_err();
    let secret = async |params, patch| secrets.patch("refused", params, &patch).await.unwrap_err();
    let template = Patch::Merge(json!({"spec": {"template": {"spec": spec(VALUE)}}}));
    let nameless = json!({"spec": {"containers": [{"name": "a", "env": [{"value": VALUE}]}]}});
    let applied =
        |data| Patch::Apply(json!({"apiVersion": "v1", "kind": "Secret", "stringData": data}));
    let refusals = [
        (pod(Patch::Merge(json!({"spec": spec("other")}))).await, "may not change fields"),
        (
            pod(Patch::Merge(json!({"spec": {"dnsPolicy": VALUE}}))).await,
            "spec.dnsPolicy: Unsupported value",
        ),
        (pod(Patch::Strategic(nameless)).await, "does not contain declared merge key"),
        (jobs.patch("refused", usual, &template).await.unwrap_err(), "field is immutable"),
        (secret(usual, Patch::Merge(json!({"immutable": "yes"}))).await, "cannot unmarshal string"),
        (
            secret(
                usual,
                Patch::Merge(json!({"metadata": {"labels": {"a": format!("{VALUE}!")}}})),
            )
            .await,
            "a valid label",
        ),
        (secret(apply, applied(json!(VALUE))).await, "expected map"),
        (secret(apply, applied(json!({"a": [VALUE]}))).await, "expected string"),
    ];
    for (error, reason) in refusals {
        let has_value = |text: &str| text.contains(VALUE) || text.contains(ENCODED);
        assert!(has_value(&error.to_string()), "{error}");
        let log = logevent::testing::capture(
            logevent::Logger::builder(logevent::Format::json()),
            || {
                logevent::error!(error, short = %logevent_kube::ShortError::new(&error), "{error:#?}");
            },
        );
        assert!(!has_value(&log) && log.matches(reason).count() >= 3, "{log}");
    }
}
