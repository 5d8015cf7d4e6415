//! The keys that an event or an object has been seen with, in their order.

use super::types::Type;
use crate::format::description::is_loggers_own;
use crate::read::{Fields, Value};
use foldhash::fast::RandomState;
use indexmap::{Equivalent, IndexMap};
use serde_json::json;

/// `None` is the line's error, whose key depends on the format.
pub type Pairs<'a> = IndexMap<Option<&'a str>, Value<'a>, RandomState>;

/// The pairs that a contract speaks of. Of a key that Go repeated, the last use counts.
pub fn pairs(fields: Fields<'_>, is_line: bool) -> Pairs<'_> {
    let fields: Vec<_> = fields.filter(|(key, _)| !(is_line && is_loggers_own(key))).collect();
    let mut pairs = Pairs::with_capacity_and_hasher(fields.len(), RandomState::default());
    for (key, value) in fields.into_iter().rev() {
        pairs.entry((!value.is_error()).then_some(key)).or_insert(value);
    }
    pairs.reverse();
    pairs
}

#[derive(Hash)]
struct Borrowed<'a>(Option<&'a str>);

impl Equivalent<Option<String>> for Borrowed<'_> {
    fn equivalent(&self, key: &Option<String>) -> bool {
        self.0 == key.as_deref()
    }
}

#[derive(Default)]
pub struct Keys {
    times_seen: u64,
    /// With how often each was there.
    keys: IndexMap<Option<String>, (u64, Type), RandomState>,
}

impl Keys {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// How many keys there would be after learning `pairs`.
    pub fn len_with(&self, pairs: &Pairs<'_>) -> usize {
        self.len() + pairs.keys().filter(|&&key| !self.keys.contains_key(&Borrowed(key))).count()
    }

    pub fn times_seen(&self) -> u64 {
        self.times_seen
    }

    pub fn is_sorted(&self) -> bool {
        self.keys.keys().is_sorted()
    }

    /// Whether the keys that both have are in the same order.
    pub fn agrees_with(&self, pairs: &Pairs<'_>) -> bool {
        pairs.keys().filter_map(|&key| self.keys.get_index_of(&Borrowed(key))).is_sorted()
    }

    /// A new key goes just before the next known one, so all that was seen stays in order. Gives
    /// the number of keys that are new, at any depth.
    pub fn learn(&mut self, pairs: &Pairs<'_>, depth: usize) -> usize {
        self.times_seen += 1;
        let (mut new, mut added) = (Vec::new(), 0);
        for (&key, &value) in pairs {
            if let Some((index, _, (count, ty))) = self.keys.get_full_mut(&Borrowed(key)) {
                *count += 1;
                added += ty.learn(value, depth);
                self.insert(index, &mut new);
            } else {
                let mut ty = Type::default();
                added += 1 + ty.learn(value, depth);
                new.push((key.map(str::to_owned), (1, ty)));
            }
        }
        self.insert(self.keys.len(), &mut new);
        added
    }

    fn insert(&mut self, index: usize, new: &mut Vec<(Option<String>, (u64, Type))>) {
        if !new.is_empty() {
            self.keys.reserve_exact(new.len());
            self.keys.splice(index..index, new.drain(..));
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        let field = |(key, (count, ty)): (&Option<String>, &(u64, Type))| {
            json!({
                "key": key.as_deref().unwrap_or("error"),
                "role": key.is_none().then_some("error"),
                "type": ty.to_json(),
                "present": if *count == self.times_seen { "always" } else { "sometimes" },
            })
        };
        self.keys.iter().map(field).collect()
    }
}
