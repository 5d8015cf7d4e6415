//! `logevent summary`

mod groups;
mod pattern;

use crate::Status;
use crate::input::Logs;
use crate::report::{FAINT, Output, PLAIN, RED, Table, YELLOW, counted};
use crate::units::Time;
use groups::{Amount, Group, Groups, Known, MOST_GROUPS, MOST_KNOWN};
use serde::Serialize;
use std::fmt::{self, Display};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    logs: Logs,
    /// Show only what this older log lacks
    #[arg(long, value_name = "PATH")]
    against: Vec<PathBuf>,
    /// The form of the report
    #[arg(long, short, value_name = "FORM", default_value = "text")]
    output: Output,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let (mut known, mut status, mut notes) = (Known::new(), Status::Pass, Vec::new());
    if !args.against.is_empty() {
        status = Logs { paths: args.against.clone() }.feed(&mut known)?;
    }
    if known.is_incomplete {
        notes.push(format!(
            "The older log has more than {MOST_KNOWN} patterns. The rest were dropped, so some of \
             these may not be new."
        ));
    }
    let mut groups = Groups::new(known);
    let fed = args.logs.feed(&mut groups);
    let Groups { total, dropped, .. } = groups;
    if dropped.lines > 0 {
        notes.push(format!(
            "The log has more than {MOST_GROUPS} patterns, so the smallest were dropped: {} and \
             {}. A pattern that came again after that is counted too low.",
            counted(dropped.lines, "line"),
            size(dropped.bytes),
        ));
    }
    // Text that has no log line in it is an error, and still has patterns.
    if fed.is_ok() || total.lines > 0 {
        let is_comparison = !args.against.is_empty();
        let messages = groups.into_sorted();
        args.output.print(&Report { messages, total, dropped, notes, is_comparison })?;
    }
    Ok(status.max(fed?))
}

#[derive(Serialize)]
struct Report {
    messages: Vec<Group>,
    #[serde(flatten)]
    total: Amount,
    dropped: Amount,
    notes: Vec<String>,
    #[serde(skip)]
    is_comparison: bool,
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(b">>><<<<");
        if !self.messages.is_empty() {
            let titles = ["bytes", "share", "count", "level", "first", "last", "message"];
            table.row(titles.each_ref().map(|title| (FAINT, title as &dyn Display)));
        }
        for Group { pattern, level, count, bytes, first, last } in &self.messages {
            let style = match level {
                Some("fatal" | "error") => RED,
                Some("warn") => YELLOW,
                _ => PLAIN,
            };
            let share = 100.0 * *bytes as f64 / self.total.bytes as f64;
            let [first, last] = [first, last].map(|time| time.map(to_the_second));
            let [first, last] = [&first, &last].map(|time| time.as_deref().unwrap_or("-"));
            // The date is left out where it is that of the first line.
            let last = first.get(..11).and_then(|date| last.strip_prefix(date)).unwrap_or(last);
            table.row([
                (PLAIN, &size(*bytes)),
                (FAINT, &format_args!("{share:.0}%")),
                (PLAIN, count),
                (style, &level.unwrap_or("-")),
                (FAINT, &first),
                (FAINT, &last),
                (PLAIN, pattern),
            ]);
        }
        let noun = if self.is_comparison { "new pattern" } else { "pattern" };
        let (patterns, lines) =
            (counted(self.messages.len(), noun), counted(self.total.lines, "line"));
        writeln!(f, "{table}{patterns} in {lines}, {}", size(self.total.bytes))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{YELLOW}note:{YELLOW:#} {note}"))
    }
}

/// `2026-03-04 10:02:11`
fn to_the_second(time: Time) -> String {
    time.to_string().split('.').next().unwrap_or_default().replace('T', " ")
}

fn size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}
