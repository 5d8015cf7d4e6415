//! Hands a typed event or context to the current `tracing` subscriber.
//!
//! The subscriber that `init` installs has no other layer to serve, so it
//! runs the emitter itself. Any other gets an ordinary tracing event with real fields, and while
//! that is dispatched the typed fields are lent to our layers inside it.

mod bridge;
pub(crate) mod log_fallback;

pub(crate) use bridge::BridgeBuffers;
#[cfg(feature = "logger")]
pub(crate) use bridge::with_copy_of;

use super::{Site, loggers};
use crate::value::fields::Record;
use crate::value::{Rank, recording};
use std::cell::Cell;
use std::panic::Location;
use tracing::field::ValueSet;
use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};
use tracing::{Event, Id, Span, dispatcher};

/// One emitted event, or one opened context.
#[derive(Clone, Copy)]
pub(crate) struct Occurrence<'a> {
    pub(crate) site: &'static Site,
    pub(crate) fields: &'a dyn Record,
    pub(crate) location: &'static Location<'static>,
    pub(crate) parent: &'a Parent,
    pub(crate) audience: &'a Audience,
}

impl<'a> Occurrence<'a> {
    /// One in the current span, for every logger.
    #[inline]
    pub(crate) fn new(
        site: &'static Site,
        fields: &'a dyn Record,
        location: &'static Location<'static>,
    ) -> Self {
        Self { site, fields, location, parent: &Parent::Current, audience: &Audience::All }
    }

    /// The file and the line. An inline call has its own, as one of tracing's macros would.
    #[inline]
    pub(crate) fn caller(&self) -> (&'static str, u32) {
        let own = || self.site.metadata.file().zip(self.site.metadata.line());
        self.site
            .is_inline
            .then(own)
            .flatten()
            .unwrap_or((self.location.file(), self.location.line()))
    }

    pub(crate) fn at(self, site: &'static Site) -> Self {
        Self { site, ..self }
    }

    pub(crate) fn under(self, parent: &'a Parent) -> Self {
        Self { parent, ..self }
    }

    pub(crate) fn only_for(self, audience: &'a Audience) -> Self {
        Self { audience, ..self }
    }

    fn open(&self, values: &ValueSet<'_>) -> Span {
        match self.parent {
            Parent::Current => Span::new(&self.site.metadata, values),
            Parent::Explicit(parent) => Span::child_of(parent.clone(), &self.site.metadata, values),
        }
    }
}

/// Which of our loggers an event is for, if a subscriber has them as layers.
pub(crate) enum Audience {
    All,
    /// All but the one with this identity, which has the event already.
    AllBut(usize),
    /// It sums up events at the site `of`. A logger that writes those and not this writes the first
    /// of the `stand_ins` that it admits, which are the same event at other levels.
    Summary {
        of: &'static Site,
        stand_ins: &'static [Site],
    },
}

/// The span that an event or a context is in.
pub enum Parent {
    Current,
    Explicit(Option<Id>),
}

impl Parent {
    pub fn explicit(parent: impl Into<Option<Id>>) -> Self {
        Self::Explicit(parent.into())
    }
}

/// What became of an event. With several loggers, the last of these that holds for any counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Dropped,
    /// A subscriber took it, and none of our loggers did.
    Taken,
    /// It may yet be discarded.
    Held,
    Written,
}

impl Outcome {
    pub(crate) fn is_delivered(self) -> bool {
        matches!(self, Self::Taken | Self::Written)
    }
}

/// Whether an event could be wanted, found without `Subscriber::enabled`.
///
/// Per-layer filters keep the answer of `enabled` for the event that they expect next, so asking
/// it with no event to follow makes them swallow someone else's.
#[inline(always)]
pub(crate) fn may_be_wanted(site: &'static Site) -> bool {
    let interest = site.callsite.interest();
    !interest.is_never() && (interest.is_always() || current_may_want(site))
}

#[inline(never)]
fn current_may_want(site: &'static Site) -> bool {
    loggers::threshold(site).map(|it| it.is_some()).unwrap_or_else(|| {
        let was_asking = THREAD.with(|thread| thread.is_asking.replace(true));
        let interest = dispatcher::get_default(|current| current.register_callsite(&site.metadata));
        THREAD.with(|thread| thread.is_asking.set(was_asking));
        !interest.is_never()
    })
}

/// Whether an inline call's event is wanted. It must follow if so.
#[inline]
pub(crate) fn is_wanted(site: &'static Site) -> bool {
    let interest = site.callsite.interest();
    !interest.is_never() && (interest.is_always() || current_wants(site))
}

#[inline(never)]
fn current_wants(site: &'static Site) -> bool {
    loggers::threshold(site).map(|it| it.is_some()).unwrap_or_else(|| {
        current_may_want(site) && dispatcher::get_default(|current| current.enabled(&site.metadata))
    })
}

/// Whether a callsite is being registered only to learn if its event is wanted here and now. That
/// answer is not cached, so it may go by the current span.
pub(crate) fn is_asking_for_now() -> bool {
    THREAD.with(|thread| thread.is_asking.get())
}

/// The most verbose field of this event that the current subscriber may write.
pub(crate) fn threshold(site: &Site) -> Rank {
    loggers::threshold(site).flatten().unwrap_or_else(Rank::wanted)
}

pub(crate) fn event(event: &Occurrence<'_>) -> Outcome {
    let level = *event.site.metadata.level();
    let outcome = match level <= STATIC_MAX_LEVEL {
        true => loggers::send(event),
        false => Outcome::Dropped,
    };
    let is_logged = log_fallback::admits(level) && log_fallback::send(event);
    if is_logged { outcome.max(Outcome::Taken) } else { outcome }
}

#[inline(never)]
pub(crate) fn tracing_event(event: &Occurrence<'_>) -> Outcome {
    let (site, metadata) = (event.site, &event.site.metadata);
    // An inline call has asked before it evaluated its arguments, unless `log` wanted them anyway.
    let has_asked = site.is_inline && !log_fallback::admits(*metadata.level());
    if !has_asked && (*metadata.level() > LevelFilter::current() || !may_be_wanted(site)) {
        return Outcome::Dropped;
    }
    // Users' code runs first, and may log, so `enabled` must come after it.
    let (is_taken, by_loggers) = bridge::with_values(event, Rank::wanted(), |values| {
        let made = match event.parent {
            Parent::Current => Event::new(metadata, values),
            Parent::Explicit(parent) => Event::new_child_of(parent.clone(), metadata, values),
        };
        dispatcher::get_default(|current| {
            let is_wanted =
                has_asked || site.callsite.interest().is_always() || current.enabled(metadata);
            if is_wanted {
                current.event(&made);
            }
            is_wanted
        })
    });
    if is_taken { by_loggers.max(Outcome::Taken) } else { Outcome::Dropped }
}

pub(crate) fn span(context: &Occurrence<'_>) -> Span {
    match loggers::is_alone() {
        _ if context.site.callsite.interest().is_never() => Span::none(),
        true => bridge::with_no_values(context, |values| context.open(values)),
        false => tracing_span(context),
    }
}

#[inline(never)]
fn tracing_span(context: &Occurrence<'_>) -> Span {
    let (metadata, interest) = (&context.site.metadata, context.site.callsite.interest());
    if THREAD.with(|thread| thread.is_ending.get()) {
        return Span::none();
    }
    // A logger keeps a span's verbose fields, because each later event decides for itself.
    let threshold = if recording::is_any_logger_built() { Rank::ALL } else { Rank::wanted() };
    let (span, _) = bridge::with_values(context, threshold, |values| {
        let is_wanted =
            interest.is_always() || dispatcher::get_default(|current| current.enabled(metadata));
        if is_wanted { context.open(values) } else { Span::none() }
    });
    watch_thread();
    span
}

/// tracing-subscriber's registry aborts the process if a span opens after its thread-locals are
/// gone. They are destroyed latest first, so one made just after them is an early warning.
struct EndOfThread;

impl Drop for EndOfThread {
    fn drop(&mut self) {
        THREAD.with(|thread| thread.is_ending.set(true));
    }
}

struct ThreadState {
    is_ending: Cell<bool>,
    is_asking: Cell<bool>,
}

thread_local! {
    static END: EndOfThread = const { EndOfThread };
    static THREAD: ThreadState =
        const { ThreadState { is_ending: Cell::new(false), is_asking: Cell::new(false) } };
}

/// To be called once a registry has opened a span on this thread.
pub(crate) fn watch_thread() {
    _ = END.try_with(|_| ());
}
