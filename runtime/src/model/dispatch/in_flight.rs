//! Lends typed fields to our subscriber or layers, for the length of a dispatch.

use super::Occurrence;
use std::cell::Cell;
use tracing::Metadata;

#[derive(Clone, Copy)]
pub(crate) struct InFlight<'a> {
    pub(crate) occurrence: &'a Occurrence<'a>,
    /// For each logger that writes the event to set its bit in.
    pub(crate) loggers: &'a Cell<u64>,
}

scoped_tls_hkt::scoped_thread_local!(static IN_FLIGHT: for<'a> InFlight<'a>);

/// Gives the result of `dispatch`, and which loggers wrote the event.
#[inline]
pub(super) fn lend<R>(occurrence: &Occurrence<'_>, dispatch: impl FnOnce() -> R) -> (R, u64) {
    let loggers = &Cell::new(0);
    (IN_FLIGHT.set(InFlight { occurrence, loggers }, dispatch), loggers.get())
}

/// Gives `read` the typed fields behind `metadata`, if it is a typed event's or context's.
#[inline]
pub(crate) fn borrow<R>(
    metadata: &Metadata<'_>,
    read: impl FnOnce(Option<InFlight<'_>>) -> R,
) -> R {
    if !IN_FLIGHT.is_set() {
        return read(None);
    }
    IN_FLIGHT.with(|typed| {
        read(std::ptr::eq(&typed.occurrence.site.metadata, metadata).then_some(typed))
    })
}
