//! Assertions on typed events.

use logevent::testing::{self, Log};
use logevent::{Format, KRef, Keyed, LogContext, LogEvent, Logger, Throttle};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use tracing::Level;

#[derive(LogEvent)]
#[log(v = 9)]
struct Drained<'a> {
    node: &'a str,
    #[log(level = "trace")]
    pods: &'a [u32],
    #[log(redact)]
    token: &'a str,
}

fn drained<'a>(node: &'a str, pods: &'a [u32]) -> Drained<'a> {
    Drained { node, pods, token: "hunter2" }
}

#[derive(LogEvent)]
enum Sync {
    Failed(#[log(error)] io::Error),
    Retried {
        #[log(severity)]
        level: Level,
    },
    Saw {
        object: Keyed<'static, KRef<'static>>,
    },
    #[log(transparent)]
    Drained(Drained<'static>),
}

fn failure(log: &Log, expected: impl LogEvent) -> String {
    *catch_unwind(AssertUnwindSafe(|| log.assert_emitted(&expected)))
        .unwrap_err()
        .downcast()
        .unwrap()
}

#[test]
fn events_are_found_and_counted_at_every_level_and_in_any_context() {
    #[derive(LogContext)]
    struct Reconcile {
        node: &'static str,
    }
    let log = testing::record(|| {
        let _entered = Reconcile { node: "outer" }.span().entered();
        logevent::emit!(drained("", &[1]));
        Sync::Drained(drained("b", &[])).emit();
        Sync::Failed(io::Error::other("late")).emit();
        let throttle = Throttle::new(Duration::MAX);
        (0..3).for_each(|_| throttle.emit("key", &Sync::Retried { level: Level::WARN }));
        tracing::info!("plain");
    });
    log.assert_emitted(&drained("", &[1]));
    log.assert_emitted(&drained("b", &[]));
    log.assert_emitted(&Sync::Failed(io::Error::other("late")));
    log.assert_emitted(&Sync::Retried { level: Level::WARN });
    assert_eq!((log.count::<Drained<'_>>(), log.count::<Sync>()), (2, 4));
    assert!(log.to_string().contains("msg=plain node=outer\n"), "{log}");
}

#[test]
fn a_failure_shows_the_closest_event_and_what_differs_but_nothing_redacted() {
    let log = testing::record(|| {
        drained("a", &[1]).emit();
        drained("b", &[1, 2]).emit();
        Sync::Retried { level: Level::WARN }.emit();
    });
    assert_eq!(
        failure(&log, drained("b", &[1, 3])),
        r#"the event was not emitted
  expected: derive::recording::Drained node="b" pods=[1,3] token="[redacted]"
  closest:  derive::recording::Drained node="b" pods=[1,2] token="[redacted]"
  differs:  `pods` is [1,2], not [1,3]"#
    );
    assert!(failure(&log, drained("a", &[])).ends_with("`pods` is [1], not left out"));
    let level = failure(&log, Sync::Retried { level: Level::INFO });
    assert!(level.ends_with("the level is WARN, not INFO"), "{level}");
    let variant = failure(&log, Sync::Failed(io::Error::other("")));
    assert!(variant.contains("closest:  derive::recording::Sync::Retried\n"), "{variant}");
    assert!(failure(&testing::record(|| ()), drained("", &[])).ends_with("emitted at all"));
    assert!(!format!("{log} {log:?}").contains("hunter2"));
}

#[test]
fn a_key_that_is_chosen_at_run_time_is_compared() {
    let saw = |kind| Sync::Saw { object: Keyed::new(kind, KRef::new("web")) };
    let log = testing::record(|| saw("Pod").emit());
    log.assert_emitted(&saw("Pod"));
    assert!(failure(&log, saw("Service")).contains("`Service` is left out, not web"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_future_is_recorded_on_whichever_thread_and_apart_from_others() {
    let task = |node| {
        tokio::spawn(testing::record_async(async move {
            for _ in 0..50 {
                tokio::task::yield_now().await;
                drained(node, &[]).emit();
            }
        }))
    };
    for (node, task) in ["a", "b"].map(|node| (node, task(node))) {
        let log = task.await.unwrap();
        log.assert_emitted(&drained(node, &[]));
        assert_eq!(log.count::<Drained<'_>>(), 50);
    }
}

#[test]
fn captured_klog_has_a_fixed_process_id() {
    let line = testing::capture(Logger::builder(Format::klog()), || tracing::info!("up"));
    assert!(line.starts_with("I0102 03:04:05.678000       1 recording.rs:"), "{line}");
}
