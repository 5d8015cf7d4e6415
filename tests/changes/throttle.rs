//! What a `Throttle` lets pass, and that its counts add up.

use crate::{Counted, FakeClock, Whispered, lines, lines_at, secs};
use crate::{json_at, json_from_threads, json_only_when_loud, loudly, under};
use logevent::{Format, LogEvent, Logger, Throttle, testing};
use logevent_tests::{Shared, json_lines, seeded};
use proptest::prelude::*;
use std::fmt;
use std::time::Duration;
use tracing_subscriber::layer::SubscriberExt;

fn timed() -> (Throttle, FakeClock) {
    let clock = FakeClock::new();
    (Throttle::new(secs(60)).clock(clock.reader()), clock)
}

fn passed(n: u32) -> String {
    format!("level=info msg=counted n={n}")
}

fn summary(level: &str, key: &str, event: &str, count: u32) -> String {
    let message = "suppressed repeated events";
    format!("level={level} msg={message:?} key={key} event={event} suppressed={count}")
}

#[test]
fn the_count_comes_when_the_key_next_passes() {
    let (throttle, clock) = timed();
    let lines = lines(|| {
        for n in 0..7 {
            throttle.emit("a", &Counted { n });
            clock.advance(secs(20));
        }
    });
    let two = summary("info", "a", "counted", 2);
    assert_eq!(lines, [passed(0), two.clone(), passed(3), two, passed(6)]);
}

#[test]
fn the_count_comes_when_the_key_is_evicted() {
    let throttle = timed().0.max_keys(2);
    let lines = lines(|| {
        for (key, n) in ["a", "b", "b", "a", "c"].into_iter().zip(0..) {
            throttle.emit(key, &Counted { n });
        }
    });
    assert_eq!(lines, [passed(0), passed(1), summary("info", "b", "counted", 1), passed(4)]);
}

#[test]
fn the_count_comes_once_on_flush_and_on_drop() {
    let (throttle, _) = timed();
    let lines = lines(|| {
        (0..3).for_each(|n| throttle.emit("a", &Counted { n }));
        throttle.emit("b", &Counted { n: 3 });
        throttle.flush();
        throttle.flush();
        throttle.emit("a", &Counted { n: 4 });
        drop(throttle);
    });
    let of_a = |count| summary("info", "a", "counted", count);
    assert_eq!(lines, [passed(0), passed(3), of_a(2), of_a(1)]);
}

#[test]
fn the_summary_has_the_level_of_the_most_severe_event() {
    #[derive(LogEvent)]
    enum Watch {
        #[log(level = "trace")]
        Polled,
        #[log(level = "error")]
        Failed,
    }
    let last_line = |events: &[Watch]| {
        let throttle = timed().0;
        lines_at("trace", move || events.iter().for_each(|event| throttle.emit("a", event))).pop()
    };
    use Watch::{Failed, Polled};
    assert_eq!(last_line(&[Polled, Polled]), Some(summary("trace", "a", "polled", 1)));
    assert_eq!(last_line(&[Polled, Failed, Polled]), Some(summary("error", "a", "failed", 2)));
}

#[test]
fn a_filter_that_admits_the_events_by_target_gets_the_summary_too() {
    let throttle = timed().0;
    let emit = move || (0..3).for_each(|_| throttle.emit("a", &Whispered));
    assert_eq!(lines_at("info,changes=debug", emit)[1], summary("info", "a", "whispered", 2));
}

/// The summaries that a logger with each filter writes, and then those that another layer gets.
fn summaries_beside_a_layer(filters: [&str; 2]) -> [Vec<String>; 3] {
    let outputs: [Shared; 3] = Default::default();
    let [first, second] = [0, 1].map(|at| {
        let builder = Logger::builder(Format::json()).filter(filters[at]);
        builder.writer(outputs[at].clone()).build().unwrap()
    });
    let out = outputs[2].clone();
    let other = tracing_subscriber::fmt::layer().json().flatten_event(true);
    let layers = tracing_subscriber::registry().with(first.layer()).with(second.layer());
    under(layers.with(other.with_writer(move || out.clone())), || {
        let throttle = timed().0;
        (0..5).for_each(|_| throttle.emit("a", &Whispered));
        throttle.flush();
    });
    outputs.map(|out| {
        let lines = json_lines(&out.text()).into_iter().filter(|line| line["suppressed"] == 4);
        lines.map(|line| line["level"].as_str().unwrap().to_lowercase()).collect()
    })
}

#[test]
fn beside_another_layer_each_log_that_got_the_event_gets_the_count_once() {
    let levels = |filters| summaries_beside_a_layer(filters).map(|levels| levels.join(" "));
    assert_eq!(levels(["info,changes=debug", "warn,changes=debug"]), ["info", "warn", "debug"]);
    assert_eq!(levels(["debug", "info,changes=debug"]), ["debug", "info", "debug"]);
    assert_eq!(levels(["info", "info,changes=debug"]), ["", "info", "debug"]);
    assert_eq!(levels(["debug,logevent::throttle=off", "info"]), ["", "", "debug"]);
}

#[test]
fn a_count_that_is_filtered_out_waits() {
    let (throttle, clock) = timed();
    let emit = || (0..3).for_each(|n| throttle.emit("a", &Counted { n }));
    for _ in 0..2 {
        assert_eq!(lines_at("info,logevent::throttle=off", emit), [passed(0)]);
        clock.advance(secs(60));
    }
    assert_eq!(lines(|| drop(throttle)), [summary("info", "a", "counted", 4)]);
}

#[test]
fn an_event_that_is_filtered_out_opens_no_window_and_is_not_counted() {
    let (throttle, _) = timed();
    let emit = || throttle.emit("a", &Whispered);
    assert!(lines_at("info", emit).is_empty());
    assert_eq!(lines_at("debug", emit).len(), 1);
    assert!(lines_at("info", emit).is_empty());
    assert!(lines_at("debug", || drop(throttle)).is_empty());
}

#[test]
fn nor_does_one_that_a_span_filter_turns_down_open_a_window() {
    let (throttle, _) = timed();
    let lines = json_only_when_loud(|| {
        throttle.emit("a", &Counted { n: 0 });
        loudly(|| throttle.emit("a", &Counted { n: 1 }));
    });
    assert_eq!(lines.iter().map(|line| &line["n"]).collect::<Vec<_>>(), [1]);
}

#[test]
fn windows_may_be_zero_or_endless() {
    for (window, expected) in [(Duration::ZERO, 5), (Duration::MAX, 1)] {
        let throttle = Throttle::new(window).max_keys(0);
        assert_eq!(
            lines(|| (0..5).for_each(|n| throttle.emit("", &Counted { n }))).len(),
            expected
        );
    }
}

#[test]
fn a_field_may_use_the_same_throttle() {
    struct Chatty<'a>(&'a Throttle);

    impl fmt::Display for Chatty<'_> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.emit("a", &Counted { n: 0 });
            f.write_str("said")
        }
    }

    #[derive(LogEvent)]
    struct Spoke<'a> {
        #[log(display)]
        who: Chatty<'a>,
    }
    let (throttle, _) = timed();
    let lines = lines(|| throttle.emit("a", &Spoke { who: Chatty(&throttle) }));
    assert_eq!(lines, ["level=info msg=spoke who=said"]);
}

#[test]
fn threads_share_one_window_and_one_count() {
    let (throttle, _) = timed();
    let emit = || (0..500).for_each(|n| throttle.emit("a", &Counted { n }));
    let lines = json_from_threads(emit, || throttle.flush());
    assert_eq!((lines.len(), lines[1]["suppressed"].as_u64()), (2, Some(3999)));
}

#[test]
fn the_caller_of_event_and_summary_is_the_line_that_emitted() {
    let text = testing::capture(Logger::builder(Format::klog()), || {
        let (throttle, _) = timed();
        (0..2).for_each(|n| throttle.emit("a", &Counted { n }));
    });
    assert_eq!(text.matches(&format!(" throttle.rs:{}]", line!() - 2)).count(), 2, "{text}");
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_event_is_written_or_counted(
        steps in proptest::collection::vec((0..5u32, 0..30u64), 0..100),
        max_keys in 1..6usize,
    ) {
        let lines = json_at("info", || {
            let (throttle, clock) = timed();
            let throttle = throttle.max_keys(max_keys);
            for &(n, pause) in &steps {
                clock.advance(secs(pause));
                throttle.emit(&n.to_string(), &Counted { n });
            }
        });
        for n in 0..5 {
            let key = n.to_string();
            let of_key = lines.iter().filter(|line| line["n"] == n || line["key"] == key);
            let total: u64 = of_key.map(|line| line["suppressed"].as_u64().unwrap_or(1)).sum();
            prop_assert_eq!(total, steps.iter().filter(|step| step.0 == n).count() as u64);
        }
    }
}
