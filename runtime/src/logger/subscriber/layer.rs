//! A logger as one layer among others.

use super::others;
use super::span_keys::{Entry, ForNextLayer, SpanKeys};
use super::wanted::{self, Wanted, WantedOnTop};
use crate::event::dispatch;
use crate::event::loggers::Shared;
use crate::logger::pipeline::{Core, Pipeline};
use crate::span::{Handover, Scope, SpanKey};
use crate::value::Rank;
use std::any::TypeId;
use std::sync::{Arc, OnceLock, Weak};
use tracing::dispatcher::SetGlobalDefaultError;
use tracing::span::{Attributes, Id, Record};
use tracing::{Dispatch, Event, Subscriber, dispatcher};
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::{LookupSpan, SpanRef};
use tracing_subscriber::{Layer, Registry};

/// A layer for any place in any stack, `reload` included.
pub(crate) fn anywhere<S>(core: &Arc<Core>) -> Box<dyn Layer<S> + Send + Sync>
where
    S: Subscriber + for<'span> LookupSpan<'span>,
{
    let for_next = ForNextLayer { logger: Arc::downgrade(core), spans: Handover::default() };
    let layer = Writing::new(core, Some(Arc::new(for_next)));
    let wanted = Wanted(Arc::clone(&layer.pipeline));
    if wanted::takes_filters::<S>() { layer.with_filter(wanted).boxed() } else { layer.boxed() }
}

/// Makes `others`, under a layer of ours, the global subscriber.
pub(crate) fn install_on_top_of<S>(
    others: S,
    core: &Arc<Core>,
) -> Result<Arc<Pipeline>, SetGlobalDefaultError>
where
    S: Subscriber + for<'span> LookupSpan<'span> + Send + Sync,
{
    let layer = Writing::new(core, None);
    let pipeline = Arc::clone(&layer.pipeline);
    let wanted = WantedOnTop::new(Wanted(Arc::clone(&pipeline)));
    let stack = Dispatch::new(layer.and_then(wanted).with_subscriber(others));
    // tracing never drops its global subscriber either.
    let stack: &'static Dispatch = Box::leak(Box::new(stack));
    if let Some((layer, others)) = stack.downcast_ref::<Writing>().zip(stack.downcast_ref::<S>()) {
        layer.others.get_or_init(|| others);
    }
    dispatcher::set_global_default(stack.clone())?;
    WantedOnTop::<S>::note_installed(stack);
    super::lookup::note_global(stack);
    Ok(pipeline)
}

pub(super) struct Writing {
    /// The rest of the subscriber, if this layer is on top of it.
    others: OnceLock<&'static (dyn Subscriber + Send + Sync)>,
    pipeline: Arc<Pipeline>,
    keys: SpanKeys,
    /// Set unless the layer stays for good.
    for_next: Option<Arc<ForNextLayer>>,
    /// Whether it joined a running subscriber, whose open spans it has not seen.
    is_swapped_in: bool,
}

impl Writing {
    fn new(core: &Arc<Core>, for_next: Option<Arc<ForNextLayer>>) -> Self {
        let mut pipeline = Pipeline::new(core);
        pipeline.spans.keeps_values |= for_next.is_some();
        let pipeline = super::span_level::register(pipeline);
        super::lookup::note_layer(core);
        Self {
            pipeline,
            keys: SpanKeys::new(),
            others: OnceLock::new(),
            for_next,
            is_swapped_in: true,
        }
    }

    /// What this logger wants raises the level of the whole process. That is no reason to give
    /// other layers more verbose fields than they asked for.
    pub(super) fn shared(&self) -> Shared {
        let (core, wanted) = (&self.pipeline.core, Rank::wanted());
        let threshold = match self.others.get() {
            Some(others) => others.max_level_hint().map_or(wanted, Rank::up_to),
            None if wanted > Rank::up_to(core.max_level()) => wanted,
            None => core.filter.most_outside_spans().0.max(Rank::INFO),
        };
        Shared { threshold, hides_secrets: core.composer.encoder.hides_secrets }
    }

    fn entry(&self, key: SpanKey) -> Entry {
        Entry { store: self.pipeline.spans.id(), key, for_next: self.for_next.clone() }
    }

    #[inline(always)]
    fn known_key<S>(&self, id: &Id, context: &Context<'_, S>) -> Option<SpanKey>
    where
        S: Subscriber + for<'span> LookupSpan<'span>,
    {
        let spans = &self.pipeline.spans;
        let in_registry = || Entry::key_in(&context.span(id)?.extensions(), spans.id());
        self.keys.get(id, spans).or_else(in_registry)
    }

    #[inline(always)]
    fn key<S>(&self, id: &Id, context: &Context<'_, S>) -> Option<SpanKey>
    where
        S: Subscriber + for<'span> LookupSpan<'span>,
    {
        let adopt = || self.adopt(context.span(id).filter(|_| self.is_swapped_in)?);
        self.known_key(id, context).or_else(adopt)
    }

    fn scope<S>(&self, id: &Id, context: &Context<'_, S>) -> Option<Scope<'_>>
    where
        S: Subscriber + for<'span> LookupSpan<'span>,
    {
        self.pipeline.spans.scope(self.key(id, context)?)
    }

    #[inline]
    fn current<S>(&self, context: &Context<'_, S>) -> Option<Scope<'_>>
    where
        S: Subscriber + for<'span> LookupSpan<'span>,
    {
        match self.pipeline.spans.current() {
            None if self.is_swapped_in => self.scope(&context.lookup_current()?.id(), context),
            current => current,
        }
    }

    /// Opens a span that is older than this layer, after those of its ancestors that need it.
    #[cold]
    fn adopt<'a, S: LookupSpan<'a>>(&self, span: SpanRef<'a, S>) -> Option<SpanKey> {
        let (spans, mut parent) = (&self.pipeline.spans, None);
        let is_unknown = |span: &SpanRef<'a, S>| {
            parent = Entry::key_in(&span.extensions(), spans.id());
            parent.is_none()
        };
        for span in Vec::from_iter(span.scope().take_while(is_unknown)).iter().rev() {
            let earlier = Entry::all_in(&span.extensions());
            let mut keep = |key| self.entry(key).add_to(&mut span.extensions_mut());
            parent = Some(self.take_over(earlier, parent, &mut keep));
        }
        parent
    }

    /// Opens a span with what a dropped layer had of it, by preference one of the same logger.
    /// `keep` gives the key that counts, since another thread may be doing the same.
    fn take_over(
        &self,
        earlier: Vec<Entry>,
        parent: Option<SpanKey>,
        keep: &mut dyn FnMut(SpanKey) -> SpanKey,
    ) -> SpanKey {
        let Pipeline { core, spans, .. } = &*self.pipeline;
        let is_ours = |for_next: &ForNextLayer| Weak::as_ptr(&for_next.logger) == Arc::as_ptr(core);
        let copies = earlier.iter().filter_map(|entry| {
            let for_next = entry.for_next.as_deref()?;
            Some((for_next, entry.key, for_next.spans.copy(entry.key)?))
        });
        let source = copies.max_by_key(|(for_next, ..)| is_ours(for_next));
        let key = self.pipeline.open_copy(source.as_ref().map(|(.., span)| span), parent);
        let kept = keep(key);
        match source {
            _ if kept != key => _ = spans.release(key),
            Some((for_next, old, _)) => {
                for_next.spans.pass_held(old, spans, key, is_ours(for_next))
            }
            None => {}
        }
        kept
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        self.for_next.iter().for_each(|for_next| for_next.spans.fill(&self.pipeline.spans));
    }
}

impl<S: Subscriber + for<'span> LookupSpan<'span>> Layer<S> for Writing {
    /// `reload` does not call this for the layers that it swaps in.
    fn on_layer(&mut self, _: &mut S) {
        self.is_swapped_in = false;
    }

    /// Takes a plain event with a Secret away from the other layers, and gives them a clean copy.
    fn event_enabled(&self, event: &Event<'_>, context: Context<'_, S>) -> bool {
        let has_others = TypeId::of::<S>() != TypeId::of::<Registry>();
        let hides_secrets = has_others && self.pipeline.core.composer.encoder.hides_secrets;
        let Some(others) = self.others.get().filter(|_| hides_secrets && others::has_secret(event))
        else {
            return true;
        };
        others::send_cleaned(event, *others);
        self.on_event(event, context);
        false
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let span = match event.is_contextual() {
            true => self.current(&context),
            false => context.event_span(event).and_then(|span| self.scope(&span.id(), &context)),
        };
        self.pipeline.event(event, span);
    }

    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        dispatch::watch_thread();
        let in_registry = || context.span(id)?.parent();
        let parent = match attributes.is_contextual() {
            true => self.current(&context).filter(|_| in_registry().is_some()),
            false => in_registry().and_then(|parent| self.scope(&parent.id(), &context)),
        };
        let key = match self.pipeline.wants(attributes.metadata(), parent) {
            true => self.pipeline.open_span(attributes, parent.map(|it| it.key)),
            false => self.pipeline.open_copy(None, parent.map(|it| it.key)),
        };
        let is_in_table = self.keys.insert(id, key, &self.pipeline.spans);
        if (!is_in_table || self.for_next.is_some())
            && let Some(span) = context.span(id)
        {
            self.entry(key).add_to(&mut span.extensions_mut());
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
        if let Some(key) = self.known_key(&id, &context) {
            self.pipeline.spans.release(key);
        }
    }
}
