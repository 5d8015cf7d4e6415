//! Durations.

use super::Buf;
use super::number::{self, Notation};
use std::time::Duration;

/// How a JSON format writes a [`Duration`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DurationStyle {
    /// Go's text, as a string: `"3m0s"`, `"1.5µs"`.
    Text,
    /// A number of seconds, with a fraction if needed: `180`, `0.0000015`.
    Seconds,
    /// A number of milliseconds, with a fraction if needed: `180000`, `0.0015`.
    Millis,
    /// A whole number of nanoseconds.
    Nanos,
}

#[inline]
pub(crate) fn json(out: &mut Buf, duration: Duration, style: DurationStyle) {
    let scaled = |out, unit| number::float(out, duration.as_nanos() as f64 / unit, Notation::Fixed);
    match style {
        DurationStyle::Text => quoted(out, duration),
        DurationStyle::Seconds => scaled(out, 1e9),
        DurationStyle::Millis => scaled(out, 1e6),
        DurationStyle::Nanos => number::integer(out, duration.as_nanos()),
    }
}

#[inline]
pub(crate) fn quoted(out: &mut Buf, duration: Duration) {
    out.byte(b'"');
    text(out, duration);
    out.byte(b'"');
}

/// What Go's `Duration.String` gives.
#[inline]
pub(crate) fn text(out: &mut Buf, duration: Duration) {
    let (seconds, nanos) = (duration.as_secs(), duration.subsec_nanos());
    if seconds == 0 && nanos != 0 {
        return under_a_second(out, nanos);
    }
    if seconds >= 3600 {
        number::integer(out, seconds / 3600);
        out.byte(b'h');
    }
    let in_hour = (seconds % 3600) as u32;
    if seconds >= 60 {
        under_a_hundred(out, in_hour / 60);
        out.byte(b'm');
    }
    under_a_hundred(out, in_hour % 60);
    number::fraction::<9>(out, nanos);
    out.byte(b's');
}

#[inline(always)]
fn under_a_hundred(out: &mut Buf, n: u32) {
    if n < 10 { out.byte(b'0' + n as u8) } else { out.push(&number::padded::<2>(n)) }
}

fn under_a_second(out: &mut Buf, nanos: u32) {
    if nanos < 1_000 {
        number::integer(out, nanos);
        out.push_str("ns");
    } else if nanos < 1_000_000 {
        number::integer(out, nanos / 1_000);
        number::fraction::<3>(out, nanos % 1_000);
        out.push_str("µs");
    } else {
        number::integer(out, nanos / 1_000_000);
        number::fraction::<6>(out, nanos % 1_000_000);
        out.push_str("ms");
    }
}
