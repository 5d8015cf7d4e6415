//! [`FromValue`] for the types of uuid and jiff, each behind its feature.

#![allow(unused_imports, unused_macros, reason = "each feature needs some of them")]

use super::{Error, FromValue, Kind, Value};

macro_rules! read {
    ($($($ty:ty),+: $expected:literal, |$value:ident| $read:expr;)*) => {$($(
        impl FromValue<'_> for $ty {
            fn from_value($value: Value<'_>) -> Result<Self, Error> {
                $read.ok_or_else(|| $value.mismatch($expected))
            }
        }
    )+)*};
}

#[cfg(feature = "uuid")]
read! {
    uuid::Uuid: "a UUID", |value| value.parsed(Kind::Text);
}

/// A line does not have the zone of a zoned time, so that comes back only as a `Timestamp`.
macro_rules! jiff_values {
    ($jiff:ident) => {
        read! {
            $jiff::Timestamp: "a time", |value| value.as_time().and_then(|it| it.try_into().ok());
            $jiff::SignedDuration: "a duration", |value| value.as_duration().and_then(|it| {
                let nanos = it.length.as_nanos().cast_signed() * if it.is_negative { -1 } else { 1 };
                let seconds = (nanos / 1_000_000_000).try_into().ok()?;
                Some(Self::new(seconds, (nanos % 1_000_000_000) as i32))
            });
            $jiff::Span, $jiff::civil::Date, $jiff::civil::Time, $jiff::civil::DateTime:
                "in ISO 8601", |value| value.parsed(Kind::Text);
        }
    };
}

#[cfg(feature = "jiff")]
jiff_values!(jiff);

#[cfg(feature = "jiff_0_2")]
jiff_values!(jiff_0_2);
