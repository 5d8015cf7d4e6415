//! What a span and its ancestors change about filtering the events inside.

use super::{Chain, Scope, Span, SpanKey, Spans};
use crate::value::Rank;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

#[derive(Clone, Copy, Default)]
pub(crate) struct SpanOverrides {
    /// Events up to this rank are written, whatever their target.
    pub(crate) written: Rank,
    /// The same, for the filter that holds lines.
    pub(crate) held: Rank,
    /// Whether there is a context to hold lines in.
    pub(crate) has_holder: bool,
}

impl SpanOverrides {
    const RANK_BITS: u32 = 9;
    const BITS: u32 = 2 * Self::RANK_BITS + 1;

    /// Whether an event that the filter refuses outside spans is neither written nor held here.
    #[inline(always)]
    pub(crate) fn drops(self, rank: Rank) -> bool {
        // The compiler makes this one mask of the packed form.
        rank.0 > self.written.0 | u16::from(self.has_holder) << Self::RANK_BITS
    }

    /// It fits one atomic, so that an event which is dropped takes no lock.
    fn packed(self, stamp: u64) -> u64 {
        let above = u64::from(self.held.0) << 1 | u64::from(self.has_holder);
        stamp << Self::BITS | above << Self::RANK_BITS | u64::from(self.written.0)
    }

    #[inline(always)]
    fn unpacked(packed: u64, stamp: u64) -> Option<Self> {
        let rank = |shift: u32| Rank((packed >> shift) as u16 % (1 << Self::RANK_BITS));
        let (written, held) = (rank(0), rank(1 + Self::RANK_BITS));
        (packed >> Self::BITS == stamp).then_some(Self {
            written,
            held,
            has_holder: packed >> Self::RANK_BITS & 1 != 0,
        })
    }
}

impl Spans {
    /// `own` says what one span adds by the filters, whose `version` only ever grows.
    #[inline(always)]
    pub(crate) fn overrides(
        &self,
        scope: Scope<'_>,
        version: u32,
        own: impl Fn(&Span) -> SpanOverrides,
    ) -> SpanOverrides {
        let stamp = self.edits.load(Acquire) + u64::from(version);
        SpanOverrides::unpacked(scope.cell.overrides.load(Relaxed), stamp)
            .unwrap_or_else(move || self.settle(scope.key, stamp, own))
    }

    /// The same, if it needs no working out.
    #[inline(always)]
    pub(crate) fn known_overrides(&self, scope: Scope<'_>, version: u32) -> Option<SpanOverrides> {
        SpanOverrides::unpacked(
            scope.cell.overrides.load(Relaxed),
            self.edits.load(Acquire) + u64::from(version),
        )
    }

    /// Goes up to the nearest ancestor whose overrides are known, and back down, without recursion.
    #[cold]
    #[inline(never)]
    fn settle(
        &self,
        key: SpanKey,
        stamp: u64,
        own: impl Fn(&Span) -> SpanOverrides,
    ) -> SpanOverrides {
        let known =
            |key| SpanOverrides::unpacked(self.scope(key)?.cell.overrides.load(Relaxed), stamp);
        let (mut overrides, mut holder) = (SpanOverrides::default(), None);
        let (mut chain, mut next) = (Chain::new(), Some(key));
        while let Some((at, mut span)) = next.and_then(|at| Some((at, self.get(at)?))) {
            span.is_inherited |= at != key;
            if let Some(known) = known(at) {
                (overrides, holder) = (known, span.holder);
                break;
            }
            chain.push(at);
            next = span.parent;
        }
        for &at in chain.iter().rev() {
            let (Some(mut span), Some(scope)) = (self.get(at), self.scope(at)) else {
                break;
            };
            let own = own(&span);
            span.is_in_holder = holder.is_some();
            holder = own.has_holder.then_some(at).or(holder);
            overrides = SpanOverrides {
                written: overrides.written.max(own.written),
                held: overrides.held.max(own.held),
                has_holder: holder.is_some(),
            };
            span.holder = holder;
            scope.cell.overrides.store(overrides.packed(stamp), Relaxed);
        }
        overrides
    }
}
