//! Gets whole lines into writers that may fail in any way.

use super::STALL_TIMEOUT;
use super::counters::Counters;
use super::destination::{Destination, Kind};
use crate::sorting;
use crate::value::guarded;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

struct Output {
    to: Destination,
    counters: Arc<Counters>,
    /// Whether a line needs nothing but the write.
    is_plain: bool,
    /// Whether it has used up its time, so that later lines do not each wait as long again.
    is_stalled: bool,
}

impl Output {
    /// Writes whole lines, or gives the number of bytes that were taken before it failed.
    #[inline(always)]
    fn write(&mut self, lines: &[u8]) -> Result<(), usize> {
        if self.is_plain { self.write_all(lines) } else { self.prepare_and_write(lines) }
    }

    #[inline(never)]
    fn prepare_and_write(&mut self, lines: &[u8]) -> Result<(), usize> {
        if let Some(rotation) = &mut self.to.rotation {
            match rotation.new_file() {
                Some(file) => self.replace(file),
                None if rotation.is_lost => return Err(0),
                None => {}
            }
        }
        let locker = self.to.stdout_locker.take();
        let mut write = || {
            if self.to.is_torn {
                self.write_all(b"\n")?;
                self.to.is_torn = false;
            }
            self.write_all(lines)
        };
        let result = if let Some(locker) = &locker { locker.while_locked(write) } else { write() };
        self.is_plain = !self.to.is_torn && self.to.rotation.is_none() && locker.is_none();
        self.to.stdout_locker = locker;
        result
    }

    fn replace(&mut self, file: File) {
        self.to = Destination::file(file, self.to.kind.path().map(Into::into));
        (self.is_plain, self.is_stalled) = (false, false);
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> Result<(), usize> {
        match self.attempt(bytes) {
            Ok(taken) if taken >= bytes.len() => {
                self.is_stalled = false;
                Ok(())
            }
            first => self.persist(bytes, first),
        }
    }

    #[inline(always)]
    fn attempt(&mut self, bytes: &[u8]) -> io::Result<usize> {
        guarded::catching(|| self.to.writer.write(bytes)).unwrap_or(Err(ErrorKind::Other.into()))
    }

    #[cold]
    fn persist(&mut self, bytes: &[u8], mut outcome: io::Result<usize>) -> Result<(), usize> {
        let (mut done, mut waiting_since) = (0, None);
        loop {
            match outcome.map_err(|error| error.kind()) {
                Ok(taken @ 1..) => {
                    done = bytes.len().min(taken.saturating_add(done));
                    (waiting_since, self.is_stalled) = (None, false);
                    self.counters.partial_writes.fetch_add(1, Relaxed);
                    if done == bytes.len() {
                        return Ok(());
                    }
                }
                Err(kind @ (ErrorKind::Interrupted | ErrorKind::WouldBlock))
                    if !self.is_stalled =>
                {
                    let since = *waiting_since.get_or_insert_with(Instant::now);
                    self.is_stalled = since.elapsed() > STALL_TIMEOUT;
                    if kind == ErrorKind::WouldBlock {
                        std::thread::sleep(Duration::from_millis(1));
                    }
                }
                _ => break,
            }
            outcome = self.attempt(&bytes[done..]);
        }
        if let Some(last) = bytes[..done].last() {
            (self.to.is_torn, self.is_plain) = (*last != b'\n', false);
        }
        Err(done)
    }
}

pub(super) struct Outputs(Vec<Output>);

impl Outputs {
    pub(super) fn new(destinations: Vec<Destination>, counters: &Arc<Counters>) -> Self {
        let start =
            |to| Output { to, counters: Arc::clone(counters), is_plain: false, is_stalled: false };
        Self(destinations.into_iter().map(start).collect())
    }

    pub(super) fn replace(&mut self, index: usize, file: File) {
        self.0[index].replace(file);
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

    /// Says of each output whether it took the line.
    pub(super) fn offer(&mut self, line: &[u8], has_stream_lock: bool) -> Vec<bool> {
        let write = |output: &mut Output| match output.to.kind.stream() {
            Some(stream) if !has_stream_lock => stream.write_past_lock(line).is_ok(),
            _ => output.write(line).is_ok(),
        };
        self.0.iter_mut().map(write).collect()
    }

    /// Writes the lines from `first` that end at `ends`, and gives how many an output failed on.
    pub(super) fn write_batch(&mut self, bytes: &[u8], first: usize, ends: &[usize]) -> u64 {
        let (bytes, mut failed) = (&bytes[..*ends.last().unwrap_or(&first)], Vec::new());
        for output in &mut self.0 {
            let mut start = first;
            while start < bytes.len() {
                let Err(taken) = output.write(&bytes[start..]) else { break };
                // A failure costs the line that it hit, and the rest get another try.
                let hit = ends.partition_point(|&end| end <= start + taken);
                failed.push(hit);
                start = ends[hit];
            }
        }
        sorting::by(&mut failed, Ord::cmp);
        failed.dedup();
        failed.len() as u64
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        let flush = |output: &mut Output| {
            guarded::catching(|| output.to.writer.flush())
                .unwrap_or_else(|_| Err(io::Error::other("the writer panicked")))
        };
        // Only a user's writer may buffer. Flushing a standard stream would just wait for its lock.
        let custom = self.0.iter_mut().filter(|output| output.to.kind == Kind::Custom);
        custom.map(flush).fold(Ok(()), Result::and)
    }
}
