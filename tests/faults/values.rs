//! Values that fail, panic, or have no end.

use crate::process::captured;
use crate::*;
use logevent::{LogValue, ValueWriter};
use logevent_tests::{formats, isolated};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::error::Error;
use std::fmt;

/// The `value` of each line that `body` logs. The fields around it must be whole.
#[track_caller]
fn values(body: impl Fn()) -> Vec<Value> {
    let lines = json_lines(&captured(|it| it, body));
    assert!(lines.iter().all(|line| line["before"] == 1 && line["after"] == 2), "{lines:?}");
    lines.into_iter().map(|mut line| line["value"].take()).collect()
}

#[derive(LogEvent)]
struct Any<T> {
    before: u8,
    value: T,
    after: u8,
}

fn log(value: impl LogValue) {
    Any { before: 1, value, after: 2 }.emit();
}

#[derive(LogValue)]
struct Serde<T>(#[log(serde)] T);

#[test]
fn a_display_that_fails_or_panics_half_way_costs_only_itself() {
    let fails = |f: &mut fmt::Formatter<'_>| f.write_str("half").and(Err(fmt::Error));
    let panics = |f: &mut fmt::Formatter<'_>| f.write_str("half").map(|()| panic!("way"));
    let written = values(|| {
        show(fails);
        show(panics);
        tracing::info!(before = 1, value = %fmt::from_fn(fails), after = 2);
        tracing::info!(before = 1, value = %fmt::from_fn(panics), after = 2);
        show(|f| f.write_str("fine"));
    });
    let [failed, panicked] = ["[error: formatting failed]", "[error: panicked]"];
    assert_eq!(written, [failed, panicked, failed, panicked, "fine"]);
}

#[test]
fn a_bad_value_in_a_context_or_a_message_costs_only_itself() {
    let bad = fmt::from_fn(|_| panic!("bad"));
    let text = captured(
        |it| it,
        || {
            tracing::info_span!("span", value = %bad, after = 2)
                .in_scope(|| tracing::info!("{bad}"));
        },
    );
    let line = &json_lines(&text)[0];
    assert_eq!([&line["message"], &line["value"]], ["[error: panicked]"; 2]);
    assert_eq!(line["after"], 2);
}

#[test]
fn under_the_panic_hook_a_values_panic_is_a_record_too() {
    let stderr = isolated(|| {
        let _guard = json().init().unwrap();
        show(|_| panic!("bad value"));
        ticks(0..1);
    });
    assert_eq!(messages(&stderr), ["panicked", "shown", "tick"]);
}

#[test]
fn a_bad_part_of_a_nested_value_costs_only_that_part() {
    struct Refuses;

    impl Serialize for Refuses {
        fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("not today"))
        }
    }

    #[derive(LogValue)]
    struct Outer {
        #[log(with = explode)]
        bad: u8,
        good: u8,
    }

    fn explode(_: &u8) -> u8 {
        panic!("no")
    }

    let written = values(|| {
        log(Serde((1, Refuses, 3)));
        log(Outer { bad: 0, good: 7 });
    });
    assert_eq!(
        written,
        [json!([1, "[error: not today]", 3]), json!({"bad": "[error: panicked]", "good": 7})]
    );
}

#[test]
fn a_clock_that_panics_gives_way_to_the_real_one() {
    let text = testing::capture(json().clock(|| panic!("stopped")), || ticks(0..1));
    assert!(json_lines(&text)[0]["time"].as_str().unwrap() > "2025", "{text}");
}

/// Contains itself, as a list's item or by delegation.
struct Endless {
    nests: bool,
}

impl LogValue for Endless {
    fn log_value(&self, out: ValueWriter<'_>) {
        if self.nests { out.list([self]) } else { out.value(self) }
    }
}

impl Serialize for Endless {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if self.nests { out.collect_seq([self]) } else { out.serialize_some(self) }
    }
}

#[test]
fn nesting_ends_in_a_marker_at_depth_32() {
    let body = || {
        for nests in [true, false] {
            log(Endless { nests });
            log(Serde(Endless { nests }));
        }
    };
    let marker = json!("[nested too deeply]");
    let nested = (0..32).fold(marker.clone(), |inner, _| json!([inner]));
    assert_eq!(values(body), [nested.clone(), nested, marker.clone(), marker]);
    for (name, format) in formats() {
        let text = testing::capture(Logger::builder(format), body);
        assert_eq!((readers::count(name, &text), text.matches("too deeply").count()), (4, 4));
    }
}

#[test]
fn an_error_chain_ends_in_a_marker_after_32_links() {
    #[derive(Debug, thiserror::Error)]
    #[error("link {0}")]
    struct Link(u32, #[source] Option<Box<Link>>);

    #[derive(LogEvent)]
    struct Failed<'a> {
        #[log(error)]
        error: &'a dyn Error,
    }

    for (links, ending) in [(32, "link 31"), (33, "link 31: [more causes]")] {
        let error = (0..links).rfold(None, |inner, n| Some(Box::new(Link(n, inner)))).unwrap();
        let text = captured(|it| it, || Failed { error: &error }.emit());
        assert!(json_lines(&text)[0]["error"].as_str().unwrap().ends_with(ending), "{text}");
    }
}
