//! What a format has to provide, and the parts of a line that it is given.

use crate::text::time::Calendar;
use crate::text::{Buf, number, scan};
use crate::value::Rank;
use crate::value::pairs::Pairs;
use crate::value::walk::Syntax;
use std::time::SystemTime;

/// The bytes of one format. As a [`Syntax`], it writes and notes the fields of a line. Order,
/// omissions, repeated keys and limits are done for it.
pub(crate) trait Layout: Syntax + Send {
    /// Writes the logger's name, which is not empty, with its key.
    fn name(&self, part: &mut HeaderPart, name: &str);

    /// Writes the message, with its key if it has one.
    fn message(&self, part: &mut HeaderPart, text: &str);

    /// Puts a line together, newline included.
    fn line(&self, out: &mut LineBuf, line: &Line<'_>);

    /// Writes a valid value of at most `room` bytes that `encoded` starts with, if there is one.
    /// `separator` is the byte that came before it.
    fn cut(&self, out: &mut Buf, separator: u8, encoded: &[u8], room: usize) -> bool;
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

    #[inline]
    pub(super) fn as_bytes(&self) -> &[u8] {
        self.bytes.as_bytes()
    }

    #[inline]
    pub(super) fn write(&self, out: &mut Buf) {
        out.push_short::<64>(&self.bytes);
    }

    #[inline]
    pub(super) fn copy_from(&mut self, other: &Self) {
        other.write(self.start());
        self.value = other.value;
    }
}

/// Where a line is put together.
pub(crate) struct LineBuf {
    pub(super) bytes: Buf,
    pub(super) calendar: Calendar,
    /// For a format that sorts.
    pub(super) order: Vec<(u64, usize)>,
}

/// What a line says besides its fields and its logger's name.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub(crate) rank: Rank,
    pub(crate) time: SystemTime,
    pub(crate) caller: Option<Caller<'a>>,
    /// The message, unless one was written with the fields.
    pub(crate) message: &'a str,
    /// What ends the logger's name, unless it is empty.
    pub(crate) target: &'a str,
}

/// The parts of a line. No key is in it twice.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub(super) rank: Rank,
    pub(super) time: SystemTime,
    pub(super) caller: Option<Caller<'a>>,
    /// Empty if there is none.
    pub(super) name: &'a HeaderPart,
    pub(super) message: &'a HeaderPart,
    pub(super) pairs: &'a Pairs,
    /// How many of the pairs are the context's, which come first.
    pub(super) inherited: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub(crate) file: &'a str,
    pub(crate) line: u32,
}

scan::clean! {
    /// Any byte but a path separator.
    InName: 0..=0xff except b"/\\";
}

impl<'a> Caller<'a> {
    /// The file's name, after up to `directories` of its directories.
    #[inline]
    pub(super) fn tail(&self, directories: usize) -> &'a str {
        &self.file[scan::after_last::<InName>(self.file.as_bytes(), directories)..]
    }

    #[inline]
    pub(super) fn write_line(&self, out: &mut Buf) {
        out.byte(b':');
        match number::small(self.line.into()) {
            Some((digits, len)) => out.push_prefix(&digits, len),
            None => number::integer(out, self.line),
        }
    }
}

/// Picks from one thing a level, listed from error to trace.
#[inline]
pub(super) fn by_level<T>(rank: Rank, choices: &[T; 5]) -> &T {
    // Three bits each: from off, through the verbosities 0 to 4, to trace.
    const PLACES: usize = 0o433_332_100;
    &choices[(PLACES >> (3 * rank.step()) & 7).min(4)]
}
