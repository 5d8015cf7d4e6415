//! Counts what becomes of lines, and tells a slow writer from one that hangs.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// What has become of a [`Logger`](crate::Logger)'s lines.
///
/// After a flush, each line that passed the filter is in exactly one of `written`, `dropped` and
/// `write_errors`. The logger's own warning about dropped lines is in none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Lines that every output took whole. Nothing is synced to disk.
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
pub(super) struct Counters {
    written: AtomicU64,
    dropped: AtomicU64,
    write_errors: AtomicU64,
    pub(super) truncated: AtomicU64,
    /// The dropped lines that neither a warning nor a gap in a batch has mentioned yet.
    pub(super) unreported: AtomicU64,
    /// The lines that wait for the writer outside the buffer that callers fill.
    pub(super) pending: AtomicU64,
    /// The writes that took only a part of what they were given.
    pub(super) partial_writes: AtomicU64,
}

impl Counters {
    /// Called only with the outputs locked, which saves an atomic addition a line.
    #[inline]
    pub(super) fn tally(&self, written: u64, failed: u64) {
        self.written.store(self.written.load(Relaxed) + written, Relaxed);
        if failed > 0 {
            self.write_errors.fetch_add(failed, Relaxed);
            LOST[1].fetch_add(failed, Relaxed);
        }
    }

    /// A number that grows while the writer gets anywhere.
    pub(super) fn progress(&self) -> u64 {
        let steps = [&self.written, &self.write_errors, &self.partial_writes];
        steps.iter().map(|count| count.load(Relaxed)).sum()
    }

    pub(super) fn count_dropped(&self) {
        self.dropped.fetch_add(1, Relaxed);
        LOST[0].fetch_add(1, Relaxed);
    }

    pub(super) fn drop_line(&self) {
        self.count_dropped();
        self.unreported.fetch_add(1, Relaxed);
    }

    pub(super) fn stats(&self) -> Stats {
        let Self { written, dropped, truncated, write_errors, .. } = self;
        let [written, dropped, truncated, write_errors] =
            [written, dropped, truncated, write_errors].map(|counter| counter.load(Relaxed));
        Stats { written, dropped, truncated, write_errors }
    }

    pub(super) fn timeout(&self, limit: Duration) -> Timeout<'_> {
        Timeout { counters: self, limit, progress: self.progress(), since: Instant::now() }
    }
}

/// A time limit that starts again whenever the writer makes progress.
pub(super) struct Timeout<'a> {
    counters: &'a Counters,
    limit: Duration,
    progress: u64,
    since: Instant,
}

impl Timeout<'_> {
    /// How often a thread that sleeps looks for progress.
    pub(super) const POLL: Duration = Duration::from_millis(100);

    pub(super) fn is_over(&mut self) -> bool {
        let progress = self.counters.progress();
        if progress != self.progress {
            (self.progress, self.since) = (progress, Instant::now());
        }
        self.since.elapsed() >= self.limit
    }
}
