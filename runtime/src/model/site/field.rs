//! The static description of one field.

use crate::Shape;
use crate::model::rank::Rank;

/// The size of a key's fragment, which is copied as one block.
pub(crate) const FRAGMENT: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct FieldDef {
    pub(crate) key: &'static str,
    /// `,"key":"` and then spaces, if `is_simple`.
    pub(crate) fragment: [u8; FRAGMENT],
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
    /// Whether the field comes from a flattened `Option`.
    pub(crate) is_optional: bool,
    /// The threshold that the field needs.
    pub(crate) rank: Rank,
    pub(crate) max_items: usize,
    /// Whether the next field counts what `max_items` leaves out, in place of a last item.
    pub(crate) counts_apart: bool,
    pub(crate) doc: &'static str,
    pub(crate) shape: fn() -> Shape,
}

impl FieldDef {
    /// The derive makes `fragment`, since a loop here would run in the compiler's interpreter.
    /// It is blank unless the key fits and has only letters, digits and `-_./`.
    pub const fn new(key: &'static str, fragment: &[u8; FRAGMENT], shape: fn() -> Shape) -> Self {
        let is_simple = fragment[0] == b',';
        Self {
            key,
            fragment: *fragment,
            hash: KeyHash::of(key.as_bytes()),
            is_simple,
            is_ordinary: is_simple,
            is_renamed: false,
            keep_empty: false,
            is_error: false,
            is_logger: false,
            is_optional: false,
            rank: Rank::OFF,
            max_items: usize::MAX,
            counts_apart: false,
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

/// A key's place in a set of 1024 bits: enough to rule out nearly every repeat without comparing
/// text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeyHash {
    pub(crate) byte: u8,
    pub(crate) bit: u8,
}

impl KeyHash {
    pub(crate) const BYTES: usize = 128;

    #[inline]
    pub(crate) const fn of(key: &[u8]) -> Self {
        let len = key.len();
        let sample =
            if len == 0 { [0; 4] } else { [key[0], key[len / 2], key[len - 1], len as u8] };
        let mixed = u32::from_le_bytes(sample).wrapping_mul(0x9e37_79b1);
        Self { byte: (mixed >> 25) as u8, bit: 1 << (mixed >> 22 & 7) }
    }
}
