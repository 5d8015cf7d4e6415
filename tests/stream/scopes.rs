//! Filters by scope, span names and trace ids.

use crate::harness::{Object, Ping, built, elsewhere, lines_at, logfmt, logged, timeless, under};
use logevent::{KRef, Keyed, LogContext, LogEvent, Logger, Rewrite, TraceIds, set_span_level};
use logevent_tests::formats;
use std::cell::Cell;
use tracing::{Level, Span, debug, debug_span, field, info, info_span, trace};
use tracing_subscriber::layer::SubscriberExt;

#[derive(LogEvent)]
#[log(level = "debug", message = "step")]
pub struct Step {
    pub n: usize,
}

#[derive(LogContext)]
#[log(target = "my_ctl::sync", rename_all = "camelCase")]
struct Reconcile<'a> {
    object: Keyed<'a, KRef<'a>>,
    namespace: &'a str,
    name: &'a str,
    retry_count: u32,
    #[log(redact)]
    token: &'a str,
}

fn reconcile(namespace: &str, name: &str) -> Span {
    let object = Keyed::new("Pod", KRef::namespaced(namespace, name));
    Reconcile { object, namespace, name, retry_count: name.len() as u32, token: "s" }.span()
}

#[test]
fn a_directive_selects_contexts_by_the_keys_on_the_line_in_every_format() {
    let objects = [("shop", "web"), ("shop", "web-2"), ("bank", "web"), ("a b", "x,y")];
    for (directive, selected) in [
        ("[{namespace=shop,name=web}]", &[0][..]),
        ("[{ name = web }]", &[0, 2]),
        ("[{name=we}]", &[]),
        ("[{name=web.*}]", &[]),
        (r#"[{namespace="a b",name="x,y"}]"#, &[3]),
        ("[{Pod=shop/web-2}]", &[1]),
        ("[{retryCount=5}]", &[1]),
        ("[{retryCount=05}]", &[]),
        ("[{retryCount=+5}]", &[]),
        ("[{retry_count=5}]", &[]),
        ("[{token=s}]", &[]),
        ("[{name}]", &[0, 1, 2, 3]),
        ("[Reconcile{namespace=bank}]", &[2]),
        ("[Other{namespace=bank}]", &[]),
        ("my_ctl[{namespace=bank}]", &[2]),
        ("my[{namespace=bank}]", &[]),
    ] {
        for (name, format) in formats() {
            let builder =
                || Logger::builder(format.clone()).filter(format!("info,{directive}=debug"));
            let text = logged(builder, || {
                for (n, (namespace, name)) in objects.into_iter().enumerate() {
                    reconcile(namespace, name).in_scope(|| debug!("step{n}"));
                }
                debug!("step4");
            });
            let written = Vec::from_iter((0..5).filter(|n| text.contains(&format!("step{n}"))));
            assert_eq!(written, selected, "{directive} in {name}");
        }
    }
}

#[test]
fn the_threshold_holds_at_any_depth_for_every_kind_of_record() {
    #[derive(LogEvent)]
    struct Synced {
        #[log(level = "debug")]
        plan: &'static str,
    }

    let everything = || {
        Step { n: 1 }.emit();
        debug!(target: "app", "plain");
        log::debug!(target: "lib", "record");
        trace!("too verbose");
        Synced { plan: "none" }.emit();
    };
    let lines = lines_at("info,lib=off,[watch{kind=nodes}]=debug", || {
        info_span!("watch", kind = "pods").in_scope(everything);
        let watch = info_span!("watch", kind = ?"nodes").entered();
        let inner = debug_span!("inner", depth = 2);
        drop(watch);
        elsewhere(|| inner.in_scope(everything));
        everything();
    });
    let inside = r#"kind="\"nodes\"" depth=2"#;
    let expected = [
        "level=info msg=synced kind=pods".to_owned(),
        format!("level=debug msg=step {inside} n=1"),
        format!("level=debug logger=app msg=plain {inside}"),
        format!("level=debug logger=lib msg=record {inside}"),
        format!("level=info msg=synced {inside} plan=none"),
        "level=info msg=synced".to_owned(),
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_verbose_span_that_does_not_match_changes_no_line() {
    let lines = lines_at("info,[pods{zone=a}]=debug", || {
        for zone in ["a", "b"] {
            debug_span!("pods", zone).in_scope(|| Ping.emit());
        }
    });
    assert_eq!(lines, ["level=info msg=ping zone=a", "level=info msg=ping"]);
}

#[test]
fn a_value_that_is_recorded_later_selects_the_span_and_its_children_from_then_on() {
    let lines = lines_at("info,[{user=ada}]=debug", || {
        let request = info_span!("request", user = field::Empty);
        let _child = info_span!(parent: &request, "child").entered();
        for (n, user) in ["bob", "ada", "eve"].into_iter().enumerate() {
            Step { n }.emit();
            request.record("user", user);
        }
        Step { n: 3 }.emit();
    });
    assert_eq!(lines, ["level=debug msg=step user=ada n=2"]);
}

#[test]
fn a_new_filter_applies_to_spans_that_are_open_and_a_bad_one_changes_nothing() {
    let (logger, out) = built(logfmt());
    assert_eq!(logger.filter(), "info");
    under(tracing_subscriber::registry().with(logger.layer()), || {
        let _web = Object { name: "web" }.span().entered();
        for (n, filter) in
            ["info", "warn,a=2,[{name=web}]=debug", "[{name=db}]=debug"].into_iter().enumerate()
        {
            logger.set_filter(filter).unwrap();
            assert!(logger.set_filter("[{name=web]=trace").is_err());
            assert_eq!(logger.filter(), filter);
            Step { n }.emit();
        }
    });
    assert_eq!(timeless(&out.text()), ["level=debug msg=step name=web n=1"]);
}

#[test]
fn a_bad_directive_is_shown_the_right_spelling() {
    for directive in [
        "{name=web}=debug",
        "[name=web]=debug",
        "[{name=web]=debug",
        "[{name:web}]=debug",
        "[]=debug",
        "[pods]debug",
        "[{a=1 b=2}]=debug",
        "[{=1}]=debug",
    ] {
        let error = logfmt().filter(directive).build().unwrap_err().to_string();
        assert!(error.starts_with(&format!("bad filter {directive:?}")), "{error}");
        assert!(error.contains("[{key=value,key=value}]=debug"), "{error}");
    }
}

#[test]
fn an_event_outside_the_scope_is_neither_built_nor_read() {
    let built = Cell::new(0);
    let step = || logevent::emit!(Step { n: built.replace(built.get() + 1) });
    lines_at("info,[{name=web}]=debug", || {
        Object { name: "db" }.span().in_scope(step);
        Object { name: "web" }.span().in_scope(|| built.set(0));
        step();
        assert_eq!(built.get(), 0);
    });
}

#[test]
fn one_span_can_be_turned_up_by_hand() {
    let lines = lines_at("info", || {
        let [web, db] = ["web", "db"].map(|name| Object { name }.span());
        let child = info_span!(parent: &web, "child");
        for (n, level) in [Level::DEBUG, Level::ERROR].into_iter().enumerate() {
            set_span_level(&web, level);
            [&child, &db].iter().for_each(|span| span.in_scope(|| Step { n }.emit()));
        }
        web.in_scope(|| Ping.emit());
    });
    assert_eq!(lines, ["level=debug msg=step name=web n=0", "level=info msg=ping name=web"]);
}

#[test]
fn span_names_are_those_of_the_plain_spans_and_come_last() {
    let text = logged(
        || logfmt().span_names(true),
        || {
            Ping.emit();
            let _spans = (info_span!("pods").entered(), Object { name: "web" }.span().entered());
            let _more = (debug_span!("hidden").entered(), info_span!("apply", n = 1).entered());
            Ping.emit();
            info!(target: "app", span = "mine", "own key");
        },
    );
    let expected = [
        "level=info msg=ping",
        "level=info msg=ping name=web n=1 span=pods:apply",
        r#"level=info logger=app msg="own key" name=web n=1 fields.span=mine span=pods:apply"#,
    ];
    assert_eq!(timeless(&text), expected);
}

#[test]
fn trace_ids_are_on_every_line_whatever_the_rules_and_a_source_may_fail() {
    let ids = || Some(TraceIds::new(0x4bf92f3577b34da6a3ce929d0e0e4736, 0xf067aa0ba902b7));
    let builder = || logfmt().trace_ids(ids).rewrite("app", |_| Rewrite::Drop);
    let text = logged(builder, || {
        Ping.emit();
        info!(target: "app", secret = 1, "plain");
    });
    let ids = "trace_id=4bf92f3577b34da6a3ce929d0e0e4736 span_id=00f067aa0ba902b7";
    assert!(text.lines().filter(|line| line.ends_with(ids)).count() == 2, "{text}");

    let text = logged(|| logfmt().trace_ids(|| panic!("no tracer")), || Ping.emit());
    assert_eq!(timeless(&text), ["level=info msg=ping"]);
}
