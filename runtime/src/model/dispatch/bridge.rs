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

        let (message, wanted) = (field::display(site.message), Rank::wanted());
        let mut values: Vec<Option<&dyn Value>> = reuse(&mut room.values);
        values.resize(names.len(), None);
        if !site.message.is_empty() {
            values[0] = Some(&message);
        }
        let (first, mut natives) = (names.len() - site.fields.len(), reuse(&mut room.natives));
        for (index, kept) in snapshot.fields {
            let def = &site.fields[*index];
            match kept {
                _ if def.rank > wanted => {}
                Kept::Text(text) if def.leaves_out(text.is_empty()) => {}
                Kept::Text(text) if !def.is_formatted => values[first + index] = Some(text),
                Kept::Scalar(it) if plain(it).is_some() => values[first + index] = plain(it),
                _ => natives.push((first + index, Native::of(def, kept, &snapshot))),
            }
        }
        for (place, native) in &natives {
            values[*place] = native.as_value();
        }

        let fields = if snapshot.is_all_borrowed() { occurrence.fields } else { &snapshot };
        let read = Occurrence { fields, ..*occurrence };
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
    natives: Vec<(usize, Native<'static>)>,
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

/// A number or a boolean as itself. JSON subscribers would write `null` for a float that is not
/// finite, so that goes as text.
#[inline(always)]
fn plain<'a>(scalar: &'a Scalar<'_>) -> Option<&'a dyn Value> {
    scalar.as_tracing_value().filter(|_| !matches!(scalar, Scalar::Float(x) if !x.is_finite()))
}

/// A value that had to be converted, as one of the types that tracing knows.
enum Native<'a> {
    Absent,
    Str(&'a str),
    Plain(Scalar<'a>),
    Shown(DisplayValue<Unquoted<'a>>),
}

impl<'a> Native<'a> {
    #[inline(always)]
    fn of(def: &FieldDef, kept: &'a Kept<'a>, snapshot: &'a Snapshot<'a>) -> Self {
        match snapshot.node(kept) {
            None => Self::Absent,
            Some(node) if def.leaves_out(node.is_empty()) => Self::Absent,
            // Formatted text goes as `%value` and `?value` would.
            Some(Node::Text(text)) if !def.is_formatted => Self::Str(text),
            Some(Node::Scalar(it @ Scalar::Float(x))) => {
                number::non_finite(x).map_or(Self::Plain(it), Self::Str)
            }
            Some(Node::Scalar(Scalar::Null)) => Self::Absent,
            Some(Node::Scalar(scalar)) if plain(&scalar).is_some() => Self::Plain(scalar),
            Some(_) => Self::Shown(field::display(Unquoted { kept, snapshot })),
        }
    }

    #[inline(always)]
    fn as_value(&self) -> Option<&dyn Value> {
        match self {
            Self::Str(text) => Some(text),
            Self::Shown(text) => Some(text),
            Self::Plain(scalar) => plain(scalar),
            Self::Absent => None,
        }
    }
}

/// Made into text only if a layer asks.
struct Unquoted<'a> {
    kept: &'a Kept<'a>,
    snapshot: &'a Snapshot<'a>,
}

impl fmt::Display for Unquoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.snapshot.node(self.kept) {
            Some(Node::Text(text)) => f.write_str(text),
            node => with_text(&Slot::ITEM, &node, (usize::MAX, Rank::wanted()), |text| {
                f.write_str(text)
            }),
        }
    }
}
