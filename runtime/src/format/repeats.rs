//! Keeps each key to one use, and off the header's. Both are repairs of finished pairs, made only
//! when a quick test says that they may be needed.

use super::line::HeaderKeys;
use crate::model::pairs::{KeyHash, KeySet, Note, Pairs, Tag};

/// What is put before a key that the header has.
const PREFIX: &[u8] = b"fields.";
/// The key that marks a line that was cut to fit.
pub(super) const TRUNCATED: &str = "truncated";

pub(super) struct KeyRules {
    /// The keys that a field cannot have.
    reserved: Vec<(KeyHash, String)>,
    pub(super) reserved_set: KeySet,
    keeps_identical: bool,
}

impl KeyRules {
    pub(super) fn new(keys: &HeaderKeys) -> Self {
        let reserved = keys.header.iter().map(String::as_str).chain([&*keys.error, TRUNCATED]);
        let reserved =
            Vec::from_iter(reserved.map(|key| (KeyHash::of(key.as_bytes()), key.into())));
        let mut reserved_set = KeySet::EMPTY;
        reserved.iter().for_each(|(hash, _)| _ = reserved_set.insert(*hash));
        Self { reserved, reserved_set, keeps_identical: keys.keeps_identical }
    }

    /// The first pair from `first` on whose key is taken. `seen` has the keys of the header and of
    /// the pairs before `first`, and gets those up to that pair.
    #[inline]
    pub(super) fn clash(&self, pairs: &Pairs, seen: &mut KeySet, first: usize) -> Option<usize> {
        let mut notes = (first..).zip(&pairs.notes[first..]);
        notes
            .find(|(at, note)| seen.insert(note.tag.hash) && self.is_taken(pairs, *at))
            .map(|it| it.0)
    }

    #[inline(never)]
    fn is_taken(&self, pairs: &Pairs, index: usize) -> bool {
        let pair = pairs.get(index);
        find(pairs, index, pair.tag.hash, pair.key()).is_some() || self.is_reserved(pairs, index)
    }

    fn is_reserved(&self, pairs: &Pairs, index: usize) -> bool {
        let hash = pairs.notes[index].tag.hash;
        let is_it = |it: &(_, String)| it.0 == hash && it.1.as_bytes() == pairs.get(index).key();
        self.reserved_set.has(hash)
            && !pairs.notes[index].tag.is_error
            && self.reserved.iter().any(is_it)
    }

    /// Repairs the pairs from `index` on, so that the last use of a key wins. `seen` has the keys
    /// of the header and of the pairs before them. Gives how many of the `earlier` first are left.
    #[inline]
    pub(super) fn settle(
        &self,
        pairs: &mut Pairs,
        seen: &mut KeySet,
        mut index: usize,
        mut earlier: usize,
    ) -> usize {
        while let Some(note) = pairs.notes.get(index) {
            let gone = seen.insert(note.tag.hash).then(|| self.repair(pairs, seen, index));
            match gone.flatten() {
                Some(gone) => earlier -= usize::from(gone < earlier),
                None => index += 1,
            }
        }
        earlier
    }

    /// Gives the index of the pair that had to go, if one did.
    #[inline(never)]
    fn repair(&self, pairs: &mut Pairs, seen: &mut KeySet, index: usize) -> Option<usize> {
        if self.is_reserved(pairs, index) {
            add_prefix(pairs, seen, index);
        }
        loop {
            let pair = pairs.get(index);
            let at = find(pairs, index, pair.tag.hash, pair.key())?;
            let earlier = pairs.get(at);
            if pair.tag.index >= Tag::ADDED {
                // The logger's own key stays, and so does the program's value.
                add_prefix(pairs, seen, at);
                while is_repeated(pairs, at) {
                    add_prefix(pairs, seen, at);
                }
                return None;
            }
            if earlier.tag.prefixes == pair.tag.prefixes {
                let is_kept = self.keeps_identical && earlier.bytes == pair.bytes;
                let gone = if is_kept { index } else { at };
                pairs.remove(gone);
                return Some(gone);
            }
            // `msg` with a prefix and a real `fields.msg` are two fields, so keep both.
            add_prefix(pairs, seen, index);
        }
    }
}

/// Looks for `key` among the first `count` pairs.
#[inline]
fn find(pairs: &Pairs, count: usize, hash: KeyHash, key: &[u8]) -> Option<usize> {
    let mut alike = pairs.notes[..count].iter().enumerate().filter(|it| it.1.tag.hash == hash);
    alike.find(|it| has_key(pairs, it.0, key)).map(|it| it.0)
}

#[inline(never)]
fn has_key(pairs: &Pairs, index: usize, key: &[u8]) -> bool {
    pairs.get(index).key() == key
}

fn is_repeated(pairs: &Pairs, index: usize) -> bool {
    pairs.iter().filter(|pair| pair.key() == pairs.get(index).key()).count() > 1
}

#[cold]
fn add_prefix(pairs: &mut Pairs, seen: &mut KeySet, index: usize) {
    let pair = pairs.get(index);
    let (key, end) = (pair.key_range(), pairs.start(index + 1));
    if pair.bytes[key.end] == b'.' {
        prefix_later_leaves(pairs, index, end);
    }
    pairs.insert(index, key.start, PREFIX);
    let hash = KeyHash::of(pairs.get(index).key());
    let tag = &mut pairs.notes[index].tag;
    (tag.hash, tag.prefixes) = (hash, tag.prefixes + 1);
    seen.insert(hash);
}

/// A nested value in logfmt is several pairs, each of which starts with the field's key.
fn prefix_later_leaves(pairs: &mut Pairs, index: usize, end: usize) {
    let Note { start, value, .. } = pairs.notes[index];
    let (mut leaves, mut is_quoted, mut is_escaped) = (Vec::new(), false, false);
    for &byte in &pairs.bytes.as_bytes()[value..end] {
        leaves.push(byte);
        if byte == b' ' && !is_quoted {
            leaves.extend(PREFIX);
        }
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = is_quoted && !is_escaped && byte == b'\\';
    }
    let (over, more) = leaves.split_at(end - value);
    pairs.bytes.overwrite(value, over);
    pairs.insert(index, end - start, more);
}
