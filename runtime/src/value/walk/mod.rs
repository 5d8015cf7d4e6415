//! The one walk over a record's fields.
//!
//! `Display`, `Serialize` and `LogValue` implementations can fail, panic, log or never end, and a
//! field can be empty, too verbose or too long. All of that is decided here, once, whoever the
//! output is for. What is left goes to a [`Syntax`], which only spells it.

mod json;
#[cfg(feature = "serde")]
mod json_text;
mod probe;
mod put;
#[cfg(feature = "serde")]
mod serializer;
mod state;
mod syntax;
mod unquoted;
mod writer;

pub(crate) use json::JsonStyle;
pub(crate) use put::Put;
pub(crate) use state::{
    Bounded, Container, DEFAULT_LIMIT, FORMATTING_FAILED, LARGEST_READ, OpenContainer, WriteState,
};
pub(crate) use syntax::{Lead, Syntax};
#[cfg(feature = "metrics")]
pub(crate) use unquoted::Unquoted;
pub(crate) use unquoted::{unquoted, with_text};
pub(crate) use writer::TOO_DEEP;
pub use writer::{ObjectWriter, ValueWriter};

use super::with_fields::{self, Attached};
use super::{DynValue, Fields, Scalar, Slot};
use std::time::Duration;

/// Writes the fields of a line, a span or an object in one syntax.
pub(crate) struct Walk<'a, S: ?Sized = dyn Syntax + 'a> {
    pub(crate) state: &'a mut WriteState,
    pub(crate) syntax: &'a S,
}

impl Walk<'_> {
    #[inline(always)]
    pub(crate) fn writer<'s>(&'s mut self, slot: &'s Slot<'s>) -> ValueWriter<'s> {
        ValueWriter { state: self.state, syntax: self.syntax, slot }
    }

    /// Has `write` add exactly one value, which is null if it adds none.
    #[inline(always)]
    fn fill(&mut self, slot: &Slot<'_>, write: impl FnOnce(ValueWriter<'_>)) {
        let before = self.state.nest.len;
        write(self.writer(slot));
        if self.state.nest.len == before {
            self.writer(slot).scalar(Scalar::Null);
        }
    }

    /// Starts an entry of a map, whose key is the text of whatever `write` adds.
    #[inline]
    fn entry_key(&mut self, write: impl FnOnce(ValueWriter<'_>)) {
        let syntax: &dyn Syntax = &unquoted::AsKey(self.syntax);
        Walk { state: self.state, syntax }.fill(&Slot::KEY, write);
        self.state.nest.len -= 1;
    }
}

impl<'v, S: Syntax + ?Sized> Fields<'v> for Walk<'_, S> {
    #[inline]
    fn text(&mut self, slot: &Slot<'_>, text: &'v str) {
        self.syntax.put_text(slot, text, self.state);
    }

    #[inline(always)]
    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        self.syntax.put_scalar(slot, &scalar, self.state);
    }

    #[inline]
    fn unsigned(&mut self, slot: &Slot<'_>, n: u64) {
        self.syntax.put_unsigned(slot, n, self.state);
    }

    #[inline]
    fn duration(&mut self, slot: &Slot<'_>, duration: Duration) {
        self.syntax.put_duration(slot, duration, self.state);
    }

    fn data(&mut self, slot: &Slot<'_>, value: &'v dyn DynValue) {
        if !self.state.is_full() {
            value.write(ValueWriter { state: self.state, syntax: self.syntax.erased(), slot });
        }
    }

    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        ValueWriter { state: self.state, syntax: self.syntax.erased(), slot }.guarded(value);
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, attached: &[Attached]) {
        if !attached.is_empty() && self.state.nest.depth == 0 {
            with_fields::write(
                attached,
                slot,
                &mut Walk { state: self.state, syntax: self.syntax.erased() },
            );
        }
        self.text(slot, text);
    }

    fn state(&mut self) -> &mut WriteState {
        self.state
    }
}
