//! Encoded text that is written again and again.

use super::{Buf, Burst};

/// Up to `N` bytes, kept where they can be copied without a call to `memcpy`.
#[derive(Clone, Copy)]
pub(crate) struct Block<const N: usize> {
    bytes: [u8; N],
    len: u8,
}

impl<const N: usize> Block<N> {
    pub(crate) const EMPTY: Self = Self { bytes: [0; N], len: 0 };

    /// Gives `None` if `text` is too long.
    pub(crate) fn new(text: &[u8]) -> Option<Self> {
        let mut block = Self { len: text.len().try_into().ok()?, ..Self::EMPTY };
        block.bytes.get_mut(..text.len())?.copy_from_slice(text);
        Some(block)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len.into()
    }

    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len()]
    }

    /// Takes the first `len` of `bytes`.
    #[inline]
    pub(super) fn set(&mut self, bytes: &[u8; N], len: usize) {
        self.bytes = *bytes;
        self.len = len as u8;
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline]
    pub(crate) fn write(&self, out: &mut Buf) {
        self.copy(out.window::<N>());
        out.advance(self.len());
    }

    #[inline]
    pub(crate) fn put(&self, out: &mut Burst<'_>) {
        self.copy(out.room());
        out.advance(self.len());
    }

    #[inline(always)]
    fn copy(&self, to: &mut [u8]) {
        let usual = N.min(32);
        to[..usual].copy_from_slice(&self.bytes[..usual]);
        if self.len() > usual {
            to[usual..N].copy_from_slice(&self.bytes[usual..]);
        }
    }
}
