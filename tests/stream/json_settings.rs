//! The settings of the JSON encoder.

use crate::harness::*;
use logevent::{DurationStyle, Format, LevelCase, LogEvent, LogValue, Logger, TimeLayout};
use logevent_tests::json_lines;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[derive(LogValue, Clone, Copy)]
struct Values {
    at: SystemTime,
    took: Duration,
    tiny: f64,
    text: &'static str,
}

#[derive(LogEvent)]
struct Depths {
    #[log(flatten)]
    top: Values,
    nested: [Values; 1],
}

/// The line of an event whose time field is the line's own time.
fn depths(format: &Format) -> serde_json::Value {
    let at = UNIX_EPOCH + Duration::from_millis(1_767_323_045_678);
    let top = Values { at, took: Duration::from_millis(1500), tiny: 1e-9, text: "\u{8}\u{2028}" };
    let text = logged_as(format, || Depths { top, nested: [top] }.emit());
    json_lines(&text).remove(0)
}

#[test]
fn every_header_key_can_be_renamed_and_frees_the_old_one() {
    let format = Format::json()
        .level_key("severity")
        .time_key("@timestamp")
        .logger_key("log.logger")
        .caller_key("source")
        .message_key("text")
        .error_key("cause")
        .level_case(LevelCase::Lower);
    let body = || tracing::warn!(target: "t", level = 1, text = 2, error = "e", "m");
    let (text, line) = (logged(|| Logger::builder(format.clone()).caller(true), body), line!() - 1);
    let expected = format!(
        "{{\"severity\":\"warn\",\"@timestamp\":\"2026-01-02T03:04:05.678Z\",\"log.logger\":\"t\",\
         \"source\":\"stream/json_settings.rs:{line}\",\"text\":\"m\",\"level\":1,\
         \"fields.text\":2,\"cause\":\"e\"}}\n"
    );
    assert_eq!(text, expected);
}

#[test]
fn a_typed_field_gives_way_to_a_renamed_header_key() {
    let line = depths(&Format::json().message_key("text"));
    assert_eq!((&line["text"], &line["fields.text"]), (&"depths".into(), &"\u{8}\u{2028}".into()));
}

#[test]
fn the_time_layout_applies_to_the_header_and_to_fields_at_any_depth() {
    for (layout, expected) in [
        (TimeLayout::Rfc3339, r#""2026-01-02T03:04:05Z""#),
        (TimeLayout::Rfc3339Millis, r#""2026-01-02T03:04:05.678Z""#),
        (TimeLayout::Rfc3339Nanos, r#""2026-01-02T03:04:05.678000000Z""#),
        (TimeLayout::Rfc3339Trimmed, r#""2026-01-02T03:04:05.678Z""#),
        // As in Go, the nanoseconds become a float before they are divided.
        (TimeLayout::EpochSeconds, "1767323045.6780002"),
        (TimeLayout::EpochMillis, "1767323045678.0002"),
        (TimeLayout::EpochNanos, "1767323045678000000"),
    ] {
        let line = depths(&Format::json().time_layout(layout));
        let times = [&line["time"], &line["at"], &line["nested"][0]["at"]];
        assert_eq!(times.map(ToString::to_string), [expected; 3]);
    }
}

#[test]
fn the_duration_style_applies_at_any_depth() {
    for (style, expected) in [
        (DurationStyle::Text, r#""1.5s""#),
        (DurationStyle::Seconds, "1.5"),
        (DurationStyle::Millis, "1500"),
        (DurationStyle::Nanos, "1500000000"),
    ] {
        let line = depths(&Format::json().duration_style(style));
        assert_eq!(
            [&line["took"], &line["nested"][0]["took"]].map(ToString::to_string),
            [expected; 2]
        );
    }
}

#[test]
fn json_writes_the_same_text_at_any_depth_where_karpenter_does_not() {
    let repeats = |format| {
        let top = Values { at: UNIX_EPOCH, took: Duration::ZERO, tiny: 1e-9, text: "\u{8}" };
        let text = logged_as(&format, || Depths { top, nested: [top] }.emit());
        let (top, nested) =
            text.split_once(r#""depths","#).unwrap().1.split_once(",\"nested").unwrap();
        top.split(',').map(|pair| nested.contains(pair)).collect::<Vec<_>>()
    };
    assert_eq!(repeats(Format::json()), [true; 4]);
    assert_eq!(repeats(Format::karpenter()), [false; 4]);
}

#[test]
fn the_go_presets_are_settings_of_one_encoder() {
    let zap = Format::karpenter()
        .time_key("ts")
        .message_key("msg")
        .level_case(LevelCase::Lower)
        .time_layout(TimeLayout::Rfc3339)
        .duration_style(DurationStyle::Seconds);
    assert_eq!(zap, Format::zap());
    assert_eq!(depths(&Format::kube_json().level_key("level"))["level"], "info");
}

#[test]
fn a_setting_that_cannot_work_is_an_error() {
    for (format, problem) in [
        (Format::klog().time_key("t"), "`time_key` applies only to the JSON formats"),
        (Format::json().time_key(""), "1 to 48 bytes"),
        (Format::json().time_key("t".repeat(49)), "1 to 48 bytes"),
        (Format::json().time_key("a\"b"), "without quotes"),
        (Format::json().time_key("level"), "another part of the header"),
        (Format::kube_json().error_key("v"), "another part of the header"),
    ] {
        let error = Logger::builder(format).build().unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

fn lines_of(format: Format) -> String {
    logged_as(&format, || {
        tracing::warn!(target: "app", time = "noon", "slow");
        tracing::trace!(target: "app", "tick");
    })
}

#[test]
fn levels_can_have_any_names() {
    let names = ["err", "Warning", "notice", "verbose", "verbose"];
    for format in [Format::zap(), Format::slog(), Format::logrus_json()] {
        let lines = lines_of(format.level_names(names).level_case(LevelCase::Upper));
        let levels = logevent_tests::json_lines(&lines).into_iter().map(|it| it["level"].clone());
        assert_eq!(Vec::from_iter(levels), ["Warning", "verbose"]);
    }
    for bad in ["", "a\"b", "seventeen letters"] {
        let format = Format::json().level_names(["E", "W", bad, "D", "T"]);
        let error = Logger::builder(format).build().unwrap_err().to_string();
        assert!(error.starts_with(&format!("{bad:?} cannot be a level's name")), "{error}");
    }
}

#[test]
fn without_the_time_its_key_is_free_for_a_field() {
    for (format, expected) in [
        (Format::json(), r#"{"level":"WARN","logger":"app","message":"slow","time":"noon"}"#),
        (Format::slog(), r#"{"level":"WARN","msg":"slow","logger":"app","time":"noon"}"#),
        (Format::logrus_json(), r#"{"level":"warning","logger":"app","msg":"slow","time":"noon"}"#),
    ] {
        assert_eq!(lines_of(format.without_time()).lines().next(), Some(expected));
    }
    let no_level = || Logger::builder(Format::kube_json().without_time()).caller(false);
    assert_eq!(logged(no_level, || Ping.emit()), "{\"msg\":\"ping\",\"v\":0}\n");

    let error = Logger::builder(Format::klog().without_time()).build().unwrap_err();
    assert_eq!(error.to_string(), "`without_time` applies only to the JSON formats");
}

#[test]
fn under_the_ecs_header_nothing_but_an_object_has_an_objects_name() {
    #[derive(logevent::LogEvent)]
    struct Audited {
        event: std::collections::BTreeMap<&'static str, &'static str>,
        log: &'static str,
    }

    let ecs = Format::json().time_key("@timestamp").level_key("log.level");
    let text = logevent::testing::capture(logevent::Logger::builder(ecs).span_names(true), || {
        tracing::info_span!("apply").in_scope(|| tracing::info!(event = "watch failed"));
        logevent::LogEvent::emit(&Audited { event: [("action", "get")].into(), log: "a" });
    });
    assert!(text.contains(r#","fields.event":"watch failed","fields.span":"apply"}"#), "{text}");
    assert!(text.contains(r#","event":{"action":"get"},"fields.log":"a"}"#), "{text}");
}
