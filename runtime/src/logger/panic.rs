//! Panics as error records.

use crate::model::event;
use crate::{LogEvent, Logger, sink};
use std::backtrace::Backtrace;
use std::{env, panic, thread};

/// A thread panicked.
#[derive(LogEvent)]
#[log(level = "error", message = "panicked", target = "logevent::panic")]
struct Panicked<'a> {
    /// The thread's name.
    thread: Option<&'a str>,
    /// The file, line and column of the panic.
    location: Option<String>,
    /// The panic's message.
    #[log(error, display)]
    payload: &'a str,
    /// The stack, when `RUST_BACKTRACE` asks for it.
    backtrace: Option<String>,
}

pub(super) fn install_hook(logger: Logger) {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let thread = thread::current();
        let wants_backtrace = env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0");
        let record = Panicked {
            thread: thread.name(),
            location: info.location().map(ToString::to_string),
            payload: info.payload_as_str().unwrap_or("Box<dyn Any>"),
            backtrace: wants_backtrace.then(|| Backtrace::force_capture().to_string()),
        };
        let (site, is_taken) = (record.__site(), sink::while_panicking(|| event::emit(&record)));
        // No filter may make a panic silent, and a layer that took it may print nothing.
        if !is_taken || !logger.core.filter.admits(site.rank, site.metadata.target()) {
            earlier(info);
        }
    }));
}
