//! Helps to test what a program logs.

use crate::Builder;
use crate::subscriber::interest::scoped_dispatch;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, UNIX_EPOCH};

/// 2026-01-02T03:04:05.678Z
const FIXED_TIME: Duration = Duration::from_millis(1_767_323_045_678);

/// Runs `body`, and returns what it logged on this thread.
///
/// Unless `builder` has a clock, every line is at `2026-01-02T03:04:05.678Z`. Tests that run in
/// parallel do not see each other's lines. Plain `tracing` events and `log` records are included.
///
/// ```
/// use logevent::{Format, LogEvent, Logger, testing};
///
/// #[derive(LogEvent)]
/// struct NodeDrained {
///     pods: u32,
/// }
///
/// let lines = testing::capture(Logger::builder(Format::logfmt()), || {
///     NodeDrained { pods: 12 }.emit();
/// });
/// assert_eq!(lines, "time=2026-01-02T03:04:05.678Z level=info msg=\"node drained\" pods=12\n");
/// ```
///
/// # Panics
///
/// If `builder` has a bad setting.
#[track_caller]
pub fn capture(mut builder: Builder, body: impl FnOnce()) -> String {
    builder.additions.clock.get_or_insert_with(|| Box::new(|| UNIX_EPOCH + FIXED_TIME));
    let lines = Lines::default();
    let logger = match builder.writer(lines.clone()).build() {
        Ok(logger) => logger,
        Err(error) => panic!("cannot capture logs: {error}"),
    };
    tracing::dispatcher::with_default(&scoped_dispatch(&logger.core), body);
    _ = logger.flush();
    String::from_utf8_lossy(&lines.lock()).into_owned()
}

#[derive(Clone, Default)]
struct Lines(Arc<Mutex<Vec<u8>>>);

impl Lines {
    fn lock(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Lines {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
