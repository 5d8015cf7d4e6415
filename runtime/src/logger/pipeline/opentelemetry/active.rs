//! OpenTelemetry's context of this thread, which panics if it is asked for once it is destroyed.

use crate::value::guarded;
use opentelemetry::trace::TraceContextExt;
use opentelemetry::{Context, SpanId, TraceFlags, TraceId};

/// Thread-locals are destroyed latest first, so one made just after the context is gone before it.
struct AfterContext {
    /// False if the thread first logs when the context is gone already, which only a panic shows.
    is_alive: bool,
}

impl Drop for AfterContext {
    fn drop(&mut self) {}
}

thread_local! {
    static AFTER_CONTEXT: AfterContext =
        AfterContext { is_alive: guarded::catching(|| Context::map_current(|_| ())).is_ok() };
}

/// False in the destructors of a thread's older thread-locals.
#[inline]
pub(super) fn has_context() -> bool {
    AFTER_CONTEXT.try_with(|it| it.is_alive).unwrap_or(false)
}

/// The ids of the active span, if there is one.
#[inline]
pub(in crate::logger::pipeline) fn active_span() -> Option<(TraceId, SpanId, TraceFlags)> {
    let ids = |context: &Context| {
        let span = context.span();
        let ids = Some(span.span_context()).filter(|it| it.is_valid())?;
        Some((ids.trace_id(), ids.span_id(), ids.trace_flags()))
    };
    has_context().then(|| Context::map_current(ids))?
}
