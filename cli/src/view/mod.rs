//! `logevent view`

mod condition;
mod select;
mod window;

use crate::input::{Consumer, Logs};
use crate::report::{self, BOLD, counted, harmless};
use crate::{Status, args};
use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use logevent::__private::tool::{self, Printer};
use logevent::Format;
use logevent::read::Record;
use select::Selection;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::ops::Range;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    logs: Logs,
    /// Interleave the files by time, and mark each line with its file
    #[arg(long)]
    merge: bool,
    #[command(flatten)]
    select: select::Args,
    /// Leave out this key, such as `reconcileID` or `pod.uid`
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    hide: Vec<String>,
    /// The format to write. A line that has it already stays as it is
    #[arg(long, value_name = "NAME", default_value = "pretty")]
    #[arg(value_parser = args::format(), ignore_case = true)]
    format: Format,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let color = report::has_color();
    let mut view = View {
        selection: Selection::new(&args.select)?,
        printer: Printer::new(&args.format, color, args.hide.clone()),
        marks_files: args.merge,
        is_pretty: args.format == Format::pretty(),
        is_terminal: io::stdout().is_terminal(),
        color,
        day: UNIX_EPOCH..UNIX_EPOCH,
        out: BufWriter::with_capacity(128 << 10, io::stdout().lock()),
    };
    let status = match args.merge {
        true => args.logs.feed_by_time(&mut view),
        false => args.logs.feed(&mut view),
    }?;
    if let Some(undated @ 1..) = view.selection.map(|it| it.undated) {
        report::note(format_args!("left out {} with no time", counted(undated, "line")));
    }
    Ok(status)
}

struct View<'a> {
    selection: Option<Selection<'a>>,
    printer: Printer,
    marks_files: bool,
    is_pretty: bool,
    is_terminal: bool,
    color: bool,
    /// The day whose date was shown last.
    day: Range<SystemTime>,
    out: BufWriter<StdoutLock<'static>>,
}

impl View<'_> {
    fn write(&mut self, record: &Record, file: Option<&str>) -> io::Result<()> {
        let file = file.filter(|_| self.marks_files);
        let both = file.zip(record.source()).map(|(file, source)| format!("{file} {source}"));
        let source = both.as_deref().or(file).or(record.source());
        if self.is_pretty {
            source.into_iter().try_for_each(|source| self.write_source(source))?;
            let time = record.line().and_then(|line| line.time());
            time.filter(|it| !self.day.contains(it)).map_or(Ok(()), |it| self.write_date(it))?;
        }
        let (out, source) = (&mut self.out, source.filter(|_| self.marks_files && !self.is_pretty));
        match self.printer.print(record, source) {
            // Go's formats leave some controls as they are, which a terminal must not see.
            Some(line) if self.is_terminal && !self.is_pretty => {
                write_harmless(&String::from_utf8_lossy(line), out)
            }
            Some(line) => out.write_all(line),
            None if self.is_pretty || self.is_terminal => write_harmless(record.text(), out),
            None => [tool::bytes(record), b"\n"].iter().try_for_each(|it| out.write_all(it)),
        }
    }

    /// Each source keeps one colour.
    fn write_source(&mut self, source: &str) -> io::Result<()> {
        use AnsiColor::{Blue, BrightBlue, BrightMagenta, Cyan, Green, Magenta};
        const COLORS: [AnsiColor; 6] = [Blue, Magenta, Cyan, Green, BrightBlue, BrightMagenta];

        let color = COLORS[source.bytes().map(usize::from).sum::<usize>() % COLORS.len()];
        let style = if self.color { color.on_default() } else { Style::new() };
        write!(self.out, "{style}[{}]{style:#} ", harmless(source))
    }

    /// The date goes before the time and not on a line of its own, so that `wc -l` counts records.
    #[cold]
    fn write_date(&mut self, time: SystemTime) -> io::Result<()> {
        const DAY: Duration = Duration::from_secs(86_400);
        let Ok(stamp) = Timestamp::try_from(time) else { return Ok(()) };
        let since_midnight = stamp.as_nanosecond().rem_euclid(DAY.as_nanos() as i128);
        let midnight = time - Duration::from_nanos(since_midnight as u64);
        self.day = midnight..midnight + DAY;
        let style = if self.color { BOLD } else { Style::new() };
        write!(self.out, "{style}{}{style:#} ", jiff::tz::Offset::UTC.to_datetime(stamp).date())
    }
}

impl Consumer for View<'_> {
    fn record(&mut self, record: &Record, file: Option<&str>) -> io::Result<()> {
        if let Some(selection) = &mut self.selection {
            let Some(earlier) = selection.admit(record, file) else { return Ok(()) };
            earlier.iter().try_for_each(|it| self.write(it, file))?;
        }
        self.write(record, file)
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
