//! Asks the walk whether it would leave a value out, without spelling any of it.

use super::{Container, OpenContainer, Syntax, Walk, WriteState};
use crate::value::{DynValue, Fields, Scalar, Slot};
use std::mem;

impl WriteState {
    /// Whether a line would have `data` in `slot`. It reads little more than the first value inside.
    pub(crate) fn would_write(&mut self, slot: &Slot<'_>, data: &dyn DynValue) -> bool {
        let (mark, limit) = (self.mark(), mem::take(&mut self.limit));
        let before = self.out().len();
        Walk { state: self, syntax: &Probe }.data(slot, data);
        let is_written = self.out().len() > before;
        self.undo(&mark);
        self.limit = limit;
        is_written
    }
}

/// Writes one byte for each finished value, which fills a state that has no room.
struct Probe;

impl Syntax for Probe {
    /// No text is searched or cut, since none is kept.
    fn put_text(&self, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
        if !slot.leaves_out(text.is_empty()) {
            self.text(state, text);
            state.innermost.len += 1;
        }
    }

    fn key(&self, _: &mut WriteState, _: &Slot<'_>) {}

    fn text(&self, state: &mut WriteState, _: &str) {
        state.out().byte(b'.');
    }

    fn scalar(&self, state: &mut WriteState, _: &Scalar<'_>) {
        state.out().byte(b'.');
    }

    fn open(&self, _: &mut WriteState, _: Container) -> &dyn Syntax {
        self
    }

    fn close(&self, state: &mut WriteState, _: &OpenContainer) {
        state.out().byte(b'.');
    }
}
