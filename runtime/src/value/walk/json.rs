//! Lists and objects as JSON.

use super::{Container, OpenContainer, ShortPairs, Syntax, WriteState, short_pairs};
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

    pub(crate) fn write(&self, out: &mut Buf, scalar: &Scalar<'_>) {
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
            Scalar::Duration(length) => duration::json(out, length, self.durations),
            Scalar::Ref(reference) => self.reference(out, &reference),
        }
    }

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

impl ShortPairs for JsonStyle {
    const IS_LINE: bool = false;

    #[inline(always)]
    fn try_write_key(
        &self,
        out: &mut Burst<'_>,
        innermost: &OpenContainer,
        slot: &Slot<'_>,
    ) -> Option<()> {
        let comma = usize::from(innermost.len > 0);
        match slot.position {
            _ if slot.is_simple() => {
                let fragment = slot.fragment[1 - comma..].first_chunk::<{ FRAGMENT - 1 }>()?;
                out.push_prefix(fragment, usize::from(slot.fragment_len) - 1 + comma);
            }
            Position::Item => out.push_prefix(b",", comma),
            Position::Value => {}
            Position::Field | Position::Key => return None,
        }
        Some(())
    }

    #[inline(always)]
    fn try_write_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()> {
        out.quoted(text)
    }

    #[inline(always)]
    fn try_write_reference(&self, out: &mut Burst<'_>, reference: &KRef<'_>) -> Option<()> {
        out.push(b"{\"name\":");
        self.try_write_text(out, reference.name())?;
        if let Some(namespace) = reference.namespace() {
            out.push(b",\"namespace\":");
            self.try_write_text(out, namespace)?;
        }
        out.push(b"}");
        Some(())
    }
}

impl Syntax for JsonStyle {
    short_pairs!();

    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        let (out, innermost) = (&mut state.pairs.bytes, &state.innermost);
        out.push_prefix(b",", usize::from(innermost.len > 0));
        if innermost.container == Container::Object {
            self.string(out, escape::clip(slot.key, state.limit));
            out.byte(b':');
        }
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        self.string(state.out(), text);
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
