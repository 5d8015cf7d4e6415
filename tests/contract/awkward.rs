//! A program whose lines an index without a mapping turns away, or adds up wrongly.

use crate::prelude::*;
use logevent::{Catalog, Diff, ErrorWithFields, Shape, Throttle, ValueWriter};
use serde_json::{Value, json};

pub fn catalog() -> Catalog {
    crate::catalog_of(module_path!())
}

#[derive(LogEvent)]
pub struct Drained {
    pub took: Duration,
    pub share: f64,
}

/// `location` and `event` are text in built-in lines.
#[derive(LogEvent)]
struct BackedUp {
    location: KRef<'static>,
    event: KRef<'static>,
    pod: &'static str,
    pods: u32,
    weight: u8,
}

#[derive(LogEvent)]
struct Evicted {
    #[log(rename = "pod.uid")]
    uid: &'static str,
    #[log(rename = "node.zone")]
    zone: &'static str,
    pods: &'static str,
    weight: f32,
    #[log(rename = "caller")]
    by: KRef<'static>,
    #[log(rename = "_id")]
    id: Option<u8>,
}

#[derive(LogEvent)]
struct Listening<'a> {
    node: KRef<'a>,
    #[log(max = 2)]
    ports: &'a [u16],
    #[log(max = 1)]
    peers: &'a [KRef<'a>],
    labels: BTreeMap<&'a str, &'a str>,
    #[log(max = 1, others = "otherBackends")]
    backends: &'a [KRef<'a>],
}

#[derive(LogEvent)]
struct Extreme<'a> {
    huge: u128,
    ready: Broken,
    text: &'a str,
    deep: Box8<Box8<Box8<u8>>>,
    #[log(serde)]
    request: Value,
}

#[derive(LogValue, Default)]
struct Box1<T> {
    inner: T,
}

type Box8<T> = Box1<Box1<Box1<Box1<Box1<Box1<Box1<Box1<T>>>>>>>>;

struct Broken;

impl LogValue for Broken {
    fn log_value(&self, _: ValueWriter<'_>) {
        std::panic::resume_unwind(Box::new(()));
    }

    fn log_shape() -> Shape {
        Shape::BOOL
    }
}

#[derive(LogEvent)]
struct Rewritten<'a> {
    changes: Diff<'a, Value>,
}

#[derive(LogEvent)]
#[log(level = "error")]
struct Failed<'a> {
    #[log(error)]
    error: &'a ErrorWithFields,
}

pub fn emit() {
    Drained { took: Duration::from_secs(1), share: f64::NAN }.emit();
    Drained { took: Duration::from_millis(900), share: f64::INFINITY }.emit();

    let pod = KRef::namespaced("shop", "web-0");
    BackedUp { location: pod, event: pod, pod: "web-0", pods: 3, weight: 1 }.emit();
    Evicted { uid: "1f", zone: "a", pods: "all", weight: 0.5, by: pod, id: None }.emit();
    let peers = &[pod, pod];
    let labels = [("app", "web"), ("app.kubernetes.io/name", "web"), ("", "")].into();
    Listening { node: pod, ports: &[80, 443, 8080], peers, labels, backends: peers }.emit();

    let text = &"€".repeat(20_000);
    for request in [json!(1), json!({ "a": 1, "a.b": [1, "two", {}] })] {
        Extreme { huge: u128::MAX, ready: Broken, text, deep: Box1::default(), request }.emit();
    }

    let old = json!({ "replicas": 1, "image": "web:1", "probe": null, "zones": ["a"] });
    let new = json!({ "replicas": 2, "image": "web:2", "probe": { "port": 80 }, "zones": [] });
    let diff = Diff::new(&old, &new).ignore("[").max_changes(3);
    Rewritten { changes: diff }.emit();

    let error = &ErrorWithFields::new("no capacity", BTreeMap::from([("carried", pod)]));
    let throttle = Throttle::new(Duration::from_secs(60));
    (0..3).for_each(|_| throttle.emit("web", &Failed { error }));
    tracing::info!(carried = 1, took = "long", "a plain line");
}
