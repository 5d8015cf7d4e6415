//! The way back from a field's options. Each wraps the field's type.

use crate::read::{Error, FromValue, Value};
use std::str::FromStr;

/// `display`
pub struct Parsed<T>(pub T);

impl<T: FromStr> FromValue<'_> for Parsed<T> {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        let expected = |_| value.mismatch(format_args!("a `{}`", std::any::type_name::<T>()));
        value.read::<&str>()?.parse().map(Self).map_err(expected)
    }

    fn left_out() -> Option<Self> {
        "".parse().ok().map(Self)
    }
}

/// `max`
pub struct Shortened<T>(pub T);

impl<'a, T: FromValue<'a>> FromValue<'a> for Shortened<T> {
    fn from_value(value: Value<'a>) -> Result<Self, Error> {
        value.without_count().read().map(Self)
    }

    fn left_out() -> Option<Self> {
        T::left_out().map(Self)
    }
}
