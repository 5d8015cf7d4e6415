//! Typed fields as tracing's.
//!
//! This is the only file that calls `FieldSet::value_set` and `value_set_all`. tracing hides them
//! from its docs, but its own macros expand to them, and nothing else takes flattened fields.

use super::Occurrence;
use crate::text::number;
use crate::value::recording::{self, Kept, KeptFields, Node, Snapshot};
use crate::value::walk::{LARGEST_READ, WriteState, with_text};
use crate::value::with_fields::Attached;
use crate::value::{DynValue, FieldDef, Rank, Scalar, Slot, pool};
use std::{fmt, mem};
use tracing::Value;
use tracing::field::{self, DisplayValue, ValueSet};

/// Gives the result of `dispatch`, and which loggers wrote the event.
#[cfg(feature = "logger")]
#[inline]
fn lend<R>(occurrence: &Occurrence<'_>, dispatch: impl FnOnce() -> R) -> (R, u64) {
    use crate::event::loan::{Loan, Typed};

    let loggers = &std::cell::Cell::new(0);
    (Loan::Typed(Typed { occurrence, loggers }).during(dispatch), loggers.get())
}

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
    pool::with(|buffers: &mut BridgeBuffers| {
        let (site, names) = (occurrence.site, occurrence.site.metadata.fields());
        let mut kept = reuse(&mut buffers.kept);
        buffers.state.start(recording::limit_for_any_line(), threshold);
        let BridgeBuffers { state, attached, .. } = buffers;
        let snapshot = Snapshot::take(site.fields, occurrence.fields, state, &mut kept, attached);

        let message = field::display(site.message);
        let (mut values, mut natives) = (reuse(&mut buffers.values), reuse(&mut buffers.natives));
        values.resize(names.len(), None);
        if !site.message.is_empty() {
            values[0] = Some(&message as &dyn Value);
        }
        convert(&snapshot, &mut natives, &mut values[names.len() - site.fields.len()..]);

        let fields = if snapshot.is_all_borrowed() { occurrence.fields } else { &snapshot };
        let read = Occurrence { fields, ..*occurrence };
        let result = lend(&read, || dispatch(&names.value_set_all(&values)));
        buffers.values = reuse(&mut values);
        drop(values);
        buffers.natives = reuse(&mut natives);
        drop(natives);
        buffers.kept = reuse(&mut kept);
        buffers.attached.clear();
        result
    })
}

/// Gives each field its place in `values`. Those that tracing cannot borrow go through `natives`.
#[inline(never)]
fn convert<'a: 'b, 'b>(
    snapshot: &'a Snapshot<'a>,
    natives: &'b mut Vec<(usize, Native<'a>)>,
    values: &mut [Option<&'b dyn Value>],
) {
    let (defs, wanted) = (&snapshot.defs[..values.len()], Rank::wanted());
    for &(index, ref kept) in snapshot.fields {
        let def = &defs[index];
        match kept {
            _ if def.rank > wanted => {}
            Kept::Text(text) if def.leaves_out(text.is_empty()) => {}
            Kept::Text(text) if !def.is_formatted => values[index] = Some(text),
            Kept::Scalar(it) if plain(it).is_some() => values[index] = plain(it),
            _ => natives.push((index, Native::of(def, kept, snapshot))),
        }
    }
    for (index, native) in natives {
        values[*index] = native.as_value();
    }
}

/// What a thread needs to convert an event. Between events, the lists are empty.
pub(crate) struct BridgeBuffers {
    state: WriteState,
    attached: Vec<Attached>,
    kept: KeptFields<'static>,
    natives: Vec<(usize, Native<'static>)>,
    values: Vec<Option<&'static dyn Value>>,
}

pool::pooled!(BridgeBuffers, new: BridgeBuffers::warm(), size: |it: &BridgeBuffers| it.state.capacity());

impl BridgeBuffers {
    fn warm() -> Self {
        const FIELDS: usize = 128;
        Self {
            state: WriteState::warm(),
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
    fn of(def: &'a FieldDef, kept: &'a Kept<'a>, snapshot: &'a Snapshot<'a>) -> Self {
        let shown = Self::Shown(field::display(Unquoted { def, kept, snapshot }));
        let node = match kept {
            Kept::Scalar(scalar) => return Self::scalar(scalar).unwrap_or(shown),
            Kept::Data { is_left_out, .. } => {
                return if *is_left_out { Self::Absent } else { shown };
            }
            Kept::Text(text) => Node::Text(text),
            Kept::Error { at } => Node::Text(&snapshot.recorded[at.clone()]),
            Kept::Recorded { at, .. } => match snapshot.value(at, false).field() {
                Some(field) => field.node,
                None => return Self::Absent,
            },
        };
        match node {
            _ if def.leaves_out(node.is_empty()) => Self::Absent,
            // Formatted text goes as `%value` and `?value` would.
            Node::Text(text) if !def.is_formatted => Self::Str(text),
            Node::Scalar(scalar) => Self::scalar(&scalar).unwrap_or(shown),
            _ => shown,
        }
    }

    /// `None` if it goes as its text.
    #[inline(always)]
    fn scalar(scalar: &Scalar<'a>) -> Option<Self> {
        match *scalar {
            Scalar::Null => Some(Self::Absent),
            Scalar::Float(x) if !x.is_finite() => number::non_finite(x).map(Self::Str),
            _ => scalar.as_tracing_value().map(|_| Self::Plain(*scalar)),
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
    def: &'a FieldDef,
    kept: &'a Kept<'a>,
    snapshot: &'a Snapshot<'a>,
}

impl fmt::Display for Unquoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut write = |slot: &Slot<'_>, value: &dyn DynValue, limit| {
            with_text(slot, value, (limit, Rank::wanted()), |text| f.write_str(text))
        };
        match self.kept {
            Kept::Data { value, .. } => write(&self.def.keep_empty(), *value, LARGEST_READ),
            Kept::Scalar(scalar) => write(&Slot::ITEM, scalar, usize::MAX),
            Kept::Recorded { at, .. } => {
                let node = self.snapshot.value(at, false).field().map(|it| it.node);
                write(&Slot::ITEM, &node, usize::MAX)
            }
            Kept::Text(text) => f.write_str(text),
            Kept::Error { at } => f.write_str(&self.snapshot.recorded[at.clone()]),
        }
    }
}
