//! Joins the filter, the encoder and the sink, for the subscriber and the layer alike.

use super::compose::{Composer, Origin};
use super::filter::Filter;
use super::spans::{SpanKey, Spans};
use super::visit::{self, Plain};
use crate::encode::{NameParts, Pairs, Scratch, Tag};
use crate::model::dispatch::lent::{self, Lent};
use crate::model::pool;
use crate::model::rank::Rank;
use crate::sink::Sink;
use std::sync::Arc;
use tracing::span::{Attributes, Record};
use tracing::{Event, Metadata};

pub(super) struct Core {
    pub(super) filter: Filter,
    pub(super) composer: Arc<Composer>,
    pub(super) sink: Arc<Sink>,
}

impl Drop for Core {
    fn drop(&mut self) {
        self.sink.stop();
    }
}

/// Where an event is among the spans.
pub(super) struct Place<'a, F> {
    pub(super) spans: &'a Spans,
    /// Whether the event is in the thread's current span, and not in one that it names.
    pub(super) is_current: bool,
    /// Finds that span. It is asked only if the thread has moved since its last event.
    pub(super) innermost: F,
}

pub(super) trait Find: FnOnce() -> Option<SpanKey> {}

impl<F: FnOnce() -> Option<SpanKey>> Find for F {}

impl Core {
    /// Writes a warning about the logger's own settings, if there is one.
    pub(super) fn warn(&self, warning: Option<impl crate::LogEvent>) {
        if let Some(warning) = warning {
            self.sink.write(&self.composer.notice(&warning), false);
        }
    }

    /// Writes any event that the filter admits.
    #[inline]
    pub(super) fn event(&self, event: &Event<'_>, place: Place<'_, impl Find>) {
        lent::borrow(event.metadata(), |lent| match lent {
            Some(lent) => {
                if self.filter.admits(lent.occurrence.site.rank, event.metadata().target()) {
                    self.typed_event(lent, place);
                }
            }
            None => Plain::with(event, |event| {
                if self.filter.admits(event.rank, event.target) {
                    self.plain_event(event, place);
                }
            }),
        });
    }

    #[inline(always)]
    pub(super) fn typed_event(&self, lent: Lent<'_>, place: Place<'_, impl Find>) {
        let time = self.composer.now();
        let detail = || self.filter.threshold(lent.occurrence.site.metadata.target());
        pool::with(|scratch: &mut Scratch| {
            self.refresh_context(scratch, place, detail);
            let is_cut = self.composer.typed_line(scratch, lent, time, detail);
            self.sink.write(scratch.line.as_bytes(), is_cut);
        });
    }

    fn plain_event(&self, event: &Plain<'_>, place: Place<'_, impl Find>) {
        let time = self.composer.now();
        pool::with(|scratch: &mut Scratch| {
            self.refresh_context(scratch, place, || self.filter.threshold(event.target));
            let is_cut = self.composer.plain_line(scratch, event, time);
            self.sink.write(scratch.line.as_bytes(), is_cut);
        });
    }

    #[inline(always)]
    fn refresh_context(
        &self,
        scratch: &mut Scratch,
        place: Place<'_, impl Find>,
        detail: impl Fn() -> Rank,
    ) {
        let (context, stamp) = (&scratch.context, place.spans.stamp());
        let holds = place.is_current
            && context.stamp == stamp
            && context.detail.is_none_or(|applied| applied == detail());
        if !holds {
            self.merge_context(scratch, place.spans, (place.innermost)(), &detail);
            if place.is_current {
                scratch.context.stamp = stamp;
            }
        }
    }

    #[inline(never)]
    fn merge_context(
        &self,
        scratch: &mut Scratch,
        spans: &Spans,
        innermost: Option<SpanKey>,
        detail: &dyn Fn() -> Rank,
    ) {
        let (context, encoder) = (&mut scratch.context, &self.composer.encoder);
        self.composer.start_context(context, detail);
        context.chain.extend(spans.chain(innermost));
        while let Some(key) = context.chain.pop() {
            if let Some(span) = spans.get(key) {
                context.add(encoder, &span.fields, detail);
            }
        }
        context.finish(encoder, &mut scratch.work);
        scratch.measure();
    }

    fn origin<'a>(&self, metadata: &Metadata<'a>) -> Origin<'a> {
        let target = metadata.target();
        Origin { target, rank: Rank::of(*metadata.level()), detail: self.filter.threshold(target) }
    }

    pub(super) fn open_span(
        &self,
        spans: &Spans,
        attributes: &Attributes<'_>,
        parent: Option<SpanKey>,
    ) -> SpanKey {
        let metadata = attributes.metadata();
        let origin = self.origin(metadata);
        spans.open(parent, |span| {
            span.metadata = Some(metadata);
            span.fields.pairs.clear();
            span.fields.name.clear();
            lent::borrow(metadata, |lent| {
                span.site = lent.map(|lent| lent.occurrence.site);
                if let Some(lent) = lent {
                    return self.composer.typed_span(&mut span.fields, origin, lent);
                }
                pool::with(|scratch: &mut Scratch| {
                    let buffers = (&mut scratch.tape, &mut scratch.work);
                    self.composer.span_fields(&mut span.fields.pairs, buffers, origin, |to| {
                        visit::span(to, metadata.fields(), |visitor| attributes.record(visitor));
                    });
                    scratch.measure();
                });
            });
        })
    }

    /// Gives a span's fields new values, each in its declared place.
    pub(super) fn record(&self, spans: &Spans, key: SpanKey, values: &Record<'_>) {
        let Some((metadata, site)) = spans.get(key).and_then(|it| Some((it.metadata?, it.site)))
        else {
            return;
        };
        pool::with(|scratch: &mut Scratch| {
            let Scratch { draft, context, tape, work, .. } = scratch;
            let (new, mut name) = (&mut draft.pairs, NameParts::default());
            new.clear();
            // This runs users' code, so it comes before the span is locked.
            self.composer.span_fields(new, (tape, work), self.origin(metadata), |to| match site {
                Some(site) => visit::context(to, site, &mut name, values),
                None => visit::span(to, metadata.fields(), |visitor| values.record(visitor)),
            });
            let replaced = &mut work.order;
            replaced.clear();
            visit::indexes(values, |index| replaced.push(index));

            context.start("");
            let merged: &mut Pairs = &mut context.pairs;
            spans.edit(key, |span| {
                for index in 0..metadata.fields().len() {
                    let is_here = |tag: Tag| usize::from(tag.index) == index;
                    if !replaced.contains(&index) {
                        merged.extend_with(&span.fields.pairs, false, is_here);
                    } else if site.is_some_and(|site| site.fields[index].is_logger) {
                        span.fields.name.of_field(index).clone_from(name.of_field(index));
                    }
                    merged.extend_with(new, false, is_here);
                }
                span.fields.pairs.copy_from(merged);
            });
            replaced.clear();
            scratch.measure();
        });
    }
}
