//! What a line inherits from the logger and from spans.

use crate::harness::*;
use crate::readers::{get, records};
use logevent::{Format, KRef, Keyed, LogContext, LogEvent, LogValue, Logger};
use logevent_tests::formats;
use std::pin::pin;
use std::task::{Context, Waker};
use tracing::field::Empty;
use tracing::instrument::WithSubscriber;
use tracing::{Instrument, Span, debug_span, error, info, info_span, trace_span};
use tracing_subscriber::layer::SubscriberExt;

#[derive(LogEvent)]
struct Renamed<'a> {
    before: u8,
    name: Option<&'a str>,
}

#[derive(LogContext)]
struct Build {
    commit: &'static str,
}

#[test]
fn the_order_is_logger_then_outer_then_inner_then_event() {
    let text = logged(
        || logfmt().name("app").with(&Build { commit: "abc" }),
        || {
            let _outer = info_span!("outer", z = 1).entered();
            let _inner = Object { name: "web" }.span().entered();
            tracing::info!(target: "", before = 2, "renamed");
        },
    );
    let line = "level=info logger=app msg=renamed commit=abc z=1 name=web before=2";
    assert_eq!(timeless(&text), [line]);
}

#[test]
fn the_innermost_use_of_a_key_wins_in_every_format() {
    for (name, format) in formats() {
        let text = logged(
            || Logger::builder(format.clone()).with(&Object { name: "bound" }),
            || {
                Ping.emit();
                let _outer = Object { name: "outer" }.span().entered();
                Ping.emit();
                let _inner = Object { name: "inner" }.span().entered();
                Ping.emit();
                Renamed { before: 1, name: Some("typed") }.emit();
                info!(name = "plain");
            },
        );
        let winners = ["bound", "outer", "inner", "typed", "plain"];
        assert_eq!(text.lines().count(), winners.len());
        for (line, winner) in text.lines().zip(winners) {
            let present: Vec<_> = winners.into_iter().filter(|it| line.contains(it)).collect();
            assert_eq!(present, [winner], "{name}: {line}");
        }
    }
}

#[test]
fn a_key_of_an_event_never_means_the_contexts_field() {
    for (format_name, format) in formats() {
        let text = logged(
            || Logger::builder(format.clone()),
            || {
                let _span =
                    info_span!("span", name = "outer", "a b" = "outer", error = "outer").entered();
                let none = None::<&str>;
                tracing::info!(name = none, "a b" = "", error = none, "plain");
                logevent::info!(name = "", "a b" = none, error = none, "inline");
                Ping.emit();
            },
        );
        let inherited = Vec::from_iter(text.lines().map(|line| line.matches("outer").count()));
        assert_eq!(inherited, [0, 0, 3], "{format_name}: {text}");
    }
}

#[test]
fn an_event_that_names_a_key_twice_has_it_once_and_still_hides_an_absent_one() {
    for (name, format) in formats().filter(|(name, _)| *name != "pretty") {
        let text = logged_as(&format, || {
            let _span = info_span!("span", gone = "outer").entered();
            info!(step = "first", gone = Empty, step = "last", "plain");
            logevent::info!(step = "first", gone = Empty, step = "last", "inline");
        });
        for record in records(name, &text) {
            assert_eq!(
                (get(&record, "step"), get(&record, "gone")),
                (Some("last"), None),
                "{name}"
            );
        }
        assert_eq!((text.lines().count(), text.contains("first")), (2, false), "{name}: {text}");
    }
}

#[test]
fn an_empty_key_is_the_same_in_an_inline_call_and_a_plain_event() {
    let text = logged(logfmt, || {
        info!(target: "", a = 0, "" = 1, "empty");
        logevent::info!(target: "", a = 0, "" = 1, "empty");
    });
    assert_eq!(timeless(&text), ["level=info msg=empty a=0 _=1"; 2]);
}

#[test]
fn the_winner_stays_in_its_own_place_and_only_an_events_empty_field_hides_a_key() {
    let lines = lines(|| {
        let _span = info_span!("span", name = "outer", zone = "a").entered();
        Renamed { before: 1, name: Some("own") }.emit();
        Renamed { before: 1, name: Some("") }.emit();
        Object { name: "" }.span().in_scope(|| Ping.emit());
    });
    let expected = [
        "level=info msg=renamed zone=a before=1 name=own",
        "level=info msg=renamed zone=a before=1",
        "level=info msg=ping name=outer zone=a",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn klog_keeps_the_earlier_of_two_identical_pairs() {
    let text = logged_as(&Format::klog(), || {
        Object { name: "web" }.span().in_scope(|| Renamed { before: 1, name: Some("web") }.emit());
    });
    assert!(text.ends_with("] \"renamed\" name=\"web\" before=1\n"), "{text}");
}

#[test]
fn a_span_field_named_like_the_span_or_the_header_is_kept() {
    for (name, format) in formats().filter(|(name, _)| *name != "pretty") {
        let text = logged_as(&format, || {
            info_span!("the-span", name = "web", level = "top").in_scope(|| Ping.emit());
        });
        let record = &records(name, &text)[0];
        let key = if matches!(name, "klog" | "kube-json") { "level" } else { "fields.level" };
        assert_eq!((get(record, "name"), get(record, key)), (Some("web"), Some("top")), "{text}");
        assert!(!text.contains("the-span"), "{text}");
    }
}

#[test]
fn a_field_recorded_later_takes_its_declared_place() {
    let lines = lines(|| {
        let span = info_span!("span", first = Empty, second = 2, third = Empty);
        let _entered = span.enter();
        let _child = Object { name: "web" }.span().entered();
        Ping.emit();
        span.record("third", 3).record("first", "one");
        Ping.emit();
        elsewhere(|| _ = span.record("second", "two").record("third", ""));
        Ping.emit();
    });
    let expected = [
        "level=info msg=ping second=2 name=web",
        "level=info msg=ping first=one second=2 third=3 name=web",
        "level=info msg=ping first=one second=two name=web",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_typed_context_can_be_recorded_on() {
    let lines = lines(|| {
        let _entered = Object { name: "" }.span().entered();
        Span::current().record("name", "found");
        Ping.emit();
    });
    assert_eq!(lines, ["level=info msg=ping name=found"]);
}

#[test]
fn a_value_recorded_on_a_typed_context_follows_the_options_of_its_field() {
    #[derive(LogValue)]
    struct Password(#[log(redact)] ());

    #[derive(LogValue)]
    struct Login {
        password: Password,
    }

    #[derive(LogContext, Default)]
    struct Later<'a> {
        #[log(logger)]
        queue: Option<&'a str>,
        #[log(redact)]
        token: Option<&'a str>,
        #[log(flatten)]
        login: Option<Login>,
        #[log(level = "debug")]
        detail: Option<u8>,
        #[log(keep_empty)]
        namespace: Option<&'a str>,
        #[log(error, display)]
        cause: Option<&'a str>,
        #[log(logger)]
        worker: &'a str,
    }
    let body = || {
        let span = Later { worker: "first", ..Later::default() }.span().entered();
        span.record("token", "hunter2").record("password", "hunter2").record("detail", 7);
        span.record("namespace", "").record("error", "gone").record("queue", "drain");
        Ping.emit();
        span.record("worker", "");
        Ping.emit();
    };
    let line = |name, detail| {
        let hidden = "token=[redacted] password=[redacted]";
        format!(r#"level=info logger={name} msg=ping {hidden} {detail}namespace="" error=gone"#)
    };
    assert_eq!(lines(body), [line("drain.first", ""), line("drain", "")]);
    assert_eq!(lines_at("debug", body)[1], line("drain", "detail=7 "));
}

#[test]
fn a_span_that_is_entered_again_is_the_innermost_again() {
    let lines = lines(|| {
        let (first, second) = (Object { name: "web" }.span(), info_span!("second", second = 2));
        let _both = (first.enter(), second.enter());
        first.in_scope(|| {
            Ping.emit();
            info_span!("child", child = 3).in_scope(|| Ping.emit());
        });
        Ping.emit();
    });
    let expected = ["name=web", "name=web child=3", "second=2"];
    assert_eq!(lines, expected.map(|fields| format!("level=info msg=ping {fields}")));
}

#[test]
fn an_explicit_parent_replaces_the_current_span() {
    let lines = lines(|| {
        let other = info_span!("other", other = 1);
        let _current = info_span!("current", current = 1).entered();
        info!(target: "t", "here");
        info!(target: "t", parent: &other, "there");
        info!(target: "t", parent: None, "nowhere");
        info!(target: "t", "here");
        Object { name: "child" }.span_with_parent(&other).in_scope(|| Ping.emit());
        Object { name: "root" }.span_with_parent(None).in_scope(|| Ping.emit());
    });
    let expected = [
        "level=info logger=t msg=here current=1",
        "level=info logger=t msg=there other=1",
        "level=info logger=t msg=nowhere",
        "level=info logger=t msg=here current=1",
        "level=info msg=ping other=1 name=child",
        "level=info msg=ping name=root",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn spans_may_be_left_out_of_order() {
    let lines = lines(|| {
        let [a, b] = [info_span!("a", a = 1), info_span!("b", b = 1)].map(Span::entered);
        drop(a);
        Ping.emit();
        let child = info_span!("child", child = 1).entered();
        drop(b);
        Ping.emit();
        drop(child);
        Ping.emit();
    });
    let expected = [" b=1", " b=1 child=1", ""].map(|rest| format!("level=info msg=ping{rest}"));
    assert_eq!(lines, expected);
}

#[test]
fn a_closed_span_leaves_nothing_to_the_next() {
    let lines = lines(|| {
        Named { part: "first" }.span().in_scope(|| Ping.emit());
        info_span!("second", key = 1).in_scope(|| Ping.emit());
        info_span!("third").in_scope(|| Ping.emit());
    });
    let expected = ["logger=first msg=ping", "msg=ping key=1", "msg=ping"];
    assert_eq!(lines, expected.map(|rest| format!("level=info {rest}")));
}

#[test]
fn a_deep_stack_of_spans_is_all_there() {
    let lines = lines(|| {
        let stack: Vec<_> = (0..200).map(|_| Named { part: "n" }.span().entered()).collect();
        Ping.emit();
        drop(stack);
    });
    assert_eq!(lines, [format!("level=info logger={} msg=ping", ["n"; 200].join("."))]);
}

#[test]
fn context_does_not_depend_on_the_filter() {
    let body = || {
        let _typed = Object { name: "web" }.span().entered();
        let _info = info_span!("info", info = 1).entered();
        let _debug = debug_span!("debug", debug = 1).entered();
        let _trace = trace_span!("trace", trace = 1).entered();
        error!(target: "t", "failed");
    };
    for (filter, verbose) in [
        ("error", ""),
        ("warn", ""),
        ("off,t=error", ""),
        ("info", ""),
        ("debug", " debug=1"),
        ("trace", " debug=1 trace=1"),
    ] {
        let line = format!("level=error logger=t msg=failed name=web info=1{verbose}");
        assert_eq!(lines_at(filter, body), [line], "at {filter}");
    }
}

#[test]
fn a_verbose_context_field_follows_the_filter_of_each_event() {
    #[derive(LogContext)]
    struct Detailed {
        #[log(level = "debug")]
        uid: u8,
    }

    let lines = lines_at("info,loud=debug", || {
        let _entered = Detailed { uid: 7 }.span().entered();
        info!(target: "quiet", "a");
        info!(target: "loud", "b");
        Ping.emit();
    });
    let expected = ["logger=quiet msg=a", "logger=loud msg=b uid=7", "msg=ping"];
    assert_eq!(lines, expected.map(|rest| format!("level=info {rest}")));
}

async fn ping_twice() {
    Ping.emit();
    tokio::task::yield_now().await;
    Ping.emit();
}

#[test]
fn interleaved_tasks_keep_their_own_contexts() {
    let lines = lines(|| {
        let task = |name| ping_twice().instrument(Object { name }.span());
        let (mut a, mut b) = (pin!(task("a")), pin!(task("b")));
        let waker = &mut Context::from_waker(Waker::noop());
        assert!(a.as_mut().poll(waker).is_pending() && b.as_mut().poll(waker).is_pending());
        Ping.emit();
        assert!(elsewhere(|| a.poll(&mut Context::from_waker(Waker::noop()))).is_ready());
        assert!(b.poll(waker).is_ready());
    });
    let expected = [" name=a", " name=b", "", " name=a", " name=b"];
    assert_eq!(lines, expected.map(|rest| format!("level=info msg=ping{rest}")));
}

#[test]
fn many_tasks_on_many_threads_never_mix() {
    #[derive(LogEvent)]
    struct Step<'a> {
        task: &'a str,
    }

    let assert_unmixed = |out: String| {
        let records = records("logfmt", &out);
        assert_eq!(records.len(), 50 * 20);
        records.iter().for_each(|record| assert_eq!(get(record, "name"), get(record, "task")));
    };
    let body = || {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(4).build().unwrap();
        let spawn = |number: u8| {
            let name = number.to_string();
            let span = Object { name: &name }.span();
            let steps = async move {
                for _ in 0..20 {
                    Step { task: &name }.emit();
                    tokio::task::yield_now().await;
                }
            };
            runtime.spawn(steps.instrument(span).with_current_subscriber())
        };
        let tasks: Vec<_> = (0..50).map(spawn).collect();
        tasks.into_iter().for_each(|task| runtime.block_on(task).unwrap());
    };
    assert_unmixed(logevent::testing::capture(logfmt(), body));

    let (logger, out) = built(logfmt());
    under(tracing_subscriber::registry().with(logger.layer()), body);
    assert_unmixed(out.text());
}

#[test]
fn names_are_joined_with_dots_in_every_format() {
    for (name, format) in formats() {
        let text = logged(
            || Logger::builder(format.clone()).name("controller"),
            || {
                let _parts =
                    ["disruption", "", "queue"].map(|part| Named { part }.span().entered());
                Ping.emit();
            },
        );
        assert!(text.contains("controller.disruption.queue"), "{text}");
        if name != "pretty" {
            let record = &records(name, &text)[0];
            assert_eq!(get(record, "logger"), Some("controller.disruption.queue"));
            assert_eq!(get(record, "part"), None);
        }
    }
}

#[test]
fn a_bound_context_extends_the_name_and_a_target_ends_it() {
    let text = logged(
        || logfmt().name("app").with(&Named { part: "bound" }),
        || {
            Named { part: "inner" }.span().in_scope(|| info!(target: "kube::client", "sent"));
            Ping.emit();
        },
    );
    let expected = ["app.bound.inner.kube::client msg=sent", "app.bound msg=ping"];
    assert_eq!(timeless(&text), expected.map(|rest| format!("level=info logger={rest}")));
}

#[derive(LogContext)]
struct Reconcile<'a> {
    object: Keyed<'a, KRef<'a>>,
}

fn reconcile(kind: &str, name: &str) -> Span {
    Reconcile { object: Keyed::new(kind, KRef::namespaced("shop", name)) }.span()
}

#[test]
fn a_key_may_be_known_only_at_run_time() {
    let body = || reconcile("Service", "web").in_scope(|| Ping.emit());
    let zap = logged_as(&Format::zap(), body);
    assert!(zap.ends_with(concat!(r#""ping","Service":{"name":"web","namespace":"shop"}}"#, "\n")));
    assert!(logged_as(&Format::klog(), body).ends_with("\"ping\" Service=\"shop/web\"\n"));
}

#[test]
fn a_run_time_key_obeys_the_rules_of_a_line() {
    let lines = lines(|| {
        for (kind, name) in [("Pod", "c"), ("msg", "d"), ("a b=\"", "e")] {
            let _outer = (reconcile("Pod", "a").entered(), reconcile("Job", "b").entered());
            reconcile(kind, name).in_scope(|| Ping.emit());
        }
    });
    let expected = [
        "level=info msg=ping Job=shop/b Pod=shop/c",
        "level=info msg=ping Pod=shop/a Job=shop/b fields.msg=shop/d",
        "level=info msg=ping Pod=shop/a Job=shop/b a_b__=shop/e",
    ];
    assert_eq!(lines, expected);
}
