//! The buffers in which a line is made, and the context that it starts from.

use super::line::LineBuf;
use crate::text::time::Calendar;
use crate::text::{Buf, HeaderPart};
use crate::value::pairs::{KeySet, Pairs};
use crate::value::walk::WriteState;

/// What a line inherits: the logger's name, and fields from outer to inner, each key once.
pub(crate) struct Inherited {
    pub(super) pairs: Pairs,
    /// The keys of `pairs` and of the header.
    pub(super) keys: KeySet,
    pub(super) name: Name,
}

/// The logger's dotted name.
pub(super) struct Name {
    pub(super) text: String,
    pub(super) encoded: HeaderPart,
}

impl Name {
    fn with_capacity(capacity: usize) -> Self {
        Self { text: String::with_capacity(capacity), encoded: HeaderPart::with_capacity(capacity) }
    }

    #[inline]
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.text.clear();
        self.text.push_str(&other.text);
        self.encoded.copy_from(&other.encoded);
    }
}

impl Inherited {
    /// With room for any ordinary context, or else with none.
    pub(crate) fn new(is_warm: bool) -> Self {
        let room = usize::from(is_warm);
        let pairs = Pairs::with_capacity(1024 * room, 24 * room);
        Self { pairs, keys: KeySet::EMPTY, name: Name::with_capacity(96 * room) }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.pairs.capacity() + self.name.text.capacity() + self.name.encoded.capacity()
    }

    #[inline]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.pairs.copy_from(&other.pairs);
        self.keys = other.keys;
        self.name.copy_from(&other.name);
    }
}

/// A context, and behind it the pairs of the line being made. The context stays for the next line.
///
/// It has room for any ordinary line from the start, so that only a thread's first event allocates.
pub(crate) struct Draft {
    pub(crate) state: WriteState,
    pub(super) caller: HeaderPart,
    pub(super) message: HeaderPart,
    /// The message, if the walk wrote it.
    pub(super) formatted: HeaderPart,
    pub(super) context: ContextEnd,
    pub(super) name: Name,
    /// That name and the event's target, for a line that has it.
    pub(super) name_and_target: Name,
    /// The pairs of the context that this line does without, by their index.
    pub(super) hidden: Vec<usize>,
    /// A copy of the pairs, if they need a repair.
    pub(super) repaired: Pairs,
    pub(super) line: LineBuf,
}

/// How much of a draft's pairs is context.
#[derive(Default)]
pub(super) struct ContextEnd {
    bytes: usize,
    pub(super) pairs: usize,
    is_incomplete: bool,
}

impl Draft {
    pub(crate) fn new() -> Self {
        super::fit::warm();
        Self {
            state: WriteState::warm(),
            caller: HeaderPart::with_capacity(512),
            message: HeaderPart::with_capacity(1024),
            formatted: HeaderPart::with_capacity(4096),
            context: ContextEnd::default(),
            name: Name::with_capacity(512),
            name_and_target: Name::with_capacity(512),
            hidden: Vec::with_capacity(32),
            repaired: Pairs::with_capacity(8192, 128),
            line: LineBuf {
                bytes: Buf::with_capacity(8192),
                calendar: Calendar::default(),
                order: Vec::with_capacity(128),
            },
        }
    }

    /// The other buffers hold parts of the line, so they grow no larger than it does.
    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.state.capacity() + self.line.bytes.capacity()
    }

    /// The line that was finished last.
    #[inline]
    pub(crate) fn line(&self) -> &[u8] {
        self.line.bytes.as_bytes()
    }

    /// How many of its pairs are the context's.
    #[inline]
    pub(crate) fn inherited(&self) -> usize {
        self.context.pairs
    }

    /// Makes `context` that of the lines from now on.
    #[inline]
    pub(super) fn inherit(&mut self, context: &Inherited) {
        let Inherited { pairs, keys, name } = context;
        self.state.pairs.copy_from(pairs);
        self.state.taken = *keys;
        self.name.copy_from(name);
        let (bytes, is_incomplete) = (self.state.out().len(), pairs.is_incomplete);
        self.context = ContextEnd { bytes, pairs: pairs.len(), is_incomplete };
    }

    /// Takes back all but the context, to start a line.
    #[inline(always)]
    pub(crate) fn rewind(&mut self) {
        let pairs = &mut self.state.pairs;
        pairs.bytes.set_len(self.context.bytes);
        pairs.notes.truncate(self.context.pairs);
        (pairs.is_incomplete, pairs.may_repeat) = (self.context.is_incomplete, false);
        self.state.has_message = false;
    }
}
