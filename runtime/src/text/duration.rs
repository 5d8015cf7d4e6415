//! Durations.

use super::number::{self, Notation};
use super::{Buf, Burst};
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

#[inline(always)]
pub(crate) fn json(out: &mut Buf, duration: Duration, style: DurationStyle) {
    match style {
        DurationStyle::Text => quoted(out, duration),
        DurationStyle::Seconds => scaled::<9>(out, duration),
        DurationStyle::Millis => scaled::<6>(out, duration),
        DurationStyle::Nanos => nanos(out, duration),
    }
}

pub(crate) fn negative_json(out: &mut Buf, length: Duration, style: DurationStyle) {
    if style == DurationStyle::Text {
        out.byte(b'"');
        negative_text(out, length);
        out.byte(b'"');
    } else {
        out.byte(b'-');
        json(out, length, style);
    }
}

pub(crate) fn negative_text(out: &mut Buf, length: Duration) {
    out.byte(b'-');
    text(out, length);
}

#[inline(never)]
fn nanos(out: &mut Buf, duration: Duration) {
    number::integer(out, duration.as_nanos());
}

/// The nanoseconds as a float, with the last `N` of their digits after its point.
#[inline(never)]
fn scaled<const N: usize>(out: &mut Buf, duration: Duration) {
    let unit = 10u64.pow(N as u32);
    // A float gives up to fifteen digits back unchanged, so none is made for less than 11 days.
    let Ok(nanos @ ..1_000_000_000_000_000) = u64::try_from(duration.as_nanos()) else {
        return number::float(out, duration.as_nanos() as f64 / unit as f64, Notation::Fixed);
    };
    number::integer(out, nanos / unit);
    number::fraction::<N>(out, (nanos % unit) as u32);
}

#[inline(never)]
pub(crate) fn quoted(out: &mut Buf, duration: Duration) {
    let mut out = out.burst();
    out.push(b"\"");
    let len = text_into(out.room(), duration);
    out.advance(len);
    out.push(b"\"");
    out.keep();
}

/// [`quoted`], for whole seconds below an hour, as most periods and timeouts are.
#[inline(always)]
pub(crate) fn brief(out: &mut Burst<'_>, duration: Duration) -> Option<()> {
    let (seconds @ ..3600, 0) = (duration.as_secs(), duration.subsec_nanos()) else { return None };
    out.push(b"\"");
    let len = minutes_and_seconds(out.room(), seconds as u32, seconds >= 60);
    out.advance(len);
    out.push(b"\"");
    Some(())
}

/// What Go's `Duration.String` gives.
pub(crate) fn text(out: &mut Buf, duration: Duration) {
    let len = text_into(out.window::<LONGEST>(), duration);
    out.advance(len);
}

/// Enough for `Duration::MAX`.
const LONGEST: usize = 40;

/// Writes [`text`] at the start of `to`, and gives its length.
#[inline(always)]
pub(crate) fn text_into(to: &mut [u8], duration: Duration) -> usize {
    match (duration.as_secs(), duration.subsec_nanos()) {
        (seconds @ ..3600, 0) => minutes_and_seconds(to, seconds as u32, seconds >= 60),
        (seconds, nanos) => long_text_into(to, seconds, nanos),
    }
}

#[inline(always)]
fn minutes_and_seconds(to: &mut [u8], seconds: u32, has_minutes: bool) -> usize {
    /// Each number below sixty, without a leading zero, and then its length.
    const NUMBERS: [[u8; 3]; 64] = {
        let (mut numbers, mut n) = ([[0; 3]; 64], 0);
        while n < 60 {
            let (tens, ones) = (b'0' + n / 10, b'0' + n % 10);
            numbers[n as usize] = if n < 10 { [ones, 0, 1] } else { [tens, ones, 2] };
            n += 1;
        }
        numbers
    };
    #[inline(always)]
    fn part(to: &mut [u8], at: usize, count: u32, unit: u8) -> usize {
        let [digits @ .., len] = NUMBERS[count as usize % NUMBERS.len()];
        let end = at + usize::from(len % 4);
        to[at..at + 2].copy_from_slice(&digits);
        to[end] = unit;
        end + 1
    }
    let at = if has_minutes { part(to, 0, seconds / 60, b'm') } else { 0 };
    part(to, at, seconds % 60, b's')
}

#[inline(never)]
fn long_text_into(to: &mut [u8], seconds: u64, nanos: u32) -> usize {
    use number::{fraction_into, integer_into};

    let (len, unit) = match (seconds, nanos) {
        (0, ..1_000) => (integer_into(to, nanos), "ns"),
        (0, ..1_000_000) => {
            let len = integer_into(to, nanos / 1_000);
            (len + fraction_into::<3>(&mut to[len..], nanos % 1_000), "µs")
        }
        (0, _) => {
            let len = integer_into(to, nanos / 1_000_000);
            (len + fraction_into::<6>(&mut to[len..], nanos % 1_000_000), "ms")
        }
        _ => {
            let mut len = 0;
            if seconds >= 3600 {
                len = integer_into(to, seconds / 3600) + 1;
                to[len - 1] = b'h';
            }
            // The fraction goes before the final `s`.
            len += minutes_and_seconds(&mut to[len..], (seconds % 3600) as u32, seconds >= 60) - 1;
            (len + fraction_into::<9>(&mut to[len..], nanos), "s")
        }
    };
    to[len..][..unit.len()].copy_from_slice(unit.as_bytes());
    len + unit.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_number_has_the_digits_of_its_float(any: u64, digits in 0..20u32, zeros in 0..12u32) {
            let nanos = any % 10u64.pow(digits) / 10u64.pow(zeros) * 10u64.pow(zeros);
            for (style, unit) in [(DurationStyle::Seconds, 1e9), (DurationStyle::Millis, 1e6)] {
                let (mut ours, mut expected) = (Buf::default(), Buf::default());
                json(&mut ours, Duration::from_nanos(nanos), style);
                number::float(&mut expected, nanos as f64 / unit, Notation::Fixed);
                prop_assert_eq!(ours.as_str(), expected.as_str());
            }
        }
    }

    #[test]
    fn durations_longer_than_go_allows_keep_its_style() {
        let mut out = Buf::default();
        text(&mut out, Duration::MAX);
        assert_eq!(out.as_str(), "5124095576030431h0m15.999999999s");
    }
}
