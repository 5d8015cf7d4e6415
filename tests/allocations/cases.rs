//! Each way to log. A case writes one line, with the message `measured`.

use logevent::{ErrorWithFields, KRef, Keyed, LogContext, LogEvent, LogValue};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::error::Error;
use std::net::SocketAddr;
use std::path::Path;
use std::time::{Duration, SystemTime};

#[derive(LogEvent)]
#[log(message = "measured")]
pub struct First;

#[derive(LogContext)]
pub struct Reconcile<'a> {
    #[log(logger)]
    pub controller: &'a str,
    pub pod: KRef<'a>,
}

/// Its keys are out of order at both depths, so that logrus has to sort them.
#[derive(serde::Serialize, Debug)]
struct Spec {
    zones: Vec<&'static str>,
    limits: HashMap<u8, f32>,
    affinity: Option<Box<Self>>,
}

#[derive(LogValue, Clone, Copy)]
struct Offering {
    zone: &'static str,
    capacity: Capacity,
    price: Cents,
}

#[derive(LogValue, Clone, Copy)]
enum Capacity {
    Spot,
}

#[derive(LogValue)]
enum Phase<'a> {
    Failed { why: &'a str, offering: Offering },
    Waiting(Duration),
}

#[derive(Debug, thiserror::Error, LogEvent)]
#[log(message = "measured")]
enum Failure {
    #[error("cannot format {0}")]
    Formatting(#[log(rename = "n")] u8, #[source] std::fmt::Error),
}

#[derive(LogEvent)]
enum Any {
    #[log(transparent)]
    Failure(Failure),
}

#[derive(LogValue, Clone, Copy)]
struct Cents(u32);

const OFFERING: Offering = Offering { zone: "a", capacity: Capacity::Spot, price: Cents(7) };
const AWKWARD: &str = "a \"quoted\" line\nand é\tanother";

/// The values that take memory to build.
pub struct Fixtures {
    spec: Spec,
    labels: HashMap<String, String>,
    set: HashSet<u8>,
    by_number: BTreeMap<u8, Duration>,
    anyhow: anyhow::Error,
    with_fields: Box<dyn Error>,
}

impl Fixtures {
    pub fn new() -> Self {
        let limits = HashMap::from([(2, 0.5), (1, f32::NAN)]);
        let spec = |affinity| Spec { zones: vec!["b", "a"], limits: limits.clone(), affinity };
        Self {
            spec: spec(Some(Box::new(spec(None)))),
            labels: (0..32).map(|n| (format!("key {n}"), n.to_string())).collect(),
            set: (0..32).collect(),
            by_number: BTreeMap::from([(1, Duration::from_secs(90))]),
            anyhow: anyhow::anyhow!("root").context("inner").context("outer"),
            with_fields: ErrorWithFields::new("no capacity", OFFERING).into(),
        }
    }
}

/// Defines an event with these fields, and emits it.
macro_rules! event {
    ($($(#[$attr:meta])* $name:ident: $ty:ty = $value:expr),+ $(,)?) => {{
        #[derive(LogEvent)]
        #[log(message = "measured")]
        struct Case<'a> {
            $($(#[$attr])* $name: $ty,)+
            #[log(skip)]
            lifetime: &'a (),
        }
        logevent::emit!(Case { $($name: $value,)+ lifetime: &() })
    }};
}

type Case = (&'static str, fn(&Fixtures));

pub const CASES: &[Case] = &[
    ("scalars", |_| {
        event! {
            text: &'a str = "plain",
            escaped: &'a str = AWKWARD,
            absent: Option<u8> = None,
            #[log(keep_empty)] empty: &'a str = "",
            count: i64 = -1,
            wide: u128 = u128::MAX,
            ratio: f32 = 0.1,
            ready: bool = true,
        }
    }),
    ("times and references", |_| {
        event! {
            ttl: Duration = Duration::from_millis(1500),
            at: SystemTime = SystemTime::now(),
            node: KRef<'a> = KRef::new("node-1"),
        }
    }),
    ("formatted values", |_| {
        event! {
            letter: char = 'é',
            path: &'a Path = Path::new("/var/run"),
            address: SocketAddr = SocketAddr::from(([10, 0, 0, 1], 443)),
            arguments: std::fmt::Arguments<'a> = format_args!("{AWKWARD:?}"),
        }
    }),
    ("display", |it| event!(#[log(display)] shown: &'a anyhow::Error = &it.anyhow)),
    ("debug", |it| event!(#[log(debug)] spec: Option<&'a Spec> = Some(&it.spec))),
    ("serde", |it| event!(#[log(serde)] spec: &'a Spec = &it.spec)),
    ("error", |it| event!(#[log(error)] error: &'a anyhow::Error = &it.anyhow)),
    ("error as text", |_| event!(#[log(error, display)] error: &'a str = AWKWARD)),
    ("error with fields", |it| event!(#[log(error)] error: &'a dyn Error = &*it.with_fields)),
    ("with", |_| event!(#[log(with = str::trim)] trimmed: &'a str = " a ")),
    ("flatten", |_| event!(#[log(flatten)] offering: Option<Offering> = Some(OFFERING))),
    ("prefix", |_| event!(#[log(flatten, prefix = "to_")] offering: Offering = OFFERING)),
    ("enums with data", |_| {
        event! {
            failed: Phase<'a> = Phase::Failed { why: AWKWARD, offering: OFFERING },
            waiting: Phase<'a> = Phase::Waiting(Duration::MAX),
        }
    }),
    ("transparent error", |_| Any::Failure(Failure::Formatting(1, std::fmt::Error)).emit()),
    ("max through serde", |_| event!(#[log(serde, max = 1)] zones: [&'a str; 3] = ["a"; 3])),
    ("redact", |_| event!(#[log(redact)] token: &'a str = "secret")),
    ("level", |_| event!(#[log(level = "debug")] a: u8 = 1, #[log(level = "trace")] b: u8 = 2)),
    ("max", |_| event!(#[log(max = 2)] pods: [KRef<'a>; 9] = [KRef::new("web"); 9])),
    ("objects", |_| event!(one: Offering = OFFERING, many: [Offering; 2] = [OFFERING; 2])),
    ("hash map", |it| event!(labels: &'a HashMap<String, String> = &it.labels)),
    ("hash set", |it| event!(set: &'a HashSet<u8> = &it.set)),
    ("numbers as keys", |it| event!(map: &'a BTreeMap<u8, Duration> = &it.by_number)),
    ("run-time key", |_| event!(object: Keyed<'a, u8> = Keyed::new("a key", 1))),
    ("header key", |_| event!(#[log(rename = "time")] a: u8 = 1, #[log(rename = "ts")] b: u8 = 2)),
    ("key of the context", |_| event!(pod: &'a str = "inner")),
    ("tracing", |it| {
        let error = &*it.with_fields;
        let Fixtures { spec, anyhow, .. } = it;
        tracing::info!(text = AWKWARD, n = 1, x = 0.5, ?spec, %anyhow, error, "measured");
    }),
    ("tracing with arguments", |it| tracing::warn!("measured {} {:?}", 7, it.spec)),
    ("log", |it| log::info!("measured {} {:?}", 7, it.spec)),
];
