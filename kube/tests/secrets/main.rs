//! No Secret reaches any output under default settings.
//!
//! These tests are here for kube's and Kubernetes' real types. What they test is the library's.

mod canary;
mod forms;
mod outputs;
mod sources;

use logevent::{Format, Logger, testing};
use serde_json::Value;

/// The one line that `log` writes.
fn line(log: impl FnOnce()) -> Value {
    let text = testing::capture(Logger::builder(Format::json()), log);
    serde_json::from_str(&text).expect(&text)
}
