//! A part of a recorded value, with how it may be shown.
//!
//! Parts are made on the way down and dropped on the way up, so a value costs its recording and no
//! more. `serde_json::Value` would cost many times that, take NaN for null, and give up on a whole
//! value for one bad part.

use super::rules::{Rule, Treatment};
use crate::sorting;
use crate::value::Scalar;
use crate::value::fields::REDACTED;
use crate::value::recording::{Child, Children, Node};
use crate::value::secrets::{Object, Secrecy, Word};
use crate::value::walk::{Container, TOO_DEEP};
use crate::{LogValue, ValueWriter};

#[derive(Clone)]
pub(super) struct Part<'a> {
    pub(super) node: Node<'a>,
    pub(super) treatment: Treatment,
    /// What the other version of the value has shown it to be. The recording marks the rest.
    secrecy: Secrecy,
    hides_secrets: bool,
    /// What is left of the rules that lead inside it.
    rules: Vec<Rule<'a>>,
    /// Whether a placeholder stands for something, anywhere in the value.
    has_failed: bool,
}

/// A child of a list or an object, under the key that it is matched by.
pub(super) struct Entry<'a, K = &'a str> {
    pub(super) key: K,
    pub(super) index: usize,
    /// Starts with the child, and is a third of its size.
    rest: Children<'a>,
}

impl<'a> Part<'a> {
    pub(super) fn root(
        node: Node<'a>,
        has_failed: bool,
        hides_secrets: bool,
        rules: Vec<Rule<'a>>,
    ) -> Self {
        let (treatment, secrecy) = (Treatment::Shown, Secrecy::Unknown);
        Self { node, treatment, secrecy, hides_secrets, rules, has_failed }.settled()
    }

    /// Takes the recording's marks off the node, and finds its treatment.
    fn settled(mut self) -> Self {
        let is_leaf = !self.is_object() && !self.is_null();
        let mut is_hidden = self.hides_secrets
            && self.secrecy >= if is_leaf { Secrecy::Hidden } else { Secrecy::Value };
        while let Node::Nested(mark @ (Container::Secret | Container::Redacted), mut inside) =
            self.node
        {
            is_hidden |= self.hides_secrets || mark == Container::Redacted;
            self.node = inside.next().map_or(Node::Scalar(Scalar::Null), |it| it.node);
        }
        let least = if is_hidden { Treatment::Redacted } else { Treatment::Shown };
        let arrived = self.rules.extract_if(.., |rule| rule.has_arrived());
        self.treatment = arrived.map(|rule| rule.treatment).fold(least, Treatment::max);
        self
    }

    fn child(&self, index: usize, Child { slot, node, .. }: Child<'a>) -> Self {
        let key = self.is_object().then_some(slot.key);
        let rules = self.rules.iter().flat_map(|rule| rule.past(key, index, node)).collect();
        let (mut object, word) = (Object::new(self.secrecy), Word::of(slot.key.as_bytes()));
        object.note_key(word);
        // kubectl's copy of the whole object would say each change again, so it never shows.
        let secrecy = if word == Word::LastApplied { Secrecy::Value } else { object.inside() };
        Self { node, secrecy, rules, ..*self }.settled()
    }

    /// Two versions of one object are both a Secret if one is, since the other may lack its `kind`.
    pub(super) fn share_secrecy(&mut self, other: &mut Self) {
        let is_secret = |part: &Self| matches!(field(part.node, "kind"), Some(Child { node: Node::Text(kind), .. }) if Word::of(kind.as_bytes()) == Word::Secret);
        if is_secret(self) || is_secret(other) {
            self.secrecy = self.secrecy.max(Secrecy::Secret);
            other.secrecy = other.secrecy.max(Secrecy::Secret);
        }
    }

    fn children(&self) -> Option<Children<'a>> {
        if let Node::Nested(_, children) = self.node { Some(children) } else { None }
    }

    pub(super) fn is_object(&self) -> bool {
        matches!(self.node, Node::Nested(Container::Object, _))
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self.node, Node::Nested(Container::List, _))
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self.node, Node::Scalar(Scalar::Null))
    }

    pub(super) fn is_ignored(&self) -> bool {
        self.treatment == Treatment::Ignored
    }

    /// Whether it is ignored, or is there only to hold what is.
    pub(super) fn is_all_ignored(&self) -> bool {
        let may_be = !self.rules.is_empty() && !self.node.is_empty() && self.children().is_some();
        self.is_ignored() || (may_be && self.items().all(|it| it.is_all_ignored()))
    }

    /// Whether the two are sure to be equal, without a look inside.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        match (self.node, other.node) {
            (Node::Scalar(a), Node::Scalar(b)) => Exact::of(a) == Exact::of(b),
            // Nothing is known to equal what could not be read.
            (Node::Text(a), Node::Text(b)) => {
                let is_placeholder = a == TOO_DEEP || a.starts_with("[error: ");
                a == b && !(is_placeholder && (self.has_failed || other.has_failed))
            }
            (Node::Nested(a, inside_a), Node::Nested(b, inside_b)) => {
                !self.has_failed && !other.has_failed && a == b && inside_a == inside_b
            }
            _ => false,
        }
    }

    /// The items of a list, or the values of an object, in their own order.
    pub(super) fn items(&self) -> impl Iterator<Item = Self> {
        self.children().into_iter().flatten().enumerate().map(|(at, child)| self.child(at, child))
    }

    fn cursors(&self) -> impl Iterator<Item = (Child<'a>, Entry<'a>)> {
        let mut children = self.children();
        (0..).map_while(move |index| {
            let rest = children?;
            let child = children.as_mut()?.next()?;
            Some((child, Entry { key: child.slot.key, index, rest }))
        })
    }

    /// An object's entries, in the order of their keys. Of a repeated key the last value counts, as
    /// it does for those who read the JSON.
    pub(super) fn entries(&self) -> Vec<Entry<'a>> {
        let mut entries = Vec::with_capacity(self.cursors().count());
        entries.extend(self.cursors().map(|(_, entry)| entry));
        sorting::by(&mut entries, |a, b| a.key.cmp(b.key).then(b.index.cmp(&a.index)));
        entries.dedup_by_key(|entry| entry.key);
        entries
    }

    /// A list's items in the order of their keys, if `key_of` gives each a key of its own.
    pub(super) fn items_by<K: Ord>(
        &self,
        key_of: impl Fn(&Self) -> Option<K>,
    ) -> Option<Vec<Entry<'a, K>>> {
        let identified = |(item, Entry { index, rest, .. }): (Child<'a>, Entry<'a>)| {
            Some(Entry { key: key_of(&self.child(index, item))?, index, rest })
        };
        let mut entries = self.cursors().map(identified).collect::<Option<Vec<_>>>()?;
        sorting::by(&mut entries, |a, b| a.key.cmp(&b.key));
        entries.is_sorted_by(|a, b| a.key < b.key).then_some(entries)
    }

    pub(super) fn at<K>(&self, &Entry { index, mut rest, .. }: &Entry<'a, K>) -> Option<Self> {
        Some(self.child(index, rest.next()?))
    }

    pub(super) fn field(&self, key: &str) -> Option<Self> {
        Some(self.child(0, field(self.node, key)?))
    }

    /// Its text, if that can identify an item. A redacted one cannot, since a path would show it.
    pub(super) fn identifier(&self) -> Option<&'a str> {
        let Node::Text(text) = self.node else { return None };
        (self.treatment != Treatment::Redacted && self.is_same_as(self)).then_some(text)
    }

    /// As [`identifier`](Self::identifier), for a number such as a port.
    pub(super) fn number(&self) -> Option<String> {
        let Node::Scalar(scalar) = self.node else { return None };
        let Exact::Natural(number) = Exact::of(scalar) else { return None };
        (self.treatment != Treatment::Redacted).then(|| number.to_string())
    }
}

/// The last entry under `key`, if `node` is an object.
pub(super) fn field<'a>(node: Node<'a>, key: &str) -> Option<Child<'a>> {
    let Node::Nested(Container::Object, entries) = node else { return None };
    entries.filter(|entry| entry.slot.key == key).last()
}

/// A scalar in a form that equal ones share: `2` and `2.0` are one number.
#[derive(PartialEq)]
pub(super) enum Exact {
    Null,
    Bool(bool),
    Negative(i128),
    Natural(u128),
    /// The bits of any other float. All NaNs have the same.
    Float(u64),
}

impl Exact {
    pub(super) fn of(scalar: Scalar<'_>) -> Self {
        let whole = |n: i128| n.try_into().map_or(Self::Negative(n), Self::Natural);
        match scalar {
            Scalar::Bool(value) => Self::Bool(value),
            Scalar::I64(n) => whole(n.into()),
            Scalar::U64(n) => whole(n.into()),
            Scalar::I128(n) => whole(n),
            Scalar::U128(n) => Self::Natural(n),
            Scalar::Float(x) if x.is_nan() => Self::Float(f64::NAN.to_bits()),
            Scalar::Float(x) if x.fract() != 0.0 => Self::Float(x.to_bits()),
            Scalar::Float(x) if (0.0..u128::MAX as f64).contains(&x) => Self::Natural(x as u128),
            Scalar::Float(x) if (i128::MIN as f64..0.0).contains(&x) => Self::Negative(x as i128),
            Scalar::Float(x) => Self::Float(x.to_bits()),
            // serde has no durations, times or references.
            _ => Self::Null,
        }
    }
}

impl LogValue for Part<'_> {
    fn log_value(&self, out: ValueWriter<'_>) {
        if self.treatment != Treatment::Shown {
            out.text(REDACTED);
        } else if self.is_list() {
            out.list(self.items().filter(|item| !item.is_ignored()));
        } else if self.is_object() {
            let entries = self.entries().into_iter().filter_map(|it| Some((it.key, self.at(&it)?)));
            out.map(entries.filter(|(_, value)| !value.is_all_ignored()));
        } else {
            self.node.log_value(out);
        }
    }
}
