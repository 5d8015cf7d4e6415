//! Encodes a span's fields when it opens, and when they get new values.

use super::Pipeline;
use super::buffers::ThreadBuffers;
use super::plain::{self, Naming};
use crate::event::{loan, site};
use crate::span::SpanKey;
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
        pool::with(|ThreadBuffers { span: own, .. }: &mut ThreadBuffers| {
            let site = loan::borrow(|loan| {
                let typed = loan.and_then(|it| it.typed(metadata));
                self.core.composer.span_fields(own, metadata, |out| match typed {
                    Some(typed) => typed.occurrence.fields.write(out),
                    None => attributes.record(&mut plain::span(self.plain_naming(metadata), out)),
                });
                typed.map(|typed| typed.occurrence.site)
            });
            // A span that is open only for some scope's sake changes no line outside it.
            let is_for_all = self.core.always_wants(metadata);
            self.spans.open(parent, |span| {
                (span.metadata, span.site) = (Some(metadata), site);
                span.fields.shown_from =
                    if is_for_all { 0 } else { site::rank_of(metadata).step() };
                span.fields.set(&own.state.pairs, &own.names);
            })
        })
    }

    /// Opens a span that only another layer wants. It may be a task's one link to its context.
    pub(crate) fn open_empty_span(&self, parent: Option<SpanKey>) -> SpanKey {
        self.spans.open(parent, |span| {
            (span.metadata, span.site, span.fields.shown_from) = (None, None, 0);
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
        pool::with(|ThreadBuffers { span: own, .. }: &mut ThreadBuffers| {
            let composer = &self.core.composer;
            composer.span_fields(own, metadata, |out| values.record(&mut plain::span(naming, out)));
            let state = &mut own.state;
            state.order.clear();
            values.record(&mut |field: &Field, _: &dyn Debug| state.order.push((0, field.index())));
            let is_new = |index: u16| state.order.contains(&(0, index.into()));
            self.spans.edit(key, |span| span.fields.replace(&state.pairs, &own.names, is_new));
        });
    }

    fn plain_naming(&self, span: &'static Metadata<'static>) -> Naming<'_> {
        Naming::Plain { names: span.fields(), error_key: self.core.composer.encoder.error_key() }
    }
}
