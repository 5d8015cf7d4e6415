//! What a format has to provide.

use crate::encode::quick::Quick;
use crate::encode::{Pairs, Piece};
use crate::rank::Rank;
use crate::tape::Node;
use crate::text::escape::Quoting;
use crate::text::time::{Calendar, Timestamp};
use crate::text::{Buf, number};
use std::ops::Range;
use std::panic::Location;
use std::time::Duration;
use tracing::Level;

/// The bytes of one format. Order, omissions, repeated keys and limits are the encoder's job.
pub(crate) trait Layout: Send + Sync {
    fn dialect(&self) -> Dialect;

    /// Writes a field's value, after the key and separator that the encoder wrote.
    fn value(&self, slot: Slot<'_>, node: Node<'_>);

    /// Writes the message, with its key if it has one.
    fn message(&self, piece: &mut Piece, text: &str);

    /// Puts a whole line together, newline included.
    fn line(&self, out: &mut Buf, calendar: &mut Calendar, line: &Line<'_>);

    /// Writes a valid value of at most `room` bytes that `encoded` starts with, if there is one.
    /// `separator` is the byte that came before it.
    fn cut(&self, out: &mut Buf, separator: u8, encoded: &[u8], room: usize) -> bool;

    /// Writes a typed event in one pass, if the format is [`Streamed`] and the event allows.
    fn quick(&self, _: Quick<'_>) -> bool {
        false
    }
}

/// A format that writes fields in their declared order, and so needs no second pass.
pub(crate) trait Streamed {
    const KEYS_ARE_JSON: bool = false;
    const NAME_FOLLOWS_MESSAGE: bool = false;

    /// The header, as far as the time.
    fn start(&self, out: &mut Buf, calendar: &mut Calendar, rank: Rank, time: Timestamp);

    fn caller(&self, out: &mut Buf, caller: Option<Caller<'_>>);

    /// What comes between the context and the event's own fields.
    #[inline(always)]
    fn after_context(&self, _: &mut Buf, _: Rank) {}

    fn string(&self, out: &mut Buf, text: &str);

    fn duration(&self, out: &mut Buf, duration: Duration);

    /// Any value but a list or an object.
    fn scalar(&self, out: &mut Buf, node: Node<'_>);

    #[inline(always)]
    fn end(&self, out: &mut Buf) {
        out.byte(b'\n');
    }

    /// [`Layout::line`], for a format that moves nothing.
    #[inline]
    fn in_order(&self, out: &mut Buf, calendar: &mut Calendar, line: &Line<'_>) {
        self.start(out, calendar, line.rank, line.time);
        out.push(line.name);
        self.caller(out, line.caller);
        out.push(line.message);
        let (context, own) = line.pairs.context_and_own();
        out.push(context);
        self.after_context(out, line.rank);
        out.push(own);
        self.end(out);
    }
}

/// How the encoder must treat keys.
pub(crate) struct Dialect {
    pub(crate) keys: Keys,
    pub(crate) logger_key: String,
    pub(crate) error_key: String,
    /// The other keys that the format writes itself.
    pub(crate) header_keys: Vec<String>,
    pub(crate) sorts: bool,
    /// Whether a repeat with the same value leaves the earlier pair where it is.
    pub(crate) keeps_identical: bool,
}

impl Dialect {
    pub(super) fn text(error_key: &str, header_keys: &[&str], caller: bool) -> Self {
        let header_keys = header_keys.iter().copied().chain(caller.then_some("caller"));
        Self {
            keys: Keys::Text,
            logger_key: "logger".to_owned(),
            error_key: error_key.to_owned(),
            header_keys: header_keys.map(str::to_owned).collect(),
            sorts: false,
            keeps_identical: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keys {
    /// `,"key":`
    Json(Quoting),
    /// ` key=`
    Text,
}

/// Where a field's value goes.
pub(crate) struct Slot<'a> {
    pub(crate) out: &'a mut Buf,
    /// Where the field's key is in `out`.
    pub(crate) key: Range<usize>,
    /// More bytes than this are of no use to a line.
    pub(crate) limit: usize,
    pub(crate) work: &'a mut Workspace,
}

/// Buffers that a format may use while it writes one value.
pub(crate) struct Workspace {
    pub(crate) text: Buf,
    pub(crate) order: Vec<usize>,
}

/// The encoded parts of a line.
pub(crate) struct Line<'a> {
    pub(crate) rank: Rank,
    pub(crate) time: Timestamp,
    pub(crate) caller: Option<Caller<'a>>,
    /// The logger's name as a pair, or nothing.
    pub(crate) name: &'a [u8],
    pub(crate) message: &'a [u8],
    pub(crate) pairs: &'a Pairs,
}

#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub(crate) file: &'a str,
    pub(crate) line: u32,
}

impl<'a> From<&'a Location<'a>> for Caller<'a> {
    fn from(location: &'a Location<'a>) -> Self {
        Self { file: location.file(), line: location.line() }
    }
}

impl<'a> Caller<'a> {
    /// The file's name, after up to `directories` of its directories.
    pub(super) fn tail(&self, directories: usize) -> &'a str {
        let slashes = self.file.bytes().enumerate().filter(|(_, c)| matches!(c, b'/' | b'\\'));
        slashes.rev().nth(directories).map_or(self.file, |(at, _)| &self.file[at + 1..])
    }

    pub(super) fn write_line(&self, out: &mut Buf) {
        out.byte(b':');
        number::integer(out, self.line);
    }
}

/// Picks from one thing a level, listed from error to trace.
#[inline(always)]
pub(super) fn by_level<T>(rank: Rank, choices: &[T; 5]) -> &T {
    &choices[match rank.level() {
        Level::ERROR => 0,
        Level::WARN => 1,
        Level::INFO => 2,
        Level::DEBUG => 3,
        Level::TRACE => 4,
    }]
}
