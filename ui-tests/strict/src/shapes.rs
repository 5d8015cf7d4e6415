//! Enums with data, unnamed fields, `transparent`, `prefix` and metrics of fields.

use core::time::Duration;
use telemetry::{LogEvent, LogValue};

/// Each kind of variant.
#[derive(Debug, LogValue)]
#[log(crate = "telemetry")]
pub enum Phase<'a, T> {
    /// No data.
    Ready,
    /// Named fields.
    Failed {
        /// A borrowed one.
        why: &'a str,
    },
    /// One unnamed field.
    Waiting(T),
    /// Several.
    Scaling(u8, #[log(skip)] u8),
}

/// Unnamed fields on a line.
#[derive(Debug, LogEvent)]
#[log(crate = "telemetry")]
pub struct Moved<'a, T>(
    #[log(flatten, prefix = "from_")] pub Phase<'a, u8>,
    #[log(rename = "took", histogram = "move_seconds")] pub Duration,
    #[log(rename = "left", gauge = "left")] pub T,
);

/// Events that stand for others.
#[derive(Debug, LogEvent)]
#[log(crate = "telemetry", transparent)]
pub enum Any<'a, E> {
    /// A known one.
    Moved(Moved<'a, u8>),
    /// Any other.
    Other(E),
}
