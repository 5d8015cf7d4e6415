//! Notices an object that is reconciled too often.

use crate::events::ReconcilingTooOften;
use crate::{Causes, Via};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// How long after a warning the same object gets no other.
const QUIET: Duration = Duration::from_hours(1);
const MAX_PATHS: usize = 64;
const CAUSES_SHOWN: usize = 5;

/// How many reconciles of one object, in how long, are too many.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub reconciles: usize,
    pub window: Duration,
}

impl Limit {
    /// It takes two reconciles to have a rate.
    pub(crate) fn new(reconciles: usize, window: Duration) -> Self {
        Self { reconciles: reconciles.max(2), window }
    }
}

impl Default for Limit {
    fn default() -> Self {
        Self::new(20, Duration::from_mins(1))
    }
}

/// One object's recent reconciles.
#[derive(Default)]
pub(crate) enum Pace {
    #[default]
    Unknown,
    Counting(Window),
    Warned(Instant),
}

pub(crate) struct Window {
    start: Instant,
    reconciles: usize,
    /// The reconciles that had the object itself among their causes.
    self_driven: usize,
    causes: Causes,
    /// How many updates were compared, and how many of them changed each path.
    updates: u32,
    paths: Counts,
    /// The same for `data.*`, which is all that recurs when each update brings a new key.
    parents: Counts,
}

#[derive(Default)]
struct Counts(BTreeMap<String, u32>);

impl Counts {
    fn add(&mut self, paths: BTreeSet<String>) {
        for path in paths {
            if self.0.len() == MAX_PATHS && !self.0.contains_key(&path) {
                // One large edit must not crowd out what goes on changing after it.
                self.0.retain(|_, count| *count > 1);
            }
            if self.0.len() < MAX_PATHS || self.0.contains_key(&path) {
                *self.0.entry(path).or_default() += 1;
            }
        }
    }

    /// The most frequent first.
    fn at_least(self, often: u32) -> Vec<String> {
        let mut paths: Vec<_> = self.0.into_iter().filter(|&(_, count)| count >= often).collect();
        paths.sort_by_key(|&(_, count)| Reverse(count));
        paths.into_iter().map(|(path, _)| path).collect()
    }
}

impl Pace {
    /// Counts a reconcile, and gives the warning if this is the one too many.
    pub(crate) fn count(
        &mut self,
        causes: &Causes,
        limit: Limit,
        now: Instant,
    ) -> Option<ReconcilingTooOften> {
        let mut window = match std::mem::take(self) {
            Self::Warned(at) if now - at < QUIET => {
                *self = Self::Warned(at);
                return None;
            }
            Self::Counting(window) if now - window.start <= limit.window => window,
            _ => Window::starting(now),
        };
        window.reconciles += 1;
        window.self_driven += usize::from(causes.iter().any(|cause| cause.via() == Via::Itself));
        window.causes.add_all(causes);
        if window.reconciles < limit.reconciles {
            *self = Self::Counting(window);
            return None;
        }
        *self = Self::Warned(now);
        Some(window.into_warning(now))
    }

    /// Whether the object is half way to a warning. Comparing its versions is not worth the time
    /// before that.
    pub(crate) fn is_suspect(&self, limit: Limit, now: Instant) -> bool {
        matches!(self, Self::Counting(window)
            if window.reconciles >= limit.reconciles / 2 && now - window.start <= limit.window)
    }

    /// Counts the paths that one update changed.
    pub(crate) fn changed(&mut self, paths: &[String]) {
        let Self::Counting(window) = self else { return };
        window.updates = window.updates.saturating_add(1);
        let paths: BTreeSet<_> = paths.iter().map(|path| any_index(path)).collect();
        window.parents.add(paths.iter().filter_map(|path| any_last_key(path)).collect());
        window.paths.add(paths);
    }
}

impl Window {
    fn starting(start: Instant) -> Self {
        let (causes, paths, parents) = Default::default();
        Self { start, reconciles: 0, self_driven: 0, causes, updates: 0, paths, parents }
    }

    fn into_warning(self, now: Instant) -> ReconcilingTooOften {
        let millis = u64::try_from((now - self.start).as_millis()).unwrap_or(u64::MAX);
        let within = Duration::from_millis(millis.max(1));
        // `within` runs from the first reconcile to the last, which is one turn fewer.
        let rate = (self.reconciles - 1) as f64 / within.as_secs_f64();
        // A loop can make several writes a turn, so no one path need be in most of the updates.
        let often = self.updates.div_ceil(4).max(2);
        let is_self_driven = self.self_driven >= self.reconciles.div_ceil(2);
        let mut recurring = [self.paths, self.parents].map(|it| it.at_least(often)).into_iter();
        let paths = recurring.find(|paths| is_self_driven && !paths.is_empty()).unwrap_or_default();
        ReconcilingTooOften {
            reconciles: self.reconciles,
            within,
            rate: (rate * 1000.0).round() / 1000.0,
            causes: self.causes.most_frequent(CAUSES_SHOWN),
            paths,
        }
    }
}

/// Turns `history[12].time` into `history[*].time`, so that a growing list counts as one path.
fn any_index(path: &str) -> String {
    let mut pieces = path.split('[');
    let mut general = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        general.push('[');
        match piece.trim_start_matches(|c: char| c.is_ascii_digit()) {
            rest if rest.starts_with(']') && rest != piece => general.extend(["*", rest]),
            _ => general.push_str(piece),
        }
    }
    general
}

/// Turns `data.run-7` into `data.*`, and `runs[name=7]` into `runs[*]`.
fn any_last_key(path: &str) -> Option<String> {
    let (separator, any) = match path.as_bytes() {
        [.., b'"', b']'] => ("[\"", ".*"),
        [.., b']'] => ("[", "[*]"),
        _ => (".", ".*"),
    };
    Some(path.rsplit_once(separator)?.0.to_owned() + any)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cause;

    /// Reconciles `times` times, `every` so often, each time changing `paths(n)`.
    fn warnings(
        via: Via,
        times: u32,
        every: Duration,
        paths: impl Fn(u32) -> Vec<String>,
    ) -> Vec<ReconcilingTooOften> {
        let (mut pace, mut causes, start) = (Pace::default(), Causes::default(), Instant::now());
        causes.add(Cause::new(via));
        let turn = |n| {
            let now = start + every * n;
            if pace.is_suspect(Limit::default(), now) {
                pace.changed(&paths(n));
            }
            pace.count(&causes, Limit::default(), now)
        };
        (0..times).filter_map(turn).collect()
    }

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn a_loop_gets_one_warning_an_hour() {
        assert!(warnings(Via::Itself, 19, SECOND, |_| vec![]).is_empty());
        assert_eq!(warnings(Via::Itself, 3600, SECOND, |_| vec![]).len(), 1);
        assert_eq!(warnings(Via::Itself, 3700, SECOND, |_| vec![]).len(), 2);
    }

    #[test]
    fn one_reconcile_is_never_a_loop() {
        let (mut pace, limit, start) =
            (Pace::default(), Limit::new(0, 60 * SECOND), Instant::now());
        assert!(pace.count(&Causes::default(), limit, start).is_none());
        assert_eq!(pace.count(&Causes::default(), limit, start + 2 * SECOND).unwrap().rate, 0.5);
    }

    #[test]
    fn a_steady_resync_is_no_loop() {
        assert!(warnings(Via::Requeue, 1000, 4 * SECOND, |_| vec![]).is_empty());
    }

    #[test]
    fn the_warning_has_the_rate_and_only_the_paths_that_recur() {
        let paths = |n| vec![format!("status.log[{n}]"), format!("spec.once{n}")];
        let warning = &warnings(Via::Itself, 20, SECOND, paths)[0];
        assert_eq!((warning.reconciles, warning.within, warning.rate), (20, 19 * SECOND, 1.0));
        assert_eq!(warning.causes.iter().map(Cause::count).collect::<Vec<_>>(), [20]);
        assert_eq!(warning.paths, ["status.log[*]"]);
    }

    #[test]
    fn a_loop_of_ever_new_keys_names_their_parent() {
        let named = |paths: fn(u32) -> Vec<String>| {
            warnings(Via::Itself, 20, SECOND, paths).remove(0).paths
        };
        assert_eq!(named(|n| vec![format!("data.run{n}")]), ["data.*"]);
        assert_eq!(named(|n| [n, n + 1].map(|n| format!(r#"data["a.b/{n}"]"#)).into()), ["data.*"]);
        assert_eq!(named(|n| vec![format!("status.runs[name={n}]")]), ["status.runs[*]"]);
    }

    #[test]
    fn a_large_edit_does_not_hide_the_loop() {
        let paths = |n| match n {
            10 => (0..MAX_PATHS).map(|key| format!("spec.key{key}")).collect(),
            _ => vec!["status.time".to_owned()],
        };
        assert_eq!(warnings(Via::Itself, 20, SECOND, paths)[0].paths, ["status.time"]);
    }

    #[test]
    fn a_loop_driven_from_elsewhere_blames_no_path() {
        let warning = &warnings(Via::Owns, 20, SECOND, |_| vec!["status.time".to_owned()])[0];
        assert!(warning.paths.is_empty());
    }
}
