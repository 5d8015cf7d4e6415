//! The header and the keys of a line.

use crate::*;
use logevent::__private::tool;
use logevent::read::{Kind, MAX_RECORD_BYTES};
use logevent::{Keyed, LogEvent};
use std::time::{Duration, SystemTime};
use tracing::Level;

#[derive(LogEvent)]
#[log(level = "error", message = "Sync failed")]
struct SyncFailed<'a> {
    zone: &'a str,
    #[log(rename = "worker count")]
    workers: u8,
    #[log(error, display)]
    error: &'a str,
}

#[test]
fn each_format_gives_its_name_and_its_header() {
    for (name, format) in formats() {
        let builder = Logger::builder(format).name("app.sync").caller(true);
        let event = SyncFailed { zone: "a", workers: 2, error: "timed out" };
        let text = testing::capture(builder, || event.emit());
        let line = parsed(&text);

        assert_eq!(line.format(), if name == "json" { "karpenter" } else { name });
        assert_eq!(line.text(), text.trim_end());
        assert_eq!((line.level(), line.message()), (Level::ERROR, "Sync failed"), "{text}");
        assert_eq!(line.logger(), Some("app.sync"), "{text}");
        assert!(line.caller().unwrap().contains("lines.rs:"), "{text}");
        assert_eq!(line.error().unwrap().text(), "timed out");
        assert_eq!(line.get("worker count").unwrap().text(), "2", "{text}");
        assert_eq!(line.fields().count(), 3, "{text}");

        let second = jiff::Timestamp::try_from(line.time().unwrap()).unwrap().to_string();
        assert_eq!(&second[4..19], "-01-02T03:04:05", "{text}");
    }
}

#[test]
fn a_line_could_be_at_the_level_that_wrote_it_and_at_no_level_that_looks_different() {
    let levels = [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG, Level::TRACE];
    let calls: [fn(); 5] = [
        || tracing::error!("m"),
        || tracing::warn!("m"),
        || tracing::info!("m"),
        || tracing::debug!("m"),
        || tracing::trace!("m"),
    ];
    for (name, format) in formats() {
        let written = calls.map(|call| {
            testing::capture(Logger::builder(format.clone()).filter("trace").caller(false), call)
        });
        for (text, level) in written.iter().zip(levels) {
            for (other_text, other) in written.iter().zip(levels) {
                let could_be = tool::could_be_at(&parsed(text), other);
                assert_eq!(could_be, text == other_text, "{name}: {level} as {other}");
            }
        }
    }
    assert_eq!(logged(Format::json(), calls[4]).format(), "json");
}

#[test]
fn a_field_named_like_any_header_key_changes_neither_format_nor_header() {
    #[derive(LogEvent)]
    struct Clash<'a> {
        pair: Keyed<'a, &'a str>,
    }
    let header =
        "level severity time ts timestamp msg message logger caller source file v err error";
    for (name, format) in formats() {
        for key in header.split(' ').chain(["truncated"]) {
            let line = logged(format.clone(), || Clash { pair: Keyed::new(key, "warn") }.emit());
            assert_eq!(line.format(), if name == "json" { "karpenter" } else { name }, "{line:?}");
            assert_eq!((line.level(), line.message()), (Level::INFO, "clash"), "{line:?}");
            assert_eq!(keys(&line), [key], "{line:?}");
            assert!(line.error().is_none() && line.logger().is_none(), "{line:?}");
        }
    }
}

#[test]
fn a_field_with_a_callers_key_and_a_colon_is_no_caller() {
    for (_, format) in formats() {
        let builder = Logger::builder(format).caller(false);
        let call = || tracing::info!(caller = "10.0.0.1:443", file = "app.yaml:12", "m");
        let line = parsed(&testing::capture(builder, call));
        assert_eq!((line.caller(), keys(&line)), (None, vec!["caller", "file"]), "{line:?}");
    }
}

#[test]
fn a_key_gives_the_programs_value_and_not_the_one_that_the_logger_added() {
    for (_, format) in formats() {
        let builder = Logger::builder(format).span_names(true);
        let call = || tracing::info_span!("job").in_scope(|| tracing::info!(span = 7, "m"));
        let line = parsed(&testing::capture(builder, call));
        assert_eq!(keys(&line), ["span", "span"], "{line:?}");
        assert_eq!(line.get("span").unwrap().text(), "7", "{line:?}");
    }
}

#[test]
fn a_json_line_needs_no_time() {
    for (name, format) in [
        ("karpenter", Format::karpenter()),
        ("zap", Format::zap()),
        ("slog", Format::slog()),
        ("logrus-json", Format::logrus_json()),
    ] {
        let line = logged(format.without_time(), || tracing::warn!(a = 1, "m"));
        assert_eq!((line.format(), line.level(), line.time()), (name, Level::WARN, None));
    }
}

#[test]
fn go_repeats_a_key_and_the_header_is_its_first_use() {
    let line = parsed(r#"{"level":"info","ts":1,"msg":"real","n":1,"level":"x","msg":"y","n":2}"#);
    assert_eq!((line.level(), line.message()), (Level::INFO, "real"));
    assert_eq!(keys(&line), ["n", "level", "msg", "n"]);
    assert_eq!(line.get("n").unwrap().text(), "2");
}

#[test]
fn go_programs_set_up_in_other_ways() {
    let at = Some(time("2024-03-14T10:13:26.39Z"));
    for (text, format, level) in [
        (r#"{"level":"dpanic","ts":1710411206.39,"msg":"m"}"#, "zap", Level::ERROR),
        (r#"{"level":"Level(-5)","ts":1710411206390000000,"msg":"m"}"#, "zap", Level::TRACE),
        (r#"{"level":"info","ts":"2024-03-14T11:13:26.390+0100","msg":"m"}"#, "zap", Level::INFO),
        (r#"{"time":"2024-03-14T10:13:26.39Z","level":"DEBUG+3","msg":"m"}"#, "slog", Level::DEBUG),
        (r#"{"time":"2024-03-14T10:13:26.39Z","level":"DEBUG-4","msg":"m"}"#, "slog", Level::TRACE),
        (
            r#"{"level":"fatal","msg":"m","time":"2024-03-14T10:13:26.39Z"}"#,
            "logrus-json",
            Level::ERROR,
        ),
        (r#" { "ts": 1710411206390.0002, "msg": "m", "v": 2 } "#, "kube-json", Level::DEBUG),
        (
            r#"{"severity":"WARNING","timestamp":"2024-03-14T10:13:26.39Z","message":"m"}"#,
            "karpenter",
            Level::WARN,
        ),
        ("time=2024-03-14T10:13:26.390Z level=WARN msg=m", "logfmt", Level::WARN),
        ("ts=2024-03-14T10:13:26.39Z level=debug msg=m", "logfmt", Level::DEBUG),
    ] {
        let line = parsed(text);
        assert_eq!((line.format(), line.level(), line.time()), (format, level, at), "{text}");
        assert_eq!((line.message(), line.fields().count()), ("m", 0), "{text}");
    }
    let source = r#""source":{"function":"main.run","file":"/src/main.go","line":12}"#;
    let line =
        parsed(&format!(r#"{{"time":"2024-03-14T10:13:26Z","level":"INFO",{source},"msg":"m"}}"#));
    assert_eq!((line.caller(), line.fields().count()), (Some("/src/main.go:12"), 0));
}

const KLOG: &str = "I0307 09:05:02.123456    4321 sync.go:73] ";

#[test]
fn klog_has_blocks() {
    let line = parsed(&format!(
        "{KLOG}\"Changed\" diff=<\n\t- a=\"1\"\n\t\n\t >\n > b=<\n\tone\n > n=1\n"
    ));
    assert_eq!(keys(&line), ["diff", "b", "n"]);
    assert_eq!(line.get("diff").unwrap().text(), "- a=\"1\"\n\n >");
    assert_eq!(line.get("b").unwrap().text(), "one\n");
}

#[test]
fn an_unstructured_klog_line_is_all_message() {
    for message in
        ["FLAG: --v=\"2\"", "\"web\" was not found", "\"open", "\"m\" a=<", "", "\"m\" a=[1"]
    {
        let line = parsed(&format!("{KLOG}{message}"));
        assert_eq!((line.message(), line.fields().count()), (message, 0));
        assert_eq!(line.caller(), Some("sync.go:73"));
    }
}

#[test]
fn older_klog_wrote_go_values_and_go_never_quotes_a_key() {
    let line =
        parsed(&format!("{KLOG}\"m\" pods=[a b] spec={{Name:web N:1}} worker count=2 e=<nil>"));
    let pairs: Vec<_> = line.fields().map(|(key, value)| (key, value.text())).collect();
    assert_eq!(
        pairs,
        [("pods", "[a b]"), ("spec", "{Name:web N:1}"), ("worker count", "2"), ("e", "<nil>")]
    );
}

#[test]
fn a_klog_time_is_in_the_last_year() {
    for days_ago in [0, 1, 200, 360] {
        let then = SystemTime::now() - Duration::from_secs(days_ago * 86_400);
        let builder = Logger::builder(Format::klog()).clock(move || then);
        let read = parsed(&testing::capture(builder, || tracing::info!("m"))).time().unwrap();
        assert!(then.duration_since(read).unwrap() < Duration::from_micros(1));
    }
}

#[test]
fn logfmts_dotted_keys_are_nested_again() {
    let line =
        parsed("level=info msg=m pods.0.name=a pods.1.name=b pod=x pod.uid=7 e.a=[] e.b=null");
    assert_eq!(
        format!("{:?}", line.fields()),
        r#"{"pods": [{"name": "a"}, {"name": "b"}], "pod": "x", "pod": {"uid": 7}, "e": {"a": [], "b": null}}"#
    );
    assert_eq!(line.get("pod").unwrap().text(), "x");
    assert_eq!(line.get("pod.uid").unwrap().text(), "7");
}

#[test]
fn a_bare_word_is_a_number_only_as_a_logger_writes_one() {
    let line =
        parsed("level=info msg=m a=-12 b=0.5 c=1e+06 version=1.10 hash=12e34 commit=0871602");
    let kinds: Vec<_> = line.fields().map(|(_, value)| value.kind()).collect();
    assert_eq!(kinds, [[Kind::Number; 3], [Kind::Text; 3]].concat());
}

#[test]
fn other_text_is_an_error() {
    let deep = format!(
        r#"{{"level":"info","msg":"m","a":{}{}}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for text in [
        "",
        "goroutine 1 [running]:",
        "set level=info msg=x",
        "level=loud",
        r#"{"kind":"Pod"}"#,
        r#"{"level":"info","msg":"cut sho"#,
        r#"{"level":"info","msg":"m","n":01}"#,
        r#"{"msg":7}"#,
        "{\"level\":\"info\",\"msg\":\"a\"}\n{\"level\":\"info\",\"msg\":\"b\"}",
        "level=info msg=a\nlevel=info msg=b",
        &deep,
    ] {
        let error = Line::parse(text).unwrap_err().to_string();
        assert!(error.starts_with("not a log line"), "{error}");
    }
    let error = Line::parse(&"x".repeat(MAX_RECORD_BYTES + 1)).unwrap_err();
    assert_eq!(error.to_string(), "the record is longer than the limit of 8 MiB");
}
