//! The attributes that a record inherits from its contexts. Their keys obey the rules of a line.

use crate::format::DISPLACED;
use crate::value::pairs::KeyHash;
use opentelemetry::Key;
use opentelemetry::logs::AnyValue;
use std::sync::Arc;

pub(super) struct Inherited {
    pub(super) key: Key,
    pub(super) hash: KeyHash,
    pub(super) value: AnyValue,
    /// How many times `fields.` was put before its key.
    pub(super) prefixes: usize,
    is_typed: bool,
}

/// Adds a field of a context that is inside those of `all`. The innermost use of a key wins, except
/// that a plain span's field never hides a typed context's.
pub(super) fn add(all: &mut Vec<Inherited>, key: &Key, value: &AnyValue, is_typed: bool) {
    let (mut key, mut prefixes) = (key.clone(), 0);
    while let Some(at) = all.iter().position(|it| it.key == key) {
        let gives_way = all[at].is_typed && !is_typed;
        if gives_way && all[at].value == *value {
            return;
        } else if gives_way || all[at].prefixes != prefixes {
            (key, prefixes) = (displaced(&key), prefixes + 1);
        } else {
            all.remove(at);
        }
    }
    // Shared text goes into each record without an allocation.
    let value = match value {
        AnyValue::String(text) => AnyValue::String(Arc::<str>::from(text.as_str()).into()),
        other => other.clone(),
    };
    all.push(Inherited {
        hash: KeyHash::of(key.as_str().as_bytes()),
        key,
        value,
        prefixes,
        is_typed,
    });
}

pub(super) fn displaced(key: &Key) -> Key {
    format!("{DISPLACED}{key}").into()
}
