//! Finds a record's scope, and then drops it, holds it or writes it.

mod buffers;
mod compose;
mod decision;
mod known_keys;
#[cfg(feature = "log")]
mod log_pairs;
mod plain;
mod rewrite;
mod spans;
mod trace_ids;

pub(crate) use compose::{Additions, Composer};
pub(crate) use rewrite::Rule;
pub use rewrite::{LoggedField, Rewrite};
pub use trace_ids::TraceIds;

use crate::LogEvent;
use crate::event::Site;
use crate::event::dispatch::Occurrence;
use crate::event::emit::FieldsOf;
use crate::event::loan::{self, Typed};
use crate::filter::{Directives, Filter, Threshold};
use crate::format::Finished;
use crate::sink::Sink;
use crate::span::{Scope, Spans};
use crate::value::{Rank, pool};
use crate::warnings::HeldLinesDropped;
use buffers::ThreadBuffers;
use compose::MarkedHeld;
use decision::FilterDecision;
use plain::Plain;
use std::panic::Location;
use std::sync::Arc;
use std::time::SystemTime;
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

    #[inline(always)]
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
        Self { core: Arc::clone(core), spans: Spans::new() }
    }

    /// Takes any event, which is in `span`.
    pub(crate) fn event(&self, event: &Event<'_>, span: Option<Scope<'_>>) {
        loan::borrow(|loan| match loan.and_then(|it| it.typed(event.metadata())) {
            Some(typed) => self.lent_event(typed, span),
            None => Plain::with(event, |plain| self.plain_event(plain, span)),
        });
    }

    #[inline]
    fn lent_event(&self, Typed { occurrence: event, loggers }: Typed<'_>, span: Option<Scope<'_>>) {
        if event.owed.is_some_and(|owed| owed.paid_to == Some(self.core.identity())) {
            return;
        }
        let this = 1 << (self.spans.id() % 64);
        let is_written = |site: &&Site| self.decide_for(site, span).is_some_and(|it| !it.is_held);
        let stand_in = (event.owed.filter(|owed| owed.loggers & this != 0))
            .and_then(|owed| [event.site].into_iter().chain(owed.stand_ins).find(is_written));
        if self.typed_event(&Occurrence { site: stand_in.unwrap_or(event.site), ..*event }, span) {
            loggers.update(|loggers| loggers | this);
        }
    }

    #[inline]
    fn plain_event(&self, event: &Plain<'_>, span: Option<Scope<'_>>) {
        let Plain { rank, caller, target, metadata, .. } = *event;
        if let Some(decision) =
            self.decide(rank, metadata, self.core.filter.threshold(metadata), span)
        {
            self.route(span, decision, |composer, buffers, time| {
                composer.plain(buffers, event);
                let header = composer.encoder.header(rank, *time, caller);
                composer.finish(buffers, &header, target, decision.is_held)
            });
        }
    }

    /// Says whether the event was written.
    #[inline(always)]
    pub(crate) fn typed_event(&self, event: &Occurrence<'_>, span: Option<Scope<'_>>) -> bool {
        match self.core.depends_on_scope() {
            true => self.typed_event_by_scope(event, span),
            false => self.typed_event_by_level(event, span),
        }
    }

    /// For a logger under which no span changes what becomes of an event.
    #[inline(always)]
    pub(crate) fn typed_event_by_level(
        &self,
        event: &Occurrence<'_>,
        span: Option<Scope<'_>>,
    ) -> bool {
        let threshold = self.core.threshold_of(event.site);
        let is_written = threshold.admits(event.site.rank);
        if is_written {
            self.route_typed(event, span, FilterDecision::written(event.site.rank, threshold.rank));
        }
        is_written
    }

    #[inline(never)]
    pub(crate) fn typed_event_by_scope(
        &self,
        event: &Occurrence<'_>,
        span: Option<Scope<'_>>,
    ) -> bool {
        let Some(decision) = self.decide_for(event.site, span) else { return false };
        self.route_typed(event, span, decision);
        !decision.is_held
    }

    #[inline(always)]
    fn route_typed(
        &self,
        event: &Occurrence<'_>,
        span: Option<Scope<'_>>,
        decision: FilterDecision,
    ) {
        if self.core.composer.changes_typed_lines {
            return self.route_changed(event, span, decision);
        }
        self.route(
            span,
            decision,
            #[inline(always)]
            |composer, buffers, time| {
                let held = &Occurrence { fields: &MarkedHeld(event.fields), ..*event };
                composer.encoder.typed_line(
                    &mut buffers.draft,
                    if decision.is_held { held } else { event },
                    time,
                )
            },
        );
    }

    #[inline(never)]
    fn route_changed(
        &self,
        event: &Occurrence<'_>,
        span: Option<Scope<'_>>,
        decision: FilterDecision,
    ) {
        self.route(span, decision, |composer, buffers, time| {
            composer.typed(&mut buffers.draft, event);
            let header = composer.encoder.header(event.site.rank, *time, Some(event.caller.into()));
            composer.finish(
                buffers,
                &header,
                composer.additions.name_of(event.site),
                decision.is_held,
            )
        });
    }

    /// The one way from the filter to the sink. `make` gets a draft that has the line's context.
    #[inline(always)]
    fn route(
        &self,
        span: Option<Scope<'_>>,
        decision: FilterDecision,
        make: impl for<'r> FnOnce(&Composer, &'r mut ThreadBuffers, &SystemTime) -> Finished<'r>,
    ) {
        let composer = &*self.core.composer;
        let time = &composer.additions.now();
        if let Some(span) = span.filter(|_| decision.releases) {
            self.release(span, decision);
        }
        pool::with(
            #[inline(always)]
            |buffers: &mut ThreadBuffers| {
                let draft = (&mut buffers.draft, &mut buffers.loaded);
                self.spans
                    .start_line(span, decision.threshold, draft, |it| composer.inheritance(it));
                let Finished { line, is_cut } = make(composer, buffers, time);
                match (decision.is_held, span, &self.core.hold) {
                    (true, Some(span), Some(hold)) => {
                        self.spans.hold(span, line, is_cut, hold.bytes)
                    }
                    _ => self.core.sink.write(line, decision.rank, is_cut),
                }
            },
        );
    }

    /// Writes the lines that are held around `span`, ahead of an error in it.
    #[inline(never)]
    fn release(&self, span: Scope<'_>, error: FilterDecision) {
        let (lines, dropped) = self.spans.release_held(span.key);
        if dropped > 0 {
            let (warning, caller) = (&HeldLinesDropped { dropped }, Location::caller());
            let site = warning.__site();
            let warning = Occurrence { site, fields: &FieldsOf(warning), caller, owed: None };
            let decision = FilterDecision::written(site.rank, error.threshold);
            self.route_changed(&warning, Some(span), decision);
        }
        lines.iter().for_each(|line| self.core.sink.write(&line.bytes, Rank::ALL, line.is_cut));
    }
}
