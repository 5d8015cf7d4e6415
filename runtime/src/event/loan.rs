//! Passes what tracing has no type for from one side of a call to the other.

use super::dispatch::{Occurrence, Outcome};
use std::cell::Cell;
use std::ptr;
use tracing::Metadata;

/// Only the innermost loan is seen, which is the one for the call at hand.
pub(crate) enum Loan<'a> {
    /// To our subscriber or layers, during a dispatch.
    Typed(Typed<'a>),
    /// The same, for the key-value pairs of a `log` record.
    #[cfg(feature = "log")]
    Pairs(&'a dyn log::kv::Source),
}

#[derive(Clone, Copy)]
pub(crate) struct Typed<'a> {
    pub(crate) occurrence: &'a Occurrence<'a>,
    /// For the loggers to say what they did with it.
    pub(crate) outcome: &'a Cell<Outcome>,
}

scoped_tls_hkt::scoped_thread_local!(static LOAN: for<'a> &'a Loan<'a>);

impl<'a> Loan<'a> {
    #[inline]
    pub(crate) fn during<R>(&self, call: impl FnOnce() -> R) -> R {
        LOAN.set(self, call)
    }

    /// The typed fields behind `metadata`, if that is what was lent.
    #[inline]
    pub(crate) fn typed(&self, metadata: &Metadata<'_>) -> Option<Typed<'a>> {
        match *self {
            Self::Typed(typed) if ptr::eq(&typed.occurrence.site.metadata, metadata) => Some(typed),
            _ => None,
        }
    }
}

#[inline]
pub(crate) fn borrow<R>(read: impl FnOnce(Option<&Loan<'_>>) -> R) -> R {
    if LOAN.is_set() { LOAN.with(|loan| read(Some(loan))) } else { read(None) }
}
