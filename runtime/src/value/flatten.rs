//! Joins the fields of flattened structs, at compile time.

use super::walk::Container;
use super::{FieldDef, Fields, Rank};
use crate::ValueWriter;
use std::rc::Rc;
use std::sync::Arc;

/// A struct that derives `LogValue`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be flattened",
    label = "its keys are not known at compile time",
    note = "`flatten` takes a struct with named fields and `#[derive(LogValue)]`; remove it to \
            write the value under one key"
)]
pub trait Flatten {
    const FIELDS: &'static [FieldDef];
    const OPTIONAL: bool = false;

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
