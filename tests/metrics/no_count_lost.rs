//! Zeros, events that come before the recorder, and series that an exporter drops.

use crate::measures::drained;
use crate::{look_up, samples_of};
use logevent::{LogEvent, LogValue};
use logevent_tests::isolated;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use metrics_util::MetricKindMask;
use std::thread;
use std::time::{Duration, Instant};

#[derive(LogValue)]
enum Cause {
    Budget,
    Timeout,
}

#[derive(LogEvent)]
#[log(counter = "refusals_total")]
struct Refused {
    #[log(label)]
    cause: Option<Cause>,
    #[log(label)]
    forced: bool,
}

fn zeros() -> Vec<String> {
    let series = |cause| {
        [false, true].map(|it| format!("refusals_total{{cause={cause:?},forced=\"{it}\"}} 0"))
    };
    ["", "Budget", "Timeout"].map(series).concat()
}

fn install() -> PrometheusHandle {
    PrometheusBuilder::new().install_recorder().unwrap()
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60));
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_counter_whose_labels_are_known_starts_at_0() {
    isolated(|| {
        let exporter = install();
        let _guard = logevent::init().unwrap();
        let page = exporter.render();
        assert_eq!(samples_of("refusals", &page), zeros());
        assert_eq!(samples_of("full", &page), ["full_total 0"]);
        assert!(!page.contains("lookups_total") && !page.contains("pods_left"), "{page}");

        for cause in [Cause::Budget, Cause::Timeout] {
            Refused { cause: Some(cause), forced: true }.emit();
        }
        let page = exporter.render();
        let samples = samples_of("refusals", &page);
        assert_eq!((samples.len(), samples.iter().filter(|it| it.ends_with(" 1")).count()), (6, 2));
    });
}

#[test]
fn so_it_does_under_a_recorder_that_comes_after_the_logger() {
    isolated(|| {
        let _guard = logevent::init().unwrap();
        let exporter = install();
        eventually(|| samples_of("refusals", &exporter.render()) == zeros());
    });
}

#[test]
fn early_events_reach_the_recorder_with_the_next_event_of_any_type() {
    isolated(|| {
        (0..3000).for_each(|n| drained(if n < 2000 { 500 } else { 1000 }, n).emit());
        look_up("early").emit();
        let exporter = install();
        look_up("late").emit();
        eventually(|| exporter.render().contains("drain_seconds_count{pool=\"spot\"} 3000\n"));
        eventually(|| {
            samples_of("pods_left", &exporter.render()) == [r#"pods_left{pool="spot"} 2999"#]
        });
        eventually(|| exporter.render().contains("lookups_total{zone=\"early\"} 1\n"));
        let page = exporter.render();
        let sum = samples_of("drain_seconds_sum", &page)[0].rsplit(' ').next().unwrap();
        assert!((sum.parse::<f64>().unwrap() - 2000.0).abs() < 1e-6, "{page}");
    });
}

#[test]
fn no_event_is_lost_while_the_recorder_is_being_installed() {
    isolated(|| {
        let exporter = thread::scope(|scope| {
            (0..4).for_each(|_| _ = scope.spawn(|| (0..20_000).for_each(|_| look_up("a").emit())));
            thread::sleep(Duration::from_millis(2));
            install()
        });
        eventually(|| exporter.render().contains("lookups_total{zone=\"a\"} 80000\n"));
    });
}

#[test]
fn a_series_that_the_exporter_dropped_comes_back() {
    isolated(|| {
        let idle = Some(Duration::from_millis(200));
        let builder = PrometheusBuilder::new().idle_timeout(MetricKindMask::ALL, idle);
        let exporter = builder.install_recorder().unwrap();
        for _ in 0..2 {
            look_up("a").emit();
            drained(1, 7).emit();
            let page = exporter.render();
            for sample in [r#"{zone="a"} 1"#, r#"_count{pool="spot"} 1"#, r#"left{pool="spot"} 7"#]
            {
                assert!(page.contains(sample), "{page}");
            }
            eventually(|| !["zone", "pool"].iter().any(|it| exporter.render().contains(it)));
        }
    });
}
