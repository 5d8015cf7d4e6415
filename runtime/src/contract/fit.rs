//! What `check` and `infer` must agree on, so that a log passes the contract inferred from it.

use crate::contract::WireType;
use crate::read::{Kind, Value};

/// What the paths of an inferred contract's events start with.
pub const INFERRED: &str = "inferred::";

/// What stands for a value that could not be written.
pub fn is_placeholder(value: Value<'_>) -> bool {
    let text = value.text();
    value.kind() == Kind::Text && (text.starts_with("[error: ") || text == "[nested too deeply]")
}

/// Whether a value is of a type that has no parts.
pub fn is_scalar(ty: &WireType, value: Value<'_>) -> bool {
    match ty {
        WireType::String | WireType::Enum(_) => value.as_text().is_some(),
        WireType::Redacted => value.text() == "[redacted]",
        WireType::Integer => {
            value.kind() == Kind::Number && !value.text().contains(['.', 'e', 'E'])
        }
        WireType::Float => value.kind() == Kind::Number || value.as_float::<f64>().is_some(),
        WireType::Bool => value.kind() == Kind::Bool,
        WireType::Duration => value.as_duration().is_some(),
        WireType::Time => value.as_time().is_some(),
        WireType::Reference => value.as_reference().is_some(),
        _ => false,
    }
}
