//! Every option, so that lints see all the code that the derives can write.

// An `allow` in generated code would be an error under this.
#![forbid(deprecated, unused_variables)]

use std::collections::BTreeMap;
use std::error::Error;
use telemetry::{KRef, LogContext, LogEvent, LogValue};

/// An event.
#[derive(LogEvent)]
#[log(crate = "telemetry", v = 2, message = "launched", target = "fleet", keep_empty)]
#[log(rename_all = "kebab-case")]
pub struct Launched<'a, T> {
    /// A comment
    /// of two lines.
    #[log(rename = "NodeClaim")]
    claim: KRef<'a>,
    #[log(skip)]
    attempts: u32,
    #[log(redact)]
    token: &'a str,
    #[log(display)]
    shown: Option<T>,
    #[log(debug, level = "trace")]
    debugged: (u8, u8),
    #[log(serde)]
    labels: BTreeMap<String, String>,
    #[log(with = str::len)]
    user_data: &'a str,
    #[log(max = 3)]
    pods: &'a [String],
    #[log(flatten, level = "trace", keep_empty)]
    offering: Option<Offering<'a>>,
    #[log(error)]
    error: Box<dyn Error + Send + Sync>,
}

/// Several events.
#[derive(LogEvent)]
#[log(crate = "telemetry")]
pub enum Lifecycle {
    /// With no fields.
    Started,
    /// With one.
    #[log(level = "error")]
    Stopped {
        /// Why.
        #[log(error, display)]
        reason: String,
    },
}

/// No event at all.
#[derive(LogEvent)]
#[log(crate = "telemetry")]
pub enum Never {}

/// A context.
#[derive(LogContext)]
#[log(crate = "telemetry")]
pub struct Reconcile<'a> {
    #[log(logger)]
    controller: &'a str,
    #[log(with = Self::length)]
    name: &'a str,
}

impl Reconcile<'_> {
    const fn length(name: &str) -> usize {
        name.len()
    }
}

/// An object.
#[derive(LogValue)]
#[log(crate = "telemetry")]
pub struct Offering<'a> {
    zone: Zone<'a>,
    capacity: Capacity,
    fallback: Option<Box<Self>>,
}

/// A newtype.
#[derive(LogValue)]
#[log(crate = "telemetry")]
pub struct Zone<'a>(&'a str);

/// Names.
#[derive(LogValue)]
#[log(crate = "telemetry", rename_all = "kebab-case")]
pub enum Capacity {
    /// Cased.
    OnDemand,
    /// Renamed.
    #[log(rename = "spot")]
    Preemptible,
}

/// Logs in each way.
pub fn log(context: &Reconcile<'_>) {
    let _entered = context.span().entered();
    Lifecycle::Started.emit();
    telemetry::emit!(Lifecycle::Stopped { reason: String::new() });
}
