//! The narrowest type that all the values of a key have had.

use super::keys::{self, Keys};
use crate::contract::WireType;
use crate::contract::fit;
use crate::read::{Kind, Value};
use serde_json::json;

/// The narrowest first. A reference is last, because in a text format any string could be one.
const SCALARS: [WireType; 7] = [
    WireType::Bool,
    WireType::Integer,
    WireType::Float,
    WireType::Duration,
    WireType::Time,
    WireType::String,
    WireType::Reference,
];

/// What is deeper is `any`. An object is followed as a map too, which doubles the work each level.
const DEEPEST: usize = 6;
/// An object with more keys than this is a map.
const MOST_KEYS: usize = 64;
/// So is one with more than this many at all depths, as a map of maps soon has.
const MOST_NESTED_KEYS: usize = 2048;

#[derive(Default)]
pub struct Type {
    has_value: bool,
    has_null: bool,
    /// For each of [`SCALARS`].
    is_ruled_out: [bool; SCALARS.len()],
    parts: Parts,
}

#[derive(Default)]
enum Parts {
    #[default]
    Unseen,
    List(Box<Type>),
    /// `keys` is gone once they are too many, or disagree on their order.
    Object {
        keys: Option<Box<Keys>>,
        nested_keys: usize,
        values: Box<Type>,
    },
    None,
}

impl Type {
    /// Gives the number of keys that are new, at any depth.
    pub fn learn(&mut self, value: Value<'_>, depth: usize) -> usize {
        if value.kind() == Kind::Null {
            self.has_null = true;
        } else if !fit::is_placeholder(value) {
            self.has_value = true;
            for (is_ruled_out, ty) in self.is_ruled_out.iter_mut().zip(&SCALARS) {
                *is_ruled_out = *is_ruled_out || !fit::is_scalar(ty, value);
            }
            return self.parts.learn(value, depth);
        }
        0
    }

    fn scalar(&self) -> Option<&'static WireType> {
        let scalars: &'static [WireType] = &SCALARS;
        let fitting = scalars.iter().zip(self.is_ruled_out).find(|(_, is_ruled_out)| !is_ruled_out);
        fitting.map(|(ty, _)| ty).filter(|_| self.has_value)
    }

    pub fn to_json(&self) -> serde_json::Value {
        let ty = match (&self.parts, self.scalar()) {
            (Parts::Object { .. }, Some(WireType::Reference)) => json!("reference"),
            (Parts::List(items), _) => json!({ "list": items.to_json() }),
            (Parts::Object { keys: Some(keys), values, .. }, _)
                if !looks_like_map(keys, values) =>
            {
                json!({ "object": keys.to_json() })
            }
            (Parts::Object { values, .. }, _) => {
                json!({ "map": { "key": "string", "value": values.to_json() } })
            }
            (_, Some(scalar)) => json!(scalar.to_string()),
            (_, None) => return json!("any"),
        };
        if self.has_null { json!({ "nullable": ty }) } else { ty }
    }
}

/// Go sorts the keys of a map, and a struct's fields seldom have one type and are sorted too.
fn looks_like_map(keys: &Keys, values: &Type) -> bool {
    keys.len() == 0 || keys.len() > 1 && keys.is_sorted() && values.scalar().is_some()
}

impl Parts {
    fn learn(&mut self, value: Value<'_>, depth: usize) -> usize {
        if let Self::Unseen = self {
            *self = match value.kind() {
                Kind::List if depth < DEEPEST => Self::List(Box::default()),
                Kind::Object if depth < DEEPEST => Self::Object {
                    keys: Some(Box::default()),
                    nested_keys: 0,
                    values: Box::default(),
                },
                _ => Self::None,
            };
        }
        match (&mut *self, value.kind()) {
            (Self::List(items), Kind::List) => {
                value.items().map(|it| items.learn(it, depth + 1)).sum()
            }
            (Self::Object { keys, nested_keys, values }, Kind::Object) => {
                let as_map: usize = value.items().map(|it| values.learn(it, depth + 1)).sum();
                let Some(known) = keys else { return as_map };
                let pairs = keys::pairs(value.fields(), false);
                let is_object =
                    known.len().max(pairs.len()) <= MOST_KEYS && known.agrees_with(&pairs);
                let added = if is_object { known.learn(&pairs, depth + 1) } else { 0 };
                *nested_keys += added;
                keys.take_if(|_| !is_object || *nested_keys > MOST_NESTED_KEYS);
                as_map + added
            }
            _ => {
                *self = Self::None;
                0
            }
        }
    }
}
