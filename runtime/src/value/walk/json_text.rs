//! serde_json's values that hold JSON as text: a `RawValue`, and under its `arbitrary_precision`
//! feature, which any crate of a build can turn on, every `Number`.
//!
//! They serialize as a struct with a private name and one string. Taken at their word, they would
//! put that name on the line, and hide a Secret from the walk.

use super::{Container, ValueWriter, with_text_hiding};
use crate::value::capture::Serialized;
use crate::value::secrets::Secrecy;
use crate::value::{Rank, Scalar, Slot};
use serde::Serialize;

/// The most digits that a float can tell apart.
const FLOAT_DIGITS: usize = 17;

#[derive(Clone, Copy)]
pub(super) enum JsonText {
    Number,
    Raw,
}

impl JsonText {
    #[inline]
    pub(super) fn of_struct(name: &str) -> Option<Self> {
        match name {
            "$serde_json::private::Number" => Some(Self::Number),
            "$serde_json::private::RawValue" => Some(Self::Raw),
            _ => None,
        }
    }

    /// Writes the value that `text` spells. Text that the limit cuts stays text.
    pub(super) fn write<T: Serialize + ?Sized>(
        self,
        out: ValueWriter<'_>,
        secrecy: Secrecy,
        text: &T,
    ) {
        let limit = out.state.limit;
        with_text_hiding(false, &Slot::ITEM, &Serialized(&text), (limit, Rank::ALL), |text| {
            match self {
                _ if secrecy == Secrecy::Hidden => {
                    out.hidden(Container::Secret, |out| out.text(text))
                }
                _ if text.len() > limit => out.text(text),
                Self::Number => match number(text) {
                    Some(number) => out.scalar(number),
                    None => out.text(text),
                },
                Self::Raw => match serde_json::from_str::<serde_json::Value>(text) {
                    Ok(value) => out.serialized(secrecy, &value),
                    Err(cause) => out.failed(&format!("[error: {cause}]")),
                },
            }
        });
    }
}

/// `None` if no scalar holds the number without losing digits.
fn number(text: &str) -> Option<Scalar<'static>> {
    let float = || {
        let mantissa = text.split(['e', 'E']).next()?.trim_matches(['-', '0', '.']);
        let digits = mantissa.bytes().filter(u8::is_ascii_digit).count();
        let x: f64 = text.parse().ok()?;
        let is_in_range = x.is_finite() && (x != 0.0 || digits == 0);
        (digits <= FLOAT_DIGITS && is_in_range).then_some(Scalar::Float(x))
    };
    (text.parse().map(Scalar::U64).ok())
        .or_else(|| text.parse().map(Scalar::I64).ok())
        .or_else(|| text.parse().map(Scalar::U128).ok())
        .or_else(|| text.parse().map(Scalar::I128).ok())
        .or_else(float)
}
