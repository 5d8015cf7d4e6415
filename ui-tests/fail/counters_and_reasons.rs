use logevent::{LogContext, LogEvent};

#[derive(LogEvent)]
#[log(counter = "lookups_total")] //~
struct WithoutTheFeature;

#[derive(LogEvent)]
#[log(counter = "look-ups")] //~
struct BadName {
    #[log(label)]
    zone: u8,
}

#[derive(LogEvent)]
struct NoCounter {
    #[log(label)] //~
    zone: u8,
}

#[derive(LogEvent)]
#[log(reason = "no backend")] //~
struct BadReason;

#[derive(LogContext)]
#[log(counter = "jobs_total")] //~
struct Job {
    #[log(label)] //~
    zone: u8,
}

fn main() {}
