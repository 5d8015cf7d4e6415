//! The values of one line, in two buffers that the next line can use again.

use crate::format::description::{ADDED_KEYS, DISPLACED, TRUNCATED};
use std::ops::Range;

/// What a [`Value`](crate::read::Value) looks like on its line.
///
/// `logfmt` and `logrus` write the string `"42"` as they write the number, so there it is a guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `null`, or Go's `<nil>` inside a list or a map.
    Null,
    /// `true` or `false`.
    Bool,
    /// A number of any size.
    Number,
    /// A string.
    Text,
    /// Values in order.
    List,
    /// Keys with their values.
    Object,
}

/// A part of [`Tree::text`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// Records are far shorter than 4 GiB, even with their unescaped strings.
    #[inline]
    pub(crate) fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The part at `range`, counted from this span's start.
    pub(crate) fn part(self, range: Range<usize>) -> Self {
        Self::new(self.range().start + range.start..self.range().start + range.end)
    }

    pub(crate) fn skip(self, bytes: usize) -> Self {
        self.part(bytes..self.range().len())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Field,
    /// The field under the format's error key.
    Error,
    /// A key that the logger added, where the program has a field with that key too.
    Added,
    /// No field, but the level, the time or the like.
    Header,
}

/// A value. Those inside a list or an object follow it directly.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub(crate) key: Span,
    /// A string without its escapes, and anything else as it was written.
    pub(crate) text: Span,
    pub(crate) kind: Kind,
    pub(crate) role: Role,
    /// How many nodes are inside it, at any depth.
    pub(crate) inside: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tree {
    /// The record, and after it each string that had to be unescaped.
    pub(crate) text: String,
    record_len: usize,
    pub(crate) nodes: Vec<Node>,
    /// Whether the record has something that a strict JSON parser would refuse.
    pub(crate) is_lax: bool,
}

impl Tree {
    pub(crate) fn reset(&mut self, record: &str) {
        self.text.clear();
        self.text.push_str(record);
        self.record_len = record.len();
        self.nodes.clear();
        self.is_lax = false;
    }

    pub(crate) fn record(&self) -> &str {
        &self.text[..self.record_len]
    }

    #[inline]
    pub(crate) fn str(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// Keeps text that is not in the record.
    pub(crate) fn keep(&mut self, text: &str) -> Span {
        self.text.push_str(text);
        Span::new(self.text.len() - text.len()..self.text.len())
    }

    /// Adds a value, and gives its place.
    #[inline]
    pub(crate) fn push(&mut self, key: Span, kind: Kind, text: Span) -> usize {
        self.nodes.push(Node { key, text, kind, role: Role::Field, inside: 0 });
        self.nodes.len() - 1
    }

    /// Adds a value whose key is not in the record.
    pub(crate) fn push_named(&mut self, key: &str, kind: Kind, text: Span) {
        let key = self.keep(key);
        self.push(key, kind, text);
    }

    /// Puts the values inside the one at `at` in its place.
    pub(crate) fn lift(&mut self, at: usize) {
        (self.nodes[at].role, self.nodes[at].inside) = (Role::Header, 0);
    }

    /// The places of the values directly inside the one at `at`.
    pub(crate) fn children(&self, at: usize) -> impl Iterator<Item = usize> {
        let within = move |next: usize| (next < self.after(at)).then_some(next);
        std::iter::successors(within(at + 1), move |&child| within(self.after(child)))
    }

    /// Makes everything that was added since the list or object at `at` its contents.
    #[inline]
    pub(crate) fn close(&mut self, at: usize, text: Span) {
        self.nodes[at].inside = (self.nodes.len() - at - 1) as u32;
        self.nodes[at].text = text;
    }

    /// The place of the next value that is not inside the one at `at`.
    #[inline]
    pub(crate) fn after(&self, at: usize) -> usize {
        at + 1 + self.nodes[at].inside as usize
    }

    /// The place and the key of each pair of the line. As bytes, a key needs no check of its ends.
    #[inline]
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let (at, node) = (next, self.nodes.get(next)?);
            next = self.after(at);
            Some((at, &self.text.as_bytes()[node.key.range()]))
        })
    }

    #[inline]
    pub(crate) fn find(&self, key: &str) -> Option<usize> {
        self.pairs().find(|(_, found)| *found == key.as_bytes()).map(|(at, _)| at)
    }

    /// Takes a scalar for the header, if `read` accepts its text.
    #[inline]
    pub(crate) fn take<T>(
        &mut self,
        at: Option<usize>,
        read: impl FnOnce(&str, &Node) -> Option<T>,
    ) -> Option<T> {
        let node = self.nodes[at?];
        let value = read(self.str(node.text), &node).filter(|_| node.inside == 0)?;
        self.nodes[at?].role = Role::Header;
        Some(value)
    }

    pub(crate) fn take_text(&mut self, at: Option<usize>) -> Option<Span> {
        self.take(at, |_, node| Some(node.text))
    }

    /// Takes a place in Go or Rust source. Anything else under that key, such as an address and
    /// its port, is a field.
    pub(crate) fn take_caller(&mut self, at: Option<usize>) -> Option<Span> {
        self.take(at, |text, node| {
            let (file, line) = text.rsplit_once(':')?;
            let is_source = file.ends_with(".go") || file.ends_with(".rs");
            (is_source && line.parse::<u32>().is_ok()).then_some(node.text)
        })
    }

    pub(crate) fn mark_error(&mut self, at: Option<usize>) {
        if let Some(at) = at {
            self.nodes[at].role = Role::Error;
        }
    }

    /// Gives a field that made way for the header, as `fields.msg`, its own key again. Says whether
    /// the line has the mark of one that was cut to fit, which then could not be told from a field.
    pub(crate) fn restore_keys(&mut self, is_reserved: impl Fn(&str) -> bool) -> bool {
        let (mut at, mut is_truncated, mut displaced) = (0, false, [None; ADDED_KEYS.len()]);
        while let Some(node) = self.nodes.get(at) {
            let key = &self.text.as_bytes()[node.key.range()];
            is_truncated |= key == TRUNCATED.as_bytes() && self.str(node.text) == "true";
            if key.starts_with(DISPLACED.as_bytes()) {
                let key = node.key.skip(DISPLACED.len());
                if is_reserved(self.str(key)) {
                    self.nodes[at].key = key;
                } else if let Some(which) = ADDED_KEYS.iter().position(|it| *it == self.str(key)) {
                    displaced[which] = Some((at, key));
                }
            }
            at = self.after(at);
        }
        for (at, key) in displaced.into_iter().flatten() {
            if let Some(added) = self.find(self.str(key)) {
                (self.nodes[added].role, self.nodes[at].key) = (Role::Added, key);
            }
        }
        is_truncated
    }
}
