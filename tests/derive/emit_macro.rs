//! `emit!`.

use crate::{fields_at, json, lines, stock_text};
use logevent::{LogEvent, emit, testing};
use std::cell::Cell;
use std::num::ParseIntError;

#[derive(LogEvent)]
#[log(v = 3)]
struct Planned {
    pods: u32,
}

#[derive(LogEvent)]
enum Sync {
    #[log(level = "debug")]
    Done { pods: u32 },
    #[log(level = "warn")]
    Slow,
}

/// How often `log` calls the function that it is given, under one logger, one layer and one stock
/// subscriber in turn.
fn evaluations(filter: &str, log: fn(&dyn Fn() -> u32)) -> u32 {
    let count = Cell::new(0);
    let pods = || {
        count.set(count.get() + 1);
        7
    };
    let body = || log(&pods);
    lines(filter, body);
    stock_text(filter, body);
    count.get()
}

#[test]
fn the_expression_is_evaluated_once_if_wanted_and_not_at_all_otherwise() {
    let at = |filter| evaluations(filter, |pods| emit!(Planned { pods: pods() }));
    assert_eq!(at("debug"), 3);
    assert_eq!(at("info"), 0);
    assert_eq!(at("trace,derive::emit_macro::Planned=off"), 0);
}

#[test]
fn a_verbosity_below_the_events_skips_the_expression() {
    let text = testing::capture(json("v=2"), || emit!(Planned { pods: "x".parse().unwrap() }));
    assert_eq!(text, "");
}

#[test]
fn an_enum_is_skipped_only_when_every_variant_is_filtered_out() {
    let at = |filter| evaluations(filter, |pods| emit!(Sync::Done { pods: pods() }));
    assert_eq!(at("error"), 0);
    assert_eq!(at("warn,derive::emit_macro::Sync::Slow=off"), 0);
    assert_eq!(at("warn"), 3);

    let written = lines("warn", || {
        emit!(Sync::Done { pods: 1 });
        emit!(Sync::Slow);
    });
    assert_eq!(written, [r#"{"level":"WARN","message":"slow"}"#]);
}

#[test]
fn it_borrows_a_value_and_keeps_temporaries_alive() {
    #[derive(LogEvent)]
    struct Borrowed<'a> {
        name: &'a str,
        text: std::fmt::Arguments<'a>,
    }
    let pods = 2;
    let written = fields_at("info", || {
        emit!(Borrowed { name: &"a".repeat(pods), text: format_args!("{pods} pods") },)
    });
    assert_eq!(written, r#""name":"aa","text":"2 pods""#);

    let written = lines("debug", || {
        let event = Planned { pods: 1 };
        emit!(event);
        emit!(&event);
    });
    assert_eq!(written.len(), 2);
}

#[test]
fn a_question_mark_returns_from_the_caller() {
    fn plan(pods: &str) -> Result<(), ParseIntError> {
        emit!(Planned { pods: pods.parse()? });
        Ok(())
    }
    assert_eq!(fields_at("debug", || plan("3").unwrap()), r#""pods":3"#);
    assert_eq!(lines("debug", || assert!(plan("x").is_err())), [""; 0]);
    assert_eq!(lines("info", || plan("x").unwrap()), [""; 0]);
}

#[test]
fn it_can_await_and_the_future_stays_send() {
    /// Is not `Send` itself, and need not be, since it is built after the `await`.
    #[derive(LogEvent)]
    struct Listed {
        pods: u32,
        node: std::rc::Rc<str>,
    }
    async fn count() -> u32 {
        tokio::task::yield_now().await;
        tracing::info!("counting");
        3
    }
    fn run(future: impl Future<Output = ()> + Send) {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(future);
    }
    let written = lines("info", || {
        run(async {
            emit!(Listed { pods: count().await, node: "a".into() });
            Listed { pods: count().await, node: "b".into() }.emit();
            tokio::task::yield_now().await;
        });
    });
    assert_eq!(written.len(), 4);
    assert!(written[1].ends_with(r#""listed","pods":3,"node":"a"}"#));
}
