//! Any program of spans, events and faults accounts for every line.
//!
//! A process has one installed logger, so the variables choose it: `LAYERED=1` for `init_with`, and
//! `LOG_BUFFERED=block` for a buffer. Pass `-close_fd_mask=2`, since a writer's panics are printed.

#![no_main]

#[path = "../../tests/faults/any_program.rs"]
mod any_program;

use logevent::{Format, Guard, Logger};
use std::sync::LazyLock;

static GUARD: LazyLock<Guard> = LazyLock::new(|| {
    // The logger would run the fuzzer's hook too, which aborts at the panics that are meant.
    drop(std::panic::take_hook());
    let builder = any_program::set_up(Logger::builder(Format::json()).from_env());
    match std::env::var_os("LAYERED") {
        Some(_) => builder.init_with(tracing_subscriber::registry()).unwrap(),
        None => builder.init().unwrap(),
    }
});

libfuzzer_sys::fuzz_target!(|steps: &[u8]| {
    // A failed check's message would be a line of the log that is being checked.
    if let Err(failure) = std::panic::catch_unwind(|| any_program::check(&GUARD, steps)) {
        println!("{:?}", failure.downcast_ref::<String>());
        std::process::abort();
    }
});
