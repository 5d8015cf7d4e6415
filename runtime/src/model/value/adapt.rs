//! What generated code calls for `display`, `debug`, `serde` and `with`.

use super::{LogValue, Value, ValueWriter};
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
    pub fn peeled(&self) -> Option<&'a T> {
        self.0
    }

    pub fn is_optional(&self) -> bool {
        false
    }
}

macro_rules! options {
    ($($ty:ty),*) => {$(
        impl<'a, T> Peel<'a, $ty> {
            #[inline]
            pub fn peeled(&self) -> Option<&'a T> {
                self.0.0.and_then(|option| option.as_ref())
            }

            pub fn is_optional(&self) -> bool {
                true
            }
        }
    )*};
}

options!(Option<T>, &Option<T>, &mut Option<T>);

#[inline]
pub fn display<T: Display>(field: Option<&T>) -> Value<'_> {
    field.map_or(Value::Absent, |value| Value::Display(value))
}

#[inline]
pub fn debug<T: Debug>(field: Option<&T>) -> Value<'_> {
    field.map_or(Value::Absent, |value| Value::Debug(value))
}

/// A value that a closure writes, so that a `with` function runs only if its field is wanted.
pub struct Deferred<F>(F);

#[inline]
pub fn deferred<F: Fn(ValueWriter<'_>)>(write: F) -> Deferred<F> {
    Deferred(write)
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

/// Has no bound of its own, so that a type without `Serialize` gives one error and not two.
pub struct Serialized<'a, T>(pub &'a T);

#[inline]
pub fn serde<'a, T: Serialize>(field: &'a Serialized<'_, T>) -> Value<'a> {
    Value::Lazy(field)
}

impl<T: Serialize> LogValue for Serialized<'_, T> {
    fn log_value(&self, _out: ValueWriter<'_>) {
        #[cfg(feature = "serde")]
        _out.serde(self.0);
    }
}
