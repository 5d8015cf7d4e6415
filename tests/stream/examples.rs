//! What the examples print.

use crate::harness::stderr_of;
use crate::readers::{Pairs, count, get, keys, message, records};
use logevent_tests::FORMATS;
use std::collections::BTreeSet;
use std::process::Command;

fn example(path: &str) -> Command {
    let mut command = Command::new(path);
    for name in ["LOG_LEVEL", "LOG_FORMAT", "LOG_OUTPUT_PATHS", "RUST_LOG"] {
        command.env_remove(name);
    }
    command
}

fn scheduler() -> Command {
    example(env!("CARGO_BIN_EXE_example-scheduler"))
}

fn startup() -> Command {
    example(env!("CARGO_BIN_EXE_example-startup"))
}

#[test]
fn the_scheduler_writes_klog() {
    let text = stderr_of(scheduler().arg("--v=5"));
    assert_eq!(count("klog", &text), 14);
    let headless = |line: &str| format!("{} {}\n", &line[..1], line.split_once("] ").unwrap().1);
    insta::assert_snapshot!(text.lines().map(headless).collect::<String>());
}

#[test]
fn each_verbosity_adds_to_the_schedulers_day() {
    let lines_at = |v| count("klog", &stderr_of(scheduler().arg(format!("--v={v}"))));
    assert_eq!(count("klog", &stderr_of(&mut scheduler())), 3);
    assert_eq!([0, 1, 2, 3, 4, 5].map(lines_at), [3, 4, 5, 8, 12, 14]);
}

#[test]
fn a_flag_chooses_the_schedulers_format_over_the_variable() {
    for format in FORMATS {
        let text =
            stderr_of(scheduler().env("LOG_FORMAT", "logrus").args(["--log-format", format]));
        assert_eq!(count(format, &text), 3, "{text}");
        assert_eq!(text.starts_with("time=\""), format == "logrus", "{text}");
    }
}

#[test]
fn startup_writes_controller_runtimes_lines() {
    let text = stderr_of(&mut startup());
    let times = records("zap", &text).into_iter().map(|it| get(&it, "ts").unwrap().to_owned());
    insta::assert_snapshot!(times.fold(text.clone(), |text, time| text.replace(&time, "…")));
}

#[test]
fn startups_log_records_are_in_the_format_of_the_rest() {
    for format in FORMATS {
        let text = stderr_of(startup().env("LOG_FORMAT", format));
        assert_eq!(
            (count(format, &text), text.matches("leaderelection").count()),
            (12, 2),
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs real logs in the directory that LOGEVENT_CORPUS names"]
fn startup_has_every_shape_of_a_real_corpus() {
    let corpus = std::path::PathBuf::from(std::env::var_os("LOGEVENT_CORPUS").unwrap());
    let real = std::fs::read_to_string(corpus.join("controller-runtime.jsonl")).unwrap();
    // The real program's `fallback` lines are the fault that the example does not have.
    let shapes = |text: &str| -> BTreeSet<String> {
        let shape = |it: &Pairs| {
            let message = if get(it, "controller").is_some() { message(it) } else { "" };
            format!("{message} {:?}", keys(it))
        };
        let records = records("zap", text);
        records.iter().filter(|it| get(it, "logger") != Some("fallback")).map(shape).collect()
    };
    assert_eq!(shapes(&stderr_of(&mut startup())), shapes(&real));
}
