//! What an event needs from this crate's loggers, which are built on top of it.

use super::Site;
use super::dispatch::{Occurrence, Outcome, tracing_event};
use crate::value::Rank;
use crate::value::fields::AnyFields;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tracing::{Dispatch, dispatcher};

/// What the other layers of a subscriber may see of a typed event.
#[derive(Clone, Copy)]
pub(crate) struct Shared {
    /// The most verbose field.
    pub(crate) threshold: Rank,
    pub(crate) hides_secrets: bool,
}

pub(crate) type WriteFields<'a> = dyn FnMut(&mut AnyFields<'_>) + 'a;

/// How to reach the loggers of a subscriber. The first three are about a logger that is the whole
/// current subscriber, and so takes typed events as they are.
pub(crate) struct Lookup {
    pub(crate) is_alone: fn() -> bool,
    pub(crate) event: fn(&Occurrence<'_>) -> Outcome,
    pub(crate) threshold: fn(&Site) -> Option<Option<Rank>>,
    pub(crate) shared: fn() -> Option<Shared>,
    pub(crate) with_rules: fn(&Dispatch, &Site, &mut AnyFields<'_>, &mut WriteFields<'_>),
}

static LOOKUP: OnceLock<Lookup> = OnceLock::new();

/// Whether any logger of the process has had a rule, or has shown Secrets.
static IS_CUSTOMISED: AtomicBool = AtomicBool::new(false);

/// To be called before a logger becomes anyone's subscriber or layer.
pub(crate) fn note(lookup: Lookup, is_customised: bool) {
    LOOKUP.get_or_init(|| lookup);
    IS_CUSTOMISED.fetch_or(is_customised, Relaxed);
}

#[inline]
pub(crate) fn are_customised() -> bool {
    IS_CUSTOMISED.load(Relaxed)
}

/// Whether a logger is the whole current subscriber.
#[inline]
pub(crate) fn is_alone() -> bool {
    LOOKUP.get().is_some_and(|it| (it.is_alone)())
}

/// Gives `event` to that logger if there is one, and else to tracing.
#[inline]
pub(crate) fn send(event: &Occurrence<'_>) -> Outcome {
    LOOKUP.get().map_or(tracing_event as fn(&Occurrence<'_>) -> Outcome, |it| it.event)(event)
}

/// The most verbose field that such a logger would write for `site`, unless it would drop the event.
#[inline]
pub(crate) fn threshold(site: &Site) -> Option<Option<Rank>> {
    (LOOKUP.get()?.threshold)(site)
}

pub(crate) fn shared() -> Option<Shared> {
    (LOOKUP.get()?.shared)()
}

/// Has `write` add fields of an event to an output that is no line, such as a label. They pass
/// through what the current subscriber's loggers would do to them on a line.
pub(crate) fn with_rules(site: &Site, out: &mut AnyFields<'_>, write: &mut WriteFields<'_>) {
    match LOOKUP.get().filter(|_| are_customised()) {
        Some(it) => (it.with_rules)(&dispatcher::get_default(Dispatch::clone), site, out, write),
        None => write(out),
    }
}
