//! The items that a diff writes. Every key holds text, since a search index refuses a key whose
//! type changes from line to line.

use super::compare::{Change, Side};
use crate::value::walk::with_text_hiding;
use crate::value::{Rank, Slot};
use crate::{LogValue, ValueWriter};

/// Its fields are in users' contracts, so they have no doc comments that could change.
#[derive(Default, LogValue)]
#[log(keep_empty)]
pub(super) struct Item<'a> {
    path: Option<&'a str>,
    old: Option<&'a str>,
    new: Option<&'a str>,
    note: Option<&'a str>,
}

pub(super) fn write_change(change: &Change<'_>, out: ValueWriter<'_>) {
    let bounds = (out.state.limit, Rank::ALL);
    let text = |side: Side<'_>| {
        with_text_hiding(out.state.hides_secrets, &Slot::ITEM, &side, bounds, str::to_owned)
    };
    let [mut old, mut new] = [change.old, change.new].map(|side| side.map(text));
    // `80` and `"80"` would read the same.
    if old == new && change.is_shown() {
        match [change.old, change.new].map(|side| side.is_some_and(Side::is_text)) {
            [true, false] => old = old.map(quoted),
            [false, true] => new = new.map(quoted),
            _ => {}
        }
    }
    let (path, old, new) = (Some(change.path), old.as_deref(), new.as_deref());
    Item { path, old, new, note: None }.log_value(out);
}

pub(super) fn write_note(note: &str, out: ValueWriter<'_>) {
    Item { note: Some(note), ..Item::default() }.log_value(out);
}

fn quoted(text: String) -> String {
    serde_json::Value::String(text).to_string()
}
