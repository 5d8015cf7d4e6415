//! A value as JSON sees it, with a note on each part of how it may be shown.
//!
//! `serde_json::Value` would take NaN for null, and give up on a whole value for one bad part.

use super::object::Object;
use super::secrets;
use crate::model::fields::REDACTED;
use crate::model::recording::{Child, Node, Recorded};
use crate::model::value::adapt::Serialized;
use crate::model::walk::{Container, Pen, TOO_DEEP};
use crate::model::{Rank, Scalar, Slot};
use crate::{LogValue, ValueWriter};
use serde::Serialize;

/// Twenty times what etcd stores in one object.
const LIMIT: usize = 32 << 20;
/// As deep as serde_json reads.
const MAX_DEPTH: u16 = 128;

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
        let mut pen = Pen::new(LIMIT, Rank::ALL);
        pen.max_depth = MAX_DEPTH;
        if pen.record(&Slot::named(""), &Serialized(&value)) {
            return Self::shown(Data::Unreadable("[error: too large to compare]".into()));
        }
        let root = Recorded { text: pen.pairs.bytes.as_str(), is_cut: false }.field();
        Self::read(root.map_or(Node::Scalar(Scalar::Null), |root| root.node), pen.has_failed)
    }

    /// `has_failed` says that some text may be a placeholder.
    fn read(node: Node<'_>, has_failed: bool) -> Self {
        let read = |child: Child<'_>| Self::read(child.node, has_failed);
        Self::shown(match node {
            Node::Nested(Container::Object, entries) => {
                let mut object = entries.map(|it| (it.slot.key.into(), read(it))).collect();
                secrets::hide(&mut object);
                Data::Object(object)
            }
            Node::Nested(_, items) => Data::List(items.map(read).collect()),
            Node::Text(text)
                if has_failed && (text == TOO_DEEP || text.starts_with("[error: ")) =>
            {
                Data::Unreadable(text.into())
            }
            Node::Text(text) => Data::Leaf(Leaf::Text(text.into())),
            Node::Scalar(scalar) => Data::Leaf(Leaf::read(scalar)),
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
    fn read(scalar: Scalar<'_>) -> Self {
        match scalar {
            Scalar::Bool(value) => Self::Bool(value),
            Scalar::I64(n) => Self::Integer(n.into()),
            Scalar::U64(n) => Self::Integer(n.into()),
            Scalar::I128(n) => Self::Integer(n),
            Scalar::U128(n) => n.try_into().map_or(Self::Huge(n), Self::Integer),
            Scalar::Float(x) if x.is_nan() => Self::NotANumber,
            Scalar::Float(x) => Self::Float(x),
            // serde has no durations, times or references.
            _ => Self::Null,
        }
    }
}

impl LogValue for Tree {
    fn log_value(&self, out: ValueWriter<'_>) {
        if self.treatment != Treatment::Shown {
            return out.text(REDACTED);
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
