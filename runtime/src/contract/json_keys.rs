//! The key under which a JSON format writes a field.

use super::entry::Role;
use super::{Entry, Field};
use crate::format::JsonSettings;
use crate::format::description::DISPLACED;

/// Each field with its key, other than those whose key is not known before run time or that have
/// none.
#[inline]
pub(super) fn keyed_fields<'e>(
    entry: &'e Entry,
    settings: &JsonSettings,
    has_caller: bool,
) -> impl Iterator<Item = (String, &'e Field)> {
    let error_key = &settings.error_key;
    // In an inline call, the format's own word for it marks the error too.
    let is_error_free = entry.inline && !entry.fields.iter().any(Field::is_error);
    entry.fields.iter().filter_map(move |field| {
        let mut reserved = settings.keys().reserved(has_caller);
        let key = match field.role {
            Some(Role::Keyed | Role::Logger) => return None,
            Some(Role::Error) => error_key.clone(),
            None if is_error_free && field.key == *error_key => error_key.clone(),
            None if reserved.any(|key| key == field.key) => format!("{DISPLACED}{}", field.key),
            None => field.key.clone(),
        };
        Some((key, field))
    })
}
