//! Events that are written only when they say something new.

use super::fingerprint::fingerprint;
use super::keys::Keys;
use crate::LogEvent;
use crate::event::emit;
use std::hash::RandomState;
use std::time::{Duration, Instant};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Writes an event only when it differs from the last one under its key, or a day has passed.
///
/// What is compared is the event's type and its fields as they would be written, without the
/// context, and up to the longest line of any logger or 1 MiB, whichever is more. The fields of an
/// event that is written are read twice.
///
/// An event that is filtered out does not count as seen.
///
/// ```
/// use logevent::{ChangeMonitor, Format, LogEvent, Logger, testing};
///
/// #[derive(LogEvent)]
/// struct DiscoveredSubnets<'a> {
///     subnets: &'a [&'a str],
/// }
///
/// let monitor = ChangeMonitor::new();
/// let lines = testing::capture(Logger::builder(Format::logfmt()), || {
///     monitor.emit("default", &DiscoveredSubnets { subnets: &["a"] });
///     monitor.emit("default", &DiscoveredSubnets { subnets: &["a"] });
///     monitor.emit("default", &DiscoveredSubnets { subnets: &["a", "b"] });
/// });
/// assert_eq!(lines.lines().count(), 2);
/// ```
#[derive(Debug)]
pub struct ChangeMonitor {
    repeat_after: Duration,
    hasher: RandomState,
    keys: Keys<Option<Seen>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Seen {
    content: u64,
    at: Instant,
}

impl ChangeMonitor {
    /// A monitor that has seen nothing.
    pub fn new() -> Self {
        Self { repeat_after: DAY, hasher: RandomState::new(), keys: Keys::new() }
    }

    /// Sets how long after it was written an unchanged event is written again: a day by default.
    #[must_use]
    pub fn repeat_after(self, repeat_after: Duration) -> Self {
        Self { repeat_after, ..self }
    }

    /// Sets how many keys are remembered: 10,000 by default, and at least one.
    ///
    /// The key unused for longest makes room, and its next event is written.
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

    /// Emits `event`, unless it repeats the last one that was written under `key`.
    #[track_caller]
    pub fn emit<E: LogEvent + ?Sized>(&self, key: &str, event: &E) {
        emit::happened(event);
        if !emit::may_be_wanted(event) {
            return;
        }
        let this = Seen { content: fingerprint(&self.hasher, event), at: self.keys.now() };
        // Noted first and undone if need be, so that of two threads only one writes the event.
        let (replaced, _) = self.keys.update(key, Option::default, |last| {
            last.is_none_or(|last| self.is_news(this, last)).then(|| last.replace(this))
        });
        if let Some(earlier) = replaced
            && !emit::emit(event)
        {
            self.keys.amend(key, |last| {
                if *last == Some(this) {
                    *last = earlier;
                }
            });
        }
    }

    /// Has the next event under `key` written whatever it says, as when its object was deleted.
    pub fn forget(&self, key: &str) {
        self.keys.remove(key);
    }

    fn is_news(&self, this: Seen, last: Seen) -> bool {
        this.content != last.content || this.at.duration_since(last.at) >= self.repeat_after
    }
}

impl Default for ChangeMonitor {
    fn default() -> Self {
        Self::new()
    }
}
