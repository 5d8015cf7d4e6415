//! A byte buffer for building lines.

use std::fmt;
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

    /// The contents as text. Every writer appends whole characters, so none is ever invalid.
    pub(crate) fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// The next `len` bytes, to be filled and then kept with [`Buf::advance`].
    #[inline(always)]
    pub(crate) fn spare(&mut self, len: usize) -> &mut [u8] {
        let range = self.len..self.len + len;
        if self.bytes.get(range.clone()).is_none() {
            return self.grow(len);
        }
        &mut self.bytes[range]
    }

    /// [`Buf::spare`], with a size that lets the compiler drop the bounds checks inside it.
    #[inline(always)]
    pub(crate) fn window<const N: usize>(&mut self) -> &mut [u8; N] {
        self.spare(N).first_chunk_mut().expect("spare gives the length asked for")
    }

    #[inline(always)]
    pub(crate) fn advance(&mut self, len: usize) {
        self.len += len;
    }

    #[inline(always)]
    pub(crate) fn byte(&mut self, byte: u8) {
        self.push(&[byte]);
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let len = self.len + bytes.len();
        self.spare(bytes.len()).copy_from_slice(bytes);
        self.len = len;
    }

    #[inline(always)]
    pub(crate) fn push_str(&mut self, text: &str) {
        self.push(text.as_bytes());
    }

    /// Appends the first `len` bytes of `block`.
    #[inline(always)]
    pub(crate) fn push_prefix<const N: usize>(&mut self, block: &[u8; N], len: usize) {
        let len = self.len + len;
        *self.window() = *block;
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

    /// Appends a copy of bytes already written.
    pub(crate) fn repeat(&mut self, range: Range<usize>) {
        self.spare(range.len());
        self.bytes.copy_within(range.clone(), self.len);
        self.len += range.len();
    }

    pub(crate) fn insert(&mut self, at: usize, bytes: &[u8]) {
        self.push(bytes);
        self.bytes[at..self.len].rotate_right(bytes.len());
    }

    pub(crate) fn remove(&mut self, range: Range<usize>) {
        self.bytes.copy_within(range.end..self.len, range.start);
        self.len -= range.len();
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, extra: usize) -> &mut [u8] {
        let end = self.len + extra;
        self.bytes.resize(end.max(self.bytes.len() * 2).max(512), 0);
        &mut self.bytes[self.len..end]
    }
}

impl fmt::Write for Buf {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
