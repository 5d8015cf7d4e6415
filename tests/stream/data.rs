//! Lists and objects are lent to other layers if no code of the user's is in them, and recorded if
//! some is. Nobody can tell which from what is written.

use crate::harness::{built, under};
use logevent::{Format, KRef, Keyed, LogContext, LogEvent, LogValue, Logger, Rewrite, ValueWriter};
use logevent_tests::{Shared, formats, isolated, seeded};
use proptest::prelude::*;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Mutex;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{Layer, fmt, registry};

/// The same value, behind code of the user's that counts its runs.
struct ByHand<'a, T>(T, &'a Cell<u32>);

impl<T: LogValue> LogValue for ByHand<'_, T> {
    fn log_value(&self, out: ValueWriter<'_>) {
        self.1.update(|runs| runs + 1);
        out.value(&self.0);
    }
}

#[derive(Debug, LogValue)]
struct Limits {
    cpu: Option<u8>,
    #[log(level = "debug")]
    note: String,
}

#[derive(Debug, LogValue)]
struct Container {
    image: String,
    #[log(max = 1, others = "more")]
    ports: Vec<u16>,
    limits: Limits,
}

#[derive(LogEvent, LogContext)]
struct Places<T> {
    plain: T,
    ruled: T,
    #[log(keep_empty)]
    kept: T,
    #[log(max = 1)]
    first: T,
    #[log(max = 0, others = "count")]
    counted: T,
    #[log(level = "debug")]
    verbose: T,
    keyed: Keyed<'static, T>,
}

/// Which format, what filter, and whether there is a rule.
type Setup = (usize, &'static str, bool);

/// The lines of a logger and of a stock layer beside it, for `value` in a context and in an event.
fn written<T: LogValue>((format, filter, has_rule): Setup, value: &T) -> [String; 2] {
    let format = formats().nth(format).unwrap().1;
    let mut builder = Logger::builder(format).filter(filter);
    if has_rule {
        builder = builder.rewrite("", |field| match field.key() {
            "ruled" => Rewrite::Replace(format!("was {field}")),
            _ => Rewrite::Keep,
        });
    }
    let ((logger, ours), theirs) = (built(builder), Shared::default());
    let stock = fmt::layer().json().without_time().with_writer(Mutex::new(theirs.clone()));
    let keyed = Keyed::new("Pod", value);
    let it = Places {
        plain: value,
        ruled: value,
        kept: value,
        first: value,
        counted: value,
        verbose: value,
        keyed,
    };
    under(registry().with(stock).with(logger.layer()), || {
        it.span().in_scope(|| tracing::info!("inside"));
        it.emit();
    });
    [ours.text(), theirs.text()]
}

fn container() -> impl Strategy<Value = Container> {
    let (text, ports) = ("(a\"?)?", prop::collection::vec(any::<u16>(), 0..3));
    (text, ports, any::<Option<u8>>(), text).prop_map(|(image, ports, cpu, note)| Container {
        image,
        ports,
        limits: Limits { cpu, note },
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn lent_and_recorded_values_read_the_same(
        containers in prop::collection::vec(container(), 0..3),
        logger in (0..formats().count(), prop::sample::select(&["info", "debug"]), any::<bool>()),
    ) {
        fn check<T: LogValue>(logger: Setup, value: T) {
            let recorded = written(logger, &ByHand(&value, &Cell::new(0)));
            assert_eq!(written(logger, &value), recorded);
        }
        check(logger, &containers);
        check(logger, &containers[..]);
        containers.first().inspect(|it| check(logger, Some(it)));
        containers.first().inspect(|it| check(logger, &it.limits));
        check(logger, BTreeMap::from_iter(containers.iter().map(|it| (&it.image, it))));
        check(logger, [containers.first().map(|it| KRef::new(&it.image))]);
    }
}

#[test]
fn code_at_any_depth_runs_once_for_each_field() {
    #[derive(LogValue)]
    struct Around<T> {
        inner: Vec<Option<T>>,
    }

    let runs = Cell::new(0);
    let value = Around { inner: vec![Some(Around { inner: vec![Some(ByHand(7, &runs))] })] };
    let [ours, theirs] = written((0, "info", false), &value);
    assert_eq!(runs.get(), 2 * 7);
    assert!(ours.contains(r#""plain":{"inner":[{"inner":[7]}]}"#), "{ours}");
    assert!(theirs.contains(r#""plain":"{\"inner\":[{\"inner\":[7]}]}""#), "{theirs}");
}

#[test]
fn a_recursive_type_is_written_whole() {
    #[derive(LogValue)]
    struct Tree {
        n: u8,
        below: Vec<Tree>,
    }

    let tree = (1..7).fold(Tree { n: 0, below: vec![] }, |it, n| Tree { n, below: vec![it] });
    let [ours, theirs] = written((0, "info", false), &tree);
    assert!(ours.contains(r#"{"n":1,"below":[{"n":0}]}]}]}]}]}]}"#), "{ours}");
    assert!(theirs.contains(r#"[{\"n\":0}]}]}]}]}]}]}"#), "{theirs}");
}

#[test]
fn another_layer_gets_the_whole_of_a_list_that_is_too_long_for_a_line() {
    #[derive(LogEvent)]
    struct Listed {
        names: Vec<&'static str>,
    }

    let theirs = Shared::default();
    let stock = fmt::layer().with_writer(Mutex::new(theirs.clone()));
    under(registry().with(stock), || Listed { names: vec!["web-0123"; 200_000] }.emit());
    assert_eq!(theirs.text().matches("web-0123").count(), 200_000);
}

#[test]
fn another_layer_gets_json_for_a_contexts_object_whose_fields_are_all_too_verbose() {
    #[derive(LogContext)]
    struct Pod {
        limits: Limits,
    }

    // The most verbose level that is wanted belongs to the process.
    let text = isolated(|| {
        let stock = fmt::layer().json().with_writer(std::io::stderr).with_filter(LevelFilter::INFO);
        let ours = Logger::builder(Format::json()).filter("info").writer(std::io::sink());
        let _guard = ours.init_with(registry().with(stock)).unwrap();
        let span = Pod { limits: Limits { cpu: None, note: "soft".into() } }.span();
        span.in_scope(|| tracing::info!("inside"));
    });
    assert!(text.contains(r#""limits":"{}""#), "{text}");
}
