//! Errors that carry fields.

use crate::{lines, lines_at, under};
use anyhow::Context as _;
use logevent::{ErrorWithFields, Format, Keyed, LogContext, LogEvent, LogValue, Logger};
use logevent::{WithFields, testing};
use logevent_tests::{Shared, formats, json_lines};
use std::collections::BTreeMap;
use std::error::Error;
use std::io;
use tracing_subscriber::layer::SubscriberExt;

#[derive(LogValue)]
struct At<'a> {
    zone: &'a str,
    attempt: u32,
}

#[derive(LogEvent)]
#[log(level = "error")]
struct Failed<'a> {
    #[log(error)]
    error: &'a (dyn Error + 'static),
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("no capacity")]
struct NoCapacity;

#[derive(Debug, thiserror::Error)]
enum Wrapper {
    #[error("launching")]
    Source(#[from] ErrorWithFields),
    #[error("launching: {0}")]
    Repeating(#[source] ErrorWithFields),
    #[error(transparent)]
    Transparent(ErrorWithFields),
    #[error(transparent)]
    Anyhow(anyhow::Error),
    #[error("reading")]
    Io(#[source] io::Error),
}

fn launch() -> Result<(), ErrorWithFields> {
    let zone = String::from("west");
    Err(NoCapacity).with_fields(At { zone: &zone, attempt: 3 })
}

fn launch_error() -> ErrorWithFields {
    launch().unwrap_err()
}

/// The fields of the line that logs `error`.
fn fields(error: &(dyn Error + 'static)) -> String {
    lines(|| Failed { error }.emit())[0].replace("level=error msg=failed ", "")
}

fn fields_with(attached: impl LogValue) -> String {
    fields(&ErrorWithFields::new("full", attached))
}

#[test]
fn the_error_looks_as_it_did_and_stays_reachable() {
    let error = launch().with_fields(Keyed::new("pool", "a")).unwrap_err();
    assert_eq!(format!("{error} {error:?}"), "no capacity NoCapacity");
    assert_eq!(error.downcast_ref(), Some(&NoCapacity));
    assert_eq!(error.source().unwrap().downcast_ref(), Some(&NoCapacity));
    assert!(error.downcast_ref::<io::Error>().is_none());
    assert_eq!(fields(&*error.into_inner()), r#"zone=west attempt=3 error="no capacity""#);
    assert!(anyhow::Error::from(launch_error()).root_cause().is::<NoCapacity>());
}

#[test]
fn an_error_that_anyhow_held_is_reachable_once_it_is_unboxed() {
    let failed = || Err::<(), _>(anyhow::Error::from(NoCapacity));
    assert_eq!(failed().with_fields(1).unwrap_err().downcast_ref::<NoCapacity>(), None);
    let unboxed =
        failed().map_err(anyhow::Error::reallocate_into_boxed_dyn_error_without_backtrace);
    assert_eq!(unboxed.with_fields(1).unwrap_err().downcast_ref(), Some(&NoCapacity));
}

#[test]
fn the_fields_survive_every_wrapper() {
    let io = || io::Error::other(launch_error());
    let anyhow = || launch().context("launching").unwrap_err();
    let cases: [(Box<dyn Error>, &str); 9] = [
        (launch_error().into(), ""),
        (Wrapper::Source(launch_error()).into(), "launching: "),
        (Wrapper::Repeating(launch_error()).into(), "launching: "),
        (Wrapper::Transparent(launch_error()).into(), ""),
        (io().into(), ""),
        (Wrapper::Io(io()).into(), "reading: "),
        (anyhow().context("syncing").into(), "syncing: launching: "),
        (Wrapper::Anyhow(anyhow()).into(), "launching: "),
        (io::Error::other(Wrapper::Anyhow(io().into())).into(), ""),
    ];
    for (error, outer) in cases {
        assert_eq!(fields(&*error), format!(r#"zone=west attempt=3 error="{outer}no capacity""#));
    }
}

#[test]
fn fields_go_from_outer_to_inner_and_the_innermost_wins() {
    #[derive(LogValue)]
    struct Pool {
        zone: &'static str,
        pool: &'static str,
    }
    let error = launch().context("launching").with_fields(Pool { zone: "any", pool: "a" });
    assert_eq!(
        fields(&error.unwrap_err()),
        r#"pool=a zone=west attempt=3 error="launching: no capacity""#
    );
}

#[test]
fn attaching_again_and_again_adds_no_causes() {
    let result = (4..100).fold(launch(), |it, n| it.with_fields(Keyed::new("retry", n)));
    assert_eq!(fields(&result.unwrap_err()), r#"retry=4 zone=west attempt=3 error="no capacity""#);
}

#[test]
fn a_key_that_the_line_has_already_is_written_once() {
    #[derive(LogContext)]
    struct Region {
        zone: &'static str,
    }

    #[derive(LogEvent)]
    struct Gave {
        zone: &'static str,
        #[log(error)]
        error: ErrorWithFields,
        attempt: u32,
    }
    let lines = lines(|| {
        let _entered = Region { zone: "context" }.span().entered();
        Gave { zone: "event", error: launch_error(), attempt: 9 }.emit();
    });
    assert_eq!(lines, [r#"level=info msg=gave zone=west error="no capacity" attempt=9"#]);
}

#[test]
fn a_headers_key_moves_aside_and_no_key_forges_a_field() {
    let keys = BTreeMap::from([("error", 1), ("level", 2), ("x=1\ny", 3)]);
    assert_eq!(fields_with(keys), "fields.error=1 fields.level=2 x_1_y=3 error=full");
}

#[test]
fn empty_values_are_left_out_and_other_values_get_a_key() {
    assert_eq!(fields_with(At { zone: "", attempt: 0 }), "attempt=0 error=full");
    let sparse = BTreeMap::from([("a", None), ("b", Some("")), ("c", Some("x"))]);
    assert_eq!(fields_with(sparse), "c=x error=full");
    assert_eq!(fields_with(None::<At<'_>>), "error=full");
    assert_eq!(fields_with(""), "error=full");
    assert_eq!(fields_with("disk"), "detail=disk error=full");
}

#[derive(LogValue)]
struct Request {
    #[log(keep_empty)]
    user: &'static str,
    #[log(redact)]
    token: &'static str,
    #[log(level = "debug")]
    body: &'static str,
}

fn refused() {
    let request = Request { user: "", token: "hunter2", body: "ping" };
    Failed { error: &ErrorWithFields::new("refused", request) }.emit();
}

#[test]
fn the_options_of_the_fields_apply() {
    let line =
        |body| format!("level=error msg=failed user=\"\" token=[redacted] {body}error=refused");
    assert_eq!(lines_at("info,other=debug", refused), [line("")]);
    assert_eq!(lines_at("debug", refused), [line("body=ping ")]);
}

#[test]
fn each_logger_decides_on_a_debug_field_for_itself() {
    let [terse, verbose] = [Shared::default(), Shared::default()];
    let logger = |filter, out: &Shared| {
        Logger::builder(Format::json()).filter(filter).writer(out.clone()).build().unwrap()
    };
    let layers = tracing_subscriber::registry().with(logger("info", &terse).layer());
    under(layers.with(logger("debug", &verbose).layer()), refused);
    let [terse, verbose] = [terse, verbose].map(|out| json_lines(&out.text()).remove(0));
    assert_eq!((terse.get("body"), &terse["token"]), (None, &verbose["token"]));
    assert_eq!(verbose["body"], "ping");
}

#[test]
fn every_format_writes_them() {
    let error = &launch_error();
    for (name, format) in formats() {
        let ending = match name {
            "kube-json" => r#","zone":"west","attempt":3,"err":"no capacity"}"#,
            "klog" => r#" "failed" err="no capacity" zone="west" attempt=3"#,
            "logrus" => r#" attempt=3 error="no capacity" zone=west"#,
            "logrus-json" => {
                r#"{"attempt":3,"error":"no capacity","level":"error","msg":"failed","time":"2026-01-02T03:04:05Z","zone":"west"}"#
            }
            "logfmt" | "pretty" => r#" zone=west attempt=3 error="no capacity""#,
            _ => r#","zone":"west","attempt":3,"error":"no capacity"}"#,
        };
        let line = testing::capture(Logger::builder(format), || Failed { error }.emit());
        assert!(line.trim_end().ends_with(ending), "{name}: {line}");
    }
}

#[test]
fn the_serde_view_and_plain_tracing_events_have_them() {
    let error: &(dyn Error + 'static) = &launch_error();
    assert_eq!(
        serde_json::to_string(&Failed { error }.as_serialize()).unwrap(),
        r#"{"zone":"west","attempt":3,"error":"no capacity"}"#
    );
    let line = &lines(|| tracing::error!(error, "plain"))[0];
    assert!(line.ends_with(r#" msg=plain zone=west attempt=3 error="no capacity""#), "{line}");
}

#[test]
fn they_reach_no_other_field_or_line() {
    #[derive(LogEvent)]
    struct Retried {
        #[log(display)]
        earlier: ErrorWithFields,
        #[log(error)]
        error: NoCapacity,
    }
    let lines = lines(|| {
        Failed { error: &launch_error() }.emit();
        Retried { earlier: launch_error(), error: NoCapacity }.emit();
    });
    assert_eq!(lines[1], r#"level=info msg=retried earlier="no capacity" error="no capacity""#);
}

#[test]
fn they_cross_threads() {
    let error = std::thread::spawn(launch_error).join().unwrap();
    assert_eq!(fields(&error), r#"zone=west attempt=3 error="no capacity""#);
}
