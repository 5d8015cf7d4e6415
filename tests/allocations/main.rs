//! After a thread's first event, logging allocates nothing.
//!
//! Each measurement is on a new thread whose one earlier event had only a message, so a buffer that
//! some kind of value sets up on first use would show here.

mod cases;

use allocation_counter::measure;
use cases::{CASES, First, Reconcile};
use logevent::{Builder, Format, KRef, LogContext, LogEvent, Logger, Overflow, testing};
use logevent_tests::{FORMATS, child, formats};
use std::collections::HashSet;
use std::{env, io, thread};
use tracing::{Dispatch, Span, dispatcher};
use tracing_subscriber::layer::SubscriberExt;

fn builder(format: Format) -> Builder {
    Logger::builder(format).name("controller").filter("debug").caller(true).writer(io::sink())
}

fn reconcile() -> Span {
    Reconcile { controller: "lifecycle", pod: KRef::namespaced("shop", "web-0") }.span()
}

/// What [`assert_nothing_allocates`] logs: two threads a case, and three lines a thread.
const LINES: usize = CASES.len() * 2 * 3;

/// `dispatch` is `None` for the global one.
#[track_caller]
fn assert_nothing_allocates(format: &str, dispatch: Option<&Dispatch>) {
    let mut faults = Vec::new();
    for (name, case) in CASES {
        for (place, in_context) in [("alone", false), ("in a context", true)] {
            let count = on_new_thread(dispatch, || {
                let fixtures = cases::Fixtures::new();
                // Either kind of first event has to do.
                let span = if in_context {
                    First.emit();
                    reconcile()
                } else {
                    tracing::info!("measured");
                    Span::none()
                };
                // Entering a span is no event, and tracing-subscriber's registry allocates for it.
                span.in_scope(|| measure(|| (0..2).for_each(|_| case(&fixtures))).count_total)
            });
            faults.extend((count > 0).then(|| format!("{name}, {place}: {count}")));
        }
    }
    assert!(faults.is_empty(), "allocations in {format}: {faults:#?}");
}

fn on_new_thread(dispatch: Option<&Dispatch>, body: impl FnOnce() -> u64 + Send) -> u64 {
    let run = || {
        let _default = dispatch.map(dispatcher::set_default);
        body()
    };
    thread::scope(|scope| scope.spawn(run).join().unwrap())
}

#[test]
fn under_capture() {
    for (name, format) in formats() {
        let text = testing::capture(builder(format), || {
            // The captured text grows by doubling, so this makes room for all that follows.
            tracing::info!("{}", "x".repeat(500_000));
            First.emit();
            assert_nothing_allocates(name, Some(&dispatcher::get_default(Dispatch::clone)));
        });
        assert_eq!(text.matches("measured").count(), LINES + 1, "in {name}");
    }
}

#[test]
fn as_a_layer() {
    // For the bridge from `log`, which a layer does not install.
    testing::capture(builder(Format::json()), || {});
    for (name, format) in formats() {
        let logger = builder(format).build().unwrap();
        let dispatch = Dispatch::new(tracing_subscriber::registry().with(logger.layer()));
        assert_nothing_allocates(name, Some(&dispatch));
        assert_eq!(logger.stats().written, LINES as u64, "in {name}");
    }
}

/// Runs the calling test once a format, each in a process of its own.
fn assert_nothing_allocates_after_init(configure: fn(Builder) -> Builder) {
    const FORMAT: &str = "LOGEVENT_TEST_FORMAT";
    let mut command = child(|| {
        let name = env::var(FORMAT).unwrap();
        let guard = configure(builder(name.parse().unwrap())).panic_hook(false).init().unwrap();
        assert_nothing_allocates(&name, None);
        guard.flush().unwrap();
        assert_eq!(guard.stats().written, LINES as u64);
    });
    for name in FORMATS {
        let output = command.env(FORMAT, name).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn after_init() {
    assert_nothing_allocates_after_init(|builder| builder);
}

#[test]
fn after_init_with_a_buffer() {
    assert_nothing_allocates_after_init(|builder| builder.buffered(Overflow::Block));
}

/// What the second run of `body` allocates under a logger alone.
fn steady_allocations(body: impl Fn()) -> u64 {
    let mut count = 0;
    testing::capture(builder(Format::json()), || {
        tracing::info!("{}", "x".repeat(10_000));
        body();
        count = measure(&body).count_total;
    });
    count
}

#[test]
fn a_new_context_reuses_the_memory_of_a_closed_one() {
    assert_eq!(steady_allocations(|| reconcile().in_scope(|| First.emit())), 0);
}

#[test]
fn a_value_that_logs_in_a_context_of_its_own_allocates_only_the_first_time() {
    struct Chatty;

    impl std::fmt::Display for Chatty {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            reconcile().in_scope(|| First.emit());
            f.write_str("chatty")
        }
    }

    #[derive(LogEvent)]
    struct Outer {
        #[log(display)]
        value: Chatty,
    }

    let test = || {
        let guard = builder(Format::json()).init().unwrap();
        Outer { value: Chatty }.emit();
        assert_eq!(measure(|| Outer { value: Chatty }.emit()).count_total, 0);
        assert_eq!(guard.stats().written, 4);
    };
    logevent_tests::isolated(test);
}

#[test]
fn only_a_line_below_more_than_64_new_spans_allocates_to_list_them() {
    for (depth, allocates) in [(64, false), (70, true)] {
        testing::capture(builder(Format::json()), || {
            tracing::info!("{}", "x".repeat(10_000));
            First.emit();
            let inside = |outer: Span, _| tracing::info_span!(parent: &outer, "step");
            let _innermost = (0..depth).fold(Span::none(), inside).entered();
            assert_eq!(measure(|| First.emit()).count_total > 0, allocates, "{depth} deep");
        });
    }
}

/// The manual names this exception. It also shows that the counter counts.
#[test]
fn sorting_more_than_32_hashed_items_allocates_once() {
    #[derive(LogEvent)]
    struct Hashed {
        set: HashSet<u8>,
    }
    for (len, expected) in [(32, 0), (33, 1)] {
        let event = Hashed { set: (0..len).collect() };
        assert_eq!(steady_allocations(|| event.emit()), expected);
    }
}

#[test]
fn scopes_held_lines_span_names_and_trace_ids_allocate_nothing_once_warm() {
    #[derive(LogContext)]
    #[log(hold)]
    struct Job<'a> {
        name: &'a str,
    }

    let builder = Logger::builder(Format::json())
        .filter("error,[{name=other}]=debug")
        .hold("debug")
        .span_names(true)
        .trace_ids(|| Some(logevent::TraceIds::new(1, 2)));
    let lines = testing::capture(builder, || {
        let job = || {
            let _spans =
                (Job { name: "web" }.span().entered(), tracing::info_span!("apply").entered());
            (0..1000).for_each(|_| First.emit());
        };
        job();
        assert_eq!(measure(job).count_total, 0);
        Job { name: "last" }.span().in_scope(|| _ = (First.emit(), tracing::error!("failed")));
    });
    assert_eq!((lines.lines().count(), lines.matches(r#""held":true"#).count()), (2, 1));
}

#[test]
fn closed_spans_give_their_memory_back() {
    const SPANS: i64 = 50_000;
    testing::capture(Logger::builder(Format::json()), || {
        // The thread's own buffers are not the spans' memory.
        First.emit();
        let burst = || drop(Vec::from_iter((0..SPANS).map(|n| tracing::info_span!("task", n))));
        let used = measure(burst);
        assert!(
            used.bytes_current < 150 * SPANS && used.bytes_max < 500 * SPANS as u64,
            "{used:?}"
        );
    });
}

#[test]
fn guards_that_never_come_back_to_their_thread_take_no_memory() {
    testing::capture(Logger::builder(Format::json()), || {
        let abandon = || std::mem::forget(reconcile().enter());
        abandon();
        assert_eq!(measure(|| (0..10_000).for_each(|_| abandon())).bytes_current, 0);
    });
}

#[test]
fn a_line_that_is_cut_and_a_nested_value_under_a_headers_key() {
    #[derive(LogEvent)]
    struct Awkward<'a> {
        text: &'a str,
        #[log(rename = "time")]
        window: [u8; 2],
    }

    let text = &"x".repeat(2000);
    for (name, format) in formats() {
        let logger = builder(format).max_line_bytes(1024).build().unwrap();
        let dispatch = tracing_subscriber::registry().with(logger.layer()).into();
        testing::capture(Builder::default(), || ());
        let count = on_new_thread(Some(&dispatch), || {
            First.emit();
            measure(|| Awkward { text, window: [1, 2] }.emit()).count_total
        });
        assert_eq!((count, logger.stats().truncated), (0, 1), "{name}");
    }
}
