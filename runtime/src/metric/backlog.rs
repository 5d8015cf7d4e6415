//! What was recorded for one series before there was a recorder.

use crate::event::site::MetricKind;

/// How many values of a histogram are kept as they are.
const MAX_SAMPLES: usize = 1024;

#[derive(Default)]
pub(super) struct Backlog {
    /// A histogram's first values, or a gauge's last.
    pub(super) samples: Vec<f64>,
    /// The number and the sum of the values that are not among the samples.
    pub(super) rest: (usize, f64),
}

impl Backlog {
    pub(super) fn add(&mut self, kind: MetricKind, value: f64) {
        match kind {
            MetricKind::Gauge => {
                self.samples.clear();
                self.samples.push(value);
            }
            MetricKind::Histogram if self.samples.len() < MAX_SAMPLES => {
                // All at once, so that only the first event of a series allocates.
                self.samples.reserve_exact(MAX_SAMPLES - self.samples.len());
                self.samples.push(value);
            }
            _ => self.rest = (self.rest.0 + 1, self.rest.1 + value),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.samples.is_empty() && self.rest.0 == 0
    }
}
