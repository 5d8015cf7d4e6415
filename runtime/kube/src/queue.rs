//! kube's scheduler, which delays, debounces and merges requests.

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use kube::runtime::scheduler::{ScheduleRequest, Scheduler, debounced_scheduler};
use std::hash::Hash;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;
use tokio::time::Instant;

/// The scheduler waits no longer than about this, and an `Instant` can overflow.
const LONGEST_WAIT: Duration = Duration::from_hours(24 * 365);

type Requests<T> = UnboundedReceiver<ScheduleRequest<T>>;

pub(crate) struct Queue<T> {
    requests: UnboundedSender<ScheduleRequest<T>>,
    scheduler: Pin<Box<Scheduler<T, Requests<T>>>>,
}

impl<T: Eq + Hash + Clone> Queue<T> {
    pub(crate) fn new(debounce: Duration) -> Self {
        let (requests, receiver) = mpsc::unbounded();
        Self { requests, scheduler: Box::pin(debounced_scheduler(receiver, debounce)) }
    }

    /// Asks for `message` once `wait` is over.
    pub(crate) fn push(&mut self, cx: &mut Context<'_>, message: T, wait: Duration) {
        let run_at = Instant::now() + wait.min(LONGEST_WAIT);
        _ = self.requests.unbounded_send(ScheduleRequest { message, run_at });
        // The scheduler merges it now, so that a flood of requests for one object takes no room.
        _ = self.scheduler.as_mut().hold().poll_next_unpin(cx);
    }

    /// Takes the first message that is due and that `can_start`.
    pub(crate) fn pop(
        &mut self,
        cx: &mut Context<'_>,
        can_start: impl Fn(&T) -> bool + Unpin,
    ) -> Option<T> {
        match self.scheduler.as_mut().hold_unless(can_start).poll_next_unpin(cx) {
            Poll::Ready(message) => message,
            Poll::Pending => None,
        }
    }
}
