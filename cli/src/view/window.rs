//! `--since` and `--until`

use anyhow::ensure;
use jiff::civil::{DateTime, Time};
use jiff::fmt::friendly::SpanParser;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;
use jiff::{SpanRelativeTo, Timestamp};
use logevent::__private::tool;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

const DAY: Duration = Duration::from_secs(86_400);

#[derive(Clone, Copy)]
pub enum Bound {
    At(SystemTime),
    /// How long after midnight, in UTC. The log gives the day.
    TimeOfDay(Duration),
}

impl Bound {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        let at = tool::time(text).or_else(|| dated(text)).or_else(|| aged(text));
        at.map(Self::At).or_else(|| time_of_day(text).map(Self::TimeOfDay)).ok_or(
            "expected a time such as `10:02`, `2026-03-04 10:02` or `2026-03-04T11:02:11+01:00`, \
             or an age such as `10m`",
        )
    }
}

/// The forms that leave out the seconds or the whole time.
fn dated(text: &str) -> Option<SystemTime> {
    let text = text.replace('/', "-");
    let text = text.trim_end_matches("UTC").trim_end();
    let in_utc = || Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let with_offset = || text.replace(" +", "+").replace(" -", "-").parse::<Timestamp>().ok();
    with_offset().or_else(in_utc)?.try_into().ok()
}

/// `10m`, `1h30m`, `2d`, `5 minutes ago`
fn aged(text: &str) -> Option<SystemTime> {
    // jiff would take `10:02:11` for a length of time.
    let text = Some(if text == "now" { "0s" } else { text }).filter(|it| !it.contains(':'))?;
    let span = SpanParser::new().parse_span(text).ok()?;
    let age = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    SystemTime::now().checked_sub(age.unsigned_abs())
}

fn time_of_day(text: &str) -> Option<Duration> {
    const FORMS: [&str; 5] = ["%H:%M", "%H:%M:%S%.f", "%I:%M%p", "%I:%M:%S%p", "%I%p"];
    let text = text.trim_end_matches("UTC").trim_end_matches('Z').replace(' ', "");
    let (clock, zone) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let time = FORMS.iter().find_map(|it| BrokenDownTime::parse(it, clock).ok()?.to_time().ok())?;
    let offset = match zone {
        "" => Offset::UTC,
        _ => ["%:z", "%z"].iter().find_map(|it| BrokenDownTime::parse(it, zone).ok()?.offset())?,
    };
    let in_utc = time.wrapping_sub(jiff::SignedDuration::from_secs(offset.seconds().into()));
    Some(in_utc.duration_since(Time::midnight()).unsigned_abs())
}

fn since_midnight(time: SystemTime) -> Duration {
    let since_1970 = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    Duration::new(since_1970.as_secs() % DAY.as_secs(), since_1970.subsec_nanos())
}

/// The first time with this time of day that is not before `earliest`.
fn next_after(earliest: SystemTime, time_of_day: Duration) -> SystemTime {
    let same_day = earliest - since_midnight(earliest) + time_of_day;
    if same_day < earliest { same_day + DAY } else { same_day }
}

pub struct Window {
    since: Option<Bound>,
    until: Option<Bound>,
}

impl Window {
    /// `None` if it has no bound.
    pub fn new(since: Option<Bound>, until: Option<Bound>) -> anyhow::Result<Option<Self>> {
        use Bound::{At, TimeOfDay};
        let (since, until) = match (since, until) {
            (None, None) => return Ok(None),
            (Some(At(since)), Some(TimeOfDay(until))) => (At(since), At(next_after(since, until))),
            (Some(TimeOfDay(since)), Some(At(until))) => {
                (At(next_after(until - DAY, since)), At(until))
            }
            (Some(since), Some(until)) => (since, until),
            _ => return Ok(Some(Self { since, until })),
        };
        let is_reversed = matches!((since, until), (At(since), At(until)) if since > until);
        ensure!(!is_reversed, "--since is later than --until");
        Ok(Some(Self { since: Some(since), until: Some(until) }))
    }

    /// Two times of day hold on every day. One alone is on the day of the first line, or on the next
    /// if that line is more than half a day later, as in a log that starts just before midnight.
    pub fn contains(&mut self, time: SystemTime) -> bool {
        if let (Some(Bound::TimeOfDay(since)), Some(Bound::TimeOfDay(until))) =
            (self.since, self.until)
        {
            let (is_after, is_before) =
                (since_midnight(time) >= since, since_midnight(time) <= until);
            return if since <= until { is_after && is_before } else { is_after || is_before };
        }
        let [since, until] = [&mut self.since, &mut self.until].map(|bound| {
            let at = match (*bound)? {
                Bound::At(at) => at,
                Bound::TimeOfDay(it) => next_after(time - since_midnight(time).min(DAY / 2), it),
            };
            *bound = Some(Bound::At(at));
            Some(at)
        });
        since.is_none_or(|since| time >= since) && until.is_none_or(|until| time <= until)
    }
}
