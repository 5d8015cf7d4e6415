//! Groups the findings of a whole log.

use super::finding::{Finding, Rule};
use crate::contract::Catalog;
use crate::read::tool::shortened;
use crate::text::escape::clip;
use foldhash::HashMap;
use serde::Serialize;
use std::collections::BTreeMap;

/// How many keys or messages one rule lists for one event. A log can hold any number of them.
const MOST_GROUPS: usize = 1000;
/// Longer keys and messages are grouped by their start.
const LONGEST_NAME: usize = 256;

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: Option<&'a str>,
    pub line: u64,
}

/// Where something was first seen.
#[derive(Serialize)]
pub struct First {
    pub file: Option<String>,
    pub first_line: u64,
}

impl From<Place<'_>> for First {
    fn from(place: Place<'_>) -> Self {
        Self { file: place.file.map(Into::into), first_line: place.line }
    }
}

/// Text that is no log line. A line that was damaged is among it, so the report says where it starts.
#[derive(Serialize)]
pub struct OtherText {
    pub count: u64,
    #[serde(flatten)]
    pub first: First,
}

/// The findings of one rule about one key of one event.
#[derive(Serialize)]
pub struct Group<'c> {
    pub rule: Rule,
    pub fails: bool,
    pub event: Option<&'c str>,
    pub message: Option<String>,
    pub key: Option<String>,
    pub summary: String,
    pub count: u64,
    #[serde(flatten)]
    pub first: First,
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
        let name = clip(name, LONGEST_NAME);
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
pub struct Seen<'c> {
    pub path: &'c str,
    pub message: Option<&'c str>,
    pub count: u64,
}

#[derive(Serialize)]
pub struct Report<'c> {
    pub passed: bool,
    pub lines: u64,
    pub matched: u64,
    pub other_text: Option<OtherText>,
    pub findings: Vec<Group<'c>>,
    pub events: Vec<Seen<'c>>,
}
