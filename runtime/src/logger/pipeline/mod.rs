//! Finds a record's scope, and then drops it, holds it or writes it.

mod buffers;
mod compose;
mod decision;
mod entry;
#[cfg(feature = "log")]
mod log_pairs;
#[cfg_attr(not(feature = "opentelemetry_0_33"), path = "opentelemetry/off.rs")]
mod opentelemetry;
mod plain;
mod rewrite;
mod spans;
mod trace_ids;

pub(crate) use compose::{Additions, Composer};
#[cfg(feature = "opentelemetry_0_33")]
pub(crate) use opentelemetry::Exporter;
pub use rewrite::{LoggedField, Rewrite};
pub use trace_ids::TraceIds;

use crate::LogEvent;
use crate::event::Site;
use crate::event::dispatch::{Audience, Occurrence, Outcome};
use crate::event::emit::FieldsOf;
use crate::event::loan::{self, Typed};
use crate::filter::{Directives, Filter, Threshold};
use crate::sink::Sink;
use crate::span::{Scope, Spans};
use crate::value::{Rank, pool};
use crate::warnings::HeldLinesDropped;
use buffers::LineBuffers;
use entry::Entry;
use std::panic::Location;
use std::sync::Arc;
use tracing::Event;

/// What the clones of a logger share, and all the subscribers made of them.
pub(crate) struct Core {
    pub(crate) filter: Filter,
    pub(crate) hold: Option<Hold>,
    pub(crate) composer: Arc<Composer>,
    pub(crate) sink: Arc<Sink>,
}

/// Which of the lines that the filter refuses are kept for a while.
pub(crate) struct Hold {
    pub(crate) asked: Directives,
    /// `asked`, less the targets that the logger's own filter turns down.
    pub(crate) filter: Filter,
    /// How much each context keeps.
    pub(crate) bytes: usize,
}

impl Core {
    /// Tells this logger from every other that is alive.
    pub(crate) fn identity(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn filters(&self) -> impl Iterator<Item = &Filter> {
        [&self.filter].into_iter().chain(self.hold.as_ref().map(|hold| &hold.filter))
    }

    pub(crate) fn set_filter(&self, directives: Directives) {
        if let Some(Hold { asked, filter, .. }) = &self.hold {
            filter.replace(asked.for_holding_beside(&directives), &self.composer.encoder);
        }
        self.filter.replace(directives, &self.composer.encoder);
    }

    /// Writes a warning about the logger's own settings, if there is one, whatever the filter.
    pub(crate) fn warn(&self, warning: Option<impl LogEvent>) {
        if let Some(warning) = warning {
            self.sink.write(&self.composer.line_outside_spans(&warning), Rank::WARN, false);
        }
    }

    pub(crate) fn warn_if_missed(&self, target: &str) {
        self.warn(self.filter.missed(target));
    }

    /// Whether the events of `site` are written anywhere, in some span at least.
    fn may_write(&self, site: &Site) -> bool {
        self.threshold_of(site).raised(self.filter.raises_to()).admits(site.rank)
    }

    #[inline]
    fn threshold_of(&self, site: &Site) -> Threshold {
        self.filter.threshold_of(site, move || self.warn_if_missed(site.metadata.target()))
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

impl Pipeline {
    pub(crate) fn new(core: &Arc<Core>) -> Self {
        let mut spans = Spans::new();
        spans.keeps_values = core.composer.needs_span_values();
        Self { core: Arc::clone(core), spans }
    }

    /// Takes an event from tracing, which is in `span`.
    pub(crate) fn event(&self, event: &Event<'_>, span: Option<Scope<'_>>) {
        loan::borrow(|loan| match loan.and_then(|it| it.typed(event.metadata())) {
            Some(Typed { occurrence, outcome }) => {
                outcome.set(outcome.get().max(self.lent_event(occurrence, span)));
            }
            None => Entry::with_plain(event, |entry| {
                let threshold = self.core.filter.threshold(entry.metadata());
                self.write(entry, threshold, span);
            }),
        });
    }

    fn lent_event(&self, event: &Occurrence<'_>, span: Option<Scope<'_>>) -> Outcome {
        match *event.audience {
            Audience::AllBut(logger) if logger == self.core.identity() => Outcome::Dropped,
            Audience::Summary { of, stand_ins } if self.core.may_write(of) => {
                let is_written =
                    |site: &&Site| self.decide_for(site, span).is_some_and(|it| !it.is_held);
                let site = [event.site].into_iter().chain(stand_ins).find(is_written);
                self.typed_event(&event.at(site.unwrap_or(event.site)), span)
            }
            _ => self.typed_event(event, span),
        }
    }

    #[inline(always)]
    pub(crate) fn typed_event(&self, event: &Occurrence<'_>, span: Option<Scope<'_>>) -> Outcome {
        self.write_typed(event, span, Rank::OFF)
    }

    /// The filter counts as admitting `least`, whatever it says.
    #[inline(never)]
    fn write_typed(&self, event: &Occurrence<'_>, span: Option<Scope<'_>>, least: Rank) -> Outcome {
        self.write(Entry::Typed(event), self.core.threshold_of(event.site).raised(least), span)
    }

    /// The one way from the filter to the sink. `threshold` is the filter's for the entry's target.
    #[inline(always)]
    fn write(&self, entry: Entry<'_>, threshold: Threshold, span: Option<Scope<'_>>) -> Outcome {
        let Some(decision) = self.decide(entry.rank(), entry.metadata(), threshold, span) else {
            return Outcome::Dropped;
        };
        let composer = &*self.core.composer;
        let time = composer.now();
        if let Some(span) = span.filter(|_| decision.releases) {
            self.release(span);
        }
        pool::with(
            #[inline(always)]
            |buffers: &mut LineBuffers| {
                let draft = (&mut buffers.draft, &mut buffers.loaded);
                self.spans
                    .start_line(span, decision.threshold, draft, |it| composer.inheritance(it));
                let mut record =
                    self.start_record(entry, decision.threshold, span, &buffers.loaded);
                let is_cut =
                    composer.line(buffers, entry, time, decision.is_held, record.as_deref_mut());
                let LineBuffers { draft, .. } = buffers;
                let on_write = record
                    .and_then(|it| self.export(entry, it, &draft.state, time, decision.is_held));
                let line = draft.line();
                match (decision.is_held, span, &self.core.hold) {
                    (true, Some(span), Some(hold)) => {
                        self.spans.hold(span, line, is_cut, on_write, hold.bytes)
                    }
                    _ => self.core.sink.write(line, entry.rank(), is_cut),
                }
            },
        );
        if decision.is_held { Outcome::Held } else { Outcome::Written }
    }

    /// Writes the lines that are held around `span`, ahead of an error in it.
    #[inline(never)]
    fn release(&self, span: Scope<'_>) {
        let (lines, dropped) = self.spans.release_held(span.key);
        if dropped > 0 {
            let warning = &HeldLinesDropped { dropped };
            let fields = &FieldsOf(warning);
            let warning = Occurrence::new(warning.__site(), fields, Location::caller());
            self.write_typed(&warning, Some(span), Rank::INFO);
        }
        for line in lines {
            self.core.sink.write(&line.bytes, Rank::ALL, line.is_cut);
            line.on_write.into_iter().for_each(|run| run());
        }
    }
}
