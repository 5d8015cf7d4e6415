//! What subscribers that know nothing of logevent see. `rendered` has their whole lines.

use crate::rendered::with_every_kind_of_field;
use crate::{json, stock_text, under};
use logevent::{LogContext, LogEvent, emit};
use logevent_tests::{Shared, isolated};
use std::cell::Cell;
use std::fmt::{self, Debug};
use std::sync::{Arc, Mutex};
use tracing::field::{Field, Visit};
use tracing::{Event, Subscriber};
use tracing_subscriber::filter::{LevelFilter, dynamic_filter_fn};
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::{EnvFilter, Layer, registry};

#[derive(LogEvent)]
enum Step {
    #[log(level = "debug")]
    Detail,
    Summary,
}

#[derive(LogContext)]
struct Job {
    id: u8,
}

/// A stock layer that writes only the spans, the message and the fields.
fn bare<S: Subscriber + for<'a> LookupSpan<'a>>(out: &Shared) -> impl Layer<S> + use<S> {
    let layer = tracing_subscriber::fmt::layer().without_time().with_ansi(false);
    layer.with_level(false).with_target(false).with_writer(Mutex::new(out.clone()))
}

/// Notes the name of each field, and the method that it came through.
#[derive(Clone, Default)]
struct Types(Arc<Mutex<Vec<String>>>);

macro_rules! note {
    ($($method:ident: $ty:ty => $name:literal,)*) => {$(
        fn $method(&mut self, field: &Field, _: $ty) {
            self.0.lock().unwrap().push(format!("{field}:{}", $name));
        }
    )*};
}

impl Visit for Types {
    note! {
        record_str: &str => "str",
        record_bool: bool => "bool",
        record_i64: i64 => "i64",
        record_u64: u64 => "u64",
        record_i128: i128 => "i128",
        record_u128: u128 => "u128",
        record_f64: f64 => "f64",
        record_debug: &dyn Debug => "text",
    }
}

impl<S: Subscriber> Layer<S> for Types {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        event.record(&mut self.clone());
    }
}

fn types(body: impl FnOnce()) -> String {
    let types = Types::default();
    under(registry().with(types.clone()), body);
    types.0.lock().unwrap().join(" ")
}

#[test]
fn fields_have_native_types_and_their_declared_order() {
    assert_eq!(
        types(|| with_every_kind_of_field(|event| event.emit())),
        "message:text reason:str kept:str pod-count:i64 dry-run:bool savings:f64 ratio:str \
         grace:text deadline:text Node:text pods:text pods-others:u64 zone:str replacement:text requests:text \
         window:text token:str error:text"
    );

    #[derive(LogEvent)]
    #[log(message = "")]
    struct Numbers {
        a: Option<u8>,
        b: i128,
        c: u128,
        #[log(with = str::len)]
        d: &'static str,
        #[log(serde)]
        e: bool,
    }
    let numbers = Numbers { a: Some(1), b: 2, c: 3, d: "", e: true };
    assert_eq!(types(|| numbers.emit()), "a:u64 b:i128 c:u128 d:u64 e:bool");
}

#[test]
fn env_filter_can_select_by_the_fields_of_a_context() {
    let text = stock_text("info,[Job{id=2}]=debug", || {
        (1..=3).for_each(|id| Job { id }.span().in_scope(|| emit!(Step::Detail)));
    });
    assert_eq!(text, "DEBUG Job{id=2}: derive::subscribers::Step::Detail: detail\n");
}

#[test]
fn each_layer_follows_its_own_filter() {
    let [terse, verbose, ours] = std::array::from_fn(|_| Shared::default());
    let logger = json("warn,derive::subscribers::Step::Detail=debug").writer(ours.clone());
    let subscriber = registry()
        .with(bare(&terse).with_filter(LevelFilter::INFO))
        .with(bare(&verbose).with_filter(EnvFilter::new("debug")))
        .with(logger.build().unwrap().layer());
    under(subscriber, || {
        let _entered = Job { id: 1 }.span().entered();
        Step::Detail.emit();
        Step::Summary.emit();
    });
    assert_eq!(terse.text(), "Job{id=1}: summary\n");
    assert_eq!(verbose.text(), "Job{id=1}: detail\nJob{id=1}: summary\n");
    assert_eq!(ours.text().lines().count(), 1);
    assert!(ours.text().ends_with("\"message\":\"detail\",\"id\":1}\n"));
}

/// Isolated, because other tests' subscribers change which answers tracing caches.
#[test]
fn a_filtered_event_does_not_swallow_the_next_one() {
    isolated(|| {
        let (fixed, dynamic) = (Shared::default(), Shared::default());
        let each_time = dynamic_filter_fn(|metadata, _| *metadata.level() <= LevelFilter::INFO);
        let both = registry()
            .with(bare(&fixed).with_filter(LevelFilter::INFO))
            .with(bare(&dynamic).with_filter(each_time));
        tracing::subscriber::set_global_default(both).unwrap();
        for _ in 0..2 {
            Step::Detail.emit();
            tracing::info!("a");
            emit!(Step::Detail);
            tracing::info!("b");
            emit!(Step::Detail);
            Job { id: 1 }.span().in_scope(|| Step::Summary.emit());
        }
        assert_eq!(fixed.text(), "a\nb\nJob{id=1}: summary\n".repeat(2));
        assert_eq!(dynamic.text(), fixed.text());
    });
}

#[test]
fn a_value_is_formatted_once_however_many_layers_there_are() {
    struct Counter(Cell<u8>);
    impl Debug for Counter {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.set(self.0.get() + 1);
            self.0.get().fmt(f)
        }
    }
    #[derive(LogEvent)]
    struct Counted {
        #[log(debug)]
        calls: Counter,
    }
    let out = Shared::default();
    let ours = json("info").writer(out.clone()).build().unwrap();
    let event = Counted { calls: Counter(Cell::new(0)) };
    under(registry().with(bare(&out)).with(bare(&out)).with(ours.layer()), || event.emit());
    assert_eq!((out.text().lines().count(), event.calls.0.get()), (3, 1));
}
