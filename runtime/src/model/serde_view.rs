//! An event's fields through serde.

use crate::LogEvent;
use crate::model::rank::Rank;
use crate::model::tape::{Node, Tape};
use crate::text::{json, number};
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

/// The most that is kept of one field, so that an endless value ends.
const LIMIT: usize = 64 << 20;

impl<E: LogEvent + ?Sized> Serialize for SerializeEvent<'_, E> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let defs = self.0.__site().fields;
        let mut tape = Tape::new(LIMIT, Rank::ALL);
        self.0.__with_values(&mut |values| tape = Tape::of(defs, values, LIMIT, Rank::ALL));

        let mut entries: Vec<(&str, Node<'_>)> = Vec::with_capacity(defs.len());
        let mut add = |key, node, is_error: bool| {
            let key = if key == "error" && !is_error { "fields.error" } else { key };
            entries.retain(|(earlier, _)| *earlier != key);
            entries.push((key, node));
        };
        for (def, field) in defs.iter().zip(tape.fields()) {
            if def.is_error {
                tape.attached().for_each(|(key, node)| add(key, node, false));
            }
            if !field.node.is_left_out(def.keep_empty) {
                add(field.key.unwrap_or(def.key), field.node, def.is_error);
            }
        }
        serializer.collect_map(entries)
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Node::Null => serializer.serialize_none(),
            Node::Bool(value) => serializer.serialize_bool(value),
            Node::I64(n) => serializer.serialize_i64(n),
            Node::U64(n) => serializer.serialize_u64(n),
            Node::I128(n) => serializer.serialize_i128(n),
            Node::U128(n) => serializer.serialize_u128(n),
            Node::Float(x) => match number::non_finite(x) {
                Some(name) => serializer.serialize_str(name),
                None => serializer.serialize_f64(x),
            },
            Node::Text(_) | Node::Duration(_) | Node::Time(_) => {
                json::with_unquoted(*self, |text| serializer.serialize_str(text))
            }
            Node::Ref(reference) => {
                let namespace = reference.namespace();
                let mut map = serializer.serialize_map(Some(1 + namespace.iter().len()))?;
                map.serialize_entry("name", reference.name())?;
                if let Some(namespace) = namespace {
                    map.serialize_entry("namespace", namespace)?;
                }
                map.end()
            }
            Node::List(mut items) => {
                let mut list = serializer.serialize_seq(Some(items.count()))?;
                items.try_for_each(|item| list.serialize_element(&item))?;
                list.end()
            }
            Node::Object(mut entries) => {
                let mut map = serializer.serialize_map(Some(entries.count()))?;
                entries.try_for_each(|(key, value)| map.serialize_entry(key, &value))?;
                map.end()
            }
        }
    }
}
