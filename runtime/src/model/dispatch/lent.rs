//! Lends typed values to our layers for the length of a dispatch.

use super::Occurrence;
use crate::model::tape::Tape;
use tracing::Metadata;

#[derive(Clone, Copy)]
pub(crate) struct Lent<'a> {
    pub(crate) occurrence: &'a Occurrence<'a>,
    /// The values that run users' code, already recorded, so that it does not run again.
    pub(crate) recorded: Option<&'a Tape>,
}

scoped_tls_hkt::scoped_thread_local!(static LENT: for<'a> Lent<'a>);

#[inline]
pub(super) fn lend<R>(
    occurrence: &Occurrence<'_>,
    recorded: Option<&Tape>,
    dispatch: impl FnOnce() -> R,
) -> R {
    LENT.set(Lent { occurrence, recorded }, dispatch)
}

/// Gives `read` the typed values behind `metadata`, if it is a typed event's or context's.
#[inline]
pub(crate) fn borrow<R>(metadata: &Metadata<'_>, read: impl FnOnce(Option<Lent<'_>>) -> R) -> R {
    if !LENT.is_set() {
        return read(None);
    }
    LENT.with(|lent| read(std::ptr::eq(&lent.occurrence.site.metadata, metadata).then_some(lent)))
}
