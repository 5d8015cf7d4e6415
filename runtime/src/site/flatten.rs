//! Joins the fields of flattened structs, and checks their keys, at compile time.

use super::FieldDef;
use crate::ValueWriter;
use crate::rank::Rank;
use crate::value::{Reader, Value, field_shapes};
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

    /// Lends a value for each of `FIELDS`, or none at all.
    fn with_values(&self, read: &mut Reader<'_>);
}

macro_rules! pointers {
    ($($ty:ty),*) => {$(
        impl<T: Flatten> Flatten for $ty {
            const FIELDS: &'static [FieldDef] = T::FIELDS;
            const OPTIONAL: bool = T::OPTIONAL;

            #[inline]
            fn with_values(&self, read: &mut Reader<'_>) {
                T::with_values(self, read);
            }
        }
    )*};
}

pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>);

impl<T: Flatten> Flatten for Option<T> {
    const FIELDS: &'static [FieldDef] = T::FIELDS;
    const OPTIONAL: bool = true;

    #[inline]
    fn with_values(&self, read: &mut Reader<'_>) {
        match self {
            Some(inner) => inner.with_values(read),
            None => read(&[]),
        }
    }
}

/// Writes a struct as a nested object.
pub fn write_object<T: Flatten>(value: &T, out: ValueWriter<'_>) {
    out.object(|object| {
        value.with_values(&mut |values| object.tape.struct_fields(T::FIELDS, values));
    });
}

/// A run of fields, and the options of the `flatten` field that brought them.
pub struct Part {
    fields: &'static [FieldDef],
    optional: bool,
    keep_empty: bool,
    rank: Rank,
}

impl Part {
    pub const fn new(fields: &'static [FieldDef], optional: bool) -> Self {
        Self { fields, optional, keep_empty: false, rank: Rank::OFF }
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
    let mut joined = [FieldDef::new("", false, field_shapes::any); N];
    let mut len = 0;
    while let [part, rest @ ..] = parts {
        let mut fields = part.fields;
        while let [field, rest @ ..] = fields {
            joined[len] = field.level(part.rank);
            joined[len].is_optional |= part.optional;
            joined[len].keep_empty |= part.keep_empty;
            (fields, len) = (rest, len + 1);
        }
        parts = rest;
    }
    joined
}

#[inline]
pub fn join_values<'a, const N: usize>(parts: &[Part], runs: &[&[Value<'a>]]) -> [Value<'a>; N] {
    let mut joined = [Value::Absent; N];
    let mut at = 0;
    for (part, run) in parts.iter().zip(runs) {
        joined[at..at + run.len()].copy_from_slice(run);
        at += part.fields.len();
    }
    joined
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

/// Stops the build at the first key that is used twice or, in a line, is a header's.
#[track_caller]
pub const fn check(mut fields: &[FieldDef], is_line: bool) {
    while let [field, rest @ ..] = fields {
        if is_line && !field.is_renamed && !field.is_error && !field.is_logger && is_header(field) {
            fail(&[
                "a flattened field takes the header key `",
                field.key,
                "`; give it another key with `#[log(rename = \"...\")]`",
            ]);
        }
        let mut others = rest;
        while let [other, rest @ ..] = others {
            if field.is_error && other.is_error {
                fail(&[
                    "there are two `error` fields after flattening; capture one with `display`",
                ]);
            }
            if clash(field, other, is_line) {
                fail(&[
                    "the key `",
                    field.key,
                    "` is used twice after flattening; change one with `#[log(rename = \"...\")]`",
                ]);
            }
            others = rest;
        }
        fields = rest;
    }
}

#[track_caller]
pub const fn check_list(may_be_list: bool) {
    if !may_be_list {
        fail(&["`max` counts the items of a list or a set, and this field is neither; remove it"]);
    }
}

const fn is_header(field: &FieldDef) -> bool {
    matches!(
        field.key.as_bytes(),
        b"level"
            | b"time"
            | b"ts"
            | b"logger"
            | b"caller"
            | b"msg"
            | b"message"
            | b"v"
            | b"error"
            | b"err"
            | b"truncated"
    )
}

const fn clash(a: &FieldDef, b: &FieldDef, is_line: bool) -> bool {
    // In a line, the error has the format's key, and a field renamed to that moves aside.
    let apart = a.is_logger || b.is_logger || (is_line && a.is_error != b.is_error);
    if apart || a.hash.0 != b.hash.0 {
        return false;
    }
    let (mut a, mut b) = (a.key.as_bytes(), b.key.as_bytes());
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}

/// A const panic takes one string, so the message is put together by hand.
#[track_caller]
const fn fail(mut pieces: &[&str]) -> ! {
    let mut message = [0; 1024];
    let mut len = 0;
    while let [piece, rest @ ..] = pieces {
        if len + piece.len() <= message.len() {
            let free = message.split_at_mut(len).1;
            free.split_at_mut(piece.len()).0.copy_from_slice(piece.as_bytes());
            len += piece.len();
        }
        pieces = rest;
    }
    match str::from_utf8(message.split_at(len).0) {
        Ok(message) => panic!("{}", message),
        Err(_) => unreachable!(),
    }
}
