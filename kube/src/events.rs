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

/// Defines an event whose level the program chooses. A level is part of an event's type, so there
/// is a struct for the usual level, and an enum with the same line at each of the others.
macro_rules! at_any_level {
    (
        #[doc = $doc:tt] #[log(level = $level:tt, message = $message:tt, target = $target:tt)]
        struct $usual:ident<$a:lifetime> { $($(#[$($option:tt)*])* $key:ident: $type:ty,)* }
        enum $others:ident $variants:tt
    ) => {
        #[doc = $doc]
        #[derive(LogEvent)]
        #[log(level = $level, message = $message, target = $target, rename_all = "camelCase")]
        pub(crate) struct $usual<$a> { $($(#[$($option)*])* pub $key: $type,)* }

        at_any_level! {
            $usual $others $a $doc $message $target $variants
            { $($(#[$($option)*])* $key: $type,)* } { $($key),* }
        }
    };
    (
        $usual:ident $others:ident $a:lifetime $doc:tt $message:tt $target:tt
        { $($variant:ident($level:pat, $name:tt),)* } $fields:tt $keys:tt
    ) => {
        #[derive(LogEvent)]
        #[log(message = $message, rename_all = "camelCase")]
        enum $others<$a> {
            $(#[doc = $doc] #[log(level = $name, target = $target)] $variant $fields,)*
        }

        impl $usual<'_> {
            pub(crate) fn emit_at(self, level: Level) {
                let Self $keys = self;
                match level {
                    $($level => $others::$variant $keys.emit(),)*
                    _ => Self $keys.emit(),
                }
            }
        }
    };
}

at_any_level! {
    /// The reconciler succeeded.
    #[log(level = "debug", message = "Reconciled", target = "logevent_kube::Reconciled")]
    struct Reconciled<'a> {
        causes: &'a Causes,
        duration: Duration,
        requeue_after: Option<Duration>,
    }
    enum ReconciledAt {
        Trace(Level::TRACE, "trace"),
        Info(Level::INFO, "info"),
        Warn(Level::WARN, "warn"),
        Error(Level::ERROR, "error"),
    }
}

at_any_level! {
    /// The reconciler returned an error.
    #[log(level = "error", message = "Reconciler error", target = "logevent_kube::ReconcilerError")]
    struct ReconcilerError<'a> {
        causes: &'a Causes,
        #[log(flatten)]
        failure: Failure<'a>,
        #[log(error)]
        error: ShortError<'a>,
        duration: Duration,
        retry_after: Option<Duration>,
        /// How many reconciles of the object have failed in a row.
        failures: u32,
    }
    enum ReconcilerErrorAt {
        Trace(Level::TRACE, "trace"),
        Debug(Level::DEBUG, "debug"),
        Info(Level::INFO, "info"),
        Warn(Level::WARN, "warn"),
    }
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
