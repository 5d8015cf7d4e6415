//! One event per key and window, and a count of the rest.

use super::keys::{Keys, States};
use crate::event::Site;
use crate::event::dispatch::{self, Audience, Occurrence};
use crate::event::emit::{self, FieldsOf};
use crate::event::pending::{self, Pending};
use crate::{LogEvent, LogValue};
use std::panic::Location;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tracing::Level;

/// Writes one event per key and window, and counts those it holds back.
///
/// The count is written as `suppressed repeated events` when the key next passes, when it is
/// evicted, on [`flush`](Self::flush), and when the throttle or the logger's guard is dropped. An
/// event that is filtered out or held neither starts a window nor is counted.
///
/// ```
/// use logevent::{Format, LogEvent, Logger, Throttle, testing};
/// use std::time::Duration;
///
/// #[derive(LogEvent)]
/// #[log(level = "warn")]
/// struct WatchFailed;
///
/// let lines = testing::capture(Logger::builder(Format::logfmt()), || {
///     let throttle = Throttle::new(Duration::from_secs(60));
///     (0..100).for_each(|_| throttle.emit("pods", &WatchFailed));
/// });
/// assert_eq!(lines.lines().count(), 2);
/// assert!(lines.ends_with("key=pods event=\"watch failed\" suppressed=99\n"));
/// ```
#[derive(Debug)]
pub struct Throttle {
    window: Duration,
    keys: Keys<Window>,
}

impl Throttle {
    /// A throttle that lets a key pass again once `window` has gone by since it last did.
    pub fn new(window: Duration) -> Self {
        let keys = Keys::new();
        pending::register(Arc::<States<Window>>::downgrade(keys.states()));
        Self { window, keys }
    }

    /// Sets how many keys are remembered: 10,000 by default, and at least one.
    ///
    /// The key unused for longest makes room, and its next event passes.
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

    /// Emits `event`, unless another has passed under `key` within the window.
    #[track_caller]
    pub fn emit<E: LogEvent + ?Sized>(&self, key: &str, event: &E) {
        emit::happened(event);
        if !emit::may_be_wanted(event) {
            return;
        }
        let caller = Location::caller();
        let Some(now) = self.admit(key, Count { count: 1, site: event.__site(), caller }) else {
            return;
        };
        if !emit::emit_from(event, caller) {
            self.keys.amend(key, |window| _ = window.opened.take_if(|opened| *opened == now));
        }
    }

    /// Writes every count that is pending, and leaves the windows as they are.
    pub fn flush(&self) {
        self.keys.flush();
    }

    /// Counts the event, or opens a window for it and gives the time of that.
    fn admit(&self, key: &str, event: Count) -> Option<Instant> {
        let now = self.keys.now();
        let ((opened, count), evicted) = self.keys.update(key, Window::default, |window| {
            if window.opened.is_some_and(|opened| now.duration_since(opened) < self.window) {
                window.add(event);
                return (None, None);
            }
            window.opened = Some(now);
            (window.opened, window.suppressed.take())
        });
        if let Some((key, mut window)) = evicted
            && let Some(count) = window.suppressed.take()
        {
            count.summarise(&key);
        }
        if let Some(count) = count {
            self.keys.report(key, count);
        }
        opened
    }
}

impl Pending for States<Window> {
    fn flush(&self) {
        for (count, key) in self.collect(|key, it| Some((it.suppressed.take()?, key.to_owned()))) {
            self.report(&key, count);
        }
    }
}

impl States<Window> {
    /// A count that no subscriber takes waits for the next summary.
    fn report(&self, key: &str, count: Count) {
        if !count.summarise(key) {
            self.amend(key, |window| window.add(count));
        }
    }
}

impl Drop for Throttle {
    fn drop(&mut self) {
        self.flush();
    }
}

#[derive(Default)]
struct Window {
    opened: Option<Instant>,
    suppressed: Option<Count>,
}

impl Window {
    fn add(&mut self, more: Count) {
        self.suppressed = Some(self.suppressed.map_or(more, |earlier| {
            let severest = if earlier.site.rank < more.site.rank { earlier } else { more };
            Count { count: earlier.count + more.count, ..severest }
        }));
    }
}

/// A number of events that were held back, and the most severe of them.
#[derive(Clone, Copy)]
struct Count {
    count: u64,
    site: &'static Site,
    caller: &'static Location<'static>,
}

impl Count {
    /// Says whether a subscriber took the summary.
    ///
    /// A filter such as `info,my_ctl=debug` admits the events but not a summary at their level,
    /// because its target is ours. It then goes out at the first level that is admitted, up to warn.
    fn summarise(self, key: &str) -> bool {
        let summary = &Summary { key, event: self.site.message, suppressed: self.count };
        // The variants differ in their level alone, and go from trace to error.
        let event = Suppressed::Info { summary };
        let (fields, sites) = (&FieldsOf(&event), Suppressed::__sites());
        let index = |level| sites.partition_point(|site| site.rank.level() > level);
        let level = self.site.rank.level();
        let mut candidates = sites[index(level)..=index(level.min(Level::WARN))].iter();
        while let Some(site) = candidates.next() {
            let audience = &Audience::Summary { of: self.site, stand_ins: candidates.as_slice() };
            let summary = Occurrence::new(site, fields, self.caller).only_for(audience);
            if dispatch::event(&summary).is_delivered() {
                return true;
            }
        }
        false
    }
}

#[derive(LogValue)]
struct Summary<'a> {
    /// The key that the events were throttled under.
    key: &'a str,
    /// The message of the most severe of them.
    event: &'a str,
    /// How many were held back.
    suppressed: u64,
}

#[expect(dead_code, reason = "one variant's fields serve for the sites of all")]
#[derive(LogEvent)]
#[log(message = "suppressed repeated events", target = "logevent::throttle")]
enum Suppressed<'a> {
    /// A `Throttle` held back events at trace level.
    #[log(level = "trace")]
    Trace {
        #[log(flatten)]
        summary: &'a Summary<'a>,
    },
    /// A `Throttle` held back events at debug level or below.
    #[log(level = "debug")]
    Debug {
        #[log(flatten)]
        summary: &'a Summary<'a>,
    },
    /// A `Throttle` held back events at info level or below.
    #[log(level = "info")]
    Info {
        #[log(flatten)]
        summary: &'a Summary<'a>,
    },
    /// A `Throttle` held back events at warn level or below.
    #[log(level = "warn")]
    Warn {
        #[log(flatten)]
        summary: &'a Summary<'a>,
    },
    /// A `Throttle` held back events, of which one at least was an error.
    #[log(level = "error")]
    Error {
        #[log(flatten)]
        summary: &'a Summary<'a>,
    },
}
