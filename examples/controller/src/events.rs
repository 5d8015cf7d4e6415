//! Everything that the operator logs. `log-contract.json` holds these lines to their shape.

use crate::GreetingStatus;
use k8s_openapi::api::core::v1::ConfigMap;
use logevent::{Diff, KRef, LogEvent, LogValue};
use std::time::Duration;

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

/// A greeting's ConfigMap was out of date, and has been written.
#[derive(LogEvent)]
#[log(message = "wrote ConfigMap")]
pub struct ConfigMapWritten<'a> {
    pub change: Change<'a>,
    /// How long it took to write a ConfigMap.
    #[log(histogram = "greeter_write_seconds")]
    pub took: Duration,
}

#[derive(LogValue)]
pub enum Change<'a> {
    Created,
    Updated { diff: &'a Diff<'a, ConfigMap> },
}

/// Why a reconcile failed. The error policy emits it, so that `kubectl events` says so too.
#[derive(Debug, thiserror::Error, LogEvent)]
#[log(level = "warn")]
pub enum Failure {
    /// A greeting's Secret could not be read.
    #[error("cannot read the Secret")]
    #[log(reason = "SecretUnreadable", counter = "greeter_unreadable_secrets_total")]
    SecretUnreadable {
        #[log(rename = "secretName")]
        secret: String,
        /// The HTTP status, if the server answered.
        #[log(label)]
        code: Option<u16>,
        #[log(skip)]
        source: kube::Error,
    },
    /// A greeting's ConfigMap could not be read or written.
    #[error("cannot write the ConfigMap")]
    #[log(reason = "PublishFailed")]
    PublishFailed(#[source] kube::Error),
    /// A greeting's status could not be written.
    #[error("cannot write the status")]
    #[log(reason = "StatusWriteFailed")]
    StatusWriteFailed(#[source] kube::Error),
}

/// A greeting's status is about to be written.
#[derive(LogEvent)]
#[log(reason = "StatusChanged")]
pub struct StatusChanged<'a> {
    #[log(level = "debug")]
    pub diff: Diff<'a, GreetingStatus>,
}
