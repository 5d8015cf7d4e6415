//! The panic hook neither aborts nor hangs, and no panic's message is lost.

use crate::process::{Way, each_way, each_way_with};
use crate::*;
use logevent::{Rewrite, TraceIds};
use logevent_tests::Shared;
use std::panic::catch_unwind;
use std::sync::{Arc, Barrier, Mutex};
use std::{fmt, thread};
use tracing::span::{Attributes, Id, Record};
use tracing_subscriber::{Layer, Registry, layer::Context};

fn crash() {
    catch_unwind(|| panic!("why I died")).unwrap_err();
}

/// The messages of the panics that have a record in `text`, which may have plain text too.
fn panics(text: &str) -> Vec<String> {
    let lines = text.lines().filter(|line| line.starts_with('{')).flat_map(json_lines);
    let records = lines.filter(|line| line["message"] == "panicked");
    records.map(|line| line["error"].as_str().unwrap().to_owned()).collect()
}

/// A layer that calls a closure with the name of each of its methods.
struct Calls<F>(F);

impl<F: Fn(&str) + 'static> Layer<Registry> for Calls<F> {
    fn on_event(&self, _: &tracing::Event<'_>, _: Context<'_, Registry>) {
        (self.0)("event");
    }

    fn on_new_span(&self, _: &Attributes<'_>, _: &Id, _: Context<'_, Registry>) {
        (self.0)("new_span");
    }

    fn on_record(&self, _: &Id, _: &Record<'_>, _: Context<'_, Registry>) {
        (self.0)("record");
    }

    fn on_enter(&self, _: &Id, _: Context<'_, Registry>) {
        (self.0)("enter");
    }
}

/// Panics each time, while it holds a lock that it takes each time.
fn breaks_under_a_lock() -> impl Fn() + Send + Sync {
    let lock = Mutex::new(());
    move || {
        let _held = lock.lock();
        panic!("why I died");
    }
}

#[test]
fn a_rule_that_always_panics_is_reported_and_hides_its_values() {
    let finished = each_way(|way| {
        let _guard = way.init(way.builder().rewrite("", |_| panic!("why I died")));
        tracing::info!(token = "s3cret");
    });
    for done in finished {
        assert!(done.stderr.contains("why I died"), "{:?}: {}", done.way, done.stderr);
        assert!(done.stderr.contains(r#""token":"[error: panicked]""#), "{}", done.stderr);
    }
}

#[test]
fn a_rule_that_panics_on_another_field_still_guards_the_message() {
    let finished = each_way(|way| {
        let _guard = way.init(way.builder().rewrite("", |field| match field.key() {
            "thread" => panic!("not this one"),
            _ => Rewrite::Replace(field.to_string().replace("died", "…")),
        }));
        crash();
    });
    for done in finished {
        assert_eq!(panics(&done.stderr), ["why I …"]);
        assert_eq!(json_lines(&done.stderr).len(), 1);
    }
}

#[test]
fn a_clock_and_a_source_of_ids_that_always_panic_are_records() {
    let finished = each_way(|way| {
        let _guard = way.init(way.builder().clock(|| panic!("clock")).trace_ids(|| panic!("ids")));
        Job { job: "a" }.span().in_scope(|| ticks(0..1));
    });
    for done in finished {
        assert_eq!(messages(&done.stderr), ["panicked", "panicked", "tick"]);
        assert_eq!(panics(&done.stderr), ["clock", "ids"]);
    }
}

/// If each waited for a second, this would count as a hang.
const MANY: u64 = 200;

#[test]
fn a_clock_that_keeps_panicking_under_a_lock_delays_once() {
    let finished = each_way(|way| {
        let (fault, out) = (breaks_under_a_lock(), Shared::default());
        let clock = move || (fault(), std::time::UNIX_EPOCH).1;
        let guard = way.init(way.builder().clock(clock).writer(out.clone()));
        ticks(0..MANY);
        guard.flush().unwrap();
        assert_eq!(numbers(&out.text(), "n").len() as u64, MANY);
    });
    for done in finished {
        assert_eq!(done.stderr.matches("why I died").count() as u64, MANY, "{:?}", done.way);
    }
}

#[test]
fn another_layers_panic_stays_one_that_can_be_caught() {
    for done in each_way(|way| {
        let fault = breaks_under_a_lock();
        let way = Way { is_layered: true, ..way };
        let _guard = way.init_beside(way.builder(), Calls(move |_: &str| fault()));
        (0..MANY).for_each(|_| _ = catch_unwind(|| ticks(0..1)).unwrap_err());
        catch_unwind(|| Job { job: "a" }.span()).unwrap_err();
    }) {
        assert_eq!(panics(&done.stderr), ["why I died"; MANY as usize + 1]);
    }
}

#[test]
fn a_panic_while_another_layer_has_the_span_locked_is_a_record_in_that_span() {
    for done in each_way(|way| {
        let _guard = way.init(way.builder());
        let span = tracing::info_span!("span", job = "a", late = tracing::field::Empty).entered();
        let bad = tracing::field::debug(fmt::from_fn(|_| panic!("why I died")));
        let recorded = catch_unwind(std::panic::AssertUnwindSafe(|| _ = span.record("late", bad)));
        assert_eq!(recorded.is_err(), way.is_layered);
        // The registry has poisoned the span.
        std::mem::forget(span);
    }) {
        assert_eq!(panics(&done.stderr), ["why I died"]);
        assert_eq!(json_lines(&done.stderr)[0]["job"], "a");
    }
}

#[test]
fn the_record_is_out_before_another_layer_hears_of_it() {
    for done in each_way(|way| {
        let way = Way { is_layered: true, ..way };
        let exits = Calls(|method: &str| {
            if method == "event" {
                std::process::exit(0);
            }
        });
        let _guard = way.init_beside(way.builder(), exits);
        crash();
        unreachable!("the layer was not told");
    }) {
        assert_eq!(panics(&done.stderr), ["why I died"]);
    }
}

#[test]
fn another_logger_gets_the_record_with_its_context_and_thread() {
    each_way(|way| {
        let (way, ours, theirs) =
            (Way { is_layered: true, ..way }, Shared::default(), Shared::default());
        let ids = || tracing::Span::current().id().map(|_| TraceIds::new(1, 2));
        let builder =
            |out: &Shared| way.builder().writer(out.clone()).clock(|| std::time::UNIX_EPOCH);
        let other = builder(&theirs).trace_ids(ids).build().unwrap();
        let _guard = way.init_beside(builder(&ours).trace_ids(ids), other.layer());
        Job { job: "a" }.span().in_scope(crash);
        let [line] = &json_lines(&ours.text())[..] else { panic!("{}", ours.text()) };
        assert!(line["job"] == "a" && line["span_id"] == "0000000000000002", "{line}");
        assert_eq!(theirs.text(), ours.text());
    });
}

#[test]
fn another_loggers_writer_that_always_panics_comes_to_rest() {
    each_way(|way| {
        let other = way.builder().writer(write_with(|_| panic!("always"))).build().unwrap();
        let way = Way { is_layered: true, ..way };
        let _guard = way.init_beside(way.builder(), other.layer());
        ticks(0..1);
        (0..10).for_each(|_| other.flush().unwrap());
        assert!(matches!(other.stats().write_errors, 1..=3), "{:?}", other.stats());
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_record_that_no_output_takes_goes_to_standard_error() {
    let full = || std::fs::File::options().write(true).open("/dev/full").unwrap();
    for fault in ["full", "behind a buffer", "panics", "hangs"] {
        let name_it = |command: &mut std::process::Command| _ = command.env("FAULT", fault);
        for done in each_way_with(name_it, |way| {
            let builder = way.builder().with(&Job { job: "a" });
            let guard = way.init(match &*std::env::var("FAULT").unwrap() {
                "full" => builder.output_paths(["/dev/full"]),
                "behind a buffer" => builder.writer(io::BufWriter::new(full())),
                "panics" => builder.writer(write_with(|_| panic!("the writer broke"))),
                _ => builder.writer(write_with(|_| {
                    loop {
                        thread::park()
                    }
                })),
            });
            (0..MANY).for_each(|_| crash());
            std::mem::forget(guard);
        }) {
            assert_eq!(panics(&done.stderr), ["why I died"; MANY as usize], "{fault}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn one_output_that_takes_the_record_is_enough() {
    for done in each_way(|way| {
        let guard = way.init(way.builder().output_paths(["/dev/full", "stdout"]));
        crash();
        assert_eq!(counts(&guard), [0, 0, 1]);
    }) {
        assert_eq!((panics(&done.stdout), &*done.stderr), (vec!["why I died".to_owned()], ""));
    }
}

#[test]
fn a_writers_own_panic_goes_to_standard_error_at_once() {
    for done in each_way(|way| {
        let _guard = way.init(way.builder().writer(write_with(|_| panic!("why I died"))));
        ticks(0..1);
    }) {
        assert_eq!(panics(&done.stderr)[0], "why I died");
    }
}

#[test]
fn a_full_buffer_does_not_drop_the_record() {
    each_way(|way| {
        let (gate, out) = (Arc::new(Barrier::new(2)), Shared::default());
        let (mut theirs, mut their_out) = (Some(Arc::clone(&gate)), out.clone());
        let writer = write_with(move |bytes| {
            theirs.take().map(|gate| (gate.wait(), gate.wait()));
            their_out.write(bytes)
        });
        let _guard = way.init(json().buffered(Overflow::Drop).buffer_bytes(256).writer(writer));
        // The writer must be stuck first, or it could make room for the last tick.
        ticks(0..1);
        gate.wait();
        ticks(1..50);
        let crashing = thread::spawn(crash);
        thread::sleep(std::time::Duration::from_millis(100));
        gate.wait();
        crashing.join().unwrap();
        assert!(
            messages(&out.text()).ends_with(&["log lines were dropped".into(), "panicked".into()])
        );
    });
}

#[cfg(unix)]
#[test]
fn a_streams_lock_does_not_keep_the_record_from_it() {
    for stream in ["stderr", "stdout"] {
        let name_it =
            |command: &mut std::process::Command| _ = command.env("LOG_OUTPUT_PATHS", stream);
        for done in each_way_with(name_it, |way| {
            let guard = way.init(way.builder().from_env());
            let _held = (io::stderr().lock(), io::stdout().lock());
            (0..MANY).for_each(|_| crash());
            thread::spawn(crash).join().unwrap();
            assert_eq!(counts(&guard), [MANY + 1, 0, 0]);
            std::mem::forget(guard);
        }) {
            let (log, other) = match stream {
                "stderr" => (done.stderr, done.stdout),
                _ => (done.stdout, done.stderr),
            };
            assert_eq!((panics(&log).len() as u64, &*other), (MANY + 1, ""), "{:?}", done.way);
        }
    }
}

#[test]
fn threads_that_panic_at_once_each_get_a_record() {
    for done in each_way(|way| {
        let (_guard, start) = (way.init(way.builder()), Barrier::new(50));
        thread::scope(|scope| (0..50).for_each(|_| _ = scope.spawn(|| (start.wait(), crash()))));
    }) {
        assert_eq!(messages(&done.stderr), ["panicked"; 50]);
    }
}
