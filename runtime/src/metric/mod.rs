//! Counts events through the `metrics` crate.
//!
//! Its own macros build a key and ask the recorder on every call, which allocates. So a counter
//! keeps its series, and finds one by the values of its labels.

mod labels;
mod recorder;
mod table;

pub use labels::Labels;

use crate::LogEvent;
use crate::text::escape;
use crate::value::{FieldDef, guarded};
use labels::{MAX_VALUE, Value};
use metrics::{Key, Label, Metadata, Recorder, SharedString};
use rapidhash::fast::RapidHasher;
use std::hash::Hasher;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use table::Table;

/// How many sets of labels an event has a series for.
const MAX_SERIES: usize = 1000;
/// Each label of the series that counts all further sets.
const OVERFLOW: &str = "[overflow]";

/// What a label's value is written as.
pub const LABEL: FieldDef = FieldDef::named("");

/// The counter of one struct or variant, which its derive keeps in a static.
pub struct Counter {
    name: &'static str,
    labels: &'static [&'static str],
    doc: &'static str,
    module: &'static str,
    known: OnceLock<Known>,
    has_overflowed: AtomicBool,
}

struct Known {
    help: SharedString,
    series: Table<Series>,
    overflow: Series,
}

struct Series {
    values: Box<[Value<Box<str>>]>,
    key: Key,
    /// From the global recorder, which is never replaced.
    handle: OnceLock<metrics::Counter>,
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

impl Counter {
    /// It asks nothing of a recorder until its first event.
    pub const fn new(
        name: &'static str,
        labels: &'static [&'static str],
        doc: &'static str,
        module: &'static str,
    ) -> Self {
        let has_overflowed = AtomicBool::new(false);
        Self { name, labels, doc, module, known: OnceLock::new(), has_overflowed }
    }

    /// Counts one event, whose labels `write` gives.
    #[inline]
    pub fn add<'v, const N: usize>(&self, write: impl FnOnce(&mut Labels<'v, N>)) {
        Labels::with(write, |values| self.add_one(values));
    }

    #[inline(never)]
    fn add_one<const N: usize>(&self, values: &[Value<&str>; N]) {
        let known = self.known.get_or_init(|| self.start());
        let found = known.series.find(hash(values), |it| it.has(values));
        let series = found.unwrap_or_else(|_| self.new_series(known, values));
        // A recorder is users' code, which may panic, or emit this very event.
        _ = guarded::run(|| {
            metrics::with_recorder(|recorder| match series.handle.get() {
                Some(handle) if recorder::is_global(recorder) => handle.increment(1),
                _ => self.register(recorder, known, series),
            });
        });
    }

    #[cold]
    fn new_series<'a>(&self, known: &'a Known, values: &[Value<&str>]) -> &'a Series {
        let new = || self.series(values);
        known.series.find_or_add(hash(values), |it| it.has(values), new).unwrap_or_else(|| {
            if !self.has_overflowed.load(Relaxed) && !self.has_overflowed.swap(true, Relaxed) {
                TooManyLabelSets { counter: self.name, label_sets: MAX_SERIES }.emit();
            }
            &known.overflow
        })
    }

    /// Counts through a new handle.
    #[cold]
    fn register(&self, recorder: &dyn Recorder, known: &Known, series: &Series) {
        recorder.describe_counter(series.key.name_shared(), None, known.help.clone());
        let metadata = Metadata::new(self.module, metrics::Level::INFO, Some(self.module));
        let handle = recorder.register_counter(&series.key, &metadata);
        if recorder::is_global(recorder) {
            _ = series.handle.set(handle.clone());
        }
        handle.increment(1);
    }

    #[cold]
    fn start(&self) -> Known {
        let help = Arc::<str>::from(Vec::from_iter(self.doc.split_whitespace()).join(" "));
        Known {
            help: help.into(),
            series: Table::new(if self.labels.is_empty() { 1 } else { MAX_SERIES }),
            overflow: self.series(&vec![Value::Text(OVERFLOW); self.labels.len()]),
        }
    }

    fn series(&self, values: &[Value<&str>]) -> Series {
        let text = |value: &Value<&str>| match *value {
            Value::Text(text) => escape::shortened(text.to_owned(), MAX_VALUE),
            Value::Number(n) => n.to_string(),
        };
        let labels = self.labels.iter().zip(values);
        let labels = labels.map(|(&name, value)| Label::new(name, Arc::<str>::from(text(value))));
        Series {
            values: values.iter().map(|value| value.map(|&text| text.into())).collect(),
            key: Key::from_shared_labels(self.name, labels.collect()),
            handle: OnceLock::new(),
        }
    }
}
