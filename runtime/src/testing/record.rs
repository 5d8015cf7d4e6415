//! The typed events that a test logs.

use super::capture::Capture;
use super::emitted::Emitted;
use crate::event::emit::FieldsOf;
use crate::event::loan;
use crate::logger::subscriber::interest::scoped_dispatch;
use crate::{Format, LogEvent, Logger};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, mem, ptr};
use tracing::instrument::WithSubscriber;
use tracing::{Dispatch, Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// Runs `body`, and returns the events that it emitted on this thread, at every level.
///
/// Tests that run in parallel do not see each other's events. What `body` returns is dropped.
///
/// ```
/// use logevent::{LogEvent, testing};
///
/// #[derive(LogEvent)]
/// #[log(level = "debug")]
/// struct NodeDrained {
///     pods: u32,
/// }
///
/// let log = testing::record(|| NodeDrained { pods: 12 }.emit());
/// log.assert_emitted(&NodeDrained { pods: 12 });
/// assert_eq!(log.count::<NodeDrained>(), 1);
/// ```
///
/// # Panics
///
/// If `body` does. Its lines then go to the test's output.
pub fn record<R>(body: impl FnOnce() -> R) -> Log {
    let recording = Recording::start();
    tracing::dispatcher::with_default(&recording.dispatch(), || drop(body()));
    recording.finish()
}

/// [`record`] for a future, on any runtime and on whichever threads poll it.
///
/// A task that `body` spawns is recorded only under tracing's `with_current_subscriber`.
///
/// # Panics
///
/// If `body` does. Its lines then go to the test's output, as they do if it is dropped unfinished.
pub async fn record_async(body: impl Future) -> Log {
    let recording = Recording::start();
    body.with_subscriber(recording.dispatch()).await;
    recording.finish()
}

/// What [`record`] saw. It displays as its lines in logfmt, those of plain `tracing` included.
#[must_use = "a log checks nothing until it is asked"]
pub struct Log {
    events: Vec<Emitted>,
    lines: String,
}

impl Log {
    /// Checks that an event of the same type or variant was emitted, with the same fields.
    ///
    /// Fields are compared as a line has them, so the type needs neither `PartialEq` nor `Debug`.
    /// An error is its text, and a value that is skipped, redacted or beyond `max` is not compared.
    /// The fields of contexts play no part. `expected` is not emitted, and adds to no metric.
    ///
    /// # Panics
    ///
    /// If there is none. The message has the closest event, and the fields that differ.
    #[track_caller]
    pub fn assert_emitted(&self, expected: &(impl LogEvent + ?Sized)) {
        let expected = Emitted::new(expected.__site(), &FieldsOf(expected));
        if !self.events.iter().any(|event| event.is_same_as(&expected)) {
            panic!("{}", self.failure(&expected));
        }
    }

    /// How many events of the type `E` were emitted.
    ///
    /// That is of any variant and any type arguments, and of each event that a `transparent`
    /// variant stands for.
    pub fn count<E: LogEvent + ?Sized>(&self) -> usize {
        self.events.iter().filter(|it| E::__any_site(&|site| ptr::eq(site, it.site))).count()
    }

    fn failure(&self, expected: &Emitted) -> String {
        let headline = format!("the event was not emitted\n  expected: {expected}");
        let distance = |event: &&Emitted| {
            let paths = event.site.path.bytes().zip(expected.site.path.bytes());
            let shared = paths.take_while(|(a, b)| a == b).count();
            (!event.is_like(expected), usize::MAX - shared, expected.differences(event).len())
        };
        let Some(closest) = self.events.iter().min_by_key(distance) else {
            return format!("{headline}\n  no typed event was emitted at all");
        };
        let differences = match closest.is_like(expected) {
            true => expected.differences(closest).join("\n            "),
            false => "it is another event, and none was of the expected kind".to_owned(),
        };
        format!("{headline}\n  closest:  {closest}\n  differs:  {differences}")
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines)
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.lines.lines()).finish()
    }
}

struct Recording {
    capture: Capture,
    events: Events,
}

impl Recording {
    fn start() -> Self {
        let capture = Capture::start(Logger::builder(Format::logfmt()).filter("trace"));
        Self { capture, events: Events::default() }
    }

    fn dispatch(&self) -> Dispatch {
        let registry = tracing_subscriber::registry().with(self.events.clone());
        scoped_dispatch(registry.with(self.capture.logger.layer()))
    }

    fn finish(self) -> Log {
        let events = mem::take(&mut *self.events.lock());
        Log { events, lines: self.capture.finish() }
    }
}

/// A layer that keeps each typed event.
#[derive(Clone, Default)]
struct Events(Arc<Mutex<Vec<Emitted>>>);

impl Events {
    fn lock(&self) -> MutexGuard<'_, Vec<Emitted>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: Subscriber> Layer<S> for Events {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let emitted = loan::borrow(|loan| {
            let typed = loan?.typed(event.metadata())?.occurrence;
            Some(Emitted::new(typed.site, typed.fields))
        });
        self.lock().extend(emitted);
    }
}
