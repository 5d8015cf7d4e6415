//! What a format has to provide.

use crate::encode::quick::Quick;
use crate::encode::{Pairs, Piece};
use crate::model::rank::Rank;
use crate::model::tape::Node;
use crate::text::escape::Quoting;
use crate::text::time::Calendar;
use crate::text::{Buf, number};
use std::ops::Range;
use std::panic::Location;
use std::sync::Arc;
use std::time::SystemTime;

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

    /// Gives `Some(self)` if the format is [`Streamed`].
    fn quick(self: Arc<Self>) -> Option<Arc<dyn Quick>> {
        None
    }
}

/// A format that writes fields in their declared order, and so needs no second pass.
pub(crate) trait Streamed {
    const SYNTAX: Syntax;
    const NAME_FOLLOWS_MESSAGE: bool = false;

    /// The header, as far as the time.
    fn start(&self, out: &mut Buf, calendar: &mut Calendar, rank: Rank, time: SystemTime);

    fn caller(&self, out: &mut Buf, caller: Option<Caller<'_>>);

    /// What comes between the context and the event's own fields.
    #[inline(always)]
    fn after_context(&self, _: &mut Buf, _: Rank) {}

    /// Whether a duration is a string of Go's text.
    #[inline(always)]
    fn has_text_durations(&self) -> bool {
        true
    }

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
    pub(crate) syntax: Syntax,
    /// How a JSON key is escaped.
    pub(crate) quoting: Quoting,
    pub(crate) logger_key: String,
    pub(crate) error_key: String,
    /// The other keys that the format writes itself.
    pub(crate) header_keys: Vec<String>,
    pub(crate) sorts: bool,
    /// Whether a repeat with the same value leaves the earlier pair where it is.
    pub(crate) keeps_identical: bool,
}

impl Dialect {
    pub(super) fn text(
        syntax: Syntax,
        error_key: &str,
        header_keys: &[&str],
        caller: bool,
    ) -> Self {
        let header_keys = header_keys.iter().copied().chain(caller.then_some("caller"));
        Self {
            syntax,
            quoting: Quoting::Strict,
            logger_key: "logger".to_owned(),
            error_key: error_key.to_owned(),
            header_keys: header_keys.map(str::to_owned).collect(),
            sorts: false,
            keeps_identical: false,
        }
    }
}

/// How a format writes a field that holds a short word of printable ASCII.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// `,"key":"word"`
    Json,
    /// ` key="word"`
    Quoted,
    /// ` key=word`
    Bare,
    /// ` key=`, and then whatever the format decides.
    Other,
}

impl Syntax {
    /// The length of the punctuation on each side of a key.
    #[inline(always)]
    pub(crate) fn margin(self) -> u8 {
        if self == Self::Json { 2 } else { 1 }
    }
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
    pub(crate) time: SystemTime,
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
        let mut head = self.file.as_bytes();
        for _ in 0..=directories {
            match head.iter().rposition(|byte| matches!(byte, b'/' | b'\\')) {
                Some(slash) => head = &head[..slash],
                None => return self.file,
            }
        }
        &self.file[head.len() + 1..]
    }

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
    &choices[usize::from(PLACES[usize::from(rank.min(Rank::TRACE).0)].min(4))]
}
