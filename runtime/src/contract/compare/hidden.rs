//! Keys of events that take the place of a context's.
//!
//! The innermost use of a key wins and keeps its own position. So on such a line the context's
//! value is gone, and the key stands among the event's.

use crate::contract::change::Rule;
use crate::contract::entry::Role;
use crate::contract::{Catalog, Change, Entry, Field};
use std::collections::HashMap;

/// The keys that a line can inherit, each with the first context that has it.
pub(super) struct Inherited<'a>(HashMap<(Option<Role>, &'a str), &'a Entry>);

impl<'a> Inherited<'a> {
    #[inline]
    pub(super) fn of(catalog: &'a Catalog, builtin: &'a Catalog) -> Self {
        let mut keys = HashMap::new();
        for context in catalog.contexts.iter().chain(&builtin.contexts) {
            for field in context.fields.iter().filter(|it| !it.is_keyed() && !it.is_logger()) {
                keys.entry((field.role, &*field.key)).or_insert(context);
            }
        }
        Self(keys)
    }

    #[inline]
    fn context_with(&self, field: &Field) -> Option<&'a Entry> {
        self.0.get(&(field.role, &field.key)).copied()
    }
}

/// Adds to the `changes` of the event `new`, given what lines inherited before and inherit now.
#[inline]
pub(super) fn note(
    [was, now]: &[Inherited<'_>; 2],
    old: Option<&Entry>,
    new: &Entry,
    changes: &mut Vec<Change>,
) {
    // logevent's own events repeat `controller` on purpose, and a user could not rename it.
    if !new.is_event() || new.is_builtin() {
        return;
    }
    let is_fresh = |field: &&Field| old.is_none_or(|old| !old.has_key_of(field));
    for field in new.fields.iter().filter(is_fresh) {
        let key = &field.key;
        if let (Some(_), Some(context)) = (old, was.context_with(field)) {
            changes.retain(|it| !(it.is(Rule::KEY_APPENDED) && it.key() == Some(key)));
            let summary = format!("`{key}` hides the key of the context {}", context.path);
            Change::new(Rule::CONTEXT_KEY_HIDDEN, new, summary).add_to(changes).at(key).advise(
                "give it another key: inside that context, this one moves and has another value",
            );
        } else if let Some(context) = now.context_with(field) {
            let summary = format!("`{key}` will hide the key of the context {}", context.path);
            Change::new(Rule::CONTEXT_KEY_REUSED, new, summary).add_to(changes).at(key);
        }
    }
}
