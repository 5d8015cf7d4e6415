//! A byte buffer for building lines.

use super::{Block, Burst};
use std::mem;
use std::ops::Range;

/// A cursor over initialised bytes.
///
/// Unlike a `Vec`, it lets safe code write a fixed-size block past the end and keep only a part
/// of it, which replaces most calls to `memcpy` with one or two vector stores.
#[derive(Clone, Default)]
pub(crate) struct Buf {
    bytes: Vec<u8>,
    len: usize,
}

impl Buf {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self { bytes: vec![0; capacity], len: 0 }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    #[inline]
    pub(crate) fn as_str(&self) -> &str {
        self.text_from(0)
    }

    /// The contents from `start` on. Every writer appends whole characters, so it is valid text.
    pub(crate) fn text_from(&self, start: usize) -> &str {
        str::from_utf8(&self.as_bytes()[start..]).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// The length, in a form that shows the compiler that adding to it cannot overflow.
    #[inline]
    fn bounded_len(&self) -> usize {
        self.len & isize::MAX as usize
    }

    /// The next `len` bytes, to be filled and then kept with [`Buf::advance`].
    #[inline]
    pub(crate) fn room(&mut self, len: usize) -> &mut [u8] {
        let start = self.bounded_len();
        if start + len > self.bytes.len() {
            return &mut self.grow(len)[..len];
        }
        &mut self.bytes[start..start + len]
    }

    /// The same, unless the buffer would have to grow. A caller that calls nothing saves no registers.
    #[inline(always)]
    pub(crate) fn try_room(&mut self, len: usize) -> Option<&mut [u8]> {
        self.bytes.get_mut(self.len..)?.get_mut(..len)
    }

    /// [`Buf::room`] of a fixed size, which lets the compiler drop the bounds checks inside it.
    #[inline]
    pub(crate) fn window<const N: usize>(&mut self) -> &mut [u8; N] {
        self.room(N).first_chunk_mut().expect("there is that much room")
    }

    #[inline(always)]
    pub(crate) fn burst(&mut self) -> Burst<'_> {
        self.room(Burst::ROOM);
        self.try_burst().expect("there is that much room")
    }

    /// `None` if the buffer would have to grow.
    #[inline(always)]
    pub(crate) fn try_burst(&mut self) -> Option<Burst<'_>> {
        let start = self.bounded_len();
        let to = self.bytes.get_mut(start..start + Burst::ROOM)?.first_chunk_mut()?;
        Some(Burst::new(to, &mut self.len))
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, extra: usize) -> &mut [u8] {
        self.bytes.resize((self.len + extra).max(self.bytes.len() * 2), 0);
        &mut self.bytes[self.len..]
    }

    #[inline]
    pub(crate) fn advance(&mut self, len: usize) {
        self.len += len;
    }

    /// [`Buf::advance`], for a caller that has the new length at hand.
    #[inline]
    pub(crate) fn set_len(&mut self, len: usize) {
        self.len = len;
    }

    #[inline]
    pub(crate) fn byte(&mut self, byte: u8) {
        self.push(&[byte]);
    }

    #[inline]
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let len = self.len + bytes.len();
        self.room(bytes.len()).copy_from_slice(bytes);
        self.len = len;
    }

    /// Appends `bytes` and then `end`, with one test for room.
    #[inline(always)]
    pub(crate) fn push_ended<const N: usize>(&mut self, bytes: &[u8], end: &[u8; N]) {
        let len = self.len + bytes.len() + N;
        let (for_bytes, for_end) = self.room(bytes.len() + N).split_at_mut(bytes.len());
        for_end.copy_from_slice(end);
        for_bytes.copy_from_slice(bytes);
        self.len = len;
    }

    #[inline]
    pub(crate) fn push_str(&mut self, text: &str) {
        self.push(text.as_bytes());
    }

    /// Appends the first `len` bytes of `block`.
    #[inline]
    pub(crate) fn push_prefix<const N: usize>(&mut self, block: &[u8; N], len: usize) {
        let len = self.len + len;
        self.window::<N>().copy_from_slice(block);
        self.len = len;
    }

    /// Appends another buffer, as one block if it has no more than `N` bytes.
    #[inline(always)]
    pub(crate) fn push_short<const N: usize>(&mut self, other: &Self) {
        match other.bytes.first_chunk::<N>() {
            Some(block) if other.len <= N => self.push_prefix(block, other.len),
            _ => self.push(other.as_bytes()),
        }
    }

    /// Moves the contents into `block` if they fit, and else leaves that empty.
    #[inline]
    pub(crate) fn move_to<const N: usize>(&mut self, block: &mut Block<N>) {
        match self.bytes.first_chunk() {
            Some(bytes) if self.len <= N => block.set(bytes, mem::take(&mut self.len)),
            _ => block.clear(),
        }
    }

    #[inline]
    pub(crate) fn overwrite(&mut self, at: usize, bytes: &[u8]) {
        self.bytes[at..at + bytes.len()].copy_from_slice(bytes);
    }

    pub(crate) fn insert(&mut self, at: usize, bytes: &[u8]) {
        let end = self.len;
        self.room(bytes.len());
        self.bytes.copy_within(at..end, at + bytes.len());
        self.overwrite(at, bytes);
        self.len = end + bytes.len();
    }

    pub(crate) fn remove(&mut self, range: Range<usize>) {
        self.bytes.copy_within(range.end..self.len, range.start);
        self.len -= range.len();
    }
}
