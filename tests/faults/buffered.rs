//! The buffered sink.

use crate::*;
use logevent_tests::{Shared, child, isolated};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

/// Longer than any machine takes to get round to a thread.
const EVENTUALLY: Duration = Duration::from_secs(60);

/// A writer that says when it is called, and then waits until the sender is dropped.
pub fn gated(out: &Shared) -> (impl Write + Send + use<>, Receiver<()>, Sender<()>) {
    let (mut out, (called, calls), (gate, opened)) =
        (out.clone(), mpsc::channel(), mpsc::channel());
    let writer = write_with(move |bytes| {
        _ = (called.send(()), opened.recv());
        out.write(bytes)
    });
    (writer, calls, gate)
}

#[test]
fn a_line_arrives_with_no_flush() {
    let (writer, calls, gate) = gated(&Shared::default());
    drop(gate);
    run(json().buffered(Overflow::Block).writer(writer), |_| {
        for n in 0..3 {
            Tick { n }.emit();
            calls.recv_timeout(EVENTUALLY).unwrap();
        }
    });
}

#[test]
fn lines_that_gather_go_in_one_write() {
    let out = Shared::default();
    let (writer, calls, gate) = gated(&out);
    run(json().buffered(Overflow::Block).writer(writer), |_| {
        ticks(0..1);
        calls.recv_timeout(EVENTUALLY).unwrap();
        ticks(1..200);
        drop(gate);
    });
    assert_eq!((calls.try_iter().count(), numbers(&out.text(), "n").len()), (1, 200));
}

#[test]
fn a_burst_under_drop_never_waits_and_one_warning_has_the_count() {
    let out = Shared::default();
    let (writer, calls, gate) = gated(&out);
    let builder = json().buffered(Overflow::Drop).buffer_bytes(1024).filter("error,faults=info");
    let logger = run(builder.writer(writer), |logger| {
        ticks(0..1);
        calls.recv_timeout(EVENTUALLY).unwrap();
        ticks(1..1000);
        drop(gate);
        logger.flush().unwrap();
        ticks(1000..1001);
    });
    let ([written, dropped, failed], text) = (counts(&logger), out.text());
    assert!(dropped > 900 && (written + dropped, failed) == (1001, 0), "{:?}", logger.stats());
    assert_eq!(numbers(&text, "n"), (0..written - 1).chain([1000]).collect::<Vec<_>>());
    assert_eq!(numbers(&text, "dropped"), [dropped]);
    let warning = &json_lines(&text)[written as usize - 1];
    assert_eq!([&warning["level"], &warning["message"]], ["WARN", "log lines were dropped"]);
}

#[test]
fn a_burst_under_block_waits_and_loses_nothing() {
    let mut out = Shared::default();
    let seen = out.clone();
    let slow = write_with(move |bytes| {
        assert!(bytes.len() <= 1024, "a batch outgrew the buffer");
        thread::sleep(Duration::from_millis(1));
        out.write(bytes)
    });
    let builder = json().buffered(Overflow::Block).buffer_bytes(1024).writer(slow);
    assert_eq!(counts(&run(builder, |_| ticks(0..1000))), [1000, 0, 0]);
    assert_eq!(numbers(&seen.text(), "n"), (0..1000).collect::<Vec<_>>());
}

#[test]
fn a_line_longer_than_the_buffer_still_arrives() {
    let out = Shared::default();
    let builder = json().buffered(Overflow::Block).buffer_bytes(1).writer(out.clone());
    run(builder, |_| ticks(0..20));
    assert_eq!(numbers(&out.text(), "n"), (0..20).collect::<Vec<_>>());
}

#[test]
fn a_buffer_that_cannot_be_had_is_an_error() {
    for bytes in [0, usize::MAX] {
        let error = json().buffered(Overflow::Block).buffer_bytes(bytes).build().unwrap_err();
        assert!(error.to_string().contains("buffer"), "{error}");
    }
}

#[test]
fn callers_allocate_nothing() {
    let builder = json().buffered(Overflow::Block).buffer_bytes(4096).writer(io::sink());
    run(builder, |_| {
        ticks(0..1);
        assert_eq!(allocation_counter::measure(|| ticks(0..10_000)).count_total, 0);
    });
}

#[test]
fn returning_from_main_loses_nothing_even_after_the_guard() {
    let stderr = isolated(|| {
        let guard = json().buffered(Overflow::Block).init().unwrap();
        ticks(0..5000);
        drop(guard);
        ticks(5000..5002);
    });
    assert_eq!(numbers(&stderr, "n"), (0..5002).collect::<Vec<_>>());
}

#[test]
fn a_panic_drains_the_buffer_even_if_nothing_unwinds() {
    struct Exit;

    impl Drop for Exit {
        fn drop(&mut self) {
            std::process::exit(101);
        }
    }

    let mut command = child(|| {
        let (_guard, _exit_first) = (json().buffered(Overflow::Drop).init().unwrap(), Exit);
        ticks(0..500);
        panic!("the end");
    });
    let stderr = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert_eq!(numbers(&stderr, "n").len(), 500);
    assert_eq!(messages(&stderr).last().unwrap(), "panicked");
}

#[test]
fn dropping_the_last_clone_drains_and_ends_the_thread() {
    let (send, lines) = mpsc::channel();
    let writer =
        write_with(move |bytes| send.send(bytes.to_vec()).map_or(Ok(0), |()| Ok(bytes.len())));
    let logger = json().buffered(Overflow::Block).writer(writer).build().unwrap();
    tracing::dispatcher::with_default(&dispatch(&logger), || ticks(0..10));
    drop(logger);
    // This ends only when the thread has dropped the writer.
    let text = String::from_utf8(lines.iter().flatten().collect()).unwrap();
    assert_eq!(numbers(&text, "n").len(), 10);
}

#[test]
fn shutdown_gives_up_on_a_writer_that_hangs_and_says_what_is_left() {
    let stderr = isolated(|| {
        let (writer, _calls, _gate) = gated(&Shared::default());
        let guard = json().buffered(Overflow::Block).writer(writer).init().unwrap();
        ticks(0..700);
        let logger = Logger::clone(&guard);
        let flushing = thread::spawn(move || logger.flush().unwrap_err().to_string());
        drop(guard);
        assert_eq!(flushing.join().unwrap(), format!("cannot flush the log: {LEFT}"));
        ticks(0..100);
    });
    assert_eq!(stderr, format!("logevent: {LEFT}\n").repeat(2));
}

const LEFT: &str = "the writer made no progress for 5s; 700 lines left unwritten";
