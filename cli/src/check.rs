//! `logevent check`

use crate::Status;
use crate::input::{self, Consumer, Logs};
use crate::report::{
    BOLD, FAINT, GREEN, Output, PLAIN, RED, Table, YELLOW, counted, harmless, shortened,
};
use logevent::__private::tool::check::{Check, First, Group, OtherText, Report, Rule, Seen};
use logevent::Format;
use logevent::catalog::Setup;
use logevent::read::Record;
use serde::Serialize;
use std::fmt::{self, Display};
use std::io;
use std::path::PathBuf;

/// How many unknown messages the text report shows.
const MESSAGES_SHOWN: usize = 20;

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
    let mut checking =
        Checking { check: Check::new(&catalog), format: catalog.setup().map(Setup::format) };
    let input = args.logs.feed(&mut checking)?;
    let report = Text(checking.check.report(args.strict, input == Status::Pass));
    args.output.print(&report)?;
    Ok(input.max(if report.0.passed { Status::Pass } else { Status::Findings }))
}

struct Checking<'c> {
    check: Check<'c>,
    format: Option<&'c Format>,
}

impl Consumer for Checking<'_> {
    fn format(&self) -> Option<&Format> {
        self.format
    }

    fn counts_other_text(&self) -> bool {
        true
    }

    fn record(&mut self, record: &Record, file: Option<&str>) -> io::Result<()> {
        self.check.record(record, file);
        Ok(())
    }
}

/// The report, with its form for a person.
#[derive(Serialize)]
struct Text<'c>(Report<'c>);

fn place(first: &First) -> impl Display {
    fmt::from_fn(|f| {
        write!(f, "first at line {}", first.first_line)?;
        first.file.iter().try_for_each(|file| write!(f, " of {}", harmless(file)))
    })
}

fn write_group(group: &Group<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let (verdict, style) = if group.fails { ("fail", RED.bold()) } else { ("note", YELLOW) };
    writeln!(f, "\n{style}{verdict} [{}]{style:#}: {}", group.rule.id(), harmless(&group.summary))?;
    if let (Some(path), Some(message)) = (group.event, &group.message) {
        writeln!(f, "  event: {} {message:?}", harmless(path))?;
    }
    writeln!(f, "  {FAINT}{}, {}{FAINT:#}", counted(group.count, "line"), place(&group.first))
}

impl Text<'_> {
    fn write_events(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seen = self.0.events.iter().filter(|event| event.count > 0).count();
        writeln!(f, "{BOLD}Events seen: {seen} of {}{BOLD:#}", self.0.events.len())?;
        let mut table = Table::new(b"><");
        for Seen { path, message, count } in &self.0.events {
            let (style, count) =
                if *count > 0 { (PLAIN, count.to_string()) } else { (FAINT, "never".into()) };
            let message = shortened(message.unwrap_or_default(), 80);
            table.row([(style, &count), (style, &format_args!("{path} {message:?}"))]);
        }
        table.fmt(f)
    }

    fn write_unknown(&self, rule: Rule, title: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut groups: Vec<_> =
            self.0.findings.iter().filter(|group| group.rule == rule).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.count));
        let shown = if rule == Rule::UnknownMessage { MESSAGES_SHOWN } else { groups.len() };
        let mut table = Table::new(b"><<");
        for group in groups.iter().take(shown) {
            let name = group.key.as_ref().unwrap_or(&group.summary);
            let style = if group.fails { RED } else { PLAIN };
            table.row([(PLAIN, &group.count), (style, name), (FAINT, &place(&group.first))]);
        }
        table.write_under(title, f)?;
        match groups.len().saturating_sub(shown) {
            0 => Ok(()),
            more => writeln!(f, "  {FAINT}and {more} more, which --output json lists{FAINT:#}"),
        }
    }

    fn write_verdict(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verdict, style) =
            if self.0.passed { ("PASS", GREEN.bold()) } else { ("FAIL", RED.bold()) };
        write!(f, "\n{style}{verdict}{style:#}: ")?;
        let lines = counted(self.0.lines, "log line");
        match (self.0.matched, self.0.findings.iter().filter(|group| group.fails).count()) {
            (0, _) => {
                write!(f, "no line has the message of an event in the contract, among {lines}")
            }
            (matched, 0) if self.0.passed => write!(f, "{matched} of {lines} matched the contract"),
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

impl Display for Text<'_> {
    /// The verdict is last, where the end of a CI log shows it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_events(f)?;
        self.write_unknown(Rule::UnknownMessage, "Unknown messages", f)?;
        self.write_unknown(Rule::UnknownKey, "Unknown keys", f)?;
        let mut specific = self.0.findings.iter().filter(|group| group.rule < Rule::UnknownKey);
        specific.try_for_each(|group| write_group(group, f))?;
        if let Some(OtherText { count, first }) = &self.0.other_text {
            let (lines, first) = (counted(*count, "line"), place(first));
            writeln!(f, "\n{YELLOW}note{YELLOW:#}: skipped {lines} of other text, {first}")?;
        }
        self.write_verdict(f)
    }
}
