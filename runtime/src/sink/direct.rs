//! The unbuffered sink: each caller writes its own line.
//!
//! A user's writer may be waiting for a lock that the next caller holds, such as standard error's.
//! So when it stalls, that caller leaves its line in a backlog and goes on.

use super::destination::Stream;
use super::output::Outputs;
use super::reentry::{self, Stage};
use super::{FLUSH_PATIENCE, STALL_PATIENCE, Sink, lock, timed_out};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;
use std::{io, mem};

/// Beyond this, callers wait for the writer after all.
const MAX_BACKLOG_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Backlog {
    has_lines: AtomicBool,
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
struct Waiting {
    lines: Vec<Vec<u8>>,
    bytes: usize,
}

impl Sink {
    #[inline(always)]
    pub(super) fn write_now(&self, line: &[u8]) {
        match self.stream {
            Some(stream) => self.write_to_stream(stream, line),
            None => self.write_in_turn(line),
        }
    }

    #[inline(never)]
    fn write_to_stream(&self, stream: Stream, line: &[u8]) {
        let _lock = stream.lock();
        self.write_in_turn(line);
    }

    #[inline(never)]
    fn write_in_turn(&self, line: &[u8]) {
        if let Some(mut outputs) = self.try_outputs().or_else(|| self.wait_or_leave(line)) {
            if self.backlog.has_lines.load(Relaxed) {
                self.write_backlog(&mut outputs);
            }
            self.write_counted(&mut outputs, line);
        }
        self.catch_up();
    }

    #[inline(always)]
    fn write_counted(&self, outputs: &mut Outputs, line: &[u8]) {
        let is_written = outputs.write_line(line);
        self.counters.tally(is_written.into(), (!is_written).into());
        if self.is_wound_down.load(Relaxed) {
            _ = outputs.flush();
        }
    }

    /// Gives the outputs, or `None` if the line went to the backlog.
    #[cold]
    fn wait_or_leave(&self, line: &[u8]) -> Option<MutexGuard<'_, Outputs>> {
        if !self.has_custom_writer {
            return Some(lock(&self.outputs));
        }
        // A writer that finishes other lines meanwhile is only busy.
        let mut finished = None;
        while finished.replace(self.counters.finished()) != finished {
            let is_stalled = self.backlog.has_lines.load(SeqCst);
            let patience = if is_stalled { Duration::ZERO } else { STALL_PATIENCE };
            if let Some(outputs) = self.outputs_within(patience) {
                return Some(outputs);
            }
        }
        let mut waiting = lock(&self.backlog.waiting);
        if waiting.bytes >= MAX_BACKLOG_BYTES {
            drop(waiting);
            return Some(lock(&self.outputs));
        }
        waiting.bytes += line.len();
        waiting.lines.push(line.to_vec());
        self.backlog.has_lines.store(true, SeqCst);
        None
    }

    /// For whoever has just let go of the outputs, since lines may have been left meanwhile.
    #[inline(always)]
    pub(super) fn catch_up(&self) {
        if self.backlog.has_lines.load(SeqCst) {
            self.empty_backlog();
        }
    }

    #[cold]
    fn empty_backlog(&self) {
        while self.backlog.has_lines.load(SeqCst)
            && let Some(mut outputs) = self.try_outputs()
        {
            self.write_backlog(&mut outputs);
        }
    }

    #[cold]
    pub(super) fn write_backlog(&self, outputs: &mut Outputs) {
        let mut waiting = lock(&self.backlog.waiting);
        let Waiting { lines, .. } = mem::take(&mut *waiting);
        self.backlog.has_lines.store(false, SeqCst);
        drop(waiting);
        lines.iter().for_each(|line| self.write_counted(outputs, line));
    }

    pub(super) fn flush_direct(self: &Arc<Self>) -> io::Result<()> {
        let sink = Arc::clone(self);
        let flush = move || reentry::writing(Stage::Writing, || sink.flush_here());
        if self.has_custom_writer {
            // A call that hangs cannot be given up, but a thread can.
            super::on_another_thread(FLUSH_PATIENCE, flush).unwrap_or_else(|| Err(timed_out()))
        } else {
            flush()
        }
    }

    fn flush_here(&self) -> io::Result<()> {
        let mut outputs = self.outputs_within(FLUSH_PATIENCE).ok_or_else(timed_out)?;
        self.write_backlog(&mut outputs);
        let result = outputs.flush();
        drop(outputs);
        self.catch_up();
        result
    }
}
