//! The correct spelling beside each mistake in `fail/`.

use logevent::{LogContext, LogEvent, LogValue};
use std::io;

#[derive(LogEvent)]
#[log(level = "warn", message = "100% of {{pods}} and %%s, in {\"json\": 1}",)]
#[log()]
enum Messages {
    Inherited,
    #[log(v = 255, message = "")]
    Overridden {},
}

#[derive(LogEvent)]
enum Never {}

#[derive(LogValue)]
enum NoValue {}

#[derive(LogEvent)]
#[repr(C, align(8))]
struct Aligned {
    packed: bool,
}

/// A header's keys are free inside an object, after a rename, and when nothing is written.
#[derive(LogValue)]
struct Condition {
    message: String,
    error: String,
}

#[derive(LogEvent)]
struct HeaderKeys {
    condition: Condition,
    #[log(rename = "level")]
    level: u8,
    #[log(skip)]
    time: u8,
    #[log(error)]
    err: io::Error,
    #[log(rename = "error")]
    earlier: String,
}

#[derive(LogEvent)]
#[log(rename_all = "PascalCase")]
struct Capitalised {
    message: String,
}

#[derive(LogValue)]
struct Owner {
    controller: String,
    // Has the same hash as `a2cde`.
    a1cde: u8,
}

#[derive(LogContext)]
struct Named {
    #[log(logger)]
    logger: String,
    #[log(logger)]
    controller: String,
    a2cde: u8,
    #[log(flatten)]
    owner: Owner,
}

/// Each variant is a line of its own.
#[derive(LogEvent)]
enum SameKeys {
    Launched {
        #[log(flatten)]
        owner: Owner,
        #[log(error)]
        error: io::Error,
    },
    Deleted {
        #[log(flatten)]
        owner: Owner,
        #[log(error)]
        error: io::Error,
    },
}

/// From an attribute of its own, `skip` or `redact` overrides the rest.
#[derive(LogEvent)]
struct Overridden {
    #[log(rename = "body", debug)]
    #[cfg_attr(all(), log(skip))]
    request: String,
    #[log(display)]
    #[cfg_attr(all(), log(redact))]
    token: String,
}

#[derive(LogValue)]
struct Zones(Vec<String>);

#[derive(LogEvent)]
struct Lists<'a, T> {
    #[log(max = 0)]
    slice: Option<&'a [u8]>,
    #[log(max = 3)]
    newtype: Zones,
    #[log(max = 3)]
    generic: T,
}

fn main() {
    Messages::Inherited.emit();
    logevent::emit!(Aligned { packed: false });
}
