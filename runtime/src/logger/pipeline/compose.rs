//! Makes the line of any event, and encodes the fields of a span.

use super::buffers::{SpanBuffers, ThreadBuffers};
use super::entry::Entry;
use super::rewrite::{self, Rewrite, Rule, Rules};
use super::trace_ids::{TraceIds, TraceSource};
use crate::LogEvent;
use crate::event::Site;
use crate::event::dispatch::Occurrence;
use crate::event::emit::FieldsOf;
use crate::event::loggers::WriteFields;
use crate::format::{Draft, Encoder, Finished, Header};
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
}

/// What a program has told a logger to do for each line.
#[derive(Default)]
pub(crate) struct Additions {
    pub(crate) clock: Option<Clock>,
    pub(crate) rules: Vec<Rule>,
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
        let mut this = Self { root, bound: Vec::new(), encoder, additions };
        let encode = |&(site, ref context): &(&'static Site, OwnedSnapshot)| {
            pool::with(|ThreadBuffers { span: own, .. }: &mut ThreadBuffers| {
                this.span_fields(own, &site.metadata, true, |out| context.get().write(out));
                let mut fields = SpanFields::default();
                fields.set(&own.state.pairs, &own.names);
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
        Rules::covering(&self.additions.rules, target, rank)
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

    /// Makes the line of `entry`, in a draft that has its context. Its message and its fields are
    /// also recorded in `copy`.
    #[inline(always)]
    pub(super) fn line<'r>(
        &self,
        buffers: &'r mut ThreadBuffers,
        entry: &Entry<'_>,
        time: SystemTime,
        is_held: bool,
        copy: Option<&mut WriteState>,
    ) -> Finished<'r> {
        let (draft, rules) = (&mut buffers.draft, self.rules(entry.metadata.target(), entry.rank));
        let mut walk = self.encoder.more_fields(&mut draft.state);
        match (rules, copy) {
            (None, None) => entry.write_fields(&self.encoder, false, &mut walk),
            (rules, copy) => self.write_through(rules, copy, *entry, walk),
        }
        entry.hide_absent_keys(&self.encoder, draft);
        if is_held || self.additions.has_span_names || self.has_trace_ids() {
            self.add_own_keys(draft, &buffers.loaded.span_names, is_held);
        }

        let has_target = !entry.has_type() || self.additions.shows_targets;
        let target = if has_target { entry.metadata.target() } else { "" };
        let header = Header { rank: entry.rank, time, origin: entry.origin(), target };
        self.encoder.finish(draft, &header)
    }

    /// Passes the fields of `entry` through `rules`, and from there to `walk` and `copy`.
    #[inline(never)]
    fn write_through(
        &self,
        rules: Option<Rules<'_>>,
        copy: Option<&mut WriteState>,
        entry: Entry<'_>,
        mut walk: Walk<'_>,
    ) {
        let write =
            |out: &mut AnyFields<'_>| entry.write_fields(&self.encoder, rules.is_some(), out);
        match copy {
            #[cfg(feature = "opentelemetry_0_33")]
            Some(copy) => {
                rewrite::through(rules, &mut super::opentelemetry::Tee::new(walk, copy), write)
            }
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
        buffers.names.clear();
        rewrite::through(
            rules,
            &mut SpanWriter { walk, unencoded: &mut buffers.names, keeps_values },
            write,
        );
    }

    /// The line of one of the logger's own events.
    #[track_caller]
    pub(crate) fn line_outside_spans(&self, event: &impl LogEvent) -> Vec<u8> {
        self.own_line(&Occurrence::new(event.__site(), &FieldsOf(event), Location::caller()))
    }

    fn own_line(&self, event: &Occurrence<'_>) -> Vec<u8> {
        pool::with(|buffers: &mut ThreadBuffers| {
            buffers.loaded.forget();
            buffers.loaded.span_names.clear();
            self.encoder.inherit(&mut buffers.draft, self.root.under(Rank::INFO), Rank::INFO);
            self.line(buffers, &Entry::typed(event), self.now(), false, None).line.to_vec()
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
