//! `Options`, from a command line and from a configuration file.

use crate::filters::ladder;
use crate::harness::*;
use clap::{CommandFactory, Parser};
use logevent::{Builder, Format, Logger, Options, TimeLayout, testing::capture};
use serde_json::{Value, json};

/// Keeps widgets in line.
#[derive(Parser, Debug)]
#[command(name = "operator")]
struct Flags {
    #[command(flatten)]
    log: Options,
    /// Says more
    #[arg(short, long)]
    verbose: bool,
}

pub fn flags(line: &str) -> Options {
    Flags::try_parse_from(["operator"].into_iter().chain(line.split_whitespace())).unwrap().log
}

fn file(value: Value) -> Options {
    serde_json::from_value(value).unwrap()
}

pub fn defaults() -> Builder {
    logfmt().filter("warn")
}

#[track_caller]
pub fn assert_means(line: &str, format: Format, filter: &str) {
    let expected = capture(Logger::builder(format).filter(filter), ladder);
    assert_eq!(capture(defaults().options(&flags(line)), ladder), expected, "{line}");
}

#[test]
fn flags_set_the_format_and_the_filter() {
    assert_means("", Format::logfmt(), "warn");
    assert_means("--log-level= --log-format= --log-output-paths=", Format::logfmt(), "warn");
    assert_means("--log-level DEBUG --log-format Kube_JSON", Format::kube_json(), "debug");
    assert_means("--v=2", Format::logfmt(), "2");
    assert_means("--v 10 --log-level=stream=1", Format::logfmt(), "1");
    assert_means("--v=2 --log-level=error,other=trace", Format::logfmt(), "2");
}

#[test]
fn the_flags_of_kubernetes_and_controller_runtime_work() {
    assert_means("--logging-format=text", Format::klog(), "warn");
    assert_means("--logging-format=json", Format::kube_json(), "warn");
    assert_means("--zap-encoder=json --zap-log-level=2", Format::zap(), "2+debug");
    assert_means("--zap-encoder=console --zap-log-level=error", Format::pretty(), "error");
    assert_means("--zap-log-level=panic", Format::logfmt(), "off");
    assert_means("--zap-stacktrace-level=panic", Format::logfmt(), "warn");
    assert_means("--zap-devel", Format::pretty(), "debug");
    assert_means("--zap-devel=True", Format::pretty(), "debug");
    assert_means("--zap-devel=0", Format::zap(), "info");
    assert_means("--zap-devel=false --zap-encoder=console", Format::pretty(), "info");
    assert_means("--zap-devel --zap-encoder=json --zap-log-level=info", Format::zap(), "info");
}

#[test]
fn our_own_flags_win_over_their_aliases() {
    let line = "--log-format=logrus --log-level=1 --logging-format=json --zap-log-level=error";
    assert_means(line, Format::logrus(), "1");
}

#[test]
fn the_last_of_a_repeated_flag_wins_as_in_go() {
    let line = "--v=4 --log-format=zap --zap-devel --zap-devel=false --log-format=klog --v=1";
    assert_means(line, Format::klog(), "1");
}

#[test]
fn the_time_encoding_applies_to_json_formats_only() {
    for (name, layout) in [
        ("epoch", TimeLayout::EpochSeconds),
        ("millis", TimeLayout::EpochMillis),
        ("nano", TimeLayout::EpochNanos),
        ("ISO8601", TimeLayout::Rfc3339Millis),
        ("rfc3339", TimeLayout::Rfc3339),
        ("rfc3339nano", TimeLayout::Rfc3339Trimmed),
    ] {
        let line = format!("--zap-time-encoding={name} --zap-encoder=json");
        assert_means(&line, Format::zap().time_layout(layout), "warn");
    }
    assert_means("--zap-time-encoding=epoch --zap-devel", Format::pretty(), "debug");
}

#[test]
fn a_bad_option_names_itself_and_what_is_valid() {
    for (name, valid) in [
        ("log-level", "target=level"),
        ("log-format", "klog, logrus"),
        ("log-output-paths", "stdout, stderr"),
        ("logging-format", "text, json"),
        ("zap-log-level", "debug"),
        ("zap-encoder", "json, console"),
        ("zap-time-encoding", "rfc3339nano"),
        ("log-max-line-bytes", "8Ki"),
        ("log-buffered", "off, block, drop"),
        ("log-buffer-bytes", "8Mi"),
    ] {
        let options = flags(&format!("--{name}=no-such/value"));
        let error = defaults().options(&options).build().unwrap_err().to_string();
        assert!(error.starts_with(&format!("{name}: ")) && error.contains(valid), "{error}");
    }
}

#[test]
fn an_error_has_the_kind_and_the_source_of_what_the_option_named() {
    use logevent::ErrorKind::{Filter, Output, Setting};
    use std::error::Error;

    for (line, kind, io_kind) in [
        ("--log-level=degub", Filter, None),
        ("--log-format=yaml", Setting, None),
        ("--log-max-line-bytes=1", Setting, None),
        ("--log-output-paths=no-such/log", Output, Some(std::io::ErrorKind::NotFound)),
    ] {
        let error = defaults().options(&flags(line)).build().unwrap_err();
        let source = error.source().map(|it| it.downcast_ref::<std::io::Error>().unwrap().kind());
        assert_eq!((error.kind(), source), (kind, io_kind), "{line}");
    }
}

#[test]
fn the_help_keeps_the_programs_own_text_and_flags() {
    Flags::command().debug_assert();
    insta::assert_snapshot!(Flags::command().render_long_help());
}

#[test]
fn a_file_says_what_flags_say_in_any_spelling() {
    let expected =
        flags("--log-level=info,kube=2 --log-output-paths=stdout,a.log --zap-devel --v=3");
    for value in [
        json!({"log_level": "info,kube=2", "log_output_paths": "stdout,a.log", "zap_devel": true, "v": 3}),
        json!({"log-level": ["info", "kube=2"], "log-output-paths": ["stdout", "a.log"], "zap-devel": true, "v": 3}),
        json!({"logLevel": "info,kube=2", "logOutputPaths": "stdout,a.log", "zapDevel": true, "v": "3"}),
    ] {
        assert_eq!(file(value), expected);
    }
    assert_eq!(
        file(json!({"logLevel": 2, "zapLogLevel": 3})),
        flags("--log-level=2 --zap-log-level=3")
    );
    assert_eq!(file(json!({"logLevel": null, "logFormat": null, "v": ""})), Options::default());
}

#[test]
fn a_level_of_off_survives_yaml_reading_it_as_false() {
    assert_eq!(file(json!({"logLevel": false})), flags("--log-level=off"));
}

#[test]
fn a_mistake_in_a_file_is_an_error() {
    for (value, problem) in [
        (json!({"log_levle": "info"}), "unknown field `log_levle`"),
        (json!({"log_level": true}), "expected a string"),
        (json!({"v": 300}), "0 to 255"),
    ] {
        let error = serde_json::from_value::<Options>(value).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn options_flatten_into_a_programs_own_configuration() {
    #[derive(serde::Deserialize)]
    struct Config {
        #[serde(flatten)]
        log: Options,
        workers: u8,
    }

    let config: Config = serde_json::from_str(r#"{"workers": 4, "logLevel": 2, "v": 1}"#).unwrap();
    assert_eq!((config.workers, config.log), (4, flags("--log-level=2 --v=1")));
}
