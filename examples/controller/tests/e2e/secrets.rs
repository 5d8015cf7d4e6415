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
        let is_plain = std::env::var_os("PLAIN_LOGGER").is_some();
        let _guard = if is_plain { logevent::init() } else { logevent_kube::init() }.unwrap();
        return fail_in_every_way(Cluster::shared().await).await;
    }

    let cluster = Cluster::shared().await;
    let run = async |extra: &[(&str, &str)]| {
        let env = [&[("LOG_LEVEL", "trace"), ("LOG_FORMAT", "zap")], extra].concat();
        let mut child = Process::test("secrets::no_value_appears_even_at_trace", &cluster, &env);
        child.finish().await;
        child.log.clone()
    };

    // Under an ordinary logger kube's own lines give it away, and only those.
    let mut leaks = run(&[("PLAIN_LOGGER", "1")]).await.lines();
    leaks.retain(|line| line.to_string().contains(ENCODED));
    let starts = |start| leaks.iter().any(|line| line["msg"].as_str().unwrap().starts_with(start));
    assert!(starts("{") && starts("watch list error") && starts("Unsuccessful"), "{leaks:#?}");
    assert!(leaks.iter().all(|line| line["error"].is_null()), "{leaks:#?}");

    let log = run(&[]).await;
    let (text, lines) = (log.text(), log.lines());
    assert!(!text.contains(VALUE) && !text.contains(ENCODED), "{text}");
    let decode_error = "invalid type: string, expected u32 at line 1 column ";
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
