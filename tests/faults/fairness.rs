//! Whoever waits for the writer gets a turn beside busy threads. Waits are counted in writes.

use crate::process::each_way;
use crate::*;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

/// The most lines that busy threads got out during a call of `wait`.
fn most_overtaking(logger: &Logger, wait: impl Fn()) -> u64 {
    let is_over = AtomicBool::new(false);
    let busy = || {
        while !is_over.load(Relaxed) {
            tracing::info!(pad = "x".repeat(4000));
        }
    };
    let overtaking = |_| {
        thread::sleep(Duration::from_millis(20));
        let before = logger.stats().written;
        wait();
        logger.stats().written - before
    };
    thread::scope(|scope| {
        (0..3).for_each(|_| _ = scope.spawn(busy));
        let most = (0..10).map(overtaking).max().unwrap();
        is_over.store(true, Relaxed);
        most
    })
}

/// Far more than a few rounds of three threads, since a loaded machine may leave the waiter asleep.
const PROMPT: u64 = 200;

#[test]
fn at_a_users_writer() {
    each_way(|way| {
        let slow = write_with(|bytes| {
            thread::sleep(Duration::from_millis(3));
            Ok(bytes.len())
        });
        let guard = way.init(way.builder().writer(slow).buffer_bytes(10_000));
        let longer_than_the_buffer = "x".repeat(20_000);
        assert!(most_overtaking(&guard, || ticks(0..1)) < PROMPT);
        assert!(most_overtaking(&guard, || tracing::info!(longer_than_the_buffer)) < PROMPT);
        assert!(most_overtaking(&guard, || guard.flush().unwrap()) < PROMPT);
        let crash = || _ = std::panic::catch_unwind(|| panic!("here"));
        assert!(most_overtaking(&guard, crash) < PROMPT);
    });
}

#[test]
fn at_a_standard_stream() {
    let mut command = logevent_tests::child(|| {
        let guard = json().from_env().buffer_bytes(10_000).init().unwrap();
        assert!(most_overtaking(&guard, || ticks(0..1)) < PROMPT);
        assert!(most_overtaking(&guard, || guard.flush().unwrap()) < PROMPT);
    });
    for buffered in ["off", "block"] {
        command.env("LOG_BUFFERED", buffered).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let lines = BufReader::new(process.stderr.take().unwrap()).lines();
        let last = lines.inspect(|_| thread::sleep(Duration::from_millis(3))).last();
        assert!(process.wait().unwrap().success(), "{buffered}: {last:?}");
    }
}
