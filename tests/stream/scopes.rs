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

#[test]
fn a_directive_finds_nested_keys_durations_and_the_error_in_every_format() {
    #[derive(logevent::LogValue)]
    struct Spec {
        zones: [&'static str; 2],
        labels: std::collections::BTreeMap<&'static str, u8>,
    }

    #[derive(LogContext)]
    struct Launch {
        spec: Spec,
        ttl: std::time::Duration,
        odd: &'static str,
        #[log(error, display)]
        error: &'static str,
    }

    let launch = || {
        let spec = Spec { zones: ["a", "b"], labels: [("app.io/size", 2)].into() };
        Launch { spec, ttl: std::time::Duration::from_secs(90), odd: "}},[{", error: "no" }.span()
    };
    let hits =
        r#"spec.zones.1=b spec.labels.app.io/size=2 spec.zones ttl=1m30s error=no odd="}},[{""#;
    let misses = r#"spec.zones.0=b spec.zones.2 spec.zone spec.labels.app=2 zones.1=b odd="{""#;
    for (fields, is_hit) in [(hits, true), (misses, false)] {
        for (field, (name, format)) in
            fields.split(' ').flat_map(|it| formats().map(move |f| (it, f)))
        {
            let filter = format!("[{{{field}}}]=debug,other=warn");
            let builder = || Logger::builder(format.clone()).filter(&filter);
            let text = logged(builder, || launch().in_scope(|| debug!("step")));
            assert_eq!(text.contains("step"), is_hit, "{field} in {name}");
        }
    }
}

#[test]
fn keys_alone_select_a_typed_event_too() {
    let steps = |filter| lines_at(filter, || Step { n: 1 }.emit()).len();
    assert_eq!(["[{n}]=debug", "[{m}]=debug", "debug,[{n}]=info"].map(steps), [1, 0, 0]);
}

#[test]
fn a_level_has_taken_effect_when_it_is_set_though_another_thread_set_it_first() {
    use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
    use tracing::subscriber::Interest;
    use tracing_subscriber::{Layer, filter::LevelFilter};

    /// 1 once the next rebuild of tracing's cache is to be slow, and 2 while it is.
    static STAGE: AtomicU8 = AtomicU8::new(0);

    struct Slow;

    impl<S: tracing::Subscriber> Layer<S> for Slow {
        fn register_callsite(&self, _: &'static tracing::Metadata<'static>) -> Interest {
            if STAGE.compare_exchange(1, 2, SeqCst, SeqCst).is_ok() {
                std::thread::sleep(std::time::Duration::from_millis(300));
            }
            Interest::always()
        }
    }

    let stderr = logevent_tests::isolated(|| {
        let others = tracing_subscriber::registry().with(Slow.with_filter(LevelFilter::INFO));
        let _guard = logfmt().init_with(others).unwrap();
        let (first, second) = (info_span!("first"), info_span!("second"));
        STAGE.store(1, SeqCst);
        let other = std::thread::spawn(move || set_span_level(&first, Level::DEBUG));
        while STAGE.load(SeqCst) != 2 {
            std::thread::yield_now();
        }
        set_span_level(&second, Level::DEBUG);
        second.in_scope(|| Step { n: 1 }.emit());
        other.join().unwrap();
    });
    assert_eq!(timeless(&stderr), ["level=debug msg=step n=1"]);
}

#[test]
fn an_id_of_zero_is_none_and_any_other_is_its_hex_digits() {
    let ids = |trace, span| {
        let builder = || logfmt().trace_ids(move || Some(TraceIds::new(trace, span)));
        timeless(&logged(builder, || Ping.emit()))[0].replace("level=info msg=ping", "")
    };
    let (trace, span) = (0x0123_4567_89ab_cdef_fedc_ba98_7654_3210, 0xf0e1_d2c3_b4a5_9687);
    assert_eq!(ids(trace, span), format!(" trace_id={trace:032x} span_id={span:016x}"));
    assert_eq!(ids(trace, 0), format!(" trace_id={trace:032x}"));
    assert_eq!([ids(0, 0), ids(0, span)], ["", ""]);
}

#[test]
fn a_plain_spans_field_never_hides_a_typed_contexts() {
    let lines = lines_at("info", || {
        let _object = Object { name: "web" }.span().entered();
        info_span!("same", name = "web").in_scope(|| Ping.emit());
        let helper = info_span!("helper", name = "auth", n = 1).entered();
        Ping.emit();
        helper.record("name", "tls");
        Ping.emit();
        info_span!("inner", name = "key", n = 2).in_scope(|| Ping.emit());
        Object { name: "db" }.span().in_scope(|| Ping.emit());
    });
    let fields = [
        "name=web",
        "name=web fields.name=auth n=1",
        "name=web fields.name=tls n=1",
        "name=web fields.name=key n=2",
        "fields.name=tls n=1 name=db",
    ];
    assert_eq!(lines, fields.map(|it| format!("level=info msg=ping {it}")));
}

#[test]
fn a_change_reaches_every_descendant_whichever_others_have_closed() {
    let lines = lines_at("[{round=2}]=debug", || {
        let root = info_span!("root", round = 0);
        let leaf = |n| info_span!(parent: &info_span!(parent: &root, "middle"), "leaf", n);
        let mut leaves = Vec::from_iter((0..5).map(leaf));
        for round in 1..4 {
            root.record("round", round);
            leaves.iter().for_each(|leaf| _ = leaf.in_scope(|| (Ping.emit(), debug!("step"))));
            leaves.remove([4, 0, 1][round - 1]);
        }
    });
    let with = |text| lines.iter().filter(|line| line.contains(text)).count();
    assert_eq!(["ping round=1", "ping round=2", "ping round=3", "step"].map(with), [5, 4, 3, 4]);
}

/// If each `record` had the chain merged again, this would take 450 million steps.
#[test]
fn a_change_to_one_span_leaves_its_siblings_deep_chain_merged() {
    let text = logevent::testing::capture(logfmt(), || {
        let root = info_span!("root");
        let mut retry = root.clone();
        for attempt in 0..30_000 {
            retry = info_span!(parent: &retry, "retry", attempt);
            retry.in_scope(|| Ping.emit());
            let request = info_span!(parent: &root, "request", status = field::Empty);
            let query = info_span!(parent: &request, "query");
            query.in_scope(|| Ping.emit());
            request.record("status", 200);
        }
    });
    assert_eq!(text.matches("attempt=").count(), 30_000);
}
