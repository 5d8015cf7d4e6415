//! A logger as one layer among others.

use super::core::{Core, Place};
use super::entered;
use super::spans::{Span, SpanKey, Spans};
use std::sync::Arc;
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Metadata, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::layer::{Context, Filter};
use tracing_subscriber::registry::{LookupSpan, SpanRef};

pub(super) fn new<S>(core: &Arc<Core>) -> impl Layer<S> + Send + Sync + use<S>
where
    S: Subscriber + for<'span> LookupSpan<'span>,
{
    Writing { core: Arc::clone(core), spans: Spans::new() }.with_filter(Wanted(Arc::clone(core)))
}

struct Writing {
    core: Arc<Core>,
    spans: Spans,
}

/// A span's slot in each of our layers. They share it, since extensions are found by type.
struct Slots {
    first: (u64, SpanKey),
    others: Vec<(u64, SpanKey)>,
}

impl Writing {
    fn key<S: for<'span> LookupSpan<'span>>(
        &self,
        span: Option<SpanRef<'_, S>>,
    ) -> Option<SpanKey> {
        let span = span?;
        let extensions = span.extensions();
        let Slots { first, others } = extensions.get()?;
        [first].into_iter().chain(others).find(|slot| slot.0 == self.spans.id()).map(|slot| slot.1)
    }

    fn current<S: Subscriber + for<'span> LookupSpan<'span>>(
        &self,
        context: &Context<'_, S>,
    ) -> Option<SpanKey> {
        self.key(context.span(&entered::innermost(self.spans.id())?))
    }
}

impl<S: Subscriber + for<'span> LookupSpan<'span>> Layer<S> for Writing {
    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let is_current = event.is_contextual();
        let innermost = || {
            if is_current { self.current(&context) } else { self.key(context.event_span(event)) }
        };
        self.core.event(event, Place { spans: &self.spans, is_current, innermost });
    }

    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        crate::model::dispatch::watch_thread();
        let Some(span) = context.span(id) else { return };
        let parent = if attributes.is_contextual() {
            self.current(&context)
        } else {
            self.key(span.parent())
        };
        let key = if self.core.filter.wants(attributes.metadata()) {
            self.core.open_span(&self.spans, attributes, parent)
        } else {
            // Another layer's span adds nothing, but may be a task's only link to its context.
            self.spans.open(parent, |span| *span = Span::default())
        };
        let (slot, mut extensions) = ((self.spans.id(), key), span.extensions_mut());
        match extensions.get_mut::<Slots>() {
            Some(slots) => slots.others.push(slot),
            None => extensions.insert(Slots { first: slot, others: Vec::new() }),
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if let Some(key) = self.key(context.span(id)) {
            self.core.record(&self.spans, key, values);
        }
    }

    fn on_enter(&self, id: &Id, _: Context<'_, S>) {
        entered::enter(self.spans.id(), id);
    }

    fn on_exit(&self, id: &Id, _: Context<'_, S>) {
        entered::exit(self.spans.id(), id);
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        if let Some(key) = self.key(context.span(&id)) {
            self.spans.release(key);
        }
    }
}

/// Tells tracing which callsites this layer wants, without turning any off for other layers.
struct Wanted(Arc<Core>);

impl<S> Filter<S> for Wanted {
    /// [`Writing`] decides for itself. A "no" here would be kept for the next event, and would
    /// swallow it if it came from a mere question, such as `log_enabled!`.
    fn enabled(&self, metadata: &Metadata<'_>, _: &Context<'_, S>) -> bool {
        self.0.warn(self.0.filter.missed(metadata.target()));
        true
    }

    fn callsite_enabled(&self, metadata: &'static Metadata<'static>) -> Interest {
        self.0.filter.interest(metadata)
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.0.filter.max_level())
    }
}
