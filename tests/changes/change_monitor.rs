//! What a `ChangeMonitor` takes for news.

use crate::{Counted, FakeClock, Whispered, lines, lines_at, secs};
use crate::{json_from_threads, json_only_when_loud, loudly, under};
use logevent::{ChangeMonitor, ErrorWithFields, Format, KRef, Keyed, LogEvent, LogValue};
use logevent::{Logger, testing};
use logevent_tests::Shared;
use std::collections::HashMap;
use std::time::{Duration, UNIX_EPOCH};
use tracing_subscriber::layer::SubscriberExt;

#[derive(LogEvent)]
struct Saw<T> {
    value: T,
}

/// Whether the monitor writes the event.
fn writes(monitor: &ChangeMonitor, key: &str, event: impl LogEvent) -> bool {
    !lines(|| monitor.emit(key, &event)).is_empty()
}

/// Whether `second` is written after `first`.
fn is_news(first: impl LogEvent, second: impl LogEvent) -> bool {
    let monitor = ChangeMonitor::new();
    assert!(writes(&monitor, "a", &first) && !writes(&monitor, "a", &first));
    writes(&monitor, "a", second)
}

fn differs<T: LogValue>(first: T, second: T) -> bool {
    is_news(Saw { value: first }, Saw { value: second })
}

#[test]
fn only_the_last_event_under_a_key_counts() {
    let monitor = ChangeMonitor::new();
    let events = [("a", 1), ("a", 1), ("b", 1), ("a", 2), ("a", 1), ("b", 1)];
    let written = events.map(|(key, n)| writes(&monitor, key, Counted { n }));
    assert_eq!(written, [true, false, true, true, true, false]);
}

#[test]
fn an_unchanged_event_is_written_a_day_after_it_last_was() {
    let clock = FakeClock::new();
    let monitor = ChangeMonitor::new().clock(clock.reader());
    let written = [0, 86_399, 1, 86_399, 1].map(|pause| {
        clock.advance(secs(pause));
        writes(&monitor, "a", Counted { n: 1 })
    });
    assert_eq!(written, [true, false, true, false, true]);

    let monitor = monitor.repeat_after(secs(5));
    clock.advance(secs(5));
    assert!(writes(&monitor, "a", Counted { n: 1 }));
    assert!(!writes(&monitor.repeat_after(Duration::MAX), "a", Counted { n: 1 }));
}

#[test]
fn a_key_that_was_evicted_or_forgotten_is_new() {
    let monitor = ChangeMonitor::new().max_keys(2);
    let written = ["a", "b", "a", "c", "a", "b"].map(|key| writes(&monitor, key, Counted { n: 1 }));
    assert_eq!(written, [true, true, false, true, false, true]);
    monitor.forget("b");
    assert!(writes(&monitor, "b", Counted { n: 1 }));
}

#[test]
fn every_kind_of_value_is_compared() {
    assert!(differs(true, false) && differs(-1, -2) && differs(0.5, f64::NAN));
    assert!(differs(i128::MIN, i128::MAX) && differs(u128::MAX, u128::MAX - 1));
    assert!(differs(secs(1), secs(2)) && differs(UNIX_EPOCH, UNIX_EPOCH + secs(1)));
    assert!(differs(KRef::namespaced("a", "bc"), KRef::namespaced("ab", "c")));
    assert!(differs(Keyed::new("Pod", 1), Keyed::new("Node", 1)));
    assert!(differs(["a", "bc"], ["ab", "c"]) && differs([1, 2], [2, 1]));
    assert!(differs([vec![1], vec![]], [vec![], vec![1]]));
    assert!(differs(HashMap::from([(1, 2), (3, 4)]), HashMap::from([(1, 4), (3, 2)])));
}

#[test]
fn so_are_the_events_type_and_which_field_has_the_value() {
    #[derive(LogEvent)]
    enum Node {
        Joined,
        Left,
        Moved { from: Option<u8>, to: Option<u8> },
    }
    assert!(is_news(Counted { n: 1 }, Saw { value: 1u32 }));
    assert!(is_news(Node::Joined, Node::Left));
    assert!(is_news(
        Node::Moved { from: Some(1), to: None },
        Node::Moved { from: None, to: Some(1) }
    ));
}

#[test]
fn so_are_the_fields_of_an_error() {
    #[derive(LogEvent)]
    struct Failed {
        #[log(error)]
        error: ErrorWithFields,
    }
    let failed = |zone| Failed { error: ErrorWithFields::new("full", Keyed::new("zone", zone)) };
    assert!(is_news(failed("a"), failed("b")));
    assert!(!is_news(failed("a"), failed("a")));
}

#[test]
fn what_the_line_does_not_show_is_no_news() {
    #[derive(LogEvent)]
    struct Listed {
        #[log(serde)]
        prices: HashMap<u32, u32>,
        #[log(skip)]
        _attempt: u32,
    }
    let listed = |_attempt| Listed { prices: (0..50).map(|n| (n, n)).collect(), _attempt };
    assert!(!is_news(listed(1), listed(2)));
    assert!(!differs(None, Some("")));
}

#[test]
fn an_event_that_was_filtered_out_shows_when_the_level_is_lowered() {
    let monitor = ChangeMonitor::new();
    let counts =
        ["info", "debug", "debug"].map(|at| lines_at(at, || monitor.emit("a", &Whispered)));
    assert_eq!(counts.map(|lines| lines.len()), [0, 1, 0]);
}

#[test]
fn so_it_does_under_a_layer_whose_filter_is_changed() {
    let (monitor, out) = (ChangeMonitor::new(), Shared::default());
    let logger = Logger::builder(Format::json()).filter("info,other=debug").writer(out.clone());
    let logger = logger.build().unwrap();
    under(tracing_subscriber::registry().with(logger.layer()), || {
        monitor.emit("a", &Whispered);
        assert_eq!(out.text(), "");
        logger.set_filter("debug").unwrap();
        (0..2).for_each(|_| monitor.emit("a", &Whispered));
    });
    assert_eq!(out.text().lines().count(), 1);
}

#[test]
fn an_event_that_a_span_filter_turns_down_is_not_seen_and_displaces_nothing() {
    let monitor = ChangeMonitor::new();
    let emit = |n| monitor.emit("a", &Counted { n });
    let lines = json_only_when_loud(|| {
        emit(1);
        loudly(|| emit(1));
        emit(2);
        loudly(|| [1, 2].into_iter().for_each(emit));
    });
    assert_eq!(lines.iter().map(|line| &line["n"]).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_debug_field_counts_only_while_it_is_written() {
    #[derive(LogEvent)]
    struct Priced {
        #[log(level = "debug")]
        cents: u32,
    }
    let monitor = ChangeMonitor::new();
    let steps = [("info", 1), ("info,other=debug", 2), ("debug", 2), ("debug", 2), ("debug", 3)];
    let counts =
        steps.map(|(at, cents)| lines_at(at, || monitor.emit("a", &Priced { cents })).len());
    assert_eq!(counts, [1, 0, 1, 0, 1]);
}

#[test]
fn a_field_that_panics_or_uses_the_monitor_harms_nothing() {
    struct Unruly<'a>(&'a ChangeMonitor);

    impl LogValue for Unruly<'_> {
        fn log_value(&self, _: logevent::ValueWriter<'_>) {
            self.0.forget("b");
            panic!("on purpose");
        }
    }
    let monitor = ChangeMonitor::new();
    let lines = lines(|| (0..2).for_each(|_| monitor.emit("a", &Saw { value: Unruly(&monitor) })));
    assert_eq!(lines, ["level=info msg=saw value=\"[error: panicked]\""]);
}

#[test]
fn threads_write_each_piece_of_news_once() {
    let monitor = ChangeMonitor::new();
    let emit = || (0..200).for_each(|n| monitor.emit(&n.to_string(), &Counted { n }));
    assert_eq!(json_from_threads(emit, || ()).len(), 200);
}

#[test]
fn the_caller_is_the_line_that_emitted() {
    let text = testing::capture(Logger::builder(Format::klog()), || {
        ChangeMonitor::default().emit("a", &Counted { n: 1 });
    });
    assert!(text.contains(&format!(" change_monitor.rs:{}]", line!() - 2)), "{text}");
}

#[test]
fn a_change_counts_wherever_the_line_would_show_it() {
    #[derive(LogEvent)]
    struct Found<'a> {
        list: &'a [&'a str],
        text: &'a str,
        #[log(display)]
        shown: &'a str,
        #[log(error)]
        error: std::io::Error,
        #[log(max = 0, others = "more")]
        counted: &'a [u8],
    }
    let long = "x".repeat(2 << 20);
    let longer = long.clone() + "y";
    let builder = logevent::Logger::builder(logevent::Format::json()).max_line_bytes(16 << 20);
    let text = logevent::testing::capture(builder, || {
        let monitor = ChangeMonitor::new();
        for changed in [0, 0, 1, 2, 3, 4, 5, 5] {
            let [item, text, shown, error] =
                [1, 2, 3, 4].map(|at| if at <= changed { &longer } else { &long });
            let (error, counted) = (std::io::Error::other(&**error), &[0; 2][changed / 5..]);
            monitor.emit("a", &Found { list: &[&long, item], text, shown, error, counted });
        }
    });
    assert_eq!((text.lines().count(), text.contains("truncated")), (6, false));
}
