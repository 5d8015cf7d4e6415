//! tracing's own values, as plain events, spans and inline calls have them.

use super::error_chain::{Failure, write_error};
use super::fields::AnyFields;
use super::recording::limit_for_any_line;
use super::walk::{LARGEST_READ, with_text_hiding};
use super::{LogValue, Rank, Scalar, Slot, ValueWriter, secrets};
use std::error::Error;
use std::fmt::Debug;
use tracing::Value;
use tracing::field::{Field, Visit};

/// What such a value turns out to be when it is visited.
#[derive(Clone, Copy)]
pub(crate) enum Visited<'a> {
    Text(&'a str),
    Scalar(Scalar<'a>),
    Debug(&'a dyn Debug),
    Error(&'a dyn Error),
}

impl Visited<'_> {
    #[inline]
    pub(crate) fn write(self, slot: &Slot<'_>, out: &mut AnyFields<'_>) {
        match self {
            _ if slot.is_message => out.message(slot, &self),
            Self::Text(text) => out.text(slot, text),
            Self::Scalar(scalar) => out.scalar(slot, scalar),
            Self::Error(error) => write_error(Some(Failure::Chain(error)), slot, out),
            Self::Debug(value) if slot.is_error => {
                write_error(Some(Failure::Text(&format_args!("{value:?}"))), slot, out);
            }
            Self::Debug(_) => out.lazy(slot, &self),
        }
    }

    /// Lends its whole text, with any Secret still in it.
    pub(crate) fn with_text<R>(self, read: impl FnOnce(&str) -> R) -> R {
        with_text_hiding(false, &Slot::ITEM, &self, (LARGEST_READ, Rank::ALL), read)
    }

    /// Its text without Secrets, as far as any line could hold it.
    #[cfg(feature = "logger")]
    pub(crate) fn clean_text(self) -> String {
        let bounds = (limit_for_any_line(), Rank::ALL);
        with_text_hiding(true, &Slot::ITEM, &self, bounds, str::to_owned)
    }

    /// Formatted text that no line could hold is not read to its end, and so may have one.
    pub(crate) fn has_secret(self) -> bool {
        match self {
            Self::Text(text) => secrets::is_in(text),
            Self::Scalar(_) => false,
            Self::Debug(_) | Self::Error(_) => {
                let limit = limit_for_any_line();
                let may_have = |text: &str| text.len() > limit || secrets::is_in(text);
                with_text_hiding(false, &Slot::ITEM, &self, (limit, Rank::ALL), may_have)
            }
        }
    }
}

impl LogValue for Visited<'_> {
    fn log_value(&self, out: ValueWriter<'_>) {
        match *self {
            Self::Text(text) => out.text(text),
            Self::Scalar(scalar) => out.scalar(scalar),
            Self::Debug(value) => out.debug(value),
            Self::Error(error) => Failure::Chain(error).log_value(out),
        }
    }
}

/// Gives each field that it visits to a function.
pub(crate) struct Visitor<F>(pub(crate) F);

macro_rules! scalars {
    ($($method:ident($ty:ty) => $kind:ident,)*) => {$(
        fn $method(&mut self, field: &Field, value: $ty) {
            self.0(field, Visited::Scalar(Scalar::$kind(value)));
        }
    )*};
}

impl<F: FnMut(&Field, Visited<'_>)> Visit for Visitor<F> {
    fn record_str(&mut self, field: &Field, text: &str) {
        self.0(field, Visited::Text(text));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.0(field, Visited::Debug(value));
    }

    fn record_error(&mut self, field: &Field, error: &(dyn Error + 'static)) {
        self.0(field, Visited::Error(error));
    }

    scalars! {
        record_bool(bool) => Bool,
        record_i64(i64) => I64,
        record_u64(u64) => U64,
        record_i128(i128) => I128,
        record_u128(u128) => U128,
        record_f64(f64) => Float,
    }
}

/// A value that has not been visited yet, and the field of its callsite, without which it cannot be.
#[derive(Clone)]
pub(crate) struct ForeignValue<'a> {
    pub(crate) field: Field,
    pub(crate) value: &'a dyn Value,
}

impl ForeignValue<'_> {
    /// `read` is not called for `None` or `Empty`.
    #[inline]
    fn visit(&self, mut read: impl FnMut(Visited<'_>)) {
        self.value.record(&self.field, &mut Visitor(|_: &Field, value: Visited<'_>| read(value)));
    }

    pub(crate) fn write(&self, slot: &Slot<'_>, out: &mut AnyFields<'_>) {
        self.visit(|value| value.write(slot, out));
    }

    pub(crate) fn has_secret(&self) -> bool {
        let mut has_secret = false;
        self.visit(|value| has_secret = value.has_secret());
        has_secret
    }
}

impl LogValue for ForeignValue<'_> {
    fn log_value(&self, mut out: ValueWriter<'_>) {
        self.visit(|value| value.log_value(out.reborrow()));
    }
}
