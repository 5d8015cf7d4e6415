//! Types that are both errors and events, beside `thiserror`'s attributes.

use crate::{fields, lines};
use logevent::{LogEvent, LogValue};
use std::io;

#[derive(Debug, thiserror::Error)]
#[error("dialling")]
struct Dial(#[source] io::Error);

fn dial() -> Dial {
    Dial(io::Error::other("refused"))
}

#[derive(Debug, thiserror::Error, LogEvent)]
#[log(level = "error")]
enum Failure {
    #[error("cannot read")]
    ReadFailed(#[from] io::Error),
    #[error("no secret {0}")]
    SecretMissing(#[log(rename = "secret")] String),
    #[error("cannot reach {0}")]
    Unreachable(#[log(rename = "host")] String, #[source] Dial, #[log(skip)] u8),
    #[error("cannot sync {name}")]
    SyncFailed { name: String, source: Dial },
    #[error("cannot clean up")]
    CleanupFailed {
        #[log(error)]
        first: io::Error,
        #[source]
        cause: Dial,
    },
    #[error("cannot retry")]
    RetryFailed(
        #[source]
        #[log(rename = "last")]
        Dial,
    ),
    #[error("cannot sign in")]
    SignInFailed(
        #[source]
        #[log(redact)]
        Dial,
    ),
    #[error(transparent)]
    Other(anyhow::Error),
}

#[test]
fn the_source_is_the_lines_error() {
    assert_eq!(
        lines("info", || Failure::from(io::Error::other("denied")).emit()),
        [r#"{"level":"ERROR","message":"read failed","error":"denied"}"#]
    );
    let unreachable = Failure::Unreachable("db".into(), dial(), 0);
    assert_eq!(fields(unreachable), r#""host":"db","error":"dialling: refused""#);
    let sync = Failure::SyncFailed { name: "web".into(), source: dial() };
    assert_eq!(fields(sync), r#""name":"web","error":"dialling: refused""#);
    assert_eq!(fields(Failure::Other(dial().into())), r#""error":"dialling: refused""#);
    assert_eq!(fields(Failure::SignInFailed(dial())), r#""error":"[redacted]""#);
}

#[test]
fn an_unnamed_field_takes_its_key_from_rename() {
    assert_eq!(fields(Failure::SecretMissing("db".into())), r#""secret":"db""#);
}

#[test]
fn a_source_with_a_key_of_its_own_keeps_its_chain() {
    assert_eq!(fields(Failure::RetryFailed(dial())), r#""last":"dialling: refused""#);
    let both = Failure::CleanupFailed { first: io::Error::other("busy"), cause: dial() };
    assert_eq!(fields(both), r#""error":"busy","cause":"dialling: refused""#);
}

#[test]
fn a_field_named_source_is_ordinary_without_thiserror() {
    #[derive(LogEvent)]
    struct Copied {
        source: &'static str,
    }
    assert_eq!(fields(Copied { source: "a" }), r#""source":"a""#);
}

#[test]
fn an_error_can_be_a_struct_or_a_value_too() {
    #[derive(Debug, thiserror::Error, LogValue)]
    enum Why {
        #[error("network")]
        Network(#[from] Dial),
    }
    #[derive(Debug, thiserror::Error, LogEvent)]
    #[error("gave up")]
    struct GaveUp(#[log(rename = "why")] Why, #[source] io::Error);

    assert_eq!(
        fields(GaveUp(dial().into(), io::Error::other("late"))),
        r#""why":{"type":"Network","network":"dialling: refused"},"error":"late""#
    );
}

#[test]
fn a_report_of_error_stack_keeps_its_causes() {
    use error_stack::Report;

    #[derive(LogEvent)]
    enum Failed<'a> {
        Owned(#[log(error)] Report<io::Error>),
        Borrowed(#[log(error)] Option<&'a Report<io::Error>>),
        Displayed(#[log(error, display)] &'a Report<io::Error>),
    }
    let report = || Report::new(io::Error::other("full")).change_context(io::Error::other("sync"));
    let lent = &report();
    for event in [Failed::Owned(report()), Failed::Borrowed(Some(lent)), Failed::Displayed(lent)] {
        assert_eq!(fields(event), r#""error":"sync: full""#);
    }
}

#[test]
fn no_blanket_trait_takes_over_a_call_of_the_derives() {
    #[expect(dead_code, clippy::wrong_self_convention)]
    trait Anything: Sized {
        fn found(self) {}
        fn peeled(self) {}
        fn is_optional(self) {}
        fn shape(self) {}
        fn read(self) {}
        fn text(self) {}
        fn field(self) {}
        fn value(self) {}
    }
    impl<T> Anything for T {}

    #[derive(LogValue, logevent::FromLine)]
    enum State {
        Up(u8),
    }
    #[derive(LogEvent, logevent::FromLine)]
    struct Failed {
        state: State,
        #[log(error)]
        error: Option<Box<dyn std::error::Error>>,
    }
    #[derive(LogEvent)]
    struct Measured(#[log(rename = "len", with = String::len)] String);

    let failed = Failed { state: State::Up(1), error: Some("no".into()) };
    assert_eq!(fields(failed), r#""state":{"type":"Up","up":1},"error":"no""#);
    assert_eq!(fields(Measured("ab".into())), r#""len":2"#);
}
