//! What an apply would change. The example operator's tests hold this to a real API server.

use logevent::Diff;
use serde_json::{Value, json};

const NONE: [&str; 0] = [];

fn paths(live: Value, desired: Value) -> Vec<String> {
    Diff::applying(&live, &desired).paths().map(str::to_owned).collect()
}

/// The changes to a Pod's one container, with paths from there.
fn in_container(live: Value, desired: Value) -> Vec<String> {
    let pod = |mut container: Value| {
        container["name"] = "web".into();
        json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [container]}})
    };
    let paths = paths(pod(live), pod(desired));
    paths.iter().map(|path| path.replace("spec.containers[name=web].", "")).collect()
}

#[test]
fn only_the_fields_that_are_set_count() {
    let live = json!({"metadata": {"uid": "1", "labels": {"a": "1", "b": "2"}}, "status": {}});
    let labels = |labels| json!({"kind": "Pod", "metadata": {"labels": labels}});
    assert_eq!(paths(live.clone(), labels(json!({"a": "1"}))), NONE);
    assert_eq!(
        paths(live, labels(json!({"a": "2", "c": ""}))),
        ["metadata.labels.a", "metadata.labels.c"]
    );
}

#[test]
fn an_object_that_does_not_exist_is_one_change() {
    assert!(Diff::applying(&None::<Value>, &json!({})).paths().eq([""]));
}

#[test]
fn an_empty_value_is_a_change_only_where_it_is_stored() {
    let dropped = json!({"args": [], "workingDir": "", "tty": false, "image": null, "resources": {"limits": {}}});
    assert_eq!(in_container(json!({}), dropped.clone()), NONE);
    assert_eq!(in_container(json!({"args": ["a"], "tty": true}), dropped), ["args[0]", "tty"]);

    let stored = json!({"securityContext": {"runAsUser": 0, "privileged": false}});
    assert_eq!(in_container(json!({"securityContext": {}}), stored).len(), 2);
    let volume = |volume| json!({"volumes": [volume]});
    assert_eq!(
        paths(volume(json!({"name": "a"})), volume(json!({"name": "a", "emptyDir": {}}))),
        ["volumes[name=a].emptyDir"]
    );
    assert_eq!(paths(json!({}), json!({"storageClassName": ""})), ["storageClassName"]);
    assert_eq!(in_container(json!({"args": []}), json!({"args": [""]})), ["args[0]"]);
}

#[test]
fn a_custom_resource_stores_every_empty_value_outside_its_metadata() {
    for version in ["example.com/v1", "gateway.networking.k8s.io/v1"] {
        let spec = json!({"hosts": [], "note": "", "paused": false, "unset": null});
        let desired = json!({"apiVersion": version, "metadata": {"labels": {}}, "spec": spec});
        assert_eq!(
            paths(json!({"metadata": {}, "spec": {}}), desired),
            ["spec.hosts", "spec.note", "spec.paused"]
        );
    }
}

#[test]
fn a_merged_list_keeps_the_items_of_others() {
    let env = |names: &[&str]| json!({"env": Value::from_iter(names.iter().map(|it| json!({"name": it})))});
    assert_eq!(in_container(env(&["X", "A", "Y", "B"]), env(&["A", "B"])), NONE);
    assert_eq!(in_container(env(&["X", "A", "Y", "B"]), env(&["B", "A"])), ["env[*].name"]);
    assert_eq!(in_container(env(&["X"]), env(&["A"])), ["env[name=A]"]);

    let finalizers = |names: &[&str]| json!({"metadata": {"finalizers": names}});
    assert_eq!(paths(finalizers(&["x", "a"]), finalizers(&["a"])), NONE);
    assert_eq!(paths(finalizers(&["x"]), finalizers(&["a"])), ["metadata.finalizers[0]"]);
}

#[test]
fn a_port_is_known_by_its_number_and_protocol() {
    let live = json!({"ports": [
        {"containerPort": 53, "protocol": "UDP", "name": "udp"},
        {"containerPort": 53, "protocol": "TCP", "name": "tcp"},
    ]});
    let port = |name| json!({"ports": [{"containerPort": 53, "name": name}]});
    assert_eq!(in_container(live.clone(), port("tcp")), NONE);
    assert_eq!(in_container(live, port("udp")), ["ports[containerPort=53].name"]);
}

#[test]
fn other_lists_and_selectors_are_replaced() {
    let policy = |ports| json!({"kind": "NetworkPolicy", "spec": {"ingress": [{"ports": ports}]}});
    let live = policy(json!([{"port": 80, "protocol": "TCP"}, {"port": 443, "protocol": "TCP"}]));
    assert_eq!(paths(live, policy(json!([{"port": 80}]))), ["spec.ingress[0].ports[1]"]);

    let service = |selector| json!({"kind": "Service", "spec": {"selector": selector}});
    assert_eq!(
        paths(service(json!({"app": "web", "tier": "a"})), service(json!({"app": "web"}))),
        ["spec.selector.tier"]
    );
}

#[test]
fn quantities_compare_by_value() {
    let is_same = |live: &str, desired: Value| {
        let limit = |it| json!({"resources": {"limits": {"example.com/gpu": it}}});
        in_container(limit(json!(live)), limit(desired)).is_empty()
    };
    for (live, desired) in [
        ("500m", json!("0.5")),
        ("500m", json!(0.5)),
        ("500m", json!("+.5")),
        ("2", json!(2)),
        ("1536Mi", json!("1.5Gi")),
        ("1k", json!("1e3")),
        ("1E", json!("1E18")),
        ("1m", json!("100u")),
        ("7Ei", json!("7168Pi")),
    ] {
        assert!(is_same(live, desired.clone()), "{live} and {desired}");
    }
    for other in ["1G", "1Mi", "-1Gi", "1gi", "Gi", "", "1e99999999999", "1e400", "1.0.0Gi"] {
        assert!(!is_same("1Gi", json!(other)), "{other}");
    }
}

#[test]
fn nothing_else_is_a_quantity() {
    let object = |it| {
        let names = json!({"version": it, "cpu": it, "sizeLimit": it});
        json!({"metadata": {"labels": names}, "data": names, "env": [{"name": "A", "value": it}]})
    };
    assert_eq!(paths(object("1.10"), object("1.1")).len(), 7);
    let limits = |it| json!({"resources": {"limits": {"cpu": it}}});
    assert!(!Diff::new(&limits("0.5"), &limits("500m")).is_empty());
}

#[test]
fn rules_apply_as_in_any_diff() {
    let live = json!({"replicas": 3, "env": [{"name": "A", "value": "hunter1"}, {"name": "X"}]});
    let desired = json!({"replicas": 1, "env": [{"name": "A", "value": "hunter2"}]});
    let diff = Diff::applying(&live, &desired).ignore("replicas").redact("env[*].value");
    assert_eq!(
        crate::rendered(&diff),
        json!([{"path": "env[name=A].value", "old": "[redacted]", "new": "[redacted]"}])
    );
}
