//! A logger as the whole subscriber.
//!
//! With no other layer to serve, it needs no registry and no tracing fields for typed values.

use crate::event::Site;
use crate::event::dispatch::{Occurrence, Outcome, Parent};
use crate::logger::pipeline::{Core, Pipeline};
use crate::span::SpanKey;
use crate::value::Rank;
use std::sync::Arc;
use tracing::dispatcher::{self, SetGlobalDefaultError};
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Dispatch, Event, Metadata, Subscriber};
use tracing_core::span::Current;

pub(crate) struct Standalone(Arc<Pipeline>);

impl Standalone {
    pub(crate) fn new(core: &Arc<Core>) -> Self {
        super::lookup::note_logger(core);
        Self(super::span_level::register(Pipeline::new(core)))
    }

    /// Makes a logger the global subscriber.
    pub(crate) fn install(core: &Arc<Core>) -> Result<Arc<Pipeline>, SetGlobalDefaultError> {
        let this = Self::new(core);
        let pipeline = Arc::clone(&this.0);
        let dispatch = Dispatch::new(this);
        dispatcher::set_global_default(dispatch.clone())?;
        // tracing never drops its global subscriber either.
        super::lookup::note_global(Box::leak(Box::new(dispatch)));
        Ok(pipeline)
    }

    pub(crate) fn pipeline(&self) -> &Arc<Pipeline> {
        &self.0
    }

    #[inline(always)]
    pub(super) fn typed_event(&self, event: &Occurrence<'_>) -> Outcome {
        let span = match event.parent {
            Parent::Current => self.0.spans.current(),
            Parent::Explicit(parent) => {
                parent.as_ref().and_then(|id| self.0.spans.scope(id.into()))
            }
        };
        self.0.typed_event(event, span)
    }

    pub(super) fn threshold(&self, site: &Site) -> Option<Rank> {
        Some(self.0.decide_for(site, self.0.spans.current())?.threshold)
    }
}

impl Subscriber for Standalone {
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        self.0.core.interest(metadata)
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        self.0.core.warn_if_missed(metadata.target());
        self.0.wants(metadata, self.0.spans.current())
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.0.core.max_level())
    }

    fn event(&self, event: &Event<'_>) {
        let span = match event.is_contextual() {
            true => self.0.spans.current(),
            false => event.parent().and_then(|id| self.0.spans.scope(id.into())),
        };
        self.0.event(event, span);
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let current = span.is_contextual().then(|| self.0.spans.last_entered());
        self.0.open_span(span, current.unwrap_or(span.parent().map(SpanKey::from))).into()
    }

    fn record(&self, id: &Id, values: &Record<'_>) {
        self.0.record(id.into(), values);
    }

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, id: &Id) {
        self.0.spans.enter(id, id.into());
    }

    fn exit(&self, id: &Id) {
        self.0.spans.exit(id);
    }

    fn current_span(&self) -> Current {
        let spans = &self.0.spans;
        let current = spans.last_entered().and_then(|key| Some((key, spans.get(key)?.metadata?)));
        current.map_or_else(Current::none, |(key, metadata)| Current::new(key.into(), metadata))
    }

    fn clone_span(&self, id: &Id) -> Id {
        self.0.spans.retain(id.into());
        id.clone()
    }

    fn try_close(&self, id: Id) -> bool {
        self.0.spans.release((&id).into())
    }
}
