use telemetry::{LogContext, LogEvent};

#[derive(LogEvent)]
#[log(crate = "telemetry")]
struct Drained {
    #[log(histogram = "nodes")]
    node: String, //~
    #[log(gauge = "pin", redact)] //~
    pin: u32,
    #[log(gauge = "code")]
    #[cfg_attr(all(), log(redact))] //~
    code: u32,
    #[log(gauge = "pods left")] //~
    left: u32,
    #[log(label)] //~
    le: u8,
}

#[derive(LogEvent)]
#[log(crate = "telemetry", counter = "pods")]
struct Twice {
    #[log(gauge = "pods")] //~
    pods: u32,
}

#[derive(LogContext)]
#[log(crate = "telemetry")]
struct Reconcile {
    #[log(gauge = "attempt")] //~
    attempt: u32,
}

fn main() {}
