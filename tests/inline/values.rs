//! Fields that tracing's own macros would refuse.

use crate::{Witness, fields, fields_under, under, witnessed};
use logevent::{Format, KRef, Keyed, LogEvent, LogValue, Logger, Rewrite, ValueWriter};
use logevent::{info, testing};
use logevent_tests::{Shared, formats, isolated};
use std::borrow::Cow;
use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use tracing_subscriber::layer::SubscriberExt;

const POD: KRef<'static> = KRef::namespaced("shop", "web-0");

#[derive(LogValue)]
struct Cores(u8);

#[derive(LogValue)]
struct Spec {
    grace: Duration,
    #[log(redact)]
    token: &'static str,
    #[log(level = "debug")]
    detail: u8,
}

const SPEC: Spec = Spec { grace: Duration::from_millis(1500), token: "hunter2", detail: 7 };

#[test]
fn a_value_is_written_as_in_a_typed_event() {
    #[derive(LogEvent)]
    #[log(message = "m", target = "t")]
    struct Typed<'a> {
        pod: KRef<'a>,
        took: Duration,
        at: SystemTime,
        zones: &'a [&'a str],
        none: Option<Duration>,
        empty: &'a [u8; 0],
        cores: Cores,
        spec: Spec,
        object: Keyed<'a, KRef<'a>>,
    }
    let (pod, took, at, zones) = (POD, Duration::from_secs(90), UNIX_EPOCH, &["a", "b"][..]);
    let (none, empty, object) = (None, &[], || Keyed::new("Pod", POD));
    for ((_, format), filter) in formats().flat_map(|it| [(it.clone(), "info"), (it, "debug")]) {
        let builder = || Logger::builder(format.clone()).filter(filter).caller(false);
        let typed = testing::capture(builder().show_targets(true), || {
            let (cores, spec, object) = (Cores(2), SPEC, object());
            Typed { pod, took, at, zones, none, empty, cores, spec, object }.emit();
        });
        let inline = testing::capture(builder(), || {
            let (cores, spec, object) = (Cores(2), SPEC, object());
            info!(target: "t", pod, took, at, zones, none, empty, cores, spec, object, "m");
        });
        assert_eq!(inline, typed);
        assert!(inline.contains("web-0") && !inline.contains("hunter2"), "{inline}");
    }
}

#[test]
fn other_subscribers_get_the_nearest_native_value() {
    let (none, name) = (None::<KRef<'_>>, Cow::from("web"));
    let seen = witnessed(|| info!(pod = POD, none, name, cores = Cores(2), zones = ["a", "b"]));
    assert_eq!(
        seen[0].values,
        [
            "debug(pod=shop/web-0)",
            r#"str(name="web")"#,
            "u64(cores=2)",
            r#"debug(zones=["a","b"])"#
        ]
    );
}

#[test]
fn each_logger_and_another_layer_get_it_in_their_own_form() {
    let (out, witness) = (Shared::default(), Witness::default());
    let [zap, logfmt] = [Format::zap(), Format::logfmt()]
        .map(|format| Logger::builder(format).writer(out.clone()).build().unwrap());
    let layers = tracing_subscriber::registry().with(zap.layer()).with(witness.clone());
    under(layers.with(logfmt.layer()), || info!(took = Duration::from_millis(1500)));
    assert!(out.text().contains(r#""took":1.5}"#) && out.text().ends_with(" took=1.5s\n"));
    assert_eq!(witness.0.lock().unwrap()[0].values, ["debug(took=1.5s)"]);
}

struct Panics;

impl LogValue for Panics {
    fn log_value(&self, out: ValueWriter<'_>) {
        out.object(|object| {
            object.field("half", &1);
            std::panic::resume_unwind(Box::new(()));
        });
    }
}

#[test]
fn a_value_that_panics_costs_only_its_field() {
    let call = || info!(a = Panics, b = [1], "m");
    assert_eq!(fields(call), r#","a":"[error: panicked]","b":[1]}"#);
    assert_eq!(witnessed(call)[0].values[1], r#"str(a="[error: panicked]")"#);
}

#[test]
fn a_debug_that_logs_keeps_its_own_field() {
    struct Chatty(u8);

    impl fmt::Debug for Chatty {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            info!(inner = [self.0], "inner");
            f.write_str("[outer]")
        }
    }
    let lines = isolated(|| {
        let stock = tracing_subscriber::fmt::layer().with_writer(std::io::sink);
        let others = tracing_subscriber::registry().with(stock);
        let _guard = Logger::builder(Format::json()).init_with(others).unwrap();
        info!(outer = ?Chatty(1), "outer");
    });
    assert!(lines.contains(r#""inner":[1]}"#), "{lines}");
    assert!(lines.ends_with("\"outer\":\"[outer]\"}\n"), "{lines}");
}

#[test]
fn rewrite_rules_and_the_limit_hold() {
    let hiding = Logger::builder(Format::json()).rewrite("", |field| match field.key() {
        "pod" => Rewrite::Replace("hidden".into()),
        _ => Rewrite::Keep,
    });
    let call = || info!(pod = POD, zones = ["a"], "m");
    assert_eq!(fields_under(hiding, call), r#","pod":"hidden","zones":["a"]}"#);

    let short = Logger::builder(Format::json()).max_line_bytes(256);
    let cut = fields_under(short, || info!(all = vec![1; 9999], "m"));
    assert!(cut.len() < 256 && cut.ends_with(r#""truncated":true}"#), "{cut}");
}

#[test]
fn nothing_is_allocated() {
    isolated(|| {
        let guard = Logger::builder(Format::json()).writer(std::io::sink()).init().unwrap();
        let call = || info!(pod = POD, spec = SPEC, zones = ["a"], cores = Cores(1), n = 1, "m");
        call();
        assert_eq!(allocation_counter::measure(call).count_total, 0);
        assert_eq!(guard.stats().written, 2);
    });
}
