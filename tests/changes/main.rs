//! Diffs, hot loops, repeats, and errors that carry fields.

mod bounds;
mod catalog;
mod change_monitor;
mod diff;
mod diff_applying;
mod diff_properties;
mod diff_rules;
mod diff_text;
mod hot_loop;
mod secrets;
mod throttle;
mod with_fields;

use logevent::{Diff, Format, LogEvent, Logger, testing};
use logevent_tests::{Shared, json_lines};
use serde::Serialize;
use serde_json::Value;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tracing::Dispatch;
use tracing_subscriber::layer::SubscriberExt;

#[derive(LogEvent)]
struct Changed<'a, T: Serialize + ?Sized> {
    diff: &'a Diff<'a, T>,
}

#[derive(LogEvent)]
struct Counted {
    n: u32,
}

#[derive(LogEvent)]
#[log(level = "debug")]
struct Whispered;

/// A clock that moves only when it is told to.
#[derive(Clone)]
struct FakeClock(Arc<Mutex<Instant>>);

impl FakeClock {
    fn new() -> Self {
        Self(Arc::new(Mutex::new(Instant::now())))
    }

    fn advance(&self, by: Duration) {
        *self.0.lock().unwrap() += by;
    }

    fn reader(&self) -> impl Fn() -> Instant + Send + Sync + 'static {
        let clock = self.clone();
        move || *clock.0.lock().unwrap()
    }
}

fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn json_at(filter: &str, body: impl FnOnce()) -> Vec<Value> {
    json_lines(&testing::capture(Logger::builder(Format::json()).filter(filter), body))
}

/// Each line in logfmt, without its time.
fn lines_at(filter: &str, body: impl FnOnce()) -> Vec<String> {
    let text = testing::capture(Logger::builder(Format::logfmt()).filter(filter), body);
    text.lines().map(|line| line.split_once(' ').unwrap().1.to_owned()).collect()
}

fn lines(body: impl FnOnce()) -> Vec<String> {
    lines_at("info", body)
}

/// The diff as JSON, which is null if it was left out.
fn rendered<T: Serialize + ?Sized>(diff: &Diff<'_, T>) -> Value {
    json_at("info", || Changed { diff }.emit())[0]["diff"].take()
}

/// Runs `body` under a subscriber made of layers.
fn under(subscriber: impl Into<Dispatch>, body: impl FnOnce()) {
    // With a second dispatcher alive, parallel tests cannot disable this one's callsites.
    lines(|| tracing::dispatcher::with_default(&subscriber.into(), body));
}

/// What eight threads log when each runs `body` under one logger.
fn json_from_threads(body: impl Fn() + Sync, then: impl FnOnce()) -> Vec<Value> {
    json_at("info", || {
        let dispatch = tracing::dispatcher::get_default(Dispatch::clone);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| tracing::dispatcher::with_default(&dispatch, &body));
            }
        });
        then();
    })
}

/// What is logged under a filter that decides event by event: only inside a span named `loud`.
fn json_only_when_loud(body: impl FnOnce()) -> Vec<Value> {
    let out = Shared::default();
    let logger = Logger::builder(Format::json()).writer(out.clone()).build().unwrap();
    let filter = tracing_subscriber::EnvFilter::new("off,[loud]=info");
    under(tracing_subscriber::registry().with(logger.layer()).with(filter), body);
    json_lines(&out.text())
}

fn loudly(body: impl FnOnce()) {
    tracing::info_span!("loud").in_scope(body);
}
