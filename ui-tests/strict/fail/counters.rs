use telemetry::{KRef, LogEvent, LogValue};

#[derive(LogValue)]
#[log(crate = "telemetry")]
struct Offering {
    spot: bool,
}

#[derive(LogValue)]
#[log(crate = "telemetry")]
struct Token(#[log(redact)] String);

#[derive(LogValue)]
#[log(crate = "telemetry")]
struct Zones(Vec<String>);

#[derive(LogEvent)]
#[log(crate = "telemetry", counter = "launches_total")]
struct BadTypes<'a> {
    #[log(label)] //~
    offering: Option<&'a Offering>,
    #[log(label)] //~
    token: Token,
    #[log(label)] //~
    zones: Zones,
    #[log(label)] //~
    node: KRef<'a>,
}

#[derive(LogEvent)]
#[log(crate = "telemetry", counter = "launches_total")]
struct BadOptions {
    #[log(label)]
    #[log(redact)] //~
    token: String,
    #[log(label, flatten)] //~
    offering: Offering,
    #[log(label, rename = "2nd zone")] //~
    zone: u8,
    #[log(label)]
    node_pool: u8,
    #[log(label, rename = "node-pool")] //~
    pool: u8,
}

fn main() {}
