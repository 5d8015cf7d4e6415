//! The lines that a controller writes.

use crate::Causes;
use crate::failure::{Brief, Failure};
use logevent::{KRef, Keyed, LogContext, LogEvent};
use std::time::Duration;
use uuid::Uuid;

/// The keys that controller-runtime gives a reconcile, in its order and with its empty values.
#[derive(LogContext)]
#[log(rename_all = "camelCase", keep_empty)]
pub(crate) struct Reconcile<'a> {
    pub controller: &'a str,
    pub controller_group: &'a str,
    pub controller_kind: &'a str,
    pub object: Keyed<'a, KRef<'a>>,
    pub namespace: &'a str,
    pub name: &'a str,
    #[log(rename = "reconcileID", display)]
    pub reconcile_id: Uuid,
}

/// A reconcile starts.
#[derive(LogEvent)]
#[log(level = "debug", message = "Reconciling", target = "logevent_kube::Reconciling")]
pub(crate) struct Reconciling<'a> {
    pub causes: &'a Causes,
}

/// The reconciler returned an error.
#[derive(LogEvent)]
#[log(level = "error", message = "Reconciler error", target = "logevent_kube::ReconcilerError")]
pub(crate) struct ReconcilerError<'a> {
    pub causes: &'a Causes,
    #[log(flatten)]
    pub failure: Failure<'a>,
    #[log(error)]
    pub error: Brief<'a>,
}

/// One object is reconciled again and again.
#[derive(Debug, LogEvent)]
#[log(level = "warn", message = "Reconciling too often")]
#[log(target = "logevent_kube::ReconcilingTooOften")]
pub(crate) struct ReconcilingTooOften {
    pub reconciles: usize,
    pub within: Duration,
    /// Reconciles per second.
    pub rate: f64,
    /// The most frequent first.
    pub causes: Causes,
    /// What keeps changing in the object, if its own updates drive the loop.
    #[log(max = 10)]
    pub paths: Vec<String>,
}

/// A watch failed. It starts again after a backoff.
#[derive(LogEvent)]
#[log(level = "warn", message = "Watch error", target = "logevent_kube::WatchError")]
pub(crate) struct WatchError<'a> {
    pub controller: &'a str,
    pub kind: &'a str,
    #[log(flatten)]
    pub failure: Failure<'a>,
    #[log(error)]
    pub error: Brief<'a>,
}

/// An object was deleted, or a request named one that does not exist.
#[derive(LogEvent)]
#[log(level = "debug", message = "Object is gone", target = "logevent_kube::ObjectGone")]
pub(crate) struct ObjectGone<'a> {
    pub controller: &'a str,
    pub object: Keyed<'a, KRef<'a>>,
    /// How many objects the controller still keeps anything about.
    pub tracked: usize,
}

/// The process got a signal to stop. The messages are kube's.
#[derive(LogEvent)]
#[log(target = "logevent_kube::Shutdown")]
pub(crate) enum Shutdown<'a> {
    #[log(message = "graceful shutdown requested, press ctrl+c again to force shutdown")]
    Graceful { controller: &'a str },
    #[log(message = "forced shutdown requested")]
    Forced { controller: &'a str },
}

/// A signal's handler could not be installed.
#[derive(LogEvent)]
#[log(level = "error", message = "Cannot listen for signals")]
#[log(target = "logevent_kube::CannotListen")]
pub(crate) struct CannotListen<'a> {
    pub controller: &'a str,
    #[log(error)]
    pub error: std::io::Error,
}
