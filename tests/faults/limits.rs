//! `max_line_bytes`, case by case.

use crate::process::captured;
use crate::readers::{count, get, keys, message, records};
use crate::*;
use logevent::{Diff, KRef, Keyed, LogValue, ValueWriter, testing};
use logevent_tests::{Shared, formats};
use serde_json::Value;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::time::UNIX_EPOCH;

const LIMIT: usize = 16384;

#[derive(LogEvent)]
struct Long<T> {
    before: u8,
    value: T,
    after: &'static str,
}

fn log(value: impl LogValue) {
    Long { before: 1, value, after: "kept" }.emit();
}

/// Checks that `body` logs one cut line in each format, and gives the `value` of the parsed ones.
#[track_caller]
fn cut(body: impl Fn()) -> Vec<(&'static str, String)> {
    captured(|it| it.max_line_bytes(LIMIT), &body);
    let mut values = Vec::new();
    for (name, format) in formats() {
        let builder = Logger::builder(format).max_line_bytes(LIMIT);
        let text = testing::capture(builder, || Job { job: "web" }.span().in_scope(&body));
        assert!((LIMIT * 9 / 10..=LIMIT).contains(&text.len()), "{name}: {} bytes", text.len());
        assert_eq!(count(name, &text), 1);
        if name == "pretty" {
            assert!(text.ends_with("after=kept truncated=true\n"));
            continue;
        }
        let record = &records(name, &text)[0];
        let short = ["job", "before", "after", "truncated"].map(|key| get(record, key));
        assert_eq!(short, ["web", "1", "kept", "true"].map(Some), "{name}");
        values.push((name, get(record, "value").unwrap_or_default().to_owned()));
    }
    values
}

#[test]
fn text_is_cut_between_characters_and_counted_after_escaping() {
    for whole in ["a".repeat(20_480), "\x01".repeat(5_000), "é😀\u{ad}\"".repeat(5_000)] {
        for padding in ["", "x", "xx", "xxx"] {
            let whole = format!("{padding}{whole}");
            for (name, value) in cut(|| log(&whole)) {
                assert!(value.len() > 2_000 && whole.starts_with(&value), "{name}");
            }
        }
    }
}

#[test]
fn several_lines_of_text_are_cut_too() {
    let whole = "one line\n".repeat(5_000);
    for (name, value) in cut(|| log(&whole)) {
        // The reader of a klog block ends its last line.
        assert!(value.len() > 2_000 && whole.starts_with(value.trim_end()), "{name}");
    }
}

#[test]
fn a_list_is_cut_between_items() {
    let whole: Vec<_> = (0..5_000).map(|n| format!("item-{n}")).collect();
    for (name, value) in cut(|| log(&whole)) {
        if !matches!(name, "logfmt" | "logrus") {
            let items: Vec<String> = serde_json::from_str(&value).unwrap();
            assert!(items.len() > 1_000 && whole.starts_with(&items), "{name}");
        }
    }
}

#[test]
fn no_cut_turns_a_number_into_another() {
    const NUMBER: u64 = 987_654_321_987;
    let list = vec![NUMBER; 100];
    let map: BTreeMap<_, _> = ('a'..='z').map(|key| (key.to_string().repeat(60), NUMBER)).collect();
    let (old, new) =
        (map.keys().map(|key| (key, 0)).collect(), map.iter().map(|(k, n)| (k, *n)).collect());
    let diff: Diff<'_, BTreeMap<&String, u64>> = Diff::new(&old, &new);
    for (name, format) in formats() {
        for limit in 400..500 {
            let builder = Logger::builder(format.clone()).caller(false).max_line_bytes(limit);
            let text = testing::capture(builder, || (log(&list), log(&map), log(&diff)).0);
            let values = text.split("before").skip(1).flat_map(|it| it.split("after").next());
            let numbers = values.flat_map(|value| value.split(|c: char| !c.is_ascii_digit()));
            // logfmt also has the indexes of the items.
            let begun: Vec<_> = numbers
                .filter(|it| it.starts_with('9') && (name != "logfmt" || it.len() > 1))
                .collect();
            assert!(begun.len() > 5, "{name}: {text}");
            assert!(begun.iter().all(|it| it.parse() == Ok(NUMBER)), "{name}: {text}");
        }
    }
}

#[test]
fn a_reference_is_cut_too() {
    let name = "n".repeat(100_000);
    assert!(cut(|| log(KRef::namespaced("shop", &name))).iter().all(|(_, it)| it.contains("nnn")));
}

#[test]
fn endless_values_end() {
    struct Counting;

    impl LogValue for Counting {
        fn log_value(&self, out: ValueWriter<'_>) {
            out.list(0_u64..);
        }
    }

    impl serde::Serialize for Counting {
        fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
            out.collect_map((0_u64..).map(|n| (n, n)))
        }
    }

    #[derive(LogValue)]
    struct Serde(#[log(serde)] Counting);

    let endless = std::fmt::from_fn(|f| {
        loop {
            f.write_str("more ")?;
        }
    });
    cut(|| log(Counting));
    cut(|| log(Serde(Counting)));
    cut(|| log(format_args!("{endless}")));
    cut(|| tracing::info!(before = 1, value = %endless, after = "kept"));
}

#[test]
fn work_and_memory_follow_the_limit_and_not_the_value() {
    let huge = "x".repeat(300 << 20);
    let asked = Cell::new(0);
    let endless = std::fmt::from_fn(|f| {
        loop {
            asked.set(asked.get() + 1);
            f.write_str("y")?;
        }
    });
    for (name, format) in formats() {
        testing::capture(Logger::builder(format).max_line_bytes(LIMIT), || {
            ticks(0..1);
            let used = allocation_counter::measure(|| {
                log(&huge);
                log([&huge, &huge]);
                log(KRef::new(&huge));
                log(logevent::Keyed::new(&huge, 1));
                tracing::info!(huge, "{huge}");
                Job { job: &huge }.span().in_scope(|| ticks(0..1));
                asked.set(0);
                log(format_args!("{endless}"));
            });
            assert!(used.bytes_max < 64 * LIMIT as u64, "{name}: {used:?}");
            assert!(asked.get() < LIMIT + 8, "{name}: {asked:?}");
        });
    }
}

#[test]
fn long_values_share_the_room_equally_wherever_they_are() {
    let long = "x".repeat(100_000);
    let text = captured(
        |it| it.max_line_bytes(LIMIT),
        || {
            Job { job: &long }
                .span()
                .in_scope(|| tracing::info!(value = long, short = 1, "{long}"));
        },
    );
    let record = &records("json", &text)[0];
    assert_eq!(keys(record)[3..], ["message", "job", "value", "short", "truncated"]);
    let lengths = [message(record), &record[4].1, &record[5].1].map(str::len);
    assert!(lengths[0] > 5_000 && lengths == [lengths[0]; 3], "{lengths:?}");
}

#[test]
fn a_line_of_exactly_the_limit_is_whole_and_one_byte_more_is_counted() {
    let whole = "x".repeat(400);
    let len = testing::capture(json(), || log(&whole)).len();
    for (limit, truncated) in [(len, 0), (len - 1, 1)] {
        let out = Shared::default();
        let stats = run(json().max_line_bytes(limit).writer(out.clone()), |_| log(&whole)).stats();
        let marked = json_lines(&out.text())[0]["truncated"] == Value::Bool(true);
        assert_eq!((stats.written, stats.truncated, u64::from(marked)), (1, truncated, truncated));
    }
}

#[test]
fn the_default_is_one_mebibyte_and_the_least_is_256() {
    let text = captured(|it| it, || log("x".repeat(2 << 20)));
    assert_eq!(text.len(), 1 << 20);
    let error = json().max_line_bytes(255).build().unwrap_err();
    assert_eq!(error.to_string(), "`max_line_bytes` must be at least 256, not 255");
}

#[test]
fn a_larger_limit_keeps_a_larger_value_also_in_a_layer() {
    let (out, whole) = (Shared::default(), "x".repeat(3 << 20));
    run(json().max_line_bytes(usize::MAX).writer(out.clone()), |_| log([&whole]));
    assert!(json_lines(&out.text())[0]["value"][0] == whole);
}

#[test]
fn a_key_longer_than_the_limit_does_not_take_its_field_away_unmarked() {
    let key = "k".repeat(300);
    let text =
        testing::capture(json().max_line_bytes(256), || log(logevent::Keyed::new(&key, [1])));
    assert!(text.ends_with("\"before\":1,\"after\":\"kept\",\"truncated\":true}\n"), "{text}");
}

#[test]
fn a_long_key_whose_value_is_empty_costs_its_neighbours_nothing() {
    #[derive(LogValue)]
    struct Owner<'a> {
        kinds: Keyed<'a, Vec<u8>>,
        replicas: u8,
    }

    let key = "k".repeat(1000);
    for (name, format) in formats() {
        let lines = |key| {
            let logger = Logger::builder(format.clone()).clock(|| UNIX_EPOCH).max_line_bytes(256);
            let value = Owner { kinds: Keyed::new(key, vec![]), replicas: 7 };
            testing::capture(logger, || log(value))
        };
        assert!(lines("kinds").contains("replicas"), "in {name}");
        assert_eq!(lines(&key), lines("kinds"), "in {name}");
    }
}

#[test]
fn the_longest_header_fits_the_smallest_limit() {
    let key = |letter: &str| letter.repeat(48);
    let format = Format::kube_json().level_key(key("l")).time_key(key("t")).message_key(key("m"));
    let format = format.logger_key(key("n")).caller_key(key("c"));
    let format =
        format.time_layout(logevent::TimeLayout::Rfc3339Nanos).level_names([&key("L")[..16]; 5]);
    let builder =
        Logger::builder(format).name("name".repeat(99)).filter("trace").max_line_bytes(256);
    let text = testing::capture(builder, || tracing::trace!(n = 1, "{}", "long".repeat(99)));
    assert!(text.len() <= 256 && json_lines(&text)[0]["truncated"] == true, "{text}");
}
