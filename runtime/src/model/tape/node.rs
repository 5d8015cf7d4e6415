//! Reads a tape back as a tree.

use super::{Container, Span, Tape, Token};
use crate::KRef;
use crate::text::time::Timestamp;
use std::time::Duration;

/// A value with no user code behind it: what the formats write.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Node<'a> {
    Null,
    Bool(bool),
    I64(i64),
    U64(u64),
    I128(i128),
    U128(u128),
    Float(f64),
    Text(&'a str),
    Duration(Duration),
    Time(Timestamp),
    Ref(KRef<'a>),
    List(Items<'a>),
    Object(Entries<'a>),
}

impl Node<'_> {
    /// Whether a field with this value is left out of its line or object.
    #[inline]
    pub(crate) fn is_left_out(&self, keep_empty: bool) -> bool {
        match self {
            Self::Null => true,
            Self::Text(text) => text.is_empty() && !keep_empty,
            Self::List(items) | Self::Object(Entries(items)) => items.is_empty() && !keep_empty,
            _ => false,
        }
    }
}

impl Tape {
    #[inline]
    fn slice(&self, span: Span) -> &str {
        &self.text[span.start..span.end]
    }

    #[inline(always)]
    pub(super) fn node(&self, at: usize) -> Node<'_> {
        match self.tokens[at] {
            Token::Null | Token::Field => Node::Null,
            Token::Bool(value) => Node::Bool(value),
            Token::I64(n) => Node::I64(n),
            Token::U64(n) => Node::U64(n),
            Token::I128(n) => Node::I128(n),
            Token::U128(n) => Node::U128(n),
            Token::Float(x) => Node::Float(x),
            Token::Text(span) | Token::Key(span) => Node::Text(self.slice(span)),
            Token::Duration(duration) => Node::Duration(duration),
            Token::Time(time) => Node::Time(time),
            Token::Ref(namespace, end) => {
                Node::Ref(KRef::namespaced(self.slice(namespace), &self.text[namespace.end..end]))
            }
            Token::Open(container, end) => {
                let items = Items { tape: self, at: at + 1, end, container };
                if container == Container::Object {
                    Node::Object(Entries(items))
                } else {
                    Node::List(items)
                }
            }
        }
    }
}

/// The items of a list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Items<'a> {
    tape: &'a Tape,
    at: usize,
    end: usize,
    container: Container,
}

impl<'a> Items<'a> {
    /// Steps over the start of an entry or a field, and gives its key if it has one.
    #[inline(always)]
    fn key(&mut self) -> Option<Option<&'a str>> {
        let token = self.tape.tokens[..self.end].get(self.at)?;
        self.at += 1;
        Some(if let Token::Key(span) = *token { Some(self.tape.slice(span)) } else { None })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.at >= self.end
    }

    pub(crate) fn are_changes(&self) -> bool {
        self.container == Container::Changes
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Node<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Node<'a>> {
        if self.is_empty() {
            return None;
        }
        let node = self.tape.node(self.at);
        self.at = match self.tape.tokens[self.at] {
            Token::Open(_, end) => end,
            _ => self.at + 1,
        };
        Some(node)
    }
}

/// The keys and values of an object.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entries<'a>(Items<'a>);

impl<'a> Entries<'a> {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where the next entry is, for [`Entries::at`].
    pub(crate) fn position(&self) -> usize {
        self.0.at
    }

    pub(crate) fn at(&self, position: usize) -> Option<(&'a str, Node<'a>)> {
        Self(Items { at: position, ..self.0 }).next()
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = (&'a str, Node<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.key()??, self.0.next()?))
    }
}

/// A top-level field.
#[derive(Clone, Copy)]
pub(crate) struct Recorded<'a> {
    /// The key that the value chose for itself.
    pub(crate) key: Option<&'a str>,
    pub(crate) node: Node<'a>,
}

/// The top-level fields of a tape.
#[derive(Clone)]
pub(crate) struct Fields<'a>(Items<'a>);

impl<'a> Fields<'a> {
    pub(super) fn new(tape: &'a Tape) -> Self {
        Self(Items { tape, at: 0, end: tape.tokens.len(), container: Container::List })
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Recorded<'a>;

    #[inline]
    fn next(&mut self) -> Option<Recorded<'a>> {
        Some(Recorded { key: self.0.key()?, node: self.0.next()? })
    }
}
