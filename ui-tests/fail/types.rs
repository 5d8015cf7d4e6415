//! Fields whose type lacks the trait that they are captured through.

use logevent::{LogContext, LogEvent, LogValue};
use std::collections::HashSet;

struct Opaque;

fn opaque(_: &u8) -> Opaque {
    Opaque
}

fn even(number: &u8) -> bool {
    number % 2 == 0
}

#[derive(LogValue, PartialEq, Eq, Hash)]
struct Zone(String);

#[derive(LogEvent)]
struct Unloggable {
    plain: Opaque,               //~
    nested: Option<Vec<Opaque>>, //~
    unordered: HashSet<Zone>,    //~
}

#[derive(LogContext)]
struct InContext<'a> {
    plain: &'a Opaque, //~
}

#[derive(LogValue)]
struct InObject {
    plain: Opaque, //~
}

#[derive(LogValue)]
struct InNewtype(Opaque); //~

#[derive(LogEvent)]
struct Captures {
    #[log(display)]
    shown: Opaque, //~
    #[log(debug)]
    debugged: Option<Opaque>, //~
    #[log(error)]
    cause: String, //~
    #[log(with = opaque)] //~
    converted: u8,
    #[log(with = even)] //~
    mismatched: String,
    #[log(with = missing)] //~
    unconverted: u8,
}

#[derive(LogEvent)]
struct NotAStruct {
    #[log(flatten)]
    zone: Zone, //~
}

#[derive(LogEvent)]
struct NotAList {
    #[log(max = 3)] //~
    zone: Option<String>,
    #[log(max = 3)]
    pods: Opaque, //~
}

#[derive(LogEvent)]
struct Misspelled {
    zone: Undefined, //~
}

#[derive(LogEvent)]
struct NoSerdeFeature {
    #[log(serde)] //~
    spec: String,
}

fn uses(a: Unloggable, b: Captures, c: NotAStruct, d: Misspelled, e: NoSerdeFeature) {
    a.emit();
    b.emit();
    c.emit();
    d.emit();
    e.emit();
}

fn main() {
    logevent::emit!(Opaque); //~
}
