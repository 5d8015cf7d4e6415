//! Several loggers in one subscriber, beside other people's layers.

use crate::filters::{ladder, messages};
use crate::harness::*;
use logevent::{Format, LogContext, LogEvent, Logger, Rewrite};
use logevent_tests::{Shared, isolated, json_lines};
use serde_json::json;
use std::sync::Mutex;
use tracing::level_filters::LevelFilter;
use tracing::{Span, Subscriber, debug_span, info, info_span};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::{Layer, fmt, registry};

fn stock<S: Subscriber + for<'a> LookupSpan<'a>>(out: &Shared) -> impl Layer<S> + use<S> {
    fmt::layer().json().with_writer(Mutex::new(out.clone()))
}

#[test]
fn each_logger_has_its_own_format_and_filter() {
    let (klog, klog_out) = built(Logger::builder(Format::klog()).filter("2"));
    let (zap, zap_out) = built(Logger::builder(Format::zap()).filter("error"));
    let theirs = Shared::default();
    let subscriber = registry()
        .with(klog.layer())
        .with(stock(&theirs).with_filter(LevelFilter::DEBUG))
        .with(zap.layer());
    under(subscriber, || {
        ladder();
        klog.set_filter("off").unwrap();
        zap.set_filter("warn").unwrap();
        ladder();
    });
    assert_eq!(messages("klog", &klog_out.text()), "error warn v0 v1 v2");
    assert_eq!(messages("zap", &zap_out.text()), "error error warn");
    assert_eq!(json_lines(&theirs.text()).len(), 2 * 7);
    assert_eq!((klog.stats().written, zap.stats().written), (5, 3));
}

#[test]
fn a_silent_logger_takes_nothing_from_an_unfiltered_layer() {
    isolated(|| {
        let (theirs, (logger, ours)) = (Shared::default(), built(logfmt().filter("off")));
        let subscriber = registry().with(stock(&theirs)).with(logger.layer());
        tracing::subscriber::set_global_default(subscriber).unwrap();
        ladder();
        assert_eq!((json_lines(&theirs.text()).len(), ours.text().len()), (10, 0));
    });
}

#[test]
fn each_logger_has_its_own_context_detail_and_rules() {
    #[derive(LogEvent)]
    struct Synced {
        pods: u8,
        #[log(level = "debug")]
        plan: &'static str,
    }

    let (brief, brief_out) = built(logfmt().name("brief").rewrite("lib", |_| Rewrite::Drop));
    let (full, full_out) = built(logfmt().name("full").filter("debug"));
    let theirs = Shared::default();
    under(registry().with(vec![brief.layer(), full.layer()]).with(stock(&theirs)), || {
        let _object = Object { name: "web" }.span().entered();
        let _step = debug_span!("step", step = 1).entered();
        let call = info_span!(target: "lib", "call", token = "a").entered();
        call.record("token", "b");
        Synced { pods: 3, plan: "grow" }.emit();
    });
    assert_eq!(timeless(&brief_out.text()), ["level=info logger=brief msg=synced name=web pods=3"]);
    let line = "level=info logger=full msg=synced name=web step=1 token=b pods=3 plan=grow";
    assert_eq!(timeless(&full_out.text()), [line]);
    let theirs = &json_lines(&theirs.text())[0];
    assert_eq!(theirs["fields"], json!({"message": "synced", "pods": 3, "plan": "grow"}));
    assert_eq!(theirs["span"]["token"], "b");
}

#[test]
fn a_span_that_only_another_layer_wants_passes_its_context_on() {
    let (theirs, (logger, ours)) = (Shared::default(), built(logfmt()));
    under(registry().with(stock(&theirs)).with(logger.layer()), || {
        let step = Object { name: "web" }.span().in_scope(|| {
            let _step = debug_span!("step", step = 1).entered();
            Span::current()
        });
        step.record("step", 2);
        elsewhere(|| step.in_scope(|| Ping.emit()));
        info!(target: "t", parent: &step, "named");
        info_span!(parent: &step, "child", child = 1).in_scope(|| Ping.emit());
    });
    let expected =
        ["msg=ping name=web", "logger=t msg=named name=web", "msg=ping name=web child=1"];
    assert_eq!(timeless(&ours.text()), expected.map(|rest| format!("level=info {rest}")));
}

#[test]
fn each_of_very_many_open_spans_keeps_its_own_fields_in_each_logger() {
    let ((first, one), (second, other)) = (built(logfmt()), built(logfmt()));
    let mut expected = Vec::new();
    under(registry().with(first.layer()).with(second.layer()), || {
        let mut spans = Vec::from_iter((0..10_000).map(|n| (n, info_span!("task", n))));
        spans.retain(|(n, _)| n % 3 == 0);
        spans.extend((10_000..15_000).map(|n| (n, info_span!("task", n))));
        for (n, span) in spans {
            span.in_scope(|| Ping.emit());
            expected.push(format!("level=info msg=ping n={n}"));
        }
    });
    assert!(timeless(&one.text()) == expected && one.text() == other.text());
}

#[test]
fn a_further_filter_can_be_put_on_the_layer() {
    let (logger, out) = built(logfmt().filter("trace"));
    under(registry().with(logger.layer().with_filter(LevelFilter::WARN)), ladder);
    assert_eq!(messages("logfmt", &out.text()), "error warn");
}

#[test]
fn a_capture_inside_another_keeps_its_lines_and_context_apart() {
    let outer = lines(|| {
        let _outer = Object { name: "outer" }.span().entered();
        Ping.emit();
        let inner = logevent::testing::capture(logfmt(), || Ping.emit());
        assert_eq!(timeless(&inner), ["level=info msg=ping"]);
        Ping.emit();
    });
    assert_eq!(outer, ["level=info msg=ping name=outer"; 2]);
}

/// Whether or not `init` itself ran under a scoped subscriber.
fn a_scoped_subscriber_comes_before_the_installed_one(init: fn() -> logevent::Guard) {
    let stderr = logevent_tests::isolated(|| {
        let _guard = init();
        let captured = logevent::testing::capture(logfmt().name("scoped"), || Ping.emit());
        assert_eq!(timeless(&captured), ["level=info logger=scoped msg=ping"]);
        Ping.emit();
    });
    assert_eq!(timeless(&stderr), ["level=info msg=ping"]);
}

#[test]
fn a_scope_after_init_takes_its_events() {
    a_scoped_subscriber_comes_before_the_installed_one(|| logfmt().init().unwrap());
}

#[test]
fn init_inside_a_scope_does_not_claim_later_scopes() {
    a_scoped_subscriber_comes_before_the_installed_one(|| {
        let scoped = tracing::subscriber::NoSubscriber::new();
        tracing::subscriber::with_default(scoped, || logfmt().init().unwrap())
    });
}
