//! Encodes what an event or a span has of its own.

use super::plain::{self, Plain};
use super::rewrite::{self, ReadOnce, Rewrite, Rule, Rules};
use crate::LogEvent;
use crate::format::{Draft, Encoder, Header, HeaderPart};
use crate::model::dispatch::{Occurrence, Room};
use crate::model::event::FieldsOf;
use crate::model::fields::{AnyFields, Record};
use crate::model::pairs::Pairs;
use crate::model::recording::OwnedSnapshot;
use crate::model::walk::{Pen, with_text};
use crate::model::{Lazy, Rank, Site, Slot, guarded, pool};
use crate::scope::{Chain, Inheritance, Root, SpanFields, SpanWriter};
use std::panic::Location;
use std::time::SystemTime;
use tracing::Metadata;

pub(crate) type Clock = Box<dyn Fn() -> SystemTime + Send + Sync>;

/// What a thread makes its lines and spans in.
pub(super) struct Scratch {
    pub(super) draft: Draft,
    pub(super) chain: Chain,
    /// What the span being opened adds to the logger's name.
    pub(super) names: Pairs,
}

pool::pooled!(Scratch, new: Scratch::warm(), size: Scratch::capacity);

impl Scratch {
    fn warm() -> Self {
        // A thread's first line makes all of its buffers, whichever of them it needs.
        pool::with(|_: &mut Pen| ());
        pool::with(|_: &mut Room| ());
        Self {
            draft: Draft::new(),
            chain: Vec::with_capacity(64),
            names: Pairs::with_capacity(256, 8),
        }
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        self.draft.capacity() + self.chain.capacity() * 8 + self.names.bytes.capacity()
    }
}

/// Everything that goes into a line, apart from the event and its spans.
pub(crate) struct Composer {
    pub(super) encoder: Encoder,
    root: Root,
    clock: Option<Clock>,
    rules: Vec<Rule>,
}

impl Composer {
    pub(crate) fn new(
        encoder: Encoder,
        clock: Option<Clock>,
        name: &str,
        bound: &[(&'static Site, OwnedSnapshot)],
        rules: Vec<Rule>,
    ) -> Self {
        let mut this = Self { root: Root::new(&encoder, name, &[]), encoder, clock, rules };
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
        let custom = self.clock.as_ref().and_then(|clock| guarded::run(clock).ok());
        custom.unwrap_or_else(SystemTime::now)
    }

    #[inline(always)]
    pub(super) fn inheritance(&self, threshold: Rank) -> Inheritance<'_> {
        Inheritance { encoder: &self.encoder, root: &self.root, threshold }
    }

    /// Writes the message and the fields that `threshold` admits.
    #[inline(always)]
    pub(super) fn typed(&self, draft: &mut Draft, event: &Occurrence<'_>, threshold: Rank) {
        let site = event.site;
        let rules = Rules::covering(&self.rules, site.metadata.target(), site.rank);
        match rules.map(|rules| rules.apply("message", &site.message)) {
            None | Some(Rewrite::Keep) => self.encoder.message(&mut draft.message, site.message),
            Some(Rewrite::Drop) => self.encoder.message(&mut draft.message, ""),
            Some(Rewrite::Replace(text)) => self.encoder.message(&mut draft.message, &text),
        }
        let walk = &mut self.encoder.fields(&mut draft.pen, threshold);
        rewrite::through(rules, walk, |out| event.fields.write(out));
    }

    pub(super) fn plain(&self, draft: &mut Draft, event: &Plain<'_>) {
        let rules = Rules::covering(&self.rules, event.target, event.rank);
        let message = Message { encoder: &self.encoder, rules, part: &mut draft.message };
        let walk = &mut self.encoder.fields(&mut draft.pen, Rank::ALL);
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
        let rules = Rules::covering(&self.rules, span.target(), Rank::of(*span.level()));
        let walk = self.encoder.fields(&mut scratch.draft.pen, Rank::ALL);
        scratch.names.clear();
        rewrite::through(rules, &mut SpanWriter { walk, names: &mut scratch.names }, write);
    }

    /// The line of one of the logger's own events.
    #[track_caller]
    pub(crate) fn line_outside_spans(&self, event: &impl LogEvent) -> Vec<u8> {
        let (site, caller) = (event.__site(), Location::caller());
        let header = Header { rank: site.rank, time: self.now(), caller: Some(caller.into()) };
        pool::with(|Scratch { draft, .. }: &mut Scratch| {
            self.typed(
                draft,
                &Occurrence { site, fields: &FieldsOf(event), caller, owed: None },
                Rank::INFO,
            );
            self.encoder.finish(draft, &header, self.root.under(Rank::INFO), "");
            draft.line().to_vec()
        })
    }
}

/// Where the message of a plain event goes.
pub(super) struct Message<'a> {
    encoder: &'a Encoder,
    rules: Option<Rules<'a>>,
    part: &'a mut HeaderPart,
}

impl Message<'_> {
    pub(super) fn none(self) {
        self.encoder.message(self.part, "");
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
