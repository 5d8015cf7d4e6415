//! What counting adds to an event, beside the `metrics` crate's own macro, under Prometheus's
//! exporter. Each figure is the best of many short rounds.

use logevent::{Format, LogEvent, Logger};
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

fn by_hand(zone: &'static str, code: u16) {
    metrics::counter!("by_hand_total", "zone" => zone).increment(1);
    Plain { zone, code }.emit();
}

/// Nanoseconds a call.
fn round(case: fn(&'static str, u16)) -> f64 {
    let start = Instant::now();
    (0..CALLS).for_each(|n| black_box(case)(ZONES[n % ZONES.len()], 404));
    start.elapsed().as_secs_f64() * 1e9 / CALLS as f64
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let logger = Logger::builder(Format::json()).writer(std::io::sink()).init()?;
    PrometheusBuilder::new().install_recorder()?;
    let cases: [fn(_, _); 4] = [
        |zone, code| Plain { zone, code }.emit(),
        |zone, code| OneLabel { zone, code }.emit(),
        |zone, code| TwoLabels { zone, code }.emit(),
        by_hand,
    ];
    println!("| The line is | Not counted | One label | Two labels | `counter!`, one label |");
    println!("|---|--:|--:|--:|--:|");
    for (fate, filter) in [("written", "info"), ("filtered out", "warn")] {
        logger.set_filter(filter)?;
        let rounds = [(); ROUNDS].map(|()| cases.map(round));
        let best = |case: usize| rounds.iter().map(|it| it[case]).fold(f64::MAX, f64::min);
        let [one, two, theirs] = [1, 2, 3].map(|case| best(case) - best(0));
        println!("| {fate} | {:.0} ns | +{one:.0} | +{two:.0} | +{theirs:.0} |", best(0));
    }
    Ok(())
}
