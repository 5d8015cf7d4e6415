//! Passes open spans from a layer that `reload` dropped to the layer that took its place.

use super::{Span, SpanKey, Spans};
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The spans that were open when their layer was dropped. It is empty until then.
#[derive(Default)]
pub(crate) struct Handover(Mutex<HashMap<SpanKey, Box<Span>>>);

impl Handover {
    pub(crate) fn fill(&self, from: &Spans) {
        from.take_open(&mut |key, span| _ = self.spans().insert(key, span));
    }

    fn spans(&self) -> MutexGuard<'_, HashMap<SpanKey, Box<Span>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the span was opened with and has been given since. Its parent and lines are left out.
    pub(crate) fn copy(&self, key: SpanKey) -> Option<Span> {
        let (spans, mut copy) = (self.spans(), Span::new(false));
        let span = spans.get(&key)?;
        (copy.metadata, copy.site, copy.level) = (span.metadata, span.site, span.level);
        copy.fields.set(&span.fields.pairs, &span.fields.unencoded);
        Some(copy)
    }

    /// Gives the lines that `old` held to `new`. They are encoded, so only the same logger can
    /// write them. For another they count as dropped.
    pub(crate) fn pass_held(&self, old: SpanKey, to: &Spans, new: SpanKey, is_same_logger: bool) {
        let held = self.spans().get_mut(&old).and_then(|span| span.held.take());
        let (mut lines, lost) = held.map(|mut held| held.release()).unwrap_or_default();
        let dropped = if is_same_logger { 0 } else { lines.drain(..).count() };
        to.restore_held(new, lines, lost + dropped as u64);
    }
}
