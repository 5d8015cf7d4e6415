//! What a format has to provide, and the parts of a line that it is given.

use crate::model::Rank;
use crate::model::pairs::{Pair, Pairs};
use crate::model::walk::Syntax;
use crate::text::time::Calendar;
use crate::text::{Buf, number};
use std::ops::Range;
use std::panic::Location;
use std::time::SystemTime;

/// The bytes of one format. As a [`Syntax`], it writes and notes the fields of a line. Order,
/// omissions, repeated keys and limits are done for it.
pub(crate) trait Layout: Syntax + Send {
    fn keys(&self) -> HeaderKeys;

    /// Writes the logger's name, which is not empty, with its key.
    fn name(&self, part: &mut HeaderPart, name: &str);

    /// Writes the message, with its key if it has one.
    fn message(&self, part: &mut HeaderPart, text: &str);

    /// Puts a whole line together, newline included.
    fn line(&self, out: &mut LineBuf, line: &Line<'_>);

    /// Writes a valid value of at most `room` bytes that `encoded` starts with, if there is one.
    /// `separator` is the byte that came before it.
    fn cut(&self, out: &mut Buf, separator: u8, encoded: &[u8], room: usize) -> bool;
}

/// How the encoder must treat a format's keys.
pub(crate) struct HeaderKeys {
    pub(crate) error: String,
    /// The other keys that the format writes itself.
    pub(crate) header: Vec<String>,
    /// Whether a repeat with the same value leaves the earlier pair where it is.
    pub(crate) keeps_identical: bool,
}

impl HeaderKeys {
    pub(super) fn of_text(error: &str, header: &[&str], caller: bool) -> Self {
        let header = header.iter().copied().chain(["logger"]).chain(caller.then_some("caller"));
        let header = header.map(str::to_owned).collect();
        Self { error: error.to_owned(), header, keeps_identical: false }
    }
}

/// One part of the header: the message, or the logger's name.
#[derive(Default)]
pub(crate) struct HeaderPart {
    pub(super) bytes: Buf,
    /// Where its key and punctuation end.
    pub(super) value: usize,
}

impl HeaderPart {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self { bytes: Buf::with_capacity(capacity), value: 0 }
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.bytes.capacity()
    }

    /// Empties the part, to write what comes before the value.
    #[inline]
    pub(super) fn start(&mut self) -> &mut Buf {
        self.bytes.clear();
        self.value = 0;
        &mut self.bytes
    }

    #[inline]
    pub(super) fn value(&mut self) -> &mut Buf {
        self.value = self.bytes.len();
        &mut self.bytes
    }

    #[inline(always)]
    pub(super) fn write(&self, out: &mut Buf) {
        out.push_short::<64>(&self.bytes);
    }
}

/// Where a line is put together.
pub(crate) struct LineBuf {
    pub(crate) bytes: Buf,
    pub(super) calendar: Calendar,
    /// For a format that sorts.
    pub(super) order: Vec<(u64, usize)>,
}

/// The parts of a line that need no encoding beforehand.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub(crate) rank: Rank,
    pub(crate) time: SystemTime,
    pub(crate) caller: Option<Caller<'a>>,
}

/// The parts of a line. No key is in it twice.
pub(crate) struct Line<'a> {
    pub(super) header: &'a Header<'a>,
    /// Empty if there is none.
    pub(super) name: &'a HeaderPart,
    pub(super) message: &'a HeaderPart,
    pub(super) context: Run<'a>,
    pub(super) own: Run<'a>,
}

impl<'a> Line<'a> {
    pub(super) fn len(&self) -> usize {
        self.context.range.len() + self.own.range.len()
    }

    /// The context's pairs come first.
    #[inline]
    pub(super) fn get(&self, index: usize) -> Pair<'a> {
        match index.checked_sub(self.context.range.len()) {
            None => self.context.pairs.get(self.context.range.start + index),
            Some(index) => self.own.pairs.get(self.own.range.start + index),
        }
    }
}

/// Pairs that follow one another.
pub(super) struct Run<'a> {
    pairs: &'a Pairs,
    range: Range<usize>,
    pub(super) bytes: &'a [u8],
}

impl<'a> Run<'a> {
    #[inline]
    pub(super) fn all(pairs: &'a Pairs) -> Self {
        Self { pairs, range: 0..pairs.len(), bytes: pairs.bytes.as_bytes() }
    }

    /// The first `count` of `pairs`, and the rest.
    pub(super) fn split(pairs: &'a Pairs, count: usize) -> (Self, Self) {
        let (first, rest) = pairs.bytes.as_bytes().split_at(pairs.start(count));
        let first = Self { pairs, range: 0..count, bytes: first };
        (first, Self { pairs, range: count..pairs.len(), bytes: rest })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Pair<'a>> {
        let pairs = self.pairs;
        self.range.clone().map(|index| pairs.get(index))
    }

    /// Where in [`Run::bytes`] the error is.
    pub(super) fn error(&self) -> Option<Range<usize>> {
        let index = self.range.clone().find(|&index| self.pairs.notes[index].tag.is_error)?;
        let base = self.pairs.start(self.range.start);
        Some(self.pairs.start(index) - base..self.pairs.start(index + 1) - base)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub(crate) file: &'a str,
    pub(crate) line: u32,
}

impl<'a> From<&'a Location<'a>> for Caller<'a> {
    #[inline]
    fn from(location: &'a Location<'a>) -> Self {
        Self { file: location.file(), line: location.line() }
    }
}

impl<'a> Caller<'a> {
    /// The file's name, after up to `directories` of its directories.
    #[inline]
    pub(super) fn tail(&self, directories: usize) -> &'a str {
        let mut head = self.file.as_bytes();
        for _ in 0..=directories {
            match head.iter().rposition(|byte| matches!(byte, b'/' | b'\\')) {
                Some(slash) => head = &head[..slash],
                None => return self.file,
            }
        }
        &self.file[head.len() + 1..]
    }

    #[inline]
    pub(super) fn write_line(&self, out: &mut Buf) {
        out.byte(b':');
        number::integer(out, self.line);
    }
}

/// Picks from one thing a level, listed from error to trace.
#[inline(always)]
pub(super) fn by_level<T>(rank: Rank, choices: &[T; 5]) -> &T {
    // From off, through the verbosities 0 to 4, to trace.
    const PLACES: [u8; 9] = [0, 0, 1, 2, 3, 3, 3, 3, 4];
    &choices[usize::from(PLACES[usize::from(rank.step())].min(4))]
}
