//! Layers that are swapped through `reload` while spans are open.

use crate::harness::*;
use logevent::{Format, KRef, LogContext, LogEvent, LogValue, Logger, Rewrite};
use logevent_tests::{formats, isolated};
use std::time::Duration;
use tracing::{Level, Span, debug, error, info, info_span};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{Layer, registry, reload};

#[derive(LogValue)]
struct Spec {
    zones: [&'static str; 2],
    ttl: Duration,
}

#[derive(LogContext)]
#[log(hold)]
struct Job {
    #[log(logger)]
    part: &'static str,
    pod: KRef<'static>,
    spec: Spec,
    empty: &'static str,
    #[log(level = "debug")]
    detail: u8,
    #[log(redact)]
    password: &'static str,
}

fn job() -> Span {
    let spec = Spec { zones: ["a", "b c"], ttl: Duration::from_secs(90) };
    let pod = KRef::namespaced("shop", "web");
    Job { part: "sync", pod, spec, empty: "", detail: 1, password: "p" }.span()
}

/// Runs `body` under `first`. Its argument swaps a layer of `second` in.
fn swapping(first: &Logger, second: &Logger, body: impl FnOnce(&dyn Fn())) {
    let (layer, handle) = reload::Layer::new(first.layer().boxed());
    under(registry().with(layer), || body(&|| handle.reload(second.layer().boxed()).unwrap()));
}

#[test]
fn another_logger_writes_an_open_context_as_if_it_had_always_been_there() {
    let program = |swap: &dyn Fn()| {
        let _job = job().entered();
        let call = info_span!("call", n = 1, token = "t", error = ?"lost", late = 0).entered();
        call.record("late", 2.5);
        let waiting = info_span!("waiting", side = true);
        swap();
        info!("entered before");
        swap();
        waiting.record("side", false).in_scope(|| info_span!("new", m = 2).in_scope(|| info!("a")));
    };
    for (name, format) in formats() {
        let builder = || {
            let hide = |key: &str| if key == "token" { Rewrite::Drop } else { Rewrite::Keep };
            Logger::builder(format.clone()).span_names(true).rewrite("", move |it| hide(it.key()))
        };
        let ((old, _), (new, out)) = (built(Logger::builder(Format::klog())), built(builder()));
        swapping(&old, &new, program);
        let unswapped = logged(builder, || program(&|| ()));
        assert_eq!(without_pid(&out.text()), without_pid(&unswapped), "{name}");
    }
}

#[test]
fn held_lines_and_a_spans_level_pass_to_the_same_logger() {
    let (logger, out) = built(logfmt().hold("debug"));
    swapping(&logger, &logger, |swap| {
        let (job, raised) = (job(), info_span!("raised"));
        logevent::set_span_level(&raised, Level::DEBUG);
        job.in_scope(|| debug!("first"));
        swap();
        raised.in_scope(|| debug!("raised"));
        job.in_scope(|| (debug!("second"), error!("failed")));
    });
    assert_eq!(crate::filters::messages("logfmt", &out.text()), "raised first second failed");
}

#[test]
fn held_lines_count_as_dropped_for_another_logger() {
    let ((old, _), (new, out)) = (built(logfmt().hold("debug")), built(logfmt().hold("debug")));
    swapping(&old, &new, |swap| job().in_scope(|| (debug!("first"), swap(), error!("failed")).0));
    let lines = timeless(&out.text());
    assert!(lines.len() == 2 && lines[0].ends_with("dropped=1"), "{lines:?}");
}

#[test]
fn a_subscriber_that_takes_no_filters_takes_the_logger() {
    let stderr = isolated(|| {
        let others = || {
            let fmt = tracing_subscriber::fmt().with_writer(std::io::sink);
            fmt.with_env_filter("info").with_filter_reloading().finish()
        };
        let (logger, out) = built(logfmt());
        under(others().with(logger.layer()), || Ping.emit());
        assert_eq!(timeless(&out.text()), ["level=info msg=ping"]);
        let _guard = logfmt().init_with(others()).unwrap();
        Ping.emit();
    });
    assert_eq!(timeless(&stderr), ["level=info msg=ping"]);
}
