//! Which events a logger writes.

use super::directives::{Directives, Threshold};
use crate::model::{Rank, Site, site};
use crate::warnings::DirectiveMissed;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};
use tracing::Metadata;
use tracing::level_filters::LevelFilter;
use tracing::subscriber::Interest;

/// A filter that can be replaced while other threads use it.
pub(crate) struct Filter {
    /// A packed [`Summary`], which answers most questions without the lock.
    summary: AtomicU64,
    directives: RwLock<Directives>,
    /// The paths of the directives that a warning has named.
    reported: Mutex<Vec<String>>,
}

#[derive(Clone, Copy)]
struct Summary {
    /// Tells these directives from all others in the process. It is never 0.
    version: u32,
    least: Rank,
    most: Rank,
}

impl Summary {
    fn packed(directives: &Directives) -> u64 {
        static VERSIONS: AtomicU32 = AtomicU32::new(1);
        let (version, (least, most)) =
            (VERSIONS.fetch_add(1, Ordering::Relaxed), directives.range());
        u64::from(version) << 32 | u64::from(least.0) << 16 | u64::from(most.0)
    }
}

impl Filter {
    pub(crate) fn new(directives: Directives) -> Self {
        let summary = Summary::packed(&directives).into();
        Self { summary, directives: RwLock::new(directives), reported: Mutex::default() }
    }

    fn directives(&self) -> RwLockReadGuard<'_, Directives> {
        self.directives.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn replace(&self, directives: Directives) {
        let mut current = self.directives.write().unwrap_or_else(PoisonError::into_inner);
        self.summary.store(Summary::packed(&directives), Ordering::Release);
        *current = directives;
    }

    #[inline(always)]
    fn summary(&self) -> Summary {
        let packed = self.summary.load(Ordering::Acquire);
        let [version, least, most] = [32, 16, 0].map(|shift| (packed >> shift) as u32);
        Summary { version, least: Rank(least as u16), most: Rank(most as u16) }
    }

    #[inline]
    pub(super) fn threshold(&self, target: &str) -> Threshold {
        match self.summary() {
            Summary { least, most, .. } if least == most => {
                Threshold { rank: least, adds_debug: false }
            }
            _ => self.directives().threshold(target),
        }
    }

    /// The threshold of a typed event, which its site remembers. `on_first` is called if it did not.
    #[inline(always)]
    pub(super) fn threshold_of(&self, site: &Site, on_first: impl FnOnce()) -> Threshold {
        let Summary { version, least, most } = self.summary();
        if least == most {
            return Threshold { rank: least, adds_debug: false };
        }
        let known = site.threshold.load(Ordering::Relaxed);
        if known >> 32 == u64::from(version) {
            return Threshold { rank: Rank(known as u16), adds_debug: known >> 16 & 1 != 0 };
        }
        on_first();
        let threshold @ Threshold { rank, adds_debug } = self.threshold(site.metadata.target());
        let known = u64::from(version) << 32 | u64::from(adds_debug) << 16 | u64::from(rank.0);
        site.threshold.store(known, Ordering::Relaxed);
        threshold
    }

    #[inline]
    pub(crate) fn admits(&self, rank: Rank, target: &str) -> bool {
        let Summary { least, most, .. } = self.summary();
        rank <= least || (rank <= most && self.threshold(target).admits(rank))
    }

    /// Spans at info and above always count, so that an error names its object at any filter.
    pub(crate) fn wants(&self, metadata: &Metadata<'_>) -> bool {
        let rank = site::rank_of(metadata);
        (metadata.is_span() && rank <= Rank::INFO) || self.admits(rank, metadata.target())
    }

    /// A callsite that a directive misses is asked about each time, so that [`Self::missed`] hears
    /// of it. Nothing can be logged from here, where tracing holds a lock.
    pub(crate) fn interest(&self, metadata: &Metadata<'_>) -> Interest {
        let is_missed = self.directives().missing(metadata.target()).is_some();
        match self.wants(metadata) {
            _ if is_missed => Interest::sometimes(),
            true => Interest::always(),
            false => Interest::never(),
        }
    }

    /// The warning that is due, the first time that a directive misses a target that logs.
    pub(super) fn missed(&self, target: &str) -> Option<DirectiveMissed> {
        let Summary { least, most, .. } = self.summary();
        let directives = (least != most).then(|| self.directives())?;
        let directive = directives.missing(target)?;
        let mut reported = self.reported.lock().unwrap_or_else(PoisonError::into_inner);
        (!reported.contains(&directive.path)).then(|| {
            reported.push(directive.path.clone());
            directive.warning(target)
        })
    }

    pub(crate) fn max_level(&self) -> LevelFilter {
        self.summary().most.max(Rank::INFO).level().into()
    }
}
