//! Gets whole lines into writers that may fail in any way.

use crate::error::{Cause, Error};
use crate::model::guarded;
use std::any::Any;
use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How long a writer may answer "try again" without taking a byte.
const RETRY_PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Destination {
    writer: Box<dyn Write + Send>,
    pub(crate) is_terminal: bool,
    /// Whether the writer is the user's own.
    pub(super) is_custom: bool,
}

impl Destination {
    pub(crate) fn custom(writer: impl Write + Send + 'static) -> Self {
        fn ask<T: IsTerminal + 'static>(writer: &dyn Any) -> Option<bool> {
            writer.downcast_ref().map(T::is_terminal)
        }
        let known = [ask::<io::Stderr>, ask::<io::Stdout>, ask::<File>];
        let answer = known.iter().find_map(|ask| ask(&writer));
        Self {
            writer: Box::new(writer),
            is_terminal: answer == Some(true),
            is_custom: answer.is_none(),
        }
    }
}

/// Opens `stdout`, `stderr` and files, each once. With no paths, it is standard error.
pub(crate) fn open(paths: &[PathBuf]) -> Result<Vec<Destination>, Error> {
    let mut opened = Vec::new();
    let mut seen = Vec::new();
    for path in paths {
        let is = |name: &str| path.as_os_str().eq_ignore_ascii_case(name);
        let (identity, destination) = if is("stdout") {
            ("stdout".into(), Destination::custom(io::stdout()))
        } else if is("stderr") {
            ("stderr".into(), Destination::custom(io::stderr()))
        } else {
            let file = File::options().create(true).append(true).open(path);
            let file = file.map_err(|cause| Cause::Open { path: path.clone(), cause })?;
            (path.canonicalize().unwrap_or_else(|_| path.clone()), Destination::custom(file))
        };
        if !seen.contains(&identity) {
            seen.push(identity);
            opened.push(destination);
        }
    }
    if opened.is_empty() {
        opened.push(Destination::custom(io::stderr()));
    }
    Ok(opened)
}

struct Output {
    writer: Box<dyn Write + Send>,
    /// Whether the last bytes that it took ended in the middle of a line.
    is_torn: bool,
    /// Whether it has used up its patience, so that later lines do not each wait as long again.
    is_stalled: bool,
}

impl Output {
    /// Writes whole lines, or gives the number of bytes that were taken before it failed.
    #[inline(always)]
    fn write(&mut self, lines: &[u8]) -> Result<(), usize> {
        if self.is_torn {
            self.end_torn_line()?;
        }
        match self.attempt(lines) {
            Ok(taken) if taken >= lines.len() => {
                self.is_stalled = false;
                Ok(())
            }
            first => self.persist(lines, first),
        }
    }

    #[inline(always)]
    fn attempt(&mut self, bytes: &[u8]) -> io::Result<usize> {
        guarded::catching(|| self.writer.write(bytes)).unwrap_or(Err(ErrorKind::Other.into()))
    }

    #[cold]
    fn end_torn_line(&mut self) -> Result<(), usize> {
        let first = self.attempt(b"\n");
        self.persist(b"\n", first)?;
        self.is_torn = false;
        Ok(())
    }

    #[cold]
    fn persist(&mut self, bytes: &[u8], mut outcome: io::Result<usize>) -> Result<(), usize> {
        let (mut done, mut waiting_since) = (0, None);
        loop {
            match outcome.map_err(|error| error.kind()) {
                Ok(taken @ 1..) => {
                    done = bytes.len().min(taken.saturating_add(done));
                    (waiting_since, self.is_stalled) = (None, false);
                    if done == bytes.len() {
                        return Ok(());
                    }
                }
                Err(kind @ (ErrorKind::Interrupted | ErrorKind::WouldBlock))
                    if !self.is_stalled =>
                {
                    let since = *waiting_since.get_or_insert_with(Instant::now);
                    self.is_stalled = since.elapsed() > RETRY_PATIENCE;
                    if kind == ErrorKind::WouldBlock {
                        std::thread::sleep(Duration::from_millis(1));
                    }
                }
                _ => break,
            }
            outcome = self.attempt(&bytes[done..]);
        }
        if let Some(last) = bytes[..done].last() {
            self.is_torn = *last != b'\n';
        }
        Err(done)
    }
}

pub(super) struct Outputs(Vec<Output>);

impl Outputs {
    pub(super) fn new(destinations: Vec<Destination>) -> Self {
        let start =
            |it: Destination| Output { writer: it.writer, is_torn: false, is_stalled: false };
        Self(destinations.into_iter().map(start).collect())
    }

    /// Says whether every output took the line. One that fails does not keep it from the others.
    #[inline(always)]
    pub(super) fn write_line(&mut self, line: &[u8]) -> bool {
        if let [only] = &mut self.0[..] {
            return only.write(line).is_ok();
        }
        self.write_to_each(line)
    }

    #[inline(never)]
    fn write_to_each(&mut self, line: &[u8]) -> bool {
        self.0.iter_mut().filter_map(|output| output.write(line).err()).count() == 0
    }

    /// Writes the lines that end at `ends`, and gives how many an output failed on.
    pub(super) fn write_batch(&mut self, bytes: &[u8], ends: &[usize]) -> u64 {
        let mut failed = Vec::new();
        for output in &mut self.0 {
            let mut start = 0;
            while start < bytes.len() {
                let Err(taken) = output.write(&bytes[start..]) else { break };
                // A failure costs the line that it hit, and the rest get another try.
                let hit = ends.partition_point(|&end| end <= start + taken);
                failed.push(hit);
                start = ends[hit];
            }
        }
        failed.sort_unstable();
        failed.dedup();
        failed.len() as u64
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        let flush = |output: &mut Output| {
            guarded::catching(|| output.writer.flush())
                .unwrap_or_else(|_| Err(io::Error::other("the writer panicked")))
        };
        let results: Vec<_> = self.0.iter_mut().map(flush).collect();
        results.into_iter().collect()
    }
}
