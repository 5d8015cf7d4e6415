//! Reads a recording back as a tree.

use super::recorder::{IS_ERROR, IS_FIELD, IS_KEYED, KEEPS_EMPTY, MORE};
use crate::text::time::Timestamp;
use crate::value::walk::Container;
use crate::value::{Rank, Scalar, Slot};
use crate::{KRef, LogValue, ValueWriter};
use std::time::Duration;

/// A value with no user code behind it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Node<'a> {
    Text(&'a str),
    Scalar(Scalar<'a>),
    Nested(Container, Children<'a>),
}

impl Node<'_> {
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self::Text("") | Self::Nested(_, Children("")))
    }

    /// A bit for the [`Rank::step`] of each field inside that has a level of its own.
    pub(crate) fn levels(&self) -> u16 {
        let Self::Nested(_, children) = *self else { return 0 };
        children.fold(0, |all, child| all | 1 << child.slot.rank.step() | child.node.levels()) & !1
    }
}

/// An item of a list, which has no key, or a field or an entry of an object.
#[derive(Clone, Copy)]
pub(crate) struct Child<'a> {
    pub(crate) slot: RecordedSlot<'a>,
    /// Whether the value chose its own key.
    pub(crate) is_keyed: bool,
    pub(crate) node: Node<'a>,
}

/// What a recording keeps of a [`Slot`].
#[derive(Clone, Copy, Default)]
pub(crate) struct RecordedSlot<'a> {
    pub(crate) key: &'a str,
    pub(crate) rank: Rank,
    /// False for a map's entry.
    pub(crate) is_field: bool,
    pub(crate) keep_empty: bool,
    pub(crate) is_error: bool,
}

impl<'a> RecordedSlot<'a> {
    /// As a field. The entries of a map keep their empty values only inside it.
    pub(crate) fn as_field(&self) -> Slot<'a> {
        let keep_empty = self.is_field && self.keep_empty;
        Slot { keep_empty, ..Slot::named(self.key) }.level(self.rank)
    }
}

/// What is left to read of a list, an object or a record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Children<'a>(&'a str);

impl<'a> Children<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self(text)
    }
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    fn byte(&mut self) -> Option<u8> {
        self.at += 1;
        self.text.as_bytes().get(self.at - 1).copied()
    }

    #[inline]
    fn number(&mut self) -> Option<u64> {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.byte()?;
            number |= u64::from(byte & (MORE - 1)) << shift;
            if byte & MORE == 0 {
                return Some(number);
            }
            shift += 6;
        }
    }

    fn wide_number(&mut self) -> Option<u128> {
        Some(u128::from(self.number()?) << 64 | u128::from(self.number()?))
    }

    #[inline]
    fn take(&mut self, len: u64) -> Option<&'a str> {
        let start = self.at;
        self.at += len as usize;
        self.text.get(start..self.at)
    }

    #[inline]
    fn text(&mut self) -> Option<&'a str> {
        let len = self.number()?;
        self.take(len)
    }

    #[inline]
    fn node(&mut self, letter: u8) -> Option<Node<'a>> {
        let container = match letter {
            b's' => return self.text().map(Node::Text),
            b'[' => Container::List,
            b'<' => Container::Changes,
            b'{' => Container::Object,
            b'!' => Container::Secret,
            b'#' => Container::Redacted,
            _ => return self.scalar(letter).map(Node::Scalar),
        };
        Some(Node::Nested(container, Children(self.text()?)))
    }

    fn scalar(&mut self, letter: u8) -> Option<Scalar<'a>> {
        Some(match letter {
            b'b' => Scalar::Bool(self.number()? != 0),
            b'i' => Scalar::I64(self.number()?.cast_signed()),
            b'u' => Scalar::U64(self.number()?),
            b'I' => Scalar::I128(self.wide_number()?.cast_signed()),
            b'U' => Scalar::U128(self.wide_number()?),
            b'f' => Scalar::Float(f64::from_bits(self.number()?)),
            b'd' => Scalar::Duration(Duration::new(self.number()?, self.number()? as u32)),
            b'D' => Scalar::MinusDuration(Duration::new(self.number()?, self.number()? as u32)),
            b't' => {
                let (seconds, nanos) = (self.number()?.cast_signed(), self.number()? as u32);
                Scalar::Time(Timestamp { seconds, nanos })
            }
            b'r' => {
                let (namespace, name) = (self.number()?, self.number()?);
                Scalar::Ref(KRef::namespaced(self.take(namespace)?, self.take(name)?))
            }
            _ => Scalar::Null,
        })
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Child<'a>;

    #[inline]
    fn next(&mut self) -> Option<Child<'a>> {
        let mut cursor = Cursor { text: self.0, at: 0 };
        let (mut letter, mut flags, mut key) = (cursor.byte()?, 0, "");
        if letter == b'k' {
            (flags, key, letter) = (cursor.number()?, cursor.text()?, cursor.byte()?);
        }
        let node = cursor.node(letter)?;
        self.0 = self.0.get(cursor.at..)?;
        let [is_field, keep_empty, is_error, is_keyed] =
            [IS_FIELD, KEEPS_EMPTY, IS_ERROR, IS_KEYED].map(|flag| flags & flag != 0);
        let rank = Rank((flags % IS_FIELD) as u16);
        let slot = RecordedSlot { key, rank, is_field, keep_empty, is_error };
        Some(Child { slot, is_keyed, node })
    }
}

impl LogValue for Node<'_> {
    #[inline]
    fn log_value(&self, out: ValueWriter<'_>) {
        match *self {
            Self::Text(text) => out.text(text),
            Self::Scalar(scalar) => out.scalar(scalar),
            Self::Nested(container, children) => children.replay(container, out),
        }
    }
}

impl Children<'_> {
    fn replay(mut self, container: Container, out: ValueWriter<'_>) {
        if matches!(container, Container::Secret | Container::Redacted) {
            return out.hidden(container, |out| self.next().map(|it| it.node).log_value(out));
        }
        if container != Container::Object {
            return out.items(container, usize::MAX, self.map(|item| item.node));
        }
        out.nested(container, |inside| {
            for Child { slot, node, .. } in self {
                if inside.state.is_full() {
                    break;
                } else if !slot.is_field {
                    inside.entry(|out| out.text(slot.key), |out| node.log_value(out));
                } else if inside.state.wants(slot.rank) {
                    node.log_value(inside.writer(&slot.as_field()));
                }
            }
        });
    }
}
