//! Metrics that two events record as different kinds, or under different labels.
//!
//! Prometheus refuses a page that gives one name two kinds, and a query that groups by a label
//! misses the series that lack it.

use crate::contract::change::Rule;
use crate::contract::metric::{Metric, MetricKind};
use crate::contract::{Catalog, Change, Entry};
use crate::sorting;
use std::collections::BTreeMap;

/// The forms that each name has, with the first event that gives it each.
type Forms<'a> = BTreeMap<String, BTreeMap<(MetricKind, Vec<String>), (&'a Entry, Metric)>>;

#[inline]
fn forms(catalog: &Catalog) -> Forms<'_> {
    let mut forms = Forms::new();
    for event in &catalog.events {
        for metric in event.metrics() {
            let of_name = forms.entry(metric.name.clone()).or_default();
            of_name.entry((metric.kind, metric.label_set())).or_insert((event, metric));
        }
    }
    forms
}

/// The conflicts that `new` has and `old` has not.
#[inline]
pub(super) fn introduced(old: &Catalog, new: &Catalog) -> Vec<Change> {
    let (accepted, mut changes) = (forms(old), Vec::new());
    for (name, forms) in &forms(new) {
        let is_fresh = |form| accepted.get(name).is_none_or(|it| !it.contains_key(form));
        // A form that the contract has goes first, so that the new ones are held against it.
        let mut forms = Vec::from_iter(forms.iter().map(|(form, it)| (is_fresh(form), it)));
        sorting::by_key(&mut forms, |(is_fresh, _)| *is_fresh);
        let (first_event, first) = forms[0].1;
        for (_, (event, metric)) in forms[1..].iter().filter(|(is_fresh, _)| *is_fresh) {
            let summary = format!(
                "`{name}` is the {} {first} in {} and the {} {metric} in {}",
                first.kind, first_event.path, metric.kind, event.path
            );
            Change::new(Rule::METRIC_CONFLICT, event, summary)
                .add_to(&mut changes)
                .advise("give both the same kind and labels, or one of them another name");
        }
    }
    changes
}
