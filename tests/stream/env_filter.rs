//! A filter means what it means to tracing-subscriber's `EnvFilter`, apart from listed differences.

use crate::harness::{built, logfmt, under};
use logevent_tests::seeded;
use proptest::prelude::*;
use proptest::sample::select;
use std::sync::{Arc, Mutex};
use tracing::{Event, Level, Subscriber, error_span, event, field};
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::{EnvFilter, Layer, registry};

/// Every level, from each target, with each set of fields.
fn events() {
    macro_rules! each {
        ($($level:ident)*) => {$(
            each!(@ $level "app" "app::db" "app::db::pool" "lib");
        )*};
        (@ $level:ident $($target:literal)*) => {$(
            event!(target: $target, Level::$level, "bare");
            event!(target: $target, Level::$level, retry = 1, "retry");
            event!(target: $target, Level::$level, retry = 2, zone = "a", "both");
        )*};
    }
    each!(ERROR WARN INFO DEBUG TRACE);
}

/// The events again and again, in spans of each kind. `mark` is called after each round.
fn program(mark: &dyn Fn()) {
    let round = || (events(), mark());
    round();
    error_span!(target: "app", "job", zone = "a", size = 7).in_scope(|| {
        round();
        error_span!(target: "lib", "call", retry = true).in_scope(round);
    });
    error_span!(target: "app::db", "job", zone = %"b", size = -1).in_scope(round);
    let late = error_span!(target: "lib", "call", zone = field::Empty);
    late.in_scope(round);
    late.record("zone", "a").in_scope(round);
}

struct Noting(Arc<Mutex<Vec<String>>>);

impl<S: Subscriber> Layer<S> for Noting {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let (level, target) = (event.metadata().level().as_str(), event.metadata().target());
        let mut line = format!("level={} logger={target}", level.to_lowercase());
        event.record(&mut |field: &field::Field, value: &dyn std::fmt::Debug| {
            line.extend((field.name() == "message").then(|| format!(" msg={value:?}")));
        });
        self.0.lock().unwrap().push(line);
    }
}

fn theirs(filter: &str, program: fn(&dyn Fn())) -> Vec<String> {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let filter = EnvFilter::try_new(filter).unwrap();
    under(registry().with(Noting(Arc::clone(&seen))).with(filter), || {
        program(&|| seen.lock().unwrap().push(String::new()));
    });
    seen.lock().unwrap().clone()
}

fn ours(filter: &str, program: fn(&dyn Fn())) -> Vec<String> {
    let (logger, out) = built(logfmt().filter(filter));
    under(registry().with(logger.layer()), || {
        program(&|| _ = std::io::Write::write(&mut out.clone(), b"\n"));
    });
    let start = |line: &str| Vec::from_iter(line.split(' ').skip(1).take(3)).join(" ");
    out.text().lines().filter(|line| !line.contains("misses a crate")).map(start).collect()
}

fn level() -> impl Strategy<Value = &'static str> {
    select(&["off", "error", "WARN", "info", "Debug", "trace"][..])
}

fn directive() -> impl Strategy<Value = String> {
    let target = select(&["", "", "app", "app::db", "app::db::pool", "lib", "other"][..]);
    let spans = "[job] [call] [{retry}] [{zone}] [{size}] [{message}] [{zone=a}] [{zone=b}] \
                 [{size=7}] [{size=-1}] [{retry=true}] [{retry=1}] [job{zone}] [call{zone=a}]";
    let span = prop_oneof![1 => Just(""), 2 => select(Vec::from_iter(spans.split(' ')))];
    (target, span, level()).prop_map(|(target, span, level)| match (target, span) {
        ("", "") => level.to_owned(),
        _ => format!("{target}{span}={level}"),
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn both_admit_the_same_events(bare in level(), rest in prop::collection::vec(directive(), 0..5)) {
        let filter = format!("{bare},{}", rest.join(","));
        prop_assert_eq!(ours(&filter, program), theirs(&filter, program), "{}", filter);
    }
}

/// The manual lists each of these.
#[test]
fn the_differences_that_are_meant() {
    fn one_debug(_: &dyn Fn()) {
        let _span = error_span!("job", name = "web-2", port = "80").entered();
        tracing::debug!(target: "kube_client", "step");
    }
    fn one_info(_: &dyn Fn()) {
        tracing::info!(target: "app", "step");
    }
    fn in_a_child(_: &dyn Fn()) {
        error_span!(parent: &error_span!("job"), "child").in_scope(|| tracing::debug!("step"));
    }
    fn after_a_change(_: &dyn Fn()) {
        error_span!("job", state = "new")
            .record("state", "done")
            .in_scope(|| tracing::debug!("step"));
    }
    for (filter, program, in_ours) in [
        ("off,kube=debug", one_debug as fn(&dyn Fn()), false),
        ("off,[{name=web.*}]=debug", one_debug, false),
        ("off,[{port=80}]=debug", one_debug, true),
        ("lib=debug", one_info, true),
        ("2", one_info, true),
        ("off,[job]=debug", in_a_child, true),
        ("off,[{state=new}]=debug", after_a_change, false),
    ] {
        let seen = (ours(filter, program).len(), theirs(filter, program).len());
        assert_eq!(seen, (in_ours.into(), (!in_ours).into()), "{filter}");
    }
}
