//! What an OpenTelemetry log record adds to a line, beside `opentelemetry-appender-tracing` as a
//! layer. Both give their records to a processor that drops them.

use logevent::{Format, LogContext, LogEvent, Logger};
use opentelemetry::InstrumentationScope;
use opentelemetry_appender_tracing::layer::OpenTelemetryTracingBridge;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::logs::{LogProcessor, SdkLogRecord, SdkLoggerProvider};
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};
use tracing_subscriber::prelude::*;

const CALLS: u32 = 2000;
const ROUNDS: usize = 200;
const SETUPS: [&str; 3] = ["line", "logevent", "appender"];

#[derive(LogContext)]
struct Reconcile {
    controller: &'static str,
    name: &'static str,
}

#[derive(LogEvent)]
struct NodeDrained {
    node: &'static str,
    zone: &'static str,
    pods: u32,
    forced: bool,
    took: Duration,
}

#[derive(Debug)]
struct Discard;

impl LogProcessor for Discard {
    fn emit(&self, record: &mut SdkLogRecord, _: &InstrumentationScope) {
        black_box(record);
    }

    fn force_flush(&self) -> OTelSdkResult {
        Ok(())
    }
}

/// Nanoseconds an event, in the best round.
fn best() -> f64 {
    let took = Duration::from_secs(90);
    let event = NodeDrained { node: "node-1", zone: "eu-west-1a", pods: 12, forced: true, took };
    let rounds = [(); ROUNDS].map(|()| {
        let start = Instant::now();
        (0..CALLS).for_each(|_| black_box(&event).emit());
        start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS)
    });
    rounds.into_iter().fold(f64::MAX, f64::min)
}

fn measure(setup: &str) -> Result<(), logevent::Error> {
    let provider = SdkLoggerProvider::builder().with_log_processor(Discard).build();
    let builder = Logger::builder(Format::json()).writer(std::io::sink());
    let _guard = match setup {
        "logevent" => builder.opentelemetry_logs_0_33(&provider).init()?,
        "appender" => builder.init_with(
            tracing_subscriber::registry().with(OpenTelemetryTracingBridge::new(&provider)),
        )?,
        _ => builder.init()?,
    };
    let (alone, context) = (best(), Reconcile { controller: "drain", name: "node-1" });
    println!("| {setup} | {alone:.0} | {:.0} |", context.span().in_scope(best));
    Ok(())
}

/// Each set-up has a process of its own, since there is one global subscriber.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    if let Some(setup) = std::env::args().find(|it| SETUPS.contains(&it.as_str())) {
        return Ok(measure(&setup)?);
    }
    println!("| Set-up | An event, ns | In a context |\n|---|--:|--:|");
    for setup in SETUPS {
        Command::new(std::env::current_exe()?).arg(setup).status()?;
    }
    Ok(())
}
