//! The message, the caller or the logger's name, as a format has encoded it.

use super::{Block, Buf};

/// Nearly every part is short, and is then kept where it takes no allocation and no `memcpy`. One
/// that a line lacks is empty.
pub(crate) struct HeaderPart {
    short: Block<64>,
    /// The part while it is written, and afterwards if it is long.
    long: Buf,
    /// Where its key and punctuation end.
    pub(crate) value: usize,
}

impl HeaderPart {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self { short: Block::EMPTY, long: Buf::with_capacity(capacity), value: 0 }
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.long.capacity()
    }

    /// Replaces the part with what `write` adds through [`Self::key`] and [`Self::value`].
    #[inline]
    pub(crate) fn set<R>(&mut self, write: impl FnOnce(&mut Self) -> R) -> R {
        self.long.clear();
        self.value = 0;
        let result = write(self);
        self.long.move_to(&mut self.short);
        result
    }

    /// Where to write what comes before the value.
    #[inline]
    pub(crate) fn key(&mut self) -> &mut Buf {
        &mut self.long
    }

    #[inline]
    pub(crate) fn value(&mut self) -> &mut Buf {
        self.value = self.long.len();
        &mut self.long
    }

    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        if self.is_short() { self.short.as_bytes() } else { self.long.as_bytes() }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.long.len() + self.short.len() == 0
    }

    pub(crate) fn write(&self, out: &mut Buf) {
        Self::write_all([self], out);
    }

    #[inline(always)]
    pub(crate) fn write_all<const N: usize>(parts: [&Self; N], out: &mut Buf) {
        match out.try_burst() {
            Some(mut burst) if parts.iter().fold(0, |all, part| all | part.long.len()) == 0 => {
                parts.iter().for_each(|part| part.short.put(&mut burst));
                burst.keep();
            }
            _ => parts.iter().for_each(|part| part.write_slowly(out)),
        }
    }

    #[cold]
    fn write_slowly(&self, out: &mut Buf) {
        out.push(self.as_bytes());
    }

    #[inline]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        (self.short, self.value) = (other.short, other.value);
        self.long.clear();
        if !other.is_short() {
            other.write_slowly(&mut self.long);
        }
    }

    #[inline]
    pub(crate) fn is_short(&self) -> bool {
        self.long.len() == 0
    }

    /// A copy of a part that is short, which takes no allocation.
    #[inline]
    pub(crate) fn short_copy(&self) -> Self {
        Self { long: Buf::default(), ..*self }
    }
}
