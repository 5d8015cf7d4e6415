//! Finds a directive's field among those of an open span, with the same result in every format.
//!
//! A span keeps most fields only encoded. Matching those lets a new filter apply to the spans that
//! are open already, and costs a span nothing while no directive asks.

use super::span_directive::Field;
use crate::KRef;
use crate::format::Encoder;
use crate::value::pairs::Pairs;
use crate::value::recording::{Child, Node};
use crate::value::walk::{Container, WriteState, with_text};
use crate::value::{Fields, Rank, Scalar, Slot};
use std::fmt::Debug;
use std::str::FromStr;

/// The pairs that a field stands for in one format. Its text may be a number's, for example.
pub(super) struct Spellings(Pairs);

impl Spellings {
    pub(super) fn new(Field { key, value }: &Field, encoder: &Encoder) -> Self {
        let (mut state, text) =
            (WriteState::new(0, Rank::ALL), value.as_deref().unwrap_or_default());
        let (out, slot) =
            (&mut encoder.fields(&mut state, Rank::ALL), Slot::named(key).keep_empty());
        out.text(&slot, text);
        // As `?name` records it.
        out.text(&slot, &format!("{text:?}"));
        if key == "error" {
            out.text(&slot.error(), text);
        }
        let (namespace, name) = text.split_once('/').unwrap_or(("", text));
        let scalars = [
            Some(Scalar::Ref(KRef::namespaced(namespace, name))),
            spelt(text).map(Scalar::Bool),
            spelt(text).map(Scalar::I128),
            spelt(text).map(Scalar::U128),
            spelt(text).map(Scalar::Float),
        ];
        scalars.into_iter().flatten().for_each(|scalar| out.scalar(&slot, scalar));
        Self(state.pairs)
    }

    pub(super) fn is_among(&self, pairs: &Pairs, field: &Field) -> bool {
        pairs.iter().any(|pair| match field.value {
            Some(_) => self.0.iter().any(|spelling| spelling.bytes == pair.bytes),
            None => self.0.get(0).key() == pair.key(),
        })
    }
}

/// The value that is written as `text`. `007` is a name, and must not match `7`.
fn spelt<T: FromStr + Debug>(text: &str) -> Option<T> {
    text.parse().ok().filter(|value| format!("{value:?}") == text)
}

/// Whether `child` is the field that `key` leads to, or has it inside, with `value`.
pub(super) fn is_in(child: Child<'_>, key: &str, value: Option<&str>) -> bool {
    key.strip_prefix(child.slot.key).is_some_and(|rest| is_at(child.node, rest, value))
}

/// `rest` is what is left of the key: nothing, or a dot and more.
fn is_at(node: Node<'_>, rest: &str, value: Option<&str>) -> bool {
    match (node, rest.strip_prefix('.')) {
        (Node::Nested(Container::Object, mut fields), Some(key)) => {
            fields.any(|field| is_in(field, key, value))
        }
        (Node::Nested(_, mut items), Some(key)) => {
            let (index, rest) = key.split_at(key.find('.').unwrap_or(key.len()));
            let item = index.parse().ok().and_then(|index| items.nth(index));
            item.is_some_and(|item| is_at(item.node, rest, value))
        }
        _ => {
            let reads = |value: &str| {
                with_text(&Slot::ITEM, &node, (value.len() + 1, Rank::ALL), |text| text == value)
            };
            rest.is_empty() && value.is_none_or(reads)
        }
    }
}
