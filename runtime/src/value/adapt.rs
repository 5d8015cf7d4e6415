//! What generated code calls for `display`, `debug`, `error`, `serde` and `with`.

use super::{LogValue, Value, ValueWriter};
use std::error::Error;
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

/// Called as a method, so that `anyhow::Error` and `Box<dyn Error>` deref to their error.
#[diagnostic::on_unimplemented(
    message = "`#[log(error)]` needs an error, and `{Self}` is not one",
    note = "for any type with `Display`, write `#[log(error, display)]`"
)]
pub trait AsError {
    fn __as_logged_error(&self) -> Value<'_>;
}

impl<T: Error> AsError for T {
    #[inline]
    fn __as_logged_error(&self) -> Value<'_> {
        Value::Error(self)
    }
}

macro_rules! dyn_errors {
    ($($ty:ty),*) => {$(
        impl AsError for $ty {
            #[inline]
            fn __as_logged_error(&self) -> Value<'_> {
                Value::Error(self)
            }
        }
    )*};
}

dyn_errors!(dyn Error + '_, dyn Error + Send + '_, dyn Error + Sync + '_);
dyn_errors!(dyn Error + Send + Sync + '_);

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
pub struct Serialized<'a, T>(&'a T);

#[cfg(feature = "serde")]
#[inline]
pub fn serialized<T: serde::Serialize>(field: &T) -> Serialized<'_, T> {
    Serialized(field)
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize> Serialized<'_, T> {
    /// A method, so that a type without `Serialize` gives one error and not two.
    #[inline]
    pub fn value(&self) -> Value<'_> {
        Value::Lazy(self)
    }
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize> LogValue for Serialized<'_, T> {
    fn log_value(&self, out: ValueWriter<'_>) {
        out.serde(self.0);
    }
}
