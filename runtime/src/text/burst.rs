//! Several short writes behind one test for room.

use super::number;
use super::scan::{self, Both, Clean, Plain, Unmarked};

/// The longest piece that a burst takes.
const PIECE: usize = 128;
/// The longest text that is one piece with its quotes.
pub(crate) const BRIEF: usize = PIECE - 2;

/// Room for a few brief pieces. The compiler can see that they fit, and no method calls anything,
/// so a whole pair takes no bounds check and no stack frame. Only [`Burst::keep`] adds to the buffer.
pub(crate) struct Burst<'a> {
    to: &'a mut [u8; Burst::ROOM],
    len: usize,
    /// The buffer's length, and where that is stored.
    start: (usize, &'a mut usize),
}

impl<'a> Burst<'a> {
    pub(super) const ROOM: usize = 1024;

    #[inline(always)]
    pub(super) fn new(to: &'a mut [u8; Burst::ROOM], start: &'a mut usize) -> Self {
        Self { to, len: 0, start: (*start, start) }
    }

    /// The length that the buffer would have.
    #[inline(always)]
    pub(crate) fn end(&self) -> usize {
        self.start.0 + self.len
    }

    #[inline(always)]
    pub(crate) fn keep(self) {
        *self.start.1 = self.end();
    }

    /// The bytes after the end, to be filled and then kept with [`Burst::advance`].
    #[inline(always)]
    pub(crate) fn room(&mut self) -> &mut [u8; PIECE] {
        self.to[self.len..].first_chunk_mut().expect("a burst has only a few pieces")
    }

    #[inline(always)]
    pub(crate) fn advance(&mut self, len: usize) {
        debug_assert!(len <= PIECE);
        self.len += usize::from(len as u8);
    }

    #[inline(always)]
    pub(crate) fn push<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.push_prefix(bytes, N);
    }

    /// Appends the first `len` bytes of `block`.
    #[inline(always)]
    pub(crate) fn push_prefix<const N: usize>(&mut self, block: &[u8; N], len: usize) {
        self.room()[..N].copy_from_slice(block);
        self.advance(len);
    }

    /// Appends `text`, if it is brief and clean, and need not be searched for Secrets.
    #[inline(always)]
    pub(crate) fn clean<C: Clean>(&mut self, text: &str) -> Option<()> {
        let is_clean =
            text.len() <= BRIEF && scan::copy::<Both<C, Unmarked>>(self.room(), text.as_bytes());
        is_clean.then(|| self.advance(text.len()))
    }

    /// Appends `text` between quotes, if it is brief and plain.
    #[inline(always)]
    pub(crate) fn quoted(&mut self, text: &str) -> Option<()> {
        let (len, to) = (Some(text.len()).filter(|&len| len <= BRIEF)?, self.room());
        (to[0], to[len + 1]) = (b'"', b'"');
        scan::copy::<Plain>(&mut to[1..], text.as_bytes()).then(|| self.len += len + 2)
    }

    /// Appends a number, if it has no more than eight digits.
    #[inline(always)]
    pub(crate) fn small(&mut self, n: u64) -> Option<()> {
        number::small(n).map(|(digits, len)| self.push_prefix(&digits, len))
    }
}
