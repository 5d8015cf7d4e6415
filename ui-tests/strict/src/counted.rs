//! Counters, labels and reasons.

use telemetry::{LogEvent, LogValue};

/// A newtype that leads to nothing but itself.
#[derive(Debug, LogValue)]
#[log(crate = "telemetry")]
pub struct Endless(pub Option<Box<Self>>);

/// A lookup.
#[derive(Debug, LogEvent)]
#[log(crate = "telemetry")]
pub enum Lookup<'a, T> {
    /// It failed.
    #[log(counter = "failed_lookups_total", reason = "LookupFailed")]
    Failed {
        /// Where.
        #[log(label)]
        zone: &'a str,
        /// Why.
        #[log(label)]
        cause: T,
    },
    /// It started.
    #[log(counter = "lookups_total")]
    Started,
    /// It was refused.
    Refused {
        /// As a word.
        #[log(reason)]
        why: &'a str,
        /// As a sentence.
        #[log(note)]
        advice: Option<String>,
    },
    /// It ended.
    Ended,
}
