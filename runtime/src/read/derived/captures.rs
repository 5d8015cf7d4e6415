//! The way back from a field's options. Each wraps the field's type.

use crate::read::{Error, FromValue, Value};
use std::str::FromStr;
use tracing::Level;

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

/// `hex`
pub struct Unhexed<T>(pub T);

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read back from hex",
    label = "this type cannot be made from a `Vec<u8>`",
    note = "use a type that owns its bytes, such as `Vec<u8>` or `[u8; 32]`"
)]
pub trait FromBytes: Sized {
    fn from_bytes(bytes: Vec<u8>) -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: TryFrom<Vec<u8>>> FromBytes for T {
    fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        bytes.try_into().ok()
    }
}

impl<T: FromBytes> FromValue<'_> for Unhexed<T> {
    fn from_value(value: Value<'_>) -> Result<Self, Error> {
        let digit = |digit: &u8| char::from(*digit).to_digit(16);
        let byte = |pair: &[u8]| Some((digit(pair.first()?)? << 4 | digit(pair.get(1)?)?) as u8);
        let bytes: Option<Vec<u8>> = value.read::<&str>()?.as_bytes().chunks(2).map(byte).collect();
        let expected = || value.mismatch(format_args!("a `{}` in hex", std::any::type_name::<T>()));
        bytes.and_then(T::from_bytes).map(Self).ok_or_else(expected)
    }

    fn left_out() -> Option<Self> {
        T::from_bytes(Vec::new()).map(Self)
    }
}

/// `severity`
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read back from a line's level",
    note = "give the field the type `tracing::Level`"
)]
pub trait FromLevel {
    fn from_level(level: Level) -> Self;
}

impl FromLevel for Level {
    fn from_level(level: Level) -> Self {
        level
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

/// The name of a variant, which is yet to be looked up.
pub struct Name<'a>(pub Value<'a>);

impl<'a> FromValue<'a> for Name<'a> {
    fn from_value(value: Value<'a>) -> Result<Self, Error> {
        Ok(Self(value))
    }
}
