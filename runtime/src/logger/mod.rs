//! The logger: its builder and settings, its pipeline, its two subscribers and the panic hook.

mod builder;
mod dropped;
mod earlier_hook;
mod env;
mod install;
mod options;
mod panic;
pub(crate) mod pipeline;
pub(crate) mod subscriber;
mod timeout_thread;

pub use builder::Builder;
pub use env::init;
pub use install::Guard;
pub use options::Options;

use crate::error::{Cause, Error};
use crate::logger::pipeline::Core;
use crate::logger::subscriber::{interest, layer};
use crate::{Format, Stats};
use std::fmt;
use std::sync::Arc;
use tracing::Subscriber;
use tracing_subscriber::Layer;
use tracing_subscriber::registry::LookupSpan;

/// Writes every `tracing` event, typed or not, in one format. Clones share everything.
///
/// Most programs install one with [`Builder::init`], or beside other layers with
/// [`Builder::init_with`]. One that is only built can be a layer of any subscriber:
///
/// ```
/// use logevent::{Format, Logger};
/// use tracing_subscriber::layer::SubscriberExt;
///
/// let logger = Logger::builder(Format::klog()).filter("info").build()?;
/// let subscriber = tracing_subscriber::registry().with(logger.layer());
/// tracing::subscriber::with_default(subscriber, || {
///     tracing::debug!("left out");
///     logger.set_filter("debug").unwrap();
///     tracing::debug!("written");
/// });
/// assert_eq!(logger.stats().written, 1);
/// # Ok::<(), logevent::Error>(())
/// ```
#[derive(Clone)]
pub struct Logger {
    pub(crate) core: Arc<Core>,
}

impl Logger {
    /// Starts a logger that writes `format` to standard error, at info level.
    pub fn builder(format: Format) -> Builder {
        Builder::default().format(format)
    }

    /// This logger as a layer, whose filter affects no other layer.
    ///
    /// To swap it in through `reload`, call this at the time of the swap: a layer made before the
    /// subscriber was installed can only be part of it from the start. Open spans keep their fields.
    /// Their held lines pass to a layer of the same logger, and count as dropped for any other.
    ///
    /// A layer that was swapped in, or sits on anything but a registry, cannot tell tracing which
    /// events to skip, so those cost more. [`Builder::init_with`] always can.
    #[must_use]
    pub fn layer<S>(&self) -> impl Layer<S> + Send + Sync + use<S>
    where
        S: Subscriber + for<'span> LookupSpan<'span>,
    {
        #[cfg(feature = "metrics")]
        crate::metric::start();
        layer::anywhere(&self.core)
    }

    /// Replaces the filter, at once and on every thread. See [`Builder::filter`] for the syntax.
    ///
    /// # Errors
    ///
    /// If the filter is not valid, in which case the old one stays.
    pub fn set_filter(&self, filter: impl AsRef<str>) -> Result<(), Error> {
        self.core.set_filter(filter.as_ref().parse()?);
        interest::rebuild();
        Ok(())
    }

    /// The filter in force, as text that [`Logger::set_filter`] takes.
    #[must_use]
    pub fn filter(&self) -> String {
        self.core.filter.text()
    }

    /// Waits until every line logged so far has reached the writer, and flushes the writer.
    ///
    /// # Errors
    ///
    /// If the writer's own `flush` fails, or if the writer makes no progress for five seconds, as
    /// when this thread holds a lock that it needs. Standard error then says how many lines are
    /// left. Lines that a writer failed on are not an error here: [`Logger::stats`] counts them.
    pub fn flush(&self) -> Result<(), Error> {
        self.core.composer.flush();
        self.core.sink.flush().map_err(|error| Cause::Flush(error).into())
    }

    /// Opens the files of [`Builder::output_paths`] again now. The logger does so itself within a
    /// second of a file being moved or removed. No line is lost or split meanwhile.
    ///
    /// # Errors
    ///
    /// If a file cannot be opened. Its lines then still go to the old one.
    pub fn reopen(&self) -> Result<(), Error> {
        self.core.sink.reopen()
    }

    /// What has become of the lines so far.
    #[must_use]
    pub fn stats(&self) -> Stats {
        self.core.sink.stats()
    }
}

impl fmt::Debug for Logger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Logger").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
