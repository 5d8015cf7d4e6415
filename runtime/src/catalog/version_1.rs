//! Version 1 of the contract file, key by key.
//!
//! Users commit these files, so every later release has to read them, and nothing here may change.
//! Readers refuse what they do not know, which makes any new key or type a new version. The public
//! types are kept apart from these, so that they are free to grow.

use super::entry::{Level, Presence, Role};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Contract {
    pub(super) format_version: u64,
    pub(super) events: Vec<Entry>,
    pub(super) contexts: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an event or a context")]
pub(super) struct Entry {
    path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    target: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    level: Option<Level>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    v: Option<u8>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    doc: String,
    fields: Vec<Field>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a field")]
struct Field {
    key: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    role: Option<Role>,
    #[serde(rename = "type")]
    wire_type: WireType,
    present: Presence,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    level: Option<Level>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    max: Option<u64>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    doc: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
enum WireType {
    String,
    Redacted,
    Integer,
    Float,
    Bool,
    Duration,
    Time,
    Reference,
    Enum(Vec<String>),
    List(Box<WireType>),
    Map { key: Box<WireType>, value: Box<WireType> },
    Object(Vec<Field>),
    Nullable(Box<WireType>),
    Recursive(usize),
    Open,
    Any,
}

pub(super) fn converted<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

/// Converts from the types of one module to those of another, which so far have the same parts.
macro_rules! conversions {
    ($from:ident => $to:ident) => {
        impl From<$from::Entry> for $to::Entry {
            fn from(entry: $from::Entry) -> Self {
                let $from::Entry { path, target, message, level, v, doc, fields } = entry;
                Self { path, target, message, level, v, doc, fields: converted(fields) }
            }
        }

        impl From<$from::Field> for $to::Field {
            fn from(field: $from::Field) -> Self {
                let $from::Field { key, role, wire_type, present, level, max, doc } = field;
                Self { key, role, wire_type: wire_type.into(), present, level, max, doc }
            }
        }

        impl From<$from::WireType> for $to::WireType {
            fn from(wire_type: $from::WireType) -> Self {
                use $from::WireType as Other;
                let boxed = |inner: Box<Other>| Box::new(Self::from(*inner));
                match wire_type {
                    Other::String => Self::String,
                    Other::Redacted => Self::Redacted,
                    Other::Integer => Self::Integer,
                    Other::Float => Self::Float,
                    Other::Bool => Self::Bool,
                    Other::Duration => Self::Duration,
                    Other::Time => Self::Time,
                    Other::Reference => Self::Reference,
                    Other::Enum(values) => Self::Enum(values),
                    Other::List(item) => Self::List(boxed(item)),
                    Other::Map { key, value } => Self::Map { key: boxed(key), value: boxed(value) },
                    Other::Object(fields) => Self::Object(converted(fields)),
                    Other::Nullable(inner) => Self::Nullable(boxed(inner)),
                    Other::Recursive(up) => Self::Recursive(up),
                    Other::Open => Self::Open,
                    Other::Any => Self::Any,
                }
            }
        }
    };
}

conversions!(self => super);
conversions!(super => self);
