//! The values of one event's labels. Text is borrowed and a number stays a number, so that finding
//! a known series formats and copies nothing.

use crate::event::{Site, loggers};
use crate::text::escape::clip;
use crate::value::fields::AnyFields;
use crate::value::pool::Pooled;
use crate::value::walk::{Unquoted, Walk, WriteState};
use crate::value::with_fields::Attached;
use crate::value::{DynValue, Fields, Rank, Scalar, Slot, secrets};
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
    site: &'static Site,
    /// Whether a logger may have a rule for them, so that even a plain value has to be walked.
    may_be_rewritten: bool,
    /// Taken only for a value that has to be formatted.
    state: Option<Box<WriteState>>,
    /// Where in the state the text of each such value is.
    made: [Option<Range<usize>>; N],
}

impl<'v, const N: usize> Labels<'v, N> {
    /// Lends `read` the values that `write` gives.
    #[inline(always)]
    pub(super) fn with(
        site: &'static Site,
        write: impl FnOnce(&mut Self),
        read: impl FnOnce(&[Value<&str>; N]),
    ) {
        let mut this = Self {
            values: [Value::Text(""); N],
            at: 0,
            site,
            may_be_rewritten: loggers::are_customised(),
            state: None,
            made: [const { None }; N],
        };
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

    fn make(&mut self, write: &mut dyn FnMut(&mut AnyFields<'_>)) {
        let (site, state) = (self.site, self.state());
        let start = state.out().len();
        loggers::with_rules(site, &mut Walk { state, syntax: &Unquoted }, write);
        self.made[self.at] = Some(start..self.state().out().len());
    }
}

#[expect(private_interfaces, reason = "it is public for the derives alone")]
impl<'v, const N: usize> Fields<'v> for Labels<'v, N> {
    #[inline(always)]
    fn text(&mut self, slot: &Slot<'_>, text: &'v str) {
        if self.may_be_rewritten || secrets::may_be_in(text) {
            return self.make(&mut |out| out.text(slot, text));
        }
        self.values[self.at] = Value::Text(clip(text, MAX_VALUE));
    }

    #[inline(always)]
    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        self.values[self.at] = match scalar {
            _ if self.may_be_rewritten => return self.make(&mut |out| out.scalar(slot, scalar)),
            Scalar::Bool(value) => Value::Text(if value { "true" } else { "false" }),
            Scalar::U64(n) => Value::Number(n),
            Scalar::I64(n @ 0..) => Value::Number(n.cast_unsigned()),
            _ => return self.make(&mut |out| out.scalar(slot, scalar)),
        };
    }

    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        self.make(&mut |out| out.lazy(slot, value));
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, _: &[Attached]) {
        self.make(&mut |out| out.text(slot, text));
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
