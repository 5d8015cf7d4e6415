//! Hands a typed event or context to the current `tracing` subscriber.
//!
//! There are two roads. The subscriber that `init` installs has no other layer to serve, so it
//! runs the emitter itself. Any other gets an ordinary tracing event with real fields, and while
//! that is dispatched the typed fields are lent to our layers inside it.

mod bridge;
pub(crate) mod log_fallback;

pub(crate) use bridge::BridgeBuffers;

use super::Site;
use crate::value::fields::Record;
use crate::value::{Rank, recording};
use std::cell::Cell;
use std::panic::Location;
use std::ptr;
use std::sync::OnceLock;
use tracing::field::ValueSet;
use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};
use tracing::{Dispatch, Event, Id, Metadata, Span, dispatcher};

/// One emitted event, or one opened context.
#[derive(Clone, Copy)]
pub(crate) struct Occurrence<'a> {
    pub(crate) site: &'static Site,
    pub(crate) fields: &'a dyn Record,
    pub(crate) caller: &'static Location<'static>,
    pub(crate) owed: Option<&'a Owed>,
}

/// Loggers that are to get an event even if only another layer wants it at its own level.
pub(crate) struct Owed {
    /// As in [`Reach`].
    pub(crate) loggers: u64,
    /// The same event at other levels. Each logger writes the first that it admits.
    pub(crate) stand_ins: &'static [Site],
    /// The identity of a logger that has the event already, and is to skip it.
    pub(crate) paid_to: Option<usize>,
}

pub(crate) enum Parent {
    Current,
    Explicit(Option<Id>),
}

impl Parent {
    fn open(&self, metadata: &'static Metadata<'static>, values: &ValueSet<'_>) -> Span {
        match self {
            Self::Current => Span::new(metadata, values),
            Self::Explicit(parent) => Span::child_of(parent.clone(), metadata, values),
        }
    }
}

/// Who got an event.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    /// Whether the subscriber took it, be it only for someone else's layer.
    pub(crate) is_taken: bool,
    /// A bit for each of our loggers that wrote it.
    pub(crate) loggers: u64,
}

impl Reach {
    pub(crate) const NOBODY: Self = Self { is_taken: false, loggers: 0 };
}

/// A subscriber that takes typed events as they are.
pub(crate) trait Receiver: Send + Sync {
    /// Says whether the event was written.
    fn event(&self, event: &Occurrence<'_>) -> bool;

    /// The most verbose field that this event would get here, unless it would be dropped.
    fn threshold(&self, site: &Site) -> Option<Rank>;
}

/// Gives the [`Receiver`] that a dispatcher is, if it is one.
pub(crate) type Downcast = fn(&Dispatch) -> Option<&dyn Receiver>;

static DOWNCAST: OnceLock<Downcast> = OnceLock::new();

/// The global subscriber, if it is ours, and the address of the static in which tracing keeps it.
/// Comparing addresses saves each event the virtual calls of a downcast.
static INSTALLED: OnceLock<(usize, &'static dyn Receiver)> = OnceLock::new();

/// To be called before a [`Receiver`] becomes anyone's subscriber.
pub(crate) fn recognise_receivers(downcast: Downcast) {
    DOWNCAST.get_or_init(|| downcast);
}

/// To be called once `receiver` is the global subscriber.
pub(crate) fn note_installed(receiver: &'static dyn Receiver) {
    let current = || dispatcher::get_default(|current| ptr::from_ref(current).addr());
    // The address must be one that no scoped subscriber can have. Downcasting works regardless.
    if current() != dispatcher::with_default(&Dispatch::none(), current) {
        _ = INSTALLED.set((current(), receiver));
    }
}

/// Asks the current subscriber, if it is a [`Receiver`].
#[inline(always)]
fn with_receiver<R>(ask: impl Fn(&dyn Receiver) -> R) -> Option<R> {
    if let Some((address, installed)) = INSTALLED.get()
        && *address == dispatcher::get_default(|current| ptr::from_ref(current).addr())
    {
        return Some(ask(*installed));
    }
    let downcast = DOWNCAST.get()?;
    dispatcher::get_default(|current| downcast(current).map(&ask))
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
    with_receiver(|receiver| receiver.threshold(site).is_some()).unwrap_or_else(|| {
        let was_asking = THREAD.with(|thread| thread.is_asking.replace(true));
        let interest = dispatcher::get_default(|current| current.register_callsite(&site.metadata));
        THREAD.with(|thread| thread.is_asking.set(was_asking));
        !interest.is_never()
    })
}

/// Whether a callsite is being registered only to learn if its event is wanted here and now. That
/// answer is not cached, so it may go by the current span.
pub(crate) fn is_asking_for_now() -> bool {
    THREAD.with(|thread| thread.is_asking.get())
}

/// The most verbose field of this event that the current subscriber may write.
pub(crate) fn threshold(site: &Site) -> Rank {
    with_receiver(|receiver| receiver.threshold(site)).flatten().unwrap_or_else(Rank::wanted)
}

pub(crate) fn event(event: &Occurrence<'_>) -> Reach {
    let level = *event.site.metadata.level();
    let reach = match level <= STATIC_MAX_LEVEL {
        true => match with_receiver(|receiver| receiver.event(event)) {
            Some(is_taken) => Reach { is_taken, loggers: is_taken.into() },
            None => tracing_event(event),
        },
        false => Reach::NOBODY,
    };
    let is_logged = log_fallback::admits(level) && log_fallback::send(event);
    Reach { is_taken: reach.is_taken || is_logged, ..reach }
}

#[inline(never)]
fn tracing_event(event: &Occurrence<'_>) -> Reach {
    let (site, metadata) = (event.site, &event.site.metadata);
    if *metadata.level() > LevelFilter::current() || !may_be_wanted(site) {
        return Reach::NOBODY;
    }
    // Users' code runs first, and may log, so `enabled` must come after it.
    let (is_taken, loggers) = bridge::with_values(event, Rank::wanted(), |values| {
        dispatcher::get_default(|current| {
            let is_wanted = site.callsite.interest().is_always() || current.enabled(metadata);
            if is_wanted {
                current.event(&Event::new(metadata, values));
            }
            is_wanted
        })
    });
    Reach { is_taken, loggers }
}

pub(crate) fn span(context: &Occurrence<'_>, parent: &Parent) -> Span {
    let metadata = &context.site.metadata;
    match with_receiver(|_| ()) {
        _ if context.site.callsite.interest().is_never() => Span::none(),
        Some(()) => bridge::with_no_values(context, |values| parent.open(metadata, values)),
        None => tracing_span(context, parent),
    }
}

#[inline(never)]
fn tracing_span(context: &Occurrence<'_>, parent: &Parent) -> Span {
    let (metadata, interest) = (&context.site.metadata, context.site.callsite.interest());
    if THREAD.with(|thread| thread.is_ending.get()) {
        return Span::none();
    }
    // A logger keeps a span's verbose fields, because each later event decides for itself.
    let threshold = if recording::is_any_logger_built() { Rank::ALL } else { Rank::wanted() };
    let (span, _) = bridge::with_values(context, threshold, |values| {
        let is_wanted =
            interest.is_always() || dispatcher::get_default(|current| current.enabled(metadata));
        if is_wanted { parent.open(metadata, values) } else { Span::none() }
    });
    watch_thread();
    span
}

/// tracing-subscriber's registry aborts the process if a span opens after its thread-locals are
/// gone. They are destroyed latest first, so one made just after them is an early warning.
struct Canary;

impl Drop for Canary {
    fn drop(&mut self) {
        THREAD.with(|thread| thread.is_ending.set(true));
    }
}

struct ThreadState {
    is_ending: Cell<bool>,
    is_asking: Cell<bool>,
}

thread_local! {
    static CANARY: Canary = const { Canary };
    static THREAD: ThreadState =
        const { ThreadState { is_ending: Cell::new(false), is_asking: Cell::new(false) } };
}

/// To be called once a registry has opened a span on this thread.
pub(crate) fn watch_thread() {
    _ = CANARY.try_with(|_| ());
}
