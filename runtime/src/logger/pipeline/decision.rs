//! Decides by the filters and by an event's scope whether it is written, held or dropped.

use super::{Core, Pipeline};
use crate::event::{Site, site};
use crate::filter::{Filter, Threshold};
use crate::span::{Scope, Span, SpanOverrides};
use crate::value::Rank;
use tracing::Metadata;
use tracing::level_filters::LevelFilter;
use tracing::subscriber::Interest;

/// What becomes of an event that is not dropped.
#[derive(Clone, Copy)]
pub(crate) struct FilterDecision {
    /// The most verbose field that its line gets.
    pub(crate) threshold: Rank,
    pub(super) is_held: bool,
    /// Whether it is an error that the held lines go before.
    pub(super) releases: bool,
}

impl FilterDecision {
    #[inline]
    pub(super) fn written(threshold: Rank) -> Self {
        Self { threshold, is_held: false, releases: false }
    }
}

impl Core {
    /// Whether any span can change what becomes of an event.
    #[inline]
    pub(crate) fn depends_on_scope(&self) -> bool {
        self.hold.is_some() || self.filter.raises_to() != Rank::OFF
    }

    /// Whether an event or a span counts in every scope. A span at info or above always does, so
    /// that an error names its object at any filter.
    #[inline]
    pub(super) fn always_wants(&self, rank: Rank, metadata: &Metadata<'_>) -> bool {
        (metadata.is_span() && rank <= Rank::INFO) || self.filter.admits(rank, metadata)
    }

    /// Whether a span has to open for a directive to see its values.
    fn may_select(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_span() && self.filters().any(|filter| filter.may_select(metadata))
    }

    /// A callsite that a directive misses is asked about each time, so that it can be warned of.
    /// Nothing can be logged from here, where tracing holds a lock.
    pub(crate) fn interest(&self, metadata: &Metadata<'_>) -> Interest {
        let (rank, target) = (site::rank_of(metadata), metadata.target());
        let some_scope_wants = || {
            self.filters().any(|filter| rank <= filter.raises_to())
                || self.hold.as_ref().is_some_and(|hold| hold.filter.admits(rank, metadata))
        };
        match self.always_wants(rank, metadata) || self.may_select(metadata) {
            _ if self.filter.misses(target) => Interest::sometimes(),
            true => Interest::always(),
            false if some_scope_wants() => Interest::sometimes(),
            false => Interest::never(),
        }
    }

    pub(crate) fn max_level(&self) -> LevelFilter {
        self.filters().map(|filter| filter.most()).fold(Rank::INFO, Rank::max).level().into()
    }

    /// What one span changes for the events inside it.
    fn overrides_of(&self, span: &Span) -> SpanOverrides {
        let inside = |filter: &Filter| match span.metadata {
            Some(metadata) if filter.raises_to() != Rank::OFF => {
                filter.threshold_inside(metadata, &span.fields.pairs, span.fields.values())
            }
            _ => Rank::OFF,
        };
        SpanOverrides {
            written: inside(&self.filter).max(span.level),
            held: self.hold.as_ref().map_or(Rank::OFF, |hold| inside(&hold.filter)),
            has_holder: self.hold.is_some() && span.site.is_some_and(|site| site.holds),
        }
    }
}

impl Pipeline {
    /// `threshold` is the filter's for `event`.
    #[inline(always)]
    pub(super) fn decide(
        &self,
        rank: Rank,
        event: &Metadata<'_>,
        threshold: Threshold,
        span: Option<Scope<'_>>,
    ) -> Option<FilterDecision> {
        match span.filter(|_| self.core.depends_on_scope()) {
            Some(span) => self.decide_in(span, rank, event, threshold),
            None => threshold.admits(rank).then_some(FilterDecision::written(threshold.rank)),
        }
    }

    #[inline(always)]
    fn decide_in(
        &self,
        span: Scope<'_>,
        rank: Rank,
        event: &Metadata<'_>,
        threshold: Threshold,
    ) -> Option<FilterDecision> {
        let core = &*self.core;
        let overrides =
            self.spans.overrides(span, core.filter.version(), move |span| core.overrides_of(span));
        let written = threshold.raised(overrides.written);
        if written.admits(rank) {
            let releases = overrides.has_holder && rank == Rank::ERROR;
            return Some(FilterDecision { releases, ..FilterDecision::written(written.rank) });
        }
        let hold = core.hold.as_ref().filter(|_| overrides.has_holder)?;
        let held = hold.filter.threshold(event).raised(overrides.held);
        let decision = FilterDecision { is_held: true, ..FilterDecision::written(held.rank) };
        held.admits(rank).then_some(decision)
    }

    #[inline]
    pub(crate) fn decide_for(
        &self,
        site: &Site,
        span: Option<Scope<'_>>,
    ) -> Option<FilterDecision> {
        self.decide(site.rank, &site.metadata, self.core.threshold_of(site), span)
    }

    /// Whether an event or a span inside `parent` would count.
    #[inline]
    pub(crate) fn wants(&self, metadata: &Metadata<'_>, parent: Option<Scope<'_>>) -> bool {
        let rank = site::rank_of(metadata);
        (metadata.is_span() && rank <= Rank::INFO)
            || self.decide(rank, metadata, self.core.filter.threshold(metadata), parent).is_some()
            || self.core.may_select(metadata)
    }
}
