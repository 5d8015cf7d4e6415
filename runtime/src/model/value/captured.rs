//! A field's value, borrowed for the length of one dispatch.

use crate::model::tape::{Node, Token};
use crate::{KRef, LogValue, ValueWriter};
use std::error::Error;
use std::fmt::{Debug, Display};
use std::time::{Duration, SystemTime};

/// The one type that generated code hands to the runtime, which so needs no generics.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Absent,
    Str(&'a str),
    Bool(bool),
    I64(i64),
    U64(u64),
    Float(f64),
    Duration(Duration),
    Time(SystemTime),
    Ref(&'a KRef<'a>),
    Display(&'a dyn Display),
    Debug(&'a dyn Debug),
    Error(&'a dyn Error),
    Lazy(&'a dyn Lazy),
}

/// Borrows the values of a struct's fields.
pub type Reader<'r> = dyn FnMut(&[Value<'_>]) + 'r;

/// [`LogValue`], as a trait object.
pub trait Lazy {
    fn write_lazily(&self, out: ValueWriter<'_>);
}

impl<T: LogValue> Lazy for T {
    fn write_lazily(&self, out: ValueWriter<'_>) {
        self.log_value(out);
    }
}

impl<'a> Value<'a> {
    pub const REDACTED: Self = Self::Str("[redacted]");

    #[inline]
    pub(crate) fn runs_user_code(&self) -> bool {
        matches!(self, Self::Display(_) | Self::Debug(_) | Self::Error(_) | Self::Lazy(_))
    }

    /// The value, unless it takes users' code to find out.
    #[inline(always)]
    pub(crate) fn node(self) -> Option<Node<'a>> {
        Some(match self {
            Self::Absent => Node::Null,
            Self::Str(text) => Node::Text(text),
            Self::Bool(value) => Node::Bool(value),
            Self::I64(n) => Node::I64(n),
            Self::U64(n) => Node::U64(n),
            Self::Float(x) => Node::Float(x),
            Self::Duration(duration) => Node::Duration(duration),
            Self::Time(time) => Node::Time(time.into()),
            Self::Ref(reference) => Node::Ref(*reference),
            Self::Display(_) | Self::Debug(_) | Self::Error(_) | Self::Lazy(_) => return None,
        })
    }

    pub fn write(self, out: ValueWriter<'_>) {
        match self {
            Self::Absent => {}
            Self::Str(text) => out.tape.text(text),
            Self::Bool(value) => out.tape.push(Token::Bool(value)),
            Self::I64(n) => out.tape.push(Token::I64(n)),
            Self::U64(n) => out.tape.push(Token::U64(n)),
            Self::Float(x) => out.tape.push(Token::Float(x)),
            Self::Duration(duration) => out.tape.push(Token::Duration(duration)),
            Self::Time(time) => out.tape.push(Token::Time(time.into())),
            Self::Ref(reference) => out.tape.reference(*reference),
            Self::Display(value) => out.display(value),
            Self::Debug(value) => out.debug(value),
            Self::Error(error) => out.tape.error_chain(error),
            Self::Lazy(value) => out.delegate(|out| value.write_lazily(out)),
        }
    }
}
