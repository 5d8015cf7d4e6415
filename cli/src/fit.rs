//! What `check` and `infer` must agree on, so that a log passes the contract inferred from it.

use logevent::KRef;
use logevent::catalog::WireType;
use logevent::read::{Kind, Value};
use std::time::{Duration, SystemTime};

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
        WireType::String | WireType::Enum(_) => {
            value.kind() == Kind::Text || value.read::<&str>().is_ok()
        }
        WireType::Redacted => value.text() == "[redacted]",
        WireType::Integer => {
            value.kind() == Kind::Number && !value.text().contains(['.', 'e', 'E'])
        }
        WireType::Float => value.kind() == Kind::Number || value.read::<f64>().is_ok(),
        WireType::Bool => value.kind() == Kind::Bool,
        WireType::Duration => value.read::<Duration>().is_ok(),
        WireType::Time => value.read::<SystemTime>().is_ok(),
        WireType::Reference => value.read::<KRef<'_>>().is_ok(),
        _ => false,
    }
}
