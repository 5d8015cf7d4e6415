//! The buffers in which a thread builds its lines.

use super::quick::Caches;
use super::{Context, Pairs, Piece};
use crate::format::Workspace;
use crate::model::pool;
use crate::model::tape::Tape;
use crate::text::Buf;
use crate::text::time::Calendar;

/// Sized at the start for any ordinary line, so that only a thread's first event allocates.
pub(crate) struct Scratch {
    pub(crate) line: Buf,
    pub(crate) calendar: Calendar,
    pub(crate) context: Context,
    pub(crate) caches: Caches,
    pub(crate) draft: Draft,
    pub(crate) tape: Tape,
    pub(crate) work: Workspace,
    pub(crate) text: String,
    /// The buffers' total size, as of the last line that could have grown them.
    size: usize,
}

/// A line whose parts are encoded, but not yet put together.
pub(crate) struct Draft {
    pub(crate) name: Piece,
    pub(crate) message: Piece,
    pub(crate) pairs: Pairs,
    /// Whether fields were passed over, so that the line is marked as cut even if it fits.
    pub(crate) is_incomplete: bool,
}

impl Draft {
    pub(super) fn new() -> Self {
        let pairs = Pairs::with_capacity(8192, 128);
        Self { name: Piece::new(), message: Piece::new(), pairs, is_incomplete: false }
    }

    /// Starts a line with the name and the fields of its context.
    #[inline]
    pub(crate) fn start(&mut self, context: &Context) {
        self.name.start().push_short::<64>(&context.name.bytes);
        self.name.value = context.name.value;
        self.pairs.copy_from(&context.pairs);
        self.is_incomplete = false;
    }
}

impl Scratch {
    pub(crate) fn new() -> Self {
        // Typed events reach a layer by way of this tape, and the first event may be a plain one.
        pool::with(|_: &mut Tape| {});
        Self {
            line: Buf::with_capacity(8192),
            calendar: Calendar::default(),
            context: Context::new(),
            caches: Caches::new(),
            draft: Draft::new(),
            tape: Tape::warm(),
            work: Workspace { text: Buf::with_capacity(4096), order: Vec::with_capacity(128) },
            text: String::with_capacity(256),
            size: 0,
        }
    }

    /// To be called after any use but the quick path's, which grows the line alone.
    pub(crate) fn measure(&mut self) {
        let Draft { name, message, pairs, .. } = &self.draft;
        self.size = self.context.capacity()
            + (name.bytes.capacity() + message.bytes.capacity() + pairs.capacity())
            + (self.work.text.capacity() + self.work.order.capacity() * size_of::<usize>())
            + (self.tape.capacity() + self.text.capacity());
    }
}

pool::pooled!(Scratch, new: Scratch::new(), size: |it: &Scratch| it.size + it.line.capacity());
