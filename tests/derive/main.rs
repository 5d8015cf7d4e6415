//! The derives, seen from the lines that they give.

mod attributes;
mod callers;
mod contexts;
mod emit_macro;
mod error_enums;
mod errors;
mod events;
mod flatten;
mod hex;
mod offering;
mod other_crates;
mod others;
mod prefix;
mod recording;
mod redaction;
mod rendered;
mod serde_view;
mod severity;
mod spelling;
mod subscribers;
mod transparent;
mod unions;
mod values;

use logevent::{Builder, Format, LogEvent, Logger, testing};
use logevent_tests::Shared;
use std::time::{Duration, SystemTime};
use tracing::Subscriber;
use tracing_subscriber::layer::SubscriberExt;

fn json(filter: &str) -> Builder {
    Logger::builder(Format::json()).filter(filter)
}

/// 2025-08-11T11:22:26.753Z
fn fixed_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(1_754_911_346_753)
}

/// Runs `body` under `subscriber`, on this thread alone.
fn under<R>(subscriber: impl Subscriber + Send + Sync, body: impl FnOnce() -> R) -> R {
    // After one capture, tracing no longer caches one thread's interest for all the others.
    testing::capture(json("off"), || {});
    tracing::subscriber::with_default(subscriber, body)
}

/// What `body` logs. It must be the same with the logger alone and with the logger as a layer,
/// since typed values take another road to each.
#[track_caller]
fn logged(builder: impl Fn() -> Builder, body: impl Fn()) -> String {
    let alone = testing::capture(builder().clock(fixed_time), &body);
    let out = Shared::default();
    let logger = builder().clock(fixed_time).writer(out.clone()).build().unwrap();
    under(tracing_subscriber::registry().with(logger.layer()), body);
    let pid = |pid| format!("000 {pid:>7} ");
    assert_eq!(
        out.text().replace(&pid(std::process::id()), &pid(1)),
        alone,
        "as a layer, and alone"
    );
    alone
}

/// The JSON lines that `body` logs under `filter`, without their time.
#[track_caller]
fn lines(filter: &str, body: impl Fn()) -> Vec<String> {
    let text = logged(|| json(filter), body);
    text.lines().map(|line| line.replacen(r#""time":"2025-08-11T11:22:26.753Z","#, "", 1)).collect()
}

/// The fields of the one JSON line that `body` logs under `filter`, as they stand in it.
#[track_caller]
fn fields_at(filter: &str, body: impl Fn()) -> String {
    let [line] = &lines(filter, body)[..] else { panic!("expected exactly one line") };
    let message = serde_json::from_str::<serde_json::Value>(line).unwrap()["message"].to_string();
    let (_, rest) = line.split_once(&format!(r#""message":{message}"#)).unwrap();
    rest.strip_suffix('}').unwrap().trim_start_matches(',').to_owned()
}

/// The fields of `event`, as they stand in its JSON line.
#[track_caller]
fn fields(event: impl LogEvent) -> String {
    fields_at("trace", || event.emit())
}

/// What tracing-subscriber's own text format gives for `body`, without times and colour.
fn stock_text(filter: &str, body: impl FnOnce()) -> String {
    let out = Shared::default();
    let writer = std::sync::Mutex::new(out.clone());
    let builder = tracing_subscriber::fmt().without_time().with_ansi(false);
    under(builder.with_env_filter(filter).with_writer(writer).finish(), body);
    out.text()
}

/// What tracing-subscriber's own JSON format gives for `body`, without times.
fn stock_json(filter: &str, body: impl FnOnce()) -> String {
    let out = Shared::default();
    let writer = std::sync::Mutex::new(out.clone());
    let builder = tracing_subscriber::fmt().json().without_time();
    under(builder.with_env_filter(filter).with_writer(writer).finish(), body);
    out.text()
}
