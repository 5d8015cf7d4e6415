//! `logevent view`

mod condition;

use crate::input::{Consumer, Logs};
use crate::report::{self, harmless};
use crate::{Status, args};
use anstyle::{AnsiColor, Style};
use condition::Condition;
use logevent::__private::tool::{self, Filter, Printer};
use logevent::Format;
use logevent::read::Record;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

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
        out: BufWriter::with_capacity(128 << 10, io::stdout().lock()),
    })
}

struct View<'a> {
    args: &'a Args,
    printer: Printer,
    is_pretty: bool,
    is_terminal: bool,
    color: bool,
    out: BufWriter<StdoutLock<'static>>,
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
        write!(self.out, "{style}[{}]{style:#} ", harmless(source))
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
        let (out, has_time) = (&mut self.out, record.line().is_some_and(|it| it.time().is_some()));
        match record.line().and_then(|line| self.printer.print(line)) {
            Some(line) if self.is_pretty && !has_time => write_timeless(line, out),
            // Go's formats leave some controls as they are, which a terminal must not see.
            Some(line) if self.is_terminal && !self.is_pretty => {
                write_harmless(&String::from_utf8_lossy(line), out)
            }
            Some(line) => out.write_all(line),
            None if self.is_pretty || self.is_terminal => write_harmless(record.text(), out),
            None => [tool::bytes(record), b"\n"].iter().try_for_each(|it| out.write_all(it)),
        }
    }

    fn catch_up(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn is_writing_to_terminal(&self) -> bool {
        self.is_terminal
    }
}

fn write_harmless(text: &str, out: &mut impl Write) -> io::Result<()> {
    text.split_terminator('\n').try_for_each(|line| writeln!(out, "{}", harmless(line)))
}

/// A line that has no time is printed as from 1970.
fn write_timeless(line: &[u8], out: &mut impl Write) -> io::Result<()> {
    const MIDNIGHT: &[u8] = b"00:00:00.000";
    let parts: [&[u8]; 3] = match line.windows(MIDNIGHT.len()).position(|it| it == MIDNIGHT) {
        Some(at) => [&line[..at], b"--:--:--.---", &line[at + MIDNIGHT.len()..]],
        None => [line, b"", b""],
    };
    parts.iter().try_for_each(|part| out.write_all(part))
}
