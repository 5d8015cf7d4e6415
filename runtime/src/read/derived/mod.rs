//! What `#[derive(FromLine)]` calls. None of it is public API.

#![allow(missing_docs)]

mod captures;
#[cfg(feature = "serde")]
mod deserialize;

pub use super::{Error, FromLine, FromValue, Line, Value};
pub use captures::{FromLevel, Parsed, Shortened, Unhexed};
pub use core::default::Default;
pub use core::result::Result::Ok;
#[cfg(feature = "serde")]
pub use deserialize::Deserialized;

use super::Kind;
use super::error::Cause;
use crate::LogContext;
use crate::value::Rank;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

pub type Result<T> = core::result::Result<T, Error>;

/// Where a struct's fields are.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Line(&'a Line),
    Object(Value<'a>),
    /// An object that was left out, because all of its fields were.
    LeftOut,
}

#[derive(Clone, Copy)]
pub enum Key {
    Named(&'static str),
    /// It may be spelled like the error's key, and is not the error.
    Renamed(&'static str),
    Error,
}

impl Key {
    fn name(self) -> &'static str {
        if let Self::Named(name) | Self::Renamed(name) = self { name } else { "error" }
    }
}

impl<'a> Source<'a> {
    fn find(self, key: Key) -> Option<Value<'a>> {
        match (self, key) {
            (Self::Line(line), Key::Named(key)) => line.get(key),
            (Self::Line(line), Key::Renamed(key)) => {
                line.fields().value_of(key, |it| !it.is_error())
            }
            (Self::Line(line), Key::Error) => line.error(),
            (Self::Object(object), key) => object.get(key.name()),
            (Self::LeftOut, _) => None,
        }
    }

    pub fn has(self, key: Key) -> bool {
        self.find(key).is_some()
    }

    pub fn field<T: FromValue<'a>>(self, key: Key) -> Result<T> {
        self.read(key, "is missing")
    }

    /// For a field with `severity`. Only a line has a level.
    pub fn level<T: FromLevel>(self) -> Result<T> {
        let Self::Line(line) = self else { return Err(Cause::NoLine.into()) };
        Ok(T::from_level(line.level()))
    }

    /// For a field with a `level` of its own.
    pub fn detail<T: FromValue<'a>>(self, key: Key) -> Result<T> {
        self.read(key, "is missing, as it is while its level is off: make the field an `Option`")
    }

    fn read<T: FromValue<'a>>(self, key: Key, problem: &str) -> Result<T> {
        let missing = || {
            let around = if let Self::Object(it) = self { it.path() + "." } else { String::new() };
            Cause::Key { key: around + key.name(), problem: problem.to_owned() }.into()
        };
        self.find(key).map_or_else(|| T::left_out().ok_or_else(missing), T::from_value)
    }
}

/// A struct with named fields, whether they are those of a line, of an object or of a `flatten`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read back from flattened keys",
    note = "add `#[derive(FromLine)]` to the struct, and hold it by value or in an `Option`"
)]
pub trait FromFields<'a>: Sized {
    fn from_fields(source: Source<'a>) -> Result<Self>;

    /// Whether any of its keys is there.
    fn is_in(source: Source<'a>) -> bool;
}

impl<'a, T: FromFields<'a>> FromFields<'a> for Option<T> {
    fn from_fields(source: Source<'a>) -> Result<Self> {
        T::is_in(source).then(|| T::from_fields(source)).transpose()
    }

    fn is_in(source: Source<'a>) -> bool {
        T::is_in(source)
    }
}

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        impl<'a, T: FromFields<'a>> FromFields<'a> for $pointer<T> {
            fn from_fields(source: Source<'a>) -> Result<Self> {
                T::from_fields(source).map(Self::new)
            }

            fn is_in(source: Source<'a>) -> bool {
                T::is_in(source)
            }
        }
    )*};
}

pointers!(Box, Rc, Arc);

/// A struct, or one variant of an enum.
pub struct Event<'a, T> {
    pub message: &'static str,
    /// `None` if a field chooses the level.
    pub rank: Option<Rank>,
    pub read: fn(Source<'a>) -> Result<T>,
}

/// Of the events with the line's message and level, the first that fits.
pub fn event<'a, T>(line: &'a Line, events: &[Event<'a, T>]) -> Result<Option<T>> {
    let mut failure = None;
    for event in events.iter().filter(|event| event.message == line.message()) {
        if event.rank.is_none_or(|rank| line.header.could_be_at(rank)) {
            match whole(line).and_then(event.read) {
                Ok(event) => return Ok(Some(event)),
                Err(error) => _ = failure.get_or_insert(error),
            }
        }
    }
    failure.map_or(Ok(None), Err)
}

fn whole(line: &Line) -> Result<Source<'_>> {
    if !line.is_truncated() {
        return Ok(Source::Line(line));
    }
    let problem = "says that the line was cut to fit, so its values may not be whole".to_owned();
    Err(Cause::Key { key: "truncated".to_owned(), problem }.into())
}

pub fn object<'a, T: FromFields<'a>>(value: Value<'a>) -> Result<T> {
    match value.kind() {
        Kind::Object => T::from_fields(Source::Object(value)),
        _ => Err(value.mismatch("an object")),
    }
}

/// The error for a value that is none of an enum's `names`.
pub fn unknown_name<T>(value: Value<'_>, names: &[&str]) -> Result<T> {
    Err(value.mismatch(format_args!("one of {names:?}")))
}

/// Stands for a field about which there is a compile error, so that there is no second one.
pub fn refused<T>() -> T {
    unreachable!("this was not meant to compile")
}

/// Reads a struct as a context if it is one, and otherwise, through `Deref`, as an event. A derive
/// cannot see which others stand beside it.
pub struct Struct<T>(PhantomData<T>);

pub struct NoContext;

impl<T> Struct<T> {
    pub const NEW: Self = Self(PhantomData);
}

impl<T: LogContext> Struct<T> {
    /// A context has no message, so it is known by its keys.
    pub fn read<'a>(&self, line: &'a Line, _: Event<'a, T>) -> Result<Option<T>>
    where
        T: FromFields<'a>,
    {
        T::is_in(Source::Line(line)).then(|| whole(line).and_then(T::from_fields)).transpose()
    }
}

impl<T> Deref for Struct<T> {
    type Target = NoContext;

    fn deref(&self) -> &NoContext {
        &NoContext
    }
}

impl NoContext {
    pub fn read<'a, T>(&self, line: &'a Line, only: Event<'a, T>) -> Result<Option<T>> {
        event(line, &[only])
    }
}
