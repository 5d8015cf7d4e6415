//! The fields that a line inherits.

use super::pairs::KeySet;
use super::{Encoder, Pairs, Piece};
use crate::format::Workspace;
use crate::rank::Rank;

/// The fields of one span, or of one context bound to the logger, encoded once.
#[derive(Default)]
pub(crate) struct SpanFields {
    pub(crate) pairs: Pairs,
    /// What it appends to the logger's name.
    pub(crate) name: String,
}

/// The logger's own fields and those of every open span, from outer to inner, each key once.
pub(crate) struct Context {
    pub(crate) pairs: Pairs,
    pub(crate) name: Piece,
    pub(crate) name_text: String,
    /// The keys of `pairs` and of the header.
    pub(super) taken: KeySet,
    /// Whether a line can take the bytes as they are, wherever its format puts an error.
    pub(super) is_ordinary: bool,
    /// The threshold that was applied, if any field has a level of its own.
    pub(crate) detail: Option<Rank>,
    /// What this was built from, so that the next event can tell whether it still holds.
    pub(crate) stamp: [u64; 3],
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
            is_ordinary: true,
            detail: None,
            stamp: [0; 3],
            chain: Vec::with_capacity(64),
        }
    }

    pub(super) fn capacity(&self) -> usize {
        let chain = self.chain.capacity() * size_of::<u32>();
        self.pairs.capacity() + self.name.bytes.capacity() + self.name_text.capacity() + chain
    }

    pub(crate) fn start(&mut self, name: &str) {
        self.pairs.clear();
        self.name_text.clear();
        self.name_text.push_str(name);
        self.detail = None;
        self.stamp = [0; 3];
    }

    #[inline]
    pub(crate) fn add(&mut self, encoder: &Encoder, inner: &SpanFields, detail: impl Fn() -> Rank) {
        if self.detail.is_none() && inner.pairs.entries.iter().any(|it| it.tag.rank != Rank::OFF) {
            self.detail = Some(detail());
        }
        let detail = self.detail.unwrap_or(Rank::OFF);
        self.pairs.extend(&inner.pairs, encoder.dialect.keeps_identical, |tag| tag.rank <= detail);
        encoder.append_name(&mut self.name_text, &inner.name);
    }

    pub(crate) fn finish(&mut self, encoder: &Encoder, work: &mut Workspace) {
        encoder.name(&mut self.name, work, &self.name_text);
        self.taken = self.pairs.keys.union(&encoder.reserved_set);
        self.is_ordinary = self.pairs.error().is_none();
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
