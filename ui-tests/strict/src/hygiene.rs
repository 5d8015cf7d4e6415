//! No prelude, and every name that generated code might lean on means something else.

#![no_implicit_prelude]
#![expect(dead_code, non_camel_case_types, unused_macros, reason = "they exist to shadow")]

use ::core::primitive::{str as text, u32 as number};
use ::telemetry::{LogContext, LogEvent, LogValue};

mod core {}
mod std {}
mod telemetry {}
mod tracing {}

struct Option;
struct Some;
struct None;
struct Result;
struct Ok;
struct Err;
struct Level;
struct Value;
struct Shape;
struct Display;
struct Error;
struct Sized;
struct bool;
struct str;
struct usize;

macro_rules! shadow {
    ($($name:ident)*) => {$(
        macro_rules! $name {
            () => {};
        }
    )*};
}

shadow!(concat module_path file line stringify format_args panic assert matches);

#[derive(LogEvent)]
#[log(crate = "::telemetry")]
enum Locals<'a, T> {
    /// Two lines,
    /// to be joined.
    Plain { gate: number, out: number, read: number, values: number, field0: number },
    Prefixed {
        #[log(with = text::len)]
        __out: &'a text,
        #[log(display)]
        __field1: T,
        #[log(flatten)]
        __field0: Object<'a>,
        #[log(serde)]
        __read: number,
        #[log(max = 1)]
        __log: &'a [number],
        #[log(error)]
        __error: ::core::fmt::Error,
    },
}

#[derive(LogContext)]
#[log(crate = "::telemetry")]
struct Context {
    #[log(debug)]
    span: number,
}

#[derive(LogValue)]
#[log(crate = "::telemetry")]
struct Object<'a> {
    newtype: Newtype<'a>,
    names: Names,
}

#[derive(LogValue)]
#[log(crate = "::telemetry")]
struct Newtype<'a>(&'a text);

#[derive(LogValue)]
#[log(crate = "::telemetry")]
enum Names {
    Some,
    None,
}

impl Context {
    const fn event(self) -> Locals<'static, number> {
        Locals::Plain { gate: self.span, out: 0, read: 0, values: 0, field0: 0 }
    }
}

fn log(gate: number) {
    ::telemetry::emit!(Context { span: gate }.event());
}
