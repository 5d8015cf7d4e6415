//! Each sink against a writer that is slow, stalls, takes part of a write, fails and recovers.

use crate::*;
use logevent_tests::{Shared, seeded};
use proptest::prelude::*;
use std::io::ErrorKind;
use std::thread;
use std::time::Duration;

const THREADS: u64 = 3;
const LINES: u64 = 60;

#[derive(Clone, Copy, Debug)]
enum Step {
    Takes(usize),
    Sleeps(Duration),
    Fails(ErrorKind),
}

/// What a writer that loses nothing may do.
fn hiccup() -> impl Strategy<Value = Step> {
    prop_oneof![
        4 => Just(Step::Takes(usize::MAX)),
        4 => (1..300_usize).prop_map(Step::Takes),
        2 => (0..1000_u64).prop_map(|micros| Step::Sleeps(Duration::from_micros(micros))),
        1 => Just(Step::Fails(ErrorKind::Interrupted)),
        1 => Just(Step::Fails(ErrorKind::WouldBlock)),
    ]
}

fn fault() -> impl Strategy<Value = Step> {
    let failures = [Step::Takes(0), Step::Fails(ErrorKind::StorageFull)];
    prop_oneof![6 => hiccup(), 1 => prop::sample::select(failures.to_vec())]
}

/// Some steps, and now and then a stall long enough for callers to stop waiting.
fn script(step: impl Strategy<Value = Step>) -> impl Strategy<Value = Vec<Step>> {
    let stall = prop::option::weighted(0.12, 0..8_usize);
    (prop::collection::vec(step, 8..300), stall).prop_map(|(mut steps, stall)| {
        stall.inspect(|&at| steps[at] = Step::Sleeps(Duration::from_millis(1200)));
        steps
    })
}

fn writer(mut out: Shared, script: Vec<Step>) -> impl Write + Send {
    let mut script = script.into_iter();
    write_with(move |bytes| match script.next() {
        Some(Step::Takes(most)) => out.write(&bytes[..bytes.len().min(most)]),
        Some(Step::Fails(kind)) => Err(kind.into()),
        Some(Step::Sleeps(time)) => {
            thread::sleep(time);
            out.write(bytes)
        }
        None => out.write(bytes),
    })
}

/// Checks that each line is whole, once and in order, or is counted. Gives the counts.
fn check(overflow: Option<Overflow>, buffer_bytes: usize, script: Vec<Step>) -> [u64; 3] {
    let out = Shared::default();
    let builder = overflow.into_iter().fold(json(), Builder::buffered).buffer_bytes(buffer_bytes);
    let logger = builder.writer(writer(out.clone(), script)).build().unwrap();
    let pad = |n: u64| "x".repeat((n * n % 400) as usize + 1);
    let log = |thread: u64| {
        for n in 0..LINES {
            tracing::info!(thread, n, pad = pad(n));
            if n % 25 == thread {
                logger.flush().unwrap();
            }
        }
    };
    let dispatch = &dispatch(&logger);
    thread::scope(|scope| {
        for thread in 0..THREADS {
            scope.spawn(move || tracing::dispatcher::with_default(dispatch, || log(thread)));
        }
    });
    logger.flush().unwrap();

    let [written, dropped, failed] = counts(&logger);
    let (mut next, mut whole, text) = ([0; THREADS as usize], 0, out.text());
    for line in text.lines() {
        assert!(line.matches("\"level\"").count() <= 1, "two lines ran together: {line}");
        let Ok(line) = serde_json::from_str::<serde_json::Value>(line) else { continue };
        let (Some(thread), Some(n)) = (line["thread"].as_u64(), line["n"].as_u64()) else {
            continue;
        };
        assert!(n >= next[thread as usize] && line["pad"] == pad(n), "{line}");
        (next[thread as usize], whole) = (n + 1, whole + 1);
    }
    assert_eq!(written + dropped + failed, THREADS * LINES);
    // A line that failed on its newline alone gets one from the next.
    assert!((written..=written + failed).contains(&whole), "{whole}: {:?}", logger.stats());
    assert!(dropped == 0 || overflow == Some(Overflow::Drop));
    [written, dropped, failed]
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn each_line_is_whole_and_in_order_or_counted(
        overflow in prop::sample::select(vec![None, Some(Overflow::Block), Some(Overflow::Drop)]),
        buffer_bytes in 1..40_000_usize,
        script in script(fault()),
    ) {
        check(overflow, buffer_bytes, script);
    }

    #[test]
    fn a_writer_that_keeps_making_progress_loses_none(
        overflow in prop::sample::select(vec![None, Some(Overflow::Block)]),
        buffer_bytes in 1..40_000_usize,
        script in script(hiccup()),
    ) {
        prop_assert_eq!(check(overflow, buffer_bytes, script), [THREADS * LINES, 0, 0]);
    }
}
