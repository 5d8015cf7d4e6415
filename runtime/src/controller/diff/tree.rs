//! A value as JSON sees it, with a note on each part of how it may be shown.
//!
//! `serde_json::Value` would take NaN for null, and give up on a whole value for one bad part.

use super::object::Object;
use super::secrets;
use crate::model::tape::{Node, Tape};
use crate::model::value::Value;
use crate::{LogValue, ValueWriter};
use serde::Serialize;

#[derive(Clone)]
pub(super) struct Tree {
    pub(super) data: Data,
    pub(super) treatment: Treatment,
}

/// Where two treatments apply, the later one here wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Treatment {
    Shown,
    Redacted,
    Ignored,
}

#[derive(Clone)]
pub(super) enum Data {
    Leaf(Leaf),
    /// Why the value could not be read. Nothing is known to equal it.
    Unreadable(Box<str>),
    List(Vec<Tree>),
    Object(Object),
}

#[derive(Clone, PartialEq)]
pub(super) enum Leaf {
    Null,
    Bool(bool),
    Integer(i128),
    /// Above `i128::MAX`, so that each integer has one form.
    Huge(u128),
    Float(f64),
    /// Apart from `Float`, so that it equals itself.
    NotANumber,
    Text(Box<str>),
}

impl Tree {
    pub(super) fn of<T: Serialize + ?Sized>(value: &T) -> Self {
        let tape = Tape::whole(value);
        Self::read(&tape, tape.root())
    }

    fn read(tape: &Tape, node: Node<'_>) -> Self {
        Self::shown(match node {
            Node::List(items) => Data::List(items.map(|item| Self::read(tape, item)).collect()),
            Node::Object(entries) => {
                let entry = |(key, value): (&str, _)| (key.into(), Self::read(tape, value));
                let mut object = entries.map(entry).collect();
                secrets::hide(&mut object);
                Data::Object(object)
            }
            Node::Text(text) if tape.is_placeholder(text) => Data::Unreadable(text.into()),
            _ => Data::Leaf(Leaf::read(node)),
        })
    }

    pub(super) fn shown(data: Data) -> Self {
        Self { data, treatment: Treatment::Shown }
    }

    pub(super) fn treat(&mut self, treatment: Treatment) {
        self.treatment = self.treatment.max(treatment);
    }

    pub(super) fn field(&self, key: &str) -> Option<&Self> {
        if let Data::Object(object) = &self.data { object.get(key) } else { None }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Data::Leaf(Leaf::Text(text)) = &self.data { Some(text) } else { None }
    }

    pub(super) fn is_ignored(&self) -> bool {
        self.treatment == Treatment::Ignored
    }

    /// Whether it is ignored, or is there only to hold what is.
    pub(super) fn is_all_ignored(&self) -> bool {
        self.is_ignored()
            || match &self.data {
                Data::List(items) => !items.is_empty() && items.iter().all(Self::is_all_ignored),
                Data::Object(object) => {
                    !object.is_empty() && object.iter().all(|(_, it)| it.is_all_ignored())
                }
                Data::Leaf(_) | Data::Unreadable(_) => false,
            }
    }
}

impl Leaf {
    fn read(node: Node<'_>) -> Self {
        match node {
            Node::Bool(value) => Self::Bool(value),
            Node::I64(n) => Self::Integer(n.into()),
            Node::U64(n) => Self::Integer(n.into()),
            Node::I128(n) => Self::Integer(n),
            Node::U128(n) => n.try_into().map_or(Self::Huge(n), Self::Integer),
            Node::Float(x) if x.is_nan() => Self::NotANumber,
            Node::Float(x) => Self::Float(x),
            Node::Text(text) => Self::Text(text.into()),
            // serde has no durations, times or references.
            _ => Self::Null,
        }
    }
}

impl LogValue for Tree {
    fn log_value(&self, out: ValueWriter<'_>) {
        if self.treatment != Treatment::Shown {
            return Value::REDACTED.write(out);
        }
        match &self.data {
            Data::Leaf(Leaf::Null) => {}
            Data::Leaf(Leaf::Bool(value)) => value.log_value(out),
            Data::Leaf(Leaf::Integer(n)) => n.log_value(out),
            Data::Leaf(Leaf::Huge(n)) => n.log_value(out),
            Data::Leaf(Leaf::Float(x)) => x.log_value(out),
            Data::Leaf(Leaf::NotANumber) => f64::NAN.log_value(out),
            Data::Leaf(Leaf::Text(text)) | Data::Unreadable(text) => text.log_value(out),
            Data::List(items) => out.list(items.iter().filter(|item| !item.is_ignored())),
            Data::Object(object) => out.map(object.iter().filter(|(_, it)| !it.is_ignored())),
        }
    }
}
