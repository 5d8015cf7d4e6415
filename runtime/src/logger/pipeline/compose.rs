//! Encodes what an event or a span has of its own.

use super::buffers::{SpanBuffers, ThreadBuffers};
use super::plain::{self, Plain};
use super::rewrite::{self, ReadOnce, Rewrite, Rule, Rules};
use super::trace_ids::TraceSource;
use crate::event::Site;
use crate::event::dispatch::Occurrence;
use crate::event::emit::FieldsOf;
use crate::format::{Draft, Encoder, Finished, Header, Message};
use crate::span::{Inheritance, Root, SpanFields, SpanWriter};
use crate::value::capture::Captured;
use crate::value::fields::{AnyFields, Record};
use crate::value::pairs::Tag;
use crate::value::recording::OwnedSnapshot;
use crate::value::walk::{WriteState, with_text};
use crate::value::{DynValue, FieldDef, Fields, Rank, Scalar, Slot, guarded, pool};
use crate::{LogEvent, Shape};
use std::fmt::Debug;
use std::panic::Location;
use std::time::SystemTime;
use tracing::Metadata;

pub(crate) type Clock = Box<dyn Fn() -> SystemTime + Send + Sync>;

/// Everything that goes into a line, apart from the event and its spans.
pub(crate) struct Composer {
    pub(super) encoder: Encoder,
    root: Root,
    pub(super) additions: Additions,
    /// Whether a typed event's line has more or less than the event and its context.
    pub(super) changes_typed_lines: bool,
}

/// What a program has told a logger to do for each line.
#[derive(Default)]
pub(crate) struct Additions {
    pub(crate) clock: Option<Clock>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) has_span_names: bool,
    pub(crate) shows_targets: bool,
    pub(crate) trace_ids: Option<TraceSource>,
}

impl Additions {
    fn change_typed_lines(&self) -> bool {
        !self.rules.is_empty() || self.shows_targets || self.appends()
    }

    #[inline(always)]
    pub(super) fn now(&self) -> SystemTime {
        self.clock.as_ref().map_or_else(SystemTime::now, ask_clock)
    }

    /// Whether [`Composer::finish`] may have something to add to a line.
    #[inline(always)]
    fn appends(&self) -> bool {
        self.has_span_names || self.trace_ids.is_some()
    }

    /// What a typed event adds to the logger's name.
    #[inline(always)]
    pub(super) fn name_of(&self, site: &Site) -> &'static str {
        if self.shows_targets { site.metadata.target() } else { "" }
    }
}

impl Composer {
    pub(crate) fn new(
        encoder: Encoder,
        name: &str,
        bound: &[(&'static Site, OwnedSnapshot)],
        additions: Additions,
    ) -> Self {
        let (root, changes_typed_lines) =
            (Root::new(&encoder, name, &[]), additions.change_typed_lines());
        let mut this = Self { encoder, root, additions, changes_typed_lines };
        let encode = |(site, context): &(&Site, OwnedSnapshot)| {
            pool::with(|ThreadBuffers { span: own, .. }: &mut ThreadBuffers| {
                this.span_fields(own, &site.metadata, false, |out| context.get().write(out));
                let mut fields = SpanFields::default();
                fields.set(&own.state.pairs, &own.names);
                fields
            })
        };
        this.root = Root::new(&this.encoder, name, &Vec::from_iter(bound.iter().map(encode)));
        this
    }

    #[inline(always)]
    pub(super) fn inheritance(&self, threshold: Rank) -> Inheritance<'_> {
        let has_span_names = self.additions.has_span_names;
        Inheritance { encoder: &self.encoder, root: &self.root, threshold, has_span_names }
    }

    pub(crate) fn has_trace_ids(&self) -> bool {
        self.additions.trace_ids.is_some()
    }

    /// What the rules make of `error`, as the error of an event at `site`. `None` if one panics.
    pub(crate) fn rewritten_error(&self, site: &Site, error: &str) -> Option<String> {
        let rules = Rules::covering(&self.additions.rules, site.metadata.target(), site.rank);
        let key = site.fields.iter().find(|it| it.is_error).map_or("", |it| it.key);
        match rules.map_or(Rewrite::Keep, |rules| rules.apply(key, &error)) {
            Rewrite::Keep => Some(error.to_owned()),
            Rewrite::Drop => Some(String::new()),
            Rewrite::Replace(text) => {
                Some(text).filter(|text| text != guarded::Fault::Panicked.placeholder())
            }
        }
    }

    /// Adds the logger's own keys and the header. The keys go last, so that turning one on moves no
    /// other. `target` ends the logger's name.
    pub(super) fn finish<'r>(
        &self,
        buffers: &'r mut ThreadBuffers,
        header: &Header<'_>,
        target: &str,
        is_held: bool,
    ) -> Finished<'r> {
        let out = &mut self.encoder.more_fields(&mut buffers.draft.state);
        if self.additions.appends() {
            let ids = self.additions.trace_ids.as_ref().and_then(|ids| guarded::run(ids).ok()?);
            let mut add = |key, text: &str| out.text(&Slot::named(key).at(Tag::ADDED.into()), text);
            add("span", &buffers.loaded.span_names);
            ids.inspect(|ids| ids.write(add));
        }
        if is_held {
            mark_held(out, 0);
        }
        self.encoder.finish(&mut buffers.draft, header, target)
    }

    /// Writes the message and the fields.
    #[inline(always)]
    pub(super) fn typed(&self, draft: &mut Draft, event: &Occurrence<'_>) {
        if !self.additions.rules.is_empty() {
            return self.typed_under_rules(draft, event);
        }
        self.encoder.message_of(draft, event.site, event.caller);
        self.encoder.record(draft, event.fields);
    }

    #[inline(never)]
    fn typed_under_rules(&self, draft: &mut Draft, event: &Occurrence<'_>) {
        let site = event.site;
        let rules = Rules::covering(&self.additions.rules, site.metadata.target(), site.rank);
        match rules.map(|rules| rules.apply("message", &site.message)) {
            None | Some(Rewrite::Keep) => self.encoder.message_of(draft, site, event.caller),
            Some(Rewrite::Drop) => self.encoder.message(&mut draft.message, ""),
            Some(Rewrite::Replace(text)) => self.encoder.message(&mut draft.message, &text),
        }
        let walk = &mut self.encoder.more_fields(&mut draft.state);
        rewrite::through(rules, walk, |out| event.fields.write(out));
    }

    pub(super) fn plain(
        &self,
        ThreadBuffers { draft, keys, .. }: &mut ThreadBuffers,
        event: &Plain<'_>,
    ) {
        draft.state.pairs.may_repeat = true;
        let rules = Rules::covering(&self.additions.rules, event.target, event.rank);
        let message = PlainMessage { encoder: &self.encoder, rules, part: &mut draft.message };
        let walk = &mut self.encoder.more_fields(&mut draft.state);
        rewrite::through(rules, walk, |out| {
            plain::event(event, self.encoder.error_key(), message, keys, out)
        });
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
        let rules = Rules::covering(&self.additions.rules, span.target(), Rank::of(*span.level()));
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
        let (site, caller) = (event.__site(), Location::caller());
        let header = self.encoder.header(site.rank, self.additions.now(), Some(caller.into()));
        pool::with(|ThreadBuffers { draft, loaded, .. }: &mut ThreadBuffers| {
            loaded.forget();
            self.encoder.inherit(draft, self.root.under(Rank::INFO), Rank::INFO);
            self.typed(draft, &Occurrence { site, fields: &FieldsOf(event), caller, owed: None });
            self.encoder.finish(draft, &header, self.additions.name_of(site)).line.to_vec()
        })
    }
}

/// An event's fields, and then the mark of a held line.
pub(super) struct MarkedHeld<'a>(pub(super) &'a dyn Record);

impl Record for MarkedHeld<'_> {
    fn write<'v>(&'v self, out: &mut dyn Fields<'v>) {
        let inherited = out.state().pairs.len();
        self.0.write(out);
        mark_held(out, inherited);
    }
}

/// The state knows the keys of the `inherited` first pairs, but a derive may have prepared this one.
#[inline(always)]
fn mark_held(out: &mut dyn Fields<'_>, inherited: usize) {
    const HELD: FieldDef =
        FieldDef::new(Tag::LAST, "held", b",\"held\":                        ", || Shape::BOOL);
    let pairs = &mut out.state().pairs;
    pairs.may_repeat |= pairs.notes[inherited..].iter().any(|note| note.tag.hash == HELD.tag.hash);
    out.scalar(&HELD, Scalar::Bool(true));
}

#[inline(never)]
fn ask_clock(clock: &Clock) -> SystemTime {
    guarded::run(clock).unwrap_or_else(|_| SystemTime::now())
}

/// Where the message of a plain event goes.
pub(super) struct PlainMessage<'a> {
    encoder: &'a Encoder,
    rules: Option<Rules<'a>>,
    part: &'a mut Message,
}

impl PlainMessage<'_> {
    pub(super) fn none(self) {
        self.encoder.message(self.part, "");
    }

    /// Takes what tracing's macros make of a format string.
    pub(super) fn debug(self, value: &dyn Debug, state: &WriteState) {
        match self.rules {
            None => self.encoder.format_message(self.part, format_args!("{value:?}")),
            Some(_) => self.write(&Captured::Debug(value), state),
        }
    }

    pub(super) fn write(self, value: &dyn DynValue, state: &WriteState) {
        let (value, mut write) =
            (ReadOnce::new(value), |text: &str| self.encoder.message(self.part, text));
        match self.rules.map(|rules| rules.apply("message", &value)) {
            None | Some(Rewrite::Keep) => {
                with_text(&Slot::ITEM, &value, (state.limit, Rank::ALL), write)
            }
            Some(Rewrite::Drop) => write(""),
            Some(Rewrite::Replace(text)) => write(&text),
        }
    }
}
