//! The buffered sink: callers fill one buffer while a background thread writes the other.

use super::reentry::{self, Stage};
use super::{Counters, FLUSH_PATIENCE, Overflow, Sink, timed_out};
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How long the first line of a batch waits for company.
const LINGER: Duration = Duration::from_millis(10);
/// Hardly a line is shorter, so this sizes the index of a batch.
const SHORT_LINE: usize = 32;

pub(super) struct Batch {
    bytes: Vec<u8>,
    /// Where each line ends. A newline cannot tell, since some formats have them inside a line.
    ends: Vec<usize>,
    /// Whether every line was logged by a writer.
    is_echo: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Thread {
    Busy,
    /// Waiting for a first line.
    Idle,
    /// Waiting for more lines.
    Lingering,
}

struct State {
    filling: Batch,
    thread: Thread,
    /// Whether the thread should write what there is, now.
    is_urgent: bool,
    is_closed: bool,
    is_write_through: bool,
    flushes_asked: u64,
    flushes_done: u64,
    flush_error: Option<(io::ErrorKind, String)>,
}

pub(super) struct Queue {
    overflow: Overflow,
    capacity: usize,
    state: Mutex<State>,
    /// Wakes the thread.
    work: Condvar,
    /// Wakes those who wait for room or for a flush.
    progress: Condvar,
}

fn batch(capacity: usize) -> io::Result<Batch> {
    let mut batch = Batch { bytes: Vec::new(), ends: Vec::new(), is_echo: true };
    batch.bytes.try_reserve_exact(capacity).map_err(io::Error::other)?;
    batch.ends.try_reserve_exact(capacity / SHORT_LINE + 1).map_err(io::Error::other)?;
    Ok(batch)
}

impl Queue {
    pub(super) fn new(overflow: Overflow, capacity: usize) -> io::Result<Self> {
        let state = Mutex::new(State {
            filling: batch(capacity)?,
            thread: Thread::Busy,
            is_urgent: false,
            is_closed: false,
            is_write_through: false,
            flushes_asked: 0,
            flushes_done: 0,
            flush_error: None,
        });
        Ok(Self { overflow, capacity, state, work: Condvar::new(), progress: Condvar::new() })
    }

    pub(super) fn new_batch(&self) -> io::Result<Batch> {
        batch(self.capacity)
    }

    #[inline]
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A line longer than the whole buffer gets an empty one to itself.
    #[inline]
    fn has_room(&self, batch: &Batch, line: &[u8]) -> bool {
        let fits = batch.bytes.len() + line.len() <= self.capacity;
        batch.ends.is_empty() || (fits && batch.ends.len() < batch.ends.capacity())
    }

    pub(super) fn push(&self, line: &[u8], counters: &Counters) {
        let mut state = self.lock();
        while !self.has_room(&state.filling, line) {
            self.hurry(&mut state);
            if self.overflow == Overflow::Drop {
                return counters.drop_line();
            }
            state = self.progress.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        state.filling.is_echo = false;
        self.append(&mut state, line);
        if state.is_write_through {
            drop(state);
            if self.flush().is_err() {
                self.lock().is_write_through = false;
            }
        }
    }

    /// Takes a line from a thread that must not wait: the one that writes, or one that panics.
    pub(super) fn push_held(&self, line: &[u8], counters: &Counters) {
        let mut state = self.lock();
        if state.is_closed || state.filling.bytes.len() > 2 * self.capacity.max(1 << 20) {
            return counters.drop_line();
        }
        self.append(&mut state, line);
    }

    #[inline]
    fn append(&self, state: &mut State, line: &[u8]) {
        state.filling.bytes.extend_from_slice(line);
        state.filling.ends.push(state.filling.bytes.len());
        if state.filling.bytes.len() > self.capacity / 2 {
            self.hurry(state);
        } else if state.thread == Thread::Idle {
            state.thread = Thread::Lingering;
            self.work.notify_one();
        }
    }

    #[inline]
    fn hurry(&self, state: &mut State) {
        state.is_urgent = true;
        if state.thread != Thread::Busy {
            state.thread = Thread::Busy;
            self.work.notify_one();
        }
    }

    pub(super) fn flush(&self) -> io::Result<()> {
        let mut state = self.lock();
        state.flushes_asked += 1;
        let ticket = state.flushes_asked;
        self.hurry(&mut state);
        let (state, wait) = self
            .progress
            .wait_timeout_while(state, FLUSH_PATIENCE, |state| state.flushes_done < ticket)
            .unwrap_or_else(PoisonError::into_inner);
        match &state.flush_error {
            _ if wait.timed_out() => Err(timed_out()),
            Some((kind, text)) => Err(io::Error::new(*kind, text.as_str())),
            None => Ok(()),
        }
    }

    pub(super) fn write_through(&self) {
        self.lock().is_write_through = true;
    }

    pub(super) fn close(&self) {
        let mut state = self.lock();
        state.is_closed = true;
        self.hurry(&mut state);
    }

    /// Waits until there is a batch worth writing, or a reason not to wait.
    fn wait_for_work(&self) -> MutexGuard<'_, State> {
        let mut state = self.lock();
        while state.filling.ends.is_empty() && !state.is_urgent {
            state.thread = Thread::Idle;
            state = self.work.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        state.thread = Thread::Lingering;
        let waited = self.work.wait_timeout_while(state, LINGER, |state| !state.is_urgent);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        (state.thread, state.is_urgent) = (Thread::Busy, false);
        state
    }
}

impl Sink {
    /// The background thread.
    pub(super) fn drain(&self, mut batch: Batch) {
        let Some(queue) = &self.queue else { return };
        loop {
            let mut state = queue.wait_for_work();
            std::mem::swap(&mut state.filling, &mut batch);
            // Taken with the batch, so that the warning stands where the lines are missing.
            let mut dropped = self.counters.unreported.swap(0, Relaxed);
            let flush = Some(state.flushes_asked).filter(|&asked| asked > state.flushes_done);
            let is_closed = state.is_closed;
            drop(state);
            queue.progress.notify_all();

            reentry::writing(if batch.is_echo { Stage::Echoing } else { Stage::Writing }, || {
                let mut outputs = self.outputs();
                let failed = outputs.write_batch(&batch.bytes, &batch.ends);
                self.counters.tally(batch.ends.len() as u64 - failed, failed);
            });
            if batch.is_echo {
                dropped += self.counters.unreported.swap(0, Relaxed);
            }
            self.report(dropped);
            let has_echoes = !batch.is_echo && {
                let filling = &queue.lock().filling;
                filling.is_echo && !filling.ends.is_empty()
            };
            batch.empty(queue.capacity);

            match flush {
                // What the writer logged just now belongs to this flush too.
                Some(_) if has_echoes => queue.lock().is_urgent = true,
                Some(ticket) => {
                    let result = reentry::writing(Stage::Writing, || self.outputs().flush());
                    let mut state = queue.lock();
                    state.flush_error = result.err().map(|error| (error.kind(), error.to_string()));
                    state.flushes_done = ticket;
                    queue.progress.notify_all();
                }
                None => {}
            }
            if is_closed {
                return;
            }
        }
    }
}

impl Batch {
    fn empty(&mut self, capacity: usize) {
        self.bytes.clear();
        self.bytes.shrink_to(capacity);
        self.ends.clear();
        self.is_echo = true;
    }
}
