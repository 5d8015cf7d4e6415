//! The state of a walk: what it has written, and how much more it may.

use crate::text::escape::clip;
use crate::text::{Block, Buf};
use crate::value::pairs::{KeySet, Pairs};
use crate::value::secrets::{self, Secrecy, Word};
use crate::value::{Rank, pool};
use std::fmt::{self, Write};
use std::mem;

/// The longest line, unless a logger says otherwise.
pub(crate) const DEFAULT_LIMIT: usize = 1 << 20;
/// How much of a value is read where no line's limit applies, so that an endless one ends.
pub(crate) const LARGEST_READ: usize = 64 << 20;
pub(crate) const FORMATTING_FAILED: &str = "[error: formatting failed]";

/// How deep lists and objects may nest.
const MAX_DEPTH: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Container {
    List,
    /// A list of `{path, old, new}` objects, which the terminal format draws as a diff.
    Changes,
    Object,
    /// Only in a recording: one value of a Secret, which is hidden when that is walked again.
    Secret,
    /// The same for the value of a `redact` field, which no setting shows.
    Redacted,
}

/// The list or object that is being written, or at depth 0 the line itself.
///
/// A wide read of what was just written in narrow pieces stalls the processor. So it has no
/// padding, and `len`, which changes last, is copied alone.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct OpenContainer {
    /// Where its own bytes start, after its key.
    pub(crate) start: usize,
    /// How many pairs were noted when it opened.
    pub(crate) notes: usize,
    /// How long [`WriteState::path`] was when it opened.
    pub(crate) path: usize,
    pub(crate) container: Container,
    pub(crate) depth: u32,
    /// How many values are in it so far. The line's own pairs are not counted.
    pub(crate) len: usize,
}

impl OpenContainer {
    const LINE: Self =
        Self { container: Container::Object, depth: 0, len: 0, start: 0, notes: 0, path: 0 };
}

/// A point to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    bytes: usize,
    notes: usize,
    path: usize,
    full_at: usize,
    hops: usize,
    innermost: OpenContainer,
}

pub(crate) struct WriteState {
    pub(crate) pairs: Pairs,
    /// The keys that the line has before this walk adds any.
    pub(crate) taken: KeySet,
    pub(crate) innermost: OpenContainer,
    /// The bytes that each top-level field may take.
    pub(crate) limit: usize,
    /// The most verbose field that is wanted.
    pub(crate) threshold: Rank,
    pub(crate) hides_secrets: bool,
    /// The key under which the line's format writes an error.
    pub(crate) error_key: Block<48>,
    /// The line's message, if it was written as a value is.
    pub(crate) message: Buf,
    pub(crate) has_message: bool,
    /// What the latest string from serde said about Secrets.
    pub(super) last_word: Word,
    /// Set when the object being serialized turns out more secret than it was taken for.
    pub(super) revealed: Option<Secrecy>,
    pub(crate) max_depth: u32,
    /// The length of `pairs` beyond which the open field is too long for any line.
    pub(crate) full_at: usize,
    /// How many values in a row have delegated to another, which recurses without nesting.
    pub(super) hops: usize,
    /// Whether the limit has kept something from being read.
    pub(crate) is_cut: bool,
    /// The same, since a list or an object was last opened.
    pub(super) is_inner_cut: bool,
    /// Whether a placeholder has stood in for a value.
    pub(crate) has_failed: bool,
    /// How many items `max` left out of the last list that counts them apart.
    pub(crate) others: usize,
    /// For a syntax that writes the way to a value: what leads to the open one.
    pub(crate) path: Buf,
    /// Spare room for whoever is writing.
    pub(crate) text: String,
    pub(crate) order: Vec<(u64, usize)>,
}

pool::pooled!(WriteState, new: WriteState::warm(), size: WriteState::capacity);

impl WriteState {
    pub(crate) fn new(limit: usize, threshold: Rank) -> Self {
        Self {
            pairs: Pairs::default(),
            taken: KeySet::EMPTY,
            innermost: OpenContainer::LINE,
            limit,
            threshold,
            hides_secrets: true,
            error_key: Block::EMPTY,
            message: Buf::default(),
            has_message: false,
            last_word: Word::Other,
            revealed: None,
            max_depth: MAX_DEPTH,
            full_at: usize::MAX,
            hops: 0,
            is_cut: false,
            is_inner_cut: false,
            has_failed: false,
            others: 0,
            path: Buf::default(),
            text: String::new(),
            order: Vec::new(),
        }
    }

    /// One with room for any ordinary event.
    pub(crate) fn warm() -> Self {
        Self {
            pairs: Pairs::with_capacity(8192, 128),
            message: Buf::with_capacity(4096),
            path: Buf::with_capacity(512),
            text: String::with_capacity(4096),
            order: Vec::with_capacity(128),
            ..Self::new(DEFAULT_LIMIT, Rank::ALL)
        }
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        // The notes and the path grow only with what is written.
        self.pairs.bytes.capacity() + self.text.capacity() + self.message.capacity()
    }

    /// Starts a new record.
    #[inline]
    pub(crate) fn start(&mut self, limit: usize, threshold: Rank) {
        self.pairs.clear();
        (self.limit, self.threshold, self.innermost.depth, self.full_at) =
            (limit, threshold, 0, usize::MAX);
        (self.hides_secrets, self.has_message) = (true, false);
    }

    #[inline]
    pub(crate) fn out(&mut self) -> &mut Buf {
        &mut self.pairs.bytes
    }

    /// The rule of a field's own `level`.
    #[inline]
    pub(crate) fn wants(&self, level: Rank) -> bool {
        level <= self.threshold
    }

    /// Whether the open list or object is to get no more, because no line could hold it.
    #[inline]
    pub(crate) fn is_full(&mut self) -> bool {
        let is_full = self.pairs.bytes.len() > self.full_at;
        if is_full {
            (self.is_cut, self.is_inner_cut) = (true, true);
        }
        is_full
    }

    #[inline(always)]
    pub(super) fn mark(&self) -> Mark {
        let (bytes, notes, hops) = (self.pairs.bytes.len(), self.pairs.len(), self.hops);
        // Between the line's own fields, the rest is known without reading it.
        match self.innermost.depth {
            0 => Mark {
                bytes,
                notes,
                hops,
                path: 0,
                full_at: usize::MAX,
                innermost: OpenContainer::LINE,
            },
            _ => Mark {
                bytes,
                notes,
                hops,
                path: self.path.len(),
                full_at: self.full_at,
                innermost: self.innermost,
            },
        }
    }

    pub(super) fn undo(&mut self, mark: &Mark) {
        self.pairs.bytes.truncate(mark.bytes);
        self.pairs.notes.truncate(mark.notes);
        self.path.truncate(mark.path);
        (self.full_at, self.hops, self.innermost) = (mark.full_at, mark.hops, mark.innermost);
    }

    /// Goes back out to the container that was open at `mark`.
    #[inline(always)]
    pub(super) fn leave(&mut self, mark: &Mark) -> OpenContainer {
        if mark.innermost.depth == 0 {
            self.full_at = usize::MAX;
        }
        mem::replace(&mut self.innermost, mark.innermost)
    }

    /// Lends `read` the text of `value`, as far as the limit, or else a placeholder.
    #[inline]
    pub(crate) fn format<R>(
        &mut self,
        value: fmt::Arguments<'_>,
        read: impl FnOnce(&mut Self, &str) -> R,
    ) -> R {
        let mut text = mem::take(&mut self.text);
        text.clear();
        let is_whole = Bounded::new(&mut text, self.limit).put(value);
        self.has_failed |= !is_whole;
        let result = read(self, if is_whole { &text } else { FORMATTING_FAILED });
        self.text = text;
        result
    }

    /// Takes back what was written from `start` on, and lends it to `rewrite`.
    pub(crate) fn rewrite(&mut self, start: usize, rewrite: impl FnOnce(&mut Self, &str)) {
        let mut text = mem::take(&mut self.text);
        text.clear();
        text.push_str(self.pairs.bytes.text_from(start));
        self.out().truncate(start);
        rewrite(self, &text);
        self.text = text;
    }
}

/// Takes text until it has more than `limit` bytes, and fails from then on. Text that may hold a
/// Secret gets a margin, since its end can be what tells.
pub(crate) struct Bounded<'a> {
    pub(crate) text: &'a mut String,
    limit: usize,
    margin: usize,
}

impl<'a> Bounded<'a> {
    #[inline]
    pub(crate) fn new(text: &'a mut String, limit: usize) -> Self {
        Self { text, limit, margin: secrets::SEARCH_MARGIN }
    }

    #[cold]
    fn write_past_limit(&mut self, text: &str, room: usize) {
        let (start, rest) = text.split_at(clip(text, room).len());
        self.text.push_str(start);
        let margin = mem::take(&mut self.margin);
        if margin > 0 && secrets::may_be_in(self.text) {
            self.limit = self.limit.saturating_add(margin);
            _ = self.write_str(rest);
        }
    }

    /// False if the value failed. Running out of room is no failure.
    #[inline]
    fn put(&mut self, value: fmt::Arguments<'_>) -> bool {
        self.write_fmt(value).is_ok() || self.is_full()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.text.len() > self.limit
    }
}

impl Write for Bounded<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // Only a later write fails, so that a value that ends here is none the wiser.
        let room = self.limit.checked_sub(self.text.len()).ok_or(fmt::Error)?;
        match text.len() <= room {
            true => self.text.push_str(text),
            false => self.write_past_limit(text, room),
        }
        Ok(())
    }
}
