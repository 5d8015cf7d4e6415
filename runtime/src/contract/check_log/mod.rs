//! Holds a log to a contract, for `logevent check`.

#![allow(missing_docs)]

mod contexts;
mod finding;
mod judge;
mod keys;
mod tally;

pub use finding::Rule;
pub use tally::{First, Group, OtherText, Report, Seen};

use super::Catalog;
use crate::read::{Line, Record};
use contexts::Contexts;
use finding::Finding;
use foldhash::HashMap;
use judge::Judge;
use tally::{Place, Tally};

/// Holds the records of a log to a contract.
pub struct Check<'c> {
    catalog: &'c Catalog,
    /// The indexes of the events that have each message.
    by_message: HashMap<&'c str, Vec<usize>>,
    contexts: Contexts<'c>,
    tally: Tally<'c>,
}

impl<'c> Check<'c> {
    pub fn new(catalog: &'c Catalog) -> Self {
        let mut by_message = HashMap::<_, Vec<_>>::default();
        for (index, event) in catalog.events().iter().enumerate() {
            by_message.entry(event.message().unwrap_or_default()).or_default().push(index);
        }
        Self { catalog, by_message, contexts: Contexts::new(catalog), tally: Tally::new(catalog) }
    }

    pub fn record(&mut self, record: &Record, file: Option<&str>) {
        let place = Place { file, line: record.line_number() };
        let Some(line) = record.line() else { return self.tally.other_text(place) };
        let candidates = self.by_message.get(line.message()).map_or(&[][..], Vec::as_slice);
        match nearest(self.catalog, &self.contexts, candidates, line) {
            Some((event, findings)) => self.tally.event(event, &findings, place),
            None => self.tally.unknown_message(line.message(), place),
        }
    }

    pub fn report(self, strict: bool, was_all_read: bool) -> Report<'c> {
        self.tally.report(strict, was_all_read)
    }
}

/// Of the events with a line's message, the one that it is nearest to, and how it differs.
fn nearest<'a>(
    catalog: &'a Catalog,
    contexts: &'a Contexts<'a>,
    candidates: &[usize],
    line: &'a Line,
) -> Option<(usize, Vec<Finding<'a>>)> {
    let distance = |findings: &[Finding<'_>]| {
        (findings.iter().filter(|it| it.problem.rule().is_breaking()).count(), findings.len())
    };
    let mut best: Option<(usize, Vec<Finding<'a>>)> = None;
    for &index in candidates {
        let findings = Judge::line(line, &catalog.events()[index], contexts);
        if findings.is_empty() {
            return Some((index, findings));
        }
        if best.as_ref().is_none_or(|(_, fewest)| distance(&findings) < distance(fewest)) {
            best = Some((index, findings));
        }
    }
    // Every plain `tracing` event without a message has the empty one.
    best.filter(|(_, findings)| !line.message().is_empty() || distance(findings).0 == 0)
}
