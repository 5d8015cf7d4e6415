//! Flushes that hang or fail, and the place of the warning about dropped lines.

use crate::process::each_way;
use crate::*;
use logevent::ErrorKind;
use logevent_tests::Shared;
use std::error::Error as _;
use std::io::{BufWriter, Read};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// A writer that keeps its lines until a flush, and calls `before` first.
struct Keeps<F> {
    lines: BufWriter<Shared>,
    before: F,
}

fn keeps<F: FnMut() -> io::Result<()>>(out: &Shared, before: F) -> Keeps<F> {
    Keeps { lines: BufWriter::new(out.clone()), before }
}

impl<F: FnMut() -> io::Result<()>> Write for Keeps<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lines.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        (self.before)().and_then(|()| self.lines.flush())
    }
}

fn io_kind(error: &logevent::Error) -> io::ErrorKind {
    assert_eq!(error.kind(), ErrorKind::Flush);
    error.source().unwrap().downcast_ref::<io::Error>().unwrap().kind()
}

#[test]
fn a_flush_that_hangs_is_given_up_and_logging_recovers_with_the_writer() {
    each_way(|way| {
        let (out, (gate, opened)) = (Shared::default(), mpsc::channel::<()>());
        let guard = way.init(way.builder().writer(keeps(&out, move || opened.recv().or(Ok(())))));
        let logger = Logger::clone(&guard);
        ticks(0..1);
        thread::scope(|scope| {
            scope.spawn(|| drop(guard));
            assert_eq!(io_kind(&logger.flush().unwrap_err()), io::ErrorKind::TimedOut);
        });
        // At five seconds a line, these would outlast the test.
        ticks(1..100);
        drop(gate);
        logger.flush().unwrap();
        ticks(100..101);
        assert_eq!(numbers(&out.text(), "n"), (0..101).collect::<Vec<_>>());
    });
}

#[test]
fn a_flush_outlasts_its_time_limit_while_the_writer_makes_progress() {
    each_way(|way| {
        let (mut out, started) = (Shared::default(), mpsc::channel());
        let seen = out.clone();
        // Seven seconds for the one line, or for the batches.
        let slow = write_with(move |bytes| {
            _ = started.0.send(());
            let taken = if way.is_buffered { bytes.len() } else { bytes.len().min(10_000) };
            thread::sleep(Duration::from_micros(20) * taken as u32);
            out.write(&bytes[..taken])
        });
        let guard = way.init(way.builder().writer(slow));
        let (lines, pad) = if way.is_buffered { (350, 1000) } else { (1, 350_000) };
        let logging = thread::spawn(move || {
            (0..lines).for_each(|n: u64| tracing::info!(n, pad = "x".repeat(pad)));
        });
        if way.is_buffered {
            logging.join().unwrap()
        } else {
            started.1.recv().unwrap()
        }
        guard.flush().unwrap();
        assert_eq!(numbers(&seen.text(), "n"), Vec::from_iter(0..lines));
    });
}

#[test]
fn a_clean_exit_loses_nothing_to_a_slow_reader() {
    let mut command = logevent_tests::child(|| {
        let _guard = json().buffered(Overflow::Block).init().unwrap();
        ticks(0..8000);
    });
    let command = command.stdout(Stdio::null()).stderr(Stdio::piped());
    let (mut process, mut log, mut piece) = (command.spawn().unwrap(), Vec::new(), [0; 4096]);
    while let len @ 1.. = process.stderr.as_mut().unwrap().read(&mut piece).unwrap() {
        log.extend(&piece[..len]);
        thread::sleep(Duration::from_micros(12) * len as u32);
    }
    assert!(process.wait().unwrap().success());
    assert_eq!(numbers(str::from_utf8(&log).unwrap(), "n"), Vec::from_iter(0..8000));
}

#[test]
fn a_flush_that_gives_up_counts_the_lines_of_callers_that_went_on() {
    let stderr = logevent_tests::isolated(|| {
        let (writer, calls, _gate) = buffered::gated(&Shared::default());
        let _guard = json().writer(writer).init().unwrap();
        thread::spawn(|| ticks(0..1));
        calls.recv().unwrap();
        ticks(1..12);
    });
    assert_eq!(stderr, "logevent: the writer made no progress for 5s; 12 lines left unwritten\n");
}

#[test]
fn the_guard_gives_up_on_a_standard_output_that_nobody_reads() {
    let (_never_read, pipe) = io::pipe().unwrap();
    let prepare =
        |command: &mut std::process::Command| _ = command.stdout(pipe.try_clone().unwrap());
    // The harness of each process must get its first words out before the pipe is full.
    process::each_way_with(prepare, |way| {
        thread::sleep(Duration::from_secs(3));
        let guard = way.init(way.builder().output_paths(["stdout"]));
        thread::spawn(|| tracing::info!(more_than_a_pipe_holds = "x".repeat(500_000)));
        while guard.flush().is_ok() {
            thread::yield_now();
        }
        drop(guard);
    });
}

#[test]
fn after_a_flush_fails_or_panics_later_lines_are_still_seen_through() {
    each_way(|way| {
        let (out, mut calls) = (Shared::default(), 0);
        let writer = keeps(&out, move || {
            calls += 1;
            match calls {
                1 => panic!("the first"),
                2 | 3 => Err(io::ErrorKind::StorageFull.into()),
                _ => Ok(()),
            }
        });
        let guard = way.init(way.builder().writer(writer).panic_hook(false));
        assert_eq!(io_kind(&guard.flush().unwrap_err()), io::ErrorKind::Other);
        assert_eq!(io_kind(&guard.flush().unwrap_err()), io::ErrorKind::StorageFull);
        drop(guard);
        ticks(0..2);
        assert_eq!(numbers(&out.text(), "n"), [0, 1]);
    });
}

#[test]
fn each_warning_stands_where_its_lines_are_missing() {
    each_way(|way| {
        let out = Shared::default();
        let (writer, calls, gate) = buffered::gated(&out);
        let guard = way.init(json().buffered(Overflow::Drop).buffer_bytes(4096).writer(writer));
        ticks(0..1);
        calls.recv().unwrap();
        // Some lines are longer than the room that is left, and those after them are not.
        let pad = |n| "x".repeat(if n % 3 == 2 || n == 21 { 4090 } else { 0 });
        (1..200_u64).for_each(|n| tracing::info!(n, pad = pad(n)));
        drop(gate);
        guard.flush().unwrap();

        let (lines, mut next) = (json_lines(&out.text()), 0);
        for line in &lines {
            assert_eq!(line["n"].as_u64().unwrap_or(next), next);
            next += line["dropped"].as_u64().unwrap_or(1);
        }
        assert_eq!((next, &lines[2]["dropped"], &lines[3]["n"]), (200, &1.into(), &3.into()));
    });
}
