//! `#[derive(FromLine)]`

use crate::properties::{as_klog_has_it, text};
use crate::*;
use logevent::{FromLine, KRef, LogContext, LogEvent, LogValue};
use logevent_tests::seeded;
use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::net::IpAddr;
use std::time::{Duration, SystemTime};

#[track_caller]
fn assert_comes_back<E>(event: &E)
where
    E: LogEvent + for<'a> FromLine<'a> + PartialEq + Debug,
{
    for (_, format) in formats() {
        let line = logged(format, || event.emit());
        let read = E::from_line(&line).unwrap_or_else(|error| panic!("{error}: {line:?}"));
        assert_eq!(read.as_ref(), Some(event), "{line:?}");
    }
}

#[track_caller]
fn failure<E: for<'a> FromLine<'a> + Debug>(line: &str) -> String {
    E::from_line(&parsed(line)).unwrap_err().to_string()
}

#[derive(Clone, Debug, PartialEq, LogEvent, FromLine)]
#[log(level = "warn", message = "Launched", rename_all = "kebab-case")]
struct Launched {
    zone: String,
    #[log(rename = "worker count")]
    workers: u64,
    offset: i128,
    price: f64,
    took: Duration,
    waits: Vec<Duration>,
    fleet_id: Option<String>,
    offering: Option<Offering>,
    limits: BTreeMap<String, i32>,
    #[log(error, display)]
    error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, LogValue, FromLine)]
struct Offering {
    capacity: Capacity,
    is_spot: bool,
    ttl: Duration,
    zones: Vec<Zone>,
}

#[derive(Clone, Copy, Debug, PartialEq, LogValue, FromLine)]
#[log(rename_all = "kebab-case")]
enum Capacity {
    OnDemand,
    #[log(rename = "cheap")]
    Spot,
}

#[derive(Clone, Debug, PartialEq, LogValue, FromLine)]
struct Zone(String);

/// Up to a month, which zap's float of seconds still holds to the nanosecond.
fn duration() -> impl Strategy<Value = Duration> {
    (0..52_u32, any::<u64>()).prop_map(|(bits, any)| Duration::from_nanos(any % (1 << bits)))
}

prop_compose! {
    fn offering()(is_spot: bool, ttl in duration(), zones in vec("[a-z0-9]{1,4}", 0..3)) -> Offering {
        let capacity = if is_spot { Capacity::Spot } else { Capacity::OnDemand };
        Offering { capacity, is_spot, ttl, zones: zones.into_iter().map(Zone).collect() }
    }
}

prop_compose! {
    fn launched()(
        zone in text().prop_filter("klog loses a final newline", |it| as_klog_has_it(it) == it),
        (workers, offset, price) in any::<(u64, i128, f64)>(),
        took in duration(),
        waits in vec(duration(), 0..3),
        fleet_id in option::of("[a-z0-9 ]{1,8}"),
        offering in option::of(offering()),
        limits in btree_map("[a-z]{1,4}(\\.io/[a-z]{2})?", any::<i32>(), 0..3),
        error in option::of("[a-z :]{0,12}"),
    ) -> Launched {
        Launched { zone, workers, offset, price, took, waits, fleet_id, offering, limits, error }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_event_comes_back_from_every_format(event in launched()) {
        assert_comes_back(&event);
    }
}

#[test]
fn what_was_left_out_comes_back_empty() {
    #[derive(Debug, Default, PartialEq, LogValue, FromLine)]
    struct Notes {
        first: String,
    }
    #[derive(Debug, Default, PartialEq, LogEvent, FromLine)]
    struct Empty {
        text: String,
        list: Vec<u8>,
        map: BTreeMap<String, u8>,
        maybe: Option<u8>,
        object: Notes,
        #[log(display)]
        shown: Option<IpAddr>,
        #[log(serde)]
        serialized: Vec<u8>,
        #[log(skip)]
        skipped: u8,
        #[log(flatten)]
        flattened: Option<Offering>,
    }
    assert_comes_back(&Empty::default());
    assert_eq!(logged(Format::json(), || Empty::default().emit()).fields().count(), 0);
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Spec {
    image_tag: String,
    replicas: Option<u16>,
    ratio: f32,
    ports: BTreeMap<u16, Rollout>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Rollout {
    Recreate,
    Rolling { surge: i8 },
}

#[test]
fn each_option_has_its_way_back() {
    #[derive(Debug, PartialEq, LogEvent, FromLine)]
    #[log(v = 2)]
    struct Applied {
        #[log(display)]
        port: u16,
        #[log(serde)]
        spec: Spec,
        #[log(flatten)]
        offering: Box<Offering>,
        #[log(rename = "message")]
        text: Cow<'static, str>,
        #[log(rename = "error")]
        not_the_error: Option<u8>,
        #[log(rename = "pod.uid")]
        uid: u8,
        #[log(keep_empty)]
        kept: Option<String>,
        at: SystemTime,
        #[log(error, display)]
        error: String,
    }
    for not_the_error in [None, Some(1)] {
        let ports = [(0, Rollout::Recreate), (1, Rollout::Rolling { surge: -1 })].into();
        assert_comes_back(&Applied {
            port: 443,
            spec: Spec { image_tag: "42".into(), replicas: None, ratio: 0.1, ports },
            offering: Box::new(Offering {
                capacity: Capacity::Spot,
                is_spot: true,
                ttl: Duration::from_millis(1500),
                zones: Vec::new(),
            }),
            text: "true".into(),
            not_the_error,
            uid: 7,
            kept: Some(String::new()),
            at: time("2024-03-14T10:13:26Z"),
            error: "timed out".into(),
        });
    }
}

#[test]
fn text_is_borrowed_an_error_is_its_chain_and_a_shortened_list_is_what_shows() {
    #[derive(LogEvent, FromLine)]
    #[log(level = "error")]
    struct Failed<'a, 'b> {
        pod: KRef<'a>,
        node: &'b str,
        #[log(max = 2)]
        ports: Vec<u16>,
        #[log(max = 1, others = "more")]
        ids: Vec<u8>,
        #[log(error)]
        error: Box<dyn std::error::Error + Send + Sync>,
    }
    let error = anyhow::anyhow!("no capacity").context("creating fleet").into();
    let pod = KRef::namespaced("shop", "web-0");
    let event = Failed { pod, node: "a b", ports: vec![1, 2, 3, 4], ids: vec![5, 6], error };
    for (_, format) in formats() {
        let line = logged(format, || event.emit());
        let read = Failed::from_line(&line).unwrap().unwrap();
        assert_eq!((read.pod, read.node, read.ports), (pod, "a b", vec![1, 2]));
        assert_eq!(read.ids, [5]);
        assert_eq!(read.error.to_string(), "creating fleet: no capacity");
    }
}

#[derive(Debug, PartialEq, LogEvent, FromLine)]
#[log(message = "Synced")]
enum Synced<T> {
    Pods {
        pods: T,
    },
    Nodes {
        nodes: Tree<T>,
    },
    #[log(level = "error")]
    Badly,
}

#[derive(Debug, PartialEq, LogValue, FromLine)]
struct Tree<T> {
    value: T,
    children: Vec<Tree<T>>,
}

#[test]
fn a_variant_is_known_by_its_message_its_level_and_then_its_keys() {
    let leaf = Tree { value: 2, children: Vec::new() };
    assert_comes_back(&Synced::Pods { pods: 1 });
    assert_comes_back(&Synced::Nodes { nodes: Tree { value: 1, children: vec![leaf] } });
    assert_comes_back(&Synced::<u8>::Badly);

    #[derive(Debug, PartialEq, LogEvent, FromLine)]
    enum Lease {
        Won,
        Lost,
    }
    assert_comes_back(&Lease::Lost);
    assert_comes_back(&Lease::Won);
}

#[test]
fn another_events_line_is_none() {
    for line in ["level=warn msg=Landed workers=x", "level=info msg=Launched"] {
        assert_eq!(Launched::from_line(&parsed(line)).unwrap(), None);
    }
}

#[test]
fn a_context_is_read_from_any_line_that_has_its_keys() {
    #[derive(Debug, PartialEq, LogContext, FromLine)]
    struct Job {
        job: String,
        attempt: u8,
    }
    let job = Job { job: "backup".into(), attempt: 2 };
    for (_, format) in formats() {
        let inside = logged(format.clone(), || job.span().in_scope(|| tracing::warn!("any")));
        assert_eq!(Job::from_line(&inside).unwrap().as_ref(), Some(&job));
        assert_eq!(Job::from_line(&logged(format, || tracing::warn!("job"))).unwrap(), None);
    }
}

#[test]
fn a_line_that_does_not_fit_names_the_key() {
    #[derive(Debug, FromLine)]
    #[expect(dead_code)]
    struct Read {
        count: u8,
        offering: Option<Offering>,
        #[log(display)]
        address: Option<IpAddr>,
        #[log(serde)]
        spec: Option<Spec>,
        #[log(level = "debug")]
        detail: u8,
    }
    for (pairs, expected) in [
        ("", "`count` is missing"),
        ("count=256", "`count` is 256, not an integer in range (`u8`)"),
        ("count=1 offering=a", "`offering` is \"a\", not an object"),
        ("count=1 offering.capacity=cheap", "`offering.is_spot` is missing"),
        (
            "count=1 offering.capacity=Spot",
            r#"`offering.capacity` is "Spot", not one of ["on-demand", "cheap"]"#,
        ),
        ("count=1 address=web", "`address` is \"web\", not a `core::net::ip_addr::IpAddr`"),
        ("count=1 spec.ratio=1", "`spec` does not fit: missing field `image_tag`"),
        (
            "count=1",
            "`detail` is missing, as it is while its level is off: make the field an `Option`",
        ),
        (
            "count=1 detail=1 truncated=true",
            "`truncated` says that the line was cut to fit, so its values may not be whole",
        ),
    ] {
        let line = format!("level=info msg=read {pairs}");
        assert_eq!(failure::<Read>(&line), format!("the key {expected}"));
    }
}

#[derive(Debug, PartialEq, LogEvent, FromLine)]
struct Pulled {
    #[log(severity)]
    level: tracing::Level,
    #[log(hex)]
    digest: [u8; 2],
    #[log(hex)]
    layer: Option<Box<[u8]>>,
    #[log(hex)]
    rest: Vec<u8>,
}

#[test]
fn hex_comes_back_as_bytes_even_where_it_looks_like_a_number() {
    let level = tracing::Level::ERROR;
    assert_comes_back(&Pulled { level, digest: [0x12, 0x34], layer: None, rest: Vec::new() });
    let (layer, rest) = (Some([0x12, 0xe3].into()), (0..=255).collect());
    assert_comes_back(&Pulled { level, digest: [0, 1], layer, rest });
    for wrong in ["123", "123456", "+1+2", "12zz", "é12"] {
        let error = failure::<Pulled>(&format!("level=info msg=pulled digest={wrong}"));
        assert!(error.starts_with("the key `digest` is") && error.ends_with("`[u8; 2]` in hex"));
    }
}

#[test]
fn a_severity_comes_back_as_the_level_that_the_line_shows() {
    use tracing::Level;
    for (name, format) in formats() {
        for level in [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE] {
            let event = Pulled { level, digest: [0; 2], layer: None, rest: Vec::new() };
            let line = logged(format.clone(), || event.emit());
            let shown = match (name, level) {
                ("klog", Level::DEBUG | Level::TRACE) | ("kube-json", Level::WARN) => Level::INFO,
                _ => level,
            };
            assert_eq!(Pulled::from_line(&line).unwrap().unwrap().level, shown, "{line:?}");
        }
    }
}

#[test]
fn the_types_of_uuid_and_jiff_come_back() {
    #[derive(Debug, PartialEq, LogEvent, FromLine)]
    struct Renewed {
        id: uuid::Uuid,
        at: jiff::Timestamp,
        on: jiff::civil::Date,
        skew: jiff::SignedDuration,
        skews: Vec<jiff_0_2::SignedDuration>,
    }
    assert_comes_back(&Renewed {
        id: uuid::Uuid::from_u128(7),
        at: "2024-03-14T10:13:26Z".parse().unwrap(),
        on: "2024-02-29".parse().unwrap(),
        skew: jiff::SignedDuration::from_millis(-1500),
        skews: [-250, 0, 90_000].map(jiff_0_2::SignedDuration::from_millis).into(),
    });
}
