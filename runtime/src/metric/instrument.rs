//! One metric under one set of labels.

use super::backlog::Backlog;
use super::recorder::Role;
use crate::event::site::{MetricDef, MetricKind};
use metrics::{Key, Label, Metadata, Recorder, SharedString};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::Instant;

/// After a pause of this many milliseconds, a handle is fetched again. An exporter may drop a
/// series that is idle, and the old handle then leads nowhere, with no way to tell.
const IDLE_MILLIS: u64 = 5;

pub(super) struct Instrument {
    def: &'static MetricDef,
    module: &'static str,
    key: Key,
    /// From the global recorder. It is never waited for, since a recorder may emit this very event.
    handle: RwLock<Option<Handle>>,
    /// When the handle was last used, by [`millis`].
    used_at: AtomicU64,
    backlog: Mutex<Backlog>,
}

enum Handle {
    Counter(metrics::Counter),
    Histogram(metrics::Histogram),
    Gauge(metrics::Gauge),
}

impl Handle {
    #[inline]
    fn record(&self, value: f64) {
        match self {
            Self::Counter(counter) => counter.increment(value as u64),
            Self::Histogram(histogram) => histogram.record(value),
            Self::Gauge(gauge) => gauge.set(value),
        }
    }
}

#[inline]
fn millis() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_millis() as u64
}

impl Instrument {
    pub(super) fn new(def: &'static MetricDef, labels: &[Label], module: &'static str) -> Self {
        let key = Key::from_shared_labels(def.name, labels.iter().cloned().collect());
        let (handle, used_at, backlog) = Default::default();
        Self { def, module, key, handle, used_at, backlog }
    }

    #[inline]
    pub(super) fn record(&self, recorder: &dyn Recorder, role: Role, value: f64) {
        // One such value would spoil the histogram's sum for good.
        if !value.is_finite() && self.def.kind == MetricKind::Histogram {
            return;
        }
        match role {
            Role::Global => self.record_globally(recorder, value),
            Role::Local => self.describe_and_register(recorder).record(value),
            Role::Absent => {
                self.backlog().add(self.def.kind, value);
                // A real recorder that has no size looks the same.
                self.register(recorder).record(value);
            }
        }
    }

    #[inline]
    fn record_globally(&self, recorder: &dyn Recorder, value: f64) {
        let (now, used_at) = (millis(), self.used_at.load(Relaxed));
        if now.saturating_sub(used_at) < IDLE_MILLIS
            && let Ok(Some(handle)) = self.handle.try_read().as_deref()
        {
            // Seldom, so that threads can share the cache line.
            if now > used_at {
                self.used_at.store(now, Relaxed);
            }
            return handle.record(value);
        }
        self.renew(recorder, value);
    }

    #[cold]
    fn renew(&self, recorder: &dyn Recorder, value: f64) {
        let handle = if self.handle.try_read().is_ok_and(|handle| handle.is_some()) {
            self.register(recorder)
        } else {
            self.flush(recorder);
            self.describe_and_register(recorder)
        };
        handle.record(value);
        if let Ok(mut kept) = self.handle.try_write() {
            *kept = Some(handle);
            self.used_at.store(millis(), Relaxed);
        }
    }

    /// Hands the backlog to the global recorder.
    pub(super) fn flush(&self, recorder: &dyn Recorder) {
        let backlog = std::mem::take(&mut *self.backlog());
        if backlog.is_empty() {
            return;
        }
        let handle = self.describe_and_register(recorder);
        backlog.samples.iter().for_each(|&sample| handle.record(sample));
        match (&handle, backlog.rest) {
            (_, (0, _)) => {}
            // Each as their mean, so that the count and the sum are right.
            (Handle::Histogram(it), (count, sum)) => it.record_many(sum / count as f64, count),
            (_, (_, sum)) => handle.record(sum),
        }
    }

    fn backlog(&self) -> MutexGuard<'_, Backlog> {
        self.backlog.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn describe_and_register(&self, recorder: &dyn Recorder) -> Handle {
        let help = Vec::from_iter(self.def.help.split_whitespace()).join(" ");
        let (name, help) = (self.key.name_shared(), SharedString::from(Arc::<str>::from(help)));
        match self.def.kind {
            MetricKind::Counter => recorder.describe_counter(name, None, help),
            MetricKind::Histogram => recorder.describe_histogram(name, None, help),
            MetricKind::Gauge => recorder.describe_gauge(name, None, help),
        }
        self.register(recorder)
    }

    fn register(&self, recorder: &dyn Recorder) -> Handle {
        let metadata = &Metadata::new(self.module, metrics::Level::INFO, Some(self.module));
        match self.def.kind {
            MetricKind::Counter => Handle::Counter(recorder.register_counter(&self.key, metadata)),
            MetricKind::Histogram => {
                Handle::Histogram(recorder.register_histogram(&self.key, metadata))
            }
            MetricKind::Gauge => Handle::Gauge(recorder.register_gauge(&self.key, metadata)),
        }
    }
}
