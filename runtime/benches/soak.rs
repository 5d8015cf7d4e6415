//! Ten million events, each in a new context: memory should stay flat and time should stay linear.

use logevent::{Format, KRef, LogContext, LogEvent, Logger, Overflow};
use std::fmt::Write;
use std::time::Instant;

#[derive(LogContext)]
struct Reconcile<'a> {
    pod: KRef<'a>,
    id: u64,
}

#[derive(LogEvent)]
struct Reconciled<'a> {
    changed: &'a [&'a str],
}

/// Linux only.
fn resident() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.trim().to_owned())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let builder = Logger::builder(Format::json()).buffered(Overflow::Block);
    let guard = builder.writer(std::io::sink()).init()?;
    let (start, mut name) = (Instant::now(), String::new());
    for id in 1..=10_000_000 {
        name.clear();
        write!(name, "web-{id}")?;
        let _entered = Reconcile { pod: KRef::namespaced("shop", &name), id }.span().entered();
        Reconciled { changed: &["spec", "status"] }.emit();
        if id % 1_000_000 == 0 {
            guard.flush()?;
            let (written, memory) = (guard.stats().written, resident().unwrap_or_default());
            println!("{written:>8} lines  {:>5.2} s  {memory}", start.elapsed().as_secs_f64());
        }
    }
    Ok(())
}
