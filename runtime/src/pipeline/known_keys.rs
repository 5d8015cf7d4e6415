//! Prepares the keys of plain events, as the derive does a type's.
//!
//! Checking, spelling and hashing a key takes longer than writing its value. tracing's field names
//! are static, so a thread remembers the latest by their addresses.

use crate::Shape;
use crate::model::FieldDef;
use crate::model::site::FRAGMENT;
use std::ptr;

const KEYS: usize = 128;

pub(super) struct KnownKeys([FieldDef; KEYS]);

impl KnownKeys {
    pub(super) fn new() -> Self {
        Self([FieldDef::named("").formatted(); KEYS])
    }

    /// The field with this key. Nothing says that an event has it only once.
    #[inline(always)]
    pub(super) fn field(&mut self, key: &'static str) -> &FieldDef {
        let mixed = (key.as_ptr().addr() as u32).wrapping_mul(0x9e37_79b1);
        let known = &mut self.0[(mixed >> (32 - KEYS.ilog2())) as usize];
        if !ptr::eq(known.key, key) {
            prepare(known, key);
        }
        known
    }
}

#[inline(never)]
fn prepare(field: &mut FieldDef, key: &'static str) {
    let is_simple = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte);
    let mut fragment = [b' '; FRAGMENT];
    if (1..FRAGMENT - 4).contains(&key.len()) && key.bytes().all(is_simple) {
        fragment[..2].copy_from_slice(b",\"");
        fragment[2..][..key.len()].copy_from_slice(key.as_bytes());
        fragment[2 + key.len()..][..2].copy_from_slice(b"\":");
    }
    *field = FieldDef::new(0, key, &fragment, || Shape::ANY).formatted();
}
