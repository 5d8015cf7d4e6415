//! The key under which a JSON format writes a field.

use super::Field;
use super::entry::Role;
use crate::format::JsonSettings;

/// Nothing for a field whose key is not known before run time, or that has none.
pub(super) fn key_of(field: &Field, settings: &JsonSettings, has_caller: bool) -> Option<String> {
    let JsonSettings { logger_key, error_key, .. } = settings;
    let mut reserved = settings.header_keys(has_caller).chain([logger_key, error_key, "truncated"]);
    match field.role {
        Some(Role::Keyed | Role::Logger) => None,
        Some(Role::Error) => Some(error_key.clone()),
        None if reserved.any(|key| key == field.key) => Some(format!("fields.{}", field.key)),
        None => Some(field.key.clone()),
    }
}
