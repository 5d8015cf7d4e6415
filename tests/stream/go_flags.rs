//! Command lines that were written for Go programs.

use crate::environment::fresh_file;
use crate::filters::{ladder, messages};
use crate::harness::*;
use crate::options::{assert_means, defaults, flags};
use clap::{CommandFactory, Parser};
use logevent::{Format, Logger, Options, testing::capture};
use logevent_tests::child;

#[test]
fn flags_with_no_effect_are_accepted() {
    for line in [
        "--log-error-output-paths=stderr --vmodule=sync=4,gc*=2 --log-flush-frequency 5s",
        "--logtostderr --alsologtostderr=false --stderrthreshold=INFO --alsologtostderrthreshold=2",
        "--add_dir_header --one_output=true --skip_headers --skip_log_headers=0",
        "--add-dir-header --one-output --skip-headers --legacy_stderr_threshold_behavior=false",
        "--log_backtrace_at=:0 --log_dir= --log-dir=/none --log_file=/none/x --log_file_max_size=0",
        "--log-json-split-stream --log-json-info-buffer-size=1Ki",
        "--log-text-split-stream=true --log-text-info-buffer-size=0",
    ] {
        assert_means(line, Format::logfmt(), "warn");
        defaults().options(&flags(line)).build().unwrap();
    }
}

#[test]
fn gos_names_of_levels_and_formats_work() {
    assert_means("--log-format=text --log-level=info", Format::logrus(), "info");
    assert_means("--log-format=console --log-level=fatal", Format::pretty(), "off");
}

#[test]
fn a_zap_verbosity_shows_debug_lines() {
    let admitted = |line| messages("logfmt", &logged(|| logfmt().options(&flags(line)), ladder));
    assert_eq!(admitted("--zap-log-level=0"), "error warn v0");
    assert_eq!(admitted("--zap-log-level=1"), "error warn v0 v1 v4 debug");
    assert_eq!(admitted("--zap-log-level=5"), "error warn v0 v1 v2 v4 debug v5 trace");
    assert_eq!(admitted("--zap-log-level=1 --v=2"), "error warn v0 v1 v2");
}

#[test]
fn a_level_flag_of_gos_keeps_the_programs_targets() {
    for (line, level) in [
        ("--zap-log-level=debug", "debug"),
        ("--zap-log-level=2", "2+debug"),
        ("--zap-devel", "debug"),
        ("--zap-devel=false", "info"),
        ("--v=2", "v=2"),
    ] {
        let logger = logfmt().filter("kube_client=off,warn").options(&flags(line)).build().unwrap();
        assert_eq!(logger.filter(), format!("{level},kube_client=off"));
    }
}

#[test]
fn naming_the_format_that_the_programs_is_made_from_keeps_its_settings() {
    let keeps = |line| {
        let builder = Logger::builder(Format::zap().level_key("severity"));
        capture(builder.options(&flags(line)), ladder).contains("severity")
    };
    let lines = ["--log-format=zap", "--zap-encoder=json", "--log-format=karpenter"];
    assert_eq!(lines.map(keeps), [true, true, false]);
    let mut command = child(|| {
        let _guard = Logger::builder(Format::json().level_key("severity")).from_env().init();
        tracing::info!("line");
    });
    assert!(stderr_of(command.env("LOG_FORMAT", "JSON")).contains("severity"));
}

#[test]
fn zaps_production_mode_keeps_a_programs_own_json() {
    let karpenter = || Logger::builder(Format::karpenter());
    let production = karpenter().filter("debug").options(&flags("--zap-devel=false"));
    assert_eq!(capture(production, ladder), capture(karpenter(), ladder));
}

#[test]
fn klogs_file_is_written_once_standard_error_is_turned_off() {
    let mut command = child(|| {
        let options = flags(&std::env::var("FLAGS").unwrap());
        let _guard = logfmt().options(&options).init().unwrap();
        tracing::info!("line");
        tracing::warn!("line");
        tracing::error!("line");
    });
    for (switches, in_file, on_stderr) in [
        ("", 0, 3),
        ("--logtostderr=false", 3, 1),
        ("--logtostderr=false --log-buffered=block --stderrthreshold=WARNING", 3, 2),
        ("--logtostderr=false --stderrthreshold=0", 3, 3),
        ("--logtostderr=false --stderrthreshold=FATAL", 3, 0),
        ("--logtostderr=false --alsologtostderr", 3, 3),
        ("--logtostderr=false --log-output-paths=stdout", 0, 0),
    ] {
        let path = fresh_file("klog.log");
        let stderr =
            stderr_of(command.env("FLAGS", format!("--log_file={} {switches}", path.display())));
        let file = std::fs::read_to_string(&path).unwrap_or_default();
        assert_eq!([file.lines().count(), stderr.lines().count()], [in_file, on_stderr]);
        _ = std::fs::remove_file(path);
    }
}

#[test]
fn the_line_limit_has_a_flag_and_a_key() {
    let options = flags("--log-max-line-bytes=300 --log-buffered=block --log-buffer-bytes=2Ki");
    let line = capture(logfmt().options(&options), || tracing::info!(pad = "x".repeat(999)));
    assert!(line.len() <= 300 && line.contains("truncated=true"), "{line}");
    let file = r#"{"logMaxLineBytes": 300, "log_buffered": "block", "log-buffer-bytes": "2Ki"}"#;
    assert_eq!(serde_json::from_str::<Options>(file).unwrap(), options);
}

#[derive(Parser)]
struct Own {
    #[arg(long)]
    log_dir: Option<u8>,
    #[command(flatten)]
    log: Options,
    #[arg(long, alias = "vmodule")]
    log_file: Option<String>,
    #[arg(short, action = clap::ArgAction::Count)]
    verbose: u8,
    rest: Vec<String>,
}

#[test]
fn a_program_keeps_its_own_flags_of_the_same_names() {
    Own::command().debug_assert();
    let own = Own::parse_from(["operator", "--log-file=mine", "--log-dir=7", "--logtostderr=0"]);
    assert_eq!((own.log_file.as_deref(), own.log_dir), (Some("mine"), Some(7)));
    assert_eq!(own.log, flags("--logtostderr=false"));
}

#[test]
fn one_dash_is_enough_for_a_program_that_asks() {
    let parse = |line: &str| Own::parse_from(Options::go_style_args(line.split(' ')));
    for line in ["operator -v=2", "operator -v 2", "operator -v2", "operator --v=2"] {
        assert_eq!((parse(line).log, parse(line).verbose), (flags("--v=2"), 0), "{line}");
    }
    let own = parse("operator -v name -vv -zap-devel -skip_headers=true -- -v=3");
    assert_eq!(own.log, flags("--zap-devel --skip-headers"));
    assert_eq!((own.verbose, own.rest), (3, vec!["name".to_owned(), "-v=3".to_owned()]));
}
