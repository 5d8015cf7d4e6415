//! What generated code calls for `display`, `debug`, `serde` and `with`.
//!
//! A method that is found through `Deref` would lose to one of the same name in any blanket trait of
//! the user's. So the names of such methods start with `__`.

pub(crate) mod find_error;
pub(crate) mod hex;
pub(crate) mod measure;
pub(crate) mod shapes;

use super::error_chain::Failure;
use super::{DynValue, Fields, LogValue, Slot, ValueWriter};
use std::fmt::{Debug, Display};
use std::ops::Deref;

/// Looks inside a field if it is an `Option`, however its type is spelled.
///
/// A method call tries the impls for `Option` first, and reaches `Whole` through `Deref` only
/// if they do not apply. Plain trait impls for `T` and `Option<T>` would overlap.
pub struct Peel<'a, T>(Whole<'a, T>);

pub struct Whole<'a, T>(Option<&'a T>);

impl<'a, T> Peel<'a, T> {
    pub const TYPE_ONLY: Self = Self(Whole(None));

    #[inline]
    pub fn new(field: &'a T) -> Self {
        Self(Whole(Some(field)))
    }
}

impl<'a, T> Deref for Peel<'a, T> {
    type Target = Whole<'a, T>;

    #[inline]
    fn deref(&self) -> &Whole<'a, T> {
        &self.0
    }
}

impl<'a, T> Whole<'a, T> {
    #[inline]
    pub fn __peeled(&self) -> Option<&'a T> {
        self.0
    }

    pub fn __is_optional(&self) -> bool {
        false
    }
}

macro_rules! options {
    ($($ty:ty),*) => {$(
        impl<'a, T> Peel<'a, $ty> {
            #[inline]
            pub fn __peeled(&self) -> Option<&'a T> {
                self.0.0.and_then(|option| option.as_ref())
            }

            pub fn __is_optional(&self) -> bool {
                true
            }
        }
    )*};
}

options!(Option<T>, &Option<T>, &mut Option<T>);

/// Writes a field whose value is made on the spot, unless there is none.
#[inline]
pub fn write_made<T: LogValue>(value: Option<T>, slot: &Slot<'_>, out: &mut dyn Fields<'_>) {
    if let Some(value) = value {
        out.lazy(slot, &value);
    }
}

/// Writes the field of a newtype. `write` names its type, so that a mistake is reported once.
#[inline]
pub fn write_inner<T: ?Sized>(inner: &T, write: fn(&T, ValueWriter<'_>), out: ValueWriter<'_>) {
    out.delegate(|out| write(inner, out));
}

#[derive(Clone, Copy)]
pub enum Captured<'a> {
    Display(&'a dyn Display),
    Debug(&'a dyn Debug),
    Serialized(&'a dyn DynValue),
}

impl LogValue for Captured<'_> {
    fn log_value(&self, out: ValueWriter<'_>) {
        match *self {
            Self::Display(value) => out.display(value),
            Self::Debug(value) => out.debug(value),
            Self::Serialized(value) => value.write(out),
        }
    }
}

#[inline]
pub fn display<T: Display>(field: Option<&T>) -> Option<Captured<'_>> {
    field.map(|value| Captured::Display(value))
}

#[inline]
pub fn debug<T: Debug>(field: Option<&T>) -> Option<Captured<'_>> {
    field.map(|value| Captured::Debug(value))
}

#[inline]
pub fn error_text<T: Display>(field: Option<&T>) -> Option<Failure<'_>> {
    field.map(|value| Failure::Text(value))
}

/// A value that a closure writes, so that a `with` function runs only if its field is wanted.
pub struct Deferred<F>(F);

#[inline]
pub fn deferred<F: Fn(ValueWriter<'_>)>(write: F) -> Option<Deferred<F>> {
    Some(Deferred(write))
}

impl<F: Fn(ValueWriter<'_>)> LogValue for Deferred<F> {
    fn log_value(&self, out: ValueWriter<'_>) {
        (self.0)(out);
    }
}

#[cfg(feature = "serde")]
pub use serde::Serialize;

/// Stands in without the feature, so that the derive's error about that is the only one.
#[cfg(not(feature = "serde"))]
pub trait Serialize {}

#[cfg(not(feature = "serde"))]
impl<T: ?Sized> Serialize for T {}

pub struct Serialized<'a, T>(pub &'a T);

/// The result does not name `T`, so that a type without `Serialize` gives one error.
#[inline]
pub fn serde<'a, T: Serialize>(field: &'a Serialized<'_, T>) -> Option<Captured<'a>> {
    Some(Captured::Serialized(field))
}

impl<T: Serialize> LogValue for Serialized<'_, T> {
    fn log_value(&self, _out: ValueWriter<'_>) {
        #[cfg(feature = "serde")]
        _out.serde(self.0);
    }
}
