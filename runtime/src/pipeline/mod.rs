//! The fate of a record: find its scope, and then drop it or write it.

mod compose;
mod directives;
mod filter;
mod plain;
mod rewrite;

pub(crate) use compose::{Clock, Composer};
pub(crate) use directives::{Directives, Threshold};
pub(crate) use filter::Filter;
pub(crate) use rewrite::Rule;
pub use rewrite::{LoggedField, Rewrite};

use crate::LogEvent;
use crate::format::{Caller, Draft, Header};
use crate::model::dispatch::{Occurrence, in_flight};
use crate::model::{Rank, Site, pool};
use crate::scope::{SpanKey, Spans};
use crate::sink::Sink;
use compose::Scratch;
use plain::{Naming, Plain};
use std::fmt::Debug;
use std::sync::Arc;
use tracing::field::Field;
use tracing::span::{Attributes, Record};
use tracing::{Event, Metadata};

/// What the clones of a logger share, and all the subscribers made of them.
pub(crate) struct Core {
    pub(crate) filter: Filter,
    pub(crate) composer: Arc<Composer>,
    pub(crate) sink: Arc<Sink>,
}

impl Core {
    /// Writes a warning about the logger's own settings, if there is one, whatever the filter.
    pub(crate) fn warn(&self, warning: Option<impl LogEvent>) {
        if let Some(warning) = warning {
            self.sink.write(&self.composer.line_outside_spans(&warning), false);
        }
    }

    #[inline(never)]
    pub(crate) fn warn_if_missed(&self, target: &str) {
        self.warn(self.filter.missed(target));
    }

    #[inline(always)]
    pub(crate) fn threshold_of(&self, site: &Site) -> Threshold {
        self.filter.threshold_of(site, || self.warn_if_missed(site.metadata.target()))
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        self.sink.stop();
    }
}

/// A logger and the spans of one subscriber.
pub(crate) struct Pipeline {
    pub(crate) core: Arc<Core>,
    pub(crate) spans: Spans,
}

/// What decides an event's fate, and what its header needs.
#[derive(Clone, Copy)]
struct Arrival<'a> {
    rank: Rank,
    /// The filter's, for the event's target.
    threshold: Threshold,
    span: Option<SpanKey>,
    caller: Option<Caller<'a>>,
    /// What the event adds to the logger's name.
    name: &'a str,
}

impl Pipeline {
    pub(crate) fn new(core: &Arc<Core>) -> Self {
        Self { core: Arc::clone(core), spans: Spans::new() }
    }

    /// Takes any event, which is in `span`.
    pub(crate) fn event(&self, event: &Event<'_>, span: Option<SpanKey>) {
        in_flight::borrow(event.metadata(), |typed| match typed {
            Some(typed) => {
                let (event, this) = (typed.occurrence, 1 << (self.spans.id() % 64));
                let owed = event.owed.filter(|owed| owed.loggers & this != 0);
                let mut sites =
                    [event.site].into_iter().chain(owed.map_or(&[][..], |it| it.stand_ins));
                if sites.any(|site| self.typed_event(&Occurrence { site, ..*event }, span)) {
                    typed.loggers.update(|loggers| loggers | this);
                }
            }
            None => Plain::with(event, |event| {
                let Plain { rank, caller, target, .. } = *event;
                let threshold = self.core.filter.threshold(target);
                let arrival = Arrival { rank, threshold, span, caller, name: target };
                self.route(arrival, |composer, draft, _| composer.plain(draft, event));
            }),
        });
    }

    /// Says whether the event was written.
    #[inline(always)]
    pub(crate) fn typed_event(&self, event: &Occurrence<'_>, span: Option<SpanKey>) -> bool {
        let (rank, threshold) = (event.site.rank, self.core.threshold_of(event.site));
        let arrival =
            Arrival { rank, threshold, span, caller: Some(event.caller.into()), name: "" };
        self.route(
            arrival,
            #[inline(always)]
            |composer, draft, threshold| composer.typed(draft, event, threshold),
        )
    }

    /// The one way from the filter to the sink. `write` encodes what the event has of its own.
    #[inline(always)]
    fn route(&self, event: Arrival<'_>, write: impl FnOnce(&Composer, &mut Draft, Rank)) -> bool {
        let Arrival { rank, threshold, span, caller, name } = event;
        if !threshold.admits(rank) {
            return false;
        }
        let (composer, threshold) = (&*self.core.composer, threshold.rank);
        let header = Header { rank, time: composer.now(), caller };
        pool::with(
            #[inline(always)]
            |Scratch { draft, chain, .. }: &mut Scratch| {
                write(composer, draft, threshold);
                let is_cut = self.spans.with_context(
                    span,
                    composer.inheritance(threshold),
                    chain,
                    #[inline(always)]
                    |context| composer.encoder.finish(draft, &header, context, name),
                );
                self.core.sink.write(draft.line(), is_cut);
            },
        );
        true
    }

    pub(crate) fn open_span(
        &self,
        attributes: &Attributes<'_>,
        parent: Option<SpanKey>,
    ) -> SpanKey {
        let metadata = attributes.metadata();
        pool::with(|scratch: &mut Scratch| {
            let site = in_flight::borrow(metadata, |typed| {
                self.core.composer.span_fields(scratch, metadata, |out| match typed {
                    Some(typed) => typed.occurrence.fields.write(out),
                    None => attributes.record(&mut plain::span(self.plain_naming(metadata), out)),
                });
                typed.map(|typed| typed.occurrence.site)
            });
            self.spans.open(parent, |span| {
                (span.metadata, span.site) = (Some(metadata), site);
                span.fields.set(&scratch.draft.pen.pairs, &scratch.names);
            })
        })
    }

    /// Opens a span that only another layer wants. It may be a task's one link to its context.
    pub(crate) fn open_empty_span(&self, parent: Option<SpanKey>) -> SpanKey {
        self.spans.open(parent, |span| {
            (span.metadata, span.site) = (None, None);
            span.fields.set(&Default::default(), &Default::default());
        })
    }

    /// Gives a span's fields new values.
    pub(crate) fn record(&self, key: SpanKey, values: &Record<'_>) {
        let Some((metadata, site)) =
            self.spans.get(key).and_then(|it| Some((it.metadata?, it.site)))
        else {
            return;
        };
        let naming =
            site.map_or_else(|| self.plain_naming(metadata), |it| Naming::Declared(it.fields));
        pool::with(|scratch: &mut Scratch| {
            let composer = &self.core.composer;
            composer
                .span_fields(scratch, metadata, |out| values.record(&mut plain::span(naming, out)));
            let pen = &mut scratch.draft.pen;
            pen.order.clear();
            values.record(&mut |field: &Field, _: &dyn Debug| pen.order.push((0, field.index())));
            let is_new = |index: u16| pen.order.contains(&(0, index.into()));
            self.spans.edit(key, |span| span.fields.replace(&pen.pairs, &scratch.names, is_new));
        });
    }

    fn plain_naming(&self, span: &'static Metadata<'static>) -> Naming<'_> {
        Naming::Plain { names: span.fields(), error_key: self.core.composer.encoder.error_key() }
    }
}
