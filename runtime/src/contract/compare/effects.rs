//! Changes to what an event is besides a line: a counter, and a Kubernetes Event.

use super::Comparison;
use crate::contract::Entry;
use crate::contract::change::Rule;
use crate::contract::entry::Counter;

impl Comparison<'_> {
    pub(super) fn counter(&mut self, old: &Entry, new: &Entry) {
        match (&old.counter, &new.counter) {
            (None, None) => {}
            (None, Some(now)) => _ = self.note(Rule::COUNTER_ADDED, "it is counted").now(now),
            (Some(was), None) => {
                let fix = self.keep("it", format_args!("counter = {:?}", was.name));
                self.note(Rule::COUNTER_REMOVED, "it is no longer counted").was(was).advise(fix);
            }
            (Some(was), Some(now)) => self.counters(was, now),
        }
    }

    fn counters(&mut self, was: &Counter, now: &Counter) {
        if was.name != now.name {
            let fix = self.keep("it", format_args!("counter = {:?}", was.name));
            self.note(Rule::COUNTER_RENAMED, "its counter was renamed")
                .was(was)
                .now(now)
                .advise(fix);
        }
        // A new label breaks too: a query that gave one series now gives several.
        let covers = |a: &Counter, b: &Counter| b.labels.iter().all(|it| a.labels.contains(it));
        if !(covers(was, now) && covers(now, was)) {
            self.note(Rule::LABELS_CHANGED, "its counter has other labels")
                .was(was)
                .now(now)
                .advise("keep `#[log(label)]` on the same keys, and on no others");
        }
    }

    pub(super) fn reason(&mut self, old: &Entry, new: &Entry) {
        match (&old.reason, &new.reason) {
            (None, Some(now)) => _ = self.note(Rule::REASON_ADDED, "it has a reason").now(now),
            (Some(was), now) if old.reason != new.reason => {
                let fix = self.keep("it", format_args!("reason = {was:?}"));
                self.note(Rule::REASON_CHANGED, "the reason of its Kubernetes Event changed")
                    .was(was)
                    .now(now.as_deref().unwrap_or("none"))
                    .advise(fix);
            }
            _ => {}
        }
    }
}
