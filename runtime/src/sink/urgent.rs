//! Lines that must be out before the process ends, and of which someone asks whether they are.

use super::Sink;
use super::reentry::{self, Stage};
use super::stream::Stream;
use crate::value::guarded;
use std::io::{self, Write};
use std::mem;
use std::sync::Arc;

/// Finished lines, which one thread has logged and any other can write.
pub(crate) struct Urgent(Vec<(Arc<Sink>, Vec<u8>)>);

/// Whether to take the lock of a standard stream before writing to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StreamLock {
    Take,
    Pass,
}

impl Urgent {
    /// Keeps what `log` logs on this thread, even if it then panics.
    pub(crate) fn gather(log: impl FnOnce()) -> Self {
        Self(reentry::gathering(|| _ = guarded::catching(log)))
    }

    pub(crate) fn last(&self) -> Option<&[u8]> {
        self.0.last().map(|(_, line)| &line[..])
    }

    /// A call that returns once the lines' standard streams are free, if they have any.
    pub(crate) fn wait_for_streams(&self) -> Option<impl FnOnce() + Send + use<>> {
        let mut sinks = self.sinks();
        sinks.retain(|sink| sink.stream.is_some());
        (!sinks.is_empty()).then_some(move || sinks.iter().for_each(|it| drop(it.lock_stream())))
    }

    /// A call that gives a number which grows while the lines' writers get anywhere.
    pub(crate) fn progress(&self) -> impl Fn() -> u64 + use<> {
        let sinks = self.sinks();
        move || sinks.iter().map(|sink| sink.counters.progress()).sum()
    }

    fn sinks(&self) -> Vec<Arc<Sink>> {
        let mut sinks = Vec::from_iter(self.0.iter().map(|(sink, _)| Arc::clone(sink)));
        sinks.dedup_by(|a, b| Arc::ptr_eq(a, b));
        sinks
    }

    /// If this thread is inside a writer, leaves the lines for when that returns.
    pub(crate) fn unless_deferred(mut self) -> Option<Self> {
        if reentry::stage() == Stage::Outside {
            return Some(self);
        }
        mem::take(&mut self.0).iter().for_each(|(sink, line)| reentry::defer(sink, line));
        None
    }

    /// Writes and flushes the lines, and says whether any output took the last. It may hang.
    pub(crate) fn write(mut self, streams: StreamLock) -> bool {
        let mut is_taken = false;
        for (sink, line) in mem::take(&mut self.0) {
            is_taken = reentry::writing(Stage::Writing, || sink.write_through(&line, streams));
        }
        is_taken
    }
}

impl Drop for Urgent {
    fn drop(&mut self) {
        self.0.iter().for_each(|(sink, _)| sink.counters.drop_line());
    }
}

impl Sink {
    /// The line goes after those that are waiting, and needs no room in a buffer.
    fn write_through(&self, line: &[u8], streams: StreamLock) -> bool {
        let is_locked = self.stream.is_none() || streams == StreamLock::Take;
        if let Some(queue) = self.queue.as_ref().filter(|_| is_locked) {
            self.write_batch(queue);
        }
        let _stream = is_locked.then(|| self.lock_stream());
        let mut outputs = self.lock_outputs();
        self.write_backlog(&mut outputs);
        let results = outputs.offer(line, is_locked);
        let is_written = !results.contains(&false);
        self.counters.tally(is_written.into(), (!is_written).into());
        let is_flushed = self.flush_outputs(&mut outputs).is_ok();
        drop(outputs);
        self.catch_up();
        is_flushed && results.contains(&true)
    }
}

/// Writes to standard error as the standard library's panic hook does, whoever has its lock.
pub(crate) fn to_standard_error(line: &[u8]) -> io::Result<()> {
    match Stream::Stderr.duplicate() {
        Ok(mut file) => file.write_all(line),
        Err(_) => Stream::Stderr.write_all(line),
    }
}
