//! The text that a test logs.

use crate::logger::subscriber::Standalone;
use crate::logger::subscriber::interest::scoped_dispatch;
use crate::{Builder, Logger};
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, UNIX_EPOCH};
use tracing::Dispatch;
use tracing::instrument::WithSubscriber;

/// 2026-01-02T03:04:05.678Z
const FIXED_TIME: Duration = Duration::from_millis(1_767_323_045_678);

/// Runs `body`, and returns what it logged on this thread.
///
/// Unless `builder` has a clock, every line is at `2026-01-02T03:04:05.678Z`. The process id is 1.
/// Tests that run in parallel do not see each other's lines.
///
/// Plain `tracing` events are included. So are `log` records, unless the process has another `log`
/// logger. An event that is logged while another is being written, as from a `Display`, is not:
/// tracing drops it for a subscriber that is not the global one.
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
/// If `builder` has a bad setting. If `body` panics, its lines go to the test's output.
#[track_caller]
pub fn capture(builder: Builder, body: impl FnOnce()) -> String {
    let capture = Capture::start(builder);
    tracing::dispatcher::with_default(&capture.dispatch(), body);
    capture.finish()
}

/// [`capture`] for a future, on any runtime and on whichever threads poll it.
///
/// A task that `body` spawns is captured only under tracing's `with_current_subscriber`.
///
/// ```
/// use logevent::{Format, Logger, testing};
///
/// async fn the_sync_is_logged() {
///     let lines = testing::capture_async(Logger::builder(Format::json()), async {
///         tracing::info!("synced");
///     })
///     .await;
///     assert!(lines.contains(r#""message":"synced""#));
/// }
/// # let mut context = std::task::Context::from_waker(std::task::Waker::noop());
/// # assert!(std::pin::pin!(the_sync_is_logged()).poll(&mut context).is_ready());
/// ```
///
/// # Panics
///
/// If `builder` has a bad setting. If `body` panics, or is dropped before it ends, its lines go to
/// the test's output.
#[track_caller]
pub fn capture_async(
    builder: Builder,
    body: impl Future<Output = ()>,
) -> impl Future<Output = String> {
    let capture = Capture::start(builder);
    async move {
        body.with_subscriber(capture.dispatch()).await;
        capture.finish()
    }
}

/// A writer whose lines `cargo test` captures, and shows only for a test that fails.
///
/// ```
/// use logevent::testing::TestWriter;
/// use logevent::{Format, Logger};
///
/// // The first test to get here installs it for all.
/// let _guard = Logger::builder(Format::pretty()).writer(TestWriter).panic_hook(false).init();
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct TestWriter;

impl Write for TestWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A test harness captures the printing macros, and not the streams.
        eprint!("{}", String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A logger and what it has written. Lines that nobody took are shown when it is dropped.
pub(super) struct Capture {
    pub(super) logger: Logger,
    lines: Lines,
}

impl Capture {
    #[track_caller]
    pub(super) fn start(mut builder: Builder) -> Self {
        builder.additions.clock.get_or_insert_with(|| Box::new(|| UNIX_EPOCH + FIXED_TIME));
        builder.pid = 1;
        let lines = Lines::default();
        match builder.writer(lines.clone()).build() {
            Ok(logger) => Self { logger, lines },
            Err(error) => panic!("cannot capture logs: {error}"),
        }
    }

    fn dispatch(&self) -> Dispatch {
        scoped_dispatch(Standalone::new(&self.logger.core))
    }

    fn take(&self) -> Vec<u8> {
        _ = self.logger.flush();
        std::mem::take(&mut self.lines.lock())
    }

    pub(super) fn finish(self) -> String {
        String::from_utf8_lossy(&self.take()).into_owned()
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        _ = TestWriter.write_all(&self.take());
    }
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
