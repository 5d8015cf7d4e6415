//! Times and durations, from each way that a format writes them.

use crate::{DurationStyle, TimeLayout};
use jiff::Timestamp;
use jiff::fmt::friendly::SpanParser;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// The unit of a time that is a number, in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Epoch(i64);

impl Epoch {
    const SECONDS: Self = Self(1_000_000_000);
    const MILLIS: Self = Self(1_000_000);
    const NANOS: Self = Self(1);

    pub(crate) fn of(layout: TimeLayout) -> Option<Self> {
        match layout {
            TimeLayout::EpochSeconds => Some(Self::SECONDS),
            TimeLayout::EpochMillis => Some(Self::MILLIS),
            TimeLayout::EpochNanos => Some(Self::NANOS),
            _ => None,
        }
    }

    /// The unit in which `number` is a time between 1973 and 5138.
    pub(crate) fn guess(number: &str) -> Self {
        let digits = number.bytes().take_while(u8::is_ascii_digit).count();
        // zap's console writes `1.7726185335e+09`.
        let exponent = (digits == 1).then(|| number.split_once('e')?.1.parse::<u8>().ok());
        match digits + usize::from(exponent.flatten().unwrap_or(0)) {
            ..=11 => Self::SECONDS,
            12..=14 => Self::MILLIS,
            15..=17 => Self(1_000),
            _ => Self::NANOS,
        }
    }

    pub(crate) fn time(self, number: &str) -> Option<SystemTime> {
        let nanos = match number.parse::<i128>() {
            Ok(whole) => whole.checked_mul(self.0.into())?,
            // What a float of this size says below a microsecond is noise.
            Err(_) => {
                let micros = number.parse::<f64>().ok()? * (self.0 as f64 / 1e3);
                (micros.round() as i128).checked_mul(1_000)?
            }
        };
        let distance = from_nanos(nanos.unsigned_abs())?;
        if nanos < 0 { UNIX_EPOCH.checked_sub(distance) } else { UNIX_EPOCH.checked_add(distance) }
    }
}

pub(crate) fn rfc3339(text: &[u8]) -> Option<SystemTime> {
    static PARSER: jiff::fmt::temporal::DateTimeParser = jiff::fmt::temporal::DateTimeParser::new();
    // An error costs an allocation, and most text is no time.
    let has_date = matches!(text, [_, _, _, _, b'-', _, _, b'-', ..]);
    has_date.then(|| PARSER.parse_timestamp(text).ok()?.try_into().ok())?
}

/// RFC 3339, or what Go's `Time.String` gives: `2020-06-01 12:30:45.12 +0000 UTC`.
pub(crate) fn text(text: &str) -> Option<SystemTime> {
    rfc3339(text.as_bytes()).or_else(|| {
        let mut words = text.split(' ');
        let [date, time, offset, _zone] = [(); 4].map(|()| words.next());
        // Go adds the reading of its monotonic clock, as in `m=+0.01`.
        let is_whole = words.all(|word| word.starts_with("m="));
        rfc3339(format!("{}T{}{}", date?, time?, offset?).as_bytes()).filter(|_| is_whole)
    })
}

/// The latest time with this month, day and time of day that is not days after `now`.
pub(crate) fn without_year(
    [month, day, hour, minute, second]: [i8; 5],
    nanos: i32,
    now: SystemTime,
) -> Option<SystemTime> {
    let latest = Timestamp::try_from(now.checked_add(Duration::from_secs(2 * 86_400))?).ok()?;
    let this_year = jiff::tz::Offset::UTC.to_datetime(latest).year();
    // 29 February can be eight years back.
    (this_year - 8..=this_year).rev().find_map(|year| {
        let civil = jiff::civil::DateTime::new(year, month, day, hour, minute, second, nanos);
        let time = jiff::tz::Offset::UTC.to_timestamp(civil.ok()?).ok()?;
        (time <= latest).then(|| time.try_into().ok())?
    })
}

/// What Go's `Duration.String` gives. It always ends in `s`, unlike the quantity `500m`.
pub(crate) fn duration_text(text: &str) -> Option<Duration> {
    let is_gos = text.ends_with('s') && text.chars().all(|c| "0123456789.hmsµun".contains(c));
    is_gos.then(|| SpanParser::new().parse_unsigned_duration(text).ok())?
}

pub(crate) fn duration_number(number: &str, style: DurationStyle) -> Option<Duration> {
    let scaled = |unit: f64| match number.parse::<f64>().ok()? / unit {
        // As a float, it has been rounded up to what is too long.
        seconds if seconds == Duration::MAX.as_secs_f64() => Some(Duration::MAX),
        seconds => Duration::try_from_secs_f64(seconds).ok(),
    };
    match style {
        DurationStyle::Text => None,
        DurationStyle::Seconds => scaled(1.0),
        DurationStyle::Millis => scaled(1e3),
        DurationStyle::Nanos => from_nanos(number.parse().ok()?),
    }
}

fn from_nanos(nanos: u128) -> Option<Duration> {
    const SECOND: u128 = 1_000_000_000;
    Some(Duration::new((nanos / SECOND).try_into().ok()?, (nanos % SECOND) as u32))
}
