//! Threads that hold a lock while they log.

use crate::process::{Way, each_way};
use crate::*;
use logevent_tests::Shared;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

const LINES: u64 = 300;

/// One thread logs while it holds a lock, again and again, and another just logs.
fn race<L>(way: Way, builder: Builder, lock: impl Fn() -> L) {
    let guard = way.init(builder.buffer_bytes(512));
    thread::scope(|scope| {
        scope.spawn(|| (0..LINES).for_each(|other| tracing::info!(other)));
        for n in (0..LINES).step_by(30) {
            let _held = lock();
            thread::sleep(Duration::from_millis(2));
            ticks(n..n + 30);
        }
    });
    guard.flush().unwrap();
    assert_eq!(counts(&guard), [2 * LINES, 0, 0]);
}

#[track_caller]
fn assert_all_in_order(text: &str) {
    let all: Vec<_> = (0..LINES).collect();
    assert_eq!([numbers(text, "n"), numbers(text, "other")], [&all[..]; 2]);
}

#[test]
fn standard_errors() {
    for done in each_way(|way| race(way, way.builder(), || io::stderr().lock())) {
        assert_all_in_order(&done.stderr);
    }
}

#[test]
fn standard_outputs() {
    let builder = |way: Way| way.builder().writer(io::stdout());
    for done in each_way(|way| race(way, builder(way), || io::stdout().lock())) {
        assert_all_in_order(&done.stdout);
    }
}

#[test]
fn standard_errors_behind_a_users_writer() {
    let builder = |way: Way| way.builder().writer(Box::new(io::stderr()) as Box<dyn Write + Send>);
    for done in each_way(|way| race(way, builder(way), || io::stderr().lock())) {
        assert_all_in_order(&done.stderr);
    }
}

#[cfg(unix)]
#[test]
fn two_threads_each_with_one_of_the_streams() {
    let finished = each_way(|way| {
        let _guard = way.init(way.builder().output_paths(["stdout", "stderr"]).buffer_bytes(512));
        let both_hold = Barrier::new(2);
        thread::scope(|scope| {
            scope.spawn(|| {
                let _held = (io::stdout().lock(), both_hold.wait());
                (0..LINES).for_each(|other| tracing::info!(other));
            });
            let _held = (io::stderr().lock(), both_hold.wait());
            ticks(0..LINES);
        });
    });
    for done in finished {
        assert_all_in_order(&done.stderr);
        assert_eq!(done.stdout, done.stderr, "{:?}", done.way);
    }
}

#[test]
fn a_lock_that_the_writer_is_waiting_for() {
    each_way(|way| {
        let (gate, out) = (Arc::new(Mutex::new(())), Shared::default());
        let (their_gate, mut their_out) = (Arc::clone(&gate), out.clone());
        let (called, calls) = std::sync::mpsc::channel();
        let writer = write_with(move |bytes| {
            let _through = (called.send(()), their_gate.lock());
            their_out.write(bytes)
        });
        let guard = way.init(way.builder().writer(writer).buffer_bytes(512));
        let held = gate.lock();
        let first = thread::spawn(|| ticks(0..1));
        calls.recv().unwrap();
        ticks(1..LINES);
        drop(held);
        first.join().unwrap();
        if way.is_buffered {
            guard.flush().unwrap();
        }
        assert_eq!(numbers(&out.text(), "n"), (0..LINES).collect::<Vec<_>>());
    });
}

#[test]
fn a_line_never_lands_inside_another_threads_eprintln() {
    let finished = each_way(|way| {
        let _guard = way.init(way.builder());
        let slow = std::fmt::from_fn(|f| f.write_str("1").map(|()| thread::yield_now()));
        thread::scope(|scope| {
            scope.spawn(|| ticks(0..2000));
            (0..2000).for_each(|_| eprintln!("{{\"printed\":{slow}}}"));
        });
    });
    for done in finished {
        assert_eq!(json_lines(&done.stderr).len(), 4000);
    }
}

#[cfg(unix)]
#[test]
fn with_both_streams_a_line_and_a_println_never_land_in_each_other() {
    let finished = each_way(|way| {
        let _guard = way.init(way.builder().output_paths(["stdout", "stderr"]));
        // Each is longer than a pipe takes in one piece.
        let long = "x".repeat(20_000);
        thread::scope(|scope| {
            scope.spawn(|| (0..LINES).for_each(|n| tracing::info!(n, long)));
            (0..LINES).for_each(|other| println!("{{\"other\":{other},\"long\":\"{long}\"}}"));
        });
    });
    for done in finished {
        assert_all_in_order(&done.stdout);
    }
}
