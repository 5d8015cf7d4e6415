//! `.kref()` and the `with` functions.

use k8s_openapi::api::core::v1::{Node, Pod};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, MicroTime, Time};
use k8s_openapi::jiff::Timestamp;
use kube::runtime::reflector::ObjectRef;
use logevent::{Format, KRef, LogEvent, Logger, testing};
use logevent_kube::{KRefExt, with};
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(LogEvent)]
struct Scheduled<'a> {
    pod: KRef<'a>,
    node: KRef<'a>,
    #[log(with = with::quantity)]
    cpu: &'a Quantity,
    #[log(with = with::quantities)]
    requests: &'a Option<BTreeMap<String, Quantity>>,
    #[log(with = with::quantities)]
    limits: Option<&'a BTreeMap<String, Quantity>>,
    #[log(with = with::time)]
    created: Option<Time>,
}

/// Makes the objects, and gives what logs them.
fn emitter() -> impl Fn() {
    let pod = json!({
        "metadata": {"name": "web-0", "namespace": "shop", "creationTimestamp": "2025-08-11T11:22:26Z"},
        "spec": {"containers": [], "overhead": {"memory": "1Gi", "cpu": "500m"}},
    });
    let pod: Arc<Pod> = Arc::new(serde_json::from_value(pod).unwrap());
    let node = ObjectRef::<Node>::new("node-1");
    move || {
        let requests = &pod.spec.as_ref().unwrap().overhead;
        let (cpu, created) =
            (&requests.as_ref().unwrap()["cpu"], pod.metadata.creation_timestamp.clone());
        Scheduled { pod: pod.kref(), node: node.kref(), cpu, requests, limits: None, created }
            .emit();
    }
}

#[test]
fn kubernetes_types_are_written_plainly() {
    let line = testing::capture(Logger::builder(Format::json()), emitter());
    let expected = concat!(
        r#""pod":{"name":"web-0","namespace":"shop"},"node":{"name":"node-1"},"cpu":"500m","#,
        r#""requests":{"cpu":"500m","memory":"1Gi"},"created":"2025-08-11T11:22:26.000Z"}"#,
    );
    assert!(line.trim_end().ends_with(expected), "{line}");
}

#[test]
fn they_allocate_nothing() {
    let guard = Logger::builder(Format::json()).writer(std::io::sink()).init().unwrap();
    let emit = emitter();
    emit();
    assert_eq!(allocation_counter::measure(emit).count_total, 0);
    assert_eq!(guard.stats().written, 2);
}

#[derive(LogEvent)]
struct Waiting<'a> {
    #[log(with = with::object_ref)]
    owner: &'a ObjectRef<Pod>,
    #[log(with = with::object_ref)]
    nodes: &'a [ObjectRef<Node>],
    #[log(with = with::condition)]
    conditions: &'a Option<Vec<Condition>>,
    #[log(with = with::time)]
    renewed: MicroTime,
    #[log(with = with::time)]
    deadline: Timestamp,
}

#[test]
fn references_conditions_and_timestamps_are_written_plainly() {
    let condition = r#"{"type":"Ready","status":"False","reason":"NoQuota","message":"2 of 3","observedGeneration":4,"lastTransitionTime":"2025-08-11T11:22:26.000Z"}"#;
    let conditions = &Some(vec![serde_json::from_str(condition).unwrap()]);
    let deadline: Timestamp = "2025-08-11T11:22:26.5Z".parse().unwrap();
    let (owner, nodes) = (&ObjectRef::new("web-0").within("shop"), &[ObjectRef::new("node-1")]);
    let line = testing::capture(Logger::builder(Format::json()), || {
        Waiting { owner, nodes, conditions, renewed: MicroTime(deadline), deadline }.emit();
    });
    let expected = [
        r#""owner":{"name":"web-0","namespace":"shop"},"nodes":[{"name":"node-1"}],"conditions":["#,
        condition,
        r#"],"renewed":"2025-08-11T11:22:26.500Z","deadline":"2025-08-11T11:22:26.500Z"}"#,
    ];
    assert!(line.trim_end().ends_with(&expected.concat()), "{line}");
}
