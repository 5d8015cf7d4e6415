//! Decides which records `view` shows.

use super::condition::{self, Condition};
use super::window::{Bound, Window};
use crate::streams::{Streams, starts_crash};
use logevent::__private::tool::{self, Filter, Printer};
use logevent::Format;
use logevent::read::{Line, Record};
use regex::bytes::Regex;
use std::time::SystemTime;

/// How much of a line and its text is kept, in case `--grep` finds something further down.
const LONGEST_WAITING: usize = 16 << 10;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Show only this level and those above it, such as `warn`. `info,disruption=debug` adds the
    /// debug lines whose logger has `disruption` as a part of its name
    #[arg(long, value_name = "FILTER", value_parser = Levels::parse)]
    filter: Option<Levels>,
    /// Show only lines with this value, such as `name=web` or `causes.via=owns`, or without it, as
    /// in `name!=web`. Of several `=` for one key, any will do
    #[arg(long = "where", value_name = "KEY=VALUE", value_parser = Condition::parse)]
    conditions: Vec<Condition>,
    /// Show only lines that match this regular expression, as written or as shown. Of several, any
    /// will do
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    grep: Vec<Regex>,
    /// Show only lines from this time on: `10:02`, `2026-03-04 10:02`, or an age such as `10m`. A
    /// time with no offset is in UTC
    #[arg(long, value_name = "TIME", value_parser = Bound::parse, allow_hyphen_values = true)]
    since: Option<Bound>,
    /// Show only lines up to this time
    #[arg(long, value_name = "TIME", value_parser = Bound::parse, allow_hyphen_values = true)]
    until: Option<Bound>,
}

#[derive(Clone)]
enum Levels {
    /// A logger's filter has no level above error.
    Fatal,
    Filter(Filter),
}

impl Levels {
    fn parse(text: &str) -> Result<Self, String> {
        // A number is a verbosity here, and not one of pino's levels.
        let is_word = text.chars().all(char::is_alphabetic) && !text.eq_ignore_ascii_case("off");
        let text = match tool::level_name(text).filter(|_| is_word) {
            Some("fatal") => return Ok(Self::Fatal),
            None if is_word => return Err(format!("{text:?} is not a level")),
            name => name.unwrap_or(text),
        };
        text.parse().map(Self::Filter).map_err(|error: logevent::Error| error.to_string())
    }

    fn admit(&self, line: &Line) -> bool {
        match self {
            Self::Fatal => line.level_name() == Some("fatal"),
            Self::Filter(filter) => filter.admits(line),
        }
    }
}

/// What became of a stream's last log line, which the text after it shares.
struct Last {
    time: Option<SystemTime>,
    verdict: Verdict,
}

enum Verdict {
    Shown,
    Hidden,
    /// Only `--grep` has kept these records back. The number is their length.
    Waiting(Vec<Record>, usize),
}

pub struct Selection<'a> {
    args: &'a Args,
    window: Option<Window>,
    streams: Streams<Last>,
    /// Writes a line as `--grep` sees it.
    pretty: Printer,
    /// How many records were left out because nothing says when they were written.
    pub undated: u64,
}

impl<'a> Selection<'a> {
    /// `None` if everything is shown.
    pub fn new(args: &'a Args) -> anyhow::Result<Option<Self>> {
        let window = Window::new(args.since, args.until)?;
        let selects = args.filter.is_some() || args.conditions.len() + args.grep.len() > 0;
        Ok((selects || window.is_some()).then(|| {
            let pretty = Printer::new(&Format::pretty(), false, Vec::new());
            Self { args, window, streams: Streams::new(), pretty, undated: 0 }
        }))
    }

    /// `None` if the record is not shown. Otherwise the earlier records that are shown with it.
    pub fn admit(&mut self, record: &Record, file: Option<&str>) -> Option<Vec<Record>> {
        let Self { args, window, streams, pretty, undated } = self;
        let stream = streams.of(record, file);
        let last = stream.take();
        let time = tool::time_of(record).or(last.as_ref().and_then(|it| it.time));
        let mut is_in_window = || {
            *undated += u64::from(window.is_some() && time.is_none());
            window.as_mut().is_none_or(|window| time.is_some_and(|it| window.contains(it)))
        };
        let waiting_if =
            |is_wanted| if is_wanted { Verdict::Waiting(Vec::new(), 0) } else { Verdict::Hidden };
        let mut verdict = match (record.line(), last.map(|it| it.verdict)) {
            (Some(line), _) => waiting_if(
                args.filter.as_ref().is_none_or(|it| it.admit(line))
                    && condition::all_hold(&args.conditions, line)
                    && is_in_window(),
            ),
            (None, Some(Verdict::Shown)) => Verdict::Shown,
            (None, Some(verdict)) if !starts_crash(record.text()) => verdict,
            // Text that belongs to no line has no level and no keys, so `--filter` never hides it.
            (None, _) => {
                waiting_if(args.conditions.iter().all(Condition::is_negated) && is_in_window())
            }
        };

        let shown = match &mut verdict {
            Verdict::Shown => Some(Vec::new()),
            Verdict::Hidden => None,
            Verdict::Waiting(records, _) if is_found(&args.grep, record, pretty) => {
                Some(std::mem::take(records))
            }
            Verdict::Waiting(records, len) => {
                *len += record.text().len() + size_of::<Record>();
                records.extend((*len <= LONGEST_WAITING).then(|| record.clone()));
                None
            }
        };
        *stream =
            Some(Last { time, verdict: if shown.is_some() { Verdict::Shown } else { verdict } });
        shown
    }
}

/// The message and each value are tried alone too, for `^` and for text that a line escapes.
fn is_found(patterns: &[Regex], record: &Record, pretty: &mut Printer) -> bool {
    let is_in = |text: &[u8]| patterns.iter().any(|it| it.is_match(text));
    let is_in_parts = |line: &Line| {
        let values = line.fields().map(|(_, value)| value.text());
        [line.message()].into_iter().chain(values).any(|text| is_in(text.as_bytes()))
    };
    patterns.is_empty()
        || is_in(record.text().as_bytes())
        || record.line().is_some_and(is_in_parts)
        || pretty.print(record, None).is_some_and(|shown| is_in(shown.trim_ascii_end()))
}
