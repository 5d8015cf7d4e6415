//! Options that are unknown, misplaced, repeated or malformed.

use logevent::{LogContext, LogEvent, LogValue};

#[derive(LogEvent)]
#[log(mesage = "drained", colour = "red")] //~ //~
struct Unknown {
    #[log(renam = "nodeName")] //~
    node: String,
    #[log(skip_if_empty)] //~
    zone: String,
    #[log("pods")] //~
    pods: u32,
}

#[derive(LogEvent)]
#[log(flatten)] //~
enum Misplaced {
    #[log(crate = "logevent")] //~
    Drained {
        #[log(logger)] //~
        controller: String,
        #[log(v = 2)] //~
        pods: u32,
        #[log(rename_all = "camelCase")] //~
        node_name: String,
    },
}

#[derive(LogContext)]
#[log(level = "debug")] //~
struct MisplacedOnContext {}

#[derive(LogValue)]
#[log(target = "zones")] //~
struct MisplacedOnObject {}

#[derive(LogValue)]
#[log(keep_empty)] //~
struct MisplacedOnNewtype(#[log(skip)] String); //~

#[derive(LogValue)]
#[log(message = "capacity")] //~
enum MisplacedOnEnum {
    #[log(redact)] //~
    Spot,
}

#[derive(LogEvent)]
#[log(level = "info", level = "warn")] //~
struct Repeated {
    #[log(display)]
    #[log(display)] //~
    node: String,
}

#[derive(LogEvent)]
enum BadValues {
    #[log(level = "warning")] //~
    Near,
    #[log(level = "INFO")] //~
    Upper,
    #[log(level = "fatal")] //~
    Far,
    #[log(level = debug)] //~
    Unquoted,
    #[log(level)] //~
    Missing,
    #[log(v = "2")] //~
    Quoted,
    #[log(v = 256)] //~
    Large,
    #[log(v = -1)] //~
    Negative,
    #[log(rename_all = "kebab_case")] //~
    Case,
    #[log(target = "")] //~
    Target,
    #[log(target = "audit log")] //~
    SpacedTarget,
    #[log(message = concat!("a", "b"))] //~
    Computed,
}

#[derive(LogEvent)]
#[log(crate = "not a path")] //~
#[log(level = "warn" message = "drained")] //~
struct Malformed {
    #[log] //~
    node: String,
    #[log(skip = true)] //~
    zone: String,
    #[log(with = "str::len")] //~
    reason: String,
    #[log(max = -1)] //~
    pods: Vec<String>,
    #[log(rename("id"))] //~
    fleet: String,
}

#[derive(LogEvent)]
enum Placeholders {
    #[log(message = "drained {}")] //~
    Positional,
    #[log(message = "drained {node}")] //~
    Named { node: String },
    #[log(message = "drained %s")] //~
    Text,
    #[log(message = "drained %v")] //~
    Value,
    #[log(message = "drained %d pods")] //~
    Number,
}

fn main() {}
