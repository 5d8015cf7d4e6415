//! The paths that a user wants ignored or redacted.

use super::path::{self, Step};
use super::tree::{Data, Leaf, Treatment, Tree};

/// How many rules need no allocation, so that a diff that is never written costs nothing.
const INLINE: usize = 8;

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

    /// Marks the trees, and gives a complaint for each path that is malformed.
    pub(super) fn apply(&self, mut trees: [&mut Tree; 2]) -> Vec<String> {
        let mut complaints = Vec::new();
        for &(path, treatment) in self.first.iter().flatten().chain(&self.more) {
            match path::parse(path) {
                Ok(steps) => trees.iter_mut().for_each(|tree| mark(tree, &steps, treatment)),
                Err(problem) => {
                    complaints.push(format!("[error: bad path `{path}`: {problem}]"));
                    // There is no telling what it was meant to hide.
                    if treatment == Treatment::Redacted {
                        trees.iter_mut().for_each(|tree| tree.treat(treatment));
                    }
                }
            }
        }
        complaints
    }
}

/// A step goes by what an item is, not by how its list gets matched, so that `env[name=TOKEN]`
/// holds in a list whose names repeat.
fn mark(tree: &mut Tree, steps: &[Step<'_>], treatment: Treatment) {
    let Some((step, rest)) = steps.split_first() else { return tree.treat(treatment) };
    let descend = |part: &mut Tree| mark(part, rest, treatment);
    match (&mut tree.data, step) {
        (Data::Object(object), Step::Key(key)) => _ = object.get_mut(key).map(descend),
        (Data::Object(object), Step::Any) => object.values_mut().for_each(descend),
        (Data::List(items), Step::Index(index)) => _ = items.get_mut(*index).map(descend),
        (Data::List(items), Step::Any) => items.iter_mut().for_each(descend),
        (Data::List(items), Step::Item(field, value)) => items
            .iter_mut()
            .filter(|item| item.field(field).is_some_and(|field| reads_as(field, value)))
            .for_each(descend),
        _ => {}
    }
}

fn reads_as(tree: &Tree, value: &str) -> bool {
    match &tree.data {
        Data::Leaf(Leaf::Integer(n)) => value.parse() == Ok(*n),
        Data::Leaf(Leaf::Bool(flag)) => value.parse() == Ok(*flag),
        _ => tree.text() == Some(value),
    }
}
