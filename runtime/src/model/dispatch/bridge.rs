//! Typed fields as tracing's.
//!
//! This is the only file that calls `FieldSet::value_set` and `value_set_all`. tracing hides them
//! from its docs, but its own macros expand to them, and nothing else takes flattened fields.

use super::Occurrence;
#[cfg(feature = "logger")]
use super::in_flight::lend;
use crate::model::recording::{self, Kept, KeptFields, Node, Snapshot};
use crate::model::walk::{Pen, with_text};
use crate::model::with_fields::Attached;
use crate::model::{FieldDef, Rank, Scalar, Slot, pool};
use crate::text::number;
use std::{fmt, mem};
use tracing::Value;
use tracing::field::{self, DisplayValue, ValueSet};

#[cfg(not(feature = "logger"))]
fn lend<R>(_: &Occurrence<'_>, dispatch: impl FnOnce() -> R) -> (R, u64) {
    (dispatch(), 0)
}

/// For a subscriber that reads the typed fields alone.
pub(super) fn with_no_values<R>(
    occurrence: &Occurrence<'_>,
    dispatch: impl FnOnce(&ValueSet<'_>) -> R,
) -> R {
    lend(occurrence, || dispatch(&occurrence.site.metadata.fields().value_set(&[]))).0
}

/// Reads the fields that `threshold` admits, once for all layers. Also says which loggers wrote
/// them.
#[inline]
pub(super) fn with_values<R>(
    occurrence: &Occurrence<'_>,
    threshold: Rank,
    dispatch: impl FnOnce(&ValueSet<'_>) -> R,
) -> (R, u64) {
    pool::with(|room: &mut Room| {
        let (site, names) = (occurrence.site, occurrence.site.metadata.fields());
        let mut kept = reuse(&mut room.kept);
        room.pen.start(recording::limit_for_any_line(), threshold);
        let Room { pen, attached, .. } = room;
        let snapshot = Snapshot::take(site.fields, occurrence.fields, pen, &mut kept, attached);

        let wanted = Rank::wanted();
        let mut natives = reuse(&mut room.natives);
        natives.extend(
            snapshot
                .fields
                .iter()
                .map(|(index, kept)| Native::of(&site.fields[*index], kept, &snapshot, wanted)),
        );

        let message = field::display(site.message);
        let mut values: Vec<Option<&dyn Value>> = reuse(&mut room.values);
        values.resize(names.len(), None);
        let first = names.len() - site.fields.len();
        if !site.message.is_empty() {
            values[0] = Some(&message);
        }
        for ((index, _), native) in snapshot.fields.iter().zip(&natives) {
            values[first + index] = native.as_value();
        }

        let read = Occurrence { fields: &snapshot, ..*occurrence };
        let result = lend(&read, || dispatch(&names.value_set_all(&values)));
        room.values = reuse(&mut values);
        drop(values);
        room.natives = reuse(&mut natives);
        drop(natives);
        room.kept = reuse(&mut kept);
        room.attached.clear();
        result
    })
}

/// What a thread needs to convert an event. Between events, the lists are empty.
pub(crate) struct Room {
    pen: Pen,
    attached: Vec<Attached>,
    kept: KeptFields<'static>,
    natives: Vec<Native<'static>>,
    values: Vec<Option<&'static dyn Value>>,
}

pool::pooled!(Room, new: Room::warm(), size: |room: &Room| room.pen.capacity());

impl Room {
    fn warm() -> Self {
        const FIELDS: usize = 128;
        Self {
            pen: Pen::warm(),
            attached: Vec::with_capacity(8),
            kept: Vec::with_capacity(FIELDS),
            natives: Vec::with_capacity(FIELDS),
            values: Vec::with_capacity(FIELDS),
        }
    }
}

/// Takes a list's memory, for items that differ in their lifetime. `collect` works in place.
#[inline(always)]
fn reuse<A, B>(list: &mut Vec<A>) -> Vec<B> {
    list.clear();
    mem::take(list).into_iter().filter_map(|_| None).collect()
}

/// A value as one of the types that tracing knows.
enum Native<'a> {
    Absent,
    Str(&'a str),
    Plain(Scalar<'a>),
    Shown(DisplayValue<Unquoted<'a>>),
}

impl<'a> Native<'a> {
    #[inline(always)]
    fn of(def: &FieldDef, kept: &Kept<'a>, snapshot: &Snapshot<'a>, threshold: Rank) -> Self {
        let node = match *kept {
            _ if def.rank > threshold => None,
            Kept::Text(text) => Some(Node::Text(text)),
            Kept::Scalar(scalar) => Some(Node::Scalar(scalar)),
            Kept::Recorded { ref at, .. } => snapshot.value(at, false).field().map(|it| it.node),
            Kept::Error { ref at } => Some(Node::Text(&snapshot.recorded[at.clone()])),
        };
        let Some(node) = node.filter(|node| !def.leaves_out(node.is_empty())) else {
            return Self::Absent;
        };
        match node {
            // Formatted text goes as `%value` and `?value` would.
            Node::Text(text) if !def.is_formatted => Self::Str(text),
            // JSON subscribers would write `null` for a float that is not finite.
            Node::Scalar(it @ Scalar::Float(x)) => {
                number::non_finite(x).map_or(Self::Plain(it), Self::Str)
            }
            Node::Scalar(Scalar::Duration(_) | Scalar::MinusDuration(_))
            | Node::Scalar(Scalar::Time(_) | Scalar::Ref(_))
            | Node::Text(_)
            | Node::Nested(..) => Self::Shown(field::display(Unquoted(node, threshold))),
            Node::Scalar(scalar) => Self::Plain(scalar),
        }
    }

    #[inline(always)]
    fn as_value(&self) -> Option<&dyn Value> {
        Some(match self {
            Self::Str(text) => text,
            Self::Shown(text) => text,
            Self::Plain(scalar) => scalar.as_tracing_value()?,
            Self::Absent => return None,
        })
    }
}

/// Made into text only if a layer asks.
struct Unquoted<'a>(Node<'a>, Rank);

impl fmt::Display for Unquoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Node::Text(text) => f.write_str(text),
            node => with_text(&Slot::ITEM, &node, (usize::MAX, self.1), |text| f.write_str(text)),
        }
    }
}
