//! A value as it reads without quotes. Lists and objects are JSON.

use super::{Container, JsonStyle, OpenContainer, Syntax, ValueWriter, WriteState};
use crate::text::number::{self, Notation};
use crate::text::time::{Calendar, TimeLayout};
use crate::text::{Buf, duration};
use crate::value::{DynValue, Rank, Scalar, Slot, pool};

pub(crate) fn unquoted(out: &mut Buf, scalar: &Scalar<'_>) {
    match *scalar {
        Scalar::Float(x) => number::float(out, x, Notation::Json),
        Scalar::Duration(duration) => duration::text(out, duration),
        Scalar::MinusDuration(length) => duration::negative_text(out, length),
        Scalar::Time(time) => Calendar::default().rfc3339(out, time, TimeLayout::Rfc3339Trimmed),
        Scalar::Ref(reference) => reference.parts().into_iter().for_each(|part| out.push_str(part)),
        _ => JsonStyle::READABLE.write(out, scalar),
    }
}

/// Lends the text of `value`, as it would be in `slot`. It is empty if the value is left out.
pub(crate) fn with_text<R>(
    slot: &Slot<'_>,
    value: &dyn DynValue,
    (limit, threshold): (usize, Rank),
    read: impl FnOnce(&str) -> R,
) -> R {
    with_text_hiding(true, slot, value, (limit, threshold), read)
}

/// The same, with its Secrets unless `hides_secrets`.
pub(crate) fn with_text_hiding<R>(
    hides_secrets: bool,
    slot: &Slot<'_>,
    value: &dyn DynValue,
    (limit, threshold): (usize, Rank),
    read: impl FnOnce(&str) -> R,
) -> R {
    pool::with(|state: &mut WriteState| {
        state.start(limit, threshold);
        state.hides_secrets = hides_secrets;
        ValueWriter { state, syntax: &Unquoted, slot }.guarded(value);
        read(state.out().as_str())
    })
}

pub(crate) struct Unquoted;

impl Syntax for Unquoted {
    fn key(&self, _: &mut WriteState, _: &Slot<'_>) {}

    fn text(&self, state: &mut WriteState, text: &str) {
        state.out().push_str(text);
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        unquoted(state.out(), scalar);
    }

    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        JsonStyle::READABLE.open(state, container)
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        JsonStyle::READABLE.close(state, inner);
    }
}

/// Hands a value's text to a map's syntax, as the key of its next entry.
pub(super) struct AsKey<'a>(pub(super) &'a dyn Syntax);

impl Syntax for AsKey<'_> {
    fn key(&self, _: &mut WriteState, _: &Slot<'_>) {}

    fn text(&self, state: &mut WriteState, text: &str) {
        self.0.key(state, &Slot { key: text, ..Slot::KEY });
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        let start = state.out().len();
        Unquoted.scalar(state, scalar);
        state.rewrite(start, |state, text| self.text(state, text));
    }

    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        Unquoted.open(state, container)
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        Unquoted.close(state, inner);
        state.rewrite(inner.start, |state, text| self.text(state, text));
    }
}
