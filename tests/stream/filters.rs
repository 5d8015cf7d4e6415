//! The filter's syntax, verbosity, and `set_filter`.

use crate::harness::*;
use crate::readers::{get, message, records};
use logevent::{Format, LogEvent, Logger};
use logevent_tests::isolated;
use tracing::{debug, error, info, trace, warn};
use tracing_subscriber::layer::SubscriberExt;

#[derive(LogEvent)]
enum Verbose {
    #[log(v = 0)]
    V0,
    #[log(v = 1)]
    V1,
    #[log(v = 2)]
    V2,
    #[log(v = 4)]
    V4,
    #[log(v = 5)]
    V5,
    #[log(v = 10)]
    V10,
}

/// One line of each rank. Its message is its rank.
pub fn ladder() {
    use Verbose::*;
    error!("error");
    warn!("warn");
    [V0, V1, V2, V4].iter().for_each(LogEvent::emit);
    debug!("debug");
    V5.emit();
    trace!("trace");
    V10.emit();
}

pub fn messages(format: &str, text: &str) -> String {
    records(format, text).iter().map(message).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn admitted(filter: &str, body: impl Fn()) -> String {
    messages("logfmt", &logged(|| logfmt().filter(filter), body))
}

#[test]
fn levels_and_verbosities_are_one_scale() {
    let all = "error warn v0 v1 v2 v4 debug v5 trace v10";
    for (filters, count) in [
        (&["off", "OFF", "fatal", "Panic", "dpanic"][..], 0),
        (&["error"], 1),
        (&["warn", "Warning", " WARN "], 2),
        (&["info", "0", "v=0", "", " , "], 3),
        (&["1"], 4),
        (&["2", "v=2", "V = 2", "3", "trace,2"], 5),
        (&["debug", "4", "DeBuG,"], 7),
        (&["5", "9"], 9),
        (&["trace", "10", "255"], 10),
    ] {
        let expected = all.split(' ').take(count).collect::<Vec<_>>().join(" ");
        for filter in filters {
            assert_eq!(admitted(filter, ladder), expected, "at {filter:?}");
        }
    }
}

#[test]
fn a_verbosity_shows_as_a_number_in_kube_json_and_as_a_level_elsewhere() {
    let column = |name: &str, key| {
        let records = records(name, &logged_as(&name.parse().unwrap(), ladder));
        records.iter().map(|it| get(it, key).unwrap_or("-")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(column("kube-json", "v"), "- 0 0 1 2 4 4 5 5 10");
    assert_eq!(
        column("json", "level"),
        "ERROR WARN INFO DEBUG DEBUG DEBUG DEBUG TRACE TRACE TRACE"
    );
    let klog = logged_as(&Format::klog(), ladder);
    assert_eq!(klog.lines().map(|line| &line[..1]).collect::<String>(), "EWIIIIIIII");
}

#[test]
fn targets_match_whole_segments_and_the_longest_wins() {
    let body = || {
        debug!(target: "kube", "kube");
        debug!(target: "kube::client", "client");
        log::debug!(target: "kube::client::tls", "tls");
        debug!(target: "kubelet", "kubelet");
        info!(target: "other", "other");
    };
    for (filter, expected) in [
        ("kube=debug", "kube client tls other"),
        ("off,kube=debug", "kube client tls"),
        ("kube::client=off, kube=debug", "kube other"),
        ("kube=debug,kube::client=off,kube::client::tls=4", "kube tls other"),
        ("debug,kube=warn", "kubelet other"),
        ("kube=debug,kube=off", "other"),
        ("kube::=DEBUG,warn", "kube client tls"),
        ("kube=v=3", "other"),
        ("kube*=debug", "kube client tls kubelet other"),
        ("kube=off,kube*=debug", "kubelet other"),
        ("kube=off,kube::*=debug,warn", "client tls"),
    ] {
        assert_eq!(admitted(filter, body), expected, "at {filter:?}");
    }
}

#[test]
fn one_event_or_one_variant_can_be_named() {
    #[derive(LogEvent)]
    #[log(target = "old::Place")]
    struct Moved;

    let body = || {
        Ping.emit();
        Moved.emit();
        [Verbose::V0, Verbose::V1, Verbose::V10].iter().for_each(LogEvent::emit);
    };
    for (filter, expected) in [
        ("stream::harness::Ping=off", "moved v0"),
        ("stream::harness::Pin=off", "ping moved v0"),
        ("old=off,stream::filters::Verbose=1", "ping v0 v1"),
        ("off,stream::filters::Verbose::V10=trace", "v10"),
    ] {
        assert_eq!(admitted(filter, body), expected, "at {filter:?}");
    }
}

#[test]
fn a_bad_filter_is_an_error_that_quotes_it() {
    for (filter, quoted, problem) in [
        ("degub", "degub", "not a level"),
        ("info, my_crate", "my_crate", "not a level"),
        ("kube=loud", "kube=loud", "not a level"),
        ("kube=", "kube=", "not a level"),
        ("=debug", "=debug", "not a target"),
        ("info kube=debug", "info kube=debug", "not a target"),
        ("*=debug", "*=debug", "not a target"),
        ("*kube=debug", "*kube=debug", "not a target"),
        ("-1", "-1", "0 to 255"),
        ("v=256", "v=256", "0 to 255"),
        ("kube[span]=loud", "kube[span]=loud", "not a level"),
    ] {
        let error = logfmt().filter(filter).build().unwrap_err().to_string();
        assert!(error.starts_with(&format!("bad filter {quoted:?}")), "{error}");
        assert!(error.contains(problem) && error.contains("warn, info, debug"), "{error}");
    }
}

/// Goes from info to debug and back, meeting the same callsites each time.
fn change_filter(logger: &Logger) {
    #[derive(LogEvent)]
    struct Detailed {
        #[log(level = "debug")]
        detail: bool,
    }

    for filter in ["info", "debug", "info", "off,lib=debug", "1"] {
        // The thread that changes a filter is seldom under its subscriber.
        std::thread::scope(|scope| _ = scope.spawn(|| logger.set_filter(filter).unwrap()));
        assert!(logger.set_filter("trace,nonsense").is_err());
        Detailed { detail: true }.emit();
        logevent::emit!(Verbose::V1);
        debug!(target: "app", "plain");
        log::debug!(target: "lib", "record");
    }
}

const AFTER_EACH_CHANGE: [&str; 9] = [
    "level=info msg=detailed",
    "level=info msg=detailed detail=true",
    "level=debug msg=v1",
    "level=debug logger=app msg=plain",
    "level=debug logger=lib msg=record",
    "level=info msg=detailed",
    "level=debug logger=lib msg=record",
    "level=info msg=detailed",
    "level=debug msg=v1",
];

#[test]
fn set_filter_acts_at_once_when_installed() {
    let stderr = isolated(|| change_filter(&logfmt().init().unwrap()));
    assert_eq!(timeless(&stderr), AFTER_EACH_CHANGE);
}

#[test]
fn set_filter_acts_at_once_on_a_global_layer() {
    let stderr = isolated(|| {
        let logger = logfmt().build().unwrap();
        let subscriber = tracing_subscriber::registry().with(logger.layer());
        tracing::subscriber::set_global_default(subscriber).unwrap();
        tracing_log::LogTracer::init_with_filter(log::LevelFilter::Info).unwrap();
        change_filter(&logger);
    });
    assert_eq!(timeless(&stderr), AFTER_EACH_CHANGE);
}

#[test]
fn set_filter_acts_at_once_on_a_scoped_layer() {
    let (logger, out) = built(logfmt());
    under(tracing_subscriber::registry().with(logger.layer()), || change_filter(&logger));
    assert_eq!(timeless(&out.text()), AFTER_EACH_CHANGE);
}

#[test]
fn a_filtered_out_record_does_not_swallow_the_next() {
    // Alone in its process, so that tracing caches the last callsite as always wanted.
    isolated(|| {
        let (logger, out) = built(logfmt().filter("info,loud=trace"));
        let subscriber = tracing_subscriber::registry().with(logger.layer());
        tracing::subscriber::set_global_default(subscriber).unwrap();
        tracing_log::LogTracer::init().unwrap();
        let refused: [fn(); 6] = [
            || (),
            || Verbose::V4.emit(),
            || logevent::emit!(Verbose::V4),
            || debug!("refused"),
            || log::debug!("refused"),
            || _ = log::log_enabled!(log::Level::Debug),
        ];
        for (number, refused) in refused.iter().enumerate() {
            refused();
            info!("{number}");
        }
        assert_eq!(messages("logfmt", &out.text()), "0 1 2 3 4 5");
    });
}
