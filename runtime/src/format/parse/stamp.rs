//! The time of a line, in the forms that loggers and collectors give it.

use super::time::{Epoch, rfc3339, without_year};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;
use std::time::{Duration, SystemTime};

/// Each form up to its seconds, which a fraction and a zone may follow.
const STARTING_WITH_DIGIT: [&str; 6] = [
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S",
    "%Y/%m/%d %H:%M:%S",
    "%d/%b/%Y:%H:%M:%S",
    "%d %b %Y %H:%M:%S",
    "%d-%b-%Y %H:%M:%S",
];
const STARTING_WITH_NAME: [&str; 5] = [
    "%b %e %H:%M:%S",
    "%a %Y-%m-%d %H:%M:%S",
    "%a, %d %b %Y %H:%M:%S",
    "%a %b %e %H:%M:%S %Y",
    "%a %b %e %H:%M:%S UTC %Y",
];

/// A time that is all of `text`.
pub(crate) fn whole(text: &str, collected: Option<SystemTime>) -> Option<SystemTime> {
    let (time, len) = leading(text, collected).or_else(|| leading_epoch(text))?;
    // Go ends a time with the name of its zone, and the reading of its monotonic clock.
    let is_addition = |word: &str| word.starts_with("m=") || word.chars().all(char::is_alphabetic);
    text[len..].split(' ').all(is_addition).then_some(time)
}

/// The date and time that `text` starts with, and their length. A collector's time supplies a
/// missing year or zone. Without one, the zone is UTC.
pub(crate) fn leading(text: &str, collected: Option<SystemTime>) -> Option<(SystemTime, usize)> {
    let bytes = text.as_bytes();
    // A form that does not fit costs an allocation, and most text is no time.
    let forms: &[&str] = match bytes {
        _ if !bytes.iter().take(24).any(|&byte| byte == b':') => return None,
        [b'0'..=b'9', ..] => &STARTING_WITH_DIGIT,
        [b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', b' ' | b',', ..] => &STARTING_WITH_NAME,
        _ => return None,
    };
    let word = bytes.iter().position(|byte| b" \t[]".contains(byte)).unwrap_or(bytes.len());
    if let Some(time) = rfc3339(&bytes[..word]) {
        return Some((time, word));
    }
    let (parts, len) = forms.iter().find_map(|it| BrokenDownTime::parse_prefix(it, text).ok())?;
    let (nanos, len) = fraction(text, len);
    let (offset, len) = zone(text, len).map_or((None, len), |(offset, len)| (Some(offset), len));
    let time = match parts.year() {
        Some(1000..) => {
            let civil = parts.to_datetime().ok()?.with().subsec_nanosecond(nanos).build().ok()?;
            offset.unwrap_or(Offset::UTC).to_timestamp(civil).ok()?.try_into().ok()?
        }
        Some(_) => return None,
        None => {
            let known =
                [parts.month()?, parts.day()?, parts.hour()?, parts.minute()?, parts.second()?];
            without_year(known, nanos, collected.unwrap_or_else(SystemTime::now))?
        }
    };
    Some((if offset.is_some() { time } else { in_zone_of(time, collected) }, len))
}

/// The number that `text` starts with, if it is a time since 1973, and its length.
pub(crate) fn leading_epoch(text: &str) -> Option<(SystemTime, usize)> {
    let len = super::word::number_len(text.as_bytes())?;
    let time = Epoch::guess(&text[..len]).time(&text[..len])?;
    is_recent(time).then_some((time, len))
}

/// Whether a number that gave this time was one, and not a duration or a count.
pub(crate) fn is_recent(time: SystemTime) -> bool {
    time >= SystemTime::UNIX_EPOCH + Duration::from_secs(100_000_000)
}

/// Corrects a local time that was read as UTC. A collector sees a line moments after it is written,
/// so the rest of the difference between the two times is the zone's offset.
pub(crate) fn in_zone_of(local: SystemTime, collected: Option<SystemTime>) -> SystemTime {
    const ZONE_STEP: u64 = 15 * 60;
    const WIDEST_OFFSET: u64 = 14 * 3600;
    const LONGEST_DELAY: u64 = 120;

    let Some(collected) = collected else { return local };
    let apart = local.duration_since(collected).unwrap_or_else(|it| it.duration()).as_secs();
    let offset = (apart + ZONE_STEP / 2) / ZONE_STEP * ZONE_STEP;
    if offset > WIDEST_OFFSET || apart.abs_diff(offset) > LONGEST_DELAY {
        local
    } else if local > collected {
        local - Duration::from_secs(offset)
    } else {
        local + Duration::from_secs(offset)
    }
}

/// The nanoseconds at `at`, after a point or a comma, and where they end.
fn fraction(text: &str, at: usize) -> (i32, usize) {
    let [b'.' | b',', rest @ ..] = &text.as_bytes()[at..] else { return (0, at) };
    let len = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let digits = rest[..len].iter().chain(&[b'0'; 9]).take(9);
    let nanos = digits.fold(0, |nanos, digit| nanos * 10 + i32::from(digit - b'0'));
    (nanos, if len == 0 { at } else { at + 1 + len })
}

/// The offset at `at`, as in `Z`, ` UTC`, `+01:00` or ` -0500`, and where it ends.
fn zone(text: &str, at: usize) -> Option<(Offset, usize)> {
    let rest = text[at..].strip_prefix(' ').unwrap_or(&text[at..]);
    let word = rest.split([' ', '\t', ']', '[']).next()?;
    let offset = match word {
        "Z" | "UTC" | "GMT" => Offset::UTC,
        _ if !word.starts_with(['+', '-']) => return None,
        _ => ["%z", "%:z"].iter().find_map(|it| BrokenDownTime::parse(it, word).ok()?.offset())?,
    };
    Some((offset, text.len() - rest.len() + word.len()))
}
