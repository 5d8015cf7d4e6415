//! `#[log(flatten, prefix = "..")]`: makes the longer keys at compile time.

use super::FieldDef;

/// The `$fields` with `$prefix` before each key, as a `&'static [FieldDef]`.
///
/// It is a macro because each step needs the result of the one before as a constant.
#[doc(hidden)]
#[macro_export]
macro_rules! __prefixed {
    ($prefix:literal, $fields:expr) => {{
        use $crate::__private::{FieldDef as __Def, prefix as __prefix, u8 as __u8};
        const __INNER: &[__Def] = $fields;
        const __KEYS: &[__u8] =
            &__prefix::keys::<{ __prefix::len($prefix, __INNER) }>($prefix, __INNER);
        &__prefix::fields::<{ __INNER.len() }>($prefix, __INNER, __KEYS)
    }};
}

/// The length of all the new keys.
pub const fn len(prefix: &str, mut fields: &[FieldDef]) -> usize {
    let mut len = 0;
    while let [field, rest @ ..] = fields {
        (len, fields) = (len + prefix.len() + field.key.len(), rest);
    }
    len
}

/// The new keys, one after the other.
pub const fn keys<const LEN: usize>(prefix: &str, mut fields: &[FieldDef]) -> [u8; LEN] {
    let mut keys = [0; LEN];
    let mut free: &mut [u8] = &mut keys;
    while let [field, rest @ ..] = fields {
        (free, fields) = (push(push(free, prefix), field.key), rest);
    }
    keys
}

/// Copies `text` to the start of `free`, and gives the rest of that.
const fn push<'a>(free: &'a mut [u8], text: &str) -> &'a mut [u8] {
    let (start, rest) = free.split_at_mut(text.len());
    start.copy_from_slice(text.as_bytes());
    rest
}

pub const fn fields<const N: usize>(
    prefix: &str,
    fields: &[FieldDef],
    mut keys: &'static [u8],
) -> [FieldDef; N] {
    let (mut prefixed, mut at) = ([FieldDef::named(""); N], 0);
    while at < N {
        let (key, rest) = keys.split_at(prefix.len() + fields[at].key.len());
        let Ok(key) = str::from_utf8(key) else { panic!("a key is two whole strings") };
        (prefixed[at], keys, at) = (fields[at].with_key(key), rest, at + 1);
    }
    prefixed
}
