//! Points in time, always in UTC.

use super::Buf;
use super::number::{self, Notation::Fixed, padded};
use std::ops::Range;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// How a JSON format writes the time of a line, and a [`SystemTime`] field.
///
/// Times are in UTC. A fraction that does not fit is cut, not rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeLayout {
    /// `"2025-03-07T09:05:02Z"`
    Rfc3339,
    /// `"2025-03-07T09:05:02.120Z"`
    Rfc3339Millis,
    /// `"2025-03-07T09:05:02.120000000Z"`
    Rfc3339Nanos,
    /// `"2025-03-07T09:05:02.12Z"`: up to nine decimals, as Go's `time.RFC3339Nano`.
    Rfc3339Trimmed,
    /// `1741338302.12`, as precise as an `f64` is.
    EpochSeconds,
    /// `1741338302120`, with a fraction as precise as an `f64` is.
    EpochMillis,
    /// `1741338302120000000`
    EpochNanos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Timestamp {
    pub(crate) seconds: i64,
    pub(crate) nanos: u32,
}

impl Timestamp {
    /// The years 0 to 9999, which is all that RFC 3339 can write.
    const WRITABLE: (i64, i64) = (-62_167_219_200, 253_402_300_799);

    fn epoch_nanos(self) -> i128 {
        i128::from(self.seconds) * 1_000_000_000 + i128::from(self.nanos)
    }
}

impl From<SystemTime> for Timestamp {
    #[inline]
    fn from(time: SystemTime) -> Self {
        let whole = |seconds: u64| i64::try_from(seconds).unwrap_or(i64::MAX);
        match time.duration_since(UNIX_EPOCH) {
            Ok(after) => Self { seconds: whole(after.as_secs()), nanos: after.subsec_nanos() },
            Err(before) => match (whole(before.duration().as_secs()), before.duration()) {
                (seconds, before) if before.subsec_nanos() == 0 => {
                    Self { seconds: -seconds, nanos: 0 }
                }
                (seconds, before) => {
                    Self { seconds: -seconds - 1, nanos: 1_000_000_000 - before.subsec_nanos() }
                }
            },
        }
    }
}

/// Remembers the text of the last second, and of the last millisecond, that it was asked for.
#[derive(Clone)]
pub(crate) struct Calendar {
    seconds: i64,
    text: [u8; 19],
    millisecond: Range<SystemTime>,
    /// Between quotes.
    millisecond_text: [u8; 26],
}

impl Default for Calendar {
    fn default() -> Self {
        Self {
            seconds: 0,
            text: *b"1970-01-01T00:00:00",
            millisecond: UNIX_EPOCH..UNIX_EPOCH,
            millisecond_text: [b'"'; 26],
        }
    }
}

impl Calendar {
    /// `2025-03-07T09:05:02.123Z`. Comparing times is far cheaper than taking one apart.
    #[inline]
    pub(crate) fn millisecond(&mut self, time: SystemTime) -> &[u8; 24] {
        self.quoted_millisecond(time)[1..].first_chunk().expect("it has that length")
    }

    #[inline(always)]
    pub(crate) fn quoted_millisecond(&mut self, time: SystemTime) -> &[u8; 26] {
        if !self.millisecond.contains(&time) {
            self.turn_to_millisecond(time);
        }
        &self.millisecond_text
    }

    #[inline(never)]
    fn turn_to_millisecond(&mut self, time: SystemTime) {
        let stamp = Timestamp::from(time);
        let text = self.with_millis(stamp);
        self.millisecond_text[1..25].copy_from_slice(&text);
        let left = Duration::from_nanos((1_000_000 - stamp.nanos % 1_000_000).into());
        self.millisecond = time..time.checked_add(left).unwrap_or(time);
    }

    /// `2025-03-07T09:05:02`
    #[inline(always)]
    pub(crate) fn text(&mut self, time: Timestamp) -> &[u8; 19] {
        if self.seconds != time.seconds {
            self.turn_to(time.seconds);
        }
        &self.text
    }

    /// By hand, so that a crate that only defines events needs no calendar crate. The tests hold
    /// it against jiff.
    #[cold]
    fn turn_to(&mut self, seconds: i64) {
        self.seconds = seconds;
        let seconds = seconds.clamp(Timestamp::WRITABLE.0, Timestamp::WRITABLE.1);
        let in_day = seconds.rem_euclid(86_400) as u32;
        // Days since 1 March of the year -400: counted from there, a leap day ends its year.
        let days = (seconds.div_euclid(86_400) + 719_468 + 146_097) as u32;
        let (century, in_century) = ((4 * days + 3) / 146_097, (4 * days + 3) % 146_097 / 4);
        let (year, in_year) = ((4 * in_century + 3) / 1_461, (4 * in_century + 3) % 1_461 / 4);
        let (since_march, day) = ((5 * in_year + 2) / 153, (5 * in_year + 2) % 153 / 5 + 1);
        let year = 100 * century + year + u32::from(since_march >= 10) - 400;

        self.text[..4].copy_from_slice(&padded::<4>(year));
        let month = (since_march + 2) % 12 + 1;
        let parts = [month, day, in_day / 3_600, in_day / 60 % 60, in_day % 60];
        for (place, part) in self.text[4..].chunks_exact_mut(3).zip(parts) {
            place[1..].copy_from_slice(&padded::<2>(part));
        }
    }

    /// The time as a JSON value.
    pub(crate) fn json(&mut self, out: &mut Buf, time: Timestamp, layout: TimeLayout) {
        match layout {
            // Go converts the nanoseconds before it divides, and the last digit depends on that.
            TimeLayout::EpochSeconds => number::float(out, time.epoch_nanos() as f64 / 1e9, Fixed),
            TimeLayout::EpochMillis => number::float(out, time.epoch_nanos() as f64 / 1e6, Fixed),
            TimeLayout::EpochNanos => number::integer(out, time.epoch_nanos()),
            _ => {
                out.byte(b'"');
                self.rfc3339(out, time, layout);
                out.byte(b'"');
            }
        }
    }

    pub(crate) fn rfc3339(&mut self, out: &mut Buf, time: Timestamp, layout: TimeLayout) {
        if layout == TimeLayout::Rfc3339Millis {
            return out.push(&self.with_millis(time));
        }
        out.push(self.text(time));
        if layout == TimeLayout::Rfc3339Nanos {
            out.byte(b'.');
            out.push(&padded::<9>(time.nanos));
        } else if layout == TimeLayout::Rfc3339Trimmed {
            number::fraction::<9>(out, time.nanos);
        }
        out.byte(b'Z');
    }

    fn with_millis(&mut self, time: Timestamp) -> [u8; 24] {
        let mut text = *b"0000-00-00T00:00:00.000Z";
        text[..19].copy_from_slice(self.text(time));
        text[20..23].copy_from_slice(&padded::<3>(time.nanos / 1_000_000));
        text
    }
}

/// What Go's `Time.String` gives: `2020-06-01 12:30:45.12 +0000 UTC`.
pub(crate) fn go_text(out: &mut Buf, time: Timestamp) {
    let mut text = *Calendar::default().text(time);
    text[10] = b' ';
    out.push(&text);
    number::fraction::<9>(out, time.nanos);
    out.push(b" +0000 UTC");
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn written(time: SystemTime) -> String {
        let mut out = Buf::default();
        Calendar::default().rfc3339(&mut out, time.into(), TimeLayout::Rfc3339Nanos);
        out.as_str().to_owned()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn agrees_with_jiff(
            seconds in Timestamp::WRITABLE.0 + 1..Timestamp::WRITABLE.1 - 200_000,
            nanos in 0..1_000_000_000,
        ) {
            let time = jiff::Timestamp::new(seconds, nanos).unwrap();
            prop_assert_eq!(written(time.try_into().unwrap()), format!("{time:.9}"));
        }
    }

    #[test]
    fn every_day_around_three_leap_rules_agrees_with_jiff() {
        for year in [1899, 1999, 2023] {
            let start: jiff::Timestamp = format!("{year}-12-01T23:59:59Z").parse().unwrap();
            for day in 0..500 {
                let time = start + Duration::from_secs(day * 86_400);
                assert_eq!(written(time.try_into().unwrap()), format!("{time:.9}"));
            }
        }
    }

    #[test]
    fn the_remembered_millisecond_follows_a_clock_that_jumps_either_way() {
        let mut calendar = Calendar::default();
        for micros in [5_500, 5_999, 6_000, 5_999, 5_000, 4_999, 1_004_999, 0] {
            let text = *calendar.millisecond(UNIX_EPOCH + Duration::from_micros(micros));
            let expected = format!(
                "1970-01-01T00:00:{:02}.{:03}Z",
                micros / 1_000_000,
                micros / 1_000 % 1_000
            );
            assert_eq!(str::from_utf8(&text), Ok(expected.as_str()));
        }
    }

    #[test]
    fn times_beyond_four_digit_years_stop_at_the_edge() {
        let far = Duration::from_secs(1 << 60);
        assert_eq!(written(UNIX_EPOCH + far), "9999-12-31T23:59:59.000000000Z");
        assert_eq!(written(UNIX_EPOCH - far), "0000-01-01T00:00:00.000000000Z");
    }
}
