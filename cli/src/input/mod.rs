//! The logs and the contracts that a command reads.

mod compressed;
mod files;
mod json_values;
mod progress;
mod unread;

use crate::{Status, report};
use anyhow::{Context, anyhow, ensure};
use files::LogFile;
use logevent::__private::tool::ReaderExt;
use logevent::read::{Reader, Record};
use logevent::{Catalog, Format};
use progress::Progress;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use unread::Unread;

#[derive(clap::Args)]
pub struct Logs {
    /// The logs to read: files, compressed or not, or folders. With none, or for `-`, standard input
    #[arg(value_name = "PATH", default_value = "-", hide_default_value = true)]
    pub paths: Vec<PathBuf>,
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

    /// Whether its own report says how much of the input was no log line.
    fn counts_other_text(&self) -> bool {
        false
    }
}

impl Logs {
    /// Reads one file after another, and reports what it could not read. It fails for a path that
    /// cannot be opened, for input with no log line in it, and with the consumer's own errors.
    pub fn feed(&self, consumer: &mut impl Consumer) -> anyhow::Result<Status> {
        let files = files::list(&self.paths)?;
        let feed = Feed::new(consumer, &files);
        let mut unread = Vec::new();
        for file in &files {
            let Some(mut log) = feed.open(file)? else { continue };
            while feed.advance(&mut log)? {
                feed.hand_over(&log)?;
            }
            unread.push(log.unread);
        }
        feed.finish(&unread)
    }

    /// [`Logs::feed`], with all files read at once and the earliest of their next lines first.
    pub fn feed_by_time(&self, consumer: &mut impl Consumer) -> anyhow::Result<Status> {
        let files = files::list(&self.paths)?;
        let feed = Feed::new(consumer, &files);
        let logs = files.iter().filter_map(|file| feed.open(file).transpose());
        let mut logs = logs.collect::<Result<Vec<_>, _>>()?;
        let time = |log: &Log<'_>| log.reader.lent().line().and_then(|line| line.time());

        let mut waiting = BinaryHeap::new();
        for (index, log) in logs.iter_mut().enumerate() {
            waiting.extend(feed.advance(log)?.then(|| Reverse((time(log), index))));
        }
        // No time sorts first, so a stack trace comes straight after its line.
        while let Some(Reverse((_, index))) = waiting.pop() {
            let log = &mut logs[index];
            feed.hand_over(log)?;
            waiting.extend(feed.advance(log)?.then(|| Reverse((time(log), index))));
        }
        feed.finish(&Vec::from_iter(logs.into_iter().map(|log| log.unread)))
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

/// A file that is being read.
struct Log<'a> {
    reader: Reader<Box<dyn BufRead + 'a>>,
    unread: Unread<'a>,
}

/// What the files of one command share.
struct Feed<'c, C> {
    shared: RefCell<Shared<'c, C>>,
    has_several_files: bool,
}

struct Shared<'c, C> {
    consumer: &'c mut C,
    progress: Progress,
    status: Status,
    /// The consumer's error, which must not pass for one of the input.
    failure: Option<io::Error>,
}

impl<'c, C: Consumer> Feed<'c, C> {
    fn new(consumer: &'c mut C, files: &[LogFile]) -> Self {
        let total = files.iter().map(LogFile::size).sum::<Option<u64>>();
        let progress = Progress::new(total.filter(|_| !consumer.is_writing_to_terminal()));
        let shared = Shared { consumer, progress, status: Status::Pass, failure: None };
        Self { shared: RefCell::new(shared), has_several_files: files.len() > 1 }
    }

    /// Gives `None` for a file of a folder that cannot be opened, which is reported.
    fn open<'a>(&'a self, file: &'a LogFile) -> anyhow::Result<Option<Log<'a>>> {
        let text = file.open().and_then(|input| {
            json_values::as_lines(compressed::unpacked(Watched { input, shared: &self.shared })?)
        });
        let shared = &mut *self.shared.borrow_mut();
        shared.failure.take().map_or(Ok(()), Err)?;
        match text.with_context(|| format!("cannot read {}", file.name)) {
            Ok(text) => {
                let mut reader = Reader::new(text);
                shared.consumer.format().iter().for_each(|format| reader.expect_format(format));
                Ok(Some(Log { reader, unread: Unread::new(file) }))
            }
            Err(error) if file.is_in_folder => Ok(shared.complain(&error).map(|()| None)?),
            Err(error) => Err(error),
        }
    }

    /// Reads the next record that can be read, and says whether there was one.
    #[inline]
    fn advance(&self, log: &mut Log<'_>) -> io::Result<bool> {
        while let Some(next) = log.reader.lend_next() {
            let shared = &mut *self.shared.borrow_mut();
            shared.failure.take().map_or(Ok(()), Err)?;
            match next {
                Ok(record) => {
                    log.unread.count(record);
                    return Ok(true);
                }
                Err(it) => shared.complain(&anyhow!(it).context(log.unread.file.name.clone()))?,
            }
        }
        Ok(false)
    }

    #[inline]
    fn hand_over(&self, log: &Log<'_>) -> io::Result<()> {
        let file = self.has_several_files.then_some(&*log.unread.file.name);
        self.shared.borrow_mut().consumer.record(log.reader.lent(), file)
    }

    fn finish(&self, unread: &[Unread<'_>]) -> anyhow::Result<Status> {
        let shared = &mut *self.shared.borrow_mut();
        shared.consumer.catch_up()?;
        shared.progress = Progress::new(None);
        Ok(shared.status.max(unread::report(unread, !shared.consumer.counts_other_text())?))
    }
}

impl<C: Consumer> Shared<'_, C> {
    fn complain(&mut self, error: &anyhow::Error) -> io::Result<()> {
        self.consumer.catch_up()?;
        self.progress.aside(|| report::complain(error));
        self.status = Status::Trouble;
        Ok(())
    }
}

/// Input that tells the consumer and the progress bar of each read.
struct Watched<'a, 'c, C> {
    input: Box<dyn Read>,
    shared: &'a RefCell<Shared<'c, C>>,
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
