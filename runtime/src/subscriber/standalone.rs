//! A logger as the whole subscriber.
//!
//! With no other layer to serve, it needs no registry and no tracing fields for typed values.

use crate::model::dispatch::{self, Occurrence, Receiver};
use crate::model::{Rank, Site};
use crate::pipeline::{Core, Pipeline};
use crate::scope::SpanKey;
use std::sync::Arc;
use tracing::dispatcher::SetGlobalDefaultError;
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Metadata, Subscriber};
use tracing_core::span::Current;

pub(crate) struct Standalone(Pipeline);

impl Standalone {
    pub(crate) fn new(core: &Arc<Core>) -> Self {
        dispatch::recognise_receivers(|current| Some(current.downcast_ref::<Self>()?));
        Self(Pipeline::new(core))
    }

    /// Makes a logger the global subscriber.
    pub(crate) fn install(core: &Arc<Core>) -> Result<(), SetGlobalDefaultError> {
        let this = Arc::new(Self::new(core));
        tracing::subscriber::set_global_default(Arc::clone(&this))?;
        dispatch::note_installed(this);
        Ok(())
    }

    fn parent(&self, is_current: bool, explicit: Option<&Id>) -> Option<SpanKey> {
        if is_current { self.0.spans.current() } else { explicit.map(SpanKey::from) }
    }
}

impl Receiver for Standalone {
    fn event(&self, event: &Occurrence<'_>) -> bool {
        self.0.typed_event(event, self.0.spans.current())
    }

    fn threshold(&self, site: &Site) -> Rank {
        self.0.core.threshold_of(site).rank
    }
}

impl Subscriber for Standalone {
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        self.0.core.filter.interest(metadata)
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        self.0.core.warn_if_missed(metadata.target());
        self.0.core.filter.wants(metadata)
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.0.core.filter.max_level())
    }

    fn event(&self, event: &Event<'_>) {
        self.0.event(event, self.parent(event.is_contextual(), event.parent()));
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        self.0.open_span(span, self.parent(span.is_contextual(), span.parent())).into()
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
        let current = spans.current().and_then(|key| Some((key, spans.get(key)?.metadata?)));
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
