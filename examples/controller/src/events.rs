//! Everything that the operator logs. `log-contract.json` holds these lines to their shape.

use crate::GreetingStatus;
use logevent::{Diff, KRef, LogEvent};

/// The operator is about to watch.
#[derive(LogEvent)]
#[log(message = "starting", rename_all = "camelCase")]
pub struct Starting<'a> {
    /// Absent when it watches every namespace.
    pub watched_namespace: Option<&'a str>,
}

/// The last reconcile has ended, after a signal to stop.
#[derive(LogEvent)]
pub struct Stopped;

/// A greeting's ConfigMap is up to date.
#[derive(LogEvent)]
#[log(level = "debug", message = "published greeting", rename_all = "camelCase")]
pub struct Published<'a> {
    pub config_map: KRef<'a>,
    pub secret: KRef<'a>,
}

/// A greeting's Secret could not be read.
#[derive(LogEvent)]
#[log(level = "warn", reason = "SecretUnreadable", counter = "greeter_unreadable_secrets_total")]
pub struct SecretUnreadable<'a> {
    #[log(rename = "secretName")]
    pub secret: &'a str,
    /// The HTTP status, if the server answered.
    #[log(label)]
    pub code: Option<u16>,
}

/// A greeting's status is about to be written.
#[derive(LogEvent)]
#[log(reason = "StatusChanged")]
pub struct StatusChanged<'a> {
    #[log(level = "debug")]
    pub diff: Diff<'a, GreetingStatus>,
}
