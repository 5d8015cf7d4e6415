//! A diff in which every value is text.

use super::compare::Change;
use super::part::Part;
use super::{Diff, Form};
use crate::value::recording::Node;
use crate::value::walk::with_text;
use crate::value::{Rank, Slot};
use crate::{LogValue, Shape, ValueWriter};
use serde::Serialize;
use std::fmt;

/// A [`Diff`] that a search index can take, from [`Diff::as_text`].
pub struct TextDiff<'a, T: ?Sized>(pub(super) &'a Diff<'a, T>);

impl<T: Serialize + ?Sized> LogValue for TextDiff<'_, T> {
    fn log_value(&self, out: ValueWriter<'_>) {
        self.0.write::<AsText>(out);
    }

    fn log_shape() -> Shape {
        Shape::list::<Item<'_>>()
    }
}

/// Its fields are in users' contracts, so they have no doc comments that could change.
#[derive(Default, LogValue)]
#[log(keep_empty)]
struct Item<'a> {
    path: Option<&'a str>,
    old: Option<&'a str>,
    new: Option<&'a str>,
    note: Option<&'a str>,
}

struct AsText;

impl Form for AsText {
    fn change(change: &Change<'_>, out: ValueWriter<'_>) {
        let bounds = (out.state.limit, Rank::ALL);
        let text = |side: &Part<'_>| with_text(&Slot::ITEM, side, bounds, str::to_owned);
        let [mut old, mut new] = [change.old, change.new].map(|side| side.map(text));
        // `80` and `"80"` would read the same.
        if old == new && change.is_shown() {
            let is_text =
                |side: Option<&Part<'_>>| matches!(side.map(|it| it.node), Some(Node::Text(_)));
            match (is_text(change.old), is_text(change.new)) {
                (true, false) => old = old.map(quoted),
                (false, true) => new = new.map(quoted),
                _ => {}
            }
        }
        let (path, old, new) = (Some(change.path), old.as_deref(), new.as_deref());
        Item { path, old, new, note: None }.log_value(out);
    }

    fn note(note: &str, out: ValueWriter<'_>) {
        Item { note: Some(note), ..Item::default() }.log_value(out);
    }
}

fn quoted(text: String) -> String {
    serde_json::Value::String(text).to_string()
}

impl<T: ?Sized> Clone for TextDiff<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for TextDiff<'_, T> {}

impl<T: Serialize + ?Sized> fmt::Debug for TextDiff<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
