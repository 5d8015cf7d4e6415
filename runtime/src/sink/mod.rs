//! Where finished lines go.
//!
//! Locks are taken in this order: a standard stream's, the spare batch, the outputs, and then the
//! queue's state or the backlog. The stream's comes first because a caller may already hold it.
//! Each wait that can be long is behind a [`Gate`], so that busy threads starve nobody.

mod batch;
mod counters;
mod destination;
mod direct;
mod file;
mod gate;
mod output;
mod queue;
mod reentry;
mod stream;
mod urgent;

pub use counters::{Stats, lost_lines};
pub(crate) use destination::{Destination, open};
pub(crate) use urgent::{StreamLock, Urgent, to_standard_error};

use crate::Error;
use crate::error::Cause;
use crate::value::Rank;
use counters::{Counters, Timeout};
use destination::Kind;
use direct::Backlog;
use gate::{Admitted, Gate};
use output::Outputs;
use queue::Queue;
use reentry::Stage;
use std::any::Any;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};
use std::{io, thread};
use stream::Stream;

/// What another thread sends back. A channel of each further type would take a second to compile.
pub(crate) type Answer = Box<dyn Any + Send>;

/// How long a flush waits for a writer that makes no progress.
pub(crate) const FLUSH_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a writer may go without taking a byte before it counts as stalled.
pub(crate) const STALL_TIMEOUT: Duration = Duration::from_secs(1);

/// What a caller does when the buffer of a [buffered](crate::Builder::buffered) logger is full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overflow {
    /// Waits for room, so that no line is lost.
    Block,
    /// Drops the line and counts it. One warning gives the count when there is room again.
    Drop,
}

/// Makes the line that reports a count of dropped lines.
pub(crate) type Notice = Arc<dyn Fn(u64) -> Vec<u8> + Send + Sync>;

pub(crate) struct Sink {
    outputs: Mutex<Outputs>,
    outputs_gate: Gate,
    /// In front of the stream's lock and the spare batch.
    stream_gate: Gate,
    counters: Arc<Counters>,
    /// In a buffered sink, what stands between the callers and the outputs.
    queue: Option<Queue>,
    backlog: Backlog,
    notice: Notice,
    /// The standard stream among the outputs, if there is one.
    stream: Option<Stream>,
    /// Lines up to this rank go to `stderr` too, as klog's errors do.
    copied_to_stderr: Rank,
    stderr: Option<Arc<Sink>>,
    has_custom_writer: bool,
    /// The most that every output takes of a batch in one write.
    batch_bytes: usize,
    /// The outputs that can be reopened, by their index.
    files: Vec<(usize, PathBuf)>,
    /// Whether the process may end at any moment, so that each line is flushed.
    is_wound_down: AtomicBool,
    /// Whether the outputs are locked for a flush, and not for a line.
    is_flushing: AtomicBool,
}

impl Sink {
    pub(crate) fn start(
        destinations: Vec<Destination>,
        buffer: Option<(Overflow, usize)>,
        copied_to_stderr: Rank,
        notice: Notice,
    ) -> io::Result<Arc<Self>> {
        let kinds = || destinations.iter().map(|it| &it.kind);
        let counters = Arc::default();
        let stream = kinds().find_map(Kind::stream);
        let stderr = (copied_to_stderr != Rank::OFF && stream != Some(Stream::Stderr)).then(|| {
            let only = vec![Destination::stream(Stream::Stderr)];
            Self::start(only, None, Rank::OFF, Arc::clone(&notice))
        });
        let sink = Arc::new(Self {
            stream,
            copied_to_stderr,
            stderr: stderr.transpose()?,
            has_custom_writer: kinds().any(|kind| *kind == Kind::Custom),
            files: kinds()
                .enumerate()
                .filter_map(|(at, it)| Some((at, it.path()?.into())))
                .collect(),
            batch_bytes: destinations.iter().fold(usize::MAX, |all, it| all.min(it.batch_bytes)),
            outputs: Mutex::new(Outputs::new(destinations, &counters)),
            outputs_gate: Gate::new(),
            stream_gate: Gate::new(),
            counters,
            queue: buffer.map(|(overflow, bytes)| Queue::new(overflow, bytes)).transpose()?,
            backlog: Backlog::default(),
            notice,
            is_wound_down: AtomicBool::new(false),
            is_flushing: AtomicBool::new(false),
        });
        if sink.queue.is_some() {
            let sink = Arc::clone(&sink);
            spawn(Some("logevent"), Box::new(move || sink.drain()))?;
        }
        Ok(sink)
    }

    #[inline(always)]
    pub(crate) fn write(self: &Arc<Self>, line: &[u8], rank: Rank, is_cut: bool) {
        if is_cut || rank <= self.copied_to_stderr {
            self.note_unusual(line, rank, is_cut);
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

    #[cold]
    fn note_unusual(&self, line: &[u8], rank: Rank, is_cut: bool) {
        self.counters.truncated.fetch_add(is_cut.into(), Relaxed);
        if let Some(stderr) = self.stderr.as_ref().filter(|_| rank <= self.copied_to_stderr) {
            stderr.write(line, rank, false);
        }
    }

    /// Writes a deferred line, without ever waiting for room.
    fn write_deferred(&self, line: &[u8]) {
        match &self.queue {
            Some(queue) => queue.push_deferred(line, &self.counters),
            None => self.write_now(line),
        }
    }

    /// Waits at `gate` while the writer is in use. If the writer stands idle, the threads inside
    /// are waiting for a stream's lock, which may be this thread's.
    fn pass<'a>(&self, gate: &'a Gate) -> Admitted<'a> {
        let mut seen = None;
        gate.enter(&mut || {
            let progress = Some(self.counters.progress());
            std::mem::replace(&mut seen, progress) != progress || self.try_outputs().is_none()
        })
    }

    fn lock_stream(&self) -> Option<impl Sized> {
        let stream = self.stream?;
        let _admitted = self.pass(&self.stream_gate);
        Some(stream.lock())
    }

    #[inline(always)]
    fn try_outputs(&self) -> Option<MutexGuard<'_, Outputs>> {
        match self.outputs.try_lock() {
            Ok(outputs) => Some(outputs),
            Err(TryLockError::Poisoned(outputs)) => Some(outputs.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    /// Waits for the outputs for as long as it takes.
    fn lock_outputs(&self) -> MutexGuard<'_, Outputs> {
        let _admitted = self.outputs_gate.enter(&mut || true);
        lock(&self.outputs)
    }

    /// Waits for the outputs, until the writer has made no progress for `limit`. It polls, since
    /// the standard library's lock has no timeout.
    fn outputs_within(&self, limit: Duration) -> Option<MutexGuard<'_, Outputs>> {
        const PAUSE: Duration = Duration::from_micros(50);
        let mut timeout = self.counters.timeout(limit);
        let _admitted = self.outputs_gate.enter(&mut || !timeout.is_over());
        let start = Instant::now();
        loop {
            match (self.try_outputs(), start.elapsed()) {
                (Some(outputs), _) => return Some(outputs),
                (None, _) if timeout.is_over() => return None,
                (None, waited) if waited < PAUSE => thread::yield_now(),
                (None, waited) => thread::sleep((waited / 16).clamp(PAUSE, 100 * PAUSE)),
            }
        }
    }

    fn report_dropped(&self, dropped: u64) {
        let write = || {
            let (line, _stream) = ((self.notice)(dropped), self.stream.map(Stream::lock));
            let outputs = self.outputs_within(STALL_TIMEOUT);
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
        let result = match &self.queue {
            Some(queue) => queue.flush(&self.counters),
            None => self.flush_direct(),
        };
        result.unwrap_or_else(|| Err(self.give_up()))
    }

    fn flush_outputs(&self, outputs: &mut Outputs) -> io::Result<()> {
        self.is_flushing.store(true, Relaxed);
        let result = outputs.flush();
        self.is_flushing.store(false, Relaxed);
        result
    }

    /// Says on standard error how many lines a flush leaves behind, and gives that flush's error.
    #[cold]
    fn give_up(&self) -> io::Error {
        let is_flushing = self.is_flushing.load(Relaxed);
        let elsewhere = self.queue.as_ref().map_or(u64::from(!is_flushing), Queue::len);
        let left = self.counters.pending.load(Relaxed) + elsewhere;
        let lines = if left == 1 { "line" } else { "lines" };
        let own = if is_flushing { ", besides any in its own buffer" } else { "" };
        let message = format!("{}; {left} {lines} left unwritten{own}", timed_out());
        let notice = format!("logevent: {message}\n");
        // Standard error may be the very output that hangs.
        let print = move || to_standard_error(notice.as_bytes());
        self.on_another_thread(STALL_TIMEOUT, print);
        io::Error::new(io::ErrorKind::TimedOut, message)
    }

    /// Runs `job`, and gives up on it once the writer has made no progress for `limit`. If no
    /// thread can be had, it runs here.
    fn on_another_thread<R: Send + 'static>(
        &self,
        limit: Duration,
        job: impl FnOnce() -> R + Clone + Send + 'static,
    ) -> Option<R> {
        let ((send, result), theirs) = (mpsc::channel::<Answer>(), job.clone());
        let answer = move || _ = send.send(Box::new(theirs()));
        if spawn(Some("logevent-flush"), Box::new(answer)).is_err() {
            return Some(job());
        }
        let mut timeout = self.counters.timeout(limit);
        loop {
            match result.recv_timeout(Timeout::POLL) {
                Err(RecvTimeoutError::Timeout) if !timeout.is_over() => {}
                result => return result.ok()?.downcast().ok().map(|it| *it),
            }
        }
    }

    /// Opens each file again. One that fails keeps its old file, and does not stop the others.
    pub(crate) fn reopen(&self) -> Result<(), Error> {
        let reopen = |(index, path): &(usize, PathBuf)| {
            let replace = |file| {
                let outputs = self.outputs_within(FLUSH_TIMEOUT).ok_or_else(timed_out);
                outputs.map(|mut outputs| outputs.replace(*index, file))
            };
            let result = file::append_to(path).and_then(replace);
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
        self.counters.stats()
    }
}

/// Starts a thread. Its work is boxed, so that users compile the standard library's part only once.
pub(crate) fn spawn(name: Option<&str>, work: Box<dyn FnOnce() + Send>) -> io::Result<()> {
    let named = |thread: thread::Builder, name: &str| thread.name(name.to_owned());
    name.into_iter().fold(thread::Builder::new(), named).spawn(work).map(drop)
}

#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn timed_out() -> io::Error {
    let message = format!("the writer made no progress for {FLUSH_TIMEOUT:?}");
    io::Error::new(io::ErrorKind::TimedOut, message)
}
