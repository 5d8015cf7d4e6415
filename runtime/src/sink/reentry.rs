//! Lines logged by a writer.
//!
//! On the spot, one would wait for a lock that its own thread holds. So it is deferred, and
//! written just after.

use super::Sink;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

/// The most lines that a writer may log during one write. A panic may bring any number with it.
const MAX_DEFERRED: usize = 64;

/// What this thread is writing, which decides what becomes of a line that it logs meanwhile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Outside,
    /// An ordinary line. What the writer logs is written next.
    Writing,
    /// A line that a writer logged. What it logs now is dropped and reported, or it would not end.
    Echoing,
    /// That report. What the writer logs now is dropped, and left for the next report.
    Muted,
    /// Nothing yet. Every line is kept, for the panic hook to see through.
    Gathering,
}

/// A line for a sink, or `None` if the sink only has a drop to report.
type Deferred = Vec<(Arc<Sink>, Option<Vec<u8>>)>;

struct Local {
    stage: Cell<Stage>,
    has_deferred: Cell<bool>,
    /// Empty between writes, so it needs no destructor and outlives those that log.
    deferred: RefCell<ManuallyDrop<Deferred>>,
}

thread_local! {
    static LOCAL: Local = const {
        Local { stage: Cell::new(Stage::Outside), has_deferred: Cell::new(false), deferred: RefCell::new(ManuallyDrop::new(Vec::new())) }
    };
}

#[inline]
pub(super) fn stage() -> Stage {
    LOCAL.with(|local| local.stage.get())
}

#[inline]
fn set_stage(stage: Stage) -> Stage {
    LOCAL.with(|local| local.stage.replace(stage))
}

/// Runs `write`, which must not unwind, and then writes what it logged.
#[inline(always)]
pub(super) fn writing<R>(stage: Stage, write: impl FnOnce() -> R) -> R {
    let outer = set_stage(stage);
    let result = write();
    set_stage(outer);
    if LOCAL.with(|local| local.has_deferred.get()) {
        release();
    }
    result
}

#[cold]
pub(super) fn defer(sink: &Arc<Sink>, line: &[u8]) {
    LOCAL.with(|local| {
        let (stage, mut deferred) = (local.stage.get(), local.deferred.borrow_mut());
        local.has_deferred.set(true);
        // A panic's record comes with all the lines that its context held.
        let has_room = deferred.len() < MAX_DEFERRED || thread::panicking();
        if stage == Stage::Gathering || (stage == Stage::Writing && has_room) {
            deferred.push((Arc::clone(sink), Some(line.to_vec())));
        } else {
            sink.counters.drop_line();
            let is_noted =
                deferred.iter().any(|(it, line)| line.is_none() && Arc::ptr_eq(it, sink));
            if stage != Stage::Muted && sink.queue.is_none() && !is_noted {
                deferred.push((Arc::clone(sink), None));
            }
        }
    });
}

#[cold]
fn take_deferred() -> Deferred {
    LOCAL.with(|local| {
        local.has_deferred.set(false);
        std::mem::take(&mut **local.deferred.borrow_mut())
    })
}

#[cold]
fn release() {
    let deferred = take_deferred();
    if deferred.iter().any(|(_, line)| line.is_some()) {
        writing(Stage::Echoing, || {
            for (sink, line) in &deferred {
                line.iter().for_each(|line| sink.write_deferred(line));
            }
        });
    }
    for (sink, _) in deferred.iter().filter(|(_, line)| line.is_none()) {
        sink.report_dropped(sink.counters.unreported.swap(0, Relaxed));
    }
}

/// Runs `log`, which must not unwind, and gives its lines unwritten.
pub(super) fn gathering(log: impl FnOnce()) -> Vec<(Arc<Sink>, Vec<u8>)> {
    let outer = set_stage(Stage::Gathering);
    log();
    set_stage(outer);
    take_deferred().into_iter().filter_map(|(sink, line)| Some((sink, line?))).collect()
}
