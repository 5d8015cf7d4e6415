//! The fields that a line inherits.

use super::pairs::KeySet;
use super::{Encoder, Pairs, Piece};
use crate::format::Workspace;
use crate::model::rank::Rank;
use crate::model::site::KeyHash;
use crate::text::Block;

/// The fields of one span, or of one context bound to the logger, encoded once.
#[derive(Default)]
pub(crate) struct SpanFields {
    pub(crate) pairs: Pairs,
    pub(crate) name: NameParts,
}

/// What a span's `logger` fields append to the logger's name, by the index of each field.
#[derive(Default)]
pub(crate) struct NameParts(Vec<String>);

impl NameParts {
    pub(crate) fn of_field(&mut self, index: usize) -> &mut String {
        if self.0.len() <= index {
            self.0.resize(index + 1, String::new());
        }
        &mut self.0[index]
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.0.iter_mut().for_each(String::clear);
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.0.iter().map(|part| size_of::<String>() + part.capacity()).sum()
    }
}

/// The logger's own fields and those of every open span, from outer to inner, each key once.
pub(crate) struct Context {
    pub(crate) pairs: Pairs,
    pub(crate) name: Piece,
    pub(crate) name_text: String,
    /// The keys of `pairs` and of the header.
    pub(super) taken: KeySet,
    /// The encoder and the text that `name` was made from. It seldom changes.
    named: (u64, String),
    /// Changes whenever `name` does.
    pub(super) name_serial: usize,
    /// Changes whenever `taken` does.
    pub(super) keys_serial: usize,
    /// `name`, unless it is too long.
    pub(super) name_block: Option<Block<96>>,
    /// The threshold that was applied, if any field has a level of its own.
    pub(crate) detail: Option<Rank>,
    /// What this was built from, so that the next event can tell whether it still holds.
    pub(crate) stamp: (u64, u64, u64),
    /// The spans being merged, innermost first.
    pub(crate) chain: Vec<u32>,
}

impl Context {
    pub(super) fn new() -> Self {
        Self {
            pairs: Pairs::with_capacity(4096, 64),
            name: Piece::new(),
            name_text: String::with_capacity(256),
            taken: KeySet::default(),
            named: (0, String::with_capacity(256)),
            name_serial: 0,
            keys_serial: 0,
            name_block: None,
            detail: None,
            stamp: (0, 0, 0),
            chain: Vec::with_capacity(64),
        }
    }

    pub(super) fn capacity(&self) -> usize {
        let chain = self.chain.capacity() * size_of::<u32>();
        self.pairs.capacity() + self.name.bytes.capacity() + 2 * self.name_text.capacity() + chain
    }

    pub(crate) fn start(&mut self, name: &str) {
        self.pairs.clear();
        self.name_text.clear();
        self.name_text.push_str(name);
        self.detail = None;
        self.stamp = (0, 0, 0);
    }

    #[inline]
    pub(crate) fn add(&mut self, encoder: &Encoder, inner: &SpanFields, detail: impl Fn() -> Rank) {
        if self.detail.is_none() && inner.pairs.most_verbose != Rank::OFF {
            self.detail = Some(detail());
        }
        let detail = self.detail.unwrap_or(Rank::OFF);
        self.pairs.extend(&inner.pairs, encoder.dialect.keeps_identical, detail);
        inner.name.0.iter().for_each(|part| encoder.append_name(&mut self.name_text, part));
    }

    pub(crate) fn finish(&mut self, encoder: &Encoder, work: &mut Workspace) {
        if self.named.0 != encoder.id || self.named.1 != self.name_text {
            encoder.name(&mut self.name, work, &self.name_text);
            self.named.0 = encoder.id;
            self.name_serial += 1;
            self.name_block = Block::new(self.name.bytes.as_bytes());
            self.named.1.clone_from(&self.name_text);
        }
        let mut taken = self.pairs.keys;
        taken.add_all(&encoder.reserved_set);
        if taken.differs(&self.taken) {
            self.taken = taken;
            self.keys_serial += 1;
        }
    }

    /// Whether the header or the context has a key that is written as it is.
    #[inline]
    pub(super) fn has_key(&self, encoder: &Encoder, hash: KeyHash, key: &str) -> bool {
        let key = key.as_bytes();
        self.taken.may_contain(hash)
            && (encoder.is_reserved(key) || self.pairs.position(hash, key).is_some())
    }
}

impl Encoder {
    /// Adds a part to a dotted logger name.
    #[inline]
    pub(crate) fn append_name(&self, name: &mut String, part: &str) {
        if !part.is_empty() && name.len() <= self.limit {
            if !name.is_empty() {
                name.push('.');
            }
            name.push_str(self.clip(part));
        }
    }
}
