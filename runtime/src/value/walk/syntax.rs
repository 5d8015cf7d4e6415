//! What a walk asks of a format.

use super::{Container, OpenContainer, WriteState, put};
use crate::value::{Scalar, Slot};
use std::panic::RefUnwindSafe;

/// Spells the contents of one line, list or object into `state.pairs`. `state.nest` says which kind
/// of container that is, and how much is in it already.
///
/// A syntax keeps all that changes in the [`WriteState`], so that the walk can undo what it wrote.
pub(crate) trait Syntax: AsSyntax + Sync + RefUnwindSafe {
    /// Writes what comes before the next value: punctuation, and a key unless it is an item.
    fn key(&self, state: &mut WriteState, slot: &Slot<'_>);

    fn text(&self, state: &mut WriteState, text: &str);

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>);

    /// Starts a list or an object, and gives the syntax of what is inside.
    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax;

    /// Ends what [`Syntax::open`] started.
    fn close(&self, state: &mut WriteState, inner: &OpenContainer);

    /// True only for a recording that will be walked again, which is when its Secrets are hidden.
    fn keeps_secrets(&self) -> bool {
        false
    }

    // The walk calls these three. A syntax that lines are mostly made of overrides them with
    // `short_pairs!`, and every other shares one copy of the code behind them.

    fn put_text(&self, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
        put::text(self.as_syntax(), slot, text, state);
    }

    fn put_scalar(&self, slot: &Slot<'_>, scalar: &Scalar<'_>, state: &mut WriteState) {
        put::scalar(self.as_syntax(), slot, scalar, state);
    }

    fn put_key(&self, slot: &Slot<'_>, state: &mut WriteState) {
        if slot.has_key() {
            self.key(state, slot);
        }
    }
}

pub(crate) trait AsSyntax {
    fn as_syntax(&self) -> &dyn Syntax;
}

impl<S: Syntax> AsSyntax for S {
    fn as_syntax(&self) -> &dyn Syntax {
        self
    }
}
