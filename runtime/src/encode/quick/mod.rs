//! The common case in one pass: an event with no key that its line has yet.
//!
//! These paths keep no index of what they wrote. On a repeated key, an error or a line over the
//! limit they give up, and the general path starts over and gives the bytes that they would have.

mod cache;
mod plain;
mod span;
mod typed;

pub(crate) use cache::Caches;

use super::{Encoder, Pairs, Scratch};
use crate::format::{Layout, Streamed};
use crate::model::dispatch::Occurrence;
use crate::model::rank::Rank;
use crate::model::tape::Tape;
use std::time::SystemTime;
use tracing::Event;

/// How far [`Quick::typed`] got.
pub(crate) enum Progress {
    Done,
    /// The field with this index needs more care. [`Quick::resume`] can go on from it.
    Stopped(usize),
    GaveUp,
}

/// What [`Quick::resume`] needs to write any field.
#[derive(Clone, Copy)]
pub(crate) struct Rest<'a> {
    pub(crate) event: &'a Occurrence<'a>,
    pub(crate) from: usize,
    /// The event's values that run users' code.
    pub(crate) recorded: Option<&'a Tape>,
    /// The most verbose field that is wanted.
    pub(crate) detail: Rank,
}

/// Lines are built in `scratch.line`. Each streamed format gets its own copy of these methods.
pub(crate) trait Quick: Send + Sync {
    fn typed(
        &self,
        encoder: &Encoder,
        scratch: &mut Scratch,
        event: &Occurrence<'_>,
        time: SystemTime,
    ) -> Progress;

    /// Says whether the line is done.
    fn resume(&self, encoder: &Encoder, scratch: &mut Scratch, rest: Rest<'_>) -> bool;

    /// Says whether the line is done. `event` must not be a `log` record.
    fn plain(
        &self,
        encoder: &Encoder,
        scratch: &mut Scratch,
        event: &Event<'_>,
        time: SystemTime,
    ) -> bool;

    /// Starts the pairs of a context, and says how many of its fields that dealt with.
    fn span(&self, encoder: &Encoder, pairs: &mut Pairs, context: &Occurrence<'_>) -> usize;
}

impl<L: Layout + Streamed> Quick for L {
    fn typed(
        &self,
        encoder: &Encoder,
        scratch: &mut Scratch,
        event: &Occurrence<'_>,
        time: SystemTime,
    ) -> Progress {
        typed::start(self, encoder, scratch, event, time)
    }

    fn resume(&self, encoder: &Encoder, scratch: &mut Scratch, rest: Rest<'_>) -> bool {
        typed::resume(self, encoder, scratch, rest)
    }

    fn plain(
        &self,
        encoder: &Encoder,
        scratch: &mut Scratch,
        event: &Event<'_>,
        time: SystemTime,
    ) -> bool {
        plain::write(self, encoder, scratch, event, time)
    }

    fn span(&self, encoder: &Encoder, pairs: &mut Pairs, context: &Occurrence<'_>) -> usize {
        span::write(self, encoder, pairs, context)
    }
}
