//! Encodes what an event or a span has of its own.

use super::plain::{self, Plain};
use super::rewrite::{self, ReadOnce, Rewrite, Rule, Rules};
use super::trace_ids::{TraceIds, TraceSource};
use crate::format::{Draft, Encoder, MessageText};
use crate::model::dispatch::{Occurrence, Room};
use crate::model::event::FieldsOf;
use crate::model::fields::{AnyFields, Record};
use crate::model::pairs::{Pairs, Tag};
use crate::model::recording::OwnedSnapshot;
use crate::model::value::adapt::Captured;
use crate::model::walk::{Pen, with_text};
use crate::model::{FieldDef, Fields, Lazy, Rank, Scalar, Site, Slot, guarded, pool};
use crate::scope::{Chain, Inheritance, Root, SpanFields, SpanWriter};
use crate::{LogEvent, Shape};
use std::fmt::Debug;
use std::panic::Location;
use std::time::SystemTime;
use tracing::Metadata;

pub(crate) type Clock = Box<dyn Fn() -> SystemTime + Send + Sync>;

/// What a thread makes its lines and spans in.
pub(super) struct Scratch {
    pub(super) draft: Draft,
    /// What the span being opened adds to the logger's name.
    pub(super) names: Pairs,
    /// The trace of the line being made, which has to be asked for before its span is locked.
    pub(super) ids: Option<TraceIds>,
}

pool::pooled!(Scratch, new: Scratch::warm(), size: Scratch::capacity);

impl Scratch {
    fn warm() -> Self {
        // A thread's first line makes all of its buffers, whichever of them it needs.
        pool::with(|_: &mut Pen| ());
        pool::with(|_: &mut Room| ());
        pool::with(|_: &mut Chain| ());
        Self { draft: Draft::new(), names: Pairs::with_capacity(256, 8), ids: None }
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        self.draft.capacity() + self.names.bytes.capacity()
    }
}

/// Everything that goes into a line, apart from the event and its spans.
pub(crate) struct Composer {
    pub(super) encoder: Encoder,
    root: Root,
    additions: Additions,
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

impl Composer {
    pub(crate) fn new(
        encoder: Encoder,
        name: &str,
        bound: &[(&'static Site, OwnedSnapshot)],
        additions: Additions,
    ) -> Self {
        let mut this = Self { root: Root::new(&encoder, name, &[]), encoder, additions };
        let encode = |(site, context): &(&Site, OwnedSnapshot)| {
            pool::with(|scratch: &mut Scratch| {
                this.span_fields(scratch, &site.metadata, |out| context.get().write(out));
                let mut fields = SpanFields::default();
                fields.set(&scratch.draft.pen.pairs, &scratch.names);
                fields
            })
        };
        this.root = Root::new(&this.encoder, name, &Vec::from_iter(bound.iter().map(encode)));
        this
    }

    #[inline(always)]
    pub(super) fn now(&self) -> SystemTime {
        self.additions.clock.as_ref().map_or_else(SystemTime::now, ask_clock)
    }

    #[inline(always)]
    pub(super) fn inheritance(&self, threshold: Rank) -> Inheritance<'_> {
        let has_span_names = self.additions.has_span_names;
        Inheritance { encoder: &self.encoder, root: &self.root, threshold, has_span_names }
    }

    /// Whether [`Composer::append`] may have something to add to a line that is not held.
    #[inline(always)]
    pub(super) fn appends(&self) -> bool {
        self.additions.has_span_names || self.has_trace_ids()
    }

    #[inline(never)]
    pub(super) fn trace_ids(&self) -> Option<TraceIds> {
        guarded::run(self.additions.trace_ids.as_ref()?).ok()?
    }

    pub(crate) fn has_trace_ids(&self) -> bool {
        self.additions.trace_ids.is_some()
    }

    /// Whether `line`, of an event at `site`, has a placeholder because a rule panics on its `error`.
    pub(crate) fn lost_error(&self, line: &[u8], site: &Site, error: &str) -> bool {
        let placeholder = guarded::Fault::Panicked.placeholder();
        let fails = |rules: Rules<'_>| {
            let mut keys = site.fields.iter().filter(|it| it.is_error).map(|it| it.key);
            keys.any(|key| rules.apply(key, &error) == Rewrite::Replace(placeholder.to_owned()))
        };
        String::from_utf8_lossy(line).contains(placeholder)
            && Rules::covering(&self.additions.rules, site.metadata.target(), site.rank)
                .is_some_and(fails)
    }

    /// Adds the logger's own keys. They go last, so that turning one on moves no other.
    #[inline(never)]
    pub(super) fn append(&self, pen: &mut Pen, spans: &str, ids: Option<TraceIds>, is_held: bool) {
        const HELD: FieldDef =
            FieldDef::new(Tag::LAST, "held", b",\"held\":                        ", || Shape::BOOL);
        pen.pairs.may_repeat |= pen.pairs.notes.iter().any(|it| it.tag.hash == HELD.tag.hash);
        let out = &mut self.encoder.more_fields(pen);
        let mut add = |key, text: &str| out.text(&Slot::named(key).at(Tag::ADDED.into()), text);
        add("span", spans);
        ids.inspect(|ids| ids.write(add));
        if is_held {
            out.scalar(&HELD, Scalar::Bool(true));
        }
    }

    /// What a typed event adds to the logger's name.
    #[inline(always)]
    pub(super) fn name_of(&self, site: &Site) -> &'static str {
        if self.additions.shows_targets { site.metadata.target() } else { "" }
    }

    /// Writes the message and the fields that `threshold` admits.
    #[inline(always)]
    pub(super) fn typed(&self, draft: &mut Draft, event: &Occurrence<'_>, threshold: Rank) {
        if !self.additions.rules.is_empty() {
            return self.typed_under_rules(draft, event, threshold);
        }
        self.encoder.message_of(draft, event.site, event.caller);
        event.fields.write(&mut self.encoder.fields(&mut draft.pen, threshold));
    }

    #[inline(never)]
    fn typed_under_rules(&self, draft: &mut Draft, event: &Occurrence<'_>, threshold: Rank) {
        let site = event.site;
        let rules = Rules::covering(&self.additions.rules, site.metadata.target(), site.rank);
        match rules.map(|rules| rules.apply("message", &site.message)) {
            None | Some(Rewrite::Keep) => self.encoder.message_of(draft, site, event.caller),
            Some(Rewrite::Drop) => self.encoder.message(&mut draft.message, ""),
            Some(Rewrite::Replace(text)) => self.encoder.message(&mut draft.message, &text),
        }
        let walk = &mut self.encoder.fields(&mut draft.pen, threshold);
        rewrite::through(rules, walk, |out| event.fields.write(out));
    }

    pub(super) fn plain(&self, draft: &mut Draft, event: &Plain<'_>, threshold: Rank) {
        let rules = Rules::covering(&self.additions.rules, event.target, event.rank);
        let message = Message { encoder: &self.encoder, rules, part: &mut draft.message };
        let walk = &mut self.encoder.fields(&mut draft.pen, threshold);
        rewrite::through(rules, walk, |out| {
            plain::event(event, self.encoder.error_key(), message, out)
        });
    }

    /// Leaves the fields that `write` adds in `scratch`: in the draft's pen, and in `names`.
    #[inline]
    pub(super) fn span_fields(
        &self,
        scratch: &mut Scratch,
        span: &Metadata<'_>,
        write: impl FnOnce(&mut AnyFields<'_>),
    ) {
        let rules = Rules::covering(&self.additions.rules, span.target(), Rank::of(*span.level()));
        let walk = self.encoder.fields(&mut scratch.draft.pen, Rank::ALL);
        scratch.names.clear();
        rewrite::through(rules, &mut SpanWriter { walk, names: &mut scratch.names }, write);
    }

    /// The line of one of the logger's own events.
    #[track_caller]
    pub(crate) fn line_outside_spans(&self, event: &impl LogEvent) -> Vec<u8> {
        let (site, caller) = (event.__site(), Location::caller());
        let header = self.encoder.header(site.rank, self.now(), Some(caller.into()));
        pool::with(|Scratch { draft, .. }: &mut Scratch| {
            self.typed(
                draft,
                &Occurrence { site, fields: &FieldsOf(event), caller, owed: None },
                Rank::INFO,
            );
            self.encoder.finish(draft, &header, self.root.under(Rank::INFO), self.name_of(site));
            draft.line().to_vec()
        })
    }
}

#[inline(never)]
fn ask_clock(clock: &Clock) -> SystemTime {
    guarded::run(clock).unwrap_or_else(|_| SystemTime::now())
}

/// Where the message of a plain event goes.
pub(super) struct Message<'a> {
    encoder: &'a Encoder,
    rules: Option<Rules<'a>>,
    part: &'a mut MessageText,
}

impl Message<'_> {
    pub(super) fn none(self) {
        self.encoder.message(self.part, "");
    }

    /// Takes what tracing's macros make of a format string.
    pub(super) fn debug(self, value: &dyn Debug, pen: &Pen) {
        match self.rules {
            None => self.encoder.format_message(self.part, format_args!("{value:?}")),
            Some(_) => self.write(&Captured::Debug(value), pen),
        }
    }

    pub(super) fn write(self, value: &dyn Lazy, pen: &Pen) {
        let (value, mut write) =
            (ReadOnce::new(value), |text: &str| self.encoder.message(self.part, text));
        match self.rules.map(|rules| rules.apply("message", &value)) {
            None | Some(Rewrite::Keep) => {
                with_text(&Slot::ITEM, &value, (pen.limit, Rank::ALL), write)
            }
            Some(Rewrite::Drop) => write(""),
            Some(Rewrite::Replace(text)) => write(&text),
        }
    }
}
