#![doc = include_str!("../README.md")]

mod annotation;
mod cause;
mod controller;
mod events;
mod failure;
mod input;
mod kref;
mod lagging;
mod ledger;
#[cfg(feature = "metrics")]
mod meters;
mod opaque;
mod outcome;
mod pace;
mod paths;
#[cfg(feature = "prometheus")]
mod prometheus;
mod publish;
mod queue;
mod related;
mod run;
mod runner;
mod settings;
mod signal;
mod tracker;
mod undecodable;
mod watch;
mod watch_log;
pub mod with;

pub use cause::{Cause, Causes, Operation, Via};
pub use controller::Controller;
pub use failure::ShortError;
pub use kref::KRefExt;
pub use logevent::init;
#[cfg(feature = "metrics")]
pub use meters::HISTOGRAM_BUCKETS;
pub use outcome::Outcome;
#[cfg(feature = "prometheus")]
pub use prometheus::{prometheus, serve_metrics};
