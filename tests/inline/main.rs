//! `info!` and its kin. The contract's rules for them are in the suite `contract`.

mod catalog;
mod parity;
mod values;

use logevent::{Format, Logger, testing};
use std::fmt::Debug;
use std::sync::{Arc, Mutex};
use tracing::field::{Field, Visit};
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, SubscriberExt};
use tracing_subscriber::{Layer, registry};

/// What follows the message, in JSON.
fn fields(body: impl FnOnce()) -> String {
    fields_under(Logger::builder(Format::json()), body)
}

fn fields_under(builder: logevent::Builder, body: impl FnOnce()) -> String {
    let line = testing::capture(builder, body);
    line.trim_end().split_once(r#""message":"m""#).expect(&line).1.to_owned()
}

/// All that another layer can learn of one event.
#[derive(Debug, PartialEq)]
struct Seen {
    header: String,
    /// Each with the method of `Visit` that took it.
    values: Vec<String>,
}

#[derive(Clone, Default)]
struct Witness(Arc<Mutex<Vec<Seen>>>);

impl<S: Subscriber> Layer<S> for Witness {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let it = event.metadata();
        let place = (it.module_path(), it.file(), it.line());
        let parent = (event.is_contextual(), event.parent().is_some());
        let header = (it.name(), it.target(), it.level(), place, it.fields().to_string(), parent);
        let mut seen = Seen { header: format!("{header:?}"), values: Vec::new() };
        event.record(&mut seen);
        self.0.lock().unwrap().push(seen);
    }
}

macro_rules! visit {
    ($($method:ident: $ty:ty),*) => {
        impl Visit for Seen {$(
            fn $method(&mut self, field: &Field, value: $ty) {
                self.values.push(format!("{}({field}={value:?})", &stringify!($method)[7..]));
            }
        )*}
    };
}

visit!(
    record_debug: &dyn Debug, record_str: &str, record_bool: bool, record_bytes: &[u8],
    record_i64: i64, record_u64: u64, record_i128: i128, record_u128: u128, record_f64: f64,
    record_error: &(dyn std::error::Error + 'static)
);

fn under(subscriber: impl Into<tracing::Dispatch>, body: impl FnOnce()) {
    // With a second dispatcher alive, parallel tests cannot disable this one's callsites.
    let scoped = || tracing::dispatcher::with_default(&subscriber.into(), body);
    testing::capture(Logger::builder(Format::json()), scoped);
}

fn witnessed(body: impl FnOnce()) -> Vec<Seen> {
    let witness = Witness::default();
    under(registry().with(witness.clone()), body);
    std::mem::take(&mut witness.0.lock().unwrap())
}
