//! Writers that fail, stall or panic.

use crate::process::each_way;
use crate::*;
use logevent_tests::{Shared, child, isolated};
use std::io::{BufWriter, ErrorKind};
use std::sync::mpsc;

/// A writer that answers from `script` until that runs out, and then takes everything.
fn scripted(out: &Shared, script: Vec<Result<usize, ErrorKind>>) -> impl Write + Send + use<> {
    let (mut out, mut script) = (out.clone(), script.into_iter());
    write_with(move |bytes| out.write(&bytes[..script.next().unwrap_or(Ok(bytes.len()))?]))
}

#[test]
fn each_line_is_one_write() {
    let (send, writes) = mpsc::channel();
    let writer = write_with(move |bytes| {
        send.send(String::from_utf8(bytes.to_vec()).unwrap()).unwrap();
        Ok(bytes.len())
    });
    run(json().writer(writer), |_| ticks(0..1000));
    let writes: Vec<_> = writes.try_iter().map(|line| numbers(&line, "n")).collect();
    assert_eq!(writes, (0..1000).map(|n| [n]).collect::<Vec<_>>(), "nothing is sampled");
}

#[test]
fn interrupted_refused_and_short_writes_are_completed() {
    use ErrorKind::{Interrupted, WouldBlock};

    each_way(|way| {
        let out = Shared::default();
        let script = vec![Err(Interrupted), Ok(1), Err(WouldBlock), Ok(7), Err(Interrupted), Ok(2)];
        let logger = way.run(way.builder().writer(scripted(&out, script)), |_| ticks(0..3));
        assert_eq!((numbers(&out.text(), "n"), counts(&logger)), (vec![0, 1, 2], [3, 0, 0]));
    });
}

#[test]
fn after_a_torn_line_the_next_starts_on_its_own() {
    each_way(|way| {
        let out = Shared::default();
        let script = vec![Ok(9), Err(ErrorKind::StorageFull), Err(ErrorKind::StorageFull)];
        let logger = way.run(way.builder().writer(scripted(&out, script)), |_| ticks(0..4));
        let text = out.text();
        let whole = text.strip_prefix("{\"level\":\n").unwrap_or_else(|| panic!("{text}"));
        assert_eq!((numbers(whole, "n"), counts(&logger)), (vec![2, 3], [2, 0, 2]));
    });
}

#[test]
fn a_line_that_was_refused_whole_leaves_no_blank_line() {
    each_way(|way| {
        let (out, refusals) = (Shared::default(), vec![Ok(0), Err(ErrorKind::BrokenPipe)]);
        let logger = way.run(way.builder().writer(scripted(&out, refusals)), |_| ticks(0..3));
        assert_eq!((numbers(&out.text(), "n"), counts(&logger)), (vec![2], [1, 0, 2]));
    });
}

#[test]
fn a_writer_that_never_takes_a_byte_costs_one_wait() {
    for kind in [ErrorKind::WouldBlock, ErrorKind::Interrupted] {
        // At a second a line, this would take more than a day.
        let logger =
            run(json().writer(write_with(move |_| Err(kind.into()))), |_| ticks(0..100_000));
        assert_eq!(counts(&logger), [0, 0, 100_000]);
    }
}

#[test]
fn a_writer_that_claims_more_than_it_was_given_does_no_harm() {
    each_way(|way| {
        let logger = way.run(way.builder().writer(write_with(|_| Ok(usize::MAX))), |_| ticks(0..3));
        assert_eq!(counts(&logger), [3, 0, 0]);
    });
}

#[test]
fn a_pipe_with_no_reader_is_counted() {
    each_way(|way| {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let logger = way.run(way.builder().writer(writer), |_| ticks(0..5000));
        assert_eq!(counts(&logger), [0, 0, 5000]);
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_counted_and_other_outputs_still_get_the_lines() {
    for done in each_way(|way| {
        let logger = way.run(way.builder().output_paths(["/dev/full", "stderr"]), |_| ticks(0..50));
        assert_eq!(counts(&logger), [0, 0, 50]);
    }) {
        assert_eq!(numbers(&done.stderr, "n"), Vec::from_iter(0..50));
    }
}

#[cfg(unix)]
#[test]
fn a_socket_that_would_block_gets_every_line() {
    for builder in both_sinks() {
        let (writer, reader) = std::os::unix::net::UnixStream::pair().unwrap();
        writer.set_nonblocking(true).unwrap();
        let (full, is_full) = mpsc::channel();
        let reading =
            std::thread::spawn(move || is_full.recv().map(|()| io::read_to_string(reader)));
        let writer =
            write_with(move |bytes| (&writer).write(bytes).inspect_err(|_| _ = full.send(())));
        assert_eq!(counts(&run(builder.writer(writer), |_| ticks(0..20_000))), [20_000, 0, 0]);
        let text = reading.join().unwrap().expect("the socket never filled").unwrap();
        assert_eq!(numbers(&text, "n"), (0..20_000).collect::<Vec<_>>());
    }
}

#[test]
fn a_closed_standard_error_is_counted() {
    let mut command = child(|| {
        let guard = json().init().unwrap();
        while guard.stats().write_errors == 0 {
            ticks(0..1);
        }
        let before = guard.stats();
        std::thread::spawn(|| panic!("nobody hears this")).join().unwrap_err();
        ticks(0..3);
        assert_eq!(counts(&guard), [before.written, 0, before.write_errors + 4]);
    });
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    assert!(command.stderr(writer).output().unwrap().status.success());
}

fn panics_once(mut out: Shared) -> impl Write + Send {
    let mut is_first = true;
    write_with(move |bytes| {
        assert!(!std::mem::take(&mut is_first), "the writer broke");
        out.write(bytes)
    })
}

#[test]
fn a_writer_that_panics_does_not_end_logging() {
    for builder in both_sinks() {
        let out = Shared::default();
        let logger = run(builder.writer(panics_once(out.clone())), |_| ticks(0..3));
        assert_eq!((numbers(&out.text(), "n"), counts(&logger)), (vec![1, 2], [2, 0, 1]));
    }
}

#[test]
fn under_the_panic_hook_a_writers_panic_is_a_record() {
    each_way(|way| {
        let out = Shared::default();
        way.run(way.builder().writer(panics_once(out.clone())), |logger| {
            ticks(0..1);
            logger.flush().unwrap();
            ticks(1..2);
        });
        assert_eq!(messages(&out.text()), ["panicked", "tick"]);
    });
}

#[test]
fn a_writer_that_always_panics_never_aborts_a_panicking_thread() {
    each_way(|way| {
        let guard = way.init(way.builder().writer(write_with(|_| panic!("always"))));
        std::thread::spawn(|| panic!("the program's own")).join().unwrap_err();
        ticks(0..1);
        guard.flush().unwrap();
        assert!(guard.stats().write_errors >= 2);
    });
}

#[test]
fn flush_reaches_a_writers_own_buffer() {
    each_way(|way| {
        let out = Shared::default();
        way.run(way.builder().writer(BufWriter::new(out.clone())), |logger| {
            ticks(0..2);
            assert_eq!(out.text(), "");
            logger.flush().unwrap();
            assert_eq!(numbers(&out.text(), "n"), [0, 1]);
        });
    });
}

#[test]
fn the_guard_flushes_a_writers_own_buffer() {
    let stderr = isolated(|| {
        let _guard = json().writer(BufWriter::new(io::stderr())).init().unwrap();
        ticks(0..2);
    });
    assert_eq!(numbers(&stderr, "n"), [0, 1]);
}

#[test]
fn a_failed_flush_names_its_cause() {
    each_way(|way| {
        let writer = BufWriter::new(write_with(|_| Err(io::Error::other("disk on fire"))));
        way.run(way.builder().writer(writer), |logger| {
            ticks(0..1);
            assert_eq!(
                logger.flush().unwrap_err().to_string(),
                "cannot flush the log: disk on fire"
            );
        });
    });
}
