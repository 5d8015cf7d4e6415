//! Rules that drop or rewrite fields by target.

use crate::harness::*;
use logevent::{Builder, Keyed, LogContext, LogEvent, LoggedField, Logger, Rewrite, WithFields};
use logevent_tests::formats;
use tracing::field::Empty;
use tracing::{info, info_span, trace, trace_span};

fn hide_secrets(field: &LoggedField<'_>) -> Rewrite {
    match field.to_string().contains("hunter2") {
        true => Rewrite::Replace("[hidden]".into()),
        false => Rewrite::Keep,
    }
}

#[track_caller]
fn rewritten(builder: impl Fn(Builder) -> Builder, body: impl Fn()) -> Vec<String> {
    timeless(&logged(|| builder(logfmt()), body))
}

#[test]
fn a_rule_sees_every_way_in_at_every_level_and_in_every_format() {
    #[derive(LogEvent)]
    #[log(target = "lib::Sent")]
    struct Sent<'a> {
        text: &'a str,
        list: [&'a str; 1],
        keyed: Keyed<'a, &'a str>,
        #[log(error)]
        error: std::io::Error,
    }

    #[derive(LogContext)]
    #[log(target = "lib::Call")]
    struct Call<'a> {
        call: &'a str,
    }

    let secret = "hunter2";
    let body = || {
        let _typed = Call { call: secret }.span().entered();
        let span = trace_span!(target: "lib", "span", early = secret, late = Empty).entered();
        span.record("late", secret);
        trace!(target: "lib::wire", body = ?[secret], "sent {secret}");
        log::warn!(target: "lib::tls", "key {secret}");
        let (keyed, error) = (Keyed::new("kind", secret), std::io::Error::other(secret));
        Sent { text: secret, list: [secret], keyed, error }.emit();
    };
    for (name, format) in formats() {
        let builder = || Logger::builder(format.clone()).filter("trace");
        let text = logged(|| builder().rewrite("lib", hide_secrets), body);
        assert!(!text.contains(secret), "{name}: {text}");
        assert_eq!(text.matches("[hidden]").count(), 3 * 3 + 2 + 1 + 4, "{name}: {text}");
    }
}

#[test]
fn a_rule_sees_the_fields_that_an_error_carries() {
    #[derive(logevent::LogValue)]
    struct Login<'a> {
        user: &'a str,
        password: &'a str,
    }

    #[derive(LogEvent)]
    #[log(target = "lib")]
    struct Refused<E: std::error::Error> {
        #[log(error)]
        error: E,
    }

    let lines = rewritten(
        |builder| builder.rewrite("lib", hide_secrets),
        || {
            let error = Err::<(), _>(std::io::Error::other("denied"));
            let error = error.with_fields(Login { user: "root", password: "hunter2" });
            Refused { error: error.unwrap_err() }.emit();
        },
    );
    assert_eq!(lines, ["level=info msg=refused user=root password=[hidden] error=denied"]);
}

#[test]
fn a_rule_sees_the_loggers_own_context_and_the_parts_of_its_name() {
    #[derive(LogContext)]
    #[log(target = "lib::Session")]
    struct Session<'a> {
        #[log(logger)]
        user: &'a str,
        token: &'a str,
        body: u8,
        absent: Option<u8>,
    }

    let session = Session { user: "hunter2", token: "hunter2", body: 1, absent: None };
    let rule = |field: &LoggedField<'_>| match field.key() {
        "body" => Rewrite::Drop,
        _ => Rewrite::Replace("x".into()),
    };
    let expected = ["level=info logger=x msg=ping token=x"];
    assert_eq!(rewritten(|it| it.with(&session).rewrite("lib", rule), || Ping.emit()), expected);
    let in_span = || session.span().in_scope(|| Ping.emit());
    assert_eq!(rewritten(|it| it.rewrite("lib", rule), in_span), expected);
}

#[test]
fn a_rule_covers_whole_segments_of_its_target() {
    let body = || {
        info!(target: "lib", key = 1, "a");
        info!(target: "lib::inner", key = 1, "b");
        info!(target: "library", key = 1, "c");
    };
    let kept = |target: &'static str| {
        let lines = rewritten(|builder| builder.rewrite(target, |_| Rewrite::Drop), body);
        lines.iter().map(|line| line.contains("key=1")).collect::<Vec<_>>()
    };
    assert_eq!(kept("lib"), [false, false, true]);
    assert_eq!(kept("lib::"), [false, false, true]);
    assert_eq!(kept("lib::inner"), [true, false, true]);
    assert_eq!(kept(""), [false; 3]);
}

#[test]
fn a_spans_fields_go_by_the_spans_target() {
    let lines = rewritten(
        |builder| builder.rewrite("lib", |_| Rewrite::Drop),
        || {
            let _ours = Object { name: "web" }.span().entered();
            let _theirs = info_span!(target: "lib", "call", name = "theirs").entered();
            Ping.emit();
            info!(target: "lib", key = 1, "text");
        },
    );
    assert_eq!(lines, ["level=info msg=ping name=web", "level=info logger=lib msg=\"\" name=web"]);
}

#[test]
fn rules_run_in_order_and_know_their_field() {
    let describe = |field: &LoggedField<'_>| {
        Rewrite::Replace(format!("{}/{}/{}/{field}", field.target(), field.level(), field.key()))
    };
    let shout = |field: &LoggedField<'_>| Rewrite::Replace(field.to_string().to_uppercase());
    let lines = rewritten(
        |builder| builder.rewrite("a", describe).rewrite("a::b", shout),
        || tracing::warn!(target: "a::b", n = 7, "hi"),
    );
    assert_eq!(lines, ["level=warn logger=a::b msg=A::B/WARN/MESSAGE/HI n=A::B/WARN/N/7"]);
}

#[test]
fn a_rule_sees_the_end_of_a_value_longer_than_the_line() {
    let value = format!("{}hunter2", "x".repeat(2000));
    let lines = rewritten(
        |builder| builder.max_line_bytes(256).rewrite("lib", hide_secrets),
        || info!(target: "lib", body = %value, "sent"),
    );
    assert_eq!(lines, ["level=info logger=lib msg=sent body=[hidden]"]);
}

#[test]
fn a_rule_cannot_bring_back_what_max_and_a_level_leave_out() {
    #[derive(logevent::LogValue)]
    struct Request {
        #[log(level = "trace")]
        body: u8,
    }

    #[derive(LogEvent)]
    struct Sent {
        request: Request,
        #[log(max = 1)]
        ports: [u8; 2],
    }

    let copy = |field: &LoggedField<'_>| Rewrite::Replace(field.to_string());
    let sent = Sent { request: Request { body: 7 }, ports: [1, 2] };
    let lines = rewritten(|it| it.rewrite("", copy), || sent.emit());
    assert_eq!(lines, ["level=info msg=sent request={} ports=[1] ports_others=1"]);

    #[derive(logevent::LogContext)]
    struct Call {
        request: Request,
    }

    let lines = rewritten(
        |it| it.rewrite("", copy).filter("info,loud=trace"),
        || {
            let _call =
                logevent::LogContext::span(&Call { request: Request { body: 7 } }).entered();
            info!(target: "quiet", "m");
            info!(target: "loud", "m");
        },
    );
    assert_eq!(
        lines,
        [
            "level=info logger=quiet msg=m request={}",
            r#"level=info logger=loud msg=m request="{\"body\":7}""#
        ]
    );
}

#[test]
fn a_rule_that_panics_hides_the_value() {
    let rule = |field: &LoggedField<'_>| match field.key() {
        "token" => panic!("a bug in the rule"),
        _ => Rewrite::Keep,
    };
    let lines = rewritten(
        |builder| builder.rewrite("lib", rule),
        || info!(target: "lib", token = "hunter2", next = 1, "sent"),
    );
    assert_eq!(lines, ["level=info logger=lib msg=sent token=\"[error: panicked]\" next=1"]);
}
