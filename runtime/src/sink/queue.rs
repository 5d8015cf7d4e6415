//! The buffered sink: callers fill one buffer while a background thread writes the other.

use super::batch::Batch;
use super::counters::{Counters, Timeout};
use super::gate::Gate;
use super::reentry::{self, Stage};
use super::stream::Stream;
use super::{FLUSH_TIMEOUT, Overflow, STALL_TIMEOUT, Sink, lock};
use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How long the first line of a batch waits for more.
const LINGER: Duration = Duration::from_millis(10);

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
    /// Whether a caller has waited in vain for room in `filling`.
    is_stalled: bool,
    flushes_asked: u64,
    flushes_done: u64,
    /// The last flush that timed out. Until it is done, the writer is known to hang.
    flush_given_up: u64,
    flush_error: Option<io::Error>,
}

pub(super) struct Queue {
    overflow: Overflow,
    state: Mutex<State>,
    /// The other buffer, which is locked for as long as it is being written.
    spare: Mutex<Batch>,
    /// Wakes the thread.
    work: Condvar,
    /// Wakes those who wait for room or for a flush.
    progress: Condvar,
    /// In front of the room in the buffer, which short lines would always take before a long one.
    room_gate: Gate,
}

impl Queue {
    pub(super) fn new(overflow: Overflow, capacity: usize) -> io::Result<Self> {
        let state = Mutex::new(State {
            filling: Batch::new(capacity)?,
            thread: Thread::Busy,
            is_urgent: false,
            is_closed: false,
            is_stalled: false,
            flushes_asked: 0,
            flushes_done: 0,
            flush_given_up: 0,
            flush_error: None,
        });
        let spare = Mutex::new(Batch::new(capacity)?);
        let (work, progress) = (Condvar::new(), Condvar::new());
        Ok(Self { overflow, state, spare, work, progress, room_gate: Gate::new() })
    }

    /// The lines that the background thread has not taken yet.
    pub(super) fn len(&self) -> u64 {
        lock(&self.state).filling.ends.len() as u64
    }

    /// Takes a line that a writer logged, whose thread must not wait.
    pub(super) fn push_deferred(&self, line: &[u8], counters: &Counters) {
        let mut state = lock(&self.state);
        if state.is_closed || !state.filling.can_stretch() {
            return state.drop_line(counters);
        }
        self.append(&mut state, line);
    }

    #[inline]
    fn append(&self, state: &mut State, line: &[u8]) {
        state.filling.push(line);
        if state.filling.is_half_full() {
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

    /// `None` if it gave up.
    pub(super) fn flush(&self, counters: &Counters) -> Option<io::Result<()>> {
        let mut state = lock(&self.state);
        state.flushes_asked += 1;
        let ticket = state.flushes_asked;
        self.hurry(&mut state);
        let mut timeout = counters.timeout(FLUSH_TIMEOUT);
        while state.flushes_done < ticket {
            if timeout.is_over() {
                state.flush_given_up = ticket;
                return None;
            }
            state = self.wait_for_progress(state);
        }
        Some(state.flush_error.as_ref().map_or(Ok(()), |error| Err(copy(error))))
    }

    fn wait_for_progress<'a>(&self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        self.progress.wait_timeout(state, Timeout::POLL).unwrap_or_else(PoisonError::into_inner).0
    }

    pub(super) fn close(&self) {
        let mut state = lock(&self.state);
        state.is_closed = true;
        self.hurry(&mut state);
    }

    /// Waits until there is a batch worth writing, or a reason not to wait.
    fn wait_for_work(&self) -> MutexGuard<'_, State> {
        let mut state = lock(&self.state);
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

impl State {
    fn drop_line(&mut self, counters: &Counters) {
        counters.count_dropped();
        self.filling.push_gap(1);
    }
}

/// Several callers may be waiting for one flush, and an `io::Error` cannot be cloned.
fn copy(error: &io::Error) -> io::Error {
    match error.raw_os_error() {
        Some(code) => io::Error::from_raw_os_error(code),
        None => io::Error::new(error.kind(), error.to_string()),
    }
}

impl Sink {
    pub(super) fn push(self: &Arc<Self>, queue: &Queue, line: &[u8]) {
        let mut state = lock(&queue.state);
        if !(state.filling.has_room(line) && queue.room_gate.is_empty()) {
            if queue.overflow == Overflow::Drop {
                queue.hurry(&mut state);
                return state.drop_line(&self.counters);
            }
            drop(state);
            state = self.wait_for_room(queue, line);
        }
        state.filling.is_echo = false;
        queue.append(&mut state, line);
        if self.is_wound_down.load(Relaxed) && state.flushes_done >= state.flush_given_up {
            drop(state);
            _ = self.flush();
        }
    }

    /// The background thread may be waiting for a lock that this thread holds.
    #[cold]
    fn wait_for_room<'a>(&self, queue: &'a Queue, line: &[u8]) -> MutexGuard<'a, State> {
        self.counters.pending.fetch_add(1, Relaxed);
        let mut stall = self.counters.timeout(STALL_TIMEOUT);
        let _admitted = self.pass(&queue.room_gate);
        let mut state = lock(&queue.state);
        while !state.filling.has_room(line) {
            queue.hurry(&mut state);
            state.is_stalled |= self.has_custom_writer && stall.is_over();
            if state.is_stalled && state.filling.can_stretch() {
                break;
            }
            state = if self.stream.is_some() {
                // A stream's lock is reentrant, so this thread can do the writing either way.
                drop(state);
                self.write_batch(queue);
                lock(&queue.state)
            } else {
                queue.wait_for_progress(state)
            };
        }
        self.counters.pending.fetch_sub(1, Relaxed);
        state
    }

    /// The background thread.
    pub(super) fn drain(&self) {
        let Some(queue) = &self.queue else { return };
        loop {
            let state = queue.wait_for_work();
            let flush = Some(state.flushes_asked).filter(|&asked| asked > state.flushes_done);
            let is_closed = state.is_closed;
            drop(state);

            let was_echo = self.write_batch(queue);
            let has_echoes = !was_echo && {
                let filling = &lock(&queue.state).filling;
                filling.is_echo && !filling.ends.is_empty()
            };
            match flush {
                // What the writer logged just now belongs to this flush too.
                Some(_) if has_echoes => lock(&queue.state).is_urgent = true,
                Some(ticket) => {
                    let flush = || self.flush_outputs(&mut self.lock_outputs());
                    let result = reentry::writing(Stage::Writing, flush);
                    let mut state = lock(&queue.state);
                    (state.flush_error, state.flushes_done) = (result.err(), ticket);
                    queue.progress.notify_all();
                }
                None => {}
            }
            if is_closed {
                return;
            }
        }
    }

    /// Writes what has gathered, with a warning in each gap. Says whether a writer logged it all.
    pub(super) fn write_batch(&self, queue: &Queue) -> bool {
        let admitted = self.pass(&self.stream_gate);
        let _stream = self.stream.map(Stream::lock);
        let mut batch = lock(&queue.spare);
        drop(admitted);
        let mut state = lock(&queue.state);
        std::mem::swap(&mut state.filling, &mut *batch);
        self.counters.pending.fetch_add(batch.ends.len() as u64, Relaxed);
        state.is_stalled = false;
        drop(state);
        queue.progress.notify_all();

        batch.push_gap(self.counters.unreported.swap(0, Relaxed));
        let (mut written, is_echo) = (0, batch.is_echo);
        for gap in &batch.gaps {
            self.write_lines(&batch, written..gap.place);
            let of_echoes = if is_echo { self.counters.unreported.swap(0, Relaxed) } else { 0 };
            self.report_dropped(gap.dropped + of_echoes);
            written = gap.place;
        }
        batch.clear();
        is_echo
    }

    fn write_lines(&self, batch: &Batch, lines: Range<usize>) {
        let stage = if batch.is_echo { Stage::Echoing } else { Stage::Writing };
        let mut start = lines.start.checked_sub(1).map_or(0, |before| batch.ends[before]);
        let mut rest = &batch.ends[lines];
        while !rest.is_empty() {
            let ends;
            let fitting = rest.partition_point(|end| end - start <= self.batch_bytes);
            (ends, rest) = rest.split_at(fitting.max(1));
            reentry::writing(stage, || {
                let mut outputs = self.lock_outputs();
                let failed = outputs.write_batch(&batch.bytes, start, ends);
                self.counters.tally(ends.len() as u64 - failed, failed);
                self.counters.pending.fetch_sub(ends.len() as u64, Relaxed);
            });
            start = ends[ends.len() - 1];
        }
    }
}
