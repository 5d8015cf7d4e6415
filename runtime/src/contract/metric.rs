//! The metrics of an event, spelled as in the contract file.

use crate::event::site::{self, Site};
use crate::sorting;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a counter")]
pub(super) struct Counter {
    pub(super) name: String,
    pub(super) labels: Vec<String>,
}

/// It displays as `name{label, label}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a metric")]
pub(super) struct Metric {
    pub(super) kind: MetricKind,
    pub(super) name: String,
    pub(super) labels: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum MetricKind {
    /// The file has a key of its own for it.
    #[serde(skip_deserializing)]
    Counter,
    Histogram,
    Gauge,
}

/// The counter of `site`, and its other metrics in the order of their names.
#[inline]
pub(super) fn of(site: &Site) -> (Option<Counter>, Vec<Metric>) {
    let (mut counter, mut others) = (None, Vec::new());
    for def in site.metrics {
        let (name, labels) = (def.name.into(), site.labels.iter().map(|&it| it.into()).collect());
        match def.kind {
            site::MetricKind::Counter => counter = Some(Counter { name, labels }),
            site::MetricKind::Histogram => {
                others.push(Metric { kind: MetricKind::Histogram, name, labels });
            }
            site::MetricKind::Gauge => {
                others.push(Metric { kind: MetricKind::Gauge, name, labels })
            }
        }
    }
    sorting::by(&mut others, |a, b| a.name.cmp(&b.name));
    (counter, others)
}

impl Metric {
    /// Its labels as a set, since their order means nothing to a query.
    #[inline]
    pub(super) fn label_set(&self) -> Vec<String> {
        let mut labels = self.labels.clone();
        sorting::by(&mut labels, Ord::cmp);
        labels
    }
}

impl From<Counter> for Metric {
    #[inline]
    fn from(Counter { name, labels }: Counter) -> Self {
        Self { kind: MetricKind::Counter, name, labels }
    }
}

impl fmt::Display for Metric {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.labels[..] {
            [] => f.write_str(&self.name),
            labels => write!(f, "{}{{{}}}", self.name, labels.join(", ")),
        }
    }
}

impl fmt::Display for MetricKind {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Counter => "counter",
            Self::Histogram => "histogram",
            Self::Gauge => "gauge",
        })
    }
}
