//! Options that cannot stand together.

use logevent::{LogContext, LogEvent, LogValue};
use std::io;

#[derive(LogValue)]
struct Offering {
    zone: String,
}

#[derive(LogEvent)]
#[log(level = "debug", v = 2)] //~
enum Ranked {
    #[log(v = 2)]
    #[log(level = "debug")] //~
    Twice,
}

#[derive(LogEvent)]
struct Conflicts {
    #[log(display, debug)] //~
    captured_twice: String,
    #[log(error, debug)] //~
    debugged_error: io::Error,
    #[log(rename = "cause", error)] //~
    renamed_error: io::Error,
    #[log(flatten, rename = "offering")] //~
    renamed_flatten: Offering,
    #[log(flatten, redact)] //~
    redacted_flatten: Offering,
    #[log(debug, max = 3)] //~
    counted_text: Vec<String>,
    #[log(skip, rename = "kept")] //~
    renamed_skip: String,
    #[log(redact, display)] //~
    read_secret: String,
}

#[derive(LogContext)]
struct Named {
    #[log(logger, rename = "name")] //~
    controller: String,
}

#[derive(LogValue)]
struct Newtype(#[log(with = String::len, display)] String); //~

#[derive(LogEvent)]
struct TwoErrors {
    #[log(error)]
    launch: io::Error,
    #[log(error, display)] //~
    cleanup: String,
}

fn main() {}
