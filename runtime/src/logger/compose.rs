//! Makes the line of an event, and the encoded fields of a span.

use super::rewrite::{Rule, Rules};
use super::visit::{self, Plain};
use crate::LogEvent;
use crate::encode::quick::{Progress, Quick, Rest};
use crate::encode::{Collector, Context, Encoder, Header, NameParts, Pairs, Scratch, SpanFields};
use crate::format::Workspace;
use crate::model::dispatch::Occurrence;
use crate::model::dispatch::lent::Lent;
use crate::model::rank::Rank;
use crate::model::site::Site;
use crate::model::tape::Tape;
use crate::model::value::Value;
use crate::model::{guarded, pool};
use std::panic::Location;
use std::time::SystemTime;

pub(crate) type Clock = Box<dyn Fn() -> SystemTime + Send + Sync>;

/// Lines were lost, because the buffer was full or because the writer itself kept logging.
#[derive(LogEvent)]
#[log(level = "warn", message = "log lines were dropped", target = "logevent::dropped")]
struct LinesDropped {
    /// How many, since the last such warning.
    dropped: u64,
}

/// Everything that goes into a line, apart from the event and its spans.
pub(super) struct Composer {
    pub(super) encoder: Encoder,
    clock: Option<Clock>,
    name: String,
    bound: Vec<SpanFields>,
    rules: Vec<Rule>,
}

/// What the fields being collected belong to.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub(super) target: &'a str,
    pub(super) rank: Rank,
    /// The most verbose field that is wanted.
    pub(super) detail: Rank,
}

impl Composer {
    pub(super) fn new(
        encoder: Encoder,
        clock: Option<Clock>,
        name: String,
        bound: &[(&'static Site, Tape)],
        rules: Vec<Rule>,
    ) -> Self {
        let mut this = Self { encoder, clock, name, bound: Vec::new(), rules };
        pool::with(|scratch: &mut Scratch| {
            for (site, tape) in bound {
                let mut fields = SpanFields::default();
                let target = site.metadata.target();
                let origin = Origin { target, rank: site.rank, detail: Rank::ALL };
                this.collector(
                    origin,
                    false,
                    &mut fields.pairs,
                    &mut scratch.tape,
                    &mut scratch.work,
                )
                .recorded(site.fields, tape, &mut fields.name);
                this.bound.push(fields);
            }
            scratch.measure();
        });
        this
    }

    #[inline(always)]
    pub(super) fn now(&self) -> SystemTime {
        let custom = self.clock.as_ref().and_then(|clock| guarded::run(clock).ok());
        custom.unwrap_or_else(SystemTime::now)
    }

    /// Starts `context` over, with the logger's own name and fields.
    #[inline]
    pub(super) fn start_context(&self, context: &mut Context, detail: impl Fn() -> Rank + Copy) {
        context.start(&self.name);
        self.bound.iter().for_each(|fields| context.add(&self.encoder, fields, detail));
    }

    #[inline]
    fn collector<'a>(
        &'a self,
        origin: Origin<'a>,
        is_own: bool,
        pairs: &'a mut Pairs,
        tape: &'a mut Tape,
        work: &'a mut Workspace,
    ) -> Collector<'a> {
        let (encoder, detail) = (&self.encoder, origin.detail);
        let rules = Rules::covering(&self.rules, origin.target, origin.rank);
        Collector { encoder, rules, detail, is_own, pairs, tape, work, is_incomplete: false }
    }

    /// Leaves the line in `scratch.line`, and says whether it was cut.
    #[inline(always)]
    pub(super) fn typed_line(
        &self,
        scratch: &mut Scratch,
        lent: Lent<'_>,
        time: SystemTime,
        detail: impl Fn() -> Rank,
    ) -> bool {
        let site = lent.occurrence.site;
        let Some(quick) = self.quick(site.metadata.target()) else {
            return self.general_typed_line(scratch, lent, time, detail());
        };
        match quick.typed(&self.encoder, scratch, lent.occurrence, time) {
            Progress::Done => false,
            Progress::Stopped(from) => self.resume(quick, scratch, lent, from, time, detail()),
            Progress::GaveUp => self.general_typed_line(scratch, lent, time, detail()),
        }
    }

    /// The quick paths, if the format has them and no rule covers the target.
    #[inline(always)]
    fn quick(&self, target: &str) -> Option<&dyn Quick> {
        self.encoder.quick.as_deref().filter(|_| !self.rules.iter().any(|rule| rule.covers(target)))
    }

    #[inline(never)]
    fn resume(
        &self,
        quick: &dyn Quick,
        scratch: &mut Scratch,
        lent: Lent<'_>,
        from: usize,
        time: SystemTime,
        detail: Rank,
    ) -> bool {
        let event = lent.occurrence;
        let mut finish = |recorded: Option<&Tape>| {
            let is_done =
                quick.resume(&self.encoder, scratch, Rest { event, from, recorded, detail });
            !is_done
                && self.general_typed_line(
                    scratch,
                    Lent { occurrence: event, recorded },
                    time,
                    detail,
                )
        };
        if lent.recorded.is_some() || !event.values.iter().any(Value::runs_user_code) {
            return finish(lent.recorded);
        }
        // Users' code runs first, so that it runs once whichever path the line then takes.
        pool::with(|tape: &mut Tape| {
            tape.reset(self.encoder.limit, detail);
            tape.record_lazy(event.site.fields, event.values);
            finish(Some(tape))
        })
    }

    #[inline(never)]
    fn general_typed_line(
        &self,
        scratch: &mut Scratch,
        lent: Lent<'_>,
        time: SystemTime,
        detail: Rank,
    ) -> bool {
        let Occurrence { site, caller, .. } = *lent.occurrence;
        let Scratch { context, draft, tape, work, .. } = scratch;
        draft.start(context);
        let origin = Origin { target: site.metadata.target(), rank: site.rank, detail };
        let mut collector = self.collector(origin, true, &mut draft.pairs, tape, work);
        collector.message(&mut draft.message, Value::Str(site.message));
        collector.typed(lent, 0, &mut NameParts::default());
        draft.is_incomplete = collector.is_incomplete;
        self.finish(scratch, Header { rank: site.rank, time, caller: Some(caller.into()) })
    }

    /// Leaves the line in `scratch.line`, and says whether it was cut.
    pub(super) fn plain_line(
        &self,
        scratch: &mut Scratch,
        event: &Plain<'_>,
        time: SystemTime,
    ) -> bool {
        let quick = self.quick(event.target).filter(|_| !event.is_log_record);
        if quick.is_some_and(|quick| quick.plain(&self.encoder, scratch, event.event, time)) {
            return false;
        }
        let Scratch { context, draft, tape, work, text, .. } = scratch;
        draft.start(context);
        text.clone_from(&context.name_text);
        self.encoder.append_name(text, event.target);
        self.encoder.name(&mut draft.name, work, text);

        let origin = Origin { target: event.target, rank: event.rank, detail: Rank::ALL };
        let mut collector = self.collector(origin, true, &mut draft.pairs, tape, work);
        visit::event(event, &mut collector, &mut draft.message);
        draft.is_incomplete = collector.is_incomplete;
        self.finish(scratch, Header { rank: event.rank, time, caller: event.caller })
    }

    fn finish(&self, scratch: &mut Scratch, header: Header<'_>) -> bool {
        let Scratch { line, calendar, draft, .. } = scratch;
        let is_cut = self.encoder.finish(line, calendar, draft, header);
        scratch.measure();
        is_cut
    }

    #[inline]
    pub(super) fn typed_span(&self, fields: &mut SpanFields, origin: Origin<'_>, lent: Lent<'_>) {
        let quick = self.quick(origin.target);
        let done = quick.map_or(0, |it| it.span(&self.encoder, &mut fields.pairs, lent.occurrence));
        if done == lent.occurrence.values.len() {
            return;
        }
        pool::with(|scratch: &mut Scratch| {
            self.collector(origin, false, &mut fields.pairs, &mut scratch.tape, &mut scratch.work)
                .typed(lent, done, &mut fields.name);
            scratch.measure();
        });
    }

    /// Has `collect` encode fields of a span that come as `tracing`'s values.
    pub(super) fn span_fields(
        &self,
        pairs: &mut Pairs,
        (tape, work): (&mut Tape, &mut Workspace),
        origin: Origin<'_>,
        collect: impl FnOnce(&mut Collector<'_>),
    ) {
        collect(&mut self.collector(origin, false, pairs, tape, work));
    }

    pub(super) fn drop_notice(&self, dropped: u64) -> Vec<u8> {
        self.notice(&LinesDropped { dropped })
    }

    /// A line of the logger's own. It goes to the sink alone, whatever the filter.
    pub(super) fn notice(&self, event: &impl LogEvent) -> Vec<u8> {
        let time = self.now();
        pool::with(|scratch: &mut Scratch| {
            self.start_context(&mut scratch.context, || Rank::INFO);
            scratch.context.finish(&self.encoder, &mut scratch.work);
            event.__with_values(&mut |values| {
                let occurrence =
                    &Occurrence { site: event.__site(), values, caller: Location::caller() };
                self.typed_line(scratch, Lent { occurrence, recorded: None }, time, || Rank::INFO);
            });
            scratch.line.as_bytes().to_vec()
        })
    }
}
