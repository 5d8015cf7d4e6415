//! Counts the Events that are lost, and warns of them.

use super::Queued;
use crate::ShortError;
use crate::events::CannotPublish;
use logevent::Throttle;
use std::time::Duration;
use tokio::time::Instant;

/// Why an Event was given up.
#[derive(Clone, Copy)]
pub(super) enum Loss {
    RateLimited,
    QueueFull,
    Refused,
    RetriesExhausted,
    Shutdown,
}

/// The label of each [`Loss`], in its order.
const LABELS: [&str; 5] =
    ["rate_limited", "queue_full", "refused", "retries_exhausted", "shutdown"];

pub(super) struct Losses {
    pub controller: String,
    throttle: Throttle,
    #[cfg(feature = "metrics")]
    counters: [metrics::Counter; LABELS.len()],
}

impl Losses {
    pub(super) fn new(controller: &str) -> Self {
        Self {
            controller: controller.to_owned(),
            throttle: Throttle::new(Duration::from_mins(10)).clock(|| Instant::now().into_std()),
            #[cfg(feature = "metrics")]
            counters: LABELS.map(|reason| crate::meters::lost_events(controller, reason)),
        }
    }

    pub(super) fn count(&self, _loss: Loss, _events: usize) {
        #[cfg(feature = "metrics")]
        self.counters[_loss as usize].increment(_events as u64);
    }

    /// Warns once in ten minutes for each kind of loss and status code.
    pub(super) fn warn(&self, loss: Loss, event: Option<&Queued>, error: ShortError<'_>) {
        let regarding = event.map(|it| &it.regarding);
        let line = CannotPublish {
            controller: &self.controller,
            kind: regarding.and_then(|it| it.kind.as_deref()),
            namespace: regarding.and_then(|it| it.namespace.as_deref()),
            name: regarding.and_then(|it| it.name.as_deref()),
            event_reason: event.map(|it| &*it.event.reason),
            failure: error.failure(),
            error,
        };
        let (label, code) = (LABELS[loss as usize], error.code().unwrap_or(0));
        self.throttle.emit(&format!("{}/events/{label}/{code}", self.controller), &line);
    }

    pub(super) fn lose(&self, loss: Loss, event: &Queued, error: ShortError<'_>) {
        self.count(loss, 1);
        self.warn(loss, Some(event), error);
    }
}
