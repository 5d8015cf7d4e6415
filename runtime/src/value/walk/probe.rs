//! Asks the walk whether it would leave a value out, without spelling any of it.

use super::{Container, Nest, Pen, Syntax, Walk};
use crate::value::{Fields, Lazy, Scalar, Slot};
use std::mem;

impl Pen {
    /// Whether a line would have `data` in `slot`. It reads little more than the first value inside.
    pub(crate) fn would_write(&mut self, slot: &Slot<'_>, data: &dyn Lazy) -> bool {
        let (mark, limit) = (self.mark(), mem::take(&mut self.limit));
        let before = self.out().len();
        Walk { pen: self, syntax: &Probe }.data(slot, data);
        let is_written = self.out().len() > before;
        self.undo(&mark);
        self.limit = limit;
        is_written
    }
}

/// Writes one byte for each finished value, which fills a pen that has no room.
struct Probe;

impl Syntax for Probe {
    fn key(&self, _: &mut Pen, _: &Slot<'_>) {}

    fn text(&self, pen: &mut Pen, _: &str) {
        pen.out().byte(b'.');
    }

    fn scalar(&self, pen: &mut Pen, _: &Scalar<'_>) {
        pen.out().byte(b'.');
    }

    fn open(&self, _: &mut Pen, _: Container) -> &dyn Syntax {
        self
    }

    fn close(&self, pen: &mut Pen, _: &Nest) {
        pen.out().byte(b'.');
    }
}
