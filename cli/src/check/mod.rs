//! `logevent check`

mod contexts;
mod finding;
mod judge;
mod keys;
mod report;

use crate::Status;
use crate::input::{self, Consumer, Logs};
use crate::report::Output;
use contexts::Contexts;
use finding::Finding;
use foldhash::HashMap;
use judge::Judge;
use logevent::catalog::Setup;
use logevent::read::{Line, Record};
use logevent::{Catalog, Format};
use report::{Place, Tally};
use std::io;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The contract file, from a program's contract test or from `logevent infer`
    contract: PathBuf,
    #[command(flatten)]
    logs: Logs,
    /// Also fail on messages, keys and enum values that the contract does not have
    #[arg(long)]
    strict: bool,
    /// The form of the report
    #[arg(long, short, value_name = "FORM", default_value = "text")]
    output: Output,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let catalog = input::contract(&args.contract)?;
    let mut check = Check::new(&catalog);
    let input = args.logs.feed(&mut check)?;
    let report = check.tally.report(args.strict, input == Status::Pass);
    args.output.print(&report)?;
    Ok(input.max(if report.passed { Status::Pass } else { Status::Findings }))
}

struct Check<'c> {
    catalog: &'c Catalog,
    /// The indexes of the events that have each message.
    by_message: HashMap<&'c str, Vec<usize>>,
    contexts: Contexts<'c>,
    tally: Tally<'c>,
}

impl<'c> Check<'c> {
    fn new(catalog: &'c Catalog) -> Self {
        let mut by_message = HashMap::<_, Vec<_>>::default();
        for (index, event) in catalog.events().iter().enumerate() {
            by_message.entry(event.message().unwrap_or_default()).or_default().push(index);
        }
        Self { catalog, by_message, contexts: Contexts::new(catalog), tally: Tally::new(catalog) }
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

impl Consumer for Check<'_> {
    fn format(&self) -> Option<&Format> {
        self.catalog.setup().map(Setup::format)
    }

    fn record(&mut self, record: &Record, file: Option<&str>) -> io::Result<()> {
        let place = Place { file, line: record.line_number() };
        let Some(line) = record.line() else {
            self.tally.other_text(place);
            return Ok(());
        };
        let candidates = self.by_message.get(line.message()).map_or(&[][..], Vec::as_slice);
        match nearest(self.catalog, &self.contexts, candidates, line) {
            Some((event, findings)) => self.tally.event(event, &findings, place),
            None => self.tally.unknown_message(line.message(), place),
        }
        Ok(())
    }
}
