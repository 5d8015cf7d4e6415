//! Which events a logger writes.

mod directives;
mod span_directive;
mod span_field;
mod syntax;

pub(crate) use directives::{Directives, Threshold};
#[cfg(feature = "read")]
pub(crate) use span_directive::Field;
pub(crate) use syntax::is_within;

use crate::event::Site;
use crate::format::Encoder;
use crate::value::Rank;
use crate::value::pairs::Pairs;
use crate::value::recording::Child;
use crate::warnings::DirectiveMissed;
use span_field::Spellings;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};
use tracing::Metadata;

/// A filter that can be replaced while other threads use it.
pub(crate) struct Filter {
    /// A packed [`Summary`], which answers most questions without the lock.
    summary: AtomicU64,
    state: RwLock<State>,
    /// The paths of the directives that a warning has named.
    reported: Mutex<Vec<String>>,
}

struct State {
    directives: Directives,
    /// For each of [`Directives::span_fields`].
    spellings: Vec<Spellings>,
    /// The highest level that any span was given by hand.
    by_hand: Rank,
}

#[derive(Clone, Copy)]
struct Summary {
    /// Tells these directives from all others in the process. It is never 0, and only grows.
    version: u32,
    /// The lowest and the highest threshold of any target.
    least: Rank,
    most: Rank,
    /// The highest threshold inside any span.
    raises_to: Rank,
}

const RANK_BITS: u32 = 10;

impl Summary {
    /// The threshold of every target, if they all have one.
    #[inline]
    fn common_threshold(self) -> Option<Threshold> {
        (self.least == self.most).then_some(Threshold::up_to(self.least))
    }
}

impl State {
    fn new(directives: Directives, encoder: &Encoder) -> Self {
        let spellings = directives.span_fields().map(|it| Spellings::new(it, encoder)).collect();
        Self { directives, spellings, by_hand: Rank::OFF }
    }

    fn packed_summary(&self) -> u64 {
        static VERSIONS: AtomicU32 = AtomicU32::new(1);
        let (least, most) = self.directives.range();
        let spans = self.directives.spans.iter().map(|it| it.threshold);
        let ranks = [least, most, spans.fold(self.by_hand, Rank::max)];
        let ranks = ranks.iter().fold(0, |all, rank| all << RANK_BITS | u64::from(rank.0));
        u64::from(VERSIONS.fetch_add(1, Ordering::Relaxed)) << 32 | ranks
    }
}

impl Filter {
    pub(crate) fn new(directives: Directives, encoder: &Encoder) -> Self {
        let state = State::new(directives, encoder);
        let summary = state.packed_summary().into();
        Self { summary, state: RwLock::new(state), reported: Mutex::default() }
    }

    fn state(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
        change(&mut state);
        self.summary.store(state.packed_summary(), Ordering::Release);
    }

    pub(crate) fn replace(&self, directives: Directives, encoder: &Encoder) {
        let new = State::new(directives, encoder);
        self.change(|state| *state = State { by_hand: state.by_hand, ..new });
    }

    /// Says whether that is more than was allowed for so far.
    pub(crate) fn allow_for_spans_at(&self, rank: Rank) -> bool {
        let is_more = rank > self.state().by_hand;
        if is_more {
            self.change(|state| state.by_hand = state.by_hand.max(rank));
        }
        is_more
    }

    pub(crate) fn text(&self) -> String {
        self.state().directives.to_string()
    }

    #[inline(always)]
    fn summary(&self) -> Summary {
        let packed = self.summary.load(Ordering::Acquire);
        let rank = |place: u32| Rank((packed >> (place * RANK_BITS)) as u16 % (1 << RANK_BITS));
        Summary {
            version: (packed >> 32) as u32,
            least: rank(2),
            most: rank(1),
            raises_to: rank(0),
        }
    }

    #[inline]
    pub(crate) fn version(&self) -> u32 {
        self.summary().version
    }

    #[inline]
    pub(crate) fn raises_to(&self) -> Rank {
        self.summary().raises_to
    }

    /// The highest threshold of any target, and the version that it is of.
    #[inline]
    pub(crate) fn most_outside_spans(&self) -> (Rank, u32) {
        let Summary { version, most, .. } = self.summary();
        (most, version)
    }

    /// The highest threshold anywhere.
    pub(crate) fn most(&self) -> Rank {
        self.summary().most.max(self.raises_to())
    }

    /// The highest threshold of the directives that match `span` itself, whose fields are `pairs`
    /// and `values`.
    pub(crate) fn threshold_inside<'a>(
        &self,
        span: &Metadata<'_>,
        pairs: &Pairs,
        values: impl Iterator<Item = Child<'a>> + Clone,
    ) -> Rank {
        let state = self.state();
        state.directives.threshold_inside(Some(span), &|place, field| {
            let (key, value) = (&*field.key, field.value.as_deref());
            (value.is_none() && span.fields().field(key).is_some())
                || state.spellings[place].is_among(pairs, field)
                || values.clone().any(|child| span_field::is_in(child, key, value))
        })
    }

    /// Whether the right values would make a directive match the span.
    pub(crate) fn may_select(&self, span: &Metadata<'_>) -> bool {
        let leads_to = |name: &str, key: &str| {
            key.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let declares = |key: &str| span.fields().iter().any(|it| leads_to(it.name(), key));
        self.raises_to() != Rank::OFF
            && self.state().directives.threshold_inside(Some(span), &|_, it| declares(&it.key))
                != Rank::OFF
    }

    /// What is admitted of an event or a span, outside any span.
    #[inline]
    pub(crate) fn threshold(&self, metadata: &Metadata<'_>) -> Threshold {
        self.summary().common_threshold().unwrap_or_else(|| self.look_up(metadata))
    }

    fn look_up(&self, metadata: &Metadata<'_>) -> Threshold {
        let has_key = |key: &str| !metadata.is_span() && metadata.fields().field(key).is_some();
        self.state().directives.threshold(metadata.target(), &has_key)
    }

    /// The same for a typed event, whose site remembers what had to be looked up. `on_first` is
    /// called if it did not.
    #[inline(always)]
    pub(crate) fn threshold_of(&self, site: &Site, on_first: impl FnOnce()) -> Threshold {
        let summary = self.summary();
        summary.common_threshold().unwrap_or_else(|| {
            let mut known = site.threshold.load(Ordering::Relaxed);
            if known >> 32 != u64::from(summary.version) {
                known = self.remember(site, summary.version, on_first);
            }
            Threshold { rank: Rank(known as u16), also: Rank((known >> 16) as u16) }
        })
    }

    #[cold]
    #[inline(never)]
    fn remember(&self, site: &Site, version: u32, on_first: impl FnOnce()) -> u64 {
        on_first();
        let Threshold { rank, also } = self.threshold(&site.metadata);
        let known = u64::from(version) << 32 | u64::from(also.0) << 16 | u64::from(rank.0);
        site.threshold.store(known, Ordering::Relaxed);
        known
    }

    #[inline]
    pub(crate) fn admits(&self, rank: Rank, metadata: &Metadata<'_>) -> bool {
        let Summary { least, most, .. } = self.summary();
        rank <= least || (rank <= most && self.look_up(metadata).admits(rank))
    }

    /// Whether some directive would change the threshold of `target` if it were spelt right.
    pub(crate) fn misses(&self, target: &str) -> bool {
        let Summary { least, most, .. } = self.summary();
        least != most && self.state().directives.missing(target).is_some()
    }

    /// The warning that is due, the first time that a directive misses a target that logs.
    #[inline]
    pub(crate) fn missed(&self, target: &str) -> Option<DirectiveMissed> {
        let Summary { least, most, .. } = self.summary();
        let state = (least != most).then(|| self.state())?;
        let directive = state.directives.missing(target)?;
        let mut reported = self.reported.lock().unwrap_or_else(PoisonError::into_inner);
        (!reported.contains(&directive.path.text)).then(|| {
            reported.push(directive.path.text.clone());
            directive.warning(target)
        })
    }
}
