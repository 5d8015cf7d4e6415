//! Encodes a span's fields when it opens, and when they get new values.

use super::Pipeline;
use super::buffers::SpanBuffers;
use super::plain::{self, Naming};
use crate::event::{Site, loan, site};
use crate::format;
use crate::span::{Span, SpanKey};
use crate::value::pool;
use std::fmt::Debug;
use tracing::Metadata;
use tracing::field::Field;
use tracing::span::{Attributes, Record};

impl Pipeline {
    pub(crate) fn open_span(
        &self,
        attributes: &Attributes<'_>,
        parent: Option<SpanKey>,
    ) -> SpanKey {
        let metadata = attributes.metadata();
        pool::with(|own: &mut SpanBuffers| {
            let site = loan::borrow(|loan| {
                let typed = loan.and_then(|it| it.typed(metadata));
                self.core.composer.span_fields(own, metadata, self.spans.keeps_values, |out| {
                    match typed {
                        Some(typed) => typed.occurrence.fields.write(out),
                        None => {
                            attributes.record(&mut plain::span(self.plain_naming(metadata), out))
                        }
                    }
                });
                typed.map(|typed| typed.occurrence.site)
            });
            self.open_encoded(own, metadata, site, parent)
        })
    }

    #[inline(always)]
    fn open_encoded(
        &self,
        own: &mut SpanBuffers,
        metadata: &'static Metadata<'static>,
        site: Option<&'static Site>,
        parent: Option<SpanKey>,
    ) -> SpanKey {
        if site.is_none() {
            format::mark_plain(&mut own.state.pairs);
        }
        // A span that is open only for some scope's sake changes no line outside it.
        let rank = site::rank_of(metadata);
        let shown_from = if self.core.always_wants(rank, metadata) { 0 } else { rank.step() };
        self.spans.open(parent, |span| {
            (span.metadata, span.site, span.fields.shown_from) = (Some(metadata), site, shown_from);
            span.fields.set(&own.state.pairs, &own.unencoded.pairs);
        })
    }

    /// Opens a span like one that another layer had. With none, it has no fields, as for a span
    /// that only other layers want. That may be a task's one link to its context.
    pub(crate) fn open_copy(&self, of: Option<&Span>, parent: Option<SpanKey>) -> SpanKey {
        let Some((of, metadata)) = of.and_then(|of| Some((of, of.metadata?))) else {
            return self.spans.open(parent, |span| {
                (span.metadata, span.site, span.fields.shown_from) = (None, None, 0);
                span.fields.set(&Default::default(), &Default::default());
            });
        };
        let key = pool::with(|own: &mut SpanBuffers| {
            self.core.composer.span_fields(own, metadata, true, |out| of.fields.replay(out));
            self.open_encoded(own, metadata, of.site, parent)
        });
        self.spans.edit(key, &mut |span| span.level = of.level);
        self.core.filter.allow_for_spans_at(of.level);
        key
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
        pool::with(|own: &mut SpanBuffers| {
            self.core.composer.span_fields(own, metadata, self.spans.keeps_values, |out| {
                values.record(&mut plain::span(naming, out));
            });
            let state = &mut own.state;
            if site.is_none() {
                format::mark_plain(&mut state.pairs);
            }
            state.order.clear();
            values.record(&mut |field: &Field, _: &dyn Debug| state.order.push((0, field.index())));
            let is_new = |index| state.order.contains(&(0, format::declared_place(index)));
            self.spans.edit(key, &mut |span| {
                span.fields.replace(&state.pairs, &own.unencoded.pairs, &is_new)
            });
        });
    }

    fn plain_naming(&self, span: &'static Metadata<'static>) -> Naming<'_> {
        Naming::Plain { names: span.fields(), error_key: self.core.composer.encoder.error_key() }
    }
}
