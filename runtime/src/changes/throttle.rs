//! One event per key and window, and a count of the rest.

use super::keys::Keys;
use crate::event::Site;
use crate::event::dispatch::{self, Occurrence, Owed};
use crate::event::emit::{self, FieldsOf};
use crate::{LogEvent, LogValue};
use std::panic::Location;
use std::time::{Duration, Instant};
use tracing::Level;

/// Writes one event per key and window, and counts those it holds back.
///
/// The count is written as `suppressed repeated events` when the key next passes, when it is
/// evicted, on [`flush`](Self::flush), and when the throttle is dropped. An event that is filtered
/// out neither starts a window nor is counted.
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
        Self { window, keys: Keys::new() }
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
        let this = Held { count: 1, site: event.__site(), caller, loggers: 0 };
        let Some(now) = self.admit(key, this) else { return };
        let reach = emit::deliver(event, caller);
        self.keys.amend(key, |window| match reach.is_taken {
            true => window.loggers = reach.loggers,
            false => _ = window.opened.take_if(|opened| *opened == now),
        });
    }

    /// Writes every count that is pending, and leaves the windows as they are.
    ///
    /// A throttle in a `static` is never dropped, so call this before the process ends.
    pub fn flush(&self) {
        let pending = self.keys.collect(|key, window| Some((window.take_held()?, key.to_owned())));
        for (held, key) in pending {
            self.report(&key, held);
        }
    }

    /// Counts the event, or opens a window for it and gives the time of that.
    fn admit(&self, key: &str, event: Held) -> Option<Instant> {
        let now = self.keys.now();
        let ((opened, held), evicted) = self.keys.update(key, Window::default, |window| {
            if window.opened.is_some_and(|opened| now.duration_since(opened) < self.window) {
                window.hold(event);
                return (None, None);
            }
            window.opened = Some(now);
            (window.opened, window.take_held())
        });
        if let Some((key, mut window)) = evicted
            && let Some(held) = window.take_held()
        {
            held.summarise(&key);
        }
        if let Some(held) = held {
            self.report(key, held);
        }
        opened
    }

    /// A count that no subscriber takes waits for the next summary.
    fn report(&self, key: &str, held: Held) {
        if !held.summarise(key) {
            self.keys.amend(key, |window| window.hold(held));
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
    /// Those that wrote the event which opened it.
    loggers: u64,
    held: Option<Held>,
}

impl Window {
    fn take_held(&mut self) -> Option<Held> {
        self.held.take().map(|held| Held { loggers: held.loggers | self.loggers, ..held })
    }

    fn hold(&mut self, more: Held) {
        self.held = Some(self.held.map_or(more, |held| {
            let severest = if held.site.rank < more.site.rank { held } else { more };
            Held {
                count: held.count + more.count,
                loggers: held.loggers | more.loggers,
                ..severest
            }
        }));
    }
}

/// A number of events that were held back, and the most severe of them.
#[derive(Clone, Copy)]
struct Held {
    count: u64,
    site: &'static Site,
    caller: &'static Location<'static>,
    /// Those that the count is owed to.
    loggers: u64,
}

impl Held {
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
            let owed =
                Owed { loggers: self.loggers, stand_ins: candidates.as_slice(), paid_to: None };
            let owed = Some(&owed);
            if dispatch::event(&Occurrence { site, fields, caller: self.caller, owed }).is_taken {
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
