//! Writes an event's fields to its line, and each as an attribute too.

use super::draft::RecordDraft;
use crate::value::foreign::ForeignValue;
use crate::value::recording::Node;
use crate::value::walk::{Walk, WriteState};
use crate::value::with_fields::{self, Attached};
use crate::value::{DynValue, Fields, Scalar, Slot};
use std::mem;

pub(in crate::logger::pipeline) struct Tee<'a> {
    pub(in crate::logger::pipeline) line: Walk<'a>,
    pub(in crate::logger::pipeline) record: &'a mut RecordDraft,
}

impl<'v> Fields<'v> for Tee<'_> {
    fn text(&mut self, slot: &Slot<'_>, text: &'v str) {
        self.line.text(slot, text);
        self.record.add(slot, &Node::Text(text));
    }

    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        self.line.scalar(slot, scalar);
        self.record.add(slot, &Node::Scalar(scalar));
    }

    /// The value's code runs once, for the attribute, and the line has it from there.
    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        let state = self.record.add_lazy(slot, value);
        self.line.lazy(&slot.declared.unwrap_or(slot).max(usize::MAX), &state.recorded());
        self.line.state.others = mem::take(&mut state.others);
        self.line.state.pairs.is_incomplete |= state.pairs.is_incomplete;
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, attached: &[Attached]) {
        with_fields::write(attached, slot, self);
        self.text(slot, text);
    }

    fn message(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        self.line.message(slot, value);
    }

    fn foreign(&mut self, slot: &Slot<'_>, value: &ForeignValue<'v>) {
        value.write(slot, self);
    }

    fn state(&mut self) -> &mut WriteState {
        self.line.state
    }
}
