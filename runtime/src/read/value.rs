//! The values of a line.

use super::error::{Cause, Error};
use super::{FromValue, Line};
use crate::format::parse::{Kind, Name, Node, Role};
use crate::text::escape::clip;
use std::fmt;

/// A field's value, or a value inside one.
///
/// It displays as its text, and a list or an object as `[a, b]` or `{zone: a}`.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) line: &'a Line,
    at: usize,
    /// Where the values inside it end.
    end: usize,
    pub(super) depth: Depth,
}

/// Go's loggers write a duration in one way as a field, and in another further in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Field,
    ItemOfField,
    Nested,
}

impl<'a> Value<'a> {
    #[inline]
    fn node(&self) -> &'a Node {
        &self.line.tree.nodes[self.at]
    }

    /// What it looks like on the line.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.node().kind
    }

    /// A string without its quotes and escapes, and anything else as it was written. A list or an
    /// object that logfmt spread over several keys has no text.
    #[inline]
    pub fn text(&self) -> &'a str {
        self.line.tree.str(self.node().text)
    }

    /// Whether it is the line's error, which is under `error` or `err` as the format has it.
    #[inline]
    pub fn is_error(&self) -> bool {
        self.node().role == Role::Error
    }

    /// Whether the logger added it, under a key that the program uses too.
    #[inline]
    pub(crate) fn is_added(&self) -> bool {
        self.node().role == Role::Added
    }

    /// The items of a list, or the values of an object. Anything else has none.
    pub fn items(&self) -> impl Iterator<Item = Value<'a>> + Clone + use<'a> {
        self.fields().map(|(_, value)| value)
    }

    /// The keys and values of an object, in order.
    #[inline]
    pub fn fields(&self) -> Fields<'a> {
        let is_top_list = self.depth == Depth::Field && self.kind() == Kind::List;
        let depth = if is_top_list { Depth::ItemOfField } else { Depth::Nested };
        Fields { line: self.line, at: self.at + 1, end: self.end, depth }
    }

    /// The value under one key of an object.
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.fields().value_of(key, |_| true)
    }

    /// Reads it as a Rust type, by the rules of its line's format.
    ///
    /// # Errors
    ///
    /// If it is no value of that type. The error names its key.
    #[inline]
    pub fn read<T: FromValue<'a>>(self) -> Result<T, Error> {
        T::from_value(self)
    }

    /// The error for a value that is not what was `expected`, such as `a quantity`.
    #[cold]
    pub fn mismatch(&self, expected: impl fmt::Display) -> Error {
        const LONGEST: usize = 60;
        let found = match self.kind() {
            Kind::List => "a list".to_owned(),
            Kind::Object => "an object".to_owned(),
            kind => {
                let text = self.text();
                let (start, rest) = text.split_at(clip(text, LONGEST - 1).len());
                let more = if rest.is_empty() { "" } else { "…" };
                if kind == Kind::Text {
                    format!("{start:?}{more}")
                } else {
                    format!("{start}{more}")
                }
            }
        };
        Cause::Key { key: self.path(), problem: format!("is {found}, not {expected}") }.into()
    }

    /// A list without the `and 55 other(s)` that `max` ends it with.
    pub(crate) fn without_count(self) -> Self {
        let is_count = |item: &Self| {
            let count =
                item.text().strip_prefix("and ").and_then(|it| it.strip_suffix(" other(s)"));
            count.is_some_and(|count| count.parse::<u64>().is_ok())
        };
        Self {
            end: self.items().last().filter(is_count).map_or(self.end, |count| count.at),
            ..self
        }
    }

    /// In logfmt, a map whose keys count from 0 looks like a list.
    pub(crate) fn is_map(&self) -> bool {
        self.kind() == Kind::Object
            || self.kind() == Kind::List && self.line.header.format == Name::Logfmt
    }

    /// The keys and indexes that lead to it, joined by dots.
    pub(super) fn path(&self) -> String {
        let (mut steps, mut around, mut in_list) = (Vec::new(), self.line.fields(), false);
        let holds_self = |it: &Value<'_>| (it.at..it.end).contains(&self.at);
        while let Some((index, (key, value))) = around.enumerate().find(|it| holds_self(&it.1.1)) {
            steps.push(if in_list { index.to_string() } else { key.escape_debug().to_string() });
            (around, in_list) = (value.fields(), value.kind() == Kind::List);
        }
        steps.join(".")
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [open, close] = match self.kind() {
            Kind::List => ["[", "]"],
            Kind::Object => ["{", "}"],
            _ => return f.pad(self.text()),
        };
        f.write_str(open)?;
        for (index, (key, value)) in self.fields().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            if self.kind() == Kind::Object {
                write!(f, "{key}: ")?;
            }
            write!(f, "{value}")?;
        }
        f.write_str(close)
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            Kind::List => f.debug_list().entries(self.items()).finish(),
            Kind::Object => self.fields().fmt(f),
            Kind::Text => self.text().fmt(f),
            _ => f.write_str(self.text()),
        }
    }
}

/// The keys and values of a [`Line`] or of an object, in order.
#[derive(Clone)]
pub struct Fields<'a> {
    line: &'a Line,
    at: usize,
    end: usize,
    depth: Depth,
}

impl<'a> Fields<'a> {
    pub(super) fn of(line: &'a Line) -> Self {
        Self { line, at: 0, end: line.tree.nodes.len(), depth: Depth::Field }
    }

    /// The value that a program wrote under `key`, among those that are `wanted`.
    pub(super) fn value_of(self, key: &str, wanted: fn(&Value<'a>) -> bool) -> Option<Value<'a>> {
        let format = self.line.header.format;
        let spelled = format.spelling(key);
        let fields = self.filter(|(_, value)| wanted(value) && !value.is_added());
        if format != Name::Logfmt {
            let named = fields.filter(|(found, _)| *found == key || *found == spelled);
            return named.last().map(|(_, value)| value);
        }
        // A dot in a key looks like one between keys.
        let named = fields.filter_map(|(found, value)| match spelled.strip_prefix(found)? {
            "" => Some(value),
            rest => value.get(rest.strip_prefix('.')?),
        });
        // Of `pod=web pod.uid=7`, the second is no value of `pod`.
        named.max_by_key(|value| !value.text().is_empty())
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = (&'a str, Value<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let tree = &self.line.tree;
        while self.at < self.end {
            let end = tree.after(self.at);
            let value = Value { line: self.line, at: self.at, end, depth: self.depth };
            self.at = end;
            if value.node().role != Role::Header {
                return Some((tree.str(value.node().key), value));
            }
        }
        None
    }
}

impl fmt::Debug for Fields<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.clone()).finish()
    }
}
