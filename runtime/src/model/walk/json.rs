//! Lists and objects as JSON.

use super::{Container, Nest, Pen, Syntax};
use crate::model::site::FRAGMENT;
use crate::model::{Scalar, Slot};
use crate::text::Buf;
use crate::text::duration::{self, DurationStyle};
use crate::text::escape::{self, Quoting};
use crate::text::number::{self, Notation};
use crate::text::time::{Calendar, TimeLayout};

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
            Scalar::Duration(duration) => duration::json(out, duration, self.durations),
            Scalar::MinusDuration(length) => duration::negative_json(out, length, self.durations),
            Scalar::Time(time) => Calendar::default().json(out, time, self.times),
            Scalar::Ref(reference) => {
                out.push(b"{\"name\":");
                self.string(out, reference.name());
                if let Some(namespace) = reference.namespace() {
                    out.push(b",\"namespace\":");
                    self.string(out, namespace);
                }
                out.byte(b'}');
            }
        }
    }
}

impl Syntax for JsonStyle {
    #[inline(always)]
    fn key(&self, pen: &mut Pen, slot: &Slot<'_>) {
        let (comma, limit) = (usize::from(pen.nest.len > 0), pen.limit);
        let (out, has_key) = (&mut pen.pairs.bytes, pen.nest.container == Container::Object);
        if slot.is_simple {
            let fragment = slot.fragment[1 - comma..].first_chunk::<{ FRAGMENT - 1 }>();
            return out.push_prefix(fragment.expect("it is that long"), slot.key.len() + 3 + comma);
        }
        out.push_prefix(b",", comma);
        if has_key {
            self.string(out, escape::clip(slot.key, limit));
            out.byte(b':');
        }
    }

    #[inline(always)]
    fn text(&self, pen: &mut Pen, text: &str) {
        escape::quoted(pen.out(), text, self.quoting);
    }

    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        self.write(pen.out(), scalar);
    }

    #[inline]
    fn open(&self, pen: &mut Pen, container: Container) -> &dyn Syntax {
        pen.out().byte(container.brackets()[0]);
        self
    }

    #[inline]
    fn close(&self, pen: &mut Pen, inner: &Nest) {
        pen.out().byte(inner.container.brackets()[1]);
    }
}

impl Container {
    pub(crate) fn brackets(self) -> [u8; 2] {
        if self == Self::Object { *b"{}" } else { *b"[]" }
    }
}
