//! What a field can hold, and the one walk over a record's fields.
//!
//! A derive writes an emitter, which makes one typed call a field on [`Fields`]. Behind those calls
//! the [`walk`] decides what is written, and a [`walk::Syntax`] spells it.

#[doc(hidden)]
pub(crate) mod capture;
#[doc(hidden)]
pub(crate) mod check;
#[doc(hidden)]
pub(crate) mod error_chain;
#[doc(hidden)]
pub(crate) mod fields;
#[doc(hidden)]
pub(crate) mod flatten;
pub(crate) mod foreign;
pub(crate) mod guarded;
pub(crate) mod log_level;
pub(crate) mod pairs;
pub(crate) mod pool;
#[doc(hidden)]
pub(crate) mod prefix;
#[doc(hidden)]
pub(crate) mod rank;
pub(crate) mod recording;
#[doc(hidden)]
pub(crate) mod secrets;
pub(crate) mod shape;
#[doc(hidden)]
pub(crate) mod slot;
mod types;
pub(crate) mod walk;
pub(crate) mod with_fields;

pub use fields::{DynValue, Fields, Scalar};
pub use rank::Rank;
pub(crate) use shape::Kind;
pub use shape::Shape;
pub use slot::{FieldDef, Slot};
pub use types::{KRef, Keyed};
pub use walk::ValueWriter;

use std::ops::Deref;

/// A type that can be a field of an event, of a context, or of another value.
///
/// [Derive it](macro@crate::LogValue) for a struct, a newtype or an enum. By hand, tell
/// the [`ValueWriter`] what the value is:
///
/// ```
/// use logevent::{LogValue, Shape, ValueWriter};
///
/// struct Millicores(u32);
///
/// impl LogValue for Millicores {
///     fn log_value(&self, out: ValueWriter<'_>) {
///         out.display(&format_args!("{}m", self.0));
///     }
///
///     fn log_shape() -> Shape {
///         Shape::STRING.never_empty()
///     }
/// }
/// ```
///
/// A field is left out when its value writes nothing, `""`, or an empty list or object.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be logged",
    label = "this type does not implement `LogValue`",
    note = "capture the field through another trait with `#[log(display)]`, `#[log(debug)]` or \
            `#[log(serde)]`",
    note = "or derive `LogValue` for the type, or convert it with `#[log(with = path)]`"
)]
pub trait LogValue {
    /// Describes this value to `out`. Called only when the field is about to be written.
    fn log_value(&self, out: ValueWriter<'_>);

    /// What every value of this type looks like on a line, for the catalog.
    fn log_shape() -> Shape {
        Shape::ANY
    }

    /// False where `max` certainly makes no sense.
    #[doc(hidden)]
    const __MAY_BE_LIST: bool = true;

    /// False for a value that is certainly nested or redacted.
    #[doc(hidden)]
    const __MAY_BE_LABEL: bool = true;

    /// Whether it is written with no code of the user's, and has no more than `depth` derived types
    /// inside one another. A constant would be a cycle for a recursive type.
    #[doc(hidden)]
    #[inline]
    fn __is_data(_depth: u8) -> bool {
        false
    }

    /// Writes this value as a field. A type that needs no code of the user's to read picks a
    /// cheaper method of `out`, and one that can be absent tests for that here.
    #[doc(hidden)]
    #[inline]
    fn __write_field<'v>(&'v self, slot: &Slot<'_>, out: &mut dyn Fields<'v>) {
        out.lazy(slot, &self);
    }

    /// The same for what `pointer` points to. A slice has no size, so its pointer is lent instead.
    #[doc(hidden)]
    #[inline]
    fn __write_pointee<'v, P>(pointer: &'v P, slot: &Slot<'_>, out: &mut dyn Fields<'v>)
    where
        P: Deref<Target = Self> + LogValue,
        Self: 'v,
    {
        Self::__write_field(pointer, slot, out);
    }
}
