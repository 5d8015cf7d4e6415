//! The example's own program.

use crate::cluster::{Cluster, eventually};
use crate::process::Process;
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};

const TOO_OFTEN: &str = "Reconciling too often";
const WROTE: &str = "wrote ConfigMap";

#[tokio::test]
#[ignore = "needs an API server"]
async fn it_publishes_a_greeting_and_comes_to_rest() {
    let cluster = Cluster::shared().await;
    cluster.secret("signature", "swordfish").await;
    cluster.greeting("hello").await;
    let mut operator = Process::operator(&cluster, &["--log-level", "info,logevent_kube=debug"]);
    let has_cause = |line: &Value, key, value: Value| {
        line["causes"].as_array().is_some_and(|all| all.iter().any(|cause| cause[key] == value))
    };

    operator.log.find(|line| has_cause(line, "generationChanged", json!(false))).await;
    let published = cluster.api::<ConfigMap>().get("hello").await.unwrap();
    assert_eq!(published.data.unwrap()["message"], "Hello");

    operator.send_line(&format!("{}/hello", cluster.namespace));
    operator.log.find(|line| has_cause(line, "trigger", json!("stdin"))).await;
    operator.terminate();
    operator.finish().await;
    assert!(operator.log.all(TOO_OFTEN).is_empty());
    let [write] = &operator.log.all(WROTE)[..] else { panic!("{}", operator.log.text()) };
    assert_eq!(write["change"], json!({"type": "Created"}));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn it_undoes_an_edit_of_its_own_field_and_logs_the_diff() {
    let cluster = Cluster::shared().await;
    cluster.secret("signature", "swordfish").await;
    cluster.greeting("hello").await;
    let operator = Process::operator(&cluster, &[]);
    operator.log.first("status changed").await;

    cluster.merge::<ConfigMap>("hello", json!({"data": {"message": "Bye", "theirs": "1"}})).await;
    assert_eq!(
        operator.log.at_least(2, WROTE).await[1]["change"]["updated"]["diff"],
        json!([{"path": "data.message", "old": "Bye", "new": "Hello"}])
    );
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn the_timestamp_bug_gives_one_warning_that_names_the_path() {
    let cluster = Cluster::shared().await;
    cluster.secret("signature", "swordfish").await;
    cluster.greeting("hello").await;
    let operator = Process::operator(&cluster, &["--timestamp-bug"]);
    eventually(async || match operator.log.all("status changed").len() {
        100.. => Ok(()),
        writes => Err(format!("{writes} writes so far")),
    })
    .await;

    let mut warnings = operator.log.lines();
    warnings.retain(|line| line["level"] != "info" && line["msg"] != "Reconcile is slow");
    let [warning] = &warnings[..] else { panic!("{warnings:#?}") };
    assert_eq!((&warning["msg"], &warning["name"]), (&json!(TOO_OFTEN), &json!("hello")));
    assert_eq!(warning["paths"], json!(["status.lastSyncTimestamp"]));
    assert!(warning["rate"].as_f64().unwrap() > 0.0);
    let most_frequent = &warning["causes"][0];
    assert_eq!(
        json!([most_frequent["via"], most_frequent["generationChanged"]]),
        json!(["self", false])
    );
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn at_warn_an_error_names_its_object_and_its_causes() {
    let cluster = Cluster::shared().await;
    cluster.greeting("hello").await;
    let operator = Process::operator(&cluster, &["--log-level", "warn"]);

    let line = operator.log.first("Reconciler error").await;
    assert!(operator.log.lines().iter().all(|line| line["level"] != "info"));
    assert_eq!(line["Greeting"], json!({"name": "hello", "namespace": cluster.namespace}));
    assert_eq!(line["causes"][0]["op"], "list");
    assert_eq!((&line["code"], &line["reason"]), (&json!(404), &json!("NotFound")));
    assert_eq!(line["error"], r#"cannot read the Secret: secrets "signature" not found"#);
}
