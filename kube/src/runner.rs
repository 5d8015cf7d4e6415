//! Takes requests into the queue, and reconciles out of it.
//!
//! This does the work of kube's `applier`, and `tests/parity.rs` holds it to the same times. That
//! cannot be used itself: it opens a span for each reconcile, which would be a second trace or put
//! its keys on every line, and it polls every running reconcile whenever one of them ends.

use crate::events::WaitingForReconciles;
use crate::input::{Input, Inputs};
use crate::lagging::Lagging;
use crate::opaque::{self, Pacing};
use crate::publish::Publisher;
use crate::queue::Queue;
use crate::related::Audience;
use crate::run::Run;
use crate::tracker::Tracker;
use crate::watch_log::WatchLog;
use crate::{KRefExt, Operation, ShortError};
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt, TryFuture, TryFutureExt};
use hashbrown::HashMap;
use kube::Resource;
use kube::runtime::controller::{Action, Error, RunnerError};
use kube::runtime::reflector::ObjectRef;
use kube::runtime::reflector::store::WriterDropped;
use kube::runtime::watcher;
use logevent::LogEvent;
use std::hash::Hash;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;
use tokio::time::{Instant, Interval, MissedTickBehavior};
use tracing::Span;

/// How many reconciles start before other tasks, such as theirs, get a turn.
const STARTS_PER_TURN: usize = 64;
/// How many objects a waiting shutdown names.
const OBJECTS_SHOWN: usize = 20;

/// An item of kube's controller.
pub(crate) type Item<K, E> = Result<(ObjectRef<K>, Action), Error<E, watcher::Error>>;

/// The queue keeps several copies of each.
type Request<K> = Arc<ObjectRef<K>>;

/// A reconcile whose reconciler has returned.
struct Returned<K: Resource, E> {
    request: Request<K>,
    object: Arc<K>,
    run: Run,
    result: Result<Action, E>,
    duration: Duration,
}

pub(crate) struct Runner<K: Resource<DynamicType: Eq + Hash> + 'static, E> {
    tracker: Tracker<K>,
    watch_log: WatchLog,
    /// Gone once a shutdown has begun.
    inputs: Option<Inputs<K>>,
    forced_shutdown: BoxFuture<'static, ()>,
    lagging: Lagging<K>,
    /// Gone once the store is ready.
    first_list: Option<BoxFuture<'static, Result<(), WriterDropped>>>,
    queue: Queue<Request<K>>,
    concurrency: usize,
    running: FuturesUnordered<BoxFuture<'static, Returned<K, E>>>,
    /// The same reconciles, by their object.
    runs: HashMap<Request<K>, Run>,
    tidying: Interval,
    /// Ends once the publisher is gone and its last Events are sent.
    last_events: Option<BoxFuture<'static, ()>>,
    #[cfg(feature = "metrics")]
    meters: crate::meters::Meters,
    /// The span that the stream was first polled in.
    outer: Span,
}

impl<K: Resource<DynamicType: Eq + Hash> + 'static, E> Runner<K, E> {
    fn cancel_all(&mut self) {
        self.running.clear();
        let mut runs = Vec::from_iter(self.runs.drain().map(|(_, run)| run));
        runs.sort_unstable_by_key(|run| run.start);
        runs.iter().for_each(Run::log_cancelled);
    }
}

impl<K: Resource<DynamicType: Eq + Hash> + 'static, E> Drop for Runner<K, E> {
    fn drop(&mut self) {
        self.cancel_all();
    }
}

impl<K, E> Runner<K, E>
where
    K: Resource<DynamicType: Eq + Hash + Clone> + Clone + Send + Sync + 'static,
    E: std::error::Error + Send + 'static,
{
    pub(crate) fn new(
        mut tracker: Tracker<K>,
        inputs: Inputs<K>,
        forced_shutdown: BoxFuture<'static, ()>,
        pacing: Pacing,
    ) -> Self {
        let store = tracker.store.clone();
        let (recorder, client) = (tracker.settings.recorder.take(), tracker.settings.client.take());
        let (publisher, last_events) = recorder
            .map(|recorder| Publisher::start(&tracker.settings.name, recorder, client))
            .unzip();
        tracker.publisher = publisher.map(Arc::new);
        // The end of a loop is noticed this long after it, at most.
        let period = (tracker.settings.hot_loop.window / 4)
            .clamp(Duration::from_millis(50), Duration::from_secs(5));
        let mut tidying = tokio::time::interval_at(Instant::now() + period, period);
        tidying.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            #[cfg(feature = "metrics")]
            meters: crate::meters::Meters::new(&tracker.settings.name, pacing.concurrency),
            watch_log: WatchLog::new(&tracker.settings.name),
            tracker,
            inputs: Some(inputs),
            forced_shutdown,
            lagging: Lagging::new(store.clone()),
            first_list: Some(async move { store.wait_until_ready().await }.boxed()),
            queue: Queue::new(pacing.debounce),
            concurrency: pacing.concurrency,
            running: FuturesUnordered::new(),
            runs: HashMap::default(),
            tidying,
            last_events,
            outer: Span::current(),
        }
    }

    pub(crate) fn poll_next<F>(
        &mut self,
        cx: &mut Context<'_>,
        reconciler: impl FnMut(Arc<K>) -> F,
        error_policy: impl Fn(Arc<K>, &E) -> Action,
    ) -> Poll<Option<Item<K, E>>>
    where
        F: TryFuture<Ok = Action, Error = E> + Send + 'static,
    {
        if self.forced_shutdown.poll_unpin(cx).is_ready() {
            self.cancel_all();
            return Poll::Ready(None);
        }
        let next = self.step(cx, reconciler, error_policy);
        #[cfg(feature = "metrics")]
        self.meters.update(cx, &mut self.queue, self.runs.values().map(|run| run.start));
        next
    }

    fn step<F>(
        &mut self,
        cx: &mut Context<'_>,
        mut reconciler: impl FnMut(Arc<K>) -> F,
        error_policy: impl Fn(Arc<K>, &E) -> Action,
    ) -> Poll<Option<Item<K, E>>>
    where
        F: TryFuture<Ok = Action, Error = E> + Send + 'static,
    {
        if let Poll::Ready(Some(returned)) = self.running.poll_next_unpin(cx) {
            return Poll::Ready(Some(self.finish(cx, returned, error_policy)));
        }
        if let Err(error) = self.take_inputs(cx).and_then(|()| self.start_due(cx, &mut reconciler))
        {
            return Poll::Ready(Some(Err(error)));
        }
        if self.inputs.is_none() && self.running.is_empty() {
            self.tracker.publisher = None;
            if let Some(last_events) = &mut self.last_events {
                ready!(last_events.poll_unpin(cx));
                self.last_events = None;
            }
            return Poll::Ready(None);
        }
        while self.tidying.poll_tick(cx).is_ready() {
            if self.first_list.is_none() {
                self.tracker.tidy();
            }
        }
        Poll::Pending
    }

    /// Takes in all that is ready, so that a burst of requests makes one reconcile.
    fn take_inputs(&mut self, cx: &mut Context<'_>) -> Result<(), Error<E, watcher::Error>> {
        while let Some(Poll::Ready(next)) = self.inputs.as_mut().map(|it| it.poll_next_unpin(cx)) {
            match next {
                Some(Ok(input)) => self.take(cx, input),
                Some(Err(failure)) => {
                    return Err(Error::QueueError(self.watch_log.failed(failure)));
                }
                None => self.shut_down(),
            }
        }
        for object in self.lagging.caught_up(cx) {
            self.take(cx, Input::Own(object, Some(Operation::List)));
        }
        Ok(())
    }

    fn take(&mut self, cx: &mut Context<'_>, input: Input<K>) {
        let target = match input {
            Input::Own(object, op) => {
                // No reconcile starts before the first list is whole.
                let may_lag = op.is_none() && self.first_list.is_none();
                if may_lag && self.lagging.note(self.tracker.reference(&object), &object) {
                    return;
                }
                let target = self.tracker.updated(&object, op);
                if let Some(run) = self.runs.get(&target) {
                    self.tracker.follow_annotation(&object, &run.span);
                }
                Some(target)
            }
            Input::Request(target, cause) => self.tracker.requested(target, cause),
            Input::Missing(audiences, cause) => {
                for object in self.tracker.store.state() {
                    let own = Audience::named(object.kref().name());
                    if audiences.contains(&own) || audiences.contains(&Audience::EVERYONE) {
                        self.take(
                            cx,
                            Input::Request(self.tracker.reference(&object), cause.clone()),
                        );
                    }
                }
                return;
            }
            Input::Deleted(object) => return self.tracker.forget(object.kref()),
            Input::Listed => return self.tracker.listed(),
            Input::Recovered(outage) => return self.watch_log.recovered(&outage),
        };
        if let Some(target) = target {
            self.queue.push(cx, Arc::new(target), Duration::ZERO);
        }
    }

    fn shut_down(&mut self) {
        self.inputs = None;
        let mut running = Vec::from_iter(&self.runs);
        if !running.is_empty() {
            running.sort_unstable_by_key(|(_, run)| run.start);
            let longest = running.iter().take(OBJECTS_SHOWN);
            let objects = longest.map(|(request, _)| (***request).kref()).collect();
            let controller = &self.tracker.settings.name;
            WaitingForReconciles { controller, running: running.len(), objects }.emit();
        }
    }

    fn start_due<F>(
        &mut self,
        cx: &mut Context<'_>,
        reconciler: &mut impl FnMut(Arc<K>) -> F,
    ) -> Result<(), Error<E, watcher::Error>>
    where
        F: TryFuture<Ok = Action, Error = E> + Send + 'static,
    {
        self.queue.advance(cx);
        if self.inputs.is_none() || !self.is_store_ready(cx)? {
            return Ok(());
        }
        for _ in 0..STARTS_PER_TURN.min(self.concurrency - self.running.len()) {
            let is_free = |request: &Request<K>| !self.runs.contains_key(request);
            let Some((request, _waited)) = self.queue.pop(is_free) else { break };
            let Some(object) = self.tracker.store.get(&request) else {
                self.tracker.forget((*request).kref());
                return Err(Error::ObjectNotFound(Box::new(Arc::unwrap_or_clone(request).erase())));
            };
            let run = self.tracker.begin(&object, &self.outer);
            #[cfg(feature = "metrics")]
            self.meters.started(&run.causes, _waited);
            let work = run.in_scope(|| reconciler(Arc::clone(&object)));
            let task = run.spawn(TryFutureExt::into_future(work));
            let slow_after = self.tracker.settings.slow_after;
            self.runs.insert(Arc::clone(&request), run.clone());
            self.running.push(Box::pin(async move {
                let (result, duration) = run.wait(task, slow_after).await;
                Returned { request, object, run, result, duration }
            }));
            // Nothing has polled that yet, and more may be due.
            cx.waker().wake_by_ref();
        }
        Ok(())
    }

    fn is_store_ready(&mut self, cx: &mut Context<'_>) -> Result<bool, Error<E, watcher::Error>> {
        let Some(first_list) = &mut self.first_list else { return Ok(true) };
        let Poll::Ready(result) = first_list.poll_unpin(cx) else { return Ok(false) };
        self.first_list = None;
        if let Err(dropped) = result {
            self.shut_down();
            return Err(Error::RunnerError(RunnerError::Readiness(dropped)));
        }
        for target in self.tracker.store_is_ready() {
            self.queue.push(cx, Arc::new(target), Duration::ZERO);
        }
        Ok(true)
    }

    /// The error policy runs before the error is logged, since the line says what it chose.
    fn finish(
        &mut self,
        cx: &mut Context<'_>,
        Returned { request, object, run, result, duration }: Returned<K, E>,
        error_policy: impl Fn(Arc<K>, &E) -> Action,
    ) -> Item<K, E> {
        self.runs.remove(&request);
        // A policy that panics must not take the error's line with it.
        let action = panic::catch_unwind(AssertUnwindSafe(|| match &result {
            Ok(action) => action.clone(),
            Err(error) => run.in_scope(|| error_policy(Arc::clone(&object), error)),
        }));
        let requeue_after = action.as_ref().ok().and_then(opaque::requeue_after);
        if let Some(wait) = requeue_after {
            self.queue.push(cx, Arc::clone(&request), wait);
        }
        let error = result.as_ref().err().map(|error| ShortError::new(error));
        #[cfg(feature = "metrics")]
        self.meters.ended(duration, error.is_some(), requeue_after);
        self.tracker.finish(&run, object.kref(), duration, error, requeue_after);

        let action = action.unwrap_or_else(|panic| panic::resume_unwind(panic));
        let request = Arc::unwrap_or_clone(request);
        match result {
            Ok(_) => Ok((request, action)),
            Err(error) => Err(Error::ReconcilerFailed(error, Box::new(request.erase()))),
        }
    }
}
