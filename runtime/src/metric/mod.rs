//! Records the metrics of events through the `metrics` crate.
//!
//! Its own macros build a key and ask the recorder on every call, which allocates. So an event
//! keeps its series, and finds one by the values of its labels.

mod backlog;
mod instrument;
mod labels;
mod recorder;
mod table;

pub use labels::Labels;

use crate::event::Site;
use crate::event::site::MetricKind;
use crate::text::escape;
use crate::value::{FieldDef, Kind, guarded};
use crate::{LogEvent, Shape};
use instrument::Instrument;
use labels::{MAX_VALUE, Value};
use metrics::{Label, Recorder};
use rapidhash::fast::RapidHasher;
use recorder::Role;
use std::hash::Hasher;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use table::Table;

/// How many sets of labels an event has a series for.
const MAX_SERIES: usize = 1000;
/// Each label of the series that counts all further sets.
const OVERFLOW: &str = "[overflow]";

/// What a label's value is written as. Its field's other options are for the line alone.
pub const fn label(key: &'static str, shape: fn() -> Shape) -> FieldDef {
    FieldDef { shape, ..FieldDef::named(key) }
}

/// The metrics of one struct or variant, which its derive keeps in a static.
pub struct EventMetrics {
    site: &'static Site,
    /// The field of each of the site's labels.
    pub label_defs: &'static [FieldDef],
    known: OnceLock<Known>,
    has_overflowed: AtomicBool,
}

/// How the metrics of an event that was never emitted are found.
pub struct Registered(pub &'static EventMetrics);

inventory::collect!(Registered);

struct Known {
    series: Table<Series>,
    overflow: Series,
}

/// One set of labels.
struct Series {
    values: Box<[Value<Box<str>>]>,
    /// One for each metric of the event.
    instruments: Box<[Instrument]>,
}

/// Starts the program's counters at 0, now or as soon as there is a global recorder.
pub fn start() {
    if inventory::iter::<Registered>.into_iter().next().is_some() {
        recorder::find_or_await_global(catch_up);
    }
}

/// Tells the global recorder, once it is found, of the zeros and of all that came before it.
fn catch_up(recorder: &dyn Recorder) {
    for Registered(event) in inventory::iter::<Registered> {
        _ = guarded::run(|| event.catch_up(recorder));
    }
}

/// An event has had more sets of labels than get a series. It is said once.
#[derive(LogEvent)]
#[log(level = "warn", message = "a counter has too many label sets", target = "logevent::counter")]
struct TooManyLabelSets {
    /// Its name.
    counter: &'static str,
    /// How many have a series. The rest share one, whose labels are all `[overflow]`.
    label_sets: usize,
}

impl Series {
    fn flush(&self, global: &dyn Recorder) {
        self.instruments.iter().for_each(|instrument| instrument.flush(global));
    }

    #[inline(always)]
    fn has(&self, values: &[Value<&str>]) -> bool {
        let known = &self.values[..values.len()];
        known.iter().zip(values).all(|(known, value)| known.map(|it| &**it) == *value)
    }
}

#[inline(always)]
fn hash(values: &[Value<&str>]) -> u64 {
    let mut hasher = RapidHasher::default_const();
    for value in values {
        match *value {
            Value::Text(text) => hasher.write(text.as_bytes()),
            Value::Number(n) => hasher.write(&n.to_le_bytes()),
        }
    }
    hasher.finish()
}

impl EventMetrics {
    /// Nothing is registered with a recorder until it is used.
    pub const fn new(site: &'static Site, label_defs: &'static [FieldDef]) -> Self {
        Self { site, label_defs, known: OnceLock::new(), has_overflowed: AtomicBool::new(false) }
    }

    /// Records one event: a value for each of its metrics, under the labels that `write` gives.
    #[inline]
    pub fn record<'v, const N: usize>(
        &self,
        values: &[Option<f64>],
        write: impl FnOnce(&mut Labels<'v, N>),
    ) {
        Labels::with(self.site, write, |labels| self.record_under(labels, values));
    }

    #[inline(never)]
    fn record_under(&self, labels: &[Value<&str>], values: &[Option<f64>]) {
        let series = self.series(labels);
        // A recorder is users' code, which may panic, or emit this very event.
        _ = guarded::run(|| {
            metrics::with_recorder(|recorder| {
                let role = Role::of(recorder, catch_up);
                for (instrument, value) in series.instruments.iter().zip(values) {
                    value.inspect(|&value| instrument.record(recorder, role, value));
                }
                if role == Role::Absent && recorder::await_global(catch_up) {
                    // A recorder was installed meanwhile, and may have missed this event's backlog.
                    metrics::with_recorder(|now| {
                        if Role::of(now, catch_up) == Role::Global {
                            series.flush(now);
                        }
                    });
                }
            });
        });
    }

    #[inline]
    fn series(&self, labels: &[Value<&str>]) -> &Series {
        let known = self.known.get_or_init(|| Known {
            series: Table::new(if self.label_defs.is_empty() { 1 } else { MAX_SERIES }),
            overflow: self.new_series(&vec![Value::Text(OVERFLOW); self.label_defs.len()]),
        });
        let found = known.series.find(hash(labels), |it| it.has(labels));
        found.unwrap_or_else(|_| self.add_series(known, labels))
    }

    #[cold]
    fn add_series<'a>(&self, known: &'a Known, labels: &[Value<&str>]) -> &'a Series {
        let new = || self.new_series(labels);
        known.series.find_or_add(hash(labels), |it| it.has(labels), new).unwrap_or_else(|| {
            if !self.has_overflowed.load(Relaxed) && !self.has_overflowed.swap(true, Relaxed) {
                let counter = self.site.metrics[0].name;
                TooManyLabelSets { counter, label_sets: MAX_SERIES }.emit();
            }
            &known.overflow
        })
    }

    #[cold]
    fn new_series(&self, values: &[Value<&str>]) -> Series {
        let text = |value: &Value<&str>| match *value {
            Value::Text(text) => escape::shortened(text.to_owned(), MAX_VALUE),
            Value::Number(n) => n.to_string(),
        };
        let labels = self.site.labels.iter().zip(values);
        let labels = labels.map(|(&name, value)| Label::new(name, Arc::<str>::from(text(value))));
        let (labels, module) = (Vec::from_iter(labels), self.site.metadata.module_path());
        let instrument = |def| Instrument::new(def, &labels, module.unwrap_or_default());
        Series {
            values: values.iter().map(|value| value.map(|&text| text.into())).collect(),
            instruments: self.site.metrics.iter().map(instrument).collect(),
        }
    }

    fn catch_up(&self, recorder: &dyn Recorder) {
        // Without the 0, `increase()` would miss the first event, which is the one for an alert.
        if let Some(at) = self.site.metrics.iter().position(|it| it.kind == MetricKind::Counter) {
            for labels in self.every_label_set().unwrap_or_default() {
                self.series(&labels).instruments[at].record(recorder, Role::Global, 0.0);
            }
        }
        if let Some(known) = self.known.get() {
            known.series.iter().chain([&known.overflow]).for_each(|series| series.flush(recorder));
        }
    }

    /// `None` unless the type of each label tells its values, and there is room for all sets.
    fn every_label_set(&self) -> Option<Vec<Vec<Value<&'static str>>>> {
        self.label_defs.iter().try_fold(vec![Vec::new()], |sets, def| {
            let shape = (def.shape)();
            let texts = match shape.kind {
                Kind::Bool => &["false", "true"],
                Kind::Enum(names) => names,
                _ => return None,
            };
            let texts = Vec::from_iter(texts.iter().copied().chain(shape.optional.then_some("")));
            let longer = |set: &Vec<_>| {
                Vec::from_iter(texts.iter().map(|text| [&set[..], &[Value::Text(*text)]].concat()))
            };
            (sets.len() * texts.len() <= MAX_SERIES).then(|| sets.iter().flat_map(longer).collect())
        })
    }
}
