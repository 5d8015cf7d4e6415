//! Seeing a typed event's target on its line.

use logevent::{Format, LogContext, LogEvent, Logger, Options, testing};
use logevent_tests::{child, formats, json_lines};

#[derive(LogEvent)]
struct Noisy;

const TARGET: &str = "stream::targets::Noisy";

#[test]
fn it_stands_where_a_plain_events_does_and_silences_the_line() {
    #[derive(LogContext)]
    struct Part {
        #[log(logger)]
        name: &'static str,
    }
    for (_, format) in formats() {
        let builder = || Logger::builder(format.clone()).name("app").caller(false);
        let inside = |builder, log: fn()| {
            testing::capture(builder, || Part { name: "pods" }.span().in_scope(log))
        };
        let plain = inside(builder(), || tracing::info!(target: TARGET, "noisy"));
        assert_eq!(inside(builder().show_targets(true), || Noisy.emit()), plain);
        assert!(plain.contains(TARGET) && !inside(builder(), || Noisy.emit()).contains(TARGET));
        assert_eq!(inside(builder().filter(format!("{TARGET}=off")), || Noisy.emit()), "");
    }
}

#[test]
fn an_operator_can_ask_for_it() {
    let mut command = child(|| match logevent::init() {
        Ok(_guard) => Noisy.emit(),
        Err(error) => eprint!("{error}"),
    });
    let mut stderr = |value| {
        String::from_utf8(command.env("LOG_SHOW_TARGETS", value).output().unwrap().stderr).unwrap()
    };
    assert_eq!(json_lines(&stderr("TRUE"))[0]["logger"], TARGET);
    assert_eq!(json_lines(&stderr("0"))[0].get("logger"), None);
    assert!(stderr("maybe").contains("LOG_SHOW_TARGETS"));

    #[derive(clap::Parser)]
    struct Flags {
        #[command(flatten)]
        log: Options,
    }
    let flags = <Flags as clap::Parser>::parse_from(["operator", "--log-show-targets"]);
    for options in [flags.log, serde_json::from_str(r#"{"logShowTargets": true}"#).unwrap()] {
        let builder = Logger::builder(Format::json()).options(&options);
        assert!(testing::capture(builder, || Noisy.emit()).contains(TARGET));
    }
}
