//! The values of one event's labels. Text is borrowed and a number stays a number, so that finding
//! a known series formats and copies nothing.

use crate::text::escape::clip;
use crate::value::pool::Pooled;
use crate::value::walk::{Unquoted, Walk, WriteState};
use crate::value::with_fields::Attached;
use crate::value::{DynValue, Fields, Rank, Scalar, Slot};
use std::ops::Range;

/// The bytes that a label's value may take.
pub(super) const MAX_VALUE: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value<T> {
    Text(T),
    Number(u64),
}

impl<T> Value<T> {
    #[inline(always)]
    pub(super) fn map<'a, U>(&'a self, text: impl FnOnce(&'a T) -> U) -> Value<U> {
        match *self {
            Self::Text(ref it) => Value::Text(text(it)),
            Self::Number(n) => Value::Number(n),
        }
    }
}

/// Takes the labels of an event. One whose field writes nothing is empty.
pub struct Labels<'v, const N: usize> {
    values: [Value<&'v str>; N],
    at: usize,
    /// Taken only for a value that has to be formatted.
    state: Option<Box<WriteState>>,
    /// Where in the state the text of each such value is.
    made: [Option<Range<usize>>; N],
}

impl<'v, const N: usize> Labels<'v, N> {
    /// Lends `read` the values that `write` gives.
    #[inline(always)]
    pub(super) fn with(write: impl FnOnce(&mut Self), read: impl FnOnce(&[Value<&str>; N])) {
        let mut this =
            Self { values: [Value::Text(""); N], at: 0, state: None, made: [const { None }; N] };
        write(&mut this);
        let Some(state) = this.state else { return read(&this.values) };
        let (text, mut values) = (state.pairs.bytes.as_str(), this.values);
        for (value, range) in values.iter_mut().zip(this.made) {
            *value = range.and_then(|range| text.get(range)).map_or(*value, Value::Text);
        }
        read(&values);
        state.give_back();
    }

    /// Where the label with this index is to be written.
    #[inline(always)]
    pub fn at(&mut self, index: usize) -> &mut dyn Fields<'v> {
        self.at = index;
        self
    }

    #[inline(always)]
    fn make(&mut self, write: impl FnOnce(&mut Walk<'_>)) {
        let state = self.state();
        let start = state.out().len();
        write(&mut Walk { state, syntax: &Unquoted });
        self.made[self.at] = Some(start..self.state().out().len());
    }
}

#[expect(private_interfaces, reason = "it is public for the derives alone")]
impl<'v, const N: usize> Fields<'v> for Labels<'v, N> {
    #[inline(always)]
    fn text(&mut self, _: &Slot<'_>, text: &'v str) {
        self.values[self.at] = Value::Text(clip(text, MAX_VALUE));
    }

    #[inline(always)]
    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        self.values[self.at] = match scalar {
            Scalar::Bool(value) => Value::Text(if value { "true" } else { "false" }),
            Scalar::U64(n) => Value::Number(n),
            Scalar::I64(n @ 0..) => Value::Number(n.cast_unsigned()),
            _ => return self.make(|out| out.scalar(slot, scalar)),
        };
    }

    #[inline(always)]
    fn unsigned(&mut self, _: &Slot<'_>, n: u64) {
        self.values[self.at] = Value::Number(n);
    }

    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        self.make(|out| out.lazy(slot, value));
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, _: &[Attached]) {
        self.make(|out| out.text(slot, text));
    }

    #[inline]
    fn state(&mut self) -> &mut WriteState {
        self.state.get_or_insert_with(|| {
            let mut state = WriteState::take();
            state.start(MAX_VALUE, Rank::ALL);
            state
        })
    }
}
