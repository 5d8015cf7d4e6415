//! No text can start a record, forge a field or drive a terminal.

use crate::harness::*;
use crate::readers::{count, get, raw_control, records};
use logevent::{KRef, Keyed, LogContext, LogEvent, Logger};
use logevent_tests::formats;
use std::collections::BTreeMap;

#[derive(LogEvent)]
struct Simple<'a> {
    text: &'a str,
    reference: KRef<'a>,
}

#[derive(LogEvent)]
#[log(level = "error")]
struct Compound<'a> {
    keyed: Keyed<'a, u8>,
    map: BTreeMap<&'a str, [&'a str; 1]>,
    #[log(error, display)]
    error: &'a str,
}

/// Puts `text` in every place that takes text, in every format, and checks what comes out.
pub fn assert_harmless(text: &str) {
    let body = || {
        let _name = Named { part: text }.span().entered();
        let _typed = Object { name: text }.span().entered();
        let _plain = tracing::info_span!("span", field = text).entered();
        Simple { text, reference: KRef::namespaced(text, text) }.emit();
        Compound { keyed: Keyed::new(text, 1), map: [(text, [text])].into(), error: text }.emit();
        tracing::warn!(shown = %text, "{text}");
        let args = format_args!("{text}");
        let mut record = log::Record::builder();
        log::logger().log(&record.args(args).target(text).file(Some(text)).line(Some(1)).build());
    };
    for (name, format) in formats() {
        let out = logged(|| Logger::builder(format.clone()).name(text).caller(true), body);
        assert_eq!(count(name, &out), 4, "{name}: {out}");
        assert_eq!(raw_control(name, &out), None, "{name}: {out:?}");
        if name != "pretty" {
            records(name, &out).iter().for_each(|it| assert_eq!(get(it, "admin"), None, "{out}"));
        }
    }
}

#[test]
fn a_line_break_and_a_header_make_no_second_record() {
    for header in [
        r#"E0307 09:05:02.000000    4321 fake.rs:1] "Forged" admin=true"#,
        r#"{"level":"ERROR","admin":true}"#,
        "time=2026-01-02T03:04:05.678Z level=error admin=true",
        "03:04:05.678 ERROR forged",
    ] {
        for line_break in ["\n", "\r", "\r\n", "\n\n", "\u{85}", "\u{2028}", "\"\n", "\n >\n"] {
            assert_harmless(&format!("x{line_break}{header}"));
        }
    }
}

#[test]
fn quotes_and_separators_make_no_field() {
    for text in ["x admin=true", "x\" admin=\"true", "x\",\"admin\":\"true", "x\\", "x\n > admin=1"]
    {
        assert_harmless(text);
    }
}

#[test]
fn terminal_codes_are_escaped() {
    for code in ["\x1b[2K", "\x1b]0;title\x07", "\u{9b}31m", "\x08\x7f\0"] {
        assert_harmless(code);
        assert_harmless(&format!("first\n{code}"));
    }
}

/// `tests/foreign` gives these lines to the readers themselves.
mod for_other_readers {
    use super::*;

    #[derive(LogEvent)]
    struct Seen<'a> {
        a: Keyed<'a, u8>,
        #[log(keep_empty)]
        b: &'a str,
        c: &'a str,
    }

    fn fields(format: &str, key: &str, b: &str, c: &str) -> String {
        let body = || Seen { a: Keyed::new(key, 1), b, c }.emit();
        let line = logged_as(&format.parse().unwrap(), body);
        line.trim_end().split_once("seen").unwrap().1.trim_start_matches(['"', ' ']).to_owned()
    }

    #[test]
    fn no_key_or_bare_value_starts_with_an_apostrophe() {
        assert_eq!(fields("logfmt", "'a'", "'x", "it's"), r#"_a'=1 b="'x" c=it's"#);
        assert_eq!(fields("logrus", "'a'", "'x", "it's"), r#"_a'=1 b="'x" c="it's""#);
        assert_eq!(fields("klog", "'a'", "'x", "it's"), r#"_a'=1 b="'x" c="it's""#);
        let body = || {
            let _name = Named { part: "'n" }.span().entered();
            Simple { text: "'", reference: KRef::namespaced("'a", "b") }.emit();
        };
        assert_eq!(lines(body), [r#"level=info logger="'n" msg=simple text="'" reference="'a/b""#]);
    }

    #[test]
    fn no_key_has_a_replacement_character() {
        assert_eq!(fields("logfmt", "a\u{fffd}", "\u{fffd}", "c"), "a_=1 b=\"\u{fffd}\" c=c");
    }

    #[test]
    fn an_empty_value_in_logrus_is_quoted_only_before_one_with_a_space() {
        assert_eq!(fields("logrus", "a", "", "x admin=1"), r#"a=1 b="" c="x admin=1""#);
        assert_eq!(fields("logrus", "a", "", "x:y"), r#"a=1 b= c="x:y""#);
    }
}
