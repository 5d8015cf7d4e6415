//! Records what users' code says about a value, before any format sees it.
//!
//! `Display`, `Serialize` and `LogValue` implementations can fail, panic, log or never end. All of
//! that is dealt with here, once. What comes out is a bounded tree of [`Node`]s that a format can
//! walk in any order, with no user code left to run and, once the tape is warm, no allocation.

mod error_chain;
mod fields;
#[cfg(feature = "serde")]
mod json_text;
mod node;
#[cfg(feature = "serde")]
mod serializer;
mod text;
mod token;
#[cfg(feature = "controller")]
mod whole;

pub(crate) use node::{Fields, Items, Node, Recorded};
pub(crate) use token::{Container, Span, Token};

use crate::model::rank::Rank;
use crate::model::site::FieldDef;
use crate::model::value::Value;
use crate::model::{guarded, with_fields};
use crate::text::json;
use crate::{KRef, ValueWriter};
use std::sync::Arc;

/// How much of a value is recorded where no logger sets a limit.
pub(crate) const DEFAULT_LIMIT: usize = 1 << 20;

/// How deep lists and objects may nest.
const MAX_DEPTH: u16 = 32;
/// How many values may delegate to another in a row, which recurses without nesting.
const MAX_HOPS: u16 = 256;
const TOO_DEEP: &str = "[nested too deeply]";

/// A place on the tape to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    tokens: usize,
    text: usize,
    depth: u16,
    hops: u16,
}

#[derive(Clone, Debug)]
pub(crate) struct Tape {
    tokens: Vec<Token>,
    text: String,
    /// The bytes that each top-level field may take.
    limit: usize,
    /// The [`Tape::cost`] at which the field being recorded is full.
    full_at: usize,
    depth: u16,
    max_depth: u16,
    hops: u16,
    /// Whether a placeholder ever stood in for a value.
    has_failed: bool,
    /// The most verbose field that is wanted.
    detail: Rank,
    /// Whether another `limit` or `detail` could have given another recording.
    partial: bool,
    /// Fields that the recorded error carried.
    attached: Vec<Arc<with_fields::Attached>>,
}

crate::model::pool::pooled!(Tape, new: Tape::warm(), size: Tape::capacity);

impl Tape {
    pub(crate) fn new(limit: usize, detail: Rank) -> Self {
        Self {
            tokens: Vec::new(),
            text: String::new(),
            limit,
            full_at: 0,
            depth: 0,
            max_depth: MAX_DEPTH,
            hops: 0,
            has_failed: false,
            detail,
            partial: false,
            attached: Vec::new(),
        }
    }

    /// A tape with room for any ordinary event.
    pub(crate) fn warm() -> Self {
        // Few values need this buffer, and the first of them may come long after the first event.
        crate::model::pool::with(|_: &mut crate::text::Buf| {});
        Self {
            tokens: Vec::with_capacity(256),
            text: String::with_capacity(4096),
            attached: Vec::with_capacity(8),
            ..Self::new(DEFAULT_LIMIT, Rank::ALL)
        }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.text.capacity() + self.tokens.capacity() * size_of::<Token>()
    }

    #[inline]
    pub(crate) fn reset(&mut self, limit: usize, detail: Rank) {
        self.tokens.clear();
        self.text.clear();
        self.attached.clear();
        (self.limit, self.detail, self.partial) = (limit, detail, false);
    }

    pub(crate) fn detail(&self) -> Rank {
        self.detail
    }

    pub(crate) fn is_partial(&self) -> bool {
        self.partial
    }

    /// Adds the fields of a derived struct to the open object.
    pub(crate) fn struct_fields(&mut self, defs: &[FieldDef], values: &[Value<'_>]) {
        for (def, value) in defs.iter().zip(values) {
            self.partial |= def.rank != Rank::OFF;
            if def.rank <= self.detail {
                self.field(def.key, def.keep_empty, def.max_items, |out| value.write(out));
            }
        }
    }

    /// Adds a field to the open object, unless it turns out empty.
    pub(crate) fn field(
        &mut self,
        key: &str,
        keep_empty: bool,
        max_items: usize,
        write: impl FnOnce(ValueWriter<'_>),
    ) {
        if self.is_full() {
            return;
        }
        let before = self.mark();
        self.key(key);
        let mark = self.mark();
        if let Err(fault) = guarded::catching(|| self.fill(max_items, true, write)) {
            self.replace(mark, format_args!("{}", fault.placeholder()));
        }
        if !self.is_full() && self.node(mark.tokens).is_left_out(keep_empty) {
            self.rewind(before);
        }
    }

    /// Has `write` add exactly one value: `Null`, if it adds none.
    #[inline]
    pub(crate) fn fill(
        &mut self,
        max_items: usize,
        is_field: bool,
        write: impl FnOnce(ValueWriter<'_>),
    ) {
        let start = self.tokens.len();
        write(ValueWriter::new(self, max_items, is_field));
        if self.tokens.len() == start {
            self.tokens.push(Token::Null);
        }
    }

    /// A lower bound on the bytes that any format needs for what is recorded, so that a value cut
    /// short here always makes a line that is over its limit, and is marked as cut there.
    fn cost(&self) -> usize {
        self.text.len() + self.tokens.len()
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.cost() > self.full_at
    }

    #[inline]
    pub(crate) fn push(&mut self, token: Token) {
        self.tokens.push(token);
    }

    /// Replaces the key of the field that was just started.
    pub(crate) fn rekey(&mut self, key: &str) {
        self.tokens.pop();
        self.key(key);
        if self.depth == 0 {
            // A key that left no room would make its value look empty, and vanish unmarked.
            self.full_at = self.cost().saturating_add(self.limit);
        }
    }

    /// Turns the value recorded since `mark` into a key.
    pub(crate) fn value_to_key(&mut self, mark: Mark) {
        if let Some(Token::Text(span)) = self.tokens.get(mark.tokens).copied() {
            self.tokens[mark.tokens] = Token::Key(span);
            return;
        }
        crate::model::pool::with(|out: &mut crate::text::Buf| {
            out.clear();
            json::unquoted(out, self.node(mark.tokens));
            self.rewind(mark);
            self.key(out.as_str());
        });
    }

    pub(crate) fn reference(&mut self, reference: KRef<'_>) {
        let namespace = self.append(reference.namespace().unwrap_or_default());
        let name = self.append(reference.name());
        self.push(Token::Ref(namespace, name.end));
    }

    /// Opens a list or an object, or leaves a marker in its place if that is too deep.
    #[inline]
    pub(crate) fn open(&mut self, container: Container) -> Option<Mark> {
        if self.depth >= self.max_depth {
            self.has_failed = true;
            self.text(TOO_DEEP);
            return None;
        }
        let mark = self.mark();
        self.depth += 1;
        self.push(Token::Open(container, mark.tokens + 1));
        Some(mark)
    }

    #[inline]
    pub(crate) fn close(&mut self, opened: Mark) {
        let len = self.tokens.len();
        if let Token::Open(_, end) = &mut self.tokens[opened.tokens] {
            *end = len;
        }
        self.depth = opened.depth;
    }

    /// Runs `write` on behalf of a value that stands for another.
    #[inline]
    pub(crate) fn hop<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> Option<R> {
        if self.hops >= MAX_HOPS {
            self.has_failed = true;
            self.text(TOO_DEEP);
            return None;
        }
        self.hops += 1;
        let result = write(self);
        self.hops -= 1;
        Some(result)
    }

    /// Ends a list that had more items than its field shows.
    pub(crate) fn others(&mut self, count: usize) {
        if count > 0 {
            self.formatted(format_args!("and {count} other(s)"));
        }
    }

    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark {
            tokens: self.tokens.len(),
            text: self.text.len(),
            depth: self.depth,
            hops: self.hops,
        }
    }

    fn rewind(&mut self, mark: Mark) {
        self.tokens.truncate(mark.tokens);
        self.text.truncate(mark.text);
        (self.depth, self.hops) = (mark.depth, mark.hops);
    }
}
