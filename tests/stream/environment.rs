//! `init` and the variables that it reads.

use crate::filters::{ladder, messages};
use crate::harness::*;
use crate::readers::{count, keys, records};
use logevent::{Format, LogEvent, Logger};
use logevent_tests::{FORMATS, child, isolated};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A process that calls `init` and runs `body`, or prints the error.
pub fn program(body: fn()) -> Command {
    child(|| match logevent::init() {
        Ok(_guard) => body(),
        Err(error) => eprint!("{error:?}"),
    })
}

pub fn fresh_file(name: &str) -> PathBuf {
    let name = format!("{}-{name}", std::process::id());
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = std::fs::remove_file(&path);
    path
}

#[test]
fn the_default_is_json_at_info_on_standard_error() {
    let mut command = program(ladder);
    let unset = stderr_of(&mut command);
    let names = ["LOG_LEVEL", "RUST_LOG", "LOG_FORMAT", "LOG_OUTPUT_PATHS"];
    let empty = stderr_of(command.envs(names.map(|name| (name, ""))));
    let blank = stderr_of(command.envs(names.map(|name| (name, "  "))));
    for stderr in [unset, empty, blank] {
        assert_eq!(messages("json", &stderr), "error warn v0");
        assert_eq!(keys(&records("json", &stderr)[2]), ["level", "time", "message"]);
    }
}

#[test]
fn log_level_comes_before_rust_log() {
    let mut command = program(ladder);
    for (log_level, rust_log, expected) in [
        (" Warning ", "trace", "error warn"),
        ("v=1", "not=valid", "error warn v0 v1"),
        ("", "ERROR", "error"),
        ("", "off,stream::filters::Verbose", "v0 v1 v2 v4 v5 v10"),
        ("", "elsewhere", "error warn v0"),
    ] {
        let stderr = stderr_of(command.env("LOG_LEVEL", log_level).env("RUST_LOG", rust_log));
        assert_eq!(messages("json", &stderr), expected, "{log_level:?}, {rust_log:?}");
    }
}

#[test]
fn log_format_takes_every_name_in_any_case() {
    let mut command = child(|| {
        let builder = logevent::Builder::default().from_env();
        eprint!("{}", without_pid(&logevent::testing::capture(builder, ladder)));
    });
    for name in FORMATS {
        let stderr = stderr_of(command.env("LOG_FORMAT", format!(" {} ", name.to_uppercase())));
        let builder = Logger::builder(name.parse().unwrap());
        assert_eq!(stderr, without_pid(&logevent::testing::capture(builder, ladder)));
        assert_eq!(count(name, &stderr), 3);
    }
}

#[test]
fn output_paths_each_get_every_line_once_and_files_are_appended_to() {
    let mut command = program(|| Ping.emit());
    let (old, new) = (fresh_file("old.log"), fresh_file("new.log"));
    std::fs::write(&old, "earlier\n").unwrap();
    let paths = format!("{}, STDOUT ,,{},{1},stdout", old.display(), new.display());
    let output = command.env("LOG_OUTPUT_PATHS", paths).output().unwrap();

    let line = std::fs::read_to_string(&new).unwrap();
    assert_eq!(messages("json", &line), "ping");
    assert_eq!(std::fs::read_to_string(&old).unwrap(), format!("earlier\n{line}"));
    assert_eq!(String::from_utf8(output.stdout).unwrap().matches(&line).count(), 1);
    assert_eq!(output.stderr, b"");
    [old, new].iter().for_each(|path| std::fs::remove_file(path).unwrap());
}

#[test]
fn a_bad_value_names_its_variable_and_what_is_valid() {
    let missing = fresh_file("missing").join("out.log");
    for (name, value, valid) in [
        ("LOG_LEVEL", "degub", "off, error, warn, info, debug, trace"),
        ("LOG_MAX_LINE_BYTES", "16 kilos", "8192, 8k, 8Ki"),
        ("LOG_BUFFERED", "yes", "off, block, drop"),
        ("LOG_BUFFER_BYTES", "99999999999999999Mi", "8Mi"),
        ("LOG_FORMAT", "yaml", "json, karpenter, zap, kube-json, klog, logrus, logfmt, pretty"),
        ("LOG_OUTPUT_PATHS", missing.to_str().unwrap(), "stdout, stderr or a file"),
    ] {
        let error = stderr_of(program(ladder).env(name, value));
        assert!(error.starts_with(&format!("{name}: ")), "{error}");
        assert!(error.contains(&format!("{value:?}")) && error.contains(valid), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn a_value_that_is_not_utf8_is_an_error() {
    use std::os::unix::ffi::OsStrExt;
    let error = stderr_of(program(ladder).env("LOG_LEVEL", std::ffi::OsStr::from_bytes(b"\xff")));
    assert_eq!(error, "LOG_LEVEL: the value is not UTF-8");
}

#[test]
fn from_env_lays_only_what_is_set_over_the_programs_defaults() {
    let mut command = child(|| {
        let _guard = Logger::builder(Format::klog()).filter("1").from_env().init().unwrap();
        ladder();
    });
    assert_eq!(messages("klog", &stderr_of(&mut command)), "error warn v0 v1");
    assert_eq!(messages("zap", &stderr_of(command.env("LOG_FORMAT", "zap"))), "error warn v0 v1");
    assert_eq!(messages("zap", &stderr_of(command.env("LOG_LEVEL", "error"))), "error");
}

#[test]
fn variables_set_the_line_limit_and_the_buffering() {
    let mut command = child(|| {
        let _guard = logevent::init().unwrap();
        // While this is held, a background thread can write nothing.
        let stall = std::io::stderr().lock();
        (0..100).for_each(|_| tracing::info!(pad = "x".repeat(2000)));
        drop(stall);
    });
    let mut lengths = |name, value| -> Vec<usize> {
        stderr_of(command.env(name, value)).lines().map(str::len).collect()
    };
    assert!(lengths("LOG_ERROR_OUTPUT_PATHS", "stderr").iter().all(|&length| length > 2000));
    assert!(lengths("LOG_MAX_LINE_BYTES", "1Ki").iter().all(|it| (1000..1024).contains(it)));
    assert_eq!(lengths("LOG_BUFFERED", "drop").len(), 100);
    assert!(lengths("LOG_BUFFER_BYTES", "4k").len() < 10);
    assert_eq!(lengths("LOG_BUFFERED", "Off").len(), 100);
}

#[test]
fn a_second_init_is_an_error_and_leaves_the_first_at_work() {
    let stderr = isolated(|| {
        logfmt().filter("nonsense").init().unwrap_err();
        let _guard = logfmt().init().unwrap();
        let error = Logger::builder(Format::klog()).filter("trace").init().unwrap_err();
        assert!(error.to_string().contains("already installed"), "{error}");
        assert_eq!(error.kind(), logevent::ErrorKind::AlreadyInstalled);
        ladder();
        log::info!("record");
    });
    assert_eq!(messages("logfmt", &stderr), "error warn v0 record");
}

#[test]
fn another_log_logger_is_reported_and_left_alone() {
    struct Theirs;

    impl log::Log for Theirs {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }

        fn log(&self, _: &log::Record<'_>) {}

        fn flush(&self) {}
    }

    let stderr = isolated(|| {
        log::set_logger(&Theirs).unwrap();
        log::set_max_level(log::LevelFilter::Trace);
        logfmt().init().unwrap().set_filter("error").unwrap();
        assert_eq!(log::max_level(), log::LevelFilter::Trace);
    });
    let warning = "level=warn msg=\"another logger already receives the log crate's records\"";
    assert_eq!(timeless(&stderr), [warning]);
}
