//! Memory stays bounded, and known keys allocate nothing.

use crate::{Counted, FakeClock, secs};
use allocation_counter::measure;
use logevent::{ChangeMonitor, Diff, ErrorWithFields, Format, HotLoop, LogEvent, LogValue};
use logevent::{Logger, Throttle};
use logevent_tests::isolated;
use std::collections::BTreeMap;
use std::io;

/// Runs `body` in a process whose logger discards its lines, and gives it their count.
fn discarding(body: impl FnOnce(&dyn Fn() -> u64)) {
    isolated(|| {
        let guard = Logger::builder(Format::json()).writer(io::sink()).init().unwrap();
        body(&|| guard.stats().written);
    });
}

fn assert_a_million_keys_take_under(megabytes: u64, touch: impl Fn(&str)) {
    let memory = measure(|| (0..1_000_000).for_each(|n| touch(&format!("shop/web-{n}"))));
    assert!(memory.bytes_max < megabytes * 1_000_000, "{memory:?}");
}

/// Runs `round` once to warm up, and then a hundred times.
#[track_caller]
fn assert_no_allocation(round: impl Fn(u32)) {
    round(0);
    assert_eq!(measure(|| (1..=100).for_each(&round)).count_total, 0);
}

#[test]
fn a_million_keys_in_a_hot_loop() {
    let (hot_loop, diff) = (HotLoop::new(), Diff::new(&[1], &[2]));
    assert_a_million_keys_take_under(12, |key| hot_loop.observe(key, &diff));
}

#[test]
fn a_million_keys_in_a_change_monitor() {
    discarding(|written| {
        let monitor = ChangeMonitor::new();
        assert_a_million_keys_take_under(2, |key| monitor.emit(key, &Counted { n: 1 }));
        assert_eq!(written(), 1_000_000);
    });
}

#[test]
fn a_million_keys_in_a_throttle() {
    discarding(|written| {
        let throttle = Throttle::new(secs(60));
        assert_a_million_keys_take_under(2, |key| throttle.emit(key, &Counted { n: 1 }));
        assert_eq!(written(), 1_000_000);
    });
}

#[test]
fn a_known_key_allocates_nothing_whether_its_event_is_written_or_not() {
    #[derive(LogEvent)]
    struct Found<'a> {
        zones: &'a [&'a str],
        #[log(display)]
        generation: u32,
    }
    discarding(|written| {
        let clock = FakeClock::new();
        let monitor = ChangeMonitor::new();
        let throttle = Throttle::new(secs(10)).clock(clock.reader());
        let hot_loop = HotLoop::new().quiet_for(secs(10)).clock(clock.reader());
        let diff = Diff::new(&[1, 2], &[3, 4]);
        assert_no_allocation(|n| {
            let event = Found { zones: &["a", "b"], generation: n / 10 };
            monitor.emit("web", &event);
            throttle.emit("web", &event);
            hot_loop.observe("web", &diff);
            clock.advance(secs(1));
        });
        // Changes, events that passed, summaries and warnings.
        assert_eq!(written(), 11 + 11 + 10 + 9);
    });
}

#[test]
fn a_diff_takes_a_small_multiple_of_its_input_however_much_has_changed() {
    fn check<T: serde::Serialize>(most: u64, [old, new]: [T; 2]) {
        let as_json = serde_json::to_vec(&[&old, &new]).unwrap().len() as u64;
        let memory =
            measure(|| crate::Changed { diff: &Diff::new(&old, &new).max_changes(1) }.emit());
        assert!(memory.bytes_max < most * as_json, "{memory:?} for {as_json} bytes");
    }
    discarding(|written| {
        check(3, [1_u8, 2].map(|byte| vec![byte; 300_000]));
        check(7, [1, 2].map(|value| BTreeMap::from_iter((0..50_000).map(|n| (n, value)))));
        let item = |n: u32, value| serde_json::json!({"name": n.to_string(), "value": value});
        check(5, [1, 2].map(|value| Vec::from_iter((0..20_000).map(|n| item(n, value)))));
        // Each path is half as long as the whole value.
        let key = "k".repeat(50_000);
        check(4, [1_u8, 2].map(|byte| BTreeMap::from([(&key, vec![byte; 25_000])])));
        assert_eq!(written(), 4);
    });
}

#[test]
fn a_diff_at_debug_level_allocates_nothing_at_info() {
    #[derive(LogEvent)]
    struct Updating<'a> {
        #[log(level = "debug")]
        diff: Diff<'a, u32>,
    }
    discarding(|written| {
        assert_no_allocation(|n| {
            Updating { diff: Diff::new(&n, &0).ignore("a").redact("b[*].c") }.emit();
        });
        assert_eq!(written(), 101);
    });
}

#[test]
fn the_fields_of_an_error_are_written_without_allocating() {
    #[derive(LogValue)]
    struct At<'a> {
        zone: &'a str,
        tried: &'a [u32],
    }

    #[derive(LogEvent)]
    struct Failed<'a> {
        zone: &'a str,
        #[log(error)]
        error: &'a anyhow::Error,
    }
    discarding(|written| {
        let at = At { zone: "a", tried: &[1, 2] };
        let inner = io::Error::other(ErrorWithFields::new("full", &at));
        let error = anyhow::Error::from(ErrorWithFields::new(inner, &at)).context("launching");
        assert_no_allocation(|_| Failed { zone: "b", error: &error }.emit());
        assert_eq!(written(), 101);
        assert_no_allocation(|n| {
            assert!(logevent::WithFields::with_fields(Ok::<_, io::Error>(n), &at).is_ok());
        });
    });
}
