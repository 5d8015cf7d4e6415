//! The panic hook that was installed before ours.

use crate::sink::{self, FLUSH_TIMEOUT};
use std::cell::Cell;
use std::panic::{self, PanicHookInfo};
use std::sync::mpsc::{self, Sender};
use std::{ptr, thread};

type Hook = Box<dyn Fn(&PanicHookInfo<'_>) + Send + Sync>;

thread_local! {
    /// Set on a thread that panics in place of another. Dropping it lets that one go on.
    static SUBSTITUTE: Cell<Option<Sender<sink::Answer>>> = const { Cell::new(None) };
}

pub(super) struct EarlierHook {
    hook: Hook,
    /// Whether it is the standard library's, which only prints.
    pub(super) is_standard: bool,
}

impl EarlierHook {
    pub(super) fn take() -> Self {
        // One call site, so that the standard hook has one vtable however the program is optimised.
        #[inline(never)]
        fn take_hook() -> Hook {
            panic::take_hook()
        }
        // Taking a hook leaves the standard one in its place.
        let (hook, standard) = (take_hook(), take_hook());
        Self { is_standard: ptr::eq(&raw const *hook, &raw const *standard), hook }
    }

    /// Tells the hook of a panic, with `redacted` as its message if there is one. Only a panic can
    /// make a [`PanicHookInfo`], so another thread panics with that message.
    pub(super) fn run(&self, info: &PanicHookInfo<'_>, redacted: Option<&str>) {
        let Some(message) = redacted else { return (self.hook)(info) };
        let name = thread::current().name().unwrap_or("<unnamed>").to_owned();
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        let (done, is_done) = mpsc::channel();
        let payload = format!("{message} (at {place})");
        let substitute = move || {
            SUBSTITUTE.set(Some(done));
            panic::panic_any(payload)
        };
        if !self.is_standard && sink::spawn(Some(&name), Box::new(substitute)).is_ok() {
            _ = is_done.recv_timeout(FLUSH_TIMEOUT);
        } else {
            let text = format!("\nthread '{name}' panicked at {place}:\n{message}\n");
            _ = sink::to_standard_error(text.as_bytes());
        }
    }

    /// Runs the hook if this thread panics in place of another, and says whether it does.
    pub(super) fn run_if_substitute(&self, info: &PanicHookInfo<'_>) -> bool {
        let done = SUBSTITUTE.try_with(Cell::take).ok().flatten();
        done.inspect(|_| (self.hook)(info)).is_some()
    }
}
