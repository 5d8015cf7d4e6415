//! Turns up one span by hand.

use super::interest;
use crate::logger::pipeline::Pipeline;
use crate::value::Rank;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use tracing::{Level, Span};

/// Every subscriber and layer of ours. A downcast would find one at most, and none behind `reload`.
static PIPELINES: Mutex<Vec<Weak<Pipeline>>> = Mutex::new(Vec::new());

pub(super) fn register(pipeline: Pipeline) -> Arc<Pipeline> {
    let (pipeline, mut all) =
        (Arc::new(pipeline), PIPELINES.lock().unwrap_or_else(PoisonError::into_inner));
    all.retain(|earlier| earlier.strong_count() > 0);
    all.push(Arc::downgrade(&pipeline));
    pipeline
}

/// Has the logger write events up to `level` inside `span`, whatever its filter says.
///
/// It does for one span what a directive such as `[{name=web}]=debug` does for all that match, and
/// lasts until the span closes or the next call. It never hides a line that the filter admits.
///
/// ```
/// use logevent::{Format, Logger, testing};
///
/// let lines = testing::capture(Logger::builder(Format::logfmt()), || {
///     let span = tracing::info_span!("request", user = "ada");
///     logevent::set_span_level(&span, tracing::Level::DEBUG);
///     span.in_scope(|| tracing::debug!("written"));
///     tracing::debug!("left out");
/// });
/// assert!(lines.contains("written") && !lines.contains("left out"));
/// ```
pub fn set_span_level(span: &Span, level: Level) {
    let Some(id) = span.id() else { return };
    let rank = if level == Level::TRACE { Rank::ALL } else { Rank::of(level) };
    let all = PIPELINES.lock().unwrap_or_else(PoisonError::into_inner).clone();
    // Entering the span is what shows which of them know it, and by which key.
    let depths = |pipeline: Arc<Pipeline>| (pipeline.spans.entries(&id).count(), pipeline);
    let before: Vec<_> = all.iter().filter_map(Weak::upgrade).map(depths).collect();
    let mut changed = Vec::new();
    span.in_scope(|| {
        for (depth, pipeline) in &before {
            if let Some(key) = pipeline.spans.entries(&id).nth(*depth) {
                pipeline.spans.edit(key, &mut |span| span.level = rank);
                changed.push(&pipeline.core.filter);
            }
        }
    });
    // A call that finds the level allowed for must wait until tracing knows of it too.
    static REBUILDING: Mutex<()> = Mutex::new(());
    let _rebuilding = REBUILDING.lock().unwrap_or_else(PoisonError::into_inner);
    if changed.iter().filter(|filter| filter.allow_for_spans_at(rank)).count() > 0 {
        interest::rebuild();
    }
}
