use logevent::__private::Level;
use logevent::{LogContext, LogEvent};

#[derive(LogEvent)]
#[log(level = "warn")]
struct Fixed {
    #[log(severity)] //~
    how: Level,
}

#[derive(LogEvent)]
struct Twice {
    #[log(severity)]
    first: Level,
    #[log(severity)] //~
    second: Level,
    #[log(severity, rename = "how")] //~
    third: Level,
    level: Level, //~
}

#[derive(LogEvent)]
struct Text {
    #[log(severity)]
    how: String, //~
}

#[derive(LogContext)]
struct Context {
    #[log(severity)] //~
    how: Level,
}

#[derive(LogEvent)]
struct Pulled {
    #[log(hex)]
    number: u32, //~
    #[log(hex, max = 2)] //~
    list: Vec<u8>,
    #[log(hex, debug)] //~
    both: Vec<u8>,
}

fn main() {}
