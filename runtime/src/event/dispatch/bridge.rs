//! Typed fields as tracing's.
//!
//! This is the only file that calls `FieldSet::value_set` and `value_set_all`. tracing hides them
//! from its docs, but its own macros expand to them, and nothing else takes flattened fields.

use super::{Occurrence, Outcome};
use crate::event::loggers::{self, Shared};
use crate::text::number;
use crate::value::recording::{self, Kept, KeptFields, Node, Snapshot};
use crate::value::walk::{LARGEST_READ, WriteState, with_text_hiding};
use crate::value::with_fields::Attached;
use crate::value::{DynValue, FieldDef, Rank, Scalar, Slot, pool, secrets};
use std::cell::LazyCell;
use std::{fmt, mem};
use tracing::Value;
use tracing::field::{self, DisplayValue, ValueSet};

/// Gives the result of `dispatch`, and what our loggers did with the event.
#[cfg(feature = "logger")]
#[inline]
fn lend<R>(occurrence: &Occurrence<'_>, dispatch: impl FnOnce() -> R) -> (R, Outcome) {
    use crate::event::loan::{Loan, Typed};

    let outcome = &std::cell::Cell::new(Outcome::Dropped);
    (Loan::Typed(Typed { occurrence, outcome }).during(dispatch), outcome.get())
}

#[cfg(not(feature = "logger"))]
fn lend<R>(_: &Occurrence<'_>, dispatch: impl FnOnce() -> R) -> (R, Outcome) {
    (dispatch(), Outcome::Dropped)
}

/// Lends an event that is `event` but for its values.
#[cfg(feature = "logger")]
pub(crate) fn with_copy_of(
    event: &tracing::Event<'_>,
    values: &[Option<&dyn Value>],
    read: impl FnOnce(&tracing::Event<'_>),
) {
    let (metadata, parent) = (event.metadata(), event.parent().cloned());
    let values = &metadata.fields().value_set_all(values);
    read(&match event.is_contextual() {
        true => tracing::Event::new(metadata, values),
        false => tracing::Event::new_child_of(parent, metadata, values),
    });
}

/// For a subscriber that reads the typed fields alone.
pub(super) fn with_no_values<R>(
    occurrence: &Occurrence<'_>,
    dispatch: impl FnOnce(&ValueSet<'_>) -> R,
) -> R {
    lend(occurrence, || dispatch(&occurrence.site.metadata.fields().value_set(&[]))).0
}

/// Reads the fields that `threshold` admits, once for all layers. Also says what our loggers did
/// with them.
#[inline]
pub(super) fn with_values<R>(
    occurrence: &Occurrence<'_>,
    threshold: Rank,
    dispatch: impl FnOnce(&ValueSet<'_>) -> R,
) -> (R, Outcome) {
    pool::with(|buffers: &mut BridgeBuffers| {
        let (site, names) = (occurrence.site, occurrence.site.metadata.fields());
        let mut kept = reuse(&mut buffers.kept);
        buffers.state.start(recording::limit_for_any_line(), threshold);
        let BridgeBuffers { state, attached, .. } = buffers;
        let snapshot = Snapshot::take(site.fields, occurrence.fields, state, &mut kept, attached);

        let message = field::display(Message(site.message));
        let (mut values, mut converted) =
            (reuse(&mut buffers.values), reuse(&mut buffers.converted));
        values.resize(names.len(), None);
        if !site.message.is_empty() {
            values[0] = Some(&message as &dyn Value);
        }
        convert(
            &snapshot,
            site.rank,
            &mut converted,
            &mut values[names.len() - site.fields.len()..],
        );

        let fields = if snapshot.is_all_borrowed() { occurrence.fields } else { &snapshot };
        let read = Occurrence { fields, ..*occurrence };
        let result = lend(&read, || dispatch(&names.value_set_all(&values)));
        buffers.values = reuse(&mut values);
        drop(values);
        buffers.converted = reuse(&mut converted);
        drop(converted);
        buffers.kept = reuse(&mut kept);
        buffers.attached.clear();
        result
    })
}

/// Gives each field its place in `values`. Those that tracing cannot borrow go through `converted`.
#[inline(never)]
fn convert<'a: 'b, 'b>(
    snapshot: &'a Snapshot<'a>,
    rank: Rank,
    converted: &'b mut Vec<(usize, Converted<'a>)>,
    values: &mut [Option<&'b dyn Value>],
) {
    let defs = &snapshot.defs[..values.len()];
    // Most events need not ask, since they have neither a Secret nor a field with a level.
    let shared = LazyCell::new(shared);
    let is_shown = |has_secret: bool| !has_secret || !shared.hides_secrets;
    for &(index, ref kept) in snapshot.fields {
        let def = &defs[index];
        match kept {
            _ if def.rank > rank && def.rank > shared.threshold => {}
            Kept::Text(text) if def.leaves_out(text.is_empty()) => {}
            Kept::Text(text) if !def.is_formatted && is_shown(secrets::is_in(text)) => {
                values[index] = Some(text);
            }
            Kept::Scalar(it) if plain(it).is_some() => values[index] = plain(it),
            Kept::Foreign(it) if is_shown(it.has_secret()) => values[index] = Some(it.value),
            _ => {
                let shared = match kept {
                    Kept::Scalar(_) => Shared { threshold: rank, hides_secrets: true },
                    _ => Shared { threshold: shared.threshold.max(rank), ..*shared },
                };
                converted.push((index, Converted::of(AsText { def, kept, snapshot, shared })));
            }
        }
    }
    for (index, value) in converted {
        values[*index] = value.as_value();
    }
}

fn shared() -> Shared {
    loggers::shared().unwrap_or(Shared { threshold: Rank::wanted(), hides_secrets: true })
}

/// What a thread needs to convert an event. Between events, the lists are empty.
pub(crate) struct BridgeBuffers {
    state: WriteState,
    attached: Vec<Attached>,
    kept: KeptFields<'static>,
    converted: Vec<(usize, Converted<'static>)>,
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
            converted: Vec::with_capacity(FIELDS),
            values: Vec::with_capacity(FIELDS),
        }
    }
}

/// Takes a list's memory, for items that differ in their lifetime. `collect` works in place.
#[inline]
fn reuse<A, B>(list: &mut Vec<A>) -> Vec<B> {
    list.clear();
    mem::take(list).into_iter().filter_map(|_| None).collect()
}

/// A number or a boolean as itself. JSON subscribers would write `null` for a float that is not
/// finite, so that goes as text.
#[inline]
fn plain<'a>(scalar: &'a Scalar<'_>) -> Option<&'a dyn Value> {
    scalar.as_tracing_value().filter(|_| !matches!(scalar, Scalar::Float(x) if !x.is_finite()))
}

/// A value that had to be converted, as one of the types that tracing knows.
enum Converted<'a> {
    Absent,
    Str(&'a str),
    Plain(Scalar<'a>),
    Shown(DisplayValue<AsText<'a>>),
}

impl<'a> Converted<'a> {
    #[inline]
    fn of(value: AsText<'a>) -> Self {
        let AsText { def, kept, snapshot, shared } = value;
        let shown = Self::Shown(field::display(value));
        let node = match kept {
            Kept::Scalar(scalar) => return Self::scalar(scalar).unwrap_or(shown),
            Kept::Data { is_left_out, .. } => {
                return if *is_left_out { Self::Absent } else { shown };
            }
            Kept::Foreign(_) => return shown,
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
            Node::Text(text)
                if !(def.is_formatted || shared.hides_secrets && secrets::is_in(text)) =>
            {
                Self::Str(text)
            }
            Node::Scalar(scalar) => Self::scalar(&scalar).unwrap_or(shown),
            _ => shown,
        }
    }

    /// `None` if it goes as its text.
    #[inline]
    fn scalar(scalar: &Scalar<'a>) -> Option<Self> {
        match *scalar {
            Scalar::Null => Some(Self::Absent),
            Scalar::Float(x) if !x.is_finite() => number::non_finite(x).map(Self::Str),
            _ => scalar.as_tracing_value().map(|_| Self::Plain(*scalar)),
        }
    }

    #[inline]
    fn as_value(&self) -> Option<&dyn Value> {
        match self {
            Self::Str(text) => Some(text),
            Self::Shown(text) => Some(text),
            Self::Plain(scalar) => plain(scalar),
            Self::Absent => None,
        }
    }
}

/// A value that is made into text only if a layer asks.
#[derive(Clone, Copy)]
struct AsText<'a> {
    def: &'a FieldDef,
    kept: &'a Kept<'a>,
    snapshot: &'a Snapshot<'a>,
    shared: Shared,
}

impl fmt::Display for AsText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shared { threshold, hides_secrets } = self.shared;
        let mut write = |slot: &Slot<'_>, value: &dyn DynValue| {
            with_text_hiding(hides_secrets, slot, value, (LARGEST_READ, threshold), |text| {
                f.write_str(text)
            })
        };
        match self.kept {
            Kept::Data { value, .. } => write(&self.def.keep_empty(), *value),
            Kept::Scalar(scalar) => write(&Slot::ITEM, scalar),
            Kept::Foreign(value) => write(&Slot::ITEM, value),
            Kept::Recorded { at, .. } => {
                write(&Slot::ITEM, &self.snapshot.value(at, false).field().map(|it| it.node))
            }
            Kept::Text(text) => write(&Slot::ITEM, text),
            Kept::Error { at } => write(&Slot::ITEM, &&self.snapshot.recorded[at.clone()]),
        }
    }
}

/// A constant message, which may have a URL with its password.
struct Message(&'static str);

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&secrets::without_secrets(self.0))
    }
}
