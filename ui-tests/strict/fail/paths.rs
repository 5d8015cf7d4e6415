use telemetry::LogEvent;

#[derive(LogEvent)]
#[log(crate = "telemetri")] //~
struct Misspelled {
    pods: u32,
}

#[derive(LogEvent)] //~
struct NotTold {
    pods: u32,
}

fn main() {
    Misspelled { pods: 1 }.emit();
    NotTold { pods: 1 }.emit();
}
