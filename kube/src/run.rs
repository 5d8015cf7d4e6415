//! One reconcile, from its first line to its last.

use crate::events::{ReconcileCancelled, ReconcileIsSlow, Reconciled, ReconcilerError};
use crate::publish::{SUBJECT, Subject};
use crate::{Causes, Outcome, cause};
use futures::FutureExt;
use kube::runtime::utils::CancelableJoinHandle;
use logevent::LogEvent;
use std::sync::Arc;
use std::time::Duration;
use tokio::runtime::Handle;
use tokio::time::{Instant, timeout};
use tracing::{Instrument, Level, Span};

/// A reconcile's context, causes and start.
#[derive(Clone)]
pub(crate) struct Run {
    pub span: Span,
    pub causes: Arc<Causes>,
    pub start: Instant,
    pub subject: Option<Arc<Subject>>,
}

impl Run {
    pub(crate) fn in_scope<R>(&self, body: impl FnOnce() -> R) -> R {
        let body = || SUBJECT.sync_scope(self.subject.clone(), body);
        self.span.in_scope(|| cause::CURRENT.sync_scope(Arc::clone(&self.causes), body))
    }

    /// Runs `work` as a task of its own, as kube does. The task gives its result and its duration.
    pub(crate) fn spawn<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> CancelableJoinHandle<(T, Duration)> {
        let work = SUBJECT.scope(self.subject.clone(), work);
        let work = cause::CURRENT.scope(Arc::clone(&self.causes), work);
        let start = self.start;
        let timed = work.map(move |result| (result, since(start)));
        CancelableJoinHandle::spawn(timed.instrument(self.span.clone()), &Handle::current())
    }

    /// Waits for `task`, with a warning after `slow_after` and each time its duration has doubled.
    ///
    /// This is not part of the task, so that it also notices a reconciler that blocks its thread.
    pub(crate) async fn wait<F: Future + Unpin>(
        &self,
        mut task: F,
        slow_after: Duration,
    ) -> F::Output {
        let mut patience = slow_after.saturating_sub(self.start.elapsed());
        loop {
            if let Ok(output) = timeout(patience, &mut task).await {
                return output;
            }
            let duration = since(self.start);
            self.span.in_scope(|| ReconcileIsSlow { causes: &self.causes, duration }.emit());
            patience = duration;
        }
    }

    pub(crate) fn log_cancelled(&self) {
        let line = ReconcileCancelled { causes: &self.causes, duration: since(self.start) };
        self.span.in_scope(|| line.emit());
    }
}

/// Writes a reconcile's last line.
pub(crate) fn log_end(outcome: &Outcome<'_>, level: Level) {
    let Outcome { causes, duration, requeue_after, failures, .. } = *outcome;
    match outcome.error {
        None => Reconciled { level, causes, duration, requeue_after }.emit(),
        Some(error) => {
            let (failure, retry_after) = (error.failure(), requeue_after);
            ReconcilerError { level, causes, failure, error, duration, retry_after, failures }
                .emit();
        }
    }
}

/// In whole microseconds, which read better.
fn since(start: Instant) -> Duration {
    let elapsed = start.elapsed();
    Duration::new(elapsed.as_secs(), elapsed.subsec_micros() * 1000)
}
