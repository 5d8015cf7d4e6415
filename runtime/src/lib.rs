//! Typed, allocation-free structured logs for Kubernetes controllers, native to `tracing`.
//!
//! A log line is an API: people grep it, parse it and alert on it. Here each line is a Rust type,
//! so the compiler fixes its keys and their order.
//!
//! ```
//! use logevent::{Format, LogEvent, Logger};
//! use std::time::Duration;
//!
//! #[derive(LogEvent)]
//! #[log(message = "removing offering from offerings", rename_all = "kebab-case")]
//! struct OfferingUnavailable<'a> {
//!     instance_type: &'a str,
//!     ttl: Duration,
//!     fleet_id: Option<&'a str>,
//! }
//!
//! let _guard = Logger::builder(Format::karpenter()).name("controller").init()?;
//! let ttl = Duration::from_secs(180);
//! OfferingUnavailable { instance_type: "r6a.32xlarge", ttl, fleet_id: None }.emit();
//! # Ok::<(), logevent::Error>(())
//! ```
//!
//! ```text
//! {"level":"INFO","time":"2025-08-11T11:22:26.753Z","logger":"controller","message":"removing offering from offerings","instance-type":"r6a.32xlarge","ttl":"3m0s"}
//! ```
//!
//! # Where to look
//!
//! The [`manual`] starts with a [tutorial](manual::tutorial).
//!
//! | To | See | Feature |
//! |---|---|---|
//! | Define lines, contexts and values | [`LogEvent`](macro@LogEvent), [`LogContext`](macro@LogContext), [`LogValue`](macro@LogValue) | |
//! | Log a line without a type | [`info!`], [`warn!`] and the like | |
//! | Attach fields to an error | [`WithFields`] | |
//! | Write lines | [`init`], [`Logger`], [`Format`] | `logger` |
//! | Debug one object, or see the steps before a failure | [`Builder::filter`], [`Builder::hold`] | `logger` |
//! | Put trace ids on lines | [`Builder::trace_ids`] | `opentelemetry_0_33` |
//! | Take in the `log` crate's records | [`Builder::init`] | `log` |
//! | Use serde | `#[log(serde)]`, [`LogEvent::as_serialize`] | `serde` |
//! | Log uuid's and jiff's types | [`LogValue`](trait@LogValue) | `uuid`, `jiff`, `jiff_0_2` |
//! | Make metrics of events | `#[log(counter = "name")]`, `histogram`, `gauge` | `metrics` |
//! | Take settings from flags | [`Options`] | `clap` |
//! | Test events and lines | [`testing::record`], [`testing::capture`] | `testing` |
//! | Keep lines the same between releases | [`assert_contract`], [`Catalog`] | `catalog` |
//! | Say what changed, and say it once | [`Diff`], [`HotLoop`], [`ChangeMonitor`], [`Throttle`] | `controller` |
//! | Read lines back | [`read`], [`FromLine`](macro@FromLine) | `read` |
//!
//! `clap`, `metrics`, `read`, `opentelemetry_0_33`, `uuid` and jiff's are off by default. A library
//! that only defines events needs none.

#![cfg_attr(docsrs, feature(doc_cfg))]
// Much of the shared core serves only the optional features, and the full build checks it.
#![cfg_attr(
    not(all(feature = "catalog", feature = "controller", feature = "log", feature = "testing")),
    allow(dead_code, unused_imports, rustdoc::broken_intra_doc_links)
)]

// The crate's own events use its derives, which name it.
extern crate self as logevent;

mod event;
#[cfg(any(feature = "logger", feature = "serde"))]
mod sorting;
mod text;
mod value;

#[cfg(feature = "catalog")]
pub mod catalog;
#[cfg(feature = "controller")]
mod changes;
#[cfg(feature = "catalog")]
mod contract;
#[cfg(feature = "logger")]
mod error;
#[cfg(feature = "logger")]
mod filter;
#[cfg(feature = "logger")]
mod format;
#[cfg(feature = "logger")]
mod logger;
// The workspace's tests run its examples, since they need more crates than this one has.
#[cfg(all(doc, not(doctest)))]
pub mod manual;
#[cfg(feature = "metrics")]
mod metric;
#[cfg(feature = "read")]
pub mod read;
#[cfg(feature = "logger")]
mod sink;
#[cfg(feature = "logger")]
mod span;
#[cfg(feature = "testing")]
pub mod testing;
#[cfg(feature = "logger")]
mod warnings;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use event::context::LogContext;
pub use event::emit::LogEvent;
pub use logevent_macros::{LogContext, LogEvent, LogValue};
pub use value::walk::{ObjectWriter, ValueWriter};
pub use value::with_fields::{ErrorWithFields, WithFields};
pub use value::{KRef, Keyed, LogValue, Shape};

#[cfg(feature = "controller")]
pub use changes::{ChangeMonitor, Diff, HotLoop, Throttle};
#[cfg(feature = "catalog")]
pub use contract::{Catalog, check::assert_contract};
#[cfg(feature = "serde")]
pub use event::serde_view::SerializeEvent;
#[cfg(feature = "read")]
pub use read::FromLine;

#[cfg(feature = "logger")]
pub use {
    error::{Error, ErrorKind},
    format::{Format, LevelCase},
    logger::pipeline::{LoggedField, Rewrite, TraceIds},
    logger::subscriber::set_span_level,
    logger::{Builder, Guard, Logger, Options, init},
    sink::{Overflow, Stats},
    text::{duration::DurationStyle, time::TimeLayout},
};

/// Settings under which a property test runs the same cases every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
