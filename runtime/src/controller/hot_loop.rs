//! Notices an object that is rewritten again and again.

use super::Diff;
use super::keys::Keys;
use super::steady_paths::{PathList, SteadyPaths};
use crate::LogEvent;
use crate::model::event;
use serde::Serialize;
use std::collections::VecDeque;
use std::panic::Location;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A key's list of times has room for this many from the start, and grows only beyond.
const MAX_RESERVED: usize = 1024;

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
    keys: Keys<Writes>,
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
    pub fn observe<T: Serialize + ?Sized>(&self, key: &str, diff: &Diff<'_, T>) {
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
        let now = self.keys.now();
        let new = || Writes {
            times: VecDeque::with_capacity(self.threshold.min(MAX_RESERVED)),
            paths: SteadyPaths::default(),
            warned: None,
        };
        let (warning, _) = self.keys.update(key, new, |writes| {
            writes.paths.note(paths);
            let within = writes.note(now, self.threshold).filter(|took| *took <= self.window)?;
            if writes.warned.is_some_and(|warned| now.duration_since(warned) < self.quiet_for) {
                return None;
            }
            writes.warned = Some(now);
            Some(HotLoopDetected::new(key, self.threshold, within, writes.paths.of(self.threshold)))
        });
        if warning.is_some_and(|warning| !event::emit_from(&warning, caller)) {
            self.keys.amend(key, |writes| writes.warned = None);
        }
    }
}

impl Default for HotLoop {
    fn default() -> Self {
        Self::new()
    }
}

struct Writes {
    /// The times of the latest writes, oldest first.
    times: VecDeque<Instant>,
    paths: SteadyPaths,
    warned: Option<Instant>,
}

impl Writes {
    /// Adds a write, and gives the time that the latest `count` took, once there are that many.
    fn note(&mut self, now: Instant, count: usize) -> Option<Duration> {
        self.times.drain(..self.times.len().saturating_sub(count - 1));
        self.times.push_back(now);
        (self.times.len() == count).then(|| now.duration_since(self.times[0]))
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

impl<'a> HotLoopDetected<'a> {
    fn new(key: &'a str, writes: usize, within: Duration, paths: PathList) -> Self {
        // Whole milliseconds read better, and one at least keeps the rate finite.
        let within = Duration::new(within.as_secs(), within.subsec_millis() * 1_000_000)
            .max(Duration::from_millis(1));
        let rate = (writes - 1) as f64 / within.as_secs_f64();
        Self { key, writes, within, rate: (rate * 1000.0).round() / 1000.0, paths }
    }
}
