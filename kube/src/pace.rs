//! Notices an object that is reconciled too often.

use crate::events::ReconcilingTooOften;
use crate::paths::{self, ChangedPaths};
use crate::{Cause, Causes, Via};
use logevent::__private::kube::detector::{Burst, Detector, Limit, Steadiness};
use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

const CAUSES_SHOWN: usize = 5;

pub(crate) fn limit(reconciles: usize, window: Duration, quiet: Duration) -> Limit {
    // It takes two reconciles to have a rate.
    let events = reconciles.max(2);
    // Only the second half of the way to a warning has signs. A loop can take several reconciles
    // for one turn, so no one sign need be in most of them.
    let of = events.div_ceil(2).min(u64::BITS as usize) as u32;
    let signs = Steadiness { of, steady: of.div_ceil(4).max(2), leading: of.div_ceil(2).max(2) };
    Limit { events, window, quiet, signs }
}

/// What may drive a loop.
#[derive(PartialEq, Eq, Hash)]
enum Sign {
    Cause(Cause),
    Path(String),
    /// Such as `data.*`, which is all that recurs when each update brings a new key.
    Parent(String),
}

/// One object's recent reconciles.
pub(crate) struct Pace<K> {
    detector: Detector<Sign>,
    /// Those of each reconcile that the detector counts.
    causes: VecDeque<Arc<Causes>>,
    suspect: Option<Box<Suspect<K>>>,
}

/// An object that is half way to a warning. Comparing versions is not worth the time before that.
struct Suspect<K> {
    version: Arc<K>,
    /// What has changed since its last reconcile started.
    changes: HashSet<Sign>,
}

impl<K> Default for Pace<K> {
    fn default() -> Self {
        Self { detector: Detector::default(), causes: VecDeque::new(), suspect: None }
    }
}

impl<K> Pace<K> {
    /// Counts a reconcile of `object`, and gives the warning if it is worth one.
    pub(crate) fn count(
        &mut self,
        object: &Arc<K>,
        causes: &Arc<Causes>,
        limit: &Limit,
        now: Instant,
    ) -> Option<ReconcilingTooOften> {
        let signs = self.suspect.iter_mut().flat_map(|suspect| {
            let causes = causes.iter().map(|cause| Sign::Cause(cause.generalized()));
            causes.chain(suspect.changes.drain())
        });
        let burst = self.detector.observe(limit, now, signs);

        let recent = self.detector.recent(limit, now);
        self.causes.push_back(Arc::clone(causes));
        self.causes.drain(..self.causes.len().saturating_sub(recent));
        if recent < limit.events / 2 {
            self.suspect = None;
        } else if self.suspect.is_none() {
            let (version, changes) = (Arc::clone(object), HashSet::new());
            self.suspect = Some(Box::new(Suspect { version, changes }));
        }
        burst.map(|burst| self.warning(burst, limit))
    }

    /// Notes a new version of the object.
    pub(crate) fn updated(&mut self, object: &Arc<K>, changed_paths: ChangedPaths<K>) {
        let Some(suspect) = &mut self.suspect else { return };
        for path in changed_paths(&suspect.version, object) {
            suspect.changes.extend(paths::any_last_key(&path).map(Sign::Parent));
            suspect.changes.insert(Sign::Path(path));
        }
        suspect.version = Arc::clone(object);
    }

    /// The whole of the loop that had a warning, if that has now calmed down.
    pub(crate) fn end_if_calm(&mut self, limit: &Limit, now: Instant) -> Option<Burst> {
        self.detector.is_calm(limit, now).then(|| self.end())?
    }

    pub(crate) fn end(&mut self) -> Option<Burst> {
        self.detector.end_loop()
    }

    pub(crate) fn is_idle(&self, limit: &Limit, now: Instant) -> bool {
        self.detector.recent(limit, now) == 0
    }

    fn warning(&self, burst: Burst, limit: &Limit) -> ReconcilingTooOften {
        let mut causes = Causes::default();
        self.causes.iter().for_each(|more| causes.add_all(more));
        let has_self = |causes: &&Arc<Causes>| causes.iter().any(|it| it.via() == Via::Itself);
        let is_self_driven = 2 * self.causes.iter().filter(has_self).count() >= burst.events;
        ReconcilingTooOften {
            reconciles: burst.events,
            within: burst.within,
            rate: burst.rate(),
            causes: causes.most_frequent(CAUSES_SHOWN),
            paths: if is_self_driven { self.steady_paths(limit) } else { Vec::new() },
        }
    }

    /// The most frequent first. Parents stand in only if no path recurs.
    fn steady_paths(&self, limit: &Limit) -> Vec<String> {
        let (mut paths, mut parents) = (Vec::new(), Vec::new());
        for (sign, count) in self.detector.steady(limit) {
            match sign {
                Sign::Path(path) => paths.push((Reverse(count), path)),
                Sign::Parent(path) => parents.push((Reverse(count), path)),
                Sign::Cause(_) => {}
            }
        }
        let mut named = if paths.is_empty() { parents } else { paths };
        named.sort_unstable();
        named.into_iter().map(|(_, path)| path.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paths::Comparable;
    use serde_json::{Value, json};

    const SECOND: Duration = Duration::from_secs(1);

    struct Object {
        pace: Pace<Value>,
        limit: Limit,
        now: Instant,
    }

    impl Object {
        fn new() -> Self {
            let limit = limit(20, 60 * SECOND, 3600 * SECOND);
            Self { pace: Pace::default(), limit, now: Instant::now() }
        }

        /// Reconciles `times` times, `every` so often, each time after an update to `version(n)`.
        fn warnings(
            &mut self,
            via: Via,
            times: u32,
            every: Duration,
            version: impl Fn(u32) -> Value,
        ) -> Vec<ReconcilingTooOften> {
            let mut causes = Causes::default();
            causes.add(Cause::new(via));
            let causes = Arc::new(causes);
            let turn = |n| {
                self.now += every;
                let object = Arc::new(version(n));
                self.pace.updated(&object, Value::changed_paths);
                self.pace.count(&object, &causes, &self.limit, self.now)
            };
            (0..times).filter_map(turn).collect()
        }
    }

    fn unchanged(_: u32) -> Value {
        Value::Null
    }

    fn stamped(n: u32) -> Value {
        json!({"status": {"time": n}})
    }

    fn named(version: impl Fn(u32) -> Value) -> Vec<String> {
        Object::new().warnings(Via::Itself, 20, SECOND, version).remove(0).paths
    }

    #[test]
    fn a_loop_gets_one_warning_an_hour() {
        let count = |times| Object::new().warnings(Via::Itself, times, SECOND, stamped).len();
        assert_eq!([19, 3600, 3700].map(count), [0, 1, 2]);
    }

    #[test]
    fn one_reconcile_is_never_a_loop() {
        let mut object = Object { limit: limit(0, 60 * SECOND, SECOND), ..Object::new() };
        assert!(object.warnings(Via::Itself, 1, SECOND, stamped).is_empty());
        assert_eq!(object.warnings(Via::Itself, 1, 2 * SECOND, stamped)[0].rate, 0.5);
    }

    #[test]
    fn a_steady_resync_is_no_loop() {
        assert!(Object::new().warnings(Via::Requeue, 1000, 4 * SECOND, unchanged).is_empty());
    }

    #[test]
    fn the_warning_has_the_rate_and_only_the_paths_that_recur() {
        let version = |n| json!({"log": Vec::from_iter(0..n), "spec": {format!("once{n}"): 1}});
        let warning = &Object::new().warnings(Via::Itself, 20, SECOND, version)[0];
        assert_eq!((warning.reconciles, warning.within, warning.rate), (20, 19 * SECOND, 1.0));
        assert_eq!(warning.causes.iter().map(Cause::count).collect::<Vec<_>>(), [20]);
        assert_eq!(warning.paths, ["log[*]"]);
    }

    #[test]
    fn a_loop_of_ever_new_keys_names_their_parent() {
        assert_eq!(named(|n| json!({"data": {format!("run{n}"): 1}})), ["data.*"]);
        assert_eq!(named(|n| json!({"data": {format!("a.b/{n}"): 1}})), ["data.*"]);
        assert_eq!(named(|n| json!({"runs": [{"name": n.to_string()}]})), ["runs[*]"]);
    }

    #[test]
    fn no_number_of_other_paths_hides_the_loop() {
        let version = |n| {
            let data: Value = (0..1000).map(|key| (format!("key{n}x{key}"), 1)).collect();
            json!({"data": data, "time": n})
        };
        assert_eq!(named(version), ["time"]);
    }

    #[test]
    fn a_loop_driven_from_elsewhere_blames_no_path() {
        assert!(Object::new().warnings(Via::Owns, 20, SECOND, stamped)[0].paths.is_empty());
    }

    #[test]
    fn a_new_cause_or_rate_warns_again() {
        let mut object = Object::new();
        assert_eq!(object.warnings(Via::External, 22, SECOND, unchanged).len(), 1);
        let [again] = &object.warnings(Via::Owns, 486, SECOND, unchanged)[..] else { panic!() };
        assert_eq!(again.causes.iter().next().unwrap().via(), Via::Owns);
        assert_eq!(object.warnings(Via::Owns, 486, SECOND / 100, unchanged)[0].rate, 100.0);
    }

    #[test]
    fn a_loop_ends_below_half_the_limit_and_the_next_gets_its_own_warning() {
        let mut object = Object::new();
        assert_eq!(object.warnings(Via::Itself, 100, SECOND, stamped).len(), 1);
        let mut end_after = |wait| object.pace.end_if_calm(&object.limit, object.now + wait);
        assert_eq!(end_after(51 * SECOND), None);
        assert_eq!(end_after(52 * SECOND), Some(Burst { events: 100, within: 99 * SECOND }));
        assert_eq!(end_after(53 * SECOND), None);
        object.now += 60 * SECOND;
        assert_eq!(object.warnings(Via::Itself, 100, SECOND, stamped).len(), 1);
    }
}
