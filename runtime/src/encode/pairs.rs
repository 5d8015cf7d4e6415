//! Encoded fields, with enough of an index to keep each key to one use.

use crate::model::rank::Rank;
use crate::model::site::KeyHash;
use crate::text::Buf;
use std::ops::{Range, RangeBounds};

/// What a field that clashes with the header is moved under.
pub(super) const ASIDE: &[u8] = b"fields.";

/// A set of keys that can only say "no" or "perhaps".
#[derive(Clone, Copy)]
#[repr(align(16))]
pub(crate) struct KeySet([u8; KeyHash::BYTES]);

impl Default for KeySet {
    #[inline(always)]
    fn default() -> Self {
        Self([0; _])
    }
}

impl KeySet {
    #[inline(always)]
    pub(super) fn insert(&mut self, hash: KeyHash) {
        self.0[usize::from(hash.byte) % KeyHash::BYTES] |= hash.bit;
    }

    #[inline(always)]
    pub(super) fn may_contain(&self, hash: KeyHash) -> bool {
        self.0[usize::from(hash.byte) % KeyHash::BYTES] & hash.bit != 0
    }

    #[inline(always)]
    pub(super) fn may_overlap(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |common, (ours, theirs)| common | (ours & theirs)) != 0
    }

    #[inline(always)]
    pub(super) fn differs(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |changed, (ours, theirs)| changed | (ours ^ theirs))
            != 0
    }

    #[inline(always)]
    pub(super) fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours |= theirs);
    }
}

/// What is known about a field besides its bytes.
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    pub(crate) is_error: bool,
    /// Whether it is the event's, and not a context's.
    pub(crate) is_own: bool,
    /// The threshold that it needs.
    pub(crate) rank: Rank,
    /// Its place among the fields of its event or span.
    pub(crate) index: u16,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) start: usize,
    pub(super) value: usize,
    pub(super) end: usize,
    pub(super) hash: KeyHash,
    /// How many times [`ASIDE`] was put before the key.
    pub(super) asides: u8,
    /// The length of the punctuation on each side of the key.
    pub(super) margin: u8,
    pub(super) tag: Tag,
}

impl Entry {
    #[inline]
    pub(super) fn key(&self) -> Range<usize> {
        self.start + usize::from(self.margin)..self.value - usize::from(self.margin)
    }

    #[inline]
    pub(super) fn moved_to(self, start: usize) -> Self {
        let moved = |at: usize| at - self.start + start;
        Self { start, value: moved(self.value), end: moved(self.end), ..self }
    }
}

pub(crate) struct Pair<'a> {
    pub(crate) key: &'a [u8],
    pub(crate) value: &'a [u8],
    pub(crate) tag: Tag,
}

/// Fields, each with the punctuation that goes before it, ready to be copied into a line.
#[derive(Default)]
pub(crate) struct Pairs {
    pub(super) bytes: Buf,
    pub(super) entries: Vec<Entry>,
    pub(super) keys: KeySet,
    /// Whether a field is an error, or was before another took its key.
    pub(super) has_error: bool,
    /// The highest threshold that a field needs.
    pub(super) most_verbose: Rank,
}

impl Pairs {
    pub(crate) fn with_capacity(bytes: usize, entries: usize) -> Self {
        let entries = Vec::with_capacity(entries);
        Self { bytes: Buf::with_capacity(bytes), entries, ..Self::default() }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.bytes.capacity() + self.entries.capacity() * size_of::<Entry>()
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.entries.clear();
        (self.keys, self.has_error, self.most_verbose) = Default::default();
    }

    #[inline]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.bytes.clear();
        self.bytes.push_short::<32>(&other.bytes);
        self.entries.clear();
        self.entries.extend_from_slice(&other.entries);
        (self.keys, self.has_error, self.most_verbose) =
            (other.keys, other.has_error, other.most_verbose);
    }

    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.bytes.as_bytes()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Pair<'_>> {
        let bytes = self.as_bytes();
        self.entries.iter().map(|entry| Pair {
            key: &bytes[entry.key()],
            value: &bytes[entry.value..entry.end],
            tag: entry.tag,
        })
    }

    pub(crate) fn context_and_own(&self) -> (&[u8], &[u8]) {
        let last_of_context = self.entries.iter().rfind(|entry| !entry.tag.is_own);
        self.as_bytes().split_at(last_of_context.map_or(0, |entry| entry.end))
    }

    pub(crate) fn error(&self) -> Option<Range<usize>> {
        self.entries.iter().find(|entry| entry.tag.is_error).map(|entry| entry.start..entry.end)
    }

    pub(super) fn position(&self, hash: KeyHash, key: &[u8]) -> Option<usize> {
        let is_it = |entry: &Entry| entry.hash == hash && self.as_bytes()[entry.key()] == *key;
        self.entries.iter().position(is_it)
    }

    /// Orders the index by key. The bytes stay where they are.
    pub(super) fn sort(&mut self) {
        let bytes = self.bytes.as_bytes();
        // Most keys differ in their first byte, which saves a call to `memcmp`.
        let first = |entry: &Entry| bytes[entry.key().start];
        let key = |entry: &Entry| &bytes[entry.key()];
        self.entries
            .sort_unstable_by(|a, b| first(a).cmp(&first(b)).then_with(|| key(a).cmp(key(b))));
    }

    /// How many of the sorted pairs come before `key`.
    pub(crate) fn sorted_place(&self, key: &[u8]) -> usize {
        self.entries.partition_point(|entry| self.as_bytes()[entry.key()] < *key)
    }

    /// Writes a range of the pairs, in the order of the index.
    pub(crate) fn write(&self, out: &mut Buf, range: impl RangeBounds<usize>) {
        let entries = &self.entries[(range.start_bound().cloned(), range.end_bound().cloned())];
        entries.iter().for_each(|entry| out.push(&self.as_bytes()[entry.start..entry.end]));
    }

    /// Indexes the pair at the end of the bytes. An earlier one with its key gives way.
    #[inline(always)]
    pub(super) fn commit(&mut self, entry: Entry, keeps_identical: bool) {
        self.has_error |= entry.tag.is_error;
        self.most_verbose = self.most_verbose.max(entry.tag.rank);
        if self.keys.may_contain(entry.hash) {
            return self.commit_repeat(entry, keeps_identical);
        }
        self.keys.insert(entry.hash);
        self.entries.push(entry);
    }

    #[inline(never)]
    fn commit_repeat(&mut self, mut entry: Entry, keeps_identical: bool) {
        while let Some(at) = self.position(entry.hash, &self.as_bytes()[entry.key()]) {
            let earlier = self.entries[at];
            if earlier.asides != entry.asides {
                // `msg` moved aside and a real `fields.msg` are two fields, so keep both.
                self.move_aside(&mut entry);
                continue;
            }
            let gone = earlier.start..earlier.end;
            if keeps_identical && self.as_bytes()[gone.clone()] == self.as_bytes()[entry.start..] {
                return self.bytes.truncate(entry.start);
            }
            self.bytes.remove(gone.clone());
            self.entries.remove(at);
            for later in self.entries[at..].iter_mut().chain([&mut entry]) {
                *later = later.moved_to(later.start - gone.len());
            }
        }
        self.keys.insert(entry.hash);
        self.entries.push(entry);
    }

    #[cold]
    pub(super) fn move_aside(&mut self, entry: &mut Entry) {
        let key = entry.key();
        if self.as_bytes()[key.end] == b'.' {
            self.move_leaves_aside(entry);
        }
        self.bytes.insert(key.start, ASIDE);
        entry.value += ASIDE.len();
        entry.end = self.bytes.len();
        entry.asides += 1;
        entry.hash = KeyHash::of(&self.as_bytes()[entry.key()]);
    }

    /// A nested value in logfmt is several pairs, each of which starts with the field's key.
    fn move_leaves_aside(&mut self, entry: &Entry) {
        let leaves = self.as_bytes()[entry.value..].to_vec();
        self.bytes.truncate(entry.value);
        let (mut quoted, mut escaped) = (false, false);
        for byte in leaves {
            self.bytes.byte(byte);
            if byte == b' ' && !quoted {
                self.bytes.push(ASIDE);
            }
            quoted ^= byte == b'"' && !escaped;
            escaped = quoted && !escaped && byte == b'\\';
        }
    }

    /// Adds the pairs of `other` that `detail` admits, as the inner ones.
    #[inline]
    pub(super) fn extend(&mut self, other: &Self, identical: bool, detail: Rank) {
        if self.entries.is_empty() && other.most_verbose <= detail {
            return self.copy_from(other);
        }
        if other.most_verbose > detail || self.keys.may_overlap(&other.keys) {
            return self.extend_with(other, identical, |tag| tag.rank <= detail);
        }
        let base = self.bytes.len();
        self.bytes.push_short::<32>(&other.bytes);
        self.entries.extend(other.entries.iter().map(|it| it.moved_to(base + it.start)));
        self.keys.add_all(&other.keys);
        self.has_error |= other.has_error;
    }

    /// Adds the pairs of `other` that `keep` accepts, as the inner ones.
    pub(crate) fn extend_with(
        &mut self,
        other: &Self,
        identical: bool,
        keep: impl Fn(Tag) -> bool,
    ) {
        for entry in other.entries.iter().filter(|entry| keep(entry.tag)) {
            let start = self.bytes.len();
            self.bytes.push(&other.as_bytes()[entry.start..entry.end]);
            self.commit(entry.moved_to(start), identical);
        }
    }
}

/// One part of the header: the message, or the logger's name.
pub(crate) struct Piece {
    pub(super) bytes: Buf,
    /// Where its key and punctuation end.
    pub(super) value: usize,
}

impl Piece {
    pub(crate) fn new() -> Self {
        Self { bytes: Buf::with_capacity(512), value: 0 }
    }

    /// Empties the piece, to write what comes before the value.
    #[inline]
    pub(crate) fn start(&mut self) -> &mut Buf {
        self.bytes.clear();
        self.value = 0;
        &mut self.bytes
    }

    #[inline]
    pub(crate) fn value(&mut self) -> &mut Buf {
        self.value = self.bytes.len();
        &mut self.bytes
    }
}
