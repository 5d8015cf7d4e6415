//! What a walk asks of a format.

use super::{Container, OpenContainer, Put, WriteState};
use crate::text::Burst;
use crate::value::slot::Position;
use crate::value::{Scalar, Slot};
use std::panic::RefUnwindSafe;

/// Spells the contents of one line, list or object into `state.pairs`. `state.nest` says which kind of
/// container that is, and how much is in it already.
///
/// A syntax keeps all that changes in the [`WriteState`], so that the walk can undo what it wrote. The `brief`
/// methods are optional. They write the same bytes as the others, for less.
pub(crate) trait Syntax: Put + Sync + RefUnwindSafe {
    /// Writes what comes before the next value: punctuation, and a key unless it is an item.
    fn key(&self, state: &mut WriteState, slot: &Slot<'_>);

    fn text(&self, state: &mut WriteState, text: &str);

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>);

    /// Starts a list or an object, and gives the syntax of what is inside.
    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax;

    /// Ends what [`Syntax::open`] started.
    fn close(&self, state: &mut WriteState, inner: &OpenContainer);

    /// What [`Syntax::lead`] would write, where that is known beforehand. A syntax that gives it
    /// must write whole numbers and booleans as JSON does.
    #[inline(always)]
    fn brief_lead(&self, _: &mut Burst<'_>, _: &OpenContainer, _: &Slot<'_>) -> Option<Lead> {
        None
    }

    /// The same for a field whose key is known only now, and needs no escape.
    #[inline(always)]
    fn brief_key(&self, _: &mut Burst<'_>, _: &OpenContainer, _: &str) -> Option<Lead> {
        None
    }

    /// What [`Syntax::text`] would write, for text that needs no escape and is not empty.
    #[inline(always)]
    fn brief_text(&self, _: &mut Burst<'_>, _: &str) -> Option<()> {
        None
    }

    /// What [`Syntax::scalar`] would write, for those that are brief.
    #[inline(always)]
    fn brief_scalar(&self, _: &mut Burst<'_>, _: &Scalar<'_>) -> Option<()> {
        None
    }

    #[inline(always)]
    fn lead(&self, state: &mut WriteState, slot: &Slot<'_>) {
        if matches!(slot.position, Position::Field | Position::Item) {
            self.key(state, slot);
        }
    }
}

/// What a lead starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lead {
    /// One of the line's own pairs, which are noted.
    Pair,
    Inner,
}
