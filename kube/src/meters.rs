//! A controller's metrics, under controller-runtime's names and labels.

use crate::queue::Queue;
use crate::{Cause, Causes, Via};
use metrics::{Counter, Gauge, Histogram, Label, SharedString};
use std::hash::Hash;
use std::sync::Arc;
use std::task::Context;
use std::time::Duration;
use tokio::time::{Instant, Interval, MissedTickBehavior};

const RECONCILES: &str = "controller_runtime_reconcile_total";
const RECONCILE_TIME: &str = "controller_runtime_reconcile_time_seconds";
const QUEUE_TIME: &str = "workqueue_queue_duration_seconds";
const WORK_TIME: &str = "workqueue_work_duration_seconds";
const BY_CAUSE: &str = "logevent_reconciles_by_cause_total";

const POWERS_OF_TEN: &[f64] =
    &[1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0];

/// The name of each of a controller's histograms, and the buckets that controller-runtime gives it.
///
/// In the `metrics` crate the exporter chooses the buckets, so hand these to yours. The feature
/// `prometheus` does that for Prometheus's.
#[rustfmt::skip]
pub const HISTOGRAM_BUCKETS: &[(&str, &[f64])] = &[
    (RECONCILE_TIME, &[
        0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8,
        0.9, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0,
        15.0, 20.0, 25.0, 30.0, 40.0, 50.0, 60.0,
    ]),
    (QUEUE_TIME, POWERS_OF_TEN),
    (WORK_TIME, POWERS_OF_TEN),
];

/// How often the metrics that change with time alone are brought up to date.
const REFRESH: Duration = Duration::from_millis(500);

pub(crate) struct Meters {
    controller: Label,
    successes: Counter,
    requeues: Counter,
    later_requeues: Counter,
    failures: Counter,
    errors: Counter,
    terminal_errors: Counter,
    reconcile_time: Histogram,
    /// Those of the causes that have come up, of which the program's watches and triggers allow few.
    by_cause: Vec<(Cause, Counter)>,
    active_workers: Share,
    depth: Share,
    adds: Counter,
    retries: Counter,
    queue_time: Histogram,
    work_time: Histogram,
    unfinished_work: Gauge,
    longest_running: Gauge,
    lost_lines: [Counter; 2],
    refresh: Interval,
}

/// One controller's part of a gauge, since two may have one name. It ends with the controller.
struct Share(Gauge, f64);

impl Share {
    fn set(&mut self, value: usize) {
        let change = value as f64 - std::mem::replace(&mut self.1, value as f64);
        if change != 0.0 {
            self.0.increment(change);
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set(0);
    }
}

fn counter(name: &'static str, labels: &[Label], help: &'static str) -> Counter {
    metrics::describe_counter!(name, help);
    metrics::counter!(name, labels.to_vec())
}

fn gauge(name: &'static str, labels: &[Label], help: &'static str) -> Gauge {
    metrics::describe_gauge!(name, help);
    metrics::gauge!(name, labels.to_vec())
}

fn histogram(name: &'static str, labels: &[Label], help: &'static str) -> Histogram {
    metrics::describe_histogram!(name, help);
    metrics::histogram!(name, labels.to_vec())
}

pub(crate) fn lost_events(controller: &str, reason: &'static str) -> Counter {
    let labels = [Label::new("controller", controller.to_owned()), Label::new("reason", reason)];
    counter("logevent_lost_events_total", &labels, "Kubernetes Events that were given up.")
}

impl Meters {
    /// Registers every series that is known by now, so that each starts at zero.
    pub(crate) fn new(name: &str, concurrency: usize) -> Self {
        logevent::__private::kube::start_metrics();
        let name = SharedString::from(Arc::<str>::from(name));
        let controller = Label::new("controller", name.clone());
        let queue = &[controller.clone(), Label::new("name", name)];
        let own = &queue[..1];
        let result = |result: &'static str| {
            let labels = [controller.clone(), Label::new("result", result)];
            counter(RECONCILES, &labels, "Reconciles that have ended, by their result.")
        };
        let lost = |reason: &'static str| {
            let help = "Log lines that were given up, or that an output failed on.";
            counter("logevent_lost_lines_total", &[Label::new("reason", reason)], help)
        };
        let help = "How many reconciles may run at once.";
        let workers = gauge("controller_runtime_max_concurrent_reconciles", own, help);
        workers.set(if concurrency == usize::MAX { f64::INFINITY } else { concurrency as f64 });
        let mut refresh = tokio::time::interval(REFRESH);
        refresh.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            successes: result("success"),
            requeues: result("requeue"),
            later_requeues: result("requeue_after"),
            failures: result("error"),
            errors: counter(
                "controller_runtime_reconcile_errors_total",
                own,
                "Reconciles that failed.",
            ),
            terminal_errors: counter(
                "controller_runtime_terminal_reconcile_errors_total",
                own,
                "Reconciles that failed and are not tried again.",
            ),
            reconcile_time: histogram(RECONCILE_TIME, own, "How long a reconcile took."),
            by_cause: Vec::new(),
            active_workers: Share(
                gauge("controller_runtime_active_workers", own, "Reconciles that are running."),
                0.0,
            ),
            depth: Share(gauge("workqueue_depth", queue, "Objects that are due and wait."), 0.0),
            adds: counter("workqueue_adds_total", queue, "How often an object became due."),
            retries: counter("workqueue_retries_total", queue, "Requeues and retries asked for."),
            queue_time: histogram(QUEUE_TIME, queue, "How long an object waited once it was due."),
            work_time: histogram(WORK_TIME, queue, "How long a reconcile took."),
            unfinished_work: gauge(
                "workqueue_unfinished_work_seconds",
                queue,
                "How long the running reconciles have run, together.",
            ),
            longest_running: gauge(
                "workqueue_longest_running_processor_seconds",
                queue,
                "How long the oldest running reconcile has run.",
            ),
            lost_lines: ["dropped", "write_error"].map(lost),
            refresh,
            controller,
        }
    }

    pub(crate) fn started(&mut self, causes: &Causes, waited: Duration) {
        self.queue_time.record(waited);
        for (index, cause) in causes.iter().enumerate() {
            if !causes.iter().take(index).any(|earlier| is_alike(earlier, cause)) {
                self.of_cause(cause).increment(1);
            }
        }
    }

    fn of_cause(&mut self, cause: &Cause) -> &Counter {
        let found = self.by_cause.iter().position(|(known, _)| is_alike(known, cause));
        let index = found.unwrap_or_else(|| {
            let labels = [
                self.controller.clone(),
                Label::new("via", via(cause)),
                Label::new("source", source(cause).to_owned()),
            ];
            let help = "Reconciles that have started, under each of their causes.";
            self.by_cause.push((cause.clone(), counter(BY_CAUSE, &labels, help)));
            self.by_cause.len() - 1
        });
        &self.by_cause[index].1
    }

    pub(crate) fn ended(&self, took: Duration, has_failed: bool, requeue_after: Option<Duration>) {
        self.reconcile_time.record(took);
        self.work_time.record(took);
        let result = match requeue_after {
            _ if has_failed => &self.failures,
            None => &self.successes,
            Some(Duration::ZERO) => &self.requeues,
            Some(_) => &self.later_requeues,
        };
        result.increment(1);
        self.errors.increment(has_failed.into());
        self.terminal_errors.increment((has_failed && requeue_after.is_none()).into());
        self.retries.increment(requeue_after.is_some().into());
    }

    /// Notes how things stand in the queue, and the `starts` of the running reconciles.
    pub(crate) fn update<T: Eq + Hash + Clone>(
        &mut self,
        cx: &mut Context<'_>,
        queue: &mut Queue<T>,
        starts: impl ExactSizeIterator<Item = Instant> + Clone,
    ) {
        self.adds.increment(std::mem::take(&mut queue.added));
        self.depth.set(queue.depth());
        self.active_workers.set(starts.len());
        while self.refresh.poll_tick(cx).is_ready() {
            let now = Instant::now();
            let ages = starts.clone().map(|start| now - start);
            self.unfinished_work.set(ages.clone().sum::<Duration>());
            self.longest_running.set(ages.max().unwrap_or_default());
            for (counter, lines) in
                self.lost_lines.iter().zip(logevent::__private::kube::lost_lines())
            {
                counter.absolute(lines);
            }
        }
    }
}

/// Or an alert on a stuck reconcile would outlast its controller.
impl Drop for Meters {
    fn drop(&mut self) {
        self.unfinished_work.set(0);
        self.longest_running.set(0);
    }
}

fn via(cause: &Cause) -> &'static str {
    match cause.via() {
        Via::Itself => "self",
        Via::Owns => "owns",
        Via::Watches => "watches",
        Via::External => "external",
        Via::Requeue => "requeue",
        Via::ErrorRetry => "error-retry",
    }
}

/// The kind of the object behind a cause, or the name of its trigger.
fn source(cause: &Cause) -> &str {
    cause.kind().or(cause.trigger()).unwrap_or_default()
}

fn is_alike(a: &Cause, b: &Cause) -> bool {
    a.via() == b.via() && source(a) == source(b)
}
