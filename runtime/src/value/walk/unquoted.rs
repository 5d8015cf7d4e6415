//! A value as it reads without quotes. Lists and objects are JSON.

use super::{Container, JsonStyle, Nest, Pen, Syntax, ValueWriter};
use crate::text::number::{self, Notation};
use crate::text::time::{Calendar, TimeLayout};
use crate::text::{Buf, duration};
use crate::value::{Lazy, Rank, Scalar, Slot, pool};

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
    value: &dyn Lazy,
    (limit, threshold): (usize, Rank),
    read: impl FnOnce(&str) -> R,
) -> R {
    pool::with(|pen: &mut Pen| {
        pen.start(limit, threshold);
        ValueWriter { pen, syntax: &Unquoted, slot }.guarded(value);
        read(pen.out().as_str())
    })
}

pub(crate) struct Unquoted;

impl Syntax for Unquoted {
    fn key(&self, _: &mut Pen, _: &Slot<'_>) {}

    fn text(&self, pen: &mut Pen, text: &str) {
        pen.out().push_str(text);
    }

    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        unquoted(pen.out(), scalar);
    }

    fn open(&self, pen: &mut Pen, container: Container) -> &dyn Syntax {
        JsonStyle::READABLE.open(pen, container)
    }

    fn close(&self, pen: &mut Pen, inner: &Nest) {
        JsonStyle::READABLE.close(pen, inner);
    }
}

/// Hands a value's text to a map's syntax, as the key of its next entry.
pub(super) struct AsKey<'a>(pub(super) &'a dyn Syntax);

impl Syntax for AsKey<'_> {
    fn key(&self, _: &mut Pen, _: &Slot<'_>) {}

    fn text(&self, pen: &mut Pen, text: &str) {
        self.0.key(pen, &Slot { key: text, ..Slot::KEY });
    }

    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        let start = pen.out().len();
        Unquoted.scalar(pen, scalar);
        pen.rewrite(start, |pen, text| self.text(pen, text));
    }

    fn open(&self, pen: &mut Pen, container: Container) -> &dyn Syntax {
        Unquoted.open(pen, container)
    }

    fn close(&self, pen: &mut Pen, inner: &Nest) {
        Unquoted.close(pen, inner);
        pen.rewrite(inner.start, |pen, text| self.text(pen, text));
    }
}
