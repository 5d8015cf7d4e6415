//! Encoded text that is written again and again.

use super::Buf;

/// Up to `N` bytes, kept where they can be copied without a call to `memcpy`.
#[derive(Clone, Copy)]
pub(crate) struct Block<const N: usize> {
    bytes: [u8; N],
    len: usize,
}

impl<const N: usize> Block<N> {
    pub(crate) const EMPTY: Self = Self { bytes: [0; N], len: 0 };

    /// Gives `None` if `text` is too long.
    pub(crate) fn new(text: &[u8]) -> Option<Self> {
        let mut block = Self { len: text.len(), ..Self::EMPTY };
        block.bytes.get_mut(..text.len())?.copy_from_slice(text);
        Some(block)
    }

    #[inline(always)]
    pub(crate) fn write(&self, out: &mut Buf) {
        let (to, usual) = (out.window::<N>(), N.min(32));
        to[..usual].copy_from_slice(&self.bytes[..usual]);
        if self.len > usual {
            to[usual..].copy_from_slice(&self.bytes[usual..]);
        }
        out.advance(self.len);
    }
}
