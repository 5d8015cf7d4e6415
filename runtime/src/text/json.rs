//! Values as JSON.

use super::Buf;
use super::duration::{self, DurationStyle};
use super::escape::{self, Quoting};
use super::number::{self, Notation};
use super::time::{Calendar, TimeLayout};
use crate::KRef;
use crate::model::tape::Node;

/// The choices that tell one JSON writer from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct JsonStyle {
    pub(crate) quoting: Quoting,
    pub(crate) notation: Notation,
    pub(crate) durations: DurationStyle,
    pub(crate) times: TimeLayout,
}

impl JsonStyle {
    /// How Go's `encoding/json` writes a struct.
    pub(crate) const GO_STRUCT: Self = Self {
        quoting: Quoting::GoJson,
        notation: Notation::Json,
        durations: DurationStyle::Nanos,
        times: TimeLayout::Rfc3339Trimmed,
    };

    /// For people, and for subscribers other than ours.
    pub(crate) const READABLE: Self =
        Self { quoting: Quoting::Strict, durations: DurationStyle::Text, ..Self::GO_STRUCT };

    pub(crate) fn write(&self, out: &mut Buf, node: Node<'_>) {
        match node {
            Node::Null => out.push(b"null"),
            Node::Bool(true) => out.push(b"true"),
            Node::Bool(false) => out.push(b"false"),
            Node::I64(n) => number::integer(out, n),
            Node::U64(n) => number::integer(out, n),
            Node::I128(n) => number::integer(out, n),
            Node::U128(n) => number::integer(out, n),
            Node::Float(x) => match number::non_finite(x) {
                Some(name) => self.string(out, name),
                None => number::float(out, x, self.notation),
            },
            Node::Text(text) => self.string(out, text),
            Node::Duration(duration) => duration::json(out, duration, self.durations),
            Node::Time(time) => Calendar::default().json(out, time, self.times),
            Node::Ref(reference) => self.reference(out, reference),
            Node::List(items) => joined(out, *b"[,]", items, |out, item| self.write(out, item)),
            Node::Object(entries) => joined(out, *b"{,}", entries, |out, (key, value)| {
                self.string(out, key);
                out.byte(b':');
                self.write(out, value);
            }),
        }
    }

    #[inline(never)]
    pub(crate) fn string(&self, out: &mut Buf, text: &str) {
        escape::quoted(out, text, self.quoting);
    }

    fn reference(&self, out: &mut Buf, reference: KRef<'_>) {
        out.push(b"{\"name\":");
        self.string(out, reference.name());
        if let Some(namespace) = reference.namespace() {
            out.push(b",\"namespace\":");
            self.string(out, namespace);
        }
        out.byte(b'}');
    }
}

#[inline]
pub(crate) fn joined<T>(
    out: &mut Buf,
    [open, between, close]: [u8; 3],
    items: impl Iterator<Item = T>,
    mut write: impl FnMut(&mut Buf, T),
) {
    out.byte(open);
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.byte(between);
        }
        write(out, item);
    }
    out.byte(close);
}

/// A value as it reads without quotes. Lists and objects are JSON.
pub(crate) fn unquoted(out: &mut Buf, node: Node<'_>) {
    match node {
        Node::Text(text) => out.push_str(text),
        Node::Float(x) => number::float(out, x, Notation::Json),
        Node::Duration(duration) => duration::text(out, duration),
        Node::Time(time) => Calendar::default().rfc3339(out, time, TimeLayout::Rfc3339Trimmed),
        Node::Ref(reference) => reference.parts().into_iter().for_each(|part| out.push_str(part)),
        _ => JsonStyle::READABLE.write(out, node),
    }
}

/// Lends the [`unquoted`] text of a value.
pub(crate) fn with_unquoted<R>(node: Node<'_>, read: impl FnOnce(&str) -> R) -> R {
    if let Node::Text(text) = node {
        return read(text);
    }
    crate::model::pool::with(|out: &mut Buf| {
        out.clear();
        unquoted(out, node);
        read(out.as_str())
    })
}

crate::model::pool::pooled!(Buf, new: Buf::with_capacity(4096), size: Buf::capacity);
