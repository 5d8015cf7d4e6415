//! Makes a line of a header, a context and an event's own fields.
//!
//! There is one way through. A walk writes each of the event's pairs once, into a [`Draft`].
//! [`Encoder::finish`] then copies them in behind the context, and repairs what needs it: a
//! repeated key, or a line that is too long.

use super::line::{Caller, Header, HeaderPart, Layout, Line, LineBuf, Message};
use super::repeats::{KeyRules, KeySet};
use crate::model::pairs::Pairs;
use crate::model::site::Origin;
use crate::model::walk::{Bounded, Pen, Walk};
use crate::model::{Rank, Site};
use crate::text::escape::clip;
use crate::text::time::Calendar;
use crate::text::{Block, Buf};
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

/// What a line inherits: the logger's name, and fields from outer to inner, each key once.
pub(crate) struct Inherited {
    pairs: Pairs,
    /// The keys of `pairs` and of the header.
    keys: KeySet,
    name: String,
    encoded_name: HeaderPart,
}

impl Inherited {
    /// With room for any ordinary context, or else with none.
    pub(crate) fn new(is_warm: bool) -> Self {
        let room = usize::from(is_warm);
        Self {
            pairs: Pairs::with_capacity(1024 * room, 24 * room),
            keys: KeySet::EMPTY,
            name: String::with_capacity(64 * room),
            encoded_name: HeaderPart::with_capacity(96 * room),
        }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.pairs.capacity() + self.name.capacity() + self.encoded_name.capacity()
    }

    #[inline]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.pairs.copy_from(&other.pairs);
        self.keys = other.keys;
        self.name.clear();
        self.name.push_str(&other.name);
        other.encoded_name.write(self.encoded_name.start());
        self.encoded_name.value = other.encoded_name.value;
    }
}

/// The buffers in which a line is made. They have room for any ordinary line from the start, so
/// that only a thread's first event allocates.
pub(crate) struct Draft {
    pub(crate) pen: Pen,
    pub(crate) message: MessageText,
    /// The logger's name, where a target extends the context's.
    name: HeaderPart,
    /// The context's pairs and the event's together, if they need a repair.
    repaired: Pairs,
    pub(super) line: LineBuf,
}

/// The message of the line being made.
pub(crate) struct MessageText {
    constant: Option<&'static str>,
    /// The constant with its caller, if its site has them encoded.
    origin: Option<&'static Block<128>>,
    /// Where it is copied otherwise.
    made: String,
}

impl MessageText {
    fn made(&mut self) -> &mut String {
        (self.constant, self.origin) = (None, None);
        &mut self.made
    }
}

impl Draft {
    pub(crate) fn new() -> Self {
        let (bytes, order) = (Buf::with_capacity(8192), Vec::with_capacity(128));
        Self {
            pen: Pen::warm(),
            message: MessageText {
                constant: None,
                origin: None,
                made: String::with_capacity(4096),
            },
            name: HeaderPart::with_capacity(512),
            repaired: Pairs::with_capacity(8192, 128),
            line: LineBuf {
                bytes,
                calendar: Calendar::default(),
                order,
                spare: Buf::with_capacity(4096),
            },
        }
    }

    /// The message and the name are part of the line, so they grow no larger than it does.
    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.pen.capacity() + self.repaired.bytes.capacity() + self.line.bytes.capacity()
    }

    /// The line that [`Encoder::finish`] made.
    #[inline]
    pub(crate) fn line(&self) -> &[u8] {
        self.line.bytes.as_bytes()
    }
}

impl Encoder {
    pub(super) fn new(layout: Box<dyn Layout>, limit: usize, caller: bool) -> Self {
        static ENCODERS: AtomicU64 = AtomicU64::new(0);
        let (id, keys) = (ENCODERS.fetch_add(1, Relaxed), layout.keys());
        Self { id, rules: KeyRules::new(&keys), error_key: keys.error, layout, limit, caller }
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

    /// Starts the fields of an event or a span, of which `threshold` is the most verbose.
    #[inline(always)]
    pub(crate) fn fields<'a>(&'a self, pen: &'a mut Pen, threshold: Rank) -> Walk<'a> {
        pen.start(self.limit, threshold);
        Walk { pen, syntax: &*self.layout }
    }

    /// Goes on with the fields in `pen`.
    pub(crate) fn more_fields<'a>(&'a self, pen: &'a mut Pen) -> Walk<'a> {
        Walk { pen, syntax: &*self.layout }
    }

    /// Takes a typed event's own message.
    #[inline(always)]
    pub(crate) fn message_of(
        &self,
        draft: &mut Draft,
        site: &'static Site,
        caller: &'static Location<'static>,
    ) {
        let origin = site.origin.get_or_init(|| self.origin(site, caller, &mut draft.line.spare));
        let is_ours = origin.encoder == self.id && ptr::eq(origin.caller, caller);
        draft.message.origin = origin.bytes.as_ref().filter(|_| is_ours);
        draft.message.constant = Some(site.message);
    }

    #[cold]
    fn origin(&self, site: &Site, caller: &'static Location<'static>, spare: &mut Buf) -> Origin {
        spare.clear();
        self.layout.origin(spare, self.caller.then(|| caller.into()), Message::Text(site.message));
        Origin { encoder: self.id, caller, bytes: Block::new(spare.as_bytes()) }
    }

    /// Takes any other message.
    #[inline]
    pub(crate) fn message(&self, message: &mut MessageText, text: &str) {
        clip(text, self.limit).clone_into(message.made());
    }

    #[inline]
    pub(crate) fn format_message(&self, message: &mut MessageText, text: fmt::Arguments<'_>) {
        Bounded { text: message.made(), limit: self.limit }.set(text);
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
        self.rules.settle(&mut context.pairs, &mut context.keys, first);
    }

    /// Adds a part to the logger's dotted name.
    pub(crate) fn extend_name(&self, context: &mut Inherited, part: &str) {
        self.join_name(&mut context.name, part, &mut context.encoded_name);
    }

    fn join_name(&self, name: &mut String, part: &str, encoded: &mut HeaderPart) -> bool {
        let grows = !part.is_empty() && name.len() <= self.limit;
        if grows {
            if !name.is_empty() {
                name.push('.');
            }
            name.push_str(clip(part, self.limit));
            self.layout.name(encoded, clip(name, self.limit));
        }
        grows
    }

    /// Makes the line of the message and the fields in `draft`, and says whether it had to be cut.
    /// `target` ends the logger's name, unless it is empty.
    #[inline(always)]
    pub(crate) fn finish(
        &self,
        draft: &mut Draft,
        header: &Header<'_>,
        context: &Inherited,
        target: &str,
    ) -> bool {
        let Draft { pen, message, name, repaired, line: out } = draft;
        let has_target = !target.is_empty() && {
            pen.text.clone_from(&context.name);
            self.join_name(&mut pen.text, target, name)
        };
        let name = if has_target { name } else { &context.encoded_name };
        let is_incomplete = context.pairs.is_incomplete || pen.pairs.is_incomplete;
        let context = match self.rules.clash(&context.pairs, &context.keys, &pen.pairs) {
            false => &context.pairs,
            true => self.repair(context, &mut pen.pairs, repaired),
        };
        let (origin, message) =
            (message.origin, Message::Text(message.constant.unwrap_or(&message.made)));
        let line = Line { header, name, message, origin, context, own: &pen.pairs };
        out.bytes.clear();
        self.layout.line(out, &line);
        let is_cut = out.bytes.len() > self.limit || is_incomplete;
        if is_cut {
            self.fit(out, &line);
        }
        is_cut
    }

    /// Settles the keys of `own` against the context's, and gives what is left of the context.
    #[inline(never)]
    fn repair<'a>(&self, context: &Inherited, own: &mut Pairs, both: &'a mut Pairs) -> &'a Pairs {
        both.copy_from(&context.pairs);
        both.append(own);
        let inherited = self.rules.settle(both, &mut { context.keys }, context.pairs.len());
        both.split_off(inherited, own);
        both
    }
}
