//! Makes a line of a header, a context and an event's own fields.
//!
//! There is one way through. A walk writes each of the event's pairs once, behind the context in a
//! [`Draft`]. [`Encoder::finish`] then adds the header, and repairs what needs it: a repeated key,
//! or a line that is too long.

use super::draft::{Draft, Inherited, Name};
use super::line::{Caller, Head, Header, Layout, Line, Message, MessageSource};
use super::repeats::KeyRules;
use crate::event::Site;
use crate::event::dispatch::Occurrence;
use crate::event::site::Origin;
use crate::text::Block;
use crate::text::escape::clip;
use crate::value::Rank;
use crate::value::fields::Record;
use crate::value::pairs::Pairs;
use crate::value::walk::{Bounded, Walk, WriteState};
use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;
use std::{fmt, ptr};

/// A format and the settings that shape its lines.
pub(crate) struct Encoder {
    /// Tells it from all others in the process.
    id: u64,
    pub(super) layout: Box<dyn Layout>,
    rules: KeyRules,
    error_key: String,
    pub(super) limit: usize,
    caller: bool,
}

pub(crate) struct Finished<'a> {
    pub(crate) line: &'a [u8],
    /// Whether something was left out to make it fit.
    pub(crate) is_cut: bool,
}

impl Encoder {
    pub(super) fn new(
        layout: Box<dyn Layout>,
        rules: KeyRules,
        error_key: &str,
        limit: usize,
        caller: bool,
    ) -> Self {
        static ENCODERS: AtomicU64 = AtomicU64::new(0);
        let id = ENCODERS.fetch_add(1, Relaxed);
        Self { id, rules, error_key: error_key.into(), layout, limit, caller }
    }

    pub(crate) fn error_key(&self) -> &str {
        &self.error_key
    }

    #[inline(always)]
    pub(crate) fn header<'a>(
        &self,
        rank: Rank,
        time: SystemTime,
        caller: Option<Caller<'a>>,
    ) -> Header<'a> {
        Header { rank, time, caller: caller.filter(|_| self.caller) }
    }

    /// Starts the fields of a span, of which `threshold` is the most verbose.
    #[inline(always)]
    pub(crate) fn fields<'a>(&'a self, state: &'a mut WriteState, threshold: Rank) -> Walk<'a> {
        state.start(self.limit, threshold);
        self.more_fields(state)
    }

    /// Goes on with the fields in `state`.
    #[inline(always)]
    pub(crate) fn more_fields<'a>(&'a self, state: &'a mut WriteState) -> Walk<'a> {
        Walk { state, syntax: &*self.layout }
    }

    /// Gives the lines of `draft` a context, and the most verbose field that they get.
    #[inline]
    pub(crate) fn inherit(&self, draft: &mut Draft, context: &Inherited, threshold: Rank) {
        draft.state.start(self.limit, threshold);
        draft.inherit(context);
    }

    #[inline(always)]
    pub(crate) fn record(&self, draft: &mut Draft, record: &dyn Record) {
        self.layout.put_record(record, &mut draft.state);
    }

    /// Takes a typed event's own message.
    #[inline(always)]
    pub(crate) fn message_of(
        &self,
        draft: &mut Draft,
        site: &'static Site,
        caller: &'static Location<'static>,
    ) {
        let origin = site.origin.get().unwrap_or_else(|| self.first_origin(draft, site, caller));
        draft.message.source = match &origin.bytes {
            Some(bytes) if origin.encoder == self.id && ptr::eq(origin.caller, caller) => {
                MessageSource::Known(site, bytes)
            }
            _ => MessageSource::Constant(site),
        };
    }

    #[cold]
    fn first_origin(
        &self,
        draft: &mut Draft,
        site: &'static Site,
        caller: &'static Location<'static>,
    ) -> &'static Origin {
        let spare = &mut draft.line.room.message;
        draft.message.source = MessageSource::Constant(site);
        spare.clear();
        self.layout.origin(spare, self.caller.then(|| caller.into()), &draft.message);
        site.origin.get_or_init(|| Origin {
            encoder: self.id,
            caller,
            bytes: Block::new(spare.as_bytes()),
        })
    }

    /// Takes any other message.
    #[inline]
    pub(crate) fn message(&self, message: &mut Message, text: &str) {
        message.source = MessageSource::Made;
        clip(text, self.limit).clone_into(&mut message.made);
    }

    #[inline]
    pub(crate) fn format_message(&self, message: &mut Message, text: fmt::Arguments<'_>) {
        message.source = MessageSource::Made;
        Bounded { text: &mut message.made, limit: self.limit }.set(text);
    }

    /// A context with nothing in it.
    pub(crate) fn context(&self) -> Inherited {
        Inherited { keys: self.rules.reserved_set, ..Inherited::new(false) }
    }

    /// Adds those of `inner` that `threshold` admits. They hide earlier pairs with their keys.
    #[inline]
    pub(crate) fn extend(&self, context: &mut Inherited, inner: &Pairs, threshold: Option<Rank>) {
        let first = context.pairs.len();
        match threshold {
            None => context.pairs.append(inner),
            Some(threshold) => {
                let shown = inner.iter().filter(|pair| pair.tag.is_shown_under(threshold));
                shown.for_each(|pair| context.pairs.push(pair));
                context.pairs.is_incomplete |= inner.is_incomplete;
            }
        }
        if let Some(clash) = self.rules.clash(&context.pairs, &mut context.keys, first) {
            self.rules.settle(&mut context.pairs, &mut context.keys, clash, first);
        }
    }

    /// Adds a part to the logger's dotted name.
    pub(crate) fn extend_name(&self, context: &mut Inherited, part: &str) {
        self.join_name(&mut context.name, part);
    }

    fn join_name(&self, Name { text, encoded }: &mut Name, part: &str) {
        if !part.is_empty() && text.len() <= self.limit {
            text.extend((!text.is_empty()).then_some('.'));
            text.push_str(clip(part, self.limit));
            self.layout.name(encoded, clip(text, self.limit));
        }
    }

    /// [`Encoder::message_of`], [`Encoder::record`] and [`Encoder::finish`] in one.
    #[inline(always)]
    pub(crate) fn typed_line<'a>(
        &self,
        draft: &'a mut Draft,
        event: &Occurrence<'_>,
        time: &SystemTime,
    ) -> Finished<'a> {
        self.message_of(draft, event.site, event.caller);
        match self.layout.write_and_enclose(draft, event, time, self.limit) {
            Some(place) => Finished { line: place.line(&mut draft.state.pairs), is_cut: false },
            None => self.finish(
                draft,
                &self.header(event.site.rank, *time, Some(event.caller.into())),
                "",
            ),
        }
    }

    /// Makes the line of the message and the fields in `draft`. `target` ends the logger's name,
    /// unless it is empty.
    #[inline(never)]
    pub(crate) fn finish<'a>(
        &self,
        draft: &'a mut Draft,
        header: &Header<'_>,
        target: &str,
    ) -> Finished<'a> {
        let Draft { state, message, context, name, name_and_target, repaired, line: out } = draft;
        let name = if target.is_empty() {
            name
        } else {
            name_and_target.copy_from(name);
            self.join_name(name_and_target, target);
            name_and_target
        };
        let head = Head { header, name: &name.encoded, message };
        let (pairs, inherited) = match state.pairs.may_repeat {
            true => self.settle(state, context.pairs, repaired),
            false => (&mut state.pairs, context.pairs),
        };
        if !pairs.is_incomplete
            && let Some(place) =
                self.layout.enclose((pairs, inherited), &mut out.room, &head, self.limit)
        {
            return Finished { line: place.line(pairs), is_cut: false };
        }
        let line = Line { head, pairs, inherited };
        out.bytes.clear();
        self.layout.line(out, &line);
        let is_cut = out.bytes.len() > self.limit || pairs.is_incomplete;
        if is_cut {
            self.fit(out, &line);
        }
        Finished { line: out.bytes.as_bytes(), is_cut }
    }

    /// The state's pairs with each key once, and how many of them are `inherited` then. A repair is
    /// made in `copy`, since the next line needs the context as it was.
    #[inline(always)]
    fn settle<'a>(
        &self,
        state: &'a mut WriteState,
        inherited: usize,
        copy: &'a mut Pairs,
    ) -> (&'a mut Pairs, usize) {
        let seen = &mut { state.taken };
        let Some(clash) = self.rules.clash(&state.pairs, seen, inherited) else {
            return (&mut state.pairs, inherited);
        };
        let inherited = self.rules.settle_copy(copy, &state.pairs, seen, clash, inherited);
        (copy, inherited)
    }
}
