//! Where finished lines go.

mod output;
mod queue;
mod reentry;

pub(crate) use output::{Destination, open};
pub(crate) use reentry::while_panicking;

use output::Outputs;
use queue::Queue;
use reentry::Stage;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

/// How long a flush waits for a writer that is busy.
const FLUSH_PATIENCE: Duration = Duration::from_secs(5);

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

#[derive(Default)]
struct Counters {
    written: AtomicU64,
    dropped: AtomicU64,
    truncated: AtomicU64,
    write_errors: AtomicU64,
    /// The dropped lines that no warning has mentioned yet.
    unreported: AtomicU64,
}

impl Counters {
    /// Called only with the outputs locked, which saves an atomic addition a line.
    #[inline]
    fn tally(&self, written: u64, failed: u64) {
        self.written.store(self.written.load(Relaxed) + written, Relaxed);
        if failed > 0 {
            self.write_errors.fetch_add(failed, Relaxed);
        }
    }

    fn drop_line(&self) {
        self.dropped.fetch_add(1, Relaxed);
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
    notice: Notice,
    /// Whether writing runs users' code on the caller's thread.
    may_panic: bool,
}

impl Sink {
    pub(crate) fn start(
        destinations: Vec<Destination>,
        buffer: Option<(Overflow, usize)>,
        notice: Notice,
    ) -> io::Result<Arc<Self>> {
        let sink = Arc::new(Self {
            may_panic: buffer.is_none() && destinations.iter().any(|it| it.is_custom),
            outputs: Mutex::new(Outputs::new(destinations)),
            counters: Counters::default(),
            queue: buffer.map(|(overflow, bytes)| Queue::new(overflow, bytes)).transpose()?,
            notice,
        });
        if let Some(queue) = &sink.queue {
            let (sink, spare) = (Arc::clone(&sink), queue.new_batch()?);
            thread::Builder::new().name("logevent".into()).spawn(move || sink.drain(spare))?;
        }
        Ok(sink)
    }

    #[inline(always)]
    pub(crate) fn write(self: &Arc<Self>, line: &[u8], is_cut: bool) {
        if is_cut {
            self.counters.truncated.fetch_add(1, Relaxed);
        }
        if reentry::stage() != Stage::Outside {
            return reentry::hold(self, line);
        }
        match &self.queue {
            Some(queue) => queue.push(line, &self.counters),
            None => reentry::writing(
                Stage::Writing,
                #[inline(always)]
                || self.write_now(line),
            ),
        }
    }

    #[inline(always)]
    fn write_now(&self, line: &[u8]) {
        let mut outputs = self.outputs();
        let is_written = outputs.write_line(line);
        self.counters.tally(is_written.into(), (!is_written).into());
    }

    /// Writes a line that was held back, without ever waiting for room.
    fn write_held(&self, line: &[u8]) {
        match &self.queue {
            Some(queue) => queue.push_held(line, &self.counters),
            None => self.write_now(line),
        }
    }

    #[inline(always)]
    fn outputs(&self) -> MutexGuard<'_, Outputs> {
        self.outputs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, dropped: u64) {
        if dropped > 0 {
            let write = || {
                let line = (self.notice)(dropped);
                self.outputs().write_line(&line)
            };
            if !reentry::writing(Stage::Muted, write) {
                self.counters.unreported.fetch_add(dropped, Relaxed);
            }
        }
    }

    pub(crate) fn flush(&self) -> io::Result<()> {
        if reentry::stage() != Stage::Outside {
            return Err(io::Error::other("a writer cannot wait for itself"));
        }
        if let Some(queue) = &self.queue {
            return queue.flush();
        }
        reentry::writing(Stage::Writing, || {
            let start = Instant::now();
            loop {
                match self.outputs.try_lock() {
                    Ok(mut outputs) => return outputs.flush(),
                    Err(TryLockError::Poisoned(outputs)) => return outputs.into_inner().flush(),
                    Err(_) if start.elapsed() > FLUSH_PATIENCE => return Err(timed_out()),
                    Err(_) => thread::sleep(Duration::from_micros(50)),
                }
            }
        })
    }

    /// Flushes, and has every later line flushed too: the process may end at any moment now.
    pub(crate) fn wind_down(&self) {
        if self.flush().is_ok()
            && let Some(queue) = &self.queue
        {
            queue.write_through();
        }
    }

    /// Flushes, and lets the background thread end.
    pub(crate) fn stop(&self) {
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

fn timed_out() -> io::Error {
    let message = format!("the writer is still busy after {FLUSH_PATIENCE:?}");
    io::Error::new(io::ErrorKind::TimedOut, message)
}
