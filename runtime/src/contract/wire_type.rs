//! The types that a reader of lines can tell apart.

use super::Field;
use std::fmt;

/// What a value looks like on a line, whichever Rust type it came from.
///
/// It displays as a short phrase, such as `list of integer`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WireType {
    /// Text.
    String,
    /// Always the text `[redacted]`.
    Redacted,
    /// A whole number, of any width.
    Integer,
    /// A number that may have a fraction. NaN and the infinities are text.
    Float,
    /// `true` or `false`.
    Bool,
    /// A length of time, as text or as a number, depending on the format.
    Duration,
    /// A point in time, as text or as a number, depending on the format.
    Time,
    /// A [`KRef`](crate::KRef).
    Reference,
    /// One of these strings, which are sorted.
    Enum(Vec<String>),
    /// A list or a set, with the type of its items.
    List(Box<WireType>),
    /// An object whose keys are data.
    Map {
        /// [`String`](Self::String) or [`Enum`](Self::Enum).
        key: Box<WireType>,
        /// The type of its values.
        value: Box<WireType>,
    },
    /// An object with these fields, in this order.
    Object(Vec<Field>),
    /// An item of a list or a map that may be `null`.
    Nullable(Box<WireType>),
    /// The same type as a list, map or object around this value: 1 is the nearest.
    Recursive(usize),
    /// A field of a generic event or context, whose type each use decides.
    Open,
    /// Not known without a value, as for `#[log(serde)]`.
    Any,
}

impl WireType {
    #[inline]
    pub(super) fn without_null(&self) -> &Self {
        if let Self::Nullable(inner) = self { inner.without_null() } else { self }
    }

    #[inline]
    pub(super) fn is_nullable(&self) -> bool {
        matches!(self, Self::Nullable(_))
    }

    #[inline]
    pub(super) fn is_text(&self) -> bool {
        matches!(self, Self::String | Self::Redacted | Self::Enum(_))
    }

    #[inline]
    pub(super) fn is_unknown(&self) -> bool {
        matches!(self, Self::Open | Self::Any)
    }

    /// Whether it is a list in which a string would be the odd one out.
    #[inline]
    pub(super) fn is_list_of_no_text(&self) -> bool {
        matches!(self, Self::List(item) if !item.without_null().is_text() && !item.is_unknown())
    }
}

impl fmt::Display for WireType {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::String => "string",
            Self::Redacted => "redacted",
            Self::Integer => "integer",
            Self::Float => "float",
            Self::Bool => "bool",
            Self::Duration => "duration",
            Self::Time => "time",
            Self::Reference => "reference",
            Self::Enum(_) => "enum",
            Self::List(item) => return write!(f, "list of {item}"),
            Self::Map { value, .. } => return write!(f, "map of {value}"),
            Self::Object(_) => "object",
            Self::Nullable(inner) => return write!(f, "nullable {inner}"),
            Self::Recursive(_) => "recursive",
            Self::Open => "open",
            Self::Any => "any",
        })
    }
}

/// A type and the containers around it, which give [`WireType::Recursive`] its meaning.
#[derive(Clone)]
pub(super) struct Nested<'a> {
    /// Neither nullable nor recursive.
    pub(super) ty: &'a WireType,
    around: Vec<&'a WireType>,
}

impl<'a> Nested<'a> {
    #[inline]
    pub(super) fn top(ty: &'a WireType) -> Self {
        Self { ty: ty.without_null(), around: Vec::new() }
    }

    /// Steps into an item, a value or a field of this container.
    #[inline]
    pub(super) fn enter(&self, inner: &'a WireType) -> Self {
        let mut around = [&self.around[..], &[self.ty]].concat();
        let mut ty = inner.without_null();
        if let WireType::Recursive(up) = ty {
            let at = around.len() - up;
            ty = around[at];
            around.truncate(at);
        }
        Self { ty, around }
    }
}
