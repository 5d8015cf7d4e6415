//! When `HotLoop` warns, and what it names.

use crate::{FakeClock, json_at, json_from_threads, lines, secs};
use logevent::{Diff, Format, HotLoop, Logger, testing};
use serde_json::{Value, json};
use std::time::Duration;

/// Observes a write that changes these fields.
#[track_caller]
fn write<S: AsRef<str>>(hot_loop: &HotLoop, key: &str, fields: impl IntoIterator<Item = S>) {
    let new: Value = fields.into_iter().map(|field| (field.as_ref().to_owned(), 1)).collect();
    hot_loop.observe(key, &Diff::new(&json!({}), &new));
}

/// A `HotLoop`, and a clock for it.
fn timed() -> (HotLoop, FakeClock) {
    let clock = FakeClock::new();
    (HotLoop::new().clock(clock.reader()), clock)
}

/// How many warnings come of `count` writes, each after a pause of `gap`.
fn warnings(hot_loop: &HotLoop, clock: &FakeClock, count: u32, gap: Duration) -> usize {
    let lines = lines(|| {
        for _ in 0..count {
            clock.advance(gap);
            write(hot_loop, "web", ["at"]);
        }
    });
    lines.len()
}

/// The paths named after 20 writes.
fn named(fields: impl Fn(u32) -> Vec<String>) -> Value {
    let (hot_loop, _) = timed();
    json_at("info", || (0..20).for_each(|n| write(&hot_loop, "web", fields(n))))[0]["paths"].take()
}

#[test]
fn the_twentieth_write_in_a_minute_warns_with_key_rate_and_paths() {
    let (hot_loop, clock) = timed();
    assert_eq!(warnings(&hot_loop, &clock, 19, secs(2)), 0);
    clock.advance(secs(2));
    insta::assert_snapshot!(
        lines(|| write(&hot_loop, "web", ["at"])).join("\n"),
        @r#"level=warn msg="object is rewritten in a hot loop" key=web writes=20 within=38s rate=0.5 paths.0=at"#
    );
}

#[test]
fn it_stays_quiet_for_ten_minutes_and_then_warns_again() {
    let (hot_loop, clock) = timed();
    assert_eq!(warnings(&hot_loop, &clock, 20, secs(1)), 1);
    assert_eq!(warnings(&hot_loop, &clock, 599, secs(1)), 0);
    assert_eq!(warnings(&hot_loop, &clock, 1, secs(1)), 1);
}

#[test]
fn a_loop_that_ended_is_not_reported_again() {
    let (hot_loop, clock) = timed();
    assert_eq!(warnings(&hot_loop, &clock, 100, secs(1)), 1);
    assert_eq!(warnings(&hot_loop, &clock, 1, secs(3600)), 0);
}

#[test]
fn the_window_slides() {
    let (hot_loop, clock) = timed();
    assert_eq!(warnings(&hot_loop, &clock, 500, secs(4)), 0);
    assert_eq!(warnings(&hot_loop, &clock, 20, secs(3)), 1);
}

#[test]
fn many_objects_and_empty_diffs_are_no_loop() {
    let (hot_loop, _) = timed();
    let lines = lines(|| {
        for n in 0..1000 {
            write(&hot_loop, &n.to_string(), ["at"]);
            hot_loop.observe("idle", &Diff::new(&n, &n));
            hot_loop.observe("ignored", &Diff::new(&[0], &[1]).ignore("[0]"));
        }
    });
    assert_eq!(lines, [""; 0]);
}

#[test]
fn each_key_has_its_own_warning_even_among_more_keys_than_fit() {
    let hot_loop = timed().0.max_keys(4);
    let lines = json_at("info", || {
        for n in 0..100 {
            ["a", "b", &n.to_string()].iter().for_each(|key| write(&hot_loop, key, ["at"]));
        }
    });
    assert_eq!(lines.iter().map(|line| &line["key"]).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(lines[0]["rate"], 19_000, "a clock that stands still gives a finite rate");
}

#[test]
fn only_paths_that_change_in_nearly_every_write_are_named() {
    let fields = |n| {
        let changes = [
            ("always", true),
            ("all-but-last", n != 19),
            ("all-but-two", n % 10 != 5),
            ("half", n < 10),
            ("once", n == 19),
        ];
        changes.into_iter().filter(|it| it.1).map(|it| it.0.to_owned()).collect()
    };
    assert_eq!(named(fields), json!(["all-but-last", "all-but-two", "always"]));
    assert_eq!(named(|n| vec![format!("k{n}")]), Value::Null);
}

#[test]
fn a_steady_path_is_found_behind_many_that_change_once() {
    let fields = |n| (0..200).map(|k| format!("a{n}-{k}")).chain(["z".to_owned()]).collect();
    assert_eq!(named(fields), json!(["z"]));
}

#[test]
fn sixteen_paths_at_most_are_named() {
    let paths = named(|_| (10..90).map(|k| format!("k{k}")).collect());
    assert_eq!(paths, (10..26).map(|k| format!("k{k}")).collect::<Value>());
}

#[test]
fn the_thresholds_can_be_set() {
    let (hot_loop, clock) = timed();
    let hot_loop = hot_loop.threshold(3).window(secs(2)).quiet_for(secs(5));
    assert_eq!(warnings(&hot_loop, &clock, 10, secs(2)), 0);
    assert_eq!(warnings(&hot_loop, &clock, 12, secs(1)), 3);

    for (threshold, expected) in [(0, 1), (100, 1), (usize::MAX, 0)] {
        let (hot_loop, clock) = timed();
        let hot_loop = hot_loop.threshold(threshold).window(Duration::MAX).quiet_for(Duration::MAX);
        assert_eq!(warnings(&hot_loop, &clock, 200, secs(9999)), expected);
    }
}

#[test]
fn a_warning_that_was_filtered_out_starts_no_quiet_time() {
    let (hot_loop, clock) = timed();
    assert!(json_at("error", || (0..30).for_each(|_| write(&hot_loop, "web", ["at"]))).is_empty());
    assert_eq!(warnings(&hot_loop, &clock, 1, secs(1)), 1);
}

#[test]
fn threads_share_one_warning() {
    let (hot_loop, _) = timed();
    let lines = json_from_threads(|| (0..10).for_each(|_| write(&hot_loop, "web", ["at"])), || ());
    assert_eq!(lines.len(), 1);
}

#[test]
fn the_caller_is_the_line_that_observed() {
    let hot_loop = timed().0.threshold(2);
    let text = testing::capture(Logger::builder(Format::klog()), || {
        (0..2).for_each(|_| write(&hot_loop, "web", ["at"]));
    });
    assert!(text.contains(&format!(" hot_loop.rs:{}]", line!() - 2)), "{text}");
}

#[test]
fn paths_that_come_and_go_do_not_crowd_out_a_steady_one() {
    for (pods, lifetime) in [(16, 2), (100, 2), (40, 3)] {
        let changed = |n: u32| {
            let born =
                (n..n + lifetime).flat_map(|n| (0..pods).map(move |k| format!("pod{n}x{k}")));
            born.chain(["syncTime".to_owned()]).collect()
        };
        assert_eq!(named(changed), json!(["syncTime"]), "{pods} pods for {lifetime} writes");
    }
}

#[test]
fn a_steady_path_is_found_among_any_number_of_others() {
    // The others live for one write, for a few, or for one write too few to be steady.
    for (born, lifetime) in [(3000, 1), (300, 4), (40, 14)] {
        let changed = |n: u32| {
            let others =
                (n..n + lifetime).flat_map(|n| (0..born).map(move |k| format!("a{n}x{k}")));
            others.chain((n % 5 != 2).then(|| "z".to_owned())).collect()
        };
        assert_eq!(named(changed), json!(["z"]), "{born} more paths a write, for {lifetime}");
    }
}

#[test]
fn the_steadiest_paths_are_named_when_there_are_too_many() {
    let changed = |n: u32| {
        let others = (10..90).filter(|_| n != 7).map(|k| format!("k{k}"));
        others.chain(["z".to_owned()]).collect()
    };
    let expected = (10..25).map(|k| format!("k{k}")).chain(["z".to_owned()]);
    assert_eq!(named(changed), expected.collect::<Value>());
}

#[test]
fn a_low_threshold_names_only_what_every_write_changed() {
    let hot_loop = timed().0.threshold(2);
    let changed = |n| (0..100).map(move |k| format!("a{n}x{k}")).chain(["z".to_owned()]);
    let lines = json_at("info", || (0..2).for_each(|n| write(&hot_loop, "web", changed(n))));
    assert_eq!(lines[0]["paths"], json!(["z"]));
}

#[test]
fn a_large_write_now_and_then_is_not_kept() {
    let (hot_loop, _) = timed();
    let (old, new) = (vec![0; 2000], vec![1; 2000]);
    let diff = Diff::new(&old, &new);
    assert_eq!(diff.paths().len(), 2000);
    let write_each = || (0..1000).for_each(|n| hot_loop.observe(&n.to_string(), &diff));
    let memory = allocation_counter::measure(write_each);
    assert!(memory.bytes_max < 1000 * 1200, "{memory:?}");
}

#[test]
fn a_long_loop_of_ever_new_paths_keeps_only_the_latest() {
    let kept_after = |writes| {
        let (hot_loop, _) = timed();
        let changed = |n| (0..20).map(move |k| format!("a{n}x{k}"));
        let run = || (0..writes).for_each(|n| write(&hot_loop, "web", changed(n)));
        allocation_counter::measure(|| drop(json_at("off", run))).bytes_current
    };
    // The first run also fills the thread's pools.
    let [_, short, long] = [100, 100, 1000].map(kept_after);
    assert!(long < 3 * short, "{short} bytes, and then {long}");
}

#[test]
fn a_harmless_burst_does_not_use_up_the_warning() {
    let (hot_loop, _) = timed();
    let lines = json_at("info", || {
        (0..22).for_each(|_| write(&hot_loop, "web", ["note"]));
        (0..486).for_each(|_| write(&hot_loop, "web", ["syncTime"]));
    });
    let paths: Value = lines.iter().map(|line| line["paths"].clone()).collect();
    assert_eq!(paths, json!([["note"], ["syncTime"]]));
}

#[test]
fn the_same_burst_again_waits_for_the_quiet_time() {
    let (hot_loop, clock) = timed();
    assert_eq!(warnings(&hot_loop, &clock, 22, secs(1)), 1);
    clock.advance(secs(120));
    assert_eq!(warnings(&hot_loop, &clock, 100, secs(1)), 0);
}

#[test]
fn a_loop_that_becomes_clearly_faster_warns_again() {
    let (hot_loop, clock) = timed();
    let millis = Duration::from_millis;
    assert_eq!(warnings(&hot_loop, &clock, 20, secs(2)), 1);
    assert_eq!(warnings(&hot_loop, &clock, 100, secs(1)), 0);
    assert_eq!(warnings(&hot_loop, &clock, 500, millis(10)), 1);
    assert_eq!(warnings(&hot_loop, &clock, 500, millis(1)), 0, "a busy machine varies that much");
}

#[test]
fn a_loop_that_keeps_changing_gets_ever_fewer_warnings() {
    let (hot_loop, _) = timed();
    let run = || (0..5000).for_each(|n| write(&hot_loop, "web", [format!("k{}", n / 20)]));
    assert_eq!(lines(run).len(), 8);
}
