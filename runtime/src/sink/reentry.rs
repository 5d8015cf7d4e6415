//! Lines logged by a writer, or by a panicking thread.
//!
//! Neither may be written on the spot: the first would wait for a lock that its own thread holds,
//! and a writer that panics during the second would abort the process. So they are deferred, and
//! written just after.

use super::{FLUSH_PATIENCE, Sink};
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::thread;

/// The most lines that a writer may log during one write. A panic may bring any number with it.
const MAX_DEFERRED: usize = 64;

/// What this thread is writing, which decides the fate of a line that it logs meanwhile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Outside,
    /// An ordinary line. What the writer logs is written next.
    Writing,
    /// A line that a writer logged. What it logs now is dropped and reported, or it would not end.
    Echoing,
    /// That report. What the writer logs now is dropped, and left for the next report.
    Muted,
}

/// A line for a sink, or `None` if the sink only has a drop to report.
type Deferred = Vec<(Arc<Sink>, Option<Vec<u8>>)>;

struct Local {
    stage: Cell<Stage>,
    /// Empty between writes, so it needs no destructor and outlives those that log.
    deferred: RefCell<ManuallyDrop<Deferred>>,
}

thread_local! {
    static LOCAL: Local = const {
        Local { stage: Cell::new(Stage::Outside), deferred: RefCell::new(ManuallyDrop::new(Vec::new())) }
    };
}

#[inline(always)]
pub(super) fn stage() -> Stage {
    LOCAL.with(|local| local.stage.get())
}

#[inline(always)]
fn set_stage(stage: Stage) -> Stage {
    LOCAL.with(|local| local.stage.replace(stage))
}

/// Runs `write`, which must not unwind, and then writes what it logged.
#[inline(always)]
pub(super) fn writing<R>(stage: Stage, write: impl FnOnce() -> R) -> R {
    let outer = set_stage(stage);
    let result = write();
    set_stage(outer);
    if LOCAL.with(|local| !local.deferred.borrow().is_empty()) {
        release(take_deferred());
    }
    result
}

#[cold]
pub(super) fn defer(sink: &Arc<Sink>, line: &[u8]) {
    LOCAL.with(|local| {
        let (stage, mut deferred) = (local.stage.get(), local.deferred.borrow_mut());
        if stage == Stage::Writing && (deferred.len() < MAX_DEFERRED || thread::panicking()) {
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
    LOCAL.with(|local| std::mem::take(&mut **local.deferred.borrow_mut()))
}

#[cold]
fn release(deferred: Deferred) {
    if deferred.iter().any(|(_, line)| line.is_some()) {
        writing(Stage::Echoing, || {
            for (sink, line) in &deferred {
                line.iter().for_each(|line| sink.write_deferred(line));
            }
        });
    }
    for (sink, _) in deferred.iter().filter(|(_, line)| line.is_none()) {
        sink.report(sink.counters.unreported.swap(0, Relaxed));
    }
}

/// Runs `log` from a panic hook, and sees its lines through to their writers.
pub(crate) fn while_panicking<R>(log: impl FnOnce() -> R) -> R {
    if stage() != Stage::Outside {
        // A writer panicked. The write that called it releases the lines.
        return log();
    }
    set_stage(Stage::Writing);
    let result = log();
    set_stage(Stage::Outside);

    let deferred = take_deferred();
    let may_panic = deferred.iter().any(|(sink, _)| sink.has_custom_writer && sink.queue.is_none());
    let finish = move || {
        let sinks: Vec<_> = deferred.iter().map(|(sink, _)| Arc::clone(sink)).collect();
        release(deferred);
        sinks.iter().for_each(|sink| _ = sink.flush());
    };
    if may_panic {
        let (done, is_done) = mpsc::channel::<()>();
        _ = thread::Builder::new().name("logevent-panic".into()).spawn(move || {
            finish();
            drop(done);
        });
        _ = is_done.recv_timeout(FLUSH_PATIENCE);
    } else {
        finish();
    }
    result
}
