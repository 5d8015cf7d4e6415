//! `Diff::applying` is empty exactly when a dry-run server-side apply changes nothing.
//!
//! One manager makes each live object and another applies to it, so that no field is one that the
//! applier once set and now leaves out.

use crate::cluster::Cluster;
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams};
use logevent::Diff;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

/// An object with choices in it: `{"oneOf": [..]}` stands for any of its items.
struct Template(Value);

const ABSENT: &str = "<absent>";

macro_rules! one_of {
    ($($choice:tt),+) => { json!({"oneOf": [$($choice),+]}) };
}

/// Also leaves the field or the item out.
macro_rules! maybe {
    ($($choice:tt),+) => { one_of![ABSENT, $($choice),+] };
}

impl Template {
    /// Makes each choice by `pick`, which gets the choice's number and how many items it has.
    fn fill(&self, pick: &impl Fn(usize, usize) -> usize) -> Value {
        fn fill(value: &Value, next: &mut usize, pick: &impl Fn(usize, usize) -> usize) -> Value {
            let mut inner = |it| Some(fill(it, next, pick)).filter(|it| it != ABSENT);
            match value {
                Value::Object(_) if value["oneOf"].is_array() => {
                    let choices = value["oneOf"].as_array().unwrap().iter();
                    let mut choices = Vec::from_iter(choices.map(|it| fill(it, next, pick)));
                    *next += 1;
                    choices.swap_remove(pick(*next, choices.len()))
                }
                Value::Object(it) => {
                    it.iter().filter_map(|(key, it)| Some((key, inner(it)?))).collect()
                }
                Value::Array(items) => items.iter().filter_map(inner).collect(),
                _ => value.clone(),
            }
        }
        fill(&self.0, &mut 0, pick)
    }

    /// Two objects that differ in about two choices.
    fn pair(&self, rng: &mut TestRng) -> [Value; 2] {
        let choices = self.0.to_string().matches("oneOf").count();
        let mut draw = || rng.next_u32() as usize;
        let first = Vec::from_iter((0..=choices).map(|_| draw()));
        let mut second = first.clone();
        (0..2).for_each(|_| second[1 + draw() % choices] = draw());
        [first, second].map(|draws| self.fill(&|choice, items| draws[choice] % items))
    }
}

fn metadata() -> Value {
    json!({
        "labels": maybe![{"version": maybe!["1.1", "1.10", ""], "sizeLimit": maybe!["1k", "1000"]}],
        "annotations": maybe![{}, null, {"note": one_of!["", "a"]}],
        "finalizers": maybe![[], ["a.io/x"], ["a.io/x", "a.io/y"], ["a.io/y", "a.io/x"]],
        "creationTimestamp": maybe![null],
    })
}

fn deployment() -> Template {
    let (a, b) = (json!({"name": "A", "value": maybe!["", "1", "1.0"]}), json!({"name": "B"}));
    let field = json!({"name": "C", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}});
    let web = json!({
        "name": "web",
        "image": one_of!["web:1", "web:2"],
        "args": maybe![[], null, ["a"], ["a", "b"], ["b", "a"], [""]],
        "workingDir": maybe!["", "/srv", null],
        "tty": maybe![false, true],
        "env": maybe![[], null, [a, b], [b, (maybe![field]), a]],
        "envFrom": maybe![[{"prefix": maybe!["", "P"], "configMapRef": {"name": "settings"}}]],
        "ports": maybe![[
            maybe![{"containerPort": 53, "protocol": "UDP"}],
            {"containerPort": one_of![53, 80], "protocol": maybe!["TCP"], "hostPort": maybe![0, 81]},
        ]],
        "resources": maybe![{}, {
            "limits": maybe![{}, {"cpu": one_of!["0.5", "500m", "1", 1, "1000m", "0.4991"]}],
            "requests": maybe![{"memory": one_of!["1Gi", "1024Mi", "1.5Gi", "1G"]}],
        }],
        "securityContext": maybe![{"runAsUser": maybe![0, 1], "privileged": maybe![false]}],
        "volumeMounts": maybe![[{
            "name": "scratch", "mountPath": one_of!["/a", "/b"], "readOnly": maybe![false, true],
        }]],
        "readinessProbe": maybe![{"httpGet": {"port": 80}, "initialDelaySeconds": maybe![0, 5]}],
    });
    let [proxy, first, second] =
        ["proxy", "first", "second"].map(|name| json!({"name": name, "image": "busybox"}));
    let pod = json!({
        "containers": one_of![[web], [proxy, web], [web, proxy]],
        "initContainers": maybe![[], [first], [first, second], [second, first]],
        "volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": maybe!["1Gi", "1024Mi", "2Gi"]}}],
        "nodeSelector": maybe![{"zone": maybe!["a", "b"], "disk": maybe!["ssd"]}],
        "tolerations": maybe![[
            maybe![{"key": "spot", "operator": "Exists", "effect": maybe!["", "NoSchedule"]}],
            maybe![{"key": "gpu", "value": "yes"}],
        ]],
        "imagePullSecrets": maybe![[maybe![{"name": "a"}], maybe![{"name": "b"}]]],
        "hostPID": maybe![false, true],
        "automountServiceAccountToken": maybe![false, true],
        "securityContext": maybe![{}, {"fsGroup": 0}],
    });
    let labels = json!({"app": "web"});
    let spec = json!({
        "replicas": maybe![0, 1, 2],
        "paused": maybe![false, true],
        "minReadySeconds": maybe![0, 5],
        "strategy": maybe![{}, {"rollingUpdate": {"maxSurge": one_of![1, "25%"]}}],
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels, "annotations": maybe![{}]}, "spec": pod},
    });
    Template(
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata(), "spec": spec}),
    )
}

fn service() -> Template {
    let http = json!({
        "name": one_of!["http", "web"],
        "port": 80,
        "protocol": maybe!["TCP"],
        "targetPort": maybe![80, 8080, "http"],
        "nodePort": maybe![0],
    });
    let dns = json!({"name": "dns", "port": 53, "protocol": "UDP"});
    let spec = json!({
        "type": maybe!["ClusterIP", "NodePort"],
        "clusterIP": maybe![""],
        "ports": one_of![[http], [http, dns], [dns, http]],
        "selector": maybe![{"app": maybe!["web", "api"], "tier": maybe!["", "front"]}],
        "externalIPs": maybe![[], ["192.0.2.1"], ["192.0.2.1", "192.0.2.2"]],
        "publishNotReadyAddresses": maybe![false, true],
        "sessionAffinity": maybe!["None", "ClientIP"],
    });
    Template(json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata(), "spec": spec}))
}

fn config_map() -> Template {
    Template(json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": metadata(),
        "data": maybe![null, {"cpu": maybe!["0.5", "500m", ""], "selector": maybe!["", "a"]}],
        "binaryData": maybe![{}, {"blob": one_of!["", "AA=="]}],
        "immutable": maybe![false],
    }))
}

/// The object without what records a write, as opposed to being written.
fn content(object: &DynamicObject) -> Value {
    let mut object = object.clone();
    (object.metadata.managed_fields, object.metadata.generation) = (None, None);
    json!(object)
}

async fn agrees_with_the_server(template: Template, pairs: usize) {
    let cluster = Cluster::shared().await;
    let (version, kind) = (template.0["apiVersion"].as_str(), template.0["kind"].as_str());
    let (group, version) = version.unwrap().split_once('/').unwrap_or(("", version.unwrap()));
    let kind = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind.unwrap()));
    let api =
        Api::<DynamicObject>::namespaced_with(cluster.client.clone(), &cluster.namespace, &kind);

    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let (mut unchanged, mut wrong) = (0, Vec::new());
    for n in 0..pairs {
        let (name, mut pair) = (format!("pair-{n}"), template.pair(&mut rng));
        pair.iter_mut().for_each(|it| it["metadata"]["name"] = json!(name));
        let [first, desired] = pair;
        let (create, dry_run) = (PatchParams::apply("first"), PatchParams::apply("second"));
        let live = api.patch(&name, &create, &Patch::Apply(&first)).await.unwrap();
        let applied = api.patch(&name, &dry_run.force().dry_run(), &Patch::Apply(&desired)).await;
        let [before, after] = [&live, &applied.unwrap()].map(content);

        let (ours, servers) = (Diff::applying(&live, &desired), Diff::new(&before, &after));
        if ours.is_empty() != (before == after) {
            wrong.push(format!("{ours:?}, but the server has {servers:?}\n{first}\n{desired}"));
        }
        unchanged += usize::from(before == after);
        // A Service holds one of few addresses.
        let release = Patch::Merge(json!({"metadata": {"finalizers": null}}));
        api.patch(&name, &PatchParams::default(), &release).await.unwrap();
        api.delete(&name, &Default::default()).await.unwrap();
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    assert!((pairs / 10..pairs * 9 / 10).contains(&unchanged), "{unchanged} of {pairs}");
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn deployments() {
    agrees_with_the_server(deployment(), 600).await;
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn services() {
    agrees_with_the_server(service(), 200).await;
}

#[tokio::test]
#[ignore = "needs an API server"]
async fn config_maps() {
    agrees_with_the_server(config_map(), 200).await;
}
