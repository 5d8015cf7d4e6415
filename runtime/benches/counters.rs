//! What a metric adds to an event, beside the `metrics` crate's own macros, under Prometheus's
//! exporter. Each figure is the best of many short rounds.

use logevent::{Format, LogEvent, Logger};
use metrics::{counter, gauge, histogram};
use metrics_exporter_prometheus::PrometheusBuilder;
use std::hint::black_box;
use std::time::Instant;

const ZONES: [&str; 4] = ["eu-west-1a", "eu-west-1b", "eu-west-1c", "us-east-2a"];
const CALLS: usize = 2000;
const ROUNDS: usize = 500;

#[derive(LogEvent)]
struct Plain {
    zone: &'static str,
    code: u16,
}

#[derive(LogEvent)]
#[log(counter = "one_total", message = "plain")]
struct OneLabel {
    #[log(label)]
    zone: &'static str,
    code: u16,
}

#[derive(LogEvent)]
#[log(counter = "two_total", message = "plain")]
struct TwoLabels {
    #[log(label)]
    zone: &'static str,
    #[log(label)]
    code: u16,
}

#[derive(LogEvent)]
#[log(message = "plain")]
struct Histogram {
    #[log(label)]
    zone: &'static str,
    #[log(histogram = "codes")]
    code: u16,
}

#[derive(LogEvent)]
#[log(message = "plain")]
struct Gauge {
    #[log(label)]
    zone: &'static str,
    #[log(gauge = "last_code")]
    code: u16,
}

#[derive(LogEvent)]
#[log(message = "plain")]
struct GaugeWithNoLabel {
    zone: &'static str,
    #[log(gauge = "any_code")]
    code: u16,
}

type Case = fn(&'static str, u16);

/// Each metric as a part of the event, and then through the macro.
const CASES: [(&str, [Case; 2]); 5] = [
    (
        "counter, one label",
        [
            |zone, code| OneLabel { zone, code }.emit(),
            |zone, code| after(zone, code, || counter!("a_total", "zone" => zone).increment(1)),
        ],
    ),
    (
        "counter, two labels",
        [
            |zone, code| TwoLabels { zone, code }.emit(),
            |zone, code| {
                after(zone, code, || {
                    counter!("b_total", "zone" => zone, "code" => code.to_string()).increment(1)
                })
            },
        ],
    ),
    (
        "histogram, one label",
        [
            |zone, code| Histogram { zone, code }.emit(),
            |zone, code| after(zone, code, || histogram!("c", "zone" => zone).record(code)),
        ],
    ),
    (
        "gauge, one label",
        [
            |zone, code| Gauge { zone, code }.emit(),
            |zone, code| after(zone, code, || gauge!("d", "zone" => zone).set(code)),
        ],
    ),
    (
        "gauge, no label",
        [
            |zone, code| GaugeWithNoLabel { zone, code }.emit(),
            |zone, code| after(zone, code, || gauge!("e").set(code)),
        ],
    ),
];

/// Emits the plain event after `record`.
fn after(zone: &'static str, code: u16, record: impl FnOnce()) {
    record();
    Plain { zone, code }.emit();
}

/// Nanoseconds a call.
fn round(case: Case) -> f64 {
    let start = Instant::now();
    (0..CALLS).for_each(|n| black_box(case)(ZONES[n % ZONES.len()], 404));
    start.elapsed().as_secs_f64() * 1e9 / CALLS as f64
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let _guard = Logger::builder(Format::json()).writer(std::io::sink()).init()?;
    let exporter = PrometheusBuilder::new().install_recorder()?;
    println!("| Metric | From the event | The `metrics` crate's macro |\n|---|--:|--:|");
    for (name, [ours, theirs]) in CASES {
        let rounds = [(); ROUNDS].map(|()| {
            exporter.run_upkeep();
            [|zone, code| Plain { zone, code }.emit(), ours, theirs].map(round)
        });
        let best = |case: usize| rounds.iter().map(|it| it[case]).fold(f64::MAX, f64::min);
        println!("| {name} | {:.0} | {:.0} |", best(1) - best(0), best(2) - best(0));
    }
    Ok(())
}
