//! A logger as one layer among others.

use super::wanted::{Wanted, WantedOnTop};
use crate::event::dispatch;
use crate::logger::pipeline::{Core, Pipeline};
use crate::span::{Scope, SpanKey};
use std::any::type_name;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use tracing::dispatcher::SetGlobalDefaultError;
use tracing::span::{Attributes, Id, Record};
use tracing::{Dispatch, Event, Subscriber, dispatcher};
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::{Layer, Registry};

/// A layer for any place in any stack.
pub(crate) fn anywhere<S>(core: &Arc<Core>) -> Box<dyn Layer<S> + Send + Sync>
where
    S: Subscriber + for<'span> LookupSpan<'span>,
{
    let layer = Writing::new(core);
    let wanted = Wanted(Arc::clone(&layer.pipeline));
    if takes_per_layer_filters::<S>() { layer.with_filter(wanted).boxed() } else { layer.boxed() }
}

/// Makes `others`, under a layer of ours, the global subscriber.
pub(crate) fn install_on_top_of<S>(
    others: S,
    core: &Arc<Core>,
) -> Result<Arc<Pipeline>, SetGlobalDefaultError>
where
    S: Subscriber + for<'span> LookupSpan<'span> + Send + Sync,
{
    let layer = Writing::new(core);
    let pipeline = Arc::clone(&layer.pipeline);
    let wanted = WantedOnTop::new(Wanted(Arc::clone(&pipeline)));
    let stack = match takes_per_layer_filters::<S>() {
        true => Dispatch::new(layer.and_then(wanted).with_subscriber(others)),
        false => Dispatch::new(layer.with_subscriber(others)),
    };
    dispatcher::set_global_default(stack.clone())?;
    // tracing never drops its global subscriber either.
    WantedOnTop::<S>::note_installed(Box::leak(Box::new(stack)));
    Ok(pipeline)
}

/// A per-layer filter panics unless a registry numbered it while the subscriber was put together,
/// and tracing-subscriber cannot be asked beforehand. That rules out a subscriber such as `fmt`'s,
/// and a layer made for `reload` when the registry is already running.
fn takes_per_layer_filters<S>() -> bool {
    type_name::<S>().trim_end_matches('>').ends_with(type_name::<Registry>())
        && !dispatcher::get_default(Dispatch::is::<Registry>)
}

const RECENT: usize = 4096;

struct Writing {
    pipeline: Arc<Pipeline>,
    /// The keys of spans, each in a place that its id picks, until another takes that place. Every
    /// poll needs a key, and finding it in the span's extensions takes four atomic writes.
    recent: Box<[AtomicU64]>,
}

/// A span's key in each of our layers. They share it, since extensions are found by type.
struct SpanKeys {
    first: (u64, SpanKey),
    others: Vec<(u64, SpanKey)>,
}

impl Writing {
    fn new(core: &Arc<Core>) -> Self {
        let pipeline = super::span_level::register(Pipeline::new(core));
        Self { pipeline, recent: (0..RECENT).map(|_| AtomicU64::new(0)).collect() }
    }

    fn recent(&self, id: &Id) -> &AtomicU64 {
        let mixed = id.into_u64().wrapping_mul(0x9e37_79b9_7f4a_7c15);
        &self.recent[(mixed >> (64 - RECENT.ilog2())) as usize]
    }

    fn key<S>(&self, id: &Id, context: &Context<'_, S>) -> Option<SpanKey>
    where
        S: Subscriber + for<'span> LookupSpan<'span>,
    {
        let spans = &self.pipeline.spans;
        let recent = NonZero::new(self.recent(id).load(Acquire)).map(Id::from_non_zero_u64);
        recent.as_ref().map(SpanKey::from).filter(|&key| spans.has_alias(key, id)).or_else(|| {
            let span = context.span(id)?;
            let extensions = span.extensions();
            let SpanKeys { first, others } = extensions.get()?;
            [first].into_iter().chain(others).find(|it| it.0 == spans.id()).map(|it| it.1)
        })
    }

    fn scope<S>(&self, id: &Id, context: &Context<'_, S>) -> Option<Scope<'_>>
    where
        S: Subscriber + for<'span> LookupSpan<'span>,
    {
        self.pipeline.spans.scope(self.key(id, context)?)
    }
}

impl<S: Subscriber + for<'span> LookupSpan<'span>> Layer<S> for Writing {
    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let span = match event.is_contextual() {
            true => self.pipeline.spans.current(),
            false => context.event_span(event).and_then(|span| self.scope(&span.id(), &context)),
        };
        self.pipeline.event(event, span);
    }

    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        dispatch::watch_thread();
        let Some(span) = context.span(id) else { return };
        let parent = span.parent().and_then(|parent| match attributes.is_contextual() {
            true => self.pipeline.spans.current(),
            false => self.scope(&parent.id(), &context),
        });
        let key = match self.pipeline.wants(attributes.metadata(), parent) {
            true => self.pipeline.open_span(attributes, parent.map(|it| it.key)),
            false => self.pipeline.open_empty_span(parent.map(|it| it.key)),
        };
        self.pipeline.spans.set_alias(key, id);
        self.recent(id).store(Id::from(key).into_u64(), Release);
        let (entry, mut extensions) = ((self.pipeline.spans.id(), key), span.extensions_mut());
        match extensions.get_mut::<SpanKeys>() {
            Some(keys) => keys.others.push(entry),
            None => extensions.insert(SpanKeys { first: entry, others: Vec::new() }),
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if let Some(key) = self.key(id, &context) {
            self.pipeline.record(key, values);
        }
    }

    fn on_enter(&self, id: &Id, context: Context<'_, S>) {
        if let Some(key) = self.key(id, &context) {
            self.pipeline.spans.enter(id, key);
        }
    }

    fn on_exit(&self, id: &Id, _: Context<'_, S>) {
        self.pipeline.spans.exit(id);
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        if let Some(key) = self.key(&id, &context) {
            self.pipeline.spans.release(key);
        }
    }
}
