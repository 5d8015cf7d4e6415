//! serde_json's values that hold JSON as text: a `RawValue`, and under its `arbitrary_precision`
//! feature, which any crate of a build can turn on, every `Number`.
//!
//! They serialize as a struct with a private name and one string. Taken at their word, they would
//! put that name on the line, and hide a Secret from a diff's redaction.

use super::{Node, Tape, Token};
use serde::Serialize;

/// The most digits that a float can tell apart.
const FLOAT_DIGITS: usize = 17;

#[derive(Clone, Copy)]
pub(super) enum JsonText {
    Number,
    Raw,
}

impl JsonText {
    pub(super) fn of_struct(name: &str) -> Option<Self> {
        match name {
            "$serde_json::private::Number" => Some(Self::Number),
            "$serde_json::private::RawValue" => Some(Self::Raw),
            _ => None,
        }
    }

    /// Records the value that `text` spells. Text that the limit cut stays text.
    pub(super) fn record<T: Serialize + ?Sized>(self, tape: &mut Tape, text: &T, max_items: usize) {
        let mark = tape.mark();
        tape.part(text);
        let (Node::Text(text), false) = (tape.node(mark.tokens), tape.is_full()) else { return };
        match self {
            Self::Number => {
                if let Some(number) = number(text) {
                    tape.rewind(mark);
                    tape.push(number);
                }
            }
            Self::Raw => match serde_json::from_str::<serde_json::Value>(text) {
                Ok(value) => {
                    tape.rewind(mark);
                    tape.serialized(&value, max_items);
                }
                Err(cause) => tape.replace(mark, format_args!("[error: {cause}]")),
            },
        }
    }
}

/// `None` if no token holds the number without losing digits.
fn number(text: &str) -> Option<Token> {
    let float = || {
        let mantissa = text.split(['e', 'E']).next()?.trim_matches(['-', '0', '.']);
        let digits = mantissa.bytes().filter(u8::is_ascii_digit).count();
        let x: f64 = text.parse().ok()?;
        let is_in_range = x.is_finite() && (x != 0.0 || digits == 0);
        (digits <= FLOAT_DIGITS && is_in_range).then_some(Token::Float(x))
    };
    (text.parse().map(Token::U64).ok())
        .or_else(|| text.parse().map(Token::I64).ok())
        .or_else(|| text.parse().map(Token::U128).ok())
        .or_else(|| text.parse().map(Token::I128).ok())
        .or_else(float)
}
