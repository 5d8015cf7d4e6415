//! Lists and objects as JSON.

use super::{Container, Lead, OpenContainer, Syntax, WriteState};
use crate::KRef;
use crate::text::duration::{self, DurationStyle};
use crate::text::escape::{self, Quoting};
use crate::text::number::{self, Notation};
use crate::text::time::{Calendar, TimeLayout};
use crate::text::{Buf, Burst};
use crate::value::slot::{FRAGMENT, Position};
use crate::value::{Scalar, Slot};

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

    #[inline(never)]
    pub(crate) fn string(&self, out: &mut Buf, text: &str) {
        escape::quoted(out, text, self.quoting);
    }

    #[inline(always)]
    pub(crate) fn write(&self, out: &mut Buf, scalar: &Scalar<'_>) {
        match scalar {
            Scalar::Duration(duration) => duration::json(out, *duration, self.durations),
            Scalar::Ref(reference) => self.reference(out, reference),
            _ => self.write_any(out, scalar),
        }
    }

    /// Apart from [`JsonStyle::write`], because it needs a large stack frame.
    #[inline(never)]
    fn write_any(&self, out: &mut Buf, scalar: &Scalar<'_>) {
        match *scalar {
            Scalar::Null => out.push(b"null"),
            Scalar::Bool(true) => out.push(b"true"),
            Scalar::Bool(false) => out.push(b"false"),
            Scalar::I64(n) => number::integer(out, n),
            Scalar::U64(n) => number::integer(out, n),
            Scalar::I128(n) => number::integer(out, n),
            Scalar::U128(n) => number::integer(out, n),
            Scalar::Float(x) => match number::non_finite(x) {
                Some(name) => self.string(out, name),
                None => number::float(out, x, self.notation),
            },
            Scalar::MinusDuration(length) => duration::negative_json(out, length, self.durations),
            Scalar::Time(time) => Calendar::default().json(out, time, self.times),
            Scalar::Duration(_) | Scalar::Ref(_) => self.write(out, scalar),
        }
    }

    /// For a reference whose parts are brief and need no escape.
    #[inline(always)]
    pub(crate) fn brief_reference(&self, out: &mut Burst<'_>, reference: &KRef<'_>) -> Option<()> {
        out.push(b"{\"name\":");
        escape::brief(out, reference.name(), self.quoting)?;
        if let Some(namespace) = reference.namespace() {
            out.push(b",\"namespace\":");
            escape::brief(out, namespace, self.quoting)?;
        }
        out.push(b"}");
        Some(())
    }

    #[inline(never)]
    fn reference(&self, out: &mut Buf, reference: &KRef<'_>) {
        out.push(b"{\"name\":");
        self.string(out, reference.name());
        if let Some(namespace) = reference.namespace() {
            out.push(b",\"namespace\":");
            self.string(out, namespace);
        }
        out.byte(b'}');
    }
}

impl Syntax for JsonStyle {
    #[inline(always)]
    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        let (out, nest) = (&mut state.pairs.bytes, &state.nest);
        let comma = usize::from(nest.len > 0);
        if nest.container != Container::Object {
            return out.push_prefix(b",", comma);
        }
        if let Some(mut out) = out.try_burst()
            && self.brief_key(&mut out, nest, slot.key).is_some()
        {
            return out.keep();
        }
        out.push_prefix(b",", comma);
        self.string(out, escape::clip(slot.key, state.limit));
        out.byte(b':');
    }

    #[inline(always)]
    fn brief_key(&self, out: &mut Burst<'_>, nest: &OpenContainer, key: &str) -> Option<Lead> {
        out.push_prefix(b",", usize::from(nest.len > 0));
        self.brief_text(out, key)?;
        out.push(b":");
        Some(Lead::Inner)
    }

    #[inline(always)]
    fn brief_lead(
        &self,
        out: &mut Burst<'_>,
        nest: &OpenContainer,
        slot: &Slot<'_>,
    ) -> Option<Lead> {
        let comma = usize::from(nest.len > 0);
        match slot.position {
            _ if slot.is_simple() => {
                let fragment = slot.fragment[1 - comma..].first_chunk::<{ FRAGMENT - 1 }>()?;
                out.push_prefix(fragment, usize::from(slot.fragment_len) - 1 + comma);
            }
            Position::Item => out.push_prefix(b",", comma),
            Position::Value => {}
            Position::Field | Position::Key => return None,
        }
        Some(Lead::Inner)
    }

    #[inline(always)]
    fn brief_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()> {
        escape::brief(out, text, self.quoting)
    }

    #[inline(always)]
    fn brief_scalar(&self, out: &mut Burst<'_>, scalar: &Scalar<'_>) -> Option<()> {
        let Scalar::Ref(reference) = scalar else { return None };
        self.brief_reference(out, reference)
    }

    #[inline(always)]
    fn text(&self, state: &mut WriteState, text: &str) {
        escape::quoted(state.out(), text, self.quoting);
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        self.write(state.out(), scalar);
    }

    #[inline]
    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        state.out().byte(container.brackets()[0]);
        self
    }

    #[inline]
    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        state.out().byte(inner.container.brackets()[1]);
    }
}

impl Container {
    pub(crate) fn brackets(self) -> [u8; 2] {
        if self == Self::Object { *b"{}" } else { *b"[]" }
    }
}
