//! Hands a typed event or context to the current `tracing` subscriber.
//!
//! There are two roads. The subscriber that `init` installs has no other layer to serve, so it
//! takes the typed values directly. Any other gets an ordinary tracing event with real fields,
//! and while that is dispatched the typed values are lent to our layers inside it.

mod fields;
#[cfg(feature = "logger")]
pub(crate) mod lent;

use crate::model::rank::Rank;
use crate::model::site::Site;
use crate::model::value::Value;
use std::panic::Location;
use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};
use tracing::{Dispatch, Event, Id, Span, dispatcher};

#[cfg(feature = "logger")]
use crate::logger::Solo;

/// One emitted event, or one opened context.
pub(crate) struct Occurrence<'a> {
    pub(crate) site: &'static Site,
    pub(crate) values: &'a [Value<'a>],
    pub(crate) caller: &'static Location<'static>,
}

pub(crate) enum Parent {
    Current,
    Explicit(Option<Id>),
}

/// Whether an event could be wanted, found without `Subscriber::enabled`.
///
/// Per-layer filters keep the answer of `enabled` for the event that they expect next, so asking
/// it with no event to follow makes them swallow someone else's.
#[inline]
pub(crate) fn may_be_wanted(site: &'static Site) -> bool {
    let interest = site.callsite.interest();
    interest.is_always()
        || (!interest.is_never() && dispatcher::get_default(|current| may_want(current, site)))
}

pub(crate) fn may_any_be_wanted(sites: &'static [Site]) -> bool {
    sites.iter().any(may_be_wanted)
}

fn may_want(current: &Dispatch, site: &'static Site) -> bool {
    !current.register_callsite(&site.metadata).is_never()
}

/// The most verbose field of this event that the current subscriber may write.
pub(crate) fn detail(
    #[cfg_attr(not(feature = "logger"), expect(unused_variables))] site: &Site,
) -> Rank {
    #[cfg(feature = "logger")]
    if let Some(detail) =
        dispatcher::get_default(|current| Some(current.downcast_ref::<Solo>()?.detail(site)))
    {
        return detail;
    }
    Rank::wanted()
}

/// Says whether a subscriber took the event.
pub(crate) fn event(event: &Occurrence<'_>, always_wanted: bool) -> bool {
    if *event.site.metadata.level() > STATIC_MAX_LEVEL {
        return false;
    }
    #[cfg(feature = "logger")]
    if let Some(solo) = Solo::installed() {
        return solo.typed_event(event, always_wanted);
    }
    other_event(event, always_wanted)
}

#[inline(never)]
fn other_event(event: &Occurrence<'_>, always_wanted: bool) -> bool {
    #[cfg(feature = "logger")]
    if let Some(taken) = dispatcher::get_default(|current| {
        current.downcast_ref::<Solo>().map(|solo| solo.typed_event(event, always_wanted))
    }) {
        return taken;
    }
    let metadata = &event.site.metadata;
    if *metadata.level() > LevelFilter::current() || !may_be_wanted(event.site) {
        return false;
    }
    // Users' code runs in `with_value_set`, and may log, so `enabled` must come after it.
    fields::with_value_set(event, |values| {
        dispatcher::get_default(|current| {
            let wanted = always_wanted || current.enabled(metadata);
            if wanted {
                current.event(&Event::new(metadata, values));
            }
            wanted
        })
    })
}

pub(crate) fn span(context: &Occurrence<'_>, parent: &Parent) -> Span {
    let metadata = &context.site.metadata;
    let open = |values: &tracing::field::ValueSet<'_>| match parent {
        Parent::Current => Span::new(metadata, values),
        Parent::Explicit(parent) => Span::child_of(parent.clone(), metadata, values),
    };
    #[cfg(feature = "logger")]
    if dispatcher::get_default(Dispatch::is::<Solo>) {
        return lent::lend(context, None, || fields::with_no_values(metadata, open));
    }
    if thread_is_ending() {
        return Span::none();
    }
    let span = fields::with_value_set(context, |values| {
        let always_wanted = context.site.callsite.interest().is_always();
        let wanted = always_wanted || dispatcher::get_default(|current| current.enabled(metadata));
        if wanted { open(values) } else { Span::none() }
    });
    watch_thread();
    span
}

/// tracing-subscriber's registry aborts the process if a span opens after its thread-locals are
/// gone. They are destroyed latest first, so one made just after them is an early warning.
struct Canary;

impl Drop for Canary {
    fn drop(&mut self) {
        ENDING.set(true);
    }
}

thread_local! {
    static CANARY: Canary = const { Canary };
    static ENDING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// To be called once a registry has opened a span on this thread.
pub(crate) fn watch_thread() {
    _ = CANARY.try_with(|_| ());
}

fn thread_is_ending() -> bool {
    ENDING.get()
}
