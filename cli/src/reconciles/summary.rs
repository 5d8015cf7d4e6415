//! The figures of each controller.

use super::identity::Identity;
use super::reconcile::{Gaps, Outcome, Reconcile};
use crate::input::Consumer;
use crate::units::Seconds;
use foldhash::HashMap;
use logevent::read::Record;
use lru::LruCache;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::num::NonZero;
use std::time::{Duration, SystemTime};

/// A reconcile is taken for over once this many others have logged since its last line.
const MOST_OPEN: NonZero<usize> = NonZero::new(20_000).unwrap();
/// Errors often name their object, so a log can hold any number of different ones.
const MOST_TEXTS: usize = 1000;
/// The length of each list of the report.
const TOP: usize = 5;
/// An object with this many reconciles within a minute is said to loop.
const LOOP_RECONCILES: u64 = 20;
const MINUTE: Duration = Duration::from_secs(60);
/// The histogram's bounds, in milliseconds. One more bucket has the rest.
const BOUNDS: [u64; 11] = [1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 60_000];

pub struct Summary {
    open: LruCache<String, Reconcile>,
    controllers: BTreeMap<String, Tally>,
    gaps: Gaps,
}

#[derive(Default)]
struct Tally {
    objects: HashMap<String, Object>,
    buckets: [u64; BOUNDS.len() + 1],
    total_time: Duration,
    causes: HashMap<String, u64>,
    errors: HashMap<String, u64>,
}

#[derive(Clone, Default, Serialize)]
pub struct Object {
    pub reconciles: u64,
    pub failures: u64,
    pub unknown_with_error: u64,
    pub most_in_a_minute: u64,
    /// Whether the controller itself said that it loops.
    pub warned: bool,
    #[serde(rename = "longest_seconds")]
    pub longest: Option<Seconds>,
    /// Of its last reconcile.
    #[serde(rename = "stuck_for_seconds")]
    pub stuck_for: Option<Seconds>,
    /// When its reconciles of the last minute began, the earliest first.
    #[serde(skip)]
    minute: VecDeque<SystemTime>,
}

impl Object {
    fn count(&mut self, time: Option<SystemTime>) {
        self.reconciles += 1;
        let Some(time) = time else { return };
        // Workers' lines come a little out of order, and the next file starts over.
        let is_apart =
            |a: SystemTime, b: &SystemTime| b.duration_since(a).is_ok_and(|it| it >= MINUTE);
        while self.minute.pop_back_if(|last| is_apart(time, last)).is_some() {}
        self.minute.insert(self.minute.partition_point(|&it| it <= time), time);
        let latest = self.minute[self.minute.len() - 1];
        while self.minute.pop_front_if(|first| is_apart(*first, &latest)).is_some() {}
        self.most_in_a_minute = self.most_in_a_minute.max(self.minute.len() as u64);
    }
}

impl Consumer for Summary {
    fn record(&mut self, record: &Record, _: Option<&str>) -> io::Result<()> {
        let Some((line, identity)) = record.line().and_then(|it| Some((it, Identity::of(it)?)))
        else {
            return Ok(());
        };
        self.gaps.see(&identity);
        let key = identity.key();
        if let Some(reconcile) = self.open.get_mut(&*key).filter(|it| it.goes_on_with(&identity)) {
            reconcile.learn(line, &identity);
            return Ok(());
        }
        let mut reconcile = Reconcile::new(&identity, line.time());
        reconcile.learn(line, &identity);
        let tally = self.controllers.entry(reconcile.controller.clone()).or_default();
        tally.objects.entry(reconcile.object.clone()).or_default().count(line.time());
        if let Some((_, over)) = self.open.push(key.into_owned(), reconcile) {
            self.close(over);
        }
        Ok(())
    }
}

impl Summary {
    pub fn new() -> Self {
        Self { open: LruCache::new(MOST_OPEN), controllers: BTreeMap::new(), gaps: Gaps::default() }
    }

    fn close(&mut self, reconcile: Reconcile) {
        self.gaps.add(&reconcile);
        let tally = self.controllers.entry(reconcile.controller).or_default();
        let object = tally.objects.entry(reconcile.object).or_default();
        object.failures += u64::from(reconcile.outcome == Outcome::Failed);
        object.unknown_with_error +=
            u64::from(reconcile.outcome == Outcome::Unknown && reconcile.error.is_some());
        object.warned |= reconcile.warned_loop;
        object.stuck_for = reconcile.stuck_for;
        object.longest = object.longest.max(reconcile.duration);
        if let Some(Seconds(duration)) = reconcile.duration {
            tally.buckets[BOUNDS.partition_point(|&ms| Duration::from_millis(ms) <= duration)] += 1;
            tally.total_time = tally.total_time.saturating_add(duration);
        }
        let mut causes: Vec<_> = reconcile.causes.into_iter().map(|it| it.cause).collect();
        causes.sort_unstable();
        causes.dedup();
        causes.into_iter().for_each(|cause| count_text(&mut tally.causes, cause));
        reconcile.error.into_iter().for_each(|error| count_text(&mut tally.errors, error));
    }

    pub fn report(mut self) -> Report {
        while let Some((_, reconcile)) = self.open.pop_lru() {
            self.close(reconcile);
        }
        let mut controllers: Vec<_> = self.controllers.into_iter().map(Controller::new).collect();
        controllers.sort_by_key(|controller| Reverse(controller.reconciles));
        let mut notes = self.gaps.notes();
        if controllers.is_empty() {
            notes.push(
                "The log has no reconciles: no line has the keys of controller-runtime or Knative."
                    .to_owned(),
            );
        }
        Report { controllers, notes }
    }
}

fn count_text(counts: &mut HashMap<String, u64>, text: String) {
    let has_room = counts.len() < MOST_TEXTS || counts.contains_key(&text);
    *counts.entry(if has_room { text } else { "(others)".to_owned() }).or_default() += 1;
}

#[derive(Serialize)]
pub struct Report {
    pub controllers: Vec<Controller>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Controller {
    pub controller: String,
    pub reconciles: u64,
    pub failures: u64,
    /// Reconciles that logged an error, and no line that gives their outcome.
    pub unknown_with_error: u64,
    pub objects: usize,
    pub durations: Option<Durations>,
    pub causes: Vec<Counted>,
    pub errors: Vec<Counted>,
    pub stuck: Vec<Named>,
    pub looping: Vec<Named>,
    pub busiest: Vec<Named>,
    pub slowest: Vec<Named>,
}

#[derive(Serialize)]
pub struct Durations {
    #[serde(rename = "mean_seconds")]
    pub mean: Seconds,
    #[serde(rename = "longest_seconds")]
    pub longest: Seconds,
    pub histogram: Vec<Bucket>,
}

#[derive(Serialize)]
pub struct Bucket {
    /// `None` for the last.
    #[serde(rename = "under_seconds")]
    pub under: Option<Seconds>,
    pub count: u64,
}

#[derive(Serialize)]
pub struct Counted {
    pub text: String,
    pub count: u64,
}

#[derive(Serialize)]
pub struct Named {
    pub object: String,
    #[serde(flatten)]
    pub figures: Object,
}

/// The entries with the highest scores, among those that have one.
fn top<T, S: Ord>(
    entries: &HashMap<String, T>,
    score: impl Fn(&T) -> Option<S>,
) -> Vec<(String, &T)> {
    let scored = entries.iter().filter_map(|(name, it)| Some((Reverse(score(it)?), name, it)));
    let mut scored: Vec<_> = scored.collect();
    scored.sort_unstable_by(|a, b| (&a.0, a.1).cmp(&(&b.0, b.1)));
    scored.into_iter().take(TOP).map(|(_, name, it)| (name.clone(), it)).collect()
}

impl Controller {
    fn new((controller, mut tally): (String, Tally)) -> Self {
        let reconciles = tally.objects.values().map(|it| it.reconciles).sum();
        let failures = tally.objects.values().map(|it| it.failures).sum();
        let unknown_with_error = tally.objects.values().map(|it| it.unknown_with_error).sum();
        let longest = tally.objects.values().filter_map(|it| it.longest).max();
        let durations = longest.map(|longest| {
            let timed = tally.buckets.iter().sum::<u64>();
            let bounds =
                BOUNDS.map(|ms| Some(Seconds(Duration::from_millis(ms)))).into_iter().chain([None]);
            let histogram = bounds.zip(tally.buckets).map(|(under, count)| Bucket { under, count });
            let mean = Duration::from_nanos_u128(tally.total_time.as_nanos() / u128::from(timed));
            Durations { mean: Seconds(mean), longest, histogram: histogram.collect() }
        });
        // A controller that works on no object in particular has the empty name.
        tally.objects.remove("");

        let texts = |counts| {
            let most = top(counts, |&count: &u64| Some(count)).into_iter();
            most.map(|(text, &count)| Counted { text, count }).collect()
        };
        let named = |most: Vec<(String, &Object)>| {
            most.into_iter().map(|(object, it)| Named { object, figures: it.clone() }).collect()
        };
        let loops = |it: &Object| it.warned || it.most_in_a_minute >= LOOP_RECONCILES;
        Self {
            controller,
            reconciles,
            failures,
            unknown_with_error,
            objects: tally.objects.len(),
            durations,
            causes: texts(&tally.causes),
            errors: texts(&tally.errors),
            stuck: named(top(&tally.objects, |it| it.stuck_for)),
            looping: named(top(&tally.objects, |it| loops(it).then_some(it.reconciles))),
            busiest: named(top(&tally.objects, |it| {
                (it.reconciles > 1 && !loops(it)).then_some(it.reconciles)
            })),
            slowest: named(top(&tally.objects, |it| it.longest)),
        }
    }
}
