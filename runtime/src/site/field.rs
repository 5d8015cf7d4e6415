//! The static description of one field.

use crate::Shape;
use crate::rank::Rank;

/// Keys shorter than this are copied as one block.
pub(crate) const PADDED_KEY: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct FieldDef {
    pub(crate) key: &'static str,
    /// The key and then zeros, if `is_simple`.
    pub(crate) padded: [u8; PADDED_KEY],
    pub(crate) hash: KeyHash,
    /// Whether the key is short and reads the same in every format.
    pub(crate) is_simple: bool,
    /// Whether `is_simple` holds and no option asks for special treatment.
    pub(crate) is_ordinary: bool,
    /// Whether the key was chosen with `rename`, which allows a header's key.
    pub(crate) is_renamed: bool,
    pub(crate) keep_empty: bool,
    pub(crate) is_error: bool,
    pub(crate) is_logger: bool,
    pub(crate) is_redacted: bool,
    /// Whether the field comes from a flattened `Option`.
    pub(crate) is_optional: bool,
    /// The threshold that the field needs.
    pub(crate) rank: Rank,
    pub(crate) max_items: usize,
    pub(crate) doc: &'static str,
    pub(crate) shape: fn() -> Shape,
}

impl FieldDef {
    /// `is_word` says that `key` has only letters, digits and `-_./`. The derive finds that out,
    /// since a loop here would run in the compiler's interpreter.
    pub const fn new(key: &'static str, is_word: bool, shape: fn() -> Shape) -> Self {
        let is_simple = is_word && key.len() < PADDED_KEY;
        let mut padded = [0; PADDED_KEY];
        if is_simple {
            padded.split_at_mut(key.len()).0.copy_from_slice(key.as_bytes());
        }
        Self {
            key,
            padded,
            hash: KeyHash::of(key.as_bytes()),
            is_simple,
            is_ordinary: is_simple,
            is_renamed: false,
            keep_empty: false,
            is_error: false,
            is_logger: false,
            is_redacted: false,
            is_optional: false,
            rank: Rank::OFF,
            max_items: usize::MAX,
            doc: "",
            shape,
        }
    }

    pub const fn renamed(self) -> Self {
        Self { is_renamed: true, ..self }
    }

    pub const fn keep_empty(self) -> Self {
        Self { keep_empty: true, ..self }
    }

    /// An error with no text still happened, so it is written, as Go writes it.
    pub const fn error(self) -> Self {
        Self { is_error: true, keep_empty: true, is_ordinary: false, ..self }
    }

    pub const fn logger(self) -> Self {
        Self { is_logger: true, is_ordinary: false, ..self }
    }

    pub const fn redacted(self) -> Self {
        Self { is_redacted: true, ..self }
    }

    pub const fn level(self, rank: Rank) -> Self {
        if rank.0 > self.rank.0 { Self { rank, is_ordinary: false, ..self } } else { self }
    }

    pub const fn max(self, max_items: usize) -> Self {
        Self { max_items, ..self }
    }

    pub const fn doc(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }
}

/// Ten bits of a key: enough to rule out nearly every repeat without comparing text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeyHash(pub(crate) u16);

impl KeyHash {
    pub(crate) const BITS: u32 = 10;

    #[inline]
    pub(crate) const fn of(key: &[u8]) -> Self {
        let [first, ..] = *key else { return Self(0) };
        let len = key.len();
        let sample = u32::from_le_bytes([first, key[len / 2], key[len - 1], len as u8]);
        Self((sample.wrapping_mul(0x9e37_79b1) >> (32 - Self::BITS)) as u16)
    }
}
