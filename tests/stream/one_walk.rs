//! A field's rules hold wherever it stands, and its code runs once.

use crate::harness::{Ping, logfmt, logged, timeless};
use logevent::{
    Keyed, LogContext, LogEvent, LogValue, Logger, Rewrite, ValueWriter, WithFields, testing,
};
use logevent_tests::formats;
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

#[derive(LogValue)]
struct Cluster {
    region: &'static str,
    #[log(level = "debug")]
    endpoint: &'static str,
}

const CLUSTER: Cluster = Cluster { region: "eu", endpoint: "internal" };

#[derive(LogContext)]
#[log(target = "quiet")]
struct Build {
    cluster: Cluster,
}

#[derive(LogEvent)]
#[log(target = "loud", message = "ping")]
struct LoudPing;

#[test]
fn a_nested_level_follows_the_filter_of_each_event_in_a_span_and_in_with() {
    let builder = || logfmt().filter("info,loud=debug");
    let both = || _ = (Ping.emit(), LoudPing.emit(), Ping.emit());
    let short = "level=info msg=ping cluster.region=eu";
    let expected = [short, &format!("{short} cluster.endpoint=internal"), short];
    assert_eq!(timeless(&logged(|| builder().with(&Build { cluster: CLUSTER }), both)), expected);
    assert_eq!(
        timeless(&logged(builder, || Build { cluster: CLUSTER }.span().in_scope(both))),
        expected
    );
}

#[test]
fn a_level_holds_for_a_field_that_an_error_carries() {
    #[derive(LogEvent)]
    struct Refused {
        #[log(error)]
        error: logevent::ErrorWithFields,
    }

    let text = logged(
        || logfmt().filter("info,other=debug"),
        || Refused { error: Err::<(), _>("no").with_fields(CLUSTER).unwrap_err() }.emit(),
    );
    assert_eq!(timeless(&text), ["level=info msg=refused region=eu error=no"]);
}

#[test]
fn a_keyed_value_that_panics_leaves_a_placeholder_under_its_key() {
    struct Bomb;

    impl LogValue for Bomb {
        fn log_value(&self, out: ValueWriter<'_>) {
            out.list((0..3).inspect(|&n| assert!(n < 2)));
        }
    }

    #[derive(LogEvent)]
    struct Seen<'a> {
        object: Keyed<'a, Bomb>,
        after: u8,
    }

    for key in ["Pod", "CustomResourceDefinition"] {
        let text = logged(logfmt, || Seen { object: Keyed::new(key, Bomb), after: 1 }.emit());
        assert_eq!(
            timeless(&text),
            [format!(r#"level=info msg=seen {key}="[error: panicked]" after=1"#)]
        );
    }
}

#[test]
fn a_value_is_formatted_once_even_if_its_line_is_cut_or_a_rule_reads_it() {
    struct Counted(Cell<u32>);

    impl fmt::Display for Counted {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.update(|count| count + 1);
            (0..5000).try_for_each(|n| write!(f, "pod-{n},"))
        }
    }

    for (name, format) in formats() {
        let builder = || Logger::builder(format.clone()).max_line_bytes(4096);
        let reads = |field: &logevent::LoggedField<'_>| match field.to_string().contains("secret") {
            true => Rewrite::Drop,
            false => Rewrite::Keep,
        };
        let [plain, ruled] =
            [builder(), builder().rewrite("", reads).rewrite("", reads)].map(|builder| {
                let pods = Counted(Cell::new(0));
                let line =
                    testing::capture(builder, || tracing::info!(%pods, msg = "taken", "evicting"));
                assert_eq!(pods.0.get(), 1, "{name}");
                line
            });
        assert!(
            plain == ruled && plain.contains("pod-1,") && plain.contains("truncated"),
            "{name}"
        );
    }
}

#[test]
fn a_type_that_is_always_empty_writes_nothing() {
    #[derive(LogEvent)]
    struct Nothing<T> {
        unit: (),
        marker: PhantomData<T>,
        none: [u8; 0],
        #[log(keep_empty)]
        kept: [u8; 0],
    }

    let event = Nothing::<Cell<u8>> { unit: (), marker: PhantomData, none: [], kept: [] };
    assert_eq!(timeless(&logged(logfmt, || event.emit())), ["level=info msg=nothing kept=[]"]);
}
