//! What a walk asks of a format.

use super::{Container, Nest, Pen};
use crate::model::site::Position;
use crate::model::{Scalar, Slot};
use std::panic::RefUnwindSafe;

/// Spells the contents of one line, list or object into `pen.pairs`. `pen.nest` says which kind of
/// container that is, and how much is in it already.
///
/// A syntax keeps no state but in the pen, so that the walk can undo what it wrote.
pub(crate) trait Syntax: Sync + RefUnwindSafe {
    /// Writes what comes before the next value: punctuation, and a key unless it is an item.
    fn key(&self, pen: &mut Pen, slot: &Slot<'_>);

    fn text(&self, pen: &mut Pen, text: &str);

    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>);

    /// Starts a list or an object, and gives the syntax of what is inside.
    fn open(&self, pen: &mut Pen, container: Container) -> &dyn Syntax;

    /// Ends what [`Syntax::open`] started.
    fn close(&self, pen: &mut Pen, inner: &Nest);

    #[inline(always)]
    fn lead(&self, pen: &mut Pen, slot: &Slot<'_>) {
        if matches!(slot.position, Position::Field | Position::Item) {
            self.key(pen, slot);
        }
    }

    /// Each syntax gets its own copy of this and the next, so that a pair is one virtual call.
    fn put_text(&self, pen: &mut Pen, slot: &Slot<'_>, text: &str) {
        self.lead(pen, slot);
        self.text(pen, text);
        pen.nest.len += 1;
    }

    fn put_scalar(&self, pen: &mut Pen, slot: &Slot<'_>, scalar: &Scalar<'_>) {
        self.lead(pen, slot);
        self.scalar(pen, scalar);
        pen.nest.len += 1;
    }
}
