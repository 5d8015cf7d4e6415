//! Groups the findings of a whole log, and reports them.

use super::finding::{Finding, Rule};
use crate::report::{BOLD, FAINT, GREEN, PLAIN, RED, Table, YELLOW, counted, harmless, shortened};
use foldhash::HashMap;
use logevent::Catalog;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// How many keys or messages one rule lists for one event. A log can hold any number of them.
const MOST_GROUPS: usize = 1000;
/// Longer keys and messages are grouped by their start.
const LONGEST_NAME: usize = 256;
/// How many unknown messages the text report shows.
const MESSAGES_SHOWN: usize = 20;

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: Option<&'a str>,
    pub line: u64,
}

/// Where something was first seen.
#[derive(Serialize)]
struct First {
    file: Option<String>,
    first_line: u64,
}

impl From<Place<'_>> for First {
    fn from(place: Place<'_>) -> Self {
        Self { file: place.file.map(Into::into), first_line: place.line }
    }
}

impl Display for First {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "first at line {}", self.first_line)?;
        self.file.iter().try_for_each(|file| write!(f, " of {}", harmless(file)))
    }
}

/// Text that is no log line. A line that was damaged is among it, so the report says where it starts.
#[derive(Serialize)]
struct OtherText {
    count: u64,
    #[serde(flatten)]
    first: First,
}

/// The findings of one rule about one key of one event.
#[derive(Serialize)]
struct Group<'c> {
    rule: Rule,
    fails: bool,
    event: Option<&'c str>,
    message: Option<String>,
    key: Option<String>,
    summary: String,
    count: u64,
    #[serde(flatten)]
    first: First,
    /// Count the records of all files, so that groups sort and a line counts once.
    #[serde(skip)]
    records: [u64; 2],
}

pub struct Tally<'c> {
    catalog: &'c Catalog,
    lines: u64,
    other_text: Option<OtherText>,
    /// The lines of each event.
    seen: Vec<u64>,
    groups: BTreeMap<(Rule, Option<usize>), HashMap<String, Group<'c>>>,
}

impl<'c> Tally<'c> {
    pub fn new(catalog: &'c Catalog) -> Self {
        let seen = vec![0; catalog.events().len()];
        Self { catalog, lines: 0, other_text: None, seen, groups: BTreeMap::new() }
    }

    pub fn other_text(&mut self, place: Place<'_>) {
        self.other_text.get_or_insert_with(|| OtherText { count: 0, first: place.into() }).count +=
            1;
    }

    pub fn event(&mut self, event: usize, findings: &[Finding<'_>], place: Place<'_>) {
        self.lines += 1;
        self.seen[event] += 1;
        for finding in findings {
            let rule = finding.problem.rule();
            // Such a key is usually a span's, and so is on the lines of many events.
            let event = Some(event).filter(|_| rule != Rule::UnknownKey);
            self.count(rule, event, &finding.key, place, || finding.summary());
        }
    }

    pub fn unknown_message(&mut self, message: &str, place: Place<'_>) {
        self.lines += 1;
        let summary = || format!("{:?}", shortened(message, 80));
        self.count(Rule::UnknownMessage, None, message, place, summary);
    }

    fn count(
        &mut self,
        rule: Rule,
        event: Option<usize>,
        name: &str,
        place: Place<'_>,
        summary: impl FnOnce() -> String,
    ) {
        const OTHERS: &str = "\0";
        let groups = self.groups.entry((rule, event)).or_default();
        let name = &name[..name.floor_char_boundary(LONGEST_NAME)];
        let name =
            if groups.len() < MOST_GROUPS || groups.contains_key(name) { name } else { OTHERS };
        if let Some(group) = groups.get_mut(name) {
            group.count +=
                u64::from(std::mem::replace(&mut group.records[1], self.lines) != self.lines);
            return;
        }
        let event = event.map(|index| &self.catalog.events()[index]);
        let named = Some(name.to_owned()).filter(|name| name != OTHERS);
        let (message, key) = match rule {
            Rule::UnknownMessage => (named, None),
            _ => (
                event.and_then(|it| it.message()).map(Into::into),
                named.filter(|it| !it.is_empty()),
            ),
        };
        let group = Group {
            rule,
            fails: rule.is_breaking(),
            event: event.map(|it| it.path()),
            message,
            key,
            summary: if name == OTHERS { "others, too many to list".to_owned() } else { summary() },
            count: 1,
            first: place.into(),
            records: [self.lines; 2],
        };
        groups.insert(name.to_owned(), group);
    }

    pub fn report(self, strict: bool, was_all_read: bool) -> Report<'c> {
        let mut findings: Vec<_> =
            self.groups.into_values().flat_map(HashMap::into_values).collect();
        findings.iter_mut().for_each(|group| group.fails |= strict);
        findings.sort_by_cached_key(|it| {
            (!it.rule.is_breaking(), it.records[0], it.rule, it.key.clone())
        });
        let events = self.catalog.events().iter().zip(&self.seen);
        let matched = self.seen.iter().sum();
        Report {
            passed: was_all_read && matched > 0 && findings.iter().all(|group| !group.fails),
            lines: self.lines,
            matched,
            other_text: self.other_text,
            findings,
            events: events
                .map(|(it, &count)| Seen { path: it.path(), message: it.message(), count })
                .collect(),
        }
    }
}

#[derive(Serialize)]
struct Seen<'c> {
    path: &'c str,
    message: Option<&'c str>,
    count: u64,
}

#[derive(Serialize)]
pub struct Report<'c> {
    pub passed: bool,
    lines: u64,
    matched: u64,
    other_text: Option<OtherText>,
    findings: Vec<Group<'c>>,
    events: Vec<Seen<'c>>,
}

impl Display for Group<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verdict, style) = if self.fails { ("fail", RED.bold()) } else { ("note", YELLOW) };
        writeln!(
            f,
            "\n{style}{verdict} [{}]{style:#}: {}",
            self.rule.id(),
            harmless(&self.summary)
        )?;
        if let (Some(path), Some(message)) = (self.event, &self.message) {
            writeln!(f, "  event: {} {message:?}", harmless(path))?;
        }
        writeln!(f, "  {FAINT}{}, {}{FAINT:#}", counted(self.count, "line"), self.first)
    }
}

impl Report<'_> {
    fn write_events(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seen = self.events.iter().filter(|event| event.count > 0).count();
        writeln!(f, "{BOLD}Events seen: {seen} of {}{BOLD:#}", self.events.len())?;
        let mut table = Table::new(b"><");
        for Seen { path, message, count } in &self.events {
            let (style, count) =
                if *count > 0 { (PLAIN, count.to_string()) } else { (FAINT, "never".into()) };
            let message = shortened(message.unwrap_or_default(), 80);
            table.row([(style, &count), (style, &format_args!("{path} {message:?}"))]);
        }
        table.fmt(f)
    }

    fn write_unknown(&self, rule: Rule, title: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut groups: Vec<_> = self.findings.iter().filter(|group| group.rule == rule).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.count));
        let shown = if rule == Rule::UnknownMessage { MESSAGES_SHOWN } else { groups.len() };
        let mut table = Table::new(b"><<");
        for group in groups.iter().take(shown) {
            let name = group.key.as_ref().unwrap_or(&group.summary);
            let style = if group.fails { RED } else { PLAIN };
            table.row([(PLAIN, &group.count), (style, name), (FAINT, &group.first)]);
        }
        table.write_under(title, f)?;
        match groups.len().saturating_sub(shown) {
            0 => Ok(()),
            more => writeln!(f, "  {FAINT}and {more} more, which --output json lists{FAINT:#}"),
        }
    }

    fn write_verdict(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verdict, style) =
            if self.passed { ("PASS", GREEN.bold()) } else { ("FAIL", RED.bold()) };
        write!(f, "\n{style}{verdict}{style:#}: ")?;
        let lines = counted(self.lines, "log line");
        match (self.matched, self.findings.iter().filter(|group| group.fails).count()) {
            (0, _) => {
                write!(f, "no line has the message of an event in the contract, among {lines}")
            }
            (matched, 0) if self.passed => write!(f, "{matched} of {lines} matched the contract"),
            (_, 0) => write!(f, "a part of the log could not be read"),
            (matched, count) => {
                write!(
                    f,
                    "{}; {matched} of {lines} had an event's message",
                    counted(count, "finding")
                )
            }
        }?;
        writeln!(f)
    }
}

impl Display for Report<'_> {
    /// The verdict is last, where the end of a CI log shows it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_events(f)?;
        self.write_unknown(Rule::UnknownMessage, "Unknown messages", f)?;
        self.write_unknown(Rule::UnknownKey, "Unknown keys", f)?;
        let mut specific = self.findings.iter().filter(|group| group.rule < Rule::UnknownKey);
        specific.try_for_each(|group| group.fmt(f))?;
        if let Some(OtherText { count, first }) = &self.other_text {
            let lines = counted(*count, "line");
            writeln!(f, "\n{YELLOW}note{YELLOW:#}: skipped {lines} of other text, {first}")?;
        }
        self.write_verdict(f)
    }
}
