//! What the printer must know of a line's keys before it writes any, found in one pass.

use crate::format::parse::{Role, Tree};
use crate::read::Line;

/// Beyond this many fields, comparing their keys with one another takes too long.
pub(super) const MOST_FIELDS: usize = 1024;

#[derive(Default)]
pub(super) struct Survey {
    /// How many fields there are, up to just past [`MOST_FIELDS`].
    pub(super) fields: usize,
    /// How many of them are context, with no key twice. A line does not say where its context
    /// ends, but controller-runtime's ends with `reconcileID`.
    pub(super) context_len: usize,
    pub(super) has_repeat: bool,
    /// Whether the field `err` is the error, as logr has it in any format.
    pub(super) is_err_the_error: bool,
}

impl Survey {
    #[inline]
    pub(super) fn of(line: &Line) -> Self {
        let (tree, mut this) = (&line.tree, Self::default());
        let (mut seen, mut errs, mut has_error) = ([false; 256], 0, false);
        let mut next = 0;
        while let Some(node) = tree.nodes.get(next).filter(|_| this.fields <= MOST_FIELDS) {
            let at = next;
            next += 1 + node.inside as usize;
            if node.role == Role::Header {
                continue;
            }
            this.fields += 1;
            if node.role != Role::Field {
                has_error |= node.role == Role::Error;
                continue;
            }
            let key = &tree.text.as_bytes()[node.key.range()];
            let middle = key.get(key.len() / 2).map_or(0, |&byte| usize::from(byte));
            if std::mem::replace(&mut seen[(middle + 37 * key.len()) % 256], true) {
                this.has_repeat = this.has_repeat || is_repeat(tree, at, key);
            }
            match key {
                b"err" => errs += 1,
                b"reconcileID" if !this.has_repeat && !line.header.format.sorts_keys() => {
                    this.context_len = this.fields;
                }
                _ => {}
            }
        }
        Self { is_err_the_error: errs == 1 && !has_error, ..this }
    }
}

#[cold]
fn is_repeat(tree: &Tree, at: usize, key: &[u8]) -> bool {
    let mut earlier = tree.pairs().take_while(|it| it.0 < at);
    earlier.any(|(at, other)| other == key && tree.nodes[at].role == Role::Field)
}
