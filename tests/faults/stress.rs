//! Many threads, contexts and filter changes, with every line accounted for.

use crate::process::{Way, each_way};
use crate::*;
use logevent_tests::Shared;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

const THREADS: u64 = 8;
const EACH: u64 = 4_000;
const FLUSHED: u64 = 80;

#[derive(LogContext)]
struct Worker {
    worker: u64,
    batch: u64,
}

#[derive(LogEvent)]
struct Step {
    thread: u64,
    n: u64,
    #[log(level = "debug")]
    detail: &'static str,
}

/// Tears every 37th write.
fn flaky(mut out: Shared) -> impl Write + Send {
    let mut writes = 0;
    write_with(move |bytes| {
        writes += 1;
        match writes % 37 {
            // A byte short of the first line's closing brace.
            35 => out.write(&bytes[..bytes.len().min(20)]),
            36 => Err(io::ErrorKind::StorageFull.into()),
            _ => out.write(bytes),
        }
    })
}

fn work(thread: u64) {
    for batch in 0..EACH / 10 {
        let _entered = Worker { worker: thread, batch }.span().entered();
        for n in batch * 10..batch * 10 + 10 {
            match n % 3 {
                0 => Step { thread, n, detail: "fine" }.emit(),
                1 => tracing::info!(thread, n, "step"),
                _ => tracing::debug_span!("sometimes", n).in_scope(|| tracing::warn!(thread, n)),
            }
        }
    }
}

fn stress(way: Way, builder: Builder) {
    let out = Shared::default();
    let guard = way.init_alone(builder.writer(flaky(out.clone())));
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let workers: Vec<_> =
            (0..THREADS).map(|thread| scope.spawn(move || work(thread))).collect();
        scope.spawn(|| {
            // Each of these admits every event, so that the number emitted is known.
            let filters = ["debug", "info", "warn,faults=v=3", "trace,other=off"];
            for filter in filters.iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed)) {
                guard.set_filter(filter).unwrap();
                thread::sleep(std::time::Duration::from_micros(200));
            }
        });
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        is_done.store(true, Ordering::Relaxed);
    });
    // The workers can finish before a starved writer has had a turn to fail. These are a write each.
    for n in 0..FLUSHED {
        let _entered = Worker { worker: THREADS, batch: n / 10 }.span().entered();
        Step { thread: THREADS, n, detail: "fine" }.emit();
        guard.flush().unwrap();
    }
    // A warning that the writer failed on is tried again at the next flush.
    (0..3).for_each(|_| guard.flush().unwrap());

    let ([written, dropped, failed], text) = (counts(&guard), out.text());
    assert_eq!(written + dropped + failed, THREADS * EACH + FLUSHED, "{:?}", guard.stats());
    assert!(failed > 0);
    let whole: String = text.split_inclusive('\n').filter(|line| line.len() > 21).collect();
    assert_eq!(numbers(&whole, "dropped").iter().sum::<u64>(), dropped);

    let (mut next, mut seen) = ([0; THREADS as usize + 1], 0);
    for line in json_lines(&whole).iter().filter(|line| line.get("dropped").is_none()) {
        let [thread, n, worker, batch] =
            ["thread", "n", "worker", "batch"].map(|key| line[key].as_u64().unwrap());
        assert_eq!((worker, batch), (thread, n / 10), "another's context in {line}");
        assert!(n >= next[thread as usize], "out of order: {line}");
        (next[thread as usize], seen) = (n + 1, seen + 1);
    }
    assert_eq!(seen, written);
}

#[test]
fn every_line_is_written_dropped_or_failed() {
    each_way(|way| stress(way, way.builder().buffer_bytes(4096)));
}

#[test]
fn so_it_is_when_a_full_buffer_drops() {
    each_way(|way| stress(way, json().buffered(Overflow::Drop).buffer_bytes(512)));
}
