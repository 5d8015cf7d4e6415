//! The logs and the contracts that a command reads.

use crate::{Status, report};
use anyhow::{Context, anyhow, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use logevent::__private::tool::ReaderExt;
use logevent::read::{Reader, Record};
use logevent::{Catalog, Format};
use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, BufReader, IsTerminal, Read};
use std::path::{Path, PathBuf};

/// A shorter log is read before anyone wonders.
const BYTES_BEFORE_PROGRESS: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Logs {
    /// The logs to read. With none, or for `-`, standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,
}

/// What a command does with records.
pub trait Consumer {
    /// `file` is the name of the record's file, if there are several.
    fn record(&mut self, record: &Record, file: Option<&str>) -> io::Result<()>;

    /// Called before each read, which in a live log may take long.
    fn catch_up(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// The format that the lines are likely to have.
    fn format(&self) -> Option<&Format> {
        None
    }

    /// A bar would garble what else is being written to the terminal.
    fn is_writing_to_terminal(&self) -> bool {
        false
    }
}

impl Logs {
    /// Reads everything that it can, and reports the rest. Only a file that cannot be opened and
    /// the consumer's own errors end it.
    pub fn feed(&self, consumer: &mut impl Consumer) -> anyhow::Result<Status> {
        let total = self.files.iter().map(|path| size(path)).sum::<Option<u64>>();
        let total = total.filter(|_| !consumer.is_writing_to_terminal());
        let format = consumer.format().cloned();
        let progress = Progress { total, read: 0, bar: None };
        let shared = RefCell::new(Shared { consumer, progress, failure: None });
        let mut status = Status::Pass;

        for path in &self.files {
            let name =
                if is_stdin(path) { "standard input".into() } else { path.to_string_lossy() };
            let input = open(path).with_context(|| format!("cannot read {name}"))?;
            let mut reader = Reader::new(BufReader::new(Watched { input, shared: &shared }));
            format.iter().for_each(|format| reader.expect_format(format));
            let file = (self.files.len() > 1).then_some(&*name);
            while let Some(next) = reader.lend_next() {
                let Shared { consumer, progress, failure } = &mut *shared.borrow_mut();
                failure.take().map_or(Ok(()), Err)?;
                match next {
                    Ok(record) => consumer.record(record, file)?,
                    Err(error) => {
                        consumer.catch_up()?;
                        progress
                            .aside(|| report::complain(&anyhow!(error).context(name.to_string())));
                        status = Status::Trouble;
                    }
                }
            }
            shared.borrow_mut().consumer.catch_up()?;
        }
        Ok(status)
    }
}

/// A log in a contract's place is a common slip, and may be too large to read just to find that out.
pub fn contract(path: &Path) -> anyhow::Result<Catalog> {
    let file = path.is_file().then(|| File::open(path).ok()).flatten();
    let first = file.and_then(|file| Reader::new(BufReader::new(file)).next()?.ok());
    ensure!(
        first.is_none_or(|record| record.line().is_none()),
        "{} is a log, not a contract; `logevent infer` makes a contract from a log",
        path.display(),
    );
    Ok(Catalog::read(path)?)
}

fn is_stdin(path: &Path) -> bool {
    path == "-"
}

fn size(path: &Path) -> Option<u64> {
    let path = if is_stdin(path) { Path::new("/dev/stdin") } else { path };
    fs::metadata(path).ok().filter(|it| it.is_file()).map(|it| it.len())
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    if !is_stdin(path) {
        let file =
            if path.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { File::open(path) };
        return Ok(Box::new(file?));
    }
    if io::stdin().is_terminal() {
        report::note("reading what you type; name a file, or pipe a log in");
    }
    Ok(Box::new(io::stdin().lock()))
}

struct Shared<'a, C> {
    consumer: &'a mut C,
    progress: Progress,
    /// The consumer's error, which must not pass for one of the input.
    failure: Option<io::Error>,
}

/// Input that tells the consumer and the progress bar of each read.
struct Watched<'a, 'b, C> {
    input: Box<dyn Read>,
    shared: &'a RefCell<Shared<'b, C>>,
}

impl<C: Consumer> Read for Watched<'_, '_, C> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let shared = &mut *self.shared.borrow_mut();
        if let Err(error) = shared.consumer.catch_up() {
            shared.failure = Some(error);
            return Err(io::ErrorKind::Other.into());
        }
        self.input.read(buffer).inspect(|&len| shared.progress.advance(len as u64))
    }
}

/// A bar on standard error, if that is a terminal and the input has a known size.
struct Progress {
    total: Option<u64>,
    read: u64,
    bar: Option<ProgressBar>,
}

impl Progress {
    fn advance(&mut self, bytes: u64) {
        self.read += bytes;
        let Some(total) = self.total.filter(|_| self.read > BYTES_BEFORE_PROGRESS) else { return };
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% of {total_bytes}");
            let bar = ProgressBar::new(total).with_finish(ProgressFinish::AndClear);
            bar.with_style(style.expect("the template is valid"))
        });
        bar.set_position(self.read);
    }

    fn aside(&self, write: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}
