//! Logging never crashes the program, and never loses a line without counting it.

mod any_line;
mod any_program;
mod any_writer;
mod buffered;
mod fairness;
mod flushing;
mod hook;
mod limits;
mod locks;
mod memory;
#[cfg(unix)]
mod paths;
mod process;
mod properties;
mod reentry;
mod stress;
mod thread_end;
mod values;
mod writers;

use logevent::{Builder, Format, LogContext, LogEvent, Logger, Overflow, testing};
use logevent_tests::{json_lines, readers};
use std::io::{self, Write};
use tracing_subscriber::layer::SubscriberExt;

#[derive(LogEvent)]
struct Tick {
    n: u64,
}

#[derive(LogContext)]
struct Job<'a> {
    job: &'a str,
}

fn json() -> Builder {
    Logger::builder(Format::json())
}

/// A builder for each kind of sink that loses nothing by itself.
fn both_sinks() -> [Builder; 2] {
    [json(), json().buffered(Overflow::Block)]
}

fn dispatch(logger: &Logger) -> tracing::Dispatch {
    // A capture makes scoped subscribers safe in parallel tests, from then on.
    testing::capture(json(), || ());
    tracing_subscriber::registry().with(logger.layer()).into()
}

/// Runs `body` with a logger on this thread, and flushes it.
fn run(builder: Builder, body: impl FnOnce(&Logger)) -> Logger {
    let logger = builder.build().unwrap();
    tracing::dispatcher::with_default(&dispatch(&logger), || body(&logger));
    _ = logger.flush();
    logger
}

fn ticks(range: std::ops::Range<u64>) {
    range.for_each(|n| Tick { n }.emit());
}

/// The numbers under `key`, from the lines that have it.
#[track_caller]
fn numbers(text: &str, key: &str) -> Vec<u64> {
    json_lines(text).iter().filter_map(|line| line[key].as_u64()).collect()
}

#[track_caller]
fn messages(text: &str) -> Vec<String> {
    json_lines(text).iter().map(|line| line["message"].as_str().unwrap().to_owned()).collect()
}

/// Written, dropped and failed.
fn counts(logger: &Logger) -> [u64; 3] {
    let stats = logger.stats();
    [stats.written, stats.dropped, stats.write_errors]
}

/// A writer made of a closure.
struct WriteWith<F>(F);

fn write_with<F: FnMut(&[u8]) -> io::Result<usize>>(write: F) -> WriteWith<F> {
    WriteWith(write)
}

impl<F: FnMut(&[u8]) -> io::Result<usize>> Write for WriteWith<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.0)(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An event with one field, whose `Display` is a closure.
#[derive(LogEvent)]
struct Shown<'a> {
    before: u8,
    #[log(display)]
    value: &'a dyn std::fmt::Display,
    after: u8,
}

fn show(write: impl Fn(&mut std::fmt::Formatter<'_>) -> std::fmt::Result) {
    Shown { before: 1, value: &std::fmt::from_fn(write), after: 2 }.emit();
}
