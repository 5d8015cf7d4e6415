//! What a span and its ancestors change about filtering the events inside.

use super::{Chain, Scope, Span, SpanKey, Spans};
use crate::value::Rank;
use std::sync::atomic::Ordering::Relaxed;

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
        let stamp = u64::from(version);
        SpanOverrides::unpacked(scope.cell.overrides.load(Relaxed), stamp)
            .unwrap_or_else(move || self.work_out(scope.key, stamp, &own))
    }

    /// Goes up to the nearest ancestor whose overrides are known, and back down, without recursion.
    #[inline(never)]
    fn work_out(
        &self,
        key: SpanKey,
        stamp: u64,
        own: &dyn Fn(&Span) -> SpanOverrides,
    ) -> SpanOverrides {
        let known = |it: Scope<'_>| SpanOverrides::unpacked(it.cell.overrides.load(Relaxed), stamp);
        let (mut chain, mut next) = (Chain::new(), Some(key));
        let (mut overrides, mut holder) = (SpanOverrides::default(), None);
        while let Some(scope) = next.take().and_then(|at| self.scope(at)) {
            let Some(mut span) = scope.lock() else { break };
            let parent = self.parent_for(scope, &span);
            let (mut is_kept, is_on_way_down) = (true, chain.last() == Some(&scope.key));
            if let Some((outer, parent)) = parent {
                match known(outer) {
                    Some(known) => (overrides, holder) = (known, parent.holder),
                    // The parent has changed since it was worked out, so this is for one event.
                    None if is_on_way_down => is_kept = false,
                    None => {
                        chain.push(scope.key);
                        next = Some(outer.key);
                        continue;
                    }
                }
            }
            let own = own(&span);
            holder = own.has_holder.then_some(scope.key).or(holder);
            overrides = SpanOverrides {
                written: overrides.written.max(own.written),
                held: overrides.held.max(own.held),
                has_holder: holder.is_some(),
            };
            span.holder = holder;
            scope.cell.overrides.store(if is_kept { overrides.packed(stamp) } else { 0 }, Relaxed);
            chain.truncate(chain.len() - usize::from(is_on_way_down));
            next = chain.last().copied();
        }
        overrides
    }
}
