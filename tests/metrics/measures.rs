//! Fields that are histograms and gauges.

use crate::{allocations, page, samples_of};
use logevent::{Format, LogEvent, Logger, testing};
use logevent_tests::isolated;
use metrics_exporter_prometheus::PrometheusBuilder;
use std::time::Duration;

#[derive(LogEvent)]
#[log(level = "trace")]
pub struct Drained {
    #[log(label)]
    pub pool: &'static str,
    /// How long a drain took.
    #[log(histogram = "drain_seconds")]
    pub took: Option<Duration>,
    /// Pods that could not be evicted.
    #[log(gauge = "pods_left", level = "trace")]
    pub left: u32,
}

pub fn drained(millis: u64, left: u32) -> Drained {
    Drained { pool: "spot", took: Some(Duration::from_millis(millis)), left }
}

#[test]
fn a_field_is_recorded_under_the_events_labels_whatever_the_filter() {
    let emit = || {
        drained(1500, 3).emit();
        logevent::emit!(drained(250, 2));
        Drained { took: None, ..drained(0, 1) }.emit();
    };
    let page = page(|| assert_eq!(testing::capture(Logger::builder(Format::json()), emit), ""));
    assert_eq!(samples_of("drain_seconds_count", &page), [r#"drain_seconds_count{pool="spot"} 2"#]);
    assert_eq!(samples_of("drain_seconds_sum", &page), [r#"drain_seconds_sum{pool="spot"} 1.75"#]);
    assert_eq!(samples_of("pods_left", &page), [r#"pods_left{pool="spot"} 1"#]);
    assert!(page.contains("# HELP drain_seconds How long a drain took.\n"), "{page}");
    assert!(
        page.contains("# HELP pods_left Pods that could not be evicted.\n# TYPE pods_left gauge")
    );
}

#[test]
fn a_number_can_be_generic_computed_or_kept_off_the_line() {
    fn broken(_: &u8) -> u8 {
        panic!("no number")
    }
    #[derive(LogEvent)]
    struct Listed<'a, T> {
        #[log(gauge = "listed", with = Vec::len)]
        pods: Vec<u8>,
        #[log(histogram = "share", skip)]
        share: &'a T,
        #[log(gauge = "broken", with = broken)]
        #[log(skip)]
        broken: u8,
    }
    let listed = |share| Listed { pods: vec![1, 2], share, broken: 0 };
    let mut lines = String::new();
    let emit = || [&0.1_f32, &f32::NAN].into_iter().for_each(|share| listed(share).emit());
    let page = page(|| lines = testing::capture(Logger::builder(Format::logfmt()), emit));
    assert!(lines.ends_with("msg=listed pods=2\n"), "{lines}");
    assert_eq!(samples_of("listed", &page), ["listed 2"]);
    assert_eq!(samples_of("share_", &page), ["share_count 1", "share_sum 0.1"]);
    assert!(!page.contains("broken"), "{page}");
}

#[test]
fn a_transparent_variant_has_the_inner_events_metrics_and_not_its_enums() {
    #[derive(LogEvent)]
    #[log(counter = "others_total")]
    enum Any {
        #[log(transparent)]
        Drained(Drained),
        Other,
    }
    let page = page(|| {
        [Any::Drained(drained(1, 4)), Any::Other].iter().for_each(|it| logevent::emit!(it))
    });
    assert_eq!(samples_of("pods_left", &page), [r#"pods_left{pool="spot"} 4"#]);
    assert_eq!(samples_of("others", &page), ["others_total 1"]);
}

#[test]
fn known_labels_allocate_nothing_with_or_without_a_recorder() {
    isolated(|| {
        drained(1, 1).emit();
        assert_eq!(allocations(|| drained(1, 1).emit()), 0);
        PrometheusBuilder::new().install_recorder().unwrap();
        assert_eq!(allocations(|| drained(1, 1).emit()), 0);
    });
}
