//! Joins the fields of flattened structs, at compile time.

use super::walk::Container;
use super::{FieldDef, Fields, Rank, Slot};
use crate::{LogValue, ValueWriter};
use std::rc::Rc;
use std::sync::Arc;

/// A struct or an enum with data that derives `LogValue`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be flattened",
    label = "its keys are not known at compile time",
    note = "`flatten` takes a struct or an enum with data that derives `LogValue`; remove it to \
            write the value under one key"
)]
pub trait Flatten {
    const FIELDS: &'static [FieldDef];
    const OPTIONAL: bool = false;
    /// For an enum, the fields of each variant whose data is an object.
    const VARIANTS: &'static [&'static [FieldDef]] = &[];

    /// The emitter. `defs` are `FIELDS`, with the options of any `flatten` field that brought them.
    fn write_fields<'v>(&'v self, defs: &[FieldDef], out: &mut dyn Fields<'v>);
}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<T: Flatten> Flatten for $ty {
            const FIELDS: &'static [FieldDef] = T::FIELDS;
            const OPTIONAL: bool = T::OPTIONAL;

            #[inline]
            fn write_fields<'v>(&'v self, defs: &[FieldDef], out: &mut dyn Fields<'v>) {
                T::write_fields(self, defs, out);
            }
        }
    )*};
}

pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>);

impl<T: Flatten> Flatten for Option<T> {
    const FIELDS: &'static [FieldDef] = T::FIELDS;
    const OPTIONAL: bool = true;

    #[inline]
    fn write_fields<'v>(&'v self, defs: &[FieldDef], out: &mut dyn Fields<'v>) {
        if let Some(inner) = self {
            inner.write_fields(defs, out);
        }
    }
}

/// Writes a struct as a nested object.
pub fn write_object<T: Flatten>(value: &T, out: ValueWriter<'_>) {
    out.nested(Container::Object, |inside| value.write_fields(T::FIELDS, inside));
}

/// Writes the data of a variant as a nested object, whose fields `write` adds.
pub fn write_variant<'v>(
    write: &dyn Fn(&mut dyn Fields<'v>),
    slot: &Slot<'_>,
    out: &mut dyn Fields<'v>,
) {
    struct Data<'a, 'v>(&'a dyn Fn(&mut dyn Fields<'v>));

    impl LogValue for Data<'_, '_> {
        fn log_value(&self, out: ValueWriter<'_>) {
            out.nested(Container::Object, |inside| (self.0)(inside));
        }
    }

    out.lazy(slot, &Data(write));
}

/// Gives each field its index.
pub const fn numbered<const N: usize>(mut fields: [FieldDef; N]) -> [FieldDef; N] {
    let mut at = 0;
    while at < N {
        (fields[at], at) = (fields[at].at(at), at + 1);
    }
    fields
}

/// A run of fields, and the options of the `flatten` field that brought them.
pub struct Part {
    pub(super) fields: &'static [FieldDef],
    pub(super) is_flattened: bool,
    optional: bool,
    keep_empty: bool,
    rank: Rank,
}

impl Part {
    pub const fn own(fields: &'static [FieldDef]) -> Self {
        Self { fields, is_flattened: false, optional: false, keep_empty: false, rank: Rank::OFF }
    }

    pub const fn flattened(fields: &'static [FieldDef], optional: bool) -> Self {
        Self { is_flattened: true, optional, ..Self::own(fields) }
    }

    pub const fn keep_empty(self) -> Self {
        Self { keep_empty: true, ..self }
    }

    pub const fn level(self, rank: Rank) -> Self {
        Self { rank, ..self }
    }
}

pub const fn count(parts: &[Part]) -> usize {
    match parts {
        [] => 0,
        [first, rest @ ..] => first.fields.len() + count(rest),
    }
}

pub const fn join<const N: usize>(mut parts: &[Part]) -> [FieldDef; N] {
    let mut joined = [FieldDef::named(""); N];
    let mut len = 0;
    while let [part, rest @ ..] = parts {
        let mut fields = part.fields;
        while let [field, rest @ ..] = fields {
            joined[len] = field.level(part.rank).at(len);
            joined[len].is_optional |= part.optional;
            joined[len].keep_empty |= part.keep_empty;
            (fields, len) = (rest, len + 1);
        }
        parts = rest;
    }
    joined
}

/// Where the fields of `parts[at]` start among the joined ones.
pub const fn offset(parts: &[Part], at: usize) -> usize {
    count(parts.split_at(at).0)
}

/// The names that tracing gets. An event's `N` has one more place, for its message.
pub const fn names<const N: usize>(fields: &[FieldDef]) -> [&'static str; N] {
    let mut names = ["message"; N];
    let mut at = 0;
    while at < fields.len() {
        let field = &fields[at];
        names[N - fields.len() + at] = match field.key.as_bytes() {
            _ if !field.is_renamed => field.key,
            b"message" => "fields.message",
            b"error" => "fields.error",
            _ => field.key,
        };
        at += 1;
    }
    names
}
