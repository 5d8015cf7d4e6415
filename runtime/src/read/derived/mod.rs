//! What `#[derive(FromLine)]` calls. None of it is public API.

#![allow(missing_docs)]

mod captures;
#[cfg(feature = "serde")]
mod deserialize;
mod source;

pub use super::{Error, FromLine, FromValue, Line, Value};
pub use captures::{FromLevel, Name, Parsed, Shortened, Unhexed};
pub use core::default::Default;
pub use core::result::Result::Ok;
#[cfg(feature = "serde")]
pub use deserialize::Deserialized;
pub use source::{Key, Source};

use super::error::Cause;
use crate::LogContext;
use crate::value::Rank;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

pub type Result<T> = core::result::Result<T, Error>;

/// A struct with named fields, whether they are those of a line, of an object or of a `flatten`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read back from flattened keys",
    note = "add `#[derive(FromLine)]` to the type, and hold it by value or in an `Option`"
)]
pub trait FromFields<'a>: Sized {
    fn from_fields(source: &Source<'a>) -> Result<Self>;

    /// Whether any of its keys is there.
    fn is_in(source: &Source<'a>) -> bool;
}

impl<'a, T: FromFields<'a>> FromFields<'a> for Option<T> {
    fn from_fields(source: &Source<'a>) -> Result<Self> {
        T::is_in(source).then(|| T::from_fields(source)).transpose()
    }

    fn is_in(source: &Source<'a>) -> bool {
        T::is_in(source)
    }
}

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        impl<'a, T: FromFields<'a>> FromFields<'a> for $pointer<T> {
            fn from_fields(source: &Source<'a>) -> Result<Self> {
                T::from_fields(source).map(Self::new)
            }

            fn is_in(source: &Source<'a>) -> bool {
                T::is_in(source)
            }
        }

        impl<'a, T: FromLine<'a>> FromLine<'a> for $pointer<T> {
            fn from_line(line: &'a Line) -> Result<Option<Self>> {
                Ok(T::from_line(line)?.map(Self::new))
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
    pub read: fn(&Source<'a>) -> Result<T>,
}

/// Of the events with the line's message and level, the first that fits.
pub fn event<'a, T>(line: &'a Line, events: &[Event<'a, T>]) -> Result<Option<T>> {
    let mut failure = None;
    for event in events.iter().filter(|event| event.message == line.message()) {
        if event.rank.is_none_or(|rank| line.header.could_be_at(rank)) {
            match whole(line).and_then(|source| (event.read)(&source)) {
                Ok(event) => return Ok(Some(event)),
                Err(error) => _ = failure.get_or_insert(error),
            }
        }
    }
    failure.map_or(Ok(None), Err)
}

/// What was read `earlier` if it fits, or else the event that a `transparent` variant wraps.
pub fn or_inner<T, E>(
    earlier: Result<Option<T>>,
    read: impl FnOnce() -> Result<Option<E>>,
    wrap: impl FnOnce(E) -> T,
) -> Result<Option<T>> {
    if matches!(earlier, Ok(Some(_))) {
        return earlier;
    }
    match read() {
        Ok(Some(inner)) => Ok(Some(wrap(inner))),
        Ok(None) => earlier,
        Err(error) => earlier.and(Err(error)),
    }
}

fn whole(line: &Line) -> Result<Source<'_>> {
    if !line.is_truncated() {
        return Ok(Source::of_line(line));
    }
    let problem = "says that the line was cut to fit, so its values may not be whole".to_owned();
    Err(Cause::Key { key: "truncated".to_owned(), problem }.into())
}

pub fn object<'a, T: FromFields<'a>>(value: Value<'a>) -> Result<T> {
    T::from_fields(&Source::of_object(value)?)
}

pub fn left_out<'a, T: FromFields<'a>>() -> Option<T> {
    T::from_fields(&Source::LEFT_OUT).ok()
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
    pub fn __read<'a>(&self, line: &'a Line, _: Event<'a, T>) -> Result<Option<T>>
    where
        T: FromFields<'a>,
    {
        T::is_in(&Source::of_line(line)).then(|| T::from_fields(&whole(line)?)).transpose()
    }
}

impl<T> Deref for Struct<T> {
    type Target = NoContext;

    fn deref(&self) -> &NoContext {
        &NoContext
    }
}

impl NoContext {
    pub fn __read<'a, T>(&self, line: &'a Line, only: Event<'a, T>) -> Result<Option<T>> {
        event(line, &[only])
    }
}
