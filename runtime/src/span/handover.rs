//! Passes open spans from a layer that `reload` dropped to the layer that took its place.

use super::{Span, SpanKey, Spans};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The spans that were open when their layer was dropped. It is empty until then.
#[derive(Default)]
pub(crate) struct Handover(Mutex<BySlot>);

type BySlot = Vec<(SpanKey, Box<Span>)>;

impl Handover {
    pub(crate) fn fill(&self, from: &Spans) {
        from.take_open(&mut |key, span| self.spans().push((key, span)));
    }

    fn spans(&self) -> MutexGuard<'_, BySlot> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the span was opened with and has been given since. Its parent and lines are left out.
    pub(crate) fn copy(&self, key: SpanKey) -> Option<Span> {
        let (mut spans, mut copy) = (self.spans(), Span::new(false));
        let span = find(&mut spans, key)?;
        (copy.metadata, copy.site, copy.level) = (span.metadata, span.site, span.level);
        copy.fields.set(&span.fields.pairs, &span.fields.unencoded);
        Some(copy)
    }

    /// Gives the lines that `old` held to `new`. They are encoded, so only the same logger can
    /// write them. For another they count as dropped.
    pub(crate) fn pass_held(&self, old: SpanKey, to: &Spans, new: SpanKey, is_same_logger: bool) {
        let held = find(&mut self.spans(), old).and_then(|span| span.held.take());
        let (mut lines, lost) = held.map(|mut held| held.release()).unwrap_or_default();
        let dropped = if is_same_logger { 0 } else { lines.drain(..).count() };
        to.restore_held(new, lines, lost + dropped as u64);
    }
}

fn find(spans: &mut BySlot, key: SpanKey) -> Option<&mut Span> {
    let at = spans.partition_point(|(other, _)| other.slot() < key.slot());
    spans.get_mut(at).filter(|(found, _)| *found == key).map(|(_, span)| &mut **span)
}
