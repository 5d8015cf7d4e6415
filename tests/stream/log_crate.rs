//! The `log` crate, both ways: its pairs as fields, and typed events for its loggers.

use crate::harness::*;
use crate::readers::{count, get, records};
use log::kv::{self, Source, VisitSource};
use logevent::{Format, LogContext, LogEvent, Rewrite, Throttle};
use logevent_tests::{formats, isolated};
use std::fmt;
use std::sync::Mutex;
use std::time::Duration;

/// What follows the message, in each line.
fn pairs(format: Format, body: impl Fn()) -> Vec<String> {
    let after =
        |line: &str| line.split_once("flushed").unwrap().1.trim_start_matches('"').to_owned();
    logged_as(&format, body).lines().map(after).collect()
}

#[test]
fn a_records_pairs_are_fields_of_their_own_types() {
    let (none, name) = (None::<u8>, String::from("web 0"));
    let body = || {
        log::info!(
            shard = 7, delta = -1, big = u128::MAX, ratio = 0.5, ok = true, name = name.as_str(),
            letter = 'x', shown:% = 1.5, listed:? = [1, 2], none, some = Some(3), empty = "";
            "flushed"
        );
    };
    let expected = concat!(
        r#","shard":7,"delta":-1,"big":340282366920938463463374607431768211455,"ratio":0.5,"ok":true,"#,
        r#""name":"web 0","letter":"x","shown":"1.5","listed":"[1, 2]","some":3}"#
    );
    assert_eq!(pairs(Format::json(), body), [expected]);
}

#[test]
fn they_follow_the_rules_of_a_line() {
    let body = || {
        let _context = Object { name: "outer" }.span().entered();
        log::info!(name = "a", level = 1, "worker count" = 2, name = "b", message = 3; "flushed");
        log::error!(error:% = "refused", n = 1; "flushed");
        log::error!(err = "mine", error = "refused"; "flushed");
        log::error!(err = "refused"; "flushed");
    };
    assert_eq!(pairs(Format::logfmt(), body)[0], " fields.level=1 worker_count=2 name=b message=3");
    assert_eq!(
        pairs(Format::kube_json(), body)[1..],
        [
            r#","name":"outer","err":"refused","n":1}"#,
            r#","name":"outer","fields.err":"mine","err":"refused"}"#,
            r#","name":"outer","err":"refused"}"#
        ]
    );
    for (name, format) in formats().filter(|(name, _)| *name != "pretty") {
        let text = logged_as(&format, || log::info!(error = "a", error = "b"; "flushed"));
        let record = &records(name, &text)[0];
        assert_eq!(get(record, "error").or(get(record, "err")), Some("b"), "{name}: {text}");
    }
}

#[test]
fn rules_see_them() {
    let hide = |field: &logevent::LoggedField<'_>| match field.key() {
        "token" => Rewrite::Replace("[redacted]".into()),
        _ => Rewrite::Keep,
    };
    let body = || log::info!(target: "vault", token = "s.abc"; "flushed");
    assert!(logged(|| logfmt().rewrite("vault", hide), body).ends_with(" token=[redacted]\n"));
}

/// Gives as many pairs as it says, and then panics.
struct Pairs(usize);

impl Source for Pairs {
    fn visit<'kvs>(&'kvs self, visitor: &mut dyn VisitSource<'kvs>) -> Result<(), kv::Error> {
        (0..self.0).try_for_each(|n| visitor.visit_pair("n".into(), n.into()))?;
        panic!("no more")
    }
}

fn log_from(source: &dyn Source) {
    let mut record = log::Record::builder();
    log::logger().log(&record.args(format_args!("flushed")).key_values(source).build());
}

#[test]
fn a_bad_value_or_source_costs_only_itself() {
    let bad = fmt::from_fn(|_| panic!("bad"));
    let body = || {
        log::info!(bad:%, after = 1; "flushed");
        log_from(&Pairs(1));
        log_from(&Pairs(usize::MAX));
    };
    let lines = pairs(Format::logfmt(), body);
    assert_eq!(lines[..2], [r#" bad="[error: panicked]" after=1"#, " n=0"]);
    assert!(lines[2].ends_with(" truncated=true"), "{}", lines[2]);
}

#[test]
fn a_record_inside_another_has_only_its_own_pairs() {
    let stderr = isolated(|| {
        let _guard = logfmt().init().unwrap();
        let chatty = fmt::from_fn(|f| {
            log::info!(target: "app", "inner");
            tracing::info!(target: "app", "plain");
            f.write_str("outer")
        });
        log::info!(target: "app", n = 1; "{chatty}");
    });
    assert_eq!(count("logfmt", &stderr), 3);
    let expected =
        ["inner", "plain", "outer n=1"].map(|it| format!("level=info logger=app msg={it}"));
    assert_eq!(timeless(&stderr), expected);
}

/// A `log` logger that refuses the target `quiet`.
struct Collect(Mutex<Vec<String>>);

impl log::Log for Collect {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target() != "quiet"
    }

    fn log(&self, record: &log::Record<'_>) {
        let (level, target, args) = (record.level(), record.target(), record.args());
        let place = format!("{}:{}", record.file().unwrap(), record.line().unwrap());
        self.0.lock().unwrap().push(format!("{level} {target} {args} @{place}"));
    }

    fn flush(&self) {}
}

/// What a `log` logger gets, without the places, in a process that has no subscriber.
#[track_caller]
fn assert_collected(level: log::LevelFilter, body: impl FnOnce(), expected: &[&str]) {
    isolated(|| {
        let collected = collect(level, body);
        let texts = collected.iter().map(|it| it.split_once(" @").unwrap().0);
        assert_eq!(Vec::from_iter(texts), expected);
    });
}

fn collect(level: log::LevelFilter, body: impl FnOnce()) -> Vec<String> {
    static LOGGER: Collect = Collect(Mutex::new(Vec::new()));
    log::set_logger(&LOGGER).unwrap();
    log::set_max_level(level);
    body();
    LOGGER.0.lock().unwrap().clone()
}

#[derive(Default, LogEvent)]
#[log(level = "warn", target = "drain")]
struct Slow {
    pods: u32,
    node: &'static str,
    took: Option<Duration>,
    #[log(level = "debug")]
    plan: Option<u8>,
}

#[test]
fn a_log_logger_gets_a_typed_event_as_it_gets_a_plain_one() {
    isolated(|| {
        let took = Some(Duration::from_secs(90));
        let typed = Slow { pods: 3, node: "a b", took, plan: Some(1) };
        // One line, so that both have the same place.
        #[rustfmt::skip]
        let got = collect(log::LevelFilter::Info, || {
            tracing::warn!(target: "drain", pods = 3, node = "a b", took = %"1m30s", "slow"); typed.emit();
        });
        assert!(got[0].starts_with("WARN drain slow pods=3 node=\"a b\" took=1m30s"), "{got:?}");
        assert_eq!(got[1..], got[..1]);
    });
}

#[test]
fn its_level_and_its_filter_decide() {
    #[derive(LogEvent)]
    #[log(level = "trace")]
    struct Tiny;

    #[derive(LogEvent)]
    #[log(target = "quiet")]
    struct Refused;

    let body = || {
        logevent::emit!(Slow { plan: Some(1), ..Slow::default() });
        logevent::emit!({ None::<Tiny> }.expect("it is not built"));
        Refused.emit();
        logevent::info!(target: "app", pods = 2, "inline");
        Object { name: "web" }.span().in_scope(|| ());
    };
    assert_collected(
        log::LevelFilter::Debug,
        body,
        &["WARN drain slow pods=0 plan=1", "INFO app inline pods=2"],
    );
}

#[test]
fn a_throttle_counts_for_it_too() {
    let body = || {
        let throttle = Throttle::new(Duration::from_secs(3600));
        (0..3).for_each(|pods| throttle.emit("key", &Slow { pods, ..Slow::default() }));
    };
    let summary = r#"WARN logevent::throttle::Warn suppressed repeated events key="key" event="slow" suppressed=2"#;
    assert_collected(log::LevelFilter::Info, body, &["WARN drain slow pods=0", summary]);
}

#[test]
fn once_there_is_a_subscriber_it_gets_no_more() {
    let body = || {
        Slow { pods: 1, ..Slow::default() }.emit();
        tracing::subscriber::set_global_default(tracing_subscriber::registry()).unwrap();
        Slow { pods: 2, ..Slow::default() }.emit();
    };
    assert_collected(log::LevelFilter::Info, body, &["WARN drain slow pods=1"]);
}
