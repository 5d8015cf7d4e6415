//! Prepares the keys of plain events, as the derive does a type's.
//!
//! Checking, spelling and hashing a key takes longer than writing its value. tracing's field names
//! are static, so a thread remembers the latest by their addresses.

use crate::Shape;
use crate::value::FieldDef;
use crate::value::slot::FRAGMENT;
use std::{mem, ptr};

const PLACES: usize = 64;

/// Two keys to a place, or two of one event that share it would push each other out on every line.
pub(super) struct KnownKeys([[FieldDef; 2]; PLACES]);

impl KnownKeys {
    pub(super) fn new() -> Self {
        Self([[FieldDef::named("").formatted(); 2]; PLACES])
    }

    /// The field with this key. Nothing says that an event has it only once.
    #[inline(always)]
    pub(super) fn field(&mut self, key: &'static str) -> &FieldDef {
        let mixed = (key.as_ptr().addr() as u32).wrapping_mul(0x9e37_79b1);
        let [newer, older] = &mut self.0[(mixed >> (32 - PLACES.ilog2())) as usize];
        if ptr::eq(older.key, key) {
            return older;
        }
        if !ptr::eq(newer.key, key) {
            *older = mem::replace(newer, prepared(key));
        }
        newer
    }
}

#[inline(never)]
fn prepared(key: &'static str) -> FieldDef {
    let is_simple = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte);
    let mut fragment = [b' '; FRAGMENT];
    if (1..FRAGMENT - 4).contains(&key.len()) && key.bytes().all(is_simple) {
        fragment[..2].copy_from_slice(b",\"");
        fragment[2..][..key.len()].copy_from_slice(key.as_bytes());
        fragment[2 + key.len()..][..2].copy_from_slice(b"\":");
    }
    FieldDef::new(0, key, &fragment, || Shape::ANY).formatted()
}
