//! `#[log(redact)]`.

use crate::{fields, logged, stock_json, stock_text};
use logevent::{LogContext, LogEvent, LogValue, Logger};
use logevent_tests::formats;
use std::collections::BTreeMap;

const SECRET: &str = "hunter2";

#[derive(LogValue, Debug)]
struct Token(#[log(redact)] &'static str);

#[derive(LogValue, Debug)]
struct Login {
    #[log(redact)]
    password: &'static str,
}

const LOGIN: Login = Login { password: SECRET };

#[derive(LogContext)]
struct Session {
    #[log(redact)]
    cookie: &'static str,
}

#[derive(LogEvent, Debug)]
struct Connected {
    #[log(redact)]
    direct: &'static str,
    newtype: Token,
    nested: Login,
    listed: [Login; 1],
    mapped: BTreeMap<u8, Token>,
    #[log(flatten)]
    flattened: Login,
    #[log(error, redact)]
    error: &'static str,
}

fn connected() -> Connected {
    Connected {
        direct: SECRET,
        newtype: Token(SECRET),
        nested: LOGIN,
        listed: [LOGIN],
        mapped: BTreeMap::from([(1, Token(SECRET))]),
        flattened: LOGIN,
        error: SECRET,
    }
}

const IN_EVENT: usize = 7;

fn emit_in_session() {
    Session { cookie: SECRET }.span().in_scope(|| connected().emit());
}

#[track_caller]
fn assert_redacted(text: &str, places: usize) {
    assert!(!text.contains(SECRET), "{text}");
    assert_eq!(text.matches("[redacted]").count(), places, "{text}");
}

#[test]
fn in_no_format() {
    for (_, format) in formats() {
        let builder = || Logger::builder(format.clone());
        assert_redacted(&logged(builder, emit_in_session), IN_EVENT + 1);
        let bound = || builder().with(&Session { cookie: SECRET });
        assert_redacted(&logged(bound, || connected().emit()), IN_EVENT + 1);
    }
}

#[test]
fn in_no_other_subscriber() {
    assert_redacted(&stock_text("trace", emit_in_session), IN_EVENT + 1);
    // It writes the span under both `span` and `spans`.
    assert_redacted(&stock_json("trace", emit_in_session), IN_EVENT + 2);
}

#[test]
fn in_no_serde_view() {
    assert_redacted(&serde_json::to_string(&connected().as_serialize()).unwrap(), IN_EVENT);
    assert_redacted(&format!("{:?}", connected().as_serialize()), 0);
}

#[test]
fn the_value_is_never_read_so_not_even_its_absence_shows() {
    struct Key;
    #[derive(LogEvent)]
    struct Unread {
        #[log(redact)]
        opaque: Key,
        #[log(redact)]
        absent: Option<Key>,
    }
    let event = Unread { opaque: Key, absent: None };
    assert_eq!(fields(event), r#""opaque":"[redacted]","absent":"[redacted]""#);
}
