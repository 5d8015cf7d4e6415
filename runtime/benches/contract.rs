//! How the time to compare two contracts grows, when all their events share one message.

use logevent::Catalog;
use serde_json::{Value, json};
use std::hint::black_box;
use std::time::Instant;

fn text(events: usize, module: &str, keys: usize) -> String {
    let event = |n: usize| {
        let field = |at| {
            let key = format!("key{}", (n + at) % 97);
            json!({ "key": key, "type": "string", "present": "always" })
        };
        let (path, fields) =
            (format!("{module}::Event{n}"), Value::from_iter((0..keys).map(field)));
        json!({ "path": path, "message": "synced", "level": "info", "fields": fields })
    };
    let events = Value::from_iter((0..events).map(event));
    json!({ "format_version": 1, "events": events, "contexts": [] }).to_string()
}

/// The least of five runs, in milliseconds.
fn time<R>(run: impl Fn() -> R) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(run());
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..5).map(once).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), logevent::catalog::Error> {
    println!(
        "| Every event | Events | Reading one file | Comparing | Ratio |\n|---|--:|--:|--:|--:|"
    );
    for (name, module, keys) in [
        ("is unchanged", "app", 5),
        ("gains a key", "app", 6),
        ("moves", "app::moved", 5),
        ("moves and gains a key", "app::moved", 6),
    ] {
        for events in [1_000, 10_000] {
            let (old, new) = (text(events, "app", 5), text(events, module, keys));
            let reading = time(|| Catalog::from_json(&new));
            let (old, new) = (Catalog::from_json(&old)?, Catalog::from_json(&new)?);
            let comparing = time(|| new.changes_since(&old));
            let ratio = comparing / reading;
            println!("| {name} | {events} | {reading:.0} ms | {comparing:.0} ms | {ratio:.1} |");
        }
    }
    Ok(())
}
