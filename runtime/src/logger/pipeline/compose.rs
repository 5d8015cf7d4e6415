//! Makes the line of any event, and encodes the fields of a span.

use super::buffers::{LineBuffers, SpanBuffers};
use super::entry::Entry;
use super::opentelemetry::RecordDraft;
use super::rewrite::{self, Rewrite, RuleList, Rules};
use super::trace_ids::{TraceIds, TraceSource};
use crate::LogEvent;
use crate::event::Site;
use crate::event::dispatch::Occurrence;
use crate::event::emit::FieldsOf;
use crate::event::loggers::WriteFields;
use crate::format::{Draft, Encoder, Header};
use crate::span::{Inheritance, Root, SpanFields, SpanWriter};
use crate::value::fields::{AnyFields, Record};
use crate::value::pairs::Tag;
use crate::value::recording::OwnedSnapshot;
use crate::value::walk::{Walk, WriteState};
use crate::value::{FieldDef, Fields, Rank, Scalar, guarded, pool};
use std::panic::Location;
use std::time::SystemTime;
use tracing::Metadata;

pub(crate) type Clock = Box<dyn Fn() -> SystemTime + Send + Sync>;

// The keys that a logger adds go last, so that turning one on moves no other.
const SPAN: FieldDef = FieldDef::spelt(Tag::ADDED, "span");
const HELD: FieldDef = FieldDef::spelt(Tag::LAST, "held");

/// Everything that goes into a line, apart from the event and its spans.
pub(crate) struct Composer {
    pub(crate) encoder: Encoder,
    root: Root,
    /// The contexts that were given to the builder.
    pub(super) bound: Vec<(&'static Site, SpanFields)>,
    pub(super) additions: Additions,
    /// Whether a line that is written at once may get keys from the logger.
    adds_keys: bool,
}

/// What a program has told a logger to do for each line.
#[derive(Default)]
pub(crate) struct Additions {
    pub(crate) clock: Option<Clock>,
    pub(crate) rules: RuleList,
    pub(crate) has_span_names: bool,
    pub(crate) shows_targets: bool,
    pub(crate) shows_secrets: bool,
    pub(crate) trace_ids: Option<TraceSource>,
    #[cfg(feature = "opentelemetry_0_33")]
    pub(crate) exporter: Option<super::opentelemetry::Exporter>,
}

impl Composer {
    pub(crate) fn new(
        mut encoder: Encoder,
        name: &str,
        bound: &[(&'static Site, OwnedSnapshot)],
        additions: Additions,
    ) -> Self {
        encoder.hides_secrets = !additions.shows_secrets;
        let root = Root::new(&encoder, name, &[]);
        let adds_keys = additions.has_span_names || additions.trace_ids.is_some();
        let mut this = Self { root, bound: Vec::new(), encoder, additions, adds_keys };
        let encode = |&(site, ref context): &(&'static Site, OwnedSnapshot)| {
            pool::with(|own: &mut SpanBuffers| {
                this.span_fields(own, &site.metadata, true, |out| context.get().write(out));
                let mut fields = SpanFields::default();
                fields.set(&own.state.pairs, &own.unencoded.pairs);
                (site, fields)
            })
        };
        this.bound = bound.iter().map(encode).collect();
        this.root =
            Root::new(&this.encoder, name, &Vec::from_iter(this.bound.iter().map(|it| &it.1)));
        this
    }

    #[inline]
    pub(super) fn inheritance(&self, threshold: Rank) -> Inheritance<'_> {
        let has_span_names = self.additions.has_span_names;
        Inheritance { encoder: &self.encoder, root: &self.root, threshold, has_span_names }
    }

    pub(crate) fn has_trace_ids(&self) -> bool {
        self.additions.trace_ids.is_some()
    }

    #[inline]
    pub(super) fn trace_ids(&self) -> Option<TraceIds> {
        guarded::run(self.additions.trace_ids.as_ref()?).ok()?
    }

    /// Whether a span has to keep its values as they were given, for an output that is no line.
    pub(super) fn needs_span_values(&self) -> bool {
        #[cfg(feature = "opentelemetry_0_33")]
        return self.additions.exporter.is_some();
        #[cfg(not(feature = "opentelemetry_0_33"))]
        false
    }

    /// Flushes the outputs that are no lines.
    pub(crate) fn flush(&self) {
        #[cfg(feature = "opentelemetry_0_33")]
        self.additions.exporter.iter().for_each(super::opentelemetry::Exporter::flush);
    }

    /// Whether it treats a value otherwise than a logger with the default settings.
    pub(crate) fn is_customised(&self) -> bool {
        !self.additions.rules.is_empty() || self.additions.shows_secrets
    }

    #[inline(always)]
    pub(super) fn now(&self) -> SystemTime {
        let asked = self.additions.clock.as_ref().and_then(|clock| guarded::run(clock).ok());
        asked.unwrap_or_else(SystemTime::now)
    }

    /// What the rules make of `error`, as the error of an event at `site`. `None` if one panics.
    pub(crate) fn rewritten_error(&self, site: &Site, error: &str) -> Option<String> {
        let key = site.fields.iter().find(|it| it.is_error).map_or("", |it| it.key);
        let rules = self.rules(site.metadata.target(), site.rank);
        match rules.map_or(Rewrite::Keep, |rules| rules.apply(key, &error)) {
            Rewrite::Keep => Some(error.to_owned()),
            Rewrite::Drop => Some(String::new()),
            Rewrite::Replace(text) => {
                Some(text).filter(|text| text != guarded::Fault::Panicked.placeholder())
            }
        }
    }

    #[inline(always)]
    fn rules<'a>(&'a self, target: &'a str, rank: Rank) -> Option<Rules<'a>> {
        self.additions.rules.covering(target, rank)
    }

    /// Has `write` add fields of the event at `site` to `out`, after the rules have seen them.
    pub(crate) fn with_rules(
        &self,
        site: &Site,
        out: &mut AnyFields<'_>,
        write: &mut WriteFields<'_>,
    ) {
        rewrite::through(self.rules(site.metadata.target(), site.rank), out, write);
    }

    /// Makes the line of `entry`, in a draft that has its context. Its fields also go to
    /// `record`. Says whether the line was cut.
    #[inline(always)]
    pub(super) fn line(
        &self,
        buffers: &mut LineBuffers,
        entry: Entry<'_>,
        time: SystemTime,
        is_held: bool,
        mut record: Option<&mut RecordDraft>,
    ) -> bool {
        let draft = &mut buffers.draft;
        match record.is_some() || self.rules(entry.metadata().target(), entry.rank()).is_some() {
            true => self.write_through(record.as_deref_mut(), entry, &mut draft.state),
            false => entry.write_fields(
                &self.encoder,
                false,
                &mut self.encoder.more_fields(&mut draft.state),
            ),
        }
        entry.hide_absent_keys(&self.encoder, draft, record);
        if is_held | self.adds_keys {
            self.add_own_keys(draft, &buffers.loaded.span_names, is_held);
        }

        let has_target = !entry.has_type() || self.additions.shows_targets;
        let target = has_target.then(|| entry.metadata().target());
        let header = Header { rank: entry.rank(), time, origin: entry.origin(), target };
        self.encoder.finish(draft, &header)
    }

    /// Passes the fields of `entry` through the rules, and from there to the line and to `record`.
    #[inline(never)]
    fn write_through(
        &self,
        record: Option<&mut RecordDraft>,
        entry: Entry<'_>,
        state: &mut WriteState,
    ) {
        let mut walk = self.encoder.more_fields(state);
        let rules = self.rules(entry.metadata().target(), entry.rank());
        let write =
            |out: &mut AnyFields<'_>| entry.write_fields(&self.encoder, rules.is_some(), out);
        match record {
            #[cfg(feature = "opentelemetry_0_33")]
            Some(record) => rewrite::through(
                rules,
                &mut super::opentelemetry::Tee { line: walk, record },
                write,
            ),
            _ => rewrite::through(rules, &mut walk, write),
        }
    }

    #[inline(never)]
    fn add_own_keys(&self, draft: &mut Draft, span_names: &str, is_held: bool) {
        let inherited = draft.inherited();
        let out = &mut self.encoder.more_fields(&mut draft.state);
        if self.additions.has_span_names {
            added(&SPAN, out, inherited).text(&SPAN, span_names);
        }
        if let Some(ids) = self.trace_ids() {
            ids.write(|key, digits| added(key, out, inherited).text(key, digits));
        }
        if is_held {
            added(&HELD, out, inherited).scalar(&HELD, Scalar::Bool(true));
        }
    }

    /// Leaves the fields that `write` adds in `buffers`.
    #[inline]
    pub(super) fn span_fields(
        &self,
        buffers: &mut SpanBuffers,
        span: &Metadata<'_>,
        keeps_values: bool,
        write: impl FnOnce(&mut AnyFields<'_>),
    ) {
        let rules = self.rules(span.target(), Rank::of(*span.level())).map(Rules::for_span);
        let walk = self.encoder.fields(&mut buffers.state, Rank::ALL);
        buffers.unencoded.start(walk.state.limit, Rank::ALL);
        rewrite::through(
            rules,
            &mut SpanWriter { walk, unencoded: &mut buffers.unencoded, keeps_values },
            write,
        );
    }

    /// The line of one of the logger's own events.
    #[track_caller]
    pub(crate) fn line_outside_spans(&self, event: &impl LogEvent) -> Vec<u8> {
        self.own_line(&Occurrence::new(event.__site(), &FieldsOf(event), Location::caller()))
    }

    fn own_line(&self, event: &Occurrence<'_>) -> Vec<u8> {
        pool::with(|buffers: &mut LineBuffers| {
            buffers.loaded.forget();
            buffers.loaded.span_names.clear();
            self.encoder.inherit(&mut buffers.draft, self.root.under(Rank::INFO), Rank::INFO);
            self.line(buffers, Entry::Typed(event), self.now(), false, None);
            buffers.draft.line().to_vec()
        })
    }
}

/// Prepares `out` for a key that the logger adds. The walk checks a spelt key against the
/// `inherited` first pairs alone, and the event may have this one too.
fn added<'w, 'a>(key: &FieldDef, out: &'w mut Walk<'a>, inherited: usize) -> &'w mut Walk<'a> {
    let pairs = &mut out.state.pairs;
    pairs.may_repeat |= pairs.notes[inherited..].iter().any(|note| note.tag.hash == key.tag.hash);
    out
}
