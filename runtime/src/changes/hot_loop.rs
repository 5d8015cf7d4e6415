//! Notices an object that is rewritten again and again.

use super::Diff;
use super::detector::{Detector, Limit, Steadiness};
use super::keys::Keys;
use crate::event::emit;
use crate::{LogEvent, LogValue, Shape, ValueWriter};
use serde::Serialize;
use std::cmp::Reverse;
use std::panic::Location;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How many paths a warning names.
const MAX_PATHS: usize = 16;

/// Warns once when one object is rewritten again and again, and names what keeps changing.
///
/// ```
/// use logevent::{Diff, Format, HotLoop, Logger, testing};
/// use serde_json::json;
///
/// let hot_loop = HotLoop::new();
/// let lines = testing::capture(Logger::builder(Format::json()), || {
///     for tick in 0..100 {
///         let (old, new) = (json!({"lastSync": tick}), json!({"lastSync": tick + 1}));
///         hot_loop.observe("shop/web", &Diff::new(&old, &new));
///     }
/// });
/// assert_eq!(lines.lines().count(), 1);
/// assert!(lines.contains(r#""paths":["lastSync"]"#));
/// ```
#[derive(Debug)]
pub struct HotLoop {
    threshold: usize,
    window: Duration,
    quiet_for: Duration,
    keys: Keys<Detector<Arc<str>>>,
}

impl HotLoop {
    /// Takes 20 writes within a minute for a loop, and then keeps quiet about it for ten minutes.
    pub fn new() -> Self {
        let minute = Duration::from_secs(60);
        Self { threshold: 20, window: minute, quiet_for: 10 * minute, keys: Keys::new() }
    }

    /// Sets how many writes within the window make a loop: 20 by default, and at least two.
    #[must_use]
    pub fn threshold(self, writes: usize) -> Self {
        Self { threshold: writes.max(2), ..self }
    }

    /// Sets the sliding window in which writes are counted: a minute by default.
    #[must_use]
    pub fn window(self, window: Duration) -> Self {
        Self { window, ..self }
    }

    /// Sets how long a key gets no further warning after one: ten minutes by default.
    ///
    /// A loop that changes a new path, or becomes five times as fast, does not wait for that. Such
    /// a warning comes at least `threshold` writes after the last one, and that gap doubles each time.
    #[must_use]
    pub fn quiet_for(self, quiet_for: Duration) -> Self {
        Self { quiet_for, ..self }
    }

    /// Sets how many keys are remembered: 10,000 by default, and at least one.
    ///
    /// The key unused for longest makes room, and its count starts again.
    #[must_use]
    pub fn max_keys(mut self, max_keys: usize) -> Self {
        self.keys.set_max_keys(max_keys);
        self
    }

    /// Sets the clock, in place of [`Instant::now`].
    #[must_use]
    pub fn clock(mut self, clock: impl Fn() -> Instant + Send + Sync + 'static) -> Self {
        self.keys.set_clock(clock);
        self
    }

    /// Counts a write of the object `key`, unless `diff` is empty, and warns if that makes a loop.
    #[track_caller]
    pub fn observe<T, New>(&self, key: &str, diff: &Diff<'_, T, New>)
    where
        T: Serialize + ?Sized,
        New: Serialize + ?Sized,
    {
        if !diff.is_empty() {
            self.count(key, &mut diff.shared_paths(), Location::caller());
        }
    }

    fn count(
        &self,
        key: &str,
        paths: &mut dyn Iterator<Item = &Arc<str>>,
        caller: &'static Location<'static>,
    ) {
        let (limit, now) = (self.limit(), self.keys.now());
        let new = || Detector::with_room_for(&limit);
        let (warning, _) = self.keys.update(key, new, |detector| {
            let burst = detector.observe(&limit, now, paths.cloned())?;
            let paths = PathList::most_frequent(detector.steady(&limit));
            let (writes, within) = (burst.events, burst.within);
            Some(HotLoopDetected { key, writes, within, rate: burst.rate(), paths })
        });
        // A warning that nobody took starts no quiet time.
        if warning.is_some_and(|warning| !emit::emit_from(&warning, caller)) {
            self.keys.amend(key, |detector| _ = detector.end_loop());
        }
    }

    fn limit(&self) -> Limit {
        let of = self.threshold.min(u64::BITS as usize) as u32;
        let four_fifths = (4 * of).div_ceil(5);
        let signs = Steadiness { of, steady: four_fifths, leading: four_fifths };
        Limit { events: self.threshold, window: self.window, quiet: self.quiet_for, signs }
    }
}

impl Default for HotLoop {
    fn default() -> Self {
        Self::new()
    }
}

/// A `HotLoop` saw one object rewritten again and again.
#[derive(LogEvent)]
#[log(level = "warn", message = "object is rewritten in a hot loop", target = "logevent::hot_loop")]
struct HotLoopDetected<'a> {
    /// The object.
    key: &'a str,
    /// How many writes were counted.
    writes: usize,
    /// The time from the first of them to the last.
    within: Duration,
    /// Writes per second.
    rate: f64,
    /// The paths that changed in nearly every write.
    paths: PathList,
}

/// A sorted list that can leave the lock without allocating.
struct PathList([Option<Arc<str>>; MAX_PATHS]);

impl PathList {
    fn most_frequent<'p>(counted: impl Iterator<Item = (&'p Arc<str>, u32)>) -> Self {
        let mut best = [None; MAX_PATHS];
        for (path, count) in counted {
            let candidate = Some((count, Reverse(path)));
            if let Some(weakest) = best.iter_mut().min() {
                *weakest = candidate.max(*weakest);
            }
        }
        let mut paths = best.map(|slot| slot.map(|(_, Reverse(path))| Arc::clone(path)));
        paths.sort_unstable();
        Self(paths)
    }
}

impl LogValue for PathList {
    fn log_value(&self, out: ValueWriter<'_>) {
        out.list(self.0.iter().flatten());
    }

    fn log_shape() -> Shape {
        Shape::list::<str>()
    }
}
