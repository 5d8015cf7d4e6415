//! Counts events through the `metrics` crate.
//!
//! Its own macros build a key and ask the recorder on every call, which allocates. So a counter
//! keeps its series, and finds one by the text of its labels.

mod recorder;
mod table;

use crate::LogEvent;
use crate::model::walk::{Pen, Unquoted, Walk};
use crate::model::{FieldDef, Fields, Rank, guarded, pool};
use crate::text::escape;
use metrics::{Key, Label, Metadata, Recorder, SharedString};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use table::Table;

/// How many sets of labels an event has a series for.
const MAX_SERIES: usize = 1000;
/// The bytes that a label's value may take.
const MAX_VALUE: usize = 256;
/// Each label of the series that counts all further sets.
const OVERFLOW: &str = "[overflow]";
/// Follows each value of a set. No text has this byte.
const END: u8 = 0xff;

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

/// Ends the value of a label, which is empty if its field wrote nothing.
#[inline]
pub fn end_label(out: &mut dyn Fields<'_>) {
    out.pen().out().byte(END);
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

    /// Counts one event. `labels` writes each value, and [ends](end_label) it.
    #[inline]
    pub fn add<'v>(&self, labels: &dyn Fn(&mut dyn Fields<'v>)) {
        let known = self.known.get_or_init(|| self.start());
        let found = pool::with(|pen: &mut Pen| {
            pen.start(MAX_VALUE, Rank::ALL);
            labels(&mut Walk { pen, syntax: &Unquoted });
            let set = pen.out().as_bytes();
            let values = set.split(|&byte| byte == END).map(String::from_utf8_lossy);
            known.series.get_or_insert(set, || self.series(values))
        });
        let series = found.unwrap_or_else(|| {
            if !self.has_overflowed.load(Relaxed) && !self.has_overflowed.swap(true, Relaxed) {
                TooManyLabelSets { counter: self.name, label_sets: MAX_SERIES }.emit();
            }
            &known.overflow
        });
        // A recorder is users' code, which may panic, or emit this very event.
        _ = guarded::run(|| metrics::with_recorder(|it| self.increment(it, known, series)));
    }

    #[inline]
    fn increment(&self, recorder: &dyn Recorder, known: &Known, series: &Series) {
        let register = || {
            recorder.describe_counter(series.key.name_shared(), None, known.help.clone());
            let metadata = Metadata::new(self.module, metrics::Level::INFO, Some(self.module));
            recorder.register_counter(&series.key, &metadata)
        };
        match (recorder::is_global(recorder), series.handle.get()) {
            (true, Some(handle)) => handle.increment(1),
            (true, None) => {
                let handle = register();
                series.handle.get_or_init(|| handle).increment(1);
            }
            (false, _) => register().increment(1),
        }
    }

    #[cold]
    fn start(&self) -> Known {
        let help = Arc::<str>::from(Vec::from_iter(self.doc.split_whitespace()).join(" "));
        Known {
            help: help.into(),
            series: Table::new(if self.labels.is_empty() { 1 } else { MAX_SERIES }),
            overflow: self.series(std::iter::repeat(OVERFLOW)),
        }
    }

    fn series(&self, values: impl Iterator<Item: Into<String>>) -> Series {
        let value = |text: String| Arc::<str>::from(escape::shortened(text, MAX_VALUE));
        let labels = self.labels.iter().zip(values);
        let labels = labels.map(|(&name, text)| Label::new(name, value(text.into())));
        Series {
            key: Key::from_shared_labels(self.name, labels.collect()),
            handle: OnceLock::new(),
        }
    }
}
