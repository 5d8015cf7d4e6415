//! What an OpenTelemetry log record adds to a line, beside `opentelemetry-appender-tracing` as a
//! layer. Both give their records to a processor that drops them. The appender leaves the context
//! out unless it is asked for span attributes.

use logevent::{Format, LogContext, LogEvent, Logger};
use opentelemetry::InstrumentationScope;
use opentelemetry_appender_tracing::layer::{OpenTelemetryTracingBridge, TracingSpanAttributes};
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::logs::{LogProcessor, SdkLogRecord, SdkLoggerProvider};
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};
use tracing_subscriber::prelude::*;

const CALLS: u32 = 2000;
const ROUNDS: usize = 200;
const PROCESSES: usize = 9;
const SETUPS: [&str; 4] = ["line", "logevent", "appender", "appender with span attributes"];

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
    let appender = OpenTelemetryTracingBridge::builder(&provider);
    let registry = tracing_subscriber::registry();
    let _guard = match setup {
        "line" => builder.init()?,
        "logevent" => builder.opentelemetry_logs_0_33(&provider).init()?,
        "appender" => builder.init_with(registry.with(appender.build()))?,
        _ => {
            let appender = appender.with_tracing_span_attributes(TracingSpanAttributes::all());
            builder.init_with(registry.with(appender.build()))?
        }
    };
    let (alone, context) = (best(), Reconcile { controller: "drain", name: "node-1" });
    println!("{alone} {}", context.span().in_scope(best));
    Ok(())
}

/// Each set-up has a process of its own, since there is one global subscriber. They take turns.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    if let Some(setup) = std::env::args().find(|it| SETUPS.contains(&it.as_str())) {
        return Ok(measure(&setup)?);
    }
    let mut least = [[f64::MAX; 2]; SETUPS.len()];
    for _ in 0..PROCESSES {
        for (setup, least) in SETUPS.iter().zip(&mut least) {
            let output = Command::new(std::env::current_exe()?).arg(setup).output()?;
            let (alone, inside) =
                str::from_utf8(&output.stdout)?.trim().split_once(' ').ok_or(*setup)?;
            *least = [least[0].min(alone.parse()?), least[1].min(inside.parse()?)];
        }
    }
    println!("| Set-up | An event, ns | In a context |\n|---|--:|--:|");
    for (setup, [alone, inside]) in SETUPS.iter().zip(least) {
        println!("| {setup} | {alone:.0} | {inside:.0} |");
    }
    Ok(())
}
