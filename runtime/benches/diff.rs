//! Shows that a diff's time and memory are about linear in the size of the objects.

use logevent::{Diff, Format, LogEvent, Logger};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const ROUNDS: usize = 30;

#[derive(LogEvent)]
struct Changed<'a> {
    diff: Diff<'a, Value>,
}

fn item(n: usize, generation: usize) -> Value {
    json!({
        "name": format!("node-{n:06}"),
        "generation": generation,
        "labels": {"topology.kubernetes.io/zone": "eu-west-1b"},
        "conditions": [{"type": "Ready", "status": "True"}, {"type": "Synced", "status": "True"}],
    })
}

/// An object of `size` bytes as JSON, and a copy in reverse order with `is_changed` items changed.
fn pair(size: usize, is_changed: fn(usize) -> bool) -> [Value; 2] {
    let items = 0..size / (item(0, 0).to_string().len() + 1);
    let old: Value = items.clone().map(|n| item(n, 0)).collect();
    let new: Value = items.rev().map(|n| item(n, is_changed(n).into())).collect();
    [old, new].map(|items| json!({"items": items}))
}

fn time([old, new]: &[Value; 2], repeats: u32) -> Duration {
    let start = Instant::now();
    (0..repeats).for_each(|_| Changed { diff: Diff::new(old, new) }.emit());
    start.elapsed() / repeats
}

fn report(case: &str, is_changed: fn(usize) -> bool) {
    let (small_pair, large_pair) = (pair(150_000, is_changed), pair(1_500_000, is_changed));
    let (mut small, mut large) = (Duration::MAX, Duration::MAX);
    for _ in 0..ROUNDS {
        // Both samples cover the same bytes, so that a busy machine slows them alike.
        small = small.min(time(&small_pair, 10));
        large = large.min(time(&large_pair, 1));
    }
    println!("{case:<20}{small:>10.1?}{large:>10.1?}{:>8.1}", large.div_duration_f64(small));
}

/// The most memory that one event takes, over the size of its two objects as JSON.
fn report_memory(case: &str, pair: impl Fn(usize) -> [Value; 2]) {
    let [small, large] = [1_500_000, 15_000_000].map(|size| {
        let pair = pair(size);
        let peak = allocation_counter::measure(|| _ = time(&pair, 1)).bytes_max;
        peak as f64 / pair.iter().map(|side| side.to_string().len()).sum::<usize>() as f64
    });
    println!("{case:<20}{small:>10.1}{large:>10.1}");
}

fn main() -> Result<(), logevent::Error> {
    let _guard = Logger::builder(Format::json()).writer(std::io::sink()).init()?;
    println!("{:<20}{:>10}{:>10}{:>8}", "", "150 KB", "1.5 MB", "ratio");
    report("one item changed", |n| n == 0);
    report("every item changed", |_| true);
    println!("{:<20}{:>10}{:>10}", "memory / JSON", "1.5 MB", "15 MB");
    report_memory("every item changed", |size| pair(size, |_| true));
    report_memory("every digit changed", |size| [1, 2].map(|digit| vec![digit; size / 2].into()));
    Ok(())
}
