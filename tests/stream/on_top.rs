//! `init_with` answers tracing for the whole stack, and must turn off only what nobody wants.

use crate::harness::*;
use logevent::{LogContext, LogEvent, emit};
use logevent_tests::{Shared, isolated};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tracing::level_filters::LevelFilter;
use tracing::subscriber::Interest;
use tracing::{Metadata, Subscriber, debug, info, trace};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::{Layer, fmt, registry, reload};

#[derive(LogEvent)]
#[log(level = "debug", target = "c", message = "typed")]
struct Typed {
    built: bool,
}

/// Who saw which of the events: their own code, our logger and the other layer.
struct Stack {
    guard: logevent::Guard,
    ours: Shared,
    theirs: Shared,
}

impl Stack {
    fn new<S>(filter: &str, others: impl FnOnce(&Shared) -> S) -> Self
    where
        S: Subscriber + for<'a> LookupSpan<'a> + Send + Sync,
    {
        let (ours, theirs) = (Shared::default(), Shared::default());
        let logger = logfmt().filter(filter).writer(ours.clone()).panic_hook(false);
        Self { guard: logger.init_with(others(&theirs)).unwrap(), ours, theirs }
    }

    /// The events that were built, that we wrote and that the other layer wrote.
    fn seen(&self) -> [String; 3] {
        let (before, mut built) = ([self.ours.text().len(), self.theirs.text().len()], Vec::new());
        let mut build = |name: &'static str| {
            built.push(name);
            true
        };
        info!(target: "a", built = build("a-info"), "a-info");
        debug!(target: "a", built = build("a-debug"), "a-debug");
        debug!(target: "b", built = build("b-debug"), "b-debug");
        trace!(target: "b", built = build("b-trace"), "b-trace");
        emit!(Typed { built: build("typed") });
        let written = |out: &Shared, from: usize| {
            let all = ["a-info", "a-debug", "b-debug", "b-trace", "typed"].into_iter();
            Vec::from_iter(all.filter(|name| out.text()[from..].contains(name))).join(" ")
        };
        [built.join(" "), written(&self.ours, before[0]), written(&self.theirs, before[1])]
    }
}

fn stock<S: Subscriber + for<'a> LookupSpan<'a>>(out: &Shared) -> impl Layer<S> + use<S> {
    fmt::layer().with_writer(Mutex::new(out.clone()))
}

fn only_b(level: LevelFilter) -> Targets {
    Targets::new().with_target("b", level)
}

#[test]
fn over_a_bare_registry_only_our_events_are_built() {
    isolated(|| {
        let stack = Stack::new("info,a=debug", |_| registry());
        assert_eq!(stack.seen(), ["a-info a-debug", "a-info a-debug", ""]);
        assert_eq!(LevelFilter::current(), LevelFilter::DEBUG);
    });
}

#[test]
fn a_layer_with_no_filter_gets_everything() {
    isolated(|| {
        let stack = Stack::new("off", |out| registry().with(stock(out)));
        let all = "a-info a-debug b-debug b-trace typed";
        assert_eq!(stack.seen(), [all, "", all]);
    });
}

#[test]
fn an_event_that_neither_filter_admits_is_not_built() {
    isolated(|| {
        let theirs = only_b(LevelFilter::DEBUG);
        let stack = Stack::new("info", |out| registry().with(stock(out).with_filter(theirs)));
        assert_eq!(stack.seen(), ["a-info b-debug", "a-info", "b-debug"]);
        assert_eq!(LevelFilter::current(), LevelFilter::DEBUG);

        stack.guard.set_filter("off,b=trace,c=debug").unwrap();
        assert_eq!(stack.seen(), ["b-debug b-trace typed", "b-debug b-trace typed", "b-debug"]);
    });
}

#[test]
fn their_filter_can_be_reloaded() {
    isolated(|| {
        let (theirs, handle) = reload::Layer::new(only_b(LevelFilter::OFF));
        let stack = Stack::new("info", |out| registry().with(stock(out).with_filter(theirs)));
        assert_eq!(stack.seen(), ["a-info", "a-info", ""]);
        handle.reload(only_b(LevelFilter::TRACE)).unwrap();
        assert_eq!(stack.seen(), ["a-info b-debug b-trace", "a-info", "b-debug b-trace"]);
    });
}

#[test]
fn a_filter_on_their_whole_subscriber_applies_to_us_too() {
    isolated(|| {
        let stack = Stack::new("info,b=trace", |out| {
            fmt().with_max_level(LevelFilter::DEBUG).with_writer(Mutex::new(out.clone())).finish()
        });
        let admitted = "a-info a-debug b-debug typed";
        assert_eq!(stack.seen(), [admitted, "a-info b-debug", admitted]);
    });
}

#[test]
fn an_event_for_one_span_is_built_only_inside_it() {
    isolated(|| {
        let theirs = only_b(LevelFilter::OFF);
        let filter = "info,[{name=web}]=debug";
        let stack = Stack::new(filter, |out| registry().with(stock(out).with_filter(theirs)));
        let [built, ours, _] = Object { name: "db" }.span().in_scope(|| stack.seen());
        assert_eq!((built.contains("typed"), &*ours), (false, "a-info"));
        let [_, ours, theirs] = Object { name: "web" }.span().in_scope(|| stack.seen());
        assert_eq!([ours, theirs], ["a-info a-debug b-debug typed", ""]);
    });
}

#[test]
fn an_event_that_a_filter_on_their_registry_refuses_is_not_written() {
    isolated(|| {
        let stack = Stack::new("info,[{name=web}]=debug", |out| {
            let theirs = stock(out).with_filter(only_b(LevelFilter::INFO));
            registry().with(theirs).with(Targets::new().with_target("a", LevelFilter::DEBUG))
        });
        let seen = tracing::info_span!(target: "a", "job", name = "web").in_scope(|| stack.seen());
        assert_eq!(seen[1..], ["a-info a-debug", ""]);
    });
}

/// A per-layer filter keeps its "no" for the next event, unless that one is asked about too.
#[test]
fn a_refusal_of_theirs_does_not_cost_them_the_next_event() {
    isolated(|| {
        let theirs = only_b(LevelFilter::DEBUG);
        let stack = Stack::new("info", |out| registry().with(stock(out).with_filter(theirs)));
        assert!(tracing::enabled!(target: "a", tracing::Level::INFO));
        debug!(target: "b", "after a question");
        let argument = || {
            debug!(target: "b", "in an argument");
            1
        };
        info!(target: "a", n = argument(), "outer");
        let text = stack.theirs.text();
        assert!(text.contains("after a question") && text.contains("in an argument"), "{text}");
    });
}

#[test]
fn a_typed_event_of_ours_asks_the_layers_below_no_more_than_once() {
    static ASKED: AtomicUsize = AtomicUsize::new(0);

    struct Counting;

    impl<S: Subscriber> Layer<S> for Counting {
        fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
            ASKED.fetch_add(1, Relaxed);
            Interest::sometimes()
        }
    }

    isolated(|| {
        let stack = Stack::new("debug", |_| registry().with(Counting));
        Typed { built: true }.emit();
        ASKED.store(0, Relaxed);
        Typed { built: true }.emit();
        assert_eq!(stack.ours.text().lines().count(), 2);
        assert!(ASKED.load(Relaxed) <= 1, "{ASKED:?}");
    });
}
