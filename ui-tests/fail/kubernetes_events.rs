use logevent::{LogContext, LogEvent, LogValue};

#[derive(LogEvent)]
struct NoReason {
    #[log(note)] //~
    advice: String,
    #[log(related)] //~
    by: String,
}

#[derive(LogEvent)]
struct Twice {
    #[log(reason)]
    first: String,
    #[log(reason)] //~
    second: String,
}

#[derive(LogEvent)]
struct Constant {
    #[log(reason = "Blocked")] //~
    why: String,
    #[log(note)]
    advice: String,
}

#[derive(LogEvent)]
#[log(reason = "Blocked")]
struct Conflicts {
    #[log(note, max = 2)] //~
    steps: Vec<String>,
    #[log(related, display)] //~
    by: String,
    #[log(reason, skip)] //~
    why: String,
}

#[derive(LogContext)]
struct Job {
    #[log(reason)] //~
    why: String,
}

#[derive(LogValue)]
struct Nested {
    #[log(note)] //~
    advice: String,
}

#[derive(LogEvent)]
#[log(reason = "Blocked")]
struct WithoutTheFeature {
    #[log(related)] //~
    by: String,
}

fn main() {}
