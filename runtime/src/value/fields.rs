//! What an emitter calls: a method for each kind of value.

use super::foreign::ForeignValue;
use super::walk::WriteState;
use super::with_fields::Attached;
use super::{Rank, Slot};
use crate::text::time::Timestamp;
use crate::{KRef, LogValue, ValueWriter};
use std::time::Duration;

/// What stands for the value of a `redact` field.
pub const REDACTED: &str = "[redacted]";

/// Takes the fields of an event, a context or a nested object, in order.
///
/// The field's type picks the method. Text, scalars and data are borrowed for `'v`, so that they
/// can be kept for other subscribers without a copy.
#[expect(private_interfaces, reason = "it is public for the derives alone")]
pub trait Fields<'v> {
    fn text(&mut self, slot: &Slot<'_>, text: &'v str);

    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>);

    /// A list or an object with no code of the user's in it, which may be read any number of times.
    fn data(&mut self, slot: &Slot<'_>, value: &'v dyn DynValue) {
        self.lazy(slot, value);
    }

    /// A value that takes code to read, which may fail, panic or log. It is run once at most.
    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue);

    /// The text of an error, and the fields that it carried.
    fn error(&mut self, slot: &Slot<'_>, text: &str, attached: &[Attached]);

    /// The message of an event that has no constant one.
    fn message(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        self.lazy(slot, value);
    }

    /// One of tracing's own values, in an inline call.
    fn foreign(&mut self, slot: &Slot<'_>, value: &ForeignValue<'v>) {
        self.lazy(slot, value);
    }

    /// The state of the walk behind these fields, which knows how much is wanted.
    fn state(&mut self) -> &mut WriteState;
}

/// [`Fields`] that keep nothing, and so take values of any lifetime.
pub(crate) type AnyFields<'a> = dyn for<'v> Fields<'v> + 'a;

/// Whether a field with this `level` of its own is written.
#[inline]
pub fn wants(out: &mut dyn Fields<'_>, level: Rank) -> bool {
    out.state().wants(level)
}

/// Writes how many items `max` left out of the list just before, for a field with `others`.
pub fn write_others(slot: &Slot<'_>, out: &mut dyn Fields<'_>) {
    if let count @ 1.. = std::mem::take(&mut out.state().others) {
        out.scalar(slot, Scalar::U64(count as u64));
    }
}

/// How many derived types deep data may be. Any bound ends the question for a recursive type.
const DATA_DEPTH: u8 = 4;

/// Writes a list or an object as a field.
#[inline]
pub fn write_nested<'v, T: LogValue>(value: &'v T, slot: &Slot<'_>, out: &mut dyn Fields<'v>) {
    if T::__is_data(DATA_DEPTH) { out.data(slot, value) } else { out.lazy(slot, value) }
}

/// The fields of one event or context.
pub(crate) trait Record {
    fn write<'v>(&'v self, out: &mut dyn Fields<'v>);
}

/// A single value that is never empty.
///
/// With a tag of one byte it would be copied in odd pieces, which stalls the next read of it.
#[derive(Clone, Copy, Debug)]
#[repr(u64)]
#[expect(private_interfaces, reason = "it is public for the derives alone")]
pub enum Scalar<'a> {
    /// Only inside a list or a map, since a field is left out instead.
    Null,
    Bool(bool),
    I64(i64),
    U64(u64),
    I128(i128),
    U128(u128),
    Float(f64),
    Duration(Duration),
    /// A negative duration of this length.
    MinusDuration(Duration),
    Time(Timestamp),
    Ref(KRef<'a>),
}

impl Scalar<'_> {
    /// The same value, if tracing has its type.
    #[inline(always)]
    pub(crate) fn as_tracing_value(&self) -> Option<&(dyn tracing::Value + 'static)> {
        Some(match self {
            Self::Bool(value) => value,
            Self::I64(n) => n,
            Self::U64(n) => n,
            Self::I128(n) => n,
            Self::U128(n) => n,
            Self::Float(x) => x,
            _ => return None,
        })
    }
}

/// [`LogValue`], as a trait object.
pub trait DynValue {
    fn write(&self, out: ValueWriter<'_>);
}

impl<T: LogValue> DynValue for T {
    fn write(&self, out: ValueWriter<'_>) {
        self.log_value(out);
    }
}

impl LogValue for Scalar<'_> {
    fn log_value(&self, out: ValueWriter<'_>) {
        out.scalar(*self);
    }
}
