//! Keys that are repeated, a header's or unprintable.

use logevent::{LogContext, LogEvent, LogValue};
use std::io;

#[derive(LogEvent)]
#[log(rename_all = "camelCase")]
struct Repeated {
    fleet_id: String,
    #[log(rename = "fleetId")] //~
    fleet: String,
    r#type: String,
    type_: String, //~
}

#[derive(LogValue)]
struct RepeatedInObject {
    #[log(error)]
    cause: io::Error,
    error: String, //~
}

#[derive(LogEvent)]
struct Header {
    message: String, //~
    error: String,   //~
}

#[derive(LogContext)]
#[log(rename_all = "camelCase")]
struct HeaderInContext {
    level_: u8, //~
}

#[derive(LogEvent)]
struct Unprintable {
    #[log(rename = "")] //~
    empty: String,
    #[log(rename = "two\nlines")] //~
    newline: String,
    #[log(rename = "\u{1b}[31m")] //~
    escape: String,
}

#[derive(LogValue)]
struct Offering {
    zone: String,
    capacity: String,
}

#[derive(LogValue)]
struct Node {
    name: String,
}

#[derive(LogEvent)]
struct RepeatedThroughFlatten {
    #[log(flatten)]
    offering: Offering, //~
    zone: String,
    #[log(flatten)]
    innocent: Node,
}

#[derive(LogContext)]
struct FlattenedTwice {
    #[log(flatten)]
    old: Offering,
    #[log(flatten)]
    new: Option<Offering>, //~
}

#[derive(LogValue)]
struct RepeatedInside {
    name: String,
    #[log(flatten)]
    node: Node, //~
}

#[derive(LogEvent)]
struct NotReportedAgain {
    #[log(flatten)]
    inside: RepeatedInside,
}

#[derive(LogValue)]
struct Condition {
    level: u8,
    time: u8,
    ts: u8,
    logger: u8,
    caller: u8,
    msg: u8,
    message: u8,
    v: u8,
    error: u8,
    err: u8,
    truncated: u8,
}

#[derive(LogEvent)]
struct HeaderThroughFlatten {
    #[log(flatten)]
    condition: Condition, //~
}

#[derive(LogValue)]
struct Failure {
    #[log(error)]
    cause: io::Error,
}

#[derive(LogEvent)]
struct TwoErrorsThroughFlatten {
    #[log(error)]
    cleanup: io::Error,
    #[log(flatten)]
    launch: Failure, //~
}

fn main() {}
