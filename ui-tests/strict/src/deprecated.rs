//! Deriving for what is deprecated is not a use of it.

use telemetry::{LogContext, LogEvent, LogValue};

/// A type.
#[deprecated]
#[derive(LogEvent, LogContext, LogValue)]
#[log(crate = "telemetry")]
pub struct Retired {
    pods: u32,
}

/// A variant and a field.
#[derive(LogEvent)]
#[log(crate = "telemetry")]
pub enum Renamed {
    /// The variant.
    #[deprecated]
    Old,
    /// Its successor.
    New {
        /// The field.
        #[deprecated]
        machine: String,
    },
}

/// A field's type, which the user has allowed.
#[derive(LogEvent)]
#[log(crate = "telemetry")]
pub struct Holder {
    #[expect(deprecated, reason = "the type is the subject of the test")]
    #[log(flatten)]
    retired: Retired,
}
