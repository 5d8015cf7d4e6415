//! Events and a context that nothing calls, names or emits.

#![deny(warnings)]

use logevent::{LogContext, LogEvent};

/// A lease ran out.
#[derive(LogEvent)]
pub struct LeaseExpired {
    holder: String,
}

#[expect(dead_code, reason = "the catalog has to find it all the same")]
mod private {
    #[derive(logevent::LogEvent)]
    enum Election {
        Won,
        Lost,
    }
}

/// A lease is being renewed.
#[derive(LogContext)]
pub struct Renewal {
    lease: String,
}
