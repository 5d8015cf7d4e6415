//! `#[log(error)]`.

use crate::{fields, logged, stock_text};
use logevent::{LogEvent, LogValue, Logger};
use logevent_tests::formats;
use std::error::Error;
use std::fmt;
use std::sync::Arc;

#[derive(Debug, thiserror::Error)]
#[error("{text}")]
struct Link {
    text: String,
    source: Option<Box<dyn Error + Send + Sync>>,
}

/// Errors with these texts, from the outermost to the root.
fn chain(texts: impl IntoIterator<Item: ToString>) -> Link {
    let mut links = texts.into_iter().map(|it| Link { text: it.to_string(), source: None });
    let (outer, rest) = (links.next().unwrap(), links.collect::<Vec<_>>());
    let source = rest.into_iter().rfold(None, |source, link| Some(Link { source, ..link }.into()));
    Link { source, ..outer }
}

#[derive(LogEvent)]
#[log(level = "error")]
struct Failed<E> {
    #[log(error)]
    cause: E,
}

#[test]
fn every_way_to_hold_an_error_gives_the_whole_chain() {
    macro_rules! check {
        ($($ty:ty = $value:expr;)*) => {$({
            #[derive(LogEvent)]
            struct Held<'a> {
                #[log(error)]
                error: $ty,
                #[log(skip)]
                lifetime: &'a (),
            }
            let written = fields(Held { error: $value, lifetime: &() });
            assert_eq!(written, r#""error":"outer: inner: root""#, "{}", stringify!($ty));
        })*};
    }
    trait Retryable: Error {}
    impl Retryable for Link {}
    let error = || chain(["outer", "inner", "root"]);
    let anyhow = || anyhow::anyhow!("root").context("inner").context("outer");
    check! {
        Link = error();
        &'a Link = &error();
        &'a mut Link = &mut error();
        Arc<Link> = Arc::new(error());
        Option<Link> = Some(error());
        &'a Option<Link> = &Some(error());
        &'a dyn Error = &error();
        &'a (dyn Error + Send + Sync + 'static) = &error();
        Option<&'a dyn Error> = Some(&error());
        Box<dyn Error> = error().into();
        Box<dyn Error + Send + 'a> = Box::new(error());
        Box<dyn Error + Send + Sync> = error().into();
        &'a Box<dyn Error> = &error().into();
        Option<Box<dyn Error>> = Some(error().into());
        Box<dyn Retryable> = Box::new(error());
        Arc<dyn Error + Send + Sync> = Arc::new(error());
        std::io::Error = std::io::Error::other(error());
        anyhow::Error = anyhow();
        &'a anyhow::Error = &anyhow();
        Arc<anyhow::Error> = Arc::new(anyhow());
        &'a Arc<anyhow::Error> = &Arc::new(anyhow());
        Option<anyhow::Error> = Some(anyhow());
        Option<&'a anyhow::Error> = Some(&anyhow());
        &'a Option<anyhow::Error> = &Some(anyhow());
    }
}

#[test]
fn none_is_left_out_but_an_error_without_text_is_not() {
    #[derive(LogEvent)]
    struct Finished {
        #[log(error)]
        error: Option<anyhow::Error>,
    }
    assert_eq!(fields(Finished { error: None }), "");
    assert_eq!(fields(Finished { error: Some(anyhow::anyhow!("")) }), r#""error":"""#);
}

#[test]
fn error_with_display_takes_any_display_and_reads_no_source() {
    #[derive(LogEvent)]
    struct Refused<T> {
        #[log(error, display)]
        reason: Option<T>,
    }
    assert_eq!(fields(Refused { reason: Some(403) }), r#""error":"403""#);
    assert_eq!(fields(Refused { reason: Some(chain(["outer", "root"])) }), r#""error":"outer""#);
    assert_eq!(fields(Refused { reason: None::<u8> }), "");
}

#[test]
fn a_source_that_was_already_printed_is_not_repeated() {
    for (texts, expected) in [
        (&["launch: no capacity", "no capacity"][..], "launch: no capacity"),
        (&["a: b: c", "b: c", "c"], "a: b: c"),
        (&["denied", "denied", "expired"], "denied: expired"),
        (&["get (timed out) failed", "timed out", "reset"], "get (timed out) failed: reset"),
        (&["", "inner", "", "root"], "inner: root"),
        (&["connection failed", "io"], "connection failed: io"),
        (&["reading the timeout setting", "timeout"], "reading the timeout setting: timeout"),
        (&["bad timeout-seconds", "timeout"], "bad timeout-seconds: timeout"),
        (&["reset (while reading)", "reset"], "reset (while reading)"),
    ] {
        assert_eq!(fields(Failed { cause: chain(texts) }), format!(r#""error":"{expected}""#));
    }
}

#[test]
fn a_deep_chain_is_cut_after_32_errors() {
    let whole = (1..=32).map(|n| n.to_string()).collect::<Vec<_>>().join(": ");
    assert_eq!(fields(Failed { cause: chain(1..=32) }), format!(r#""error":"{whole}""#));
    let cut = format!(r#""error":"{whole}: [more causes]""#);
    assert_eq!(fields(Failed { cause: chain(1..=500) }), cut);
}

#[test]
fn a_cyclic_chain_ends() {
    #[derive(Debug)]
    struct Turn(bool);
    impl fmt::Display for Turn {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(if self.0 { "ping" } else { "pong" })
        }
    }
    impl Error for Turn {
        fn source(&self) -> Option<&(dyn Error + 'static)> {
            Some(if self.0 { &Turn(false) } else { &Turn(true) })
        }
    }
    assert_eq!(fields(Failed { cause: Turn(true) }), r#""error":"ping: pong: [more causes]""#);
}

#[test]
fn the_error_has_the_formats_key_and_its_declared_place() {
    #[derive(LogValue)]
    struct Failure {
        #[log(error)]
        cause: Link,
    }
    #[derive(LogEvent)]
    #[log(level = "error", rename_all = "UPPERCASE")]
    struct Between {
        a: u8,
        #[log(flatten)]
        failure: Failure,
        z: u8,
    }
    let event = Between { a: 1, failure: Failure { cause: chain(["x", "y"]) }, z: 2 };
    for (name, format) in formats() {
        let expected = match name {
            "json" | "karpenter" | "zap" | "slog" => r#""A":1,"error":"x: y","Z":2}"#,
            "logrus-json" => {
                r#"{"A":1,"Z":2,"error":"x: y","level":"error","msg":"between","time":"2025-08-11T11:22:26Z"}"#
            }
            "kube-json" => r#""A":1,"err":"x: y","Z":2}"#,
            "klog" => r#""between" err="x: y" A=1 Z=2"#,
            "logrus" => r#"A=1 Z=2 error="x: y""#,
            _ => r#"A=1 error="x: y" Z=2"#,
        };
        let line = logged(|| Logger::builder(format.clone()), || event.emit());
        assert!(line.trim_end().ends_with(expected), "{name}: {line}");
    }
    assert!(stock_text("info", || event.emit()).ends_with("between A=1 error=x: y Z=2\n"));
}
