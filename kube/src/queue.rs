//! kube's scheduler, which delays, debounces and merges requests, and a queue of those that are due.

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use hashbrown::HashSet;
use kube::runtime::scheduler::{ScheduleRequest, Scheduler, debounced_scheduler};
use std::collections::VecDeque;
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
    /// Each with the time since which it is due. The scheduler could hold these, but it would tell
    /// neither that nor their number.
    ready: VecDeque<(T, Instant)>,
    in_ready: HashSet<T>,
    /// How many have become ready since this was last taken.
    pub added: u64,
}

impl<T: Eq + Hash + Clone> Queue<T> {
    pub(crate) fn new(debounce: Duration) -> Self {
        let (requests, receiver) = mpsc::unbounded();
        let scheduler = Box::pin(debounced_scheduler(receiver, debounce));
        Self { requests, scheduler, ready: VecDeque::new(), in_ready: HashSet::default(), added: 0 }
    }

    /// Asks for `message` once `wait` is over, unless it is due already.
    pub(crate) fn push(&mut self, cx: &mut Context<'_>, message: T, wait: Duration) {
        if !self.in_ready.contains(&message) {
            let run_at = Instant::now() + wait.min(LONGEST_WAIT);
            _ = self.requests.unbounded_send(ScheduleRequest { message, run_at });
            // The scheduler merges it now, so that a flood of requests for one object takes no room.
            self.advance(cx);
        }
    }

    /// Moves the requests that are due to the ready queue.
    pub(crate) fn advance(&mut self, cx: &mut Context<'_>) {
        while let Poll::Ready(Some(message)) = self.scheduler.poll_next_unpin(cx) {
            self.added += 1;
            self.in_ready.insert(message.clone());
            self.ready.push_back((message, Instant::now()));
        }
    }

    /// How many are due and wait.
    #[cfg(feature = "metrics")]
    pub(crate) fn depth(&self) -> usize {
        self.ready.len()
    }

    /// Takes the first ready message that `can_start`, and gives how long it has waited there.
    pub(crate) fn pop(&mut self, can_start: impl Fn(&T) -> bool) -> Option<(T, Duration)> {
        let first = self.ready.iter().position(|(message, _)| can_start(message))?;
        let (message, since) = self.ready.remove(first)?;
        self.in_ready.remove(&message);
        Some((message, since.elapsed()))
    }
}
