//! The one walk over a record's fields.
//!
//! `Display`, `Serialize` and `LogValue` implementations can fail, panic, log or never end, and a
//! field can be empty, too verbose, too long or secret. All of that is decided here, once, whoever the
//! output is for. What is left goes to a [`Syntax`], which only spells it.

mod json;
#[cfg(feature = "serde")]
mod json_text;
mod probe;
pub(crate) mod put;
#[cfg(feature = "serde")]
mod serializer;
pub(crate) mod short;
mod state;
mod syntax;
mod unquoted;
mod writer;

pub(crate) use json::JsonStyle;
pub(crate) use short::{ShortPairs, short_pairs};
pub(crate) use state::{
    Bounded, Container, DEFAULT_LIMIT, FORMATTING_FAILED, LARGEST_READ, OpenContainer, WriteState,
};
pub(crate) use syntax::Syntax;
pub(crate) use unquoted::Unquoted;
pub(crate) use unquoted::{unquoted, with_text, with_text_hiding};
pub(crate) use writer::TOO_DEEP;
pub use writer::{ObjectWriter, ValueWriter};

use super::foreign::ForeignValue;
use super::with_fields::{self, Attached};
use super::{DynValue, Fields, Scalar, Slot};
use std::mem;

/// Writes the fields of a line, a span or an object in one syntax.
pub(crate) struct Walk<'a> {
    pub(crate) state: &'a mut WriteState,
    pub(crate) syntax: &'a dyn Syntax,
}

impl Walk<'_> {
    #[inline]
    pub(crate) fn writer<'s>(&'s mut self, slot: &'s Slot<'s>) -> ValueWriter<'s> {
        ValueWriter { state: self.state, syntax: self.syntax, slot }
    }

    /// Has `write` add exactly one value, which is null if it adds none.
    #[inline(always)]
    fn fill(&mut self, slot: &Slot<'_>, write: impl FnOnce(ValueWriter<'_>)) {
        let before = self.state.innermost.len;
        write(self.writer(slot));
        if self.state.innermost.len == before {
            self.writer(slot).scalar(Scalar::Null);
        }
    }

    /// Starts an entry of a map, whose key is the text of whatever `write` adds.
    #[inline]
    fn entry_key(&mut self, write: impl FnOnce(ValueWriter<'_>)) {
        let syntax: &dyn Syntax = &unquoted::AsKey(self.syntax);
        Walk { state: self.state, syntax }.fill(&Slot::KEY, write);
        self.state.innermost.len -= 1;
    }
}

impl<'v> Fields<'v> for Walk<'_> {
    #[inline]
    fn text(&mut self, slot: &Slot<'_>, text: &'v str) {
        self.syntax.put_text(slot, text, self.state);
    }

    #[inline]
    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        self.syntax.put_scalar(slot, &scalar, self.state);
    }

    fn data(&mut self, slot: &Slot<'_>, value: &'v dyn DynValue) {
        if !self.state.is_full() {
            value.write(self.writer(slot));
        }
    }

    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        self.writer(slot).guarded(value);
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, attached: &[Attached]) {
        if !attached.is_empty() && self.state.innermost.depth == 0 {
            with_fields::write(attached, slot, self);
        }
        // An error is seldom plain enough for a short pair.
        put::text(self.syntax, slot, text, self.state);
    }

    /// A message is kept apart from the pairs, as text without quotes.
    fn message(&mut self, _: &Slot<'_>, value: &dyn DynValue) {
        let state = &mut *self.state;
        state.message.clear();
        mem::swap(&mut state.message, &mut state.pairs.bytes);
        ValueWriter { state, syntax: &Unquoted, slot: &Slot::ITEM }.guarded(value);
        mem::swap(&mut state.message, &mut state.pairs.bytes);
        state.has_message = true;
    }

    fn foreign(&mut self, slot: &Slot<'_>, value: &ForeignValue<'v>) {
        value.write(slot, self);
    }

    fn state(&mut self) -> &mut WriteState {
        self.state
    }
}
