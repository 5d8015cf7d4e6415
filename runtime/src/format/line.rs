//! What a format has to provide, and the parts of a line that it is given.

use super::frame::{Frame, Framing};
use crate::event::Site;
use crate::text::time::Calendar;
use crate::text::{Block, Buf, number, scan};
use crate::value::Rank;
use crate::value::pairs::Pairs;
use crate::value::walk::Syntax;
use std::panic::Location;
use std::time::SystemTime;

/// The bytes of one format. As a [`Syntax`], it writes and notes the fields of a line. Order,
/// omissions, repeated keys and limits are done for it.
pub(crate) trait Layout: Syntax + Framing + Send {
    /// Writes the logger's name, which is not empty, with its key.
    fn name(&self, part: &mut HeaderPart, name: &str);

    /// Writes the message, with its key if it has one, and gives the length of that key.
    fn message(&self, out: &mut Buf, text: &str) -> usize;

    /// Writes the part of the header that is the same each time for one call in the source: the
    /// message, and the caller if that stands just before it.
    fn origin(&self, out: &mut Buf, _: Option<Caller<'_>>, message: &Message) {
        message.write(self, out);
    }

    /// What goes around the pairs, if the line has them as they are. They are then not copied.
    #[inline(always)]
    fn frame<'a>(&'a self, _: &'a mut HeaderScratch, _: &Head<'a>) -> Option<Frame<'a>> {
        None
    }

    /// False for settings under which [`Layout::frame`] has more to do. Keeping those apart saves
    /// the rest their tests.
    #[inline(always)]
    fn is_usual(&self) -> bool {
        true
    }

    /// Puts any line together, newline included.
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

    #[inline(always)]
    pub(super) fn as_bytes(&self) -> &[u8] {
        self.bytes.as_bytes()
    }

    #[inline(always)]
    pub(super) fn write(&self, out: &mut Buf) {
        out.push_short::<32>(&self.bytes);
    }

    #[inline(always)]
    pub(super) fn copy_from(&mut self, other: &Self) {
        other.write(self.start());
        self.value = other.value;
    }
}

/// Where a line is put together.
pub(crate) struct LineBuf {
    pub(crate) bytes: Buf,
    pub(super) room: HeaderScratch,
    /// For a format that sorts.
    pub(super) order: Vec<(u64, usize)>,
}

/// Where those parts of a header are encoded that are not known beforehand.
pub(crate) struct HeaderScratch {
    pub(super) calendar: Calendar,
    pub(super) time: Buf,
    pub(super) message: Buf,
}

/// The parts of a line that need no encoding beforehand.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub(crate) rank: Rank,
    pub(crate) time: SystemTime,
    pub(crate) caller: Option<Caller<'a>>,
}

/// All that is on a line but its pairs.
#[derive(Clone, Copy)]
pub(crate) struct Head<'a> {
    pub(super) header: &'a Header<'a>,
    /// Empty if there is none.
    pub(super) name: &'a HeaderPart,
    pub(super) message: &'a Message,
}

/// The parts of a line. No key is in it twice.
pub(crate) struct Line<'a> {
    pub(super) head: Head<'a>,
    pub(super) pairs: &'a Pairs,
    /// How many of the pairs are the context's, which come first.
    pub(super) inherited: usize,
}

/// The message of the line being made.
#[derive(Default)]
pub(crate) struct Message {
    pub(super) source: MessageSource,
    pub(super) made: String,
    pub(super) cut: HeaderPart,
}

#[derive(Clone, Copy, Default)]
pub(super) enum MessageSource {
    /// A typed event's, whose site has what [`Layout::origin`] would write.
    Known(&'static Site, &'static Block<128>),
    Constant(&'static Site),
    #[default]
    Made,
    /// Encoded, and then cut to fit.
    Cut,
}

impl Message {
    #[inline(always)]
    pub(super) fn write(&self, layout: &(impl Layout + ?Sized), out: &mut Buf) -> usize {
        let text = match self.source {
            MessageSource::Known(site, _) | MessageSource::Constant(site) => site.message,
            MessageSource::Made => &self.made,
            MessageSource::Cut => {
                out.push(self.cut.bytes.as_bytes());
                return self.cut.value;
            }
        };
        layout.message(out, text)
    }
}

impl<'a> Head<'a> {
    /// What [`Layout::origin`] writes.
    #[inline(always)]
    pub(super) fn origin(&self, layout: &impl Layout, spare: &'a mut Buf) -> &'a [u8] {
        if let MessageSource::Known(_, known) = self.message.source {
            return known.as_bytes();
        }
        spare.clear();
        layout.origin(spare, self.header.caller, self.message);
        spare.as_bytes()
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

scan::clean! {
    /// All but what parts a path.
    InName: 0..=0xff except b"/\\";
}

impl<'a> Caller<'a> {
    /// The file's name, after up to `directories` of its directories.
    #[inline]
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
#[inline(always)]
pub(super) fn by_level<T>(rank: Rank, choices: &[T; 5]) -> &T {
    // Three bits each: from off, through the verbosities 0 to 4, to trace.
    const PLACES: usize = 0o433_332_100;
    &choices[(PLACES >> (3 * rank.step()) & 7).min(4)]
}
