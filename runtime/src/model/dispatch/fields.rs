//! Typed values as tracing's fields.
//!
//! This is the only file that calls `FieldSet::value_set` and `value_set_all`. tracing hides them
//! from its docs, but its own macros expand to them, and nothing else takes flattened fields.

use super::Occurrence;
use crate::model::pool;
use crate::model::rank::Rank;
use crate::model::tape::{self, DEFAULT_LIMIT, Node, Tape};
use crate::model::value::Value;
use crate::text::{json, number};
use std::fmt;
use tracing::field::{self, DisplayValue, ValueSet};

#[cfg(feature = "logger")]
pub(super) fn with_no_values<R>(
    metadata: &tracing::Metadata<'_>,
    dispatch: impl FnOnce(&ValueSet<'_>) -> R,
) -> R {
    dispatch(&metadata.fields().value_set(&[]))
}

pub(super) fn with_value_set<R>(
    occurrence: &Occurrence<'_>,
    dispatch: impl FnOnce(&ValueSet<'_>) -> R,
) -> R {
    pool::with(|tape: &mut Tape| {
        let detail = Rank::wanted();
        tape.reset(DEFAULT_LIMIT, detail);
        tape.record_lazy(occurrence.site.fields, occurrence.values);
        let fields = Fields { occurrence, tape, detail };
        match occurrence.site.metadata.fields().len() {
            len @ ..=10 => fields.on_stack::<10, R>(len, dispatch),
            len @ ..=128 => fields.on_stack::<128, R>(len, dispatch),
            len => fields.lend(&mut vec![Native::Absent; len], &mut vec![None; len], dispatch),
        }
    })
}

struct Fields<'a> {
    occurrence: &'a Occurrence<'a>,
    tape: &'a Tape,
    detail: Rank,
}

impl<'a> Fields<'a> {
    #[inline(never)]
    fn on_stack<const N: usize, R>(
        &self,
        len: usize,
        dispatch: impl FnOnce(&ValueSet<'_>) -> R,
    ) -> R {
        self.lend(&mut [const { Native::Absent }; N][..len], &mut [None; N][..len], dispatch)
    }

    #[inline(always)]
    fn lend<'s, R>(
        &self,
        natives: &'s mut [Native<'a>],
        slots: &mut [Option<&'s dyn tracing::Value>],
        dispatch: impl FnOnce(&ValueSet<'_>) -> R,
    ) -> R {
        self.convert(natives, slots);
        let values = self.occurrence.site.metadata.fields().value_set_all(slots);

        #[cfg(feature = "logger")]
        {
            // A logger with another limit or filter has to record a partial value itself.
            let recorded = Some(self.tape).filter(|tape| !tape.is_partial());
            super::lent::lend(self.occurrence, recorded, || dispatch(&values))
        }
        #[cfg(not(feature = "logger"))]
        dispatch(&values)
    }

    /// Points each slot at its value, by way of a [`Native`] where tracing needs another type.
    fn convert<'s>(
        &self,
        natives: &'s mut [Native<'a>],
        slots: &mut [Option<&'s dyn tracing::Value>],
    ) {
        let Occurrence { site, values, .. } = *self.occurrence;
        let has_message = slots.len() > values.len();
        let mut places = natives.iter_mut().zip(slots);
        if has_message
            && let Some((native, slot)) = places.next()
            && !site.message.is_empty()
        {
            *slot = native.hold(Native::shown(Node::Text(site.message)));
        }
        let mut recorded = self.tape.fields();
        for ((def, value), (native, slot)) in site.fields.iter().zip(values).zip(places) {
            let is_wanted = def.rank <= self.detail;
            *slot = match value {
                Value::Str(text) if is_wanted && !text.is_empty() => Some(text),
                Value::U64(n) if is_wanted => Some(n),
                Value::Absent => None,
                _ => native.hold(Native::of_field(value, &mut recorded, is_wanted, def.keep_empty)),
            };
        }
    }
}

/// A value as one of the types that tracing knows.
#[derive(Clone)]
enum Native<'a> {
    Absent,
    Str(&'a str),
    Bool(bool),
    I64(i64),
    U64(u64),
    I128(i128),
    U128(u128),
    Float(f64),
    Shown(DisplayValue<Unquoted<'a>>),
}

impl<'a> Native<'a> {
    #[inline(never)]
    fn of_field(
        value: &Value<'a>,
        recorded: &mut tape::Fields<'a>,
        is_wanted: bool,
        keep_empty: bool,
    ) -> Self {
        let node = value.node().or_else(|| Some(recorded.next()?.node)).unwrap_or(Node::Null);
        match value {
            _ if !is_wanted || node.is_left_out(keep_empty) => Self::Absent,
            // As `%value` and `?value` would be recorded.
            Value::Display(_) | Value::Debug(_) | Value::Error(_) => Self::shown(node),
            _ => Self::of(node),
        }
    }

    #[inline]
    fn of(node: Node<'a>) -> Self {
        match node {
            Node::Text(text) => Self::Str(text),
            Node::Bool(value) => Self::Bool(value),
            Node::I64(n) => Self::I64(n),
            Node::U64(n) => Self::U64(n),
            Node::I128(n) => Self::I128(n),
            Node::U128(n) => Self::U128(n),
            // JSON subscribers would write `null` for a float that is not finite.
            Node::Float(x) => number::non_finite(x).map_or(Self::Float(x), Self::Str),
            _ => Self::shown(node),
        }
    }

    fn shown(node: Node<'a>) -> Self {
        Self::Shown(field::display(Unquoted(node)))
    }

    /// Stores `value` here, so that it lasts for the dispatch.
    #[inline(always)]
    fn hold(&mut self, value: Self) -> Option<&dyn tracing::Value> {
        *self = value;
        Some(match &*self {
            Self::Absent => return None,
            Self::Str(text) => text,
            Self::Bool(value) => value,
            Self::I64(n) => n,
            Self::U64(n) => n,
            Self::I128(n) => n,
            Self::U128(n) => n,
            Self::Float(x) => x,
            Self::Shown(text) => text,
        })
    }
}

#[derive(Clone)]
struct Unquoted<'a>(Node<'a>);

impl fmt::Display for Unquoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        json::with_unquoted(self.0, |text| f.write_str(text))
    }
}
