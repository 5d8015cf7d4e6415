//! `logevent view`

mod condition;

use crate::input::{Consumer, Logs};
use crate::report::{self, harmless};
use crate::{Status, args};
use anstyle::{AnsiColor, Style};
use condition::Condition;
use logevent::Format;
use logevent::read::__tool::{self, Filter, Printer};
use logevent::read::Record;
use std::io::{self, IsTerminal, Write};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    logs: Logs,
    /// The format to write. A line that has it already stays as it is
    #[arg(long, value_name = "NAME", default_value = "pretty")]
    #[arg(value_parser = args::format(), ignore_case = true)]
    format: Format,
    /// Show only these levels, such as `warn`. `info,disruption=debug` adds the debug lines whose
    /// logger has `disruption` as a part of its name
    #[arg(long, value_name = "FILTER")]
    filter: Option<Filter>,
    /// Show only lines with this value, such as `name=web`, `Pod=shop/web-0` or `causes.via=owns`.
    /// Of several values for one key, any will do
    #[arg(long = "where", value_name = "KEY=VALUE", value_parser = Condition::parse)]
    conditions: Vec<Condition>,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let color = report::has_color();
    args.logs.feed(&mut View {
        args,
        printer: Printer::new(&args.format, color)?,
        is_pretty: args.format == Format::pretty(),
        is_terminal: io::stdout().is_terminal(),
        color,
        pending: Vec::new(),
    })
}

struct View<'a> {
    args: &'a Args,
    printer: Printer,
    is_pretty: bool,
    is_terminal: bool,
    color: bool,
    /// What was made of the input since its last read.
    pending: Vec<u8>,
}

impl View<'_> {
    /// Other text has no level, so a filter never hides a panic's stack trace.
    fn is_wanted(&self, record: &Record) -> bool {
        let Args { filter, conditions, .. } = self.args;
        record.line().map_or(conditions.is_empty(), |line| {
            filter.as_ref().is_none_or(|it| it.admits(line))
                && condition::all_hold(conditions, line)
        })
    }

    /// Each pod keeps one colour.
    fn write_source(&mut self, source: &str) -> io::Result<()> {
        use AnsiColor::{Blue, BrightBlue, BrightMagenta, Cyan, Green, Magenta};
        const COLORS: [AnsiColor; 6] = [Blue, Magenta, Cyan, Green, BrightBlue, BrightMagenta];

        let color = COLORS[source.bytes().map(usize::from).sum::<usize>() % COLORS.len()];
        let style = if self.color { color.on_default() } else { Style::new() };
        write!(self.pending, "{style}[{}]{style:#} ", harmless(source))
    }
}

impl Consumer for View<'_> {
    fn record(&mut self, record: &Record, _: Option<&str>) -> io::Result<()> {
        if !self.is_wanted(record) {
            return Ok(());
        }
        if let Some(source) = record.source().filter(|_| self.is_pretty) {
            self.write_source(source)?;
        }
        let (start, out) = (self.pending.len(), &mut self.pending);
        match record.line().and_then(|line| self.printer.print(line)) {
            Some(line) if self.is_pretty => {
                out.extend_from_slice(line);
                if record.line().is_some_and(|line| line.time().is_none()) {
                    blank_time(&mut out[start..]);
                }
            }
            // Go's formats leave some controls as they are, which a terminal must not see.
            Some(line) if self.is_terminal => write_harmless(&String::from_utf8_lossy(line), out)?,
            Some(line) => out.extend_from_slice(line),
            None if self.is_pretty || self.is_terminal => write_harmless(record.text(), out)?,
            None => out.extend(__tool::bytes(record).iter().chain(b"\n")),
        }
        Ok(())
    }

    fn catch_up(&mut self) -> io::Result<()> {
        let mut out = io::stdout().lock();
        out.write_all(&self.pending)?;
        self.pending.clear();
        out.flush()
    }

    fn is_writing_to_terminal(&self) -> bool {
        self.is_terminal
    }
}

fn write_harmless(text: &str, out: &mut Vec<u8>) -> io::Result<()> {
    text.split_terminator('\n').try_for_each(|line| writeln!(out, "{}", harmless(line)))
}

/// A line that has no time is written as from 1970.
fn blank_time(line: &mut [u8]) {
    const MIDNIGHT: &[u8] = b"00:00:00.000";
    if let Some(at) = line.windows(MIDNIGHT.len()).position(|it| it == MIDNIGHT) {
        line[at..at + MIDNIGHT.len()].copy_from_slice(b"--:--:--.---");
    }
}
