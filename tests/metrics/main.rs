//! The metrics of events, as Prometheus's exporter shows them.

mod measures;
mod no_count_lost;

use logevent::{ChangeMonitor, Format, LogEvent, LogValue, Logger, Throttle, testing};
use logevent_tests::isolated;
use metrics::{Counter, Gauge, Histogram, Key, KeyName, Metadata, Recorder, SharedString, Unit};
use metrics_exporter_prometheus::PrometheusBuilder;
use std::fmt::{self, Display};
use std::net::Ipv4Addr;
use std::time::Duration;

/// A name was
/// looked up.
#[derive(LogEvent)]
#[log(level = "debug", counter = "lookups_total")]
struct LookedUp<'a> {
    name: &'a str,
    #[log(label)]
    zone: &'a str,
}

fn look_up(zone: &str) -> LookedUp<'_> {
    LookedUp { name: "web", zone }
}

fn page(body: impl FnOnce()) -> String {
    let recorder = PrometheusBuilder::new().build_recorder();
    metrics::with_local_recorder(&recorder, body);
    recorder.handle().render()
}

fn samples(page: &str) -> Vec<&str> {
    let mut samples = Vec::from_iter(page.lines().filter(|it| it.starts_with(char::is_alphabetic)));
    samples.sort_unstable();
    samples
}

/// The samples of one metric. A global recorder has the zeros of all the others too.
fn samples_of<'a>(name: &str, page: &'a str) -> Vec<&'a str> {
    samples(page).into_iter().filter(|sample| sample.starts_with(name)).collect()
}

/// The fewest allocations of some rounds, since one that the system pauses fetches its handle anew.
fn allocations(body: impl Fn()) -> u64 {
    (0..ROUNDS).map(|_| allocation_counter::measure(&body).count_total).min().unwrap()
}

const ROUNDS: usize = 10;

#[test]
fn each_emit_counts_once_whatever_the_filter_and_the_way() {
    for (filter, written) in [("off", 0), ("info", 0), ("debug", 9)] {
        let emit_all = || {
            let (throttle, monitor) = (Throttle::new(Duration::MAX), ChangeMonitor::new());
            for _ in 0..3 {
                look_up("plain").emit();
                logevent::emit!(look_up("macro"));
                throttle.emit("key", &look_up("throttle"));
                monitor.emit("key", &&look_up("monitor"));
            }
        };
        let mut lines = String::new();
        let logger = Logger::builder(Format::logfmt()).filter(filter);
        let page = page(|| lines = testing::capture(logger, emit_all));

        let ways = ["macro", "monitor", "plain", "throttle"];
        assert_eq!(samples(&page), ways.map(|way| format!("lookups_total{{zone=\"{way}\"}} 3")));
        assert!(page.starts_with("# HELP lookups_total A name was looked up.\n"), "{page}");
        assert_eq!(lines.lines().count(), written);
    }
}

#[test]
fn a_label_reads_as_its_field_does_on_the_line() {
    #[derive(LogValue)]
    #[log(rename_all = "kebab-case")]
    enum Capacity {
        OnDemand,
    }

    #[derive(LogValue)]
    struct Zone(&'static str);

    #[derive(LogValue)]
    struct Details {
        fleet: u8,
    }

    #[derive(LogEvent)]
    #[log(counter = "launches_total", rename_all = "kebab-case")]
    struct Launched<T> {
        #[log(flatten)]
        details: Details,
        #[log(label)]
        capacity_type: Capacity,
        #[log(label, rename = "node.zone")]
        zone: Zone,
        #[log(label)]
        code: Option<u16>,
        #[log(label, level = "trace")]
        spot: bool,
        #[log(label, display)]
        address: Ipv4Addr,
        #[log(label)]
        other: T,
    }

    let page = page(|| {
        let (details, address) = (Details { fleet: 1 }, Ipv4Addr::LOCALHOST);
        let (capacity_type, zone) = (Capacity::OnDemand, Zone("a\"b\n"));
        Launched { details, capacity_type, zone, code: None, spot: true, address, other: -7 }
            .emit();
    });
    let expected = r#"launches_total{capacity_type="on-demand",node_zone="a\"b\n",code="",spot="true",address="127.0.0.1",other="-7"} 1"#;
    assert_eq!(samples(&page), [expected]);
}

#[test]
fn values_that_join_to_the_same_text_are_two_series_and_a_long_one_is_cut() {
    #[derive(LogEvent)]
    #[log(counter = "pairs_total")]
    struct Paired<'a> {
        #[log(label)]
        a: &'a str,
        #[log(label)]
        b: &'a str,
    }

    let long = "é".repeat(1 << 20);
    let pairs = [("x", ""), ("", "x"), ("y", &*long)];
    let page = page(|| pairs.into_iter().for_each(|(a, b)| Paired { a, b }.emit()));
    let cut = format!(r#"pairs_total{{a="y",b="{}..."}} 1"#, "é".repeat(126));
    let expected = [r#"pairs_total{a="",b="x"} 1"#, r#"pairs_total{a="x",b=""} 1"#, &cut];
    assert_eq!(samples(&page), expected);
}

#[test]
fn a_variant_has_its_enum_s_counter_or_its_own() {
    /// Requests to the cache.
    #[derive(LogEvent)]
    #[log(counter = "requests_total")]
    enum Cache {
        /// It was there.
        Hit,
        Miss {
            #[log(severity)]
            level: tracing::Level,
        },
        /// Entries that made room.
        #[log(counter = "evictions_total")]
        Evicted,
    }

    #[derive(LogEvent)]
    enum Disk {
        #[log(counter = "full_total")]
        Full,
        Fine,
    }

    let page = page(|| {
        let miss = Cache::Miss { level: tracing::Level::TRACE };
        [Cache::Hit, miss, Cache::Evicted].iter().for_each(LogEvent::emit);
        [Disk::Full, Disk::Fine].iter().for_each(LogEvent::emit);
    });
    assert_eq!(samples(&page), ["evictions_total 1", "full_total 1", "requests_total 2"]);
    assert!(page.contains("# HELP requests_total Requests to the cache.\n"), "{page}");
    assert!(page.contains("# HELP evictions_total Entries that made room.\n"), "{page}");
}

#[test]
fn sets_beyond_the_cap_share_a_series_with_one_warning_and_no_count_is_lost() {
    let log = isolated(|| {
        let _guard = Logger::builder(Format::logfmt()).init().unwrap();
        let exporter = PrometheusBuilder::new().install_recorder().unwrap();
        let flood = || (0..10_000).for_each(|zone| look_up(&zone.to_string()).emit());
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(flood)));

        let page = exporter.render();
        let (all, overflow) =
            (samples_of("lookups", &page), r#"lookups_total{zone="[overflow]"} 36000"#);
        assert_eq!((all.len(), all.last()), (1001, Some(&overflow)));
        assert!(all[..1000].iter().all(|sample| sample.ends_with("} 4")));
    });
    let warning = "\"a counter has too many label sets\" counter=lookups_total label_sets=1000\n";
    assert!(log.ends_with(warning) && log.lines().count() == 1, "{log}");
}

#[test]
fn a_recorder_that_comes_late_or_is_local_gets_its_own_counts() {
    isolated(|| {
        let local = || assert!(page(|| look_up("a").emit()).contains("{zone=\"a\"} 1\n"));
        look_up("a").emit();
        local();
        let exporter = PrometheusBuilder::new().install_recorder().unwrap();
        for _ in 0..2 {
            look_up("a").emit();
            local();
        }
        assert_eq!(samples_of("lookups", &exporter.render()), ["lookups_total{zone=\"a\"} 3"]);
    });
}

#[test]
fn known_labels_allocate_nothing() {
    isolated(|| {
        let logger = Logger::builder(Format::json()).filter("debug").writer(std::io::sink());
        let _guard = logger.init().unwrap();
        let exporter = PrometheusBuilder::new().install_recorder().unwrap();
        let zones = [String::from("a"), String::from("b")];
        let emit_all = || zones.iter().for_each(|zone| look_up(zone).emit());
        emit_all();
        assert_eq!(allocations(emit_all), 0);
        assert!(exporter.render().contains(&format!("{{zone=\"b\"}} {}\n", ROUNDS + 1)));
    });
}

#[test]
fn labels_that_are_formatted_mix_with_those_that_are_not_and_allocate_nothing() {
    #[derive(LogEvent)]
    #[log(counter = "probes_total")]
    struct Probed {
        #[log(label)]
        from: Ipv4Addr,
        #[log(label)]
        offset: i8,
        #[log(label)]
        port: Option<u16>,
        #[log(label)]
        to: Ipv4Addr,
    }

    isolated(|| {
        let exporter = PrometheusBuilder::new().install_recorder().unwrap();
        let (from, to) = (Ipv4Addr::LOCALHOST, Ipv4Addr::BROADCAST);
        let emit = |(offset, port)| Probed { from, offset, port, to }.emit();
        let emit_all = || [(-1, None), (1, Some(0)), (0, Some(1))].into_iter().for_each(emit);
        emit_all();
        assert_eq!(allocations(emit_all), 0);
        let sample = |(offset, port)| {
            format!(
                r#"probes_total{{from="{from}",offset="{offset}",port="{port}",to="{to}"}} {}"#,
                ROUNDS + 1
            )
        };
        assert_eq!(
            samples_of("probes", &exporter.render()),
            [(-1, ""), (0, "1"), (1, "0")].map(sample)
        );
    });
}

#[test]
fn a_label_that_panics_or_counts_does_not_reach_the_caller() {
    struct Awkward;

    impl Display for Awkward {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            look_up("inside").emit();
            panic!("no text")
        }
    }

    #[derive(LogEvent)]
    #[log(counter = "awkward_total")]
    struct Seen {
        #[log(label, display)]
        what: Awkward,
    }

    let page = page(|| Seen { what: Awkward }.emit());
    let expected =
        [r#"awkward_total{what="[error: panicked]"} 1"#, r#"lookups_total{zone="inside"} 1"#];
    assert_eq!(samples(&page), expected);
}

#[test]
fn nor_does_such_a_recorder_and_the_line_is_still_written() {
    struct Awkward;

    impl Recorder for Awkward {
        fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
        fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
        fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

        fn register_counter(&self, _: &Key, _: &Metadata<'_>) -> Counter {
            look_up("again").emit();
            panic!("no counter")
        }

        fn register_gauge(&self, _: &Key, _: &Metadata<'_>) -> Gauge {
            Gauge::noop()
        }

        fn register_histogram(&self, _: &Key, _: &Metadata<'_>) -> Histogram {
            Histogram::noop()
        }
    }

    let lines = testing::capture(Logger::builder(Format::logfmt()).filter("debug"), || {
        metrics::with_local_recorder(&Awkward, || look_up("first").emit());
    });
    assert!(lines.ends_with("name=web zone=first\n"), "{lines}");
}
