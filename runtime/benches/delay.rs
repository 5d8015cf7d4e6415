//! How long a line waits in a buffered logger before it reaches the writer.

use logevent::{Format, LogEvent, Logger, Overflow, TimeLayout};
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, UNIX_EPOCH};

#[derive(LogEvent)]
struct Tick;

static LONGEST_NANOS: AtomicU64 = AtomicU64::new(0);

/// Reads the time of the first line of each batch, which has waited longest.
struct Stopwatch;

impl Write for Stopwatch {
    fn write(&mut self, batch: &[u8]) -> io::Result<usize> {
        let digits =
            batch.iter().skip_while(|c| !c.is_ascii_digit()).take_while(|c| c.is_ascii_digit());
        let logged = digits.fold(0, |nanos, digit| nanos * 10 + u64::from(digit - b'0'));
        let waited = (UNIX_EPOCH + Duration::from_nanos(logged)).elapsed().unwrap_or_default();
        LONGEST_NANOS.fetch_max(waited.as_nanos() as u64, Ordering::Relaxed);
        Ok(batch.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn main() -> Result<(), logevent::Error> {
    let format = Format::json().time_layout(TimeLayout::EpochNanos);
    let _guard = Logger::builder(format).buffered(Overflow::Block).writer(Stopwatch).init()?;
    for (load, pause) in [("a line in 200 ms", 200), ("a line in 1 ms", 1), ("flat out", 0)] {
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(2) {
            Tick.emit();
            std::thread::sleep(Duration::from_millis(pause));
        }
        std::thread::sleep(Duration::from_millis(200));
        let longest = Duration::from_nanos(LONGEST_NANOS.swap(0, Ordering::Relaxed));
        println!("{load:<18} longest wait {longest:.1?}");
    }
    Ok(())
}
