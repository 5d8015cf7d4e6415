//! Runs a test's body under both of the ways in which a logger can be installed.

use logevent::{Builder, Format, LogContext, LogEvent, Logger, testing};
use logevent_tests::Shared;
use std::process::{Command, Output};
use std::time::{Duration, UNIX_EPOCH};
use tracing::{Dispatch, dispatcher};
use tracing_subscriber::layer::SubscriberExt;

#[derive(LogEvent)]
pub struct Ping;

#[derive(LogContext)]
pub struct Object<'a> {
    pub name: &'a str,
}

#[derive(LogContext)]
pub struct Named<'a> {
    #[log(logger)]
    pub part: &'a str,
}

pub fn logfmt() -> Builder {
    Logger::builder(Format::logfmt())
}

/// A logger on the clock of `capture`, and what it writes.
pub fn built(builder: Builder) -> (Logger, Shared) {
    let (out, time) = (Shared::default(), UNIX_EPOCH + Duration::from_millis(1_767_323_045_678));
    (builder.clock(move || time).writer(out.clone()).build().unwrap(), out)
}

/// Runs `body` under `subscriber`, with `log` records reaching it.
pub fn under(subscriber: impl Into<Dispatch>, body: impl FnOnce()) {
    let dispatch = subscriber.into();
    // This installs the bridge, and makes scoped subscribers safe in parallel tests.
    testing::capture(logfmt(), || ());
    dispatcher::with_default(&dispatch, body);
}

/// What `body` logs, which must be the same from our own subscriber and from a layer.
#[track_caller]
pub fn logged(builder: impl Fn() -> Builder, body: impl Fn()) -> String {
    let (logger, layered) = built(builder());
    under(tracing_subscriber::registry().with(logger.layer()), &body);
    let alone = testing::capture(builder(), &body);
    assert_eq!(
        without_pid(&alone),
        without_pid(&layered.text()),
        "the logger alone (left) and as a layer (right) differ"
    );
    alone
}

#[track_caller]
pub fn logged_as(format: &Format, body: impl Fn()) -> String {
    logged(|| Logger::builder(format.clone()).filter("trace"), body)
}

/// The logfmt lines that `body` logs at `filter`, without their times.
#[track_caller]
pub fn lines_at(filter: &str, body: impl Fn()) -> Vec<String> {
    timeless(&logged(|| logfmt().filter(filter), body))
}

#[track_caller]
pub fn lines(body: impl Fn()) -> Vec<String> {
    lines_at("info", body)
}

#[track_caller]
pub fn timeless(logfmt: &str) -> Vec<String> {
    let rest = |line: &str| Some(line.strip_prefix("time=")?.split_once(' ')?.1.to_owned());
    logfmt.lines().map(|line| rest(line).unwrap_or_else(|| panic!("not logfmt: {line}"))).collect()
}

/// How a caller ends in a format.
pub fn caller_in(format: &str, file: &str, line: u32) -> String {
    if format == "slog" { format!(r#"{file}","line":{line}}}"#) } else { format!("{file}:{line}") }
}

/// Replaces the process id in klog's headers with a constant.
pub fn without_pid(text: &str) -> String {
    text.replace(&format!(" {:>7} ", std::process::id()), "    4321 ")
        .replace("       1 ", "    4321 ")
}

/// Runs `body` on another thread, under this thread's subscriber.
pub fn elsewhere<R: Send>(body: impl FnOnce() -> R + Send) -> R {
    let dispatch = dispatcher::get_default(Dispatch::clone);
    std::thread::scope(|scope| {
        scope.spawn(|| dispatcher::with_default(&dispatch, body)).join().unwrap()
    })
}

/// The standard error of a command that must succeed.
#[track_caller]
pub fn stderr_of(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    let stderr = String::from_utf8(stderr).unwrap();
    assert!(status.success(), "{status}: {stderr}");
    stderr
}
