//! What a logger says about itself. These lines ignore the filter.

use crate::LogEvent;

/// `RUST_LOG` has parts that this logger cannot use, perhaps because they are for another program.
#[derive(LogEvent)]
#[log(level = "warn", message = "parts of RUST_LOG were skipped", target = "logevent::filter")]
pub(crate) struct DirectivesSkipped {
    /// Each part, and why it was skipped.
    pub(crate) directives: String,
}

/// A directive of the filter does not cover a crate that it seems to be meant for.
#[derive(LogEvent)]
#[log(level = "warn", message = "a filter directive misses a crate", target = "logevent::filter")]
pub(crate) struct DirectiveMissed {
    /// The directive.
    pub(crate) directive: String,
    /// The crate that it does not cover.
    pub(crate) missed: String,
    /// The directive that does.
    pub(crate) suggestion: String,
}

/// A context held more lines than it had room for, so the oldest are missing from those that follow.
#[derive(LogEvent)]
#[log(level = "warn", message = "held lines were dropped", target = "logevent::held")]
pub(crate) struct HeldLinesDropped {
    /// How many.
    pub(crate) dropped: u64,
}
