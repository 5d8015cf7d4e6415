//! Writes an event's fields to its line, and a copy of each to a recording.

use crate::value::foreign::ForeignValue;
use crate::value::recording::{self, Recorded};
use crate::value::walk::{Walk, WriteState};
use crate::value::with_fields::{self, Attached};
use crate::value::{DynValue, Fields, Scalar, Slot};
use std::mem;

pub(in crate::logger::pipeline) struct Tee<'a> {
    line: Walk<'a>,
    copy: Walk<'a>,
}

impl<'a> Tee<'a> {
    pub(in crate::logger::pipeline) fn new(line: Walk<'a>, copy: &'a mut WriteState) -> Self {
        copy.start(line.state.limit, line.state.threshold);
        copy.hides_secrets = line.state.hides_secrets;
        Self { line, copy: recording::final_walk(copy) }
    }
}

impl<'v> Fields<'v> for Tee<'_> {
    fn text(&mut self, slot: &Slot<'_>, text: &'v str) {
        self.line.text(slot, text);
        self.copy.text(slot, text);
    }

    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        self.line.scalar(slot, scalar);
        self.copy.scalar(slot, scalar);
    }

    /// The value's code runs once, for the copy, and the line has it from there.
    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        let start = self.copy.state.out().len();
        self.copy.state.is_cut = false;
        self.copy.lazy(slot, value);
        let WriteState { pairs, is_cut, others, .. } = &mut *self.copy.state;
        let recorded = Recorded { text: pairs.bytes.text_from(start), is_cut: *is_cut };
        self.line.lazy(&slot.declared.unwrap_or(slot).max(usize::MAX), &recorded);
        self.line.state.others = mem::take(others);
        self.line.state.pairs.is_incomplete |= pairs.is_incomplete;
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, attached: &[Attached]) {
        with_fields::write(attached, slot, self);
        self.text(slot, text);
    }

    fn message(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        self.copy.message(slot, value);
        self.line.message(slot, &self.copy.state.message.as_str());
    }

    fn foreign(&mut self, slot: &Slot<'_>, value: &ForeignValue<'v>) {
        value.write(slot, self);
    }

    fn state(&mut self) -> &mut WriteState {
        self.line.state
    }
}
