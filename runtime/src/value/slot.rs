//! Where a value goes: its key, and the options of its field.

use super::Rank;
use super::pairs::{KeyHash, Tag};
use crate::Shape;
use crate::text::scan::{self, Clean};

/// The size of a key's fragment, which is copied as one block.
pub(crate) const FRAGMENT: usize = 32;

scan::clean! {
    /// What every format writes in a key as it is.
    InSimpleKey: b'-'..=b'9', b'A'..=b'Z', b'_'..=b'_', b'a'..=b'z' except b"";
}

/// A field as its derive declares it.
pub type FieldDef = Slot<'static>;

#[derive(Clone, Copy, Debug)]
pub struct Slot<'a> {
    pub(crate) key: &'a str,
    /// `,"key":` and then padding, if the key is simple.
    pub(crate) fragment: [u8; FRAGMENT],
    /// How much of the fragment is not padding, or 0 unless the key is simple.
    pub(crate) fragment_len: u8,
    /// The key's hash, the field's index and its levels, as kept with each written pair.
    pub(crate) tag: Tag,
    pub(crate) position: Position,
    /// The field, if a `Keyed` value has replaced its key.
    pub(crate) declared: Option<&'a Slot<'a>>,
    /// Whether the key was chosen with `rename`, which allows a header's key.
    pub(crate) is_renamed: bool,
    pub(crate) keep_empty: bool,
    pub(crate) is_error: bool,
    pub(crate) is_logger: bool,
    /// Whether it is the message of an inline call or a plain event.
    pub(crate) is_message: bool,
    /// Whether it is its line's error if it has the key that the format gives to errors.
    pub(crate) may_be_error: bool,
    /// Whether the value is the text of a `Display`, a `Debug` or an error.
    pub(crate) is_formatted: bool,
    /// Whether the field comes from a flattened `Option`.
    pub(crate) is_optional: bool,
    /// Whether the field is the data of one variant of an enum, and so excludes the others' data.
    pub(crate) is_variant: bool,
    /// Whether the next field counts what `max_items` leaves out, in place of a last item.
    pub(crate) has_others: bool,
    /// Whether it does so for a list of text too, because `others` named it.
    pub(crate) counts_text_apart: bool,
    /// The threshold that the field needs.
    pub(crate) rank: Rank,
    pub(crate) max_items: usize,
    pub(crate) doc: &'static str,
    pub(crate) shape: fn() -> Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    /// Of an event, a context or an object. It is left out, key and all, if it has no value.
    Field,
    /// Of a list.
    Item,
    /// The key of a map's entry.
    Key,
    /// The value of a map's entry, whose key is written already.
    Value,
}

impl FieldDef {
    pub(crate) const ITEM: Self = Self { position: Position::Item, ..Self::named("").keep_empty() };
    pub(crate) const MESSAGE: Self = Self::named("message").message();
    pub(crate) const KEY: Self = Self { position: Position::Key, ..Self::ITEM };
    pub(crate) const VALUE: Self = Self { position: Position::Value, ..Self::ITEM };

    /// The derive makes `fragment`, since a loop here would run in the compiler's interpreter.
    /// It is blank unless the key fits and has only letters, digits and `-_./`, and no
    /// earlier field has it.
    pub const fn new(
        index: u16,
        key: &'static str,
        fragment: &[u8; FRAGMENT],
        shape: fn() -> Shape,
    ) -> Self {
        let tag = Tag { hash: KeyHash::of(key.as_bytes()), index, ..Tag::PLAIN };
        let fragment_len = if fragment[0] == b',' { key.len() as u8 + 4 } else { 0 };
        Self { fragment: *fragment, fragment_len, tag, shape, ..Self::named(key) }
    }

    /// The same field under a longer key, where an error is a field like any other.
    pub(super) const fn with_key(self, key: &'static str) -> Self {
        let Self { fragment, fragment_len, tag, .. } =
            Self::new(0, key, &fragment(key), self.shape);
        let tag = Tag { hash: tag.hash, is_error: false, ..self.tag };
        Self { key, fragment, fragment_len, tag, is_error: false, is_renamed: false, ..self }
    }

    /// A key of the library's own.
    pub(crate) const fn spelt(index: u16, key: &'static str) -> Self {
        Self::new(index, key, &fragment(key), || Shape::ANY)
    }
}

/// What [`FieldDef::new`] takes, for a key that the derive cannot see.
const fn fragment(key: &str) -> [u8; FRAGMENT] {
    let (key, mut fragment, mut at) = (key.as_bytes(), [b' '; FRAGMENT], 0);
    if key.len() + 4 >= FRAGMENT {
        return fragment;
    }
    while at < key.len() {
        if InSimpleKey::SUSPECTS[key[at] as usize] {
            return [b' '; FRAGMENT];
        }
        (fragment[at + 2], at) = (key[at], at + 1);
    }
    (fragment[0], fragment[1], fragment[at + 2], fragment[at + 3]) = (b',', b'"', b'"', b':');
    fragment
}

impl<'a> Slot<'a> {
    /// A field whose key is known only at run time.
    #[inline(always)]
    pub(crate) const fn named(key: &'a str) -> Self {
        Self {
            key,
            fragment: [0; FRAGMENT],
            fragment_len: 0,
            tag: Tag::PLAIN,
            position: Position::Field,
            declared: None,
            is_renamed: false,
            keep_empty: false,
            is_error: false,
            is_logger: false,
            is_message: false,
            may_be_error: false,
            is_formatted: false,
            is_optional: false,
            is_variant: false,
            has_others: false,
            counts_text_apart: false,
            rank: Rank::OFF,
            max_items: usize::MAX,
            doc: "",
            shape: || Shape::ANY,
        }
    }

    /// Spells the key at run time, as a derive would have. The caller has to look out for repeats.
    #[inline]
    pub(crate) fn spell_key(&mut self) {
        let (key, to) = (self.key.as_bytes(), &mut self.fragment);
        self.tag.hash = KeyHash::of(key);
        if (1..FRAGMENT - 4).contains(&key.len()) && scan::copy::<InSimpleKey>(&mut to[2..], key) {
            (to[0], to[1], to[key.len() + 2], to[key.len() + 3]) = (b',', b'"', b'"', b':');
            self.fragment_len = key.len() as u8 + 4;
        }
    }

    /// This field under `key`, if it is a field and still has its own.
    #[inline]
    pub(crate) fn keyed(&'a self, key: &'a str) -> Option<Self> {
        let is_free = self.position == Position::Field && self.declared.is_none();
        is_free.then_some(Self { key, fragment_len: 0, declared: Some(self), ..*self })
    }

    /// Whether the key is short and reads the same in every format.
    #[inline]
    pub(crate) const fn is_simple(&self) -> bool {
        self.fragment_len != 0
    }

    /// False in a map's entry, whose key is a value of its own.
    #[inline]
    pub(crate) fn has_key(&self) -> bool {
        matches!(self.position, Position::Field | Position::Item)
    }

    /// Whether this is the one error of a type, as its derive prepared it.
    #[inline]
    pub(crate) fn is_declared_error(&self) -> bool {
        self.is_error && self.fragment[0] == b','
    }

    /// Whether this field, which [may be](Slot::may_be_error) the error, is that under `error_key`.
    #[inline]
    pub(crate) fn is_error_under(&self, error_key: &[u8]) -> bool {
        self.may_be_error && self.key.as_bytes() == error_key
    }

    /// The rule of emptiness: `""`, `[]` and `{}` are left out, unless the field keeps them.
    #[inline]
    pub(crate) const fn leaves_out(&self, is_empty: bool) -> bool {
        is_empty && !self.keep_empty
    }

    /// Sets the field's place among those of its event or span.
    #[inline]
    pub(crate) const fn at(self, index: usize) -> Self {
        Self { tag: Tag { index: index as u16, ..self.tag }, ..self }
    }

    pub const fn renamed(self) -> Self {
        Self { is_renamed: true, ..self }
    }

    pub const fn keep_empty(self) -> Self {
        Self { keep_empty: true, ..self }
    }

    /// An error with no text still happened, so it is written, as Go writes it.
    pub const fn error(self) -> Self {
        let tag = Tag { is_error: true, hash: KeyHash::ERROR, ..self.tag };
        Self { is_error: true, keep_empty: true, fragment_len: 0, tag, ..self }
    }

    pub const fn message(self) -> Self {
        Self { is_message: true, ..self }
    }

    pub const fn maybe_error(self) -> Self {
        Self { may_be_error: true, ..self }
    }

    pub const fn logger(self) -> Self {
        Self { is_logger: true, ..self }
    }

    pub const fn of_variant(self) -> Self {
        Self { is_variant: true, ..self }
    }

    pub const fn formatted(self) -> Self {
        Self { is_formatted: true, ..self }
    }

    pub const fn level(self, rank: Rank) -> Self {
        if rank.0 <= self.rank.0 {
            return self;
        }
        Self { rank, tag: Tag { shown_from: rank.step(), ..self.tag }, ..self }
    }

    pub const fn max(self, max_items: usize) -> Self {
        Self { max_items, ..self }
    }

    /// `max` on a field, which the count of the rest follows.
    pub const fn shortened(self, max_items: usize) -> Self {
        Self { has_others: true, ..self.max(max_items) }
    }

    /// Whether the next field has the count of what is left out. Otherwise a last item has, which
    /// suits only a list of text: a search index refuses a list of two types.
    pub(crate) fn counts_apart(&self, is_text: bool) -> bool {
        self.has_others && (self.counts_text_apart || !is_text)
    }

    pub const fn with_others(self) -> Self {
        Self { counts_text_apart: true, ..self }
    }

    pub const fn doc(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }
}
