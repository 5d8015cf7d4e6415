//! Plain `tracing` events and spans, and `log` records.

use crate::harness::*;
use crate::readers::{get, keys, records};
use logevent::{Format, LogEvent, Logger};
use logevent_tests::formats;
use std::error::Error;
use std::fmt;
use tracing::{error, info, info_span, warn};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Link(&'static str, #[source] Option<Box<Link>>);

fn chain(texts: &[&'static str]) -> Link {
    Link(texts[0], (texts.len() > 1).then(|| Box::new(chain(&texts[1..]))))
}

#[test]
fn plain_records_in_every_format() {
    let body = || {
        let _span = info_span!("request", verb = "GET", attempt = 2).entered();
        let error = &chain(&["listing pods", "timed out"]) as &dyn Error;
        warn!(target: "kube::watch", ratio = 0.5, ok = false, pods = ?["a"], error, "retry {}", 1);
        log::error!(target: "rustls::conn", "bad {}", "record");
        log::trace!(target: "mio", "polled");
    };
    let mut all = String::new();
    for (name, format) in formats() {
        let builder = || Logger::builder(format.clone()).name("app").caller(false).filter("trace");
        all += &format!("# {name}\n{}", logged(builder, body));
    }
    insta::assert_snapshot!(without_pid(&all));
}

#[test]
fn a_log_record_has_its_own_caller_and_no_noise() {
    for (name, format) in formats() {
        let builder = || Logger::builder(format.clone()).caller(true);
        let (text, line) = (logged(builder, || log::info!("hello")), line!());
        assert!(text.contains(&caller_in(name, "plain.rs", line)), "{name}: {text}");
        assert!(text.contains("stream::plain") && !text.contains("log."), "{name}: {text}");
    }
}

#[test]
fn a_tracing_event_with_the_target_log_keeps_its_fields() {
    let lines = lines(|| info!(target: "log", size = 3, "rotated"));
    assert_eq!(lines, ["level=info logger=log msg=rotated size=3"]);
}

#[test]
fn plain_values_keep_their_types() {
    let text = logged_as(&Format::json(), || {
        info!(
            target: "t",
            i = i64::MIN, u = u64::MAX, wide = u128::MAX, nan = f64::NAN, shown = %"a", debug = ?"a",
            r#type = 1, http.status = 200, "odd key" = true, none = None::<u8>, empty = "", zero = 0,
        );
    });
    let expected = concat!(
        r#""logger":"t","message":"","i":-9223372036854775808,"u":18446744073709551615,"#,
        r#""wide":340282366920938463463374607431768211455,"nan":"NaN","shown":"a","#,
        r#""debug":"\"a\"","type":1,"http.status":200,"odd key":true,"zero":0}"#,
    );
    assert!(text.trim_end().ends_with(expected), "{text}");
}

#[test]
fn instrument_gives_flat_fields() {
    #[tracing::instrument(target = "t", skip(_secret), err)]
    fn drain(node: &str, _secret: &str) -> Result<(), Link> {
        Err(chain(&["refused"]))
    }

    let lines = lines(|| _ = drain("node-1", "hunter2"));
    assert_eq!(lines, ["level=error logger=t msg=\"\" node=node-1 error=refused"]);
}

#[test]
fn the_field_named_error_is_the_lines_error() {
    let klog = |body: fn()| {
        let text = logged_as(&Format::klog(), body);
        text.split_once("] ").unwrap().1.trim_end().to_owned()
    };
    assert_eq!(
        klog(|| error!(target: "t", a = 1, error = "x", "m")),
        r#""m" err="x" logger="t" a=1"#
    );
    assert_eq!(
        klog(|| error!(target: "t", a = 1, err = "x", "m")),
        r#""m" err="x" logger="t" a=1"#
    );
    assert_eq!(
        klog(|| info!(target: "t", error = "x", a = 1, "m")),
        r#""m" logger="t" err="x" a=1"#
    );
    assert_eq!(
        klog(|| error!(target: "t", err = "y", error = "x", "m")),
        r#""m" err="x" logger="t" fields.err="y""#
    );
}

#[test]
fn a_plain_field_never_displaces_the_header() {
    let text = logged_as(&Format::json(), || {
        let _span = info_span!("span", message = "of the span").entered();
        info!(target: "t", level = 1, time = 2, logger = 3, truncated = 4, "real");
    });
    let record = &records("json", &text)[0];
    let moved =
        ["message", "level", "time", "logger", "truncated"].map(|it| format!("fields.{it}"));
    assert_eq!(keys(record)[4..], moved);
    assert_eq!(get(record, "message"), Some("real"));
}

#[derive(LogEvent)]
struct Failed<'a> {
    #[log(error)]
    error: &'a (dyn Error + 'static),
}

/// The error's text, which must be the same from a typed event and from a plain one.
#[track_caller]
fn error_text(error: &(dyn Error + 'static)) -> String {
    let text = logged_as(&Format::json(), || {
        Failed { error }.emit();
        error!(error);
    });
    let records = records("json", &text);
    assert_eq!(get(&records[0], "error"), get(&records[1], "error"));
    get(&records[0], "error").unwrap().to_owned()
}

#[test]
fn an_error_has_every_cause_once() {
    assert_eq!(error_text(&chain(&["a", "b", "c", "d"])), "a: b: c: d");
    assert_eq!(error_text(&chain(&["sync: timed out", "timed out"])), "sync: timed out");
    assert_eq!(error_text(&chain(&["sync: dial", "dial", "refused"])), "sync: dial: refused");
}

#[test]
fn a_cyclic_error_ends() {
    #[derive(Debug)]
    struct Cycle;

    impl fmt::Display for Cycle {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("again")
        }
    }

    impl Error for Cycle {
        fn source(&self) -> Option<&(dyn Error + 'static)> {
            Some(self)
        }
    }

    assert_eq!(error_text(&Cycle), "again: [more causes]");
}
