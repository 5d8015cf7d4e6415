//! What a tape is made of.

use crate::text::time::Timestamp;
use std::time::Duration;

/// A range of the tape's text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(super) start: usize,
    pub(super) end: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Token {
    /// Starts a top-level field that keeps its declared key.
    Field,
    /// Starts an entry of an object, or a top-level field that brought its own key.
    Key(Span),
    Null,
    Bool(bool),
    I64(i64),
    U64(u64),
    I128(i128),
    U128(u128),
    Float(f64),
    Text(Span),
    Duration(Duration),
    Time(Timestamp),
    /// The namespace, followed by the name.
    Ref(Span, usize),
    /// A container's children follow it, up to the token `end`.
    Open(Container, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Container {
    List,
    /// A list of `{path, old, new}` objects, which the terminal format draws as a diff.
    Changes,
    Object,
}
