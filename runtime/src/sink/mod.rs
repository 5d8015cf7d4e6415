//! Where finished lines go.
//!
//! Locks are taken in this order: a standard stream's, the spare batch, the outputs, and then the
//! queue's state or the backlog. The stream's comes first because a caller may already hold it.

mod batch;
mod destination;
mod direct;
mod output;
mod queue;
mod reentry;
mod urgent;

pub(crate) use destination::{Destination, open};
pub(crate) use urgent::{StreamLock, Urgent, to_standard_error};

use crate::Error;
use crate::error::Cause;
use destination::{Kind, Stream};
use direct::Backlog;
use output::Outputs;
use queue::Queue;
use reentry::Stage;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

/// How long a flush waits for a writer that is busy.
pub(crate) const FLUSH_PATIENCE: Duration = Duration::from_secs(5);
/// How long a writer may go without taking a byte before it counts as stalled.
pub(crate) const STALL_PATIENCE: Duration = Duration::from_secs(1);

/// What a caller does when the buffer of a [buffered](crate::Builder::buffered) logger is full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overflow {
    /// Waits for room, so that no line is lost.
    Block,
    /// Drops the line and counts it. One warning gives the count when there is room again.
    Drop,
}

/// What has become of a [`Logger`](crate::Logger)'s lines.
///
/// After a flush, each line that passed the filter is in exactly one of `written`, `dropped` and
/// `write_errors`. The logger's own warning about dropped lines is in none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Lines that every output took whole.
    pub written: u64,
    /// Lines given up because the buffer was full, or because the writer itself kept logging.
    pub dropped: u64,
    /// Lines that were cut to fit the limit.
    pub truncated: u64,
    /// Lines that an output failed on.
    pub write_errors: u64,
}

/// The lines that all of the process's loggers have dropped, and those that their outputs failed on.
static LOST: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

/// For `logevent-kube` to make a metric of. A recorder is not called from here, under our locks.
pub fn lost_lines() -> [u64; 2] {
    LOST.each_ref().map(|lines| lines.load(Relaxed))
}

#[derive(Default)]
struct Counters {
    written: AtomicU64,
    dropped: AtomicU64,
    truncated: AtomicU64,
    write_errors: AtomicU64,
    /// The dropped lines that neither a warning nor a gap in a batch has mentioned yet.
    unreported: AtomicU64,
}

impl Counters {
    /// Called only with the outputs locked, which saves an atomic addition a line.
    #[inline]
    fn tally(&self, written: u64, failed: u64) {
        self.written.store(self.written.load(Relaxed) + written, Relaxed);
        if failed > 0 {
            self.write_errors.fetch_add(failed, Relaxed);
            LOST[1].fetch_add(failed, Relaxed);
        }
    }

    /// The lines that the outputs are done with.
    fn finished(&self) -> u64 {
        self.written.load(Relaxed) + self.write_errors.load(Relaxed)
    }

    fn count_dropped(&self) {
        self.dropped.fetch_add(1, Relaxed);
        LOST[0].fetch_add(1, Relaxed);
    }

    fn drop_line(&self) {
        self.count_dropped();
        self.unreported.fetch_add(1, Relaxed);
    }
}

/// Makes the line that reports a count of dropped lines.
pub(crate) type Notice = Box<dyn Fn(u64) -> Vec<u8> + Send + Sync>;

pub(crate) struct Sink {
    outputs: Mutex<Outputs>,
    counters: Counters,
    /// In a buffered sink, what stands between the callers and the outputs.
    queue: Option<Queue>,
    backlog: Backlog,
    notice: Notice,
    /// The standard stream among the outputs, if there is one.
    stream: Option<Stream>,
    has_custom_writer: bool,
    /// The outputs that can be reopened, by their index.
    files: Vec<(usize, PathBuf)>,
    /// Whether the process may end at any moment, so that each line is flushed.
    is_wound_down: AtomicBool,
}

impl Sink {
    pub(crate) fn start(
        destinations: Vec<Destination>,
        buffer: Option<(Overflow, usize)>,
        notice: Notice,
    ) -> io::Result<Arc<Self>> {
        let kinds = || destinations.iter().map(|it| &it.kind);
        let sink = Arc::new(Self {
            stream: kinds().find_map(Kind::stream),
            has_custom_writer: kinds().any(|kind| *kind == Kind::Custom),
            files: kinds()
                .enumerate()
                .filter_map(|(at, it)| Some((at, it.path()?.into())))
                .collect(),
            outputs: Mutex::new(Outputs::new(destinations)),
            counters: Counters::default(),
            queue: buffer.map(|(overflow, bytes)| Queue::new(overflow, bytes)).transpose()?,
            backlog: Backlog::default(),
            notice,
            is_wound_down: AtomicBool::new(false),
        });
        if sink.queue.is_some() {
            let sink = Arc::clone(&sink);
            thread::Builder::new().name("logevent".into()).spawn(move || sink.drain())?;
        }
        Ok(sink)
    }

    #[inline(always)]
    pub(crate) fn write(self: &Arc<Self>, line: &[u8], is_cut: bool) {
        if is_cut {
            self.counters.truncated.fetch_add(1, Relaxed);
        }
        if reentry::stage() != Stage::Outside {
            return reentry::defer(self, line);
        }
        match &self.queue {
            Some(queue) => self.push(queue, line),
            None => reentry::writing(
                Stage::Writing,
                #[inline(always)]
                || self.write_now(line),
            ),
        }
    }

    /// Writes a deferred line, without ever waiting for room.
    fn write_deferred(&self, line: &[u8]) {
        match &self.queue {
            Some(queue) => queue.push_deferred(line, &self.counters),
            None => self.write_now(line),
        }
    }

    #[inline(always)]
    fn lock_stream(&self) -> Option<impl Sized> {
        self.stream.map(Stream::lock)
    }

    #[inline(always)]
    fn try_outputs(&self) -> Option<MutexGuard<'_, Outputs>> {
        match self.outputs.try_lock() {
            Ok(outputs) => Some(outputs),
            Err(TryLockError::Poisoned(outputs)) => Some(outputs.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    /// Polls, since the standard library's lock has no timeout.
    fn outputs_within(&self, patience: Duration) -> Option<MutexGuard<'_, Outputs>> {
        const PAUSE: Duration = Duration::from_micros(50);
        let start = Instant::now();
        loop {
            match (self.try_outputs(), start.elapsed()) {
                (Some(outputs), _) => return Some(outputs),
                (None, waited) if waited >= patience => return None,
                (None, waited) if waited < PAUSE => thread::yield_now(),
                (None, waited) => thread::sleep(PAUSE.max(waited / 16)),
            }
        }
    }

    fn report(&self, dropped: u64) {
        let write = || {
            let (line, _stream) = ((self.notice)(dropped), self.lock_stream());
            let outputs = self.outputs_within(STALL_PATIENCE);
            let is_written = outputs.is_some_and(|mut outputs| outputs.write_line(&line));
            self.catch_up();
            is_written
        };
        if dropped > 0 && !reentry::writing(Stage::Muted, write) {
            self.counters.unreported.fetch_add(dropped, Relaxed);
        }
    }

    pub(crate) fn flush(self: &Arc<Self>) -> io::Result<()> {
        if reentry::stage() != Stage::Outside {
            return Err(io::Error::other("a writer cannot wait for itself"));
        }
        self.queue.as_ref().map_or_else(|| self.flush_direct(), Queue::flush)
    }

    /// Opens each file again. One that fails keeps its old file, and does not stop the others.
    pub(crate) fn reopen(&self) -> Result<(), Error> {
        let reopen = |(index, path): &(usize, PathBuf)| {
            let replace = |file| {
                let outputs = self.outputs_within(FLUSH_PATIENCE).ok_or_else(timed_out);
                outputs.map(|mut outputs| outputs.replace(*index, file))
            };
            let result = destination::append_to(path).and_then(replace);
            result.map_err(|cause| Cause::Open { path: path.clone(), cause }.into())
        };
        self.files.iter().map(reopen).fold(Ok(()), Result::and)
    }

    /// Flushes, and has every later line flushed too: the process may end at any moment now.
    pub(crate) fn wind_down(self: &Arc<Self>) {
        self.is_wound_down.store(true, Relaxed);
        _ = self.flush();
    }

    /// Flushes, and lets the background thread end.
    pub(crate) fn stop(self: &Arc<Self>) {
        _ = self.flush();
        if let Some(queue) = &self.queue {
            queue.close();
        }
    }

    pub(crate) fn stats(&self) -> Stats {
        let Counters { written, dropped, truncated, write_errors, .. } = &self.counters;
        let [written, dropped, truncated, write_errors] =
            [written, dropped, truncated, write_errors].map(|counter| counter.load(Relaxed));
        Stats { written, dropped, truncated, write_errors }
    }
}

#[inline(always)]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `job`, and gives up on it after `patience`. If no thread can be had, it runs here.
fn on_another_thread<R: Send + 'static>(
    patience: Duration,
    job: impl FnOnce() -> R + Clone + Send + 'static,
) -> Option<R> {
    let ((send, result), theirs) = (mpsc::channel(), job.clone());
    match thread::Builder::new().name("logevent-flush".into()).spawn(move || send.send(theirs())) {
        Ok(_) => result.recv_timeout(patience).ok(),
        Err(_) => Some(job()),
    }
}

fn timed_out() -> io::Error {
    let message = format!("the writer is still busy after {FLUSH_PATIENCE:?}");
    io::Error::new(io::ErrorKind::TimedOut, message)
}
