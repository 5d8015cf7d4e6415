//! The unbuffered sink: each caller writes its own line.
//!
//! A user's writer may be waiting for a lock that the next caller holds, such as standard error's.
//! So when it stalls, that caller leaves its line in a backlog and goes on.

use super::output::Outputs;
use super::reentry::{self, Stage};
use super::{FLUSH_TIMEOUT, STALL_TIMEOUT, Sink, lock};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Mutex, MutexGuard};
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
        if self.stream.is_some() { self.write_to_stream(line) } else { self.write_in_turn(line) }
    }

    #[inline(never)]
    fn write_to_stream(&self, line: &[u8]) {
        self.counters.pending.fetch_add(1, Relaxed);
        let _lock = self.lock_stream();
        self.counters.pending.fetch_sub(1, Relaxed);
        self.write_in_turn(line);
    }

    #[inline(always)]
    fn write_in_turn(&self, line: &[u8]) {
        let at_once = if self.outputs_gate.is_empty() { self.try_outputs() } else { None };
        if let Some(mut outputs) = at_once.or_else(|| self.wait_or_leave(line)) {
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
            _ = self.flush_outputs(outputs);
        }
    }

    /// Gives the outputs, or `None` if the line went to the backlog.
    #[cold]
    fn wait_or_leave(&self, line: &[u8]) -> Option<MutexGuard<'_, Outputs>> {
        self.counters.pending.fetch_add(1, Relaxed);
        let outputs = match self.has_custom_writer {
            true => self.wait_unless_stalled(line)?,
            false => self.lock_outputs(),
        };
        self.counters.pending.fetch_sub(1, Relaxed);
        Some(outputs)
    }

    fn wait_unless_stalled(&self, line: &[u8]) -> Option<MutexGuard<'_, Outputs>> {
        let outputs = match self.backlog.has_lines.load(SeqCst) {
            true => self.try_outputs(),
            false => self.outputs_within(STALL_TIMEOUT),
        };
        if outputs.is_some() {
            return outputs;
        }
        let mut waiting = lock(&self.backlog.waiting);
        if waiting.bytes >= MAX_BACKLOG_BYTES {
            drop(waiting);
            return Some(self.lock_outputs());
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
        for line in &lines {
            self.counters.pending.fetch_sub(1, Relaxed);
            self.write_counted(outputs, line);
        }
    }

    /// `None` if it gave up.
    pub(super) fn flush_direct(self: &Arc<Self>) -> Option<io::Result<()>> {
        let sink = Arc::clone(self);
        let flush = move || reentry::writing(Stage::Writing, || sink.flush_here());
        // A call that hangs cannot be given up, but a thread can.
        if self.has_custom_writer { self.on_another_thread(FLUSH_TIMEOUT, flush)? } else { flush() }
    }

    fn flush_here(&self) -> Option<io::Result<()>> {
        let mut outputs = self.outputs_within(FLUSH_TIMEOUT)?;
        self.write_backlog(&mut outputs);
        let result = self.flush_outputs(&mut outputs);
        drop(outputs);
        self.catch_up();
        Some(result)
    }
}
