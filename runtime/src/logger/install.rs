//! Installing a logger for the whole process.

use super::pipeline::Pipeline;
use super::subscriber::{Standalone, interest, layer};
use super::{Builder, Logger, panic};
use crate::error::{Cause, Error};
use std::ops::Deref;
use std::sync::Arc;
use tracing::Subscriber;
use tracing::dispatcher::SetGlobalDefaultError;
use tracing_subscriber::registry::LookupSpan;

/// Another `log` logger was installed first, so `log` records bypass this logger.
#[cfg(feature = "log")]
#[derive(crate::LogEvent)]
#[log(level = "warn", target = "logevent::log_bridge")]
#[log(message = "another logger already receives the log crate's records")]
struct LogBridgeTaken;

impl Builder {
    /// Makes the logger and installs it for the process: as the global `tracing` subscriber, as
    /// the `log` crate's logger, and as the panic hook.
    ///
    /// # Errors
    ///
    /// As [`Builder::build`], and if a global subscriber is already installed.
    pub fn init(self) -> Result<Guard, Error> {
        self.install(|logger| Standalone::install(&logger.core))
    }

    /// As [`Builder::init`], for a program with layers of its own: the global subscriber is
    /// `others`, with the logger as a layer on top. A filter on the whole of `others` applies to
    /// the logger too.
    ///
    /// tracing-subscriber's registry has two limits that `init` does not. It closes nested spans
    /// by recursion, so ten thousand overflow a 2 MiB stack. And it aborts if `tracing::span!` runs
    /// in a thread-local's destructor, where a typed context gives a disabled span instead.
    ///
    /// ```
    /// use logevent::{Format, Logger};
    /// use tracing_subscriber::prelude::*;
    ///
    /// # let traces = tracing_subscriber::layer::Identity::new();
    /// let others = tracing_subscriber::registry().with(traces);
    /// let _guard = Logger::builder(Format::json()).init_with(others)?;
    /// # Ok::<(), logevent::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Builder::init`].
    pub fn init_with<S>(self, others: S) -> Result<Guard, Error>
    where
        S: Subscriber + for<'span> LookupSpan<'span> + Send + Sync + 'static,
    {
        self.install(|logger| layer::install_on_top_of(others, &logger.core))
    }

    fn install(
        self,
        set_subscriber: impl FnOnce(&Logger) -> Result<Arc<Pipeline>, SetGlobalDefaultError>,
    ) -> Result<Guard, Error> {
        let panic_hook = self.panic_hook;
        let logger = self.build()?;
        let installed = set_subscriber(&logger);
        // A callsite first met between the subscriber's making and its installing is cached as off.
        interest::rebuild();
        let pipeline = installed.map_err(|_| Cause::AlreadyInstalled)?;

        #[cfg(feature = "log")]
        if !crate::logger::subscriber::log_bridge::install() {
            crate::LogEvent::emit(&LogBridgeTaken);
        }
        if panic_hook {
            panic::install_hook(pipeline);
        }
        #[cfg(feature = "metrics")]
        crate::metric::start();
        Ok(Guard(logger))
    }
}

/// The installed [`Logger`], which it derefs to. Keep it until `main` ends.
///
/// Dropping it flushes the logger, which stays installed. From then on, a buffered logger writes
/// each line before `emit` returns, since nothing else would.
#[derive(Debug)]
#[must_use = "bind it, as in `let _guard = …`, so that it flushes when `main` ends"]
pub struct Guard(Logger);

impl Deref for Guard {
    type Target = Logger;

    fn deref(&self) -> &Logger {
        &self.0
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        crate::event::pending::flush();
        self.0.core.sink.wind_down();
        self.0.core.composer.flush();
    }
}
