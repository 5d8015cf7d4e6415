//! Makes a line of a header, a context and an event's own fields.
//!
//! There is one way through. A walk writes each of the event's pairs once, into a [`Draft`].
//! [`Encoder::finish`] then copies them in behind the context, and repairs what needs it: a
//! repeated key, or a line that is too long.

use super::line::{Header, HeaderPart, Layout, Line, LineBuf, Run};
use super::repeats::{KeyRules, KeySet};
use crate::model::Rank;
use crate::model::pairs::Pairs;
use crate::model::walk::{Pen, Walk};
use crate::text::Buf;
use crate::text::escape::clip;
use crate::text::time::Calendar;

/// A format and the settings that shape its lines.
pub(crate) struct Encoder {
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
        self.name.clone_from(&other.name);
        other.encoded_name.write(self.encoded_name.start());
        self.encoded_name.value = other.encoded_name.value;
    }
}

/// The buffers in which a line is made. They have room for any ordinary line from the start, so
/// that only a thread's first event allocates.
pub(crate) struct Draft {
    pub(crate) pen: Pen,
    pub(crate) message: HeaderPart,
    /// The logger's name, where a target extends the context's.
    name: HeaderPart,
    /// The context's pairs and the event's together, if they need a repair.
    repaired: Pairs,
    pub(super) line: LineBuf,
}

impl Draft {
    pub(crate) fn new() -> Self {
        let (bytes, order) = (Buf::with_capacity(8192), Vec::with_capacity(128));
        Self {
            pen: Pen::warm(),
            message: HeaderPart::with_capacity(4096),
            name: HeaderPart::with_capacity(512),
            repaired: Pairs::with_capacity(8192, 128),
            line: LineBuf { bytes, calendar: Calendar::default(), order },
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
        let keys = layout.keys();
        Self { rules: KeyRules::new(&keys), error_key: keys.error, layout, limit, caller }
    }

    pub(crate) fn error_key(&self) -> &str {
        &self.error_key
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

    #[inline(always)]
    pub(crate) fn message(&self, message: &mut HeaderPart, text: &str) {
        self.layout.message(message, clip(text, self.limit));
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
        let (context, own) = match self.rules.clash(&context.pairs, context.keys, &pen.pairs) {
            false => (Run::all(&context.pairs), Run::all(&pen.pairs)),
            true => self.repair(context, &pen.pairs, repaired),
        };
        let header = &Header { caller: header.caller.filter(|_| self.caller), ..*header };
        let line = Line { header, name, message, context, own };
        out.bytes.clear();
        self.layout.line(out, &line);
        let is_cut = out.bytes.len() > self.limit || is_incomplete;
        if is_cut {
            self.fit(out, &line);
        }
        is_cut
    }

    #[inline(never)]
    fn repair<'a>(
        &self,
        context: &Inherited,
        own: &Pairs,
        both: &'a mut Pairs,
    ) -> (Run<'a>, Run<'a>) {
        both.copy_from(&context.pairs);
        both.append(own);
        let inherited = self.rules.settle(both, &mut { context.keys }, context.pairs.len());
        Run::split(both, inherited)
    }
}
