//! Changes to what an event is besides a line: its metrics, and a Kubernetes Event.

use super::Comparison;
use crate::contract::Entry;
use crate::contract::change::Rule;
use crate::contract::metric::{Metric, MetricKind};

impl Comparison<'_> {
    #[inline]
    pub(super) fn metrics(&mut self, old: &Entry, new: &Entry) {
        let mut added = Vec::from_iter(new.metrics());
        for was in old.metrics() {
            let is_renamed =
                |now: &Metric| now.kind == was.kind && old.metrics().all(|it| it.name != now.name);
            let same_name = added.iter().position(|now| now.name == was.name);
            match same_name.or_else(|| added.iter().position(is_renamed)) {
                Some(at) => self.metric(&was, &added.remove(at)),
                None => {
                    let (rule, summary) = match was.kind {
                        MetricKind::Counter => {
                            (Rule::COUNTER_REMOVED, "it is no longer counted".to_owned())
                        }
                        kind => (Rule::METRIC_REMOVED, format!("its {kind} is gone")),
                    };
                    let fix = self.keep_metric(&was);
                    self.note(rule, summary).was(was).advise(fix);
                }
            }
        }
        for now in added {
            match now.kind {
                MetricKind::Counter => self.note(Rule::COUNTER_ADDED, "it is counted").now(now),
                kind => self.note(Rule::METRIC_ADDED, format_args!("it has a new {kind}")).now(now),
            };
        }
    }

    #[inline]
    fn keep_metric(&self, metric: &Metric) -> String {
        self.keep("it", format_args!("{} = {:?}", metric.kind, metric.name))
    }

    #[inline]
    fn metric(&mut self, was: &Metric, now: &Metric) {
        let (kind, fix) = (was.kind, self.keep_metric(was));
        if kind != now.kind {
            self.note(Rule::METRIC_KIND_CHANGED, format_args!("`{}` is another kind", was.name))
                .was(kind)
                .now(now.kind)
                .advise(fix);
        } else if was.name != now.name {
            let is_counter = kind == MetricKind::Counter;
            let rule = if is_counter { Rule::COUNTER_RENAMED } else { Rule::METRIC_RENAMED };
            self.note(rule, format_args!("its {kind} was renamed")).was(was).now(now).advise(fix);
        }
        // A new label breaks too: a query that gave one series now gives several.
        if was.label_set() != now.label_set() {
            self.note(Rule::LABELS_CHANGED, format_args!("its {kind} has other labels"))
                .was(was)
                .now(now)
                .advise("keep `#[log(label)]` on the same keys, and on no others");
        }
    }

    #[inline]
    pub(super) fn reason(&mut self, old: &Entry, new: &Entry) {
        match (&old.reason, &new.reason) {
            (None, Some(now)) => _ = self.note(Rule::REASON_ADDED, "it has a reason").now(now),
            (Some(was), now) if old.reason != new.reason => {
                let fix = match was.starts_with('{') {
                    true => format!("keep the reason {was}, with `#[log(reason)]` on that field"),
                    false => self.keep("it", format_args!("reason = {was:?}")),
                };
                self.note(Rule::REASON_CHANGED, "the reason of its Kubernetes Event changed")
                    .was(was)
                    .now(now.as_deref().unwrap_or("none"))
                    .advise(fix);
            }
            _ => {}
        }
    }
}
