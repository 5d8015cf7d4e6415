//! The paths that a user wants ignored or redacted.

use super::part::{Exact, field};
use super::path::{self, Step};
use crate::value::Scalar;
use crate::value::recording::Node;

/// How many rules need no allocation, so that a diff that is never written costs nothing.
const INLINE: usize = 8;

/// Where two treatments apply, the later one here wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Treatment {
    Shown,
    Redacted,
    Ignored,
}

/// Not a `SmallVec`, which would make `Diff` invariant over its lifetime.
#[derive(Clone, Default)]
pub(super) struct Rules<'a> {
    first: [Option<(&'a str, Treatment)>; INLINE],
    more: Vec<(&'a str, Treatment)>,
}

impl<'a> Rules<'a> {
    pub(super) fn push(&mut self, path: &'a str, treatment: Treatment) {
        match self.first.iter_mut().find(|slot| slot.is_none()) {
            Some(slot) => *slot = Some((path, treatment)),
            None => self.more.push((path, treatment)),
        }
    }

    fn iter(&self) -> impl Iterator<Item = (&'a str, Treatment)> {
        self.first.iter().flatten().chain(&self.more).copied()
    }

    /// What is wrong with each path that is malformed.
    pub(super) fn complaints(&self) -> impl Iterator<Item = String> {
        self.iter().filter_map(|(path, _)| {
            path::parse(path).err().map(|problem| format!("[error: bad path `{path}`: {problem}]"))
        })
    }

    /// Lends the rules as they stand at the root of a value.
    pub(super) fn with_parsed<R>(&self, apply: impl FnOnce(Vec<Rule<'_>>) -> R) -> R {
        let parse = |(path, treatment)| match path::parse(path) {
            Ok(steps) => Some((steps, treatment)),
            // There is no telling what it was meant to hide.
            Err(_) => (treatment == Treatment::Redacted).then_some((Vec::new(), treatment)),
        };
        let parsed: Vec<_> = self.iter().filter_map(parse).collect();
        apply(
            parsed.iter().map(|(steps, treatment)| Rule { steps, treatment: *treatment }).collect(),
        )
    }
}

/// A rule on its way down, with the steps that it has yet to take.
#[derive(Clone, Copy)]
pub(super) struct Rule<'a> {
    steps: &'a [Step<'a>],
    pub(super) treatment: Treatment,
}

impl Rule<'_> {
    pub(super) fn has_arrived(&self) -> bool {
        self.steps.is_empty()
    }

    /// What is left of it in a child, for each way that it leads there. An item has no `key`.
    ///
    /// A step goes by what an item is, not by how its list gets matched, so that `env[name=TOKEN]`
    /// holds in a list whose names repeat.
    pub(super) fn past(
        self,
        key: Option<&str>,
        index: usize,
        child: Node<'_>,
    ) -> impl Iterator<Item = Self> {
        let is_taken = match (self.steps.first(), key) {
            (Some(Step::Any), _) => true,
            (Some(Step::Key(wanted) | Step::Quoted(wanted)), Some(key)) => wanted == key,
            (Some(Step::Index(wanted)), None) => *wanted == index,
            (Some(Step::Item(name, value)), None) => {
                field(child, name).is_some_and(|field| reads_as(field.node, value))
            }
            _ => false,
        };
        let dotted = key.filter(|_| self.treatment == Treatment::Redacted);
        let taken =
            is_taken.then_some(1).into_iter().chain(dotted.and_then(|key| self.spells(key)));
        taken.map(move |taken| Self { steps: &self.steps[taken..], ..self })
    }

    /// How many steps could be meant as the one `key` with dots in it, as `data.tls.key` could.
    fn spells(&self, key: &str) -> Option<usize> {
        let mut steps = self.steps.iter();
        let is_next = |word| match steps.next() {
            Some(Step::Key(wanted)) => wanted == word,
            step => matches!(step, Some(Step::Any)),
        };
        let is_spelled = key.contains('.') && key.trim_start_matches('.').split('.').all(is_next);
        is_spelled.then(|| self.steps.len() - steps.len())
    }
}

fn reads_as(node: Node<'_>, value: &str) -> bool {
    match node {
        Node::Text(text) => text == value,
        Node::Scalar(scalar) => (value.parse().map(Scalar::Bool).ok())
            .or_else(|| value.parse().map(Scalar::I128).ok())
            .is_some_and(|value| Exact::of(value) == Exact::of(scalar)),
        Node::Nested(..) => false,
    }
}
