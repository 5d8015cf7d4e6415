//! Durations and times in a report.

use serde::{Serialize, Serializer};
use std::fmt::{self, Display};
use std::time::{Duration, SystemTime};

/// About three digits for a person, and a number of seconds for a program.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seconds(pub Duration);

impl Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (whole, seconds) = (self.0.as_secs(), self.0.as_secs_f64());
        let (number, unit) = match self.0.as_micros() {
            0 => return f.write_str("0s"),
            1..1_000 => (seconds * 1e6, "µs"),
            1_000..1_000_000 => (seconds * 1e3, "ms"),
            _ if whole < 60 => (seconds, "s"),
            _ if whole < 3600 => return write!(f, "{}m{}s", whole / 60, whole % 60),
            _ => return write!(f, "{}h{}m", whole / 3600, whole / 60 % 60),
        };
        let scale = 10_f64.powi(2 - number.log10() as i32);
        write!(f, "{}{unit}", (number * scale).round() / scale)
    }
}

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_f64(self.0.as_nanos() as f64 / 1e9)
    }
}

/// RFC 3339, to the millisecond.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub SystemTime);

impl Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match jiff::Timestamp::try_from(self.0) {
            Ok(time) => write!(f, "{time:.3}"),
            Err(_) => f.write_str("out of range"),
        }
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

pub fn or_dash(value: Option<impl Display>) -> String {
    value.map_or("-".to_owned(), |value| value.to_string())
}
