//! [`LogValue`](crate::value::LogValue) for the types of uuid and jiff, each behind its feature.

#![allow(unused_imports, unused_macros, reason = "each feature needs some of them")]

use super::scalars::written;
use crate::text::time::Timestamp;
use crate::value::shape::Kind;
use crate::value::{LogValue, Scalar, Shape, ValueWriter};

#[cfg(feature = "uuid")]
written! {
    uuid::Uuid: Shape::STRING.never_empty(), |id, out| out.display(id);
}

macro_rules! jiff_values {
    ($jiff:ident, $zoned:ident) => {
        written! {
            $jiff::Timestamp: Shape::of(Kind::Time).never_empty(), |time, out| {
                // Before 1970 jiff's fraction is negative, and ours never is.
                let (seconds, nanos) = (time.as_second(), time.subsec_nanosecond());
                out.scalar(Scalar::Time(Timestamp {
                    seconds: seconds - i64::from(nanos < 0),
                    nanos: nanos.rem_euclid(1_000_000_000).cast_unsigned(),
                }))
            };
            $jiff::$zoned: $jiff::Timestamp::log_shape(), |time, out| time.timestamp().log_value(out);
            $jiff::SignedDuration: Shape::of(Kind::Duration).never_empty(), |it, out| {
                let signed = if it.is_negative() { Scalar::MinusDuration } else { Scalar::Duration };
                out.scalar(signed(it.unsigned_abs()))
            };
            $jiff::Span, $jiff::civil::Date, $jiff::civil::Time, $jiff::civil::DateTime:
                Shape::STRING.never_empty(), |value, out| out.display(value);
        }
    };
}

#[cfg(feature = "jiff")]
jiff_values!(jiff, ZonedDateTime);

#[cfg(feature = "jiff_0_2")]
jiff_values!(jiff_0_2, Zoned);
