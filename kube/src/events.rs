//! The lines that a controller writes.

use crate::failure::Failure;
use crate::{Causes, ShortError};
use logevent::__private::kube::detector::Burst;
use logevent::{KRef, Keyed, LogContext, LogEvent};
use std::time::Duration;
use tracing::Level;
use uuid::Uuid;

/// The keys that controller-runtime gives a reconcile, in its order and with its empty values.
#[derive(LogContext)]
#[log(rename_all = "camelCase", keep_empty, hold)]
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

/// The reconciler succeeded.
#[derive(LogEvent)]
#[log(message = "Reconciled", target = "logevent_kube::Reconciled", rename_all = "camelCase")]
pub(crate) struct Reconciled<'a> {
    #[log(severity)]
    pub level: Level,
    pub causes: &'a Causes,
    pub duration: Duration,
    pub requeue_after: Option<Duration>,
}

/// The reconciler returned an error.
#[derive(LogEvent)]
#[log(message = "Reconciler error", target = "logevent_kube::ReconcilerError")]
#[log(rename_all = "camelCase")]
pub(crate) struct ReconcilerError<'a> {
    #[log(severity)]
    pub level: Level,
    pub causes: &'a Causes,
    #[log(flatten)]
    pub failure: Failure<'a>,
    #[log(error)]
    pub error: ShortError<'a>,
    pub duration: Duration,
    pub retry_after: Option<Duration>,
    /// How many reconciles of the object have failed in a row.
    pub failures: u32,
}

/// The controller stopped before it saw the end of a reconcile.
#[derive(LogEvent)]
#[log(level = "warn", message = "Reconcile cancelled")]
#[log(target = "logevent_kube::ReconcileCancelled")]
pub(crate) struct ReconcileCancelled<'a> {
    pub causes: &'a Causes,
    /// How long it had run.
    pub duration: Duration,
}

/// A reconcile is still running after a long time.
#[derive(LogEvent)]
#[log(level = "warn", message = "Reconcile is slow", target = "logevent_kube::ReconcileIsSlow")]
pub(crate) struct ReconcileIsSlow<'a> {
    pub causes: &'a Causes,
    /// How long it has run so far.
    pub duration: Duration,
}

/// The annotation that sets an object's level has a value that is none, and is ignored.
#[derive(LogEvent)]
#[log(level = "warn", message = "Unknown log level in annotation")]
#[log(target = "logevent_kube::BadLevelAnnotation")]
pub(crate) struct BadLevelAnnotation<'a> {
    /// Its key.
    pub annotation: &'a str,
    pub expected: &'a str,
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

/// An object that was reconciled too often has calmed down, or is gone.
#[derive(LogEvent)]
#[log(message = "Hot loop ended", target = "logevent_kube::HotLoopEnded")]
pub(crate) struct HotLoopEnded<'a> {
    controller: &'a str,
    object: Keyed<'a, KRef<'a>>,
    namespace: Option<&'a str>,
    name: &'a str,
    /// How many the whole loop had.
    reconciles: usize,
    /// From the first of them to the last.
    within: Duration,
}

impl<'a> HotLoopEnded<'a> {
    pub(crate) fn new(controller: &'a str, kind: &'a str, object: KRef<'a>, whole: Burst) -> Self {
        Self {
            controller,
            object: Keyed::new(kind, object),
            namespace: object.namespace(),
            name: object.name(),
            reconciles: whole.events,
            within: whole.within,
        }
    }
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
    pub error: ShortError<'a>,
}

/// A watch that had failed has delivered again.
#[derive(LogEvent)]
#[log(message = "Watch recovered", target = "logevent_kube::WatchRecovered")]
pub(crate) struct WatchRecovered<'a> {
    pub controller: &'a str,
    pub kind: &'a str,
    /// How many it had in a row.
    pub errors: u64,
    /// From the first of them to the last.
    pub within: Duration,
}

/// An object does not fit its Rust type. While it exists, no list of its kind succeeds.
#[derive(LogEvent)]
#[log(level = "error", message = "Cannot decode object", target = "logevent_kube::CannotDecode")]
pub(crate) struct CannotDecode<'a> {
    pub controller: &'a str,
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    /// The field that does not fit.
    pub path: &'a str,
    #[log(error, display)]
    pub error: &'a str,
}

/// A Kubernetes Event is lost. Its line in the log is not.
#[derive(LogEvent)]
#[log(level = "warn", message = "Cannot publish Event", target = "logevent_kube::CannotPublish")]
#[log(rename_all = "camelCase")]
pub(crate) struct CannotPublish<'a> {
    pub controller: &'a str,
    pub kind: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
    pub event_reason: Option<&'a str>,
    #[log(flatten)]
    pub failure: Failure<'a>,
    #[log(error)]
    pub error: ShortError<'a>,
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

/// A graceful shutdown has begun while reconciles are running.
#[derive(LogEvent)]
#[log(message = "Waiting for reconciles to end", target = "logevent_kube::WaitingForReconciles")]
pub(crate) struct WaitingForReconciles<'a> {
    pub controller: &'a str,
    /// How many there are.
    pub running: usize,
    /// The objects of those that have run longest.
    pub objects: Vec<KRef<'a>>,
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
