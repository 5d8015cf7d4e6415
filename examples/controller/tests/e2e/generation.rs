//! What else, beside an edit of the spec, the API server counts as a new generation.

use crate::cluster::{Cluster, Namespaced, eventually, from_json};
use crate::scripted::Scripted;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{Patch, PatchParams};
use kube::{Api, CustomResource, CustomResourceExt};
use logevent_kube::Controller;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Debug, CustomResource, Deserialize, Serialize, schemars::JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Plain", namespaced, status = "PlainStatus")]
struct PlainSpec {}

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
struct PlainStatus {
    ready: bool,
}

/// Creates `object` under a controller, and gives `generationChanged` for each patch of it.
async fn after_each<K>(cluster: &Cluster, mut object: Value, patches: &[Value]) -> Value
where
    K: Namespaced + Serialize + Send + Sync + 'static,
{
    object["metadata"] = json!({"name": "it"});
    let (api, object) = (cluster.api::<K>(), from_json(object));
    eventually(async || api.create(&Default::default(), &object).await.map_err(|e| e.to_string()))
        .await;
    let mut scripted = Scripted::run(cluster, Controller::new(api, Default::default()));
    scripted.next().await.0.succeed();
    let mut changed = Vec::new();
    for patch in patches {
        cluster.merge::<K>("it", patch.clone()).await;
        let (running, mut causes) = scripted.next().await;
        running.succeed();
        changed.push(causes[0]["generationChanged"].take());
    }
    changed.into()
}

fn label_and_annotation() -> [Value; 2] {
    ["labels", "annotations"].map(|key| json!({"metadata": {key: {"note": "hi"}}}))
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_deployment_s_annotation_is_one_and_its_label_is_not() {
    let cluster = Cluster::shared().await;
    let (labels, containers) = (json!({"app": "web"}), json!([{"name": "web", "image": "web"}]));
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": containers}});
    let deployment = json!({"spec": {"selector": {"matchLabels": labels}, "template": template}});
    let changed = after_each::<Deployment>(&cluster, deployment, &label_and_annotation()).await;
    assert_eq!(changed, json!([false, true]));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_status_without_the_subresource_is_one() {
    let cluster = Cluster::shared().await;
    let mut crd = Plain::crd();
    crd.spec.versions[0].subresources = None;
    let crds = Api::<CustomResourceDefinition>::all(cluster.client.clone());
    crds.patch(Plain::crd_name(), &PatchParams::apply("tests"), &Patch::Apply(crd)).await.unwrap();

    let patches = [&label_and_annotation()[..], &[json!({"status": {"ready": true}})]].concat();
    let changed = after_each::<Plain>(&cluster, json!({"spec": {}}), &patches).await;
    assert_eq!(changed, json!([false, false, true]));
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn a_config_map_has_no_generation() {
    let (cluster, edit) = (Cluster::shared().await, json!({"data": {"a": "b"}}));
    assert_eq!(after_each::<ConfigMap>(&cluster, json!({}), &[edit]).await, json!([null]));
}
