//! Keeps each key to one use, and off the header's. Both are repairs of finished pairs, made only
//! when a quick test says that they may be needed.

use super::description::DISPLACED;
use crate::value::pairs::{KeyHash, KeySet, Note, Pair, Pairs, Tag};
use crate::value::pool;
use crate::value::walk::WriteState;

/// Set in [`Tag::index`] for the fields of a plain span.
const OF_PLAIN_SPAN: u16 = 1 << 15;
/// The header's keys in the Elastic Common Schema.
const ECS_HEADER: [&str; 2] = ["@timestamp", "log.level"];
/// Objects of that schema whose names the header or the logger's own fields have. Elasticsearch
/// refuses a line that has anything else under one of them.
const ECS_OBJECTS: [&str; 4] = ["error", "event", "log", "span"];

/// A pair whose key is taken.
pub(super) struct Clash {
    index: usize,
    repair: Repair,
}

enum Repair {
    Remove(usize),
    Prefix,
    /// The logger's own key stays, and so does the program's value.
    PrefixEarlier(usize),
}

pub(super) struct KeyRules {
    /// The keys that a field cannot have.
    reserved: Vec<(KeyHash, String)>,
    /// The keys that only an object can have.
    objects: &'static [&'static str],
    /// The keys of both.
    pub(super) reserved_set: KeySet,
    /// Whether a repeat with the same value leaves the earlier pair where it is, as klog does.
    keeps_identical: bool,
}

impl KeyRules {
    pub(super) fn new<'a>(reserved: impl Iterator<Item = &'a str>, keeps_identical: bool) -> Self {
        let reserved =
            Vec::from_iter(reserved.map(|key| (KeyHash::of(key.as_bytes()), key.into())));
        let mut reserved_set = KeySet::EMPTY;
        reserved.iter().for_each(|(hash, _)| _ = reserved_set.insert(*hash));
        let is_reserved = |key: &&str| reserved.iter().any(|it: &(_, String)| it.1 == *key);
        let objects: &[&str] = if ECS_HEADER.iter().all(is_reserved) { &ECS_OBJECTS } else { &[] };
        objects.iter().for_each(|key| _ = reserved_set.insert(KeyHash::of(key.as_bytes())));
        Self { reserved, objects, reserved_set, keeps_identical }
    }

    /// The first pair from `first` on whose key is taken, and what to do about it. `seen` has the
    /// keys of the header and of the pairs before `first`, and gets those up to that pair.
    #[inline(always)]
    pub(super) fn clash(&self, pairs: &Pairs, seen: &mut KeySet, first: usize) -> Option<Clash> {
        for (index, note) in (first..).zip(pairs.notes.get(first..)?) {
            if seen.insert(note.tag.hash)
                && let Some(repair) = self.repair_for(pairs, index)
            {
                return Some(Clash { index, repair });
            }
        }
        None
    }

    fn refuses(&self, pair: Pair<'_>) -> bool {
        let is_it = |key: &str| key.as_bytes() == pair.key();
        self.reserved.iter().any(|(hash, key)| *hash == pair.tag.hash && is_it(key))
            || (self.objects.iter().any(|key| is_it(key)) && !pair.value().starts_with(b"{"))
    }

    #[inline(never)]
    fn repair_for(&self, pairs: &Pairs, index: usize) -> Option<Repair> {
        let note = &pairs.notes[index];
        let Tag { hash, is_error, prefixes, .. } = note.tag;
        if self.reserved_set.has(hash) && !is_error && self.refuses(pairs.get(index)) {
            return Some(Repair::Prefix);
        }
        let at = pairs.notes[..index].iter().rposition(|it| pairs.have_one_key(it, note))?;
        Some(if note.tag.index >= Tag::ADDED {
            Repair::PrefixEarlier(at)
        } else if note.tag.index & !pairs.notes[at].tag.index & OF_PLAIN_SPAN != 0 {
            // A typed context's keys say what the line is about, so a helper's arguments give way.
            let is_same = pairs.get(at).bytes == pairs.get(index).bytes;
            if is_same { Repair::Remove(index) } else { Repair::Prefix }
        } else if pairs.notes[at].tag.prefixes != prefixes {
            // `msg` with a prefix and a real `fields.msg` are two fields, so keep both.
            Repair::Prefix
        } else if self.keeps_identical && pairs.get(at).bytes == pairs.get(index).bytes {
            Repair::Remove(index)
        } else {
            Repair::Remove(at)
        })
    }

    /// Repairs `clash` and the pairs after it, so that the last use of a key wins. Gives how many of
    /// the `earlier` first pairs are left.
    #[inline(never)]
    pub(super) fn settle(
        &self,
        pairs: &mut Pairs,
        seen: &mut KeySet,
        clash: Clash,
        mut earlier: usize,
    ) -> usize {
        let mut next = Some(clash);
        while let Some(Clash { mut index, repair }) = next {
            match repair {
                Repair::Remove(gone) => {
                    pairs.remove(gone);
                    earlier -= usize::from(gone < earlier);
                }
                Repair::Prefix => add_prefix(pairs, seen, index),
                Repair::PrefixEarlier(at) => {
                    while is_repeated(pairs, at) {
                        add_prefix(pairs, seen, at);
                    }
                    index += 1;
                }
            }
            next = self.clash(pairs, seen, index);
        }
        earlier
    }
}

/// Marks the pairs as a plain span's, which never hide those of a typed context.
pub(crate) fn mark_plain(pairs: &mut Pairs) {
    pairs.notes.iter_mut().for_each(|note| note.tag.index |= OF_PLAIN_SPAN);
}

/// A field's place in its span, from a [`Tag::index`] that may be marked.
pub(crate) fn declared_place(index: u16) -> usize {
    (index & !OF_PLAIN_SPAN).into()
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
    pairs.insert(index, key.start, DISPLACED.as_bytes());
    let hash = KeyHash::of(pairs.get(index).key());
    let tag = &mut pairs.notes[index].tag;
    (tag.hash, tag.prefixes, tag.is_error) = (hash, tag.prefixes + 1, false);
    seen.insert(hash);
}

/// A nested value in logfmt is several pairs, each of which starts with the field's key.
fn prefix_later_leaves(pairs: &mut Pairs, index: usize, end: usize) {
    let Note { start, value, .. } = pairs.notes[index];
    pool::with(|spare: &mut WriteState| {
        let (leaves, mut is_quoted, mut is_escaped) = (spare.out(), false, false);
        leaves.clear();
        for &byte in &pairs.bytes.as_bytes()[value..end] {
            leaves.byte(byte);
            if byte == b' ' && !is_quoted {
                leaves.push_str(DISPLACED);
            }
            is_quoted ^= byte == b'"' && !is_escaped;
            is_escaped = is_quoted && !is_escaped && byte == b'\\';
        }
        let (over, more) = leaves.as_bytes().split_at(end - value);
        pairs.bytes.overwrite(value, over);
        pairs.insert(index, end - start, more);
    });
}
