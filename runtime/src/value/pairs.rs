//! Encoded fields, and a note of where each starts.

use super::Rank;
use crate::text::Buf;
use std::ops::Range;

/// A key's place in a set of 2048 bits: enough to rule out nearly every repeat without comparing
/// text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeyHash {
    pub(crate) byte: u8,
    bit: u8,
}

impl KeyHash {
    /// For the error's key, which is the header's and so can only repeat another error's.
    pub(crate) const ERROR: Self = Self::of(b"");

    #[inline]
    pub(crate) const fn of(key: &[u8]) -> Self {
        let len = key.len();
        let sample =
            if len == 0 { [0; 4] } else { [key[0], key[len / 2], key[len - 1], len as u8] };
        let mixed = u32::from_le_bytes(sample).wrapping_mul(0x9e37_79b1);
        Self { byte: (mixed >> 24) as u8, bit: 1 << (mixed >> 21 & 7) }
    }
}

/// A set of keys that can only say "no" or "perhaps".
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(crate) struct KeySet([u8; 256]);

impl KeySet {
    pub(crate) const EMPTY: Self = Self([0; 256]);

    #[inline]
    pub(crate) fn has(&self, hash: KeyHash) -> bool {
        self.0[usize::from(hash.byte)] & hash.bit != 0
    }

    /// Says whether the key may have been there already.
    #[inline]
    pub(crate) fn insert(&mut self, hash: KeyHash) -> bool {
        let byte = &mut self.0[usize::from(hash.byte)];
        std::mem::replace(byte, *byte | hash.bit) & hash.bit != 0
    }
}

/// What is known about a pair besides its bytes.
#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub(crate) struct Tag {
    pub(crate) hash: KeyHash,
    /// Its field's place among those of its event or span.
    pub(crate) index: u16,
    /// The [`Rank::step`]s of the thresholds under which a context's pair is on a line.
    pub(crate) shown_from: u8,
    pub(crate) shown_until: u8,
    pub(crate) is_error: bool,
    /// How many times `fields.` was put before its key.
    pub(crate) prefixes: u8,
}

impl Tag {
    /// The index of a pair that the logger adds, and of one that ends its line whatever else does.
    pub(crate) const ADDED: u16 = u16::MAX - 1;
    pub(crate) const LAST: u16 = u16::MAX;

    pub(crate) const PLAIN: Self = Self {
        hash: KeyHash::ERROR,
        index: 0,
        shown_from: 0,
        shown_until: u8::MAX,
        is_error: false,
        prefixes: 0,
    };

    #[inline]
    pub(crate) fn has_level(self) -> bool {
        [self.shown_from, self.shown_until] != [0, u8::MAX]
    }

    pub(crate) fn is_shown_under(self, threshold: Rank) -> bool {
        (self.shown_from..self.shown_until).contains(&threshold.step())
    }
}

/// Where a pair and its value start. It ends where the next one starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Note {
    pub(crate) start: usize,
    pub(crate) value: usize,
    pub(crate) tag: Tag,
}

impl Note {
    /// A `shift` that wraps around moves it back.
    #[inline]
    fn moved(self, shift: usize) -> Self {
        Self {
            start: self.start.wrapping_add(shift),
            value: self.value.wrapping_add(shift),
            ..self
        }
    }
}

/// One encoded field.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    /// The key and the value, with the punctuation that goes before each.
    pub(crate) bytes: &'a [u8],
    /// Where the value starts.
    pub(crate) value: usize,
    pub(crate) tag: Tag,
}

impl<'a> Pair<'a> {
    /// Where the key is, inside `,"key":` or ` key=`.
    #[inline]
    pub(crate) fn key_range(&self) -> Range<usize> {
        let margin = if self.bytes[0] == b',' { 2 } else { 1 };
        margin..self.value - margin
    }

    #[inline]
    pub(crate) fn key(&self) -> &'a [u8] {
        &self.bytes[self.key_range()]
    }

    pub(crate) fn value(&self) -> &'a [u8] {
        &self.bytes[self.value..]
    }
}

/// Fields that are ready to be copied into a line.
#[derive(Default)]
pub(crate) struct Pairs {
    pub(crate) bytes: Buf,
    pub(crate) notes: Vec<Note>,
    /// Whether something is missing, so that a line is marked as cut even if it fits.
    pub(crate) is_incomplete: bool,
    /// Whether some key may be here twice, or may be one of the header's.
    pub(crate) may_repeat: bool,
}

impl Pairs {
    pub(crate) fn with_capacity(bytes: usize, notes: usize) -> Self {
        let (bytes, notes) = (Buf::with_capacity(bytes), Vec::with_capacity(notes));
        Self { bytes, notes, is_incomplete: false, may_repeat: false }
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.bytes.capacity() + self.notes.capacity() * size_of::<Note>()
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.notes.len()
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.notes.clear();
        (self.is_incomplete, self.may_repeat) = (false, false);
    }

    /// Where the pair with this index starts, or where one more would.
    #[inline]
    pub(crate) fn start(&self, index: usize) -> usize {
        self.notes.get(index).map_or(self.bytes.len(), |note| note.start)
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Pair<'_> {
        let Note { start, value, tag } = self.notes[index];
        let bytes = &self.bytes.as_bytes()[start..self.start(index + 1)];
        Pair { bytes, value: value - start, tag }
    }

    #[inline]
    pub(crate) fn have_one_key(&self, one: &Note, other: &Note) -> bool {
        // The last byte before a value may differ, since logfmt has a dot there for a nested one.
        let lead = |note: &Note| &self.bytes.as_bytes()[note.start..note.value - 1];
        one.tag.hash == other.tag.hash && lead(one) == lead(other)
    }

    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.bytes.as_bytes()
    }

    /// Where in [`Pairs::as_bytes`] the error is.
    pub(crate) fn error(&self) -> Option<Range<usize>> {
        let index = self.notes.iter().position(|note| note.tag.is_error)?;
        Some(self.start(index)..self.start(index + 1))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Pair<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(crate) fn push(&mut self, pair: Pair<'_>) {
        let start = self.bytes.len();
        self.notes.push(Note { start, value: start + pair.value, tag: pair.tag });
        self.bytes.push(pair.bytes);
    }

    #[inline]
    pub(crate) fn append(&mut self, other: &Self) {
        let shift = self.bytes.len();
        self.notes.extend(other.notes.iter().map(|note| note.moved(shift)));
        self.bytes.push(other.as_bytes());
        self.is_incomplete |= other.is_incomplete;
    }

    #[inline]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.clear();
        if other.len() > 0 {
            self.bytes.push(other.as_bytes());
            self.notes.extend_from_slice(&other.notes);
        }
        self.is_incomplete = other.is_incomplete;
    }

    pub(crate) fn remove(&mut self, index: usize) {
        let gone = self.start(index)..self.start(index + 1);
        self.bytes.remove(gone.clone());
        self.notes.remove(index);
        let shift = gone.start.wrapping_sub(gone.end);
        self.notes[index..].iter_mut().for_each(|later| *later = later.moved(shift));
    }

    /// Puts `bytes` into the pair with this index, `at` bytes from its start.
    pub(crate) fn insert(&mut self, index: usize, at: usize, bytes: &[u8]) {
        let at = self.start(index) + at;
        self.bytes.insert(at, bytes);
        if at < self.notes[index].value {
            self.notes[index].value += bytes.len();
        }
        self.notes[index + 1..].iter_mut().for_each(|later| *later = later.moved(bytes.len()));
    }
}
