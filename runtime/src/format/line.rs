//! What a format has to provide, and the parts of a line that it is given.

use super::Origin;
use crate::text::time::Calendar;
use crate::text::{Buf, HeaderPart, number, scan};
use crate::value::Rank;
use crate::value::pairs::Pairs;
use crate::value::walk::Syntax;
use std::time::SystemTime;

/// The bytes of one format. As a [`Syntax`], it writes and notes the fields of a line. Order,
/// omissions, repeated keys and limits are done for it.
pub(crate) trait Layout: Syntax + Send {
    /// Writes the logger's name, which is not empty, with its key.
    fn name(&self, part: &mut HeaderPart, name: &str);

    /// Writes the file and the line, in the form that [`Layout::line`] needs.
    fn caller(&self, out: &mut Buf, caller: Caller<'_>);

    /// Writes the message, with its key if it has one.
    fn message(&self, part: &mut HeaderPart, text: &str);

    /// Puts a line together, newline included.
    fn line(&self, out: &mut LineBuf, line: &Line<'_>);

    /// Writes a valid value of at most `room` bytes that `encoded` starts with, if there is one.
    /// `separator` is the byte that came before it.
    fn cut(&self, out: &mut Buf, separator: u8, encoded: &[u8], room: usize) -> bool;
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
    pub(crate) origin: Origin<'a>,
    /// What ends the logger's name.
    pub(crate) target: Option<&'a str>,
}

/// The parts of a line. No key is in it twice.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub(super) rank: Rank,
    pub(super) time: SystemTime,
    pub(super) caller: &'a HeaderPart,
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
    #[inline(always)]
    pub(super) fn tail(&self, directories: usize) -> &'a str {
        &self.file[scan::after_last::<InName>(self.file.as_bytes(), directories)..]
    }

    #[inline(always)]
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
    // From off, through the verbosities 0 to 4, to trace.
    const PLACES: [u8; 9] = [0, 0, 1, 2, 3, 3, 3, 3, 4];
    &choices[usize::from(PLACES[usize::from(rank.step())]).min(4)]
}
