//! An event's fields through serde.

use super::emit::FieldsOf;
use crate::LogEvent;
use crate::text::Buf;
use crate::value::recording::{Child, Node};
use crate::value::walk::{Container, LARGEST_READ, WriteState, unquoted};
use crate::value::{Rank, Scalar};
use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use std::fmt;

/// The fields of an event as a serde map, from [`LogEvent::as_serialize`].
pub struct SerializeEvent<'a, E: ?Sized>(pub(crate) &'a E);

/// Shows nothing of the event, whose own `Debug` knows nothing of `redact`.
impl<E: ?Sized> fmt::Debug for SerializeEvent<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SerializeEvent").finish_non_exhaustive()
    }
}

impl<E: LogEvent + ?Sized> Serialize for SerializeEvent<'_, E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut state = WriteState::new(LARGEST_READ, Rank::ALL);
        let mut entries: Vec<(&str, Node<'_>)> = Vec::new();
        for Child { slot, node, .. } in state.record_fields(&FieldsOf(self.0)) {
            let key = if slot.key == "error" && !slot.is_error { "fields.error" } else { slot.key };
            entries.retain(|(earlier, _)| *earlier != key);
            entries.push((key, node));
        }
        serializer.collect_map(entries)
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Node::Text(text) => serializer.serialize_str(text),
            Node::Scalar(scalar) => serialize_scalar(scalar, serializer),
            Node::Nested(Container::Object, mut entries) => {
                let mut map = serializer.serialize_map(Some(entries.count()))?;
                entries.try_for_each(|entry| map.serialize_entry(entry.slot.key, &entry.node))?;
                map.end()
            }
            Node::Nested(_, mut items) => {
                let mut list = serializer.serialize_seq(Some(items.count()))?;
                items.try_for_each(|item| list.serialize_element(&item.node))?;
                list.end()
            }
        }
    }
}

fn serialize_scalar<S: Serializer>(scalar: Scalar<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    match scalar {
        Scalar::Null => serializer.serialize_none(),
        Scalar::Bool(value) => serializer.serialize_bool(value),
        Scalar::I64(n) => serializer.serialize_i64(n),
        Scalar::U64(n) => serializer.serialize_u64(n),
        Scalar::I128(n) => serializer.serialize_i128(n),
        Scalar::U128(n) => serializer.serialize_u128(n),
        Scalar::Float(x) if x.is_finite() => serializer.serialize_f64(x),
        Scalar::Float(_) | Scalar::Duration(_) | Scalar::MinusDuration(_) | Scalar::Time(_) => {
            let mut text = Buf::default();
            unquoted(&mut text, &scalar);
            serializer.serialize_str(text.as_str())
        }
        Scalar::Ref(reference) => {
            let namespace = reference.namespace().map(|it| ("namespace", it));
            serializer.collect_map([("name", reference.name())].into_iter().chain(namespace))
        }
    }
}
