//! Writes the usual pair in one [`Burst`]: a key that the derive has spelt, and a short value that
//! needs no escape. That takes no stack frame and one test for room. Any other pair is left to
//! [`put`](super::put), which writes the same bytes.

use super::{OpenContainer, Syntax, WriteState, put};
use crate::KRef;
use crate::text::scan::WITHOUT_LOOP;
use crate::text::{BRIEF, Burst};
use crate::value::pairs::{Note, Pairs};
use crate::value::{Scalar, Slot};
use std::time::Duration;

/// A syntax that writes whole numbers and booleans as JSON does. Each method gives `None` for what
/// it cannot write in a burst.
pub(crate) trait ShortPairs: Syntax + Sized {
    /// Whether it writes a line's own pairs, which are noted, and not the inside of a value.
    const IS_LINE: bool;

    fn try_write_key(
        &self,
        out: &mut Burst<'_>,
        innermost: &OpenContainer,
        slot: &Slot<'_>,
    ) -> Option<()>;

    /// `text` is not empty.
    fn try_write_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()>;

    fn try_write_duration(&self, _: &mut Burst<'_>, _: Duration) -> Option<()> {
        None
    }

    fn try_write_reference(&self, _: &mut Burst<'_>, _: &KRef<'_>) -> Option<()> {
        None
    }
}

/// The `put_` methods of a [`Syntax`](super::Syntax) that has [`ShortPairs`].
macro_rules! short_pairs {
    () => {
        fn put_text(&self, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
            $crate::value::walk::short::text(self, slot, text, state);
        }

        fn put_scalar(&self, slot: &Slot<'_>, scalar: &Scalar<'_>, state: &mut WriteState) {
            $crate::value::walk::short::scalar(self, slot, scalar, state);
        }

        fn put_key(&self, slot: &Slot<'_>, state: &mut WriteState) {
            if $crate::value::walk::short::key(self, slot, state).is_none() && slot.has_key() {
                self.key(state, slot);
            }
        }
    };
}
pub(crate) use short_pairs;

// Long text takes a loop, and a reference takes two texts. They are tried in functions of their own,
// since otherwise every pair would save their registers.

#[inline(always)]
pub(crate) fn text(syntax: &impl ShortPairs, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
    if !(1..=WITHOUT_LOOP).contains(&text.len()) || try_text(syntax, slot, text, state).is_none() {
        other_text(syntax, slot, text, state);
    }
}

#[inline(never)]
fn other_text(syntax: &impl ShortPairs, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
    if text.len() <= WITHOUT_LOOP || try_text(syntax, slot, text, state).is_none() {
        put::text(syntax, slot, text, state);
    }
}

#[inline(always)]
fn try_text(
    syntax: &impl ShortPairs,
    slot: &Slot<'_>,
    text: &str,
    state: &mut WriteState,
) -> Option<()> {
    if !(1..=BRIEF).contains(&text.len()) {
        return None;
    }
    pair(
        syntax,
        slot,
        1,
        state,
        #[inline(always)]
        |out| syntax.try_write_text(out, text),
    )
}

#[inline(always)]
pub(crate) fn scalar(
    syntax: &impl ShortPairs,
    slot: &Slot<'_>,
    scalar: &Scalar<'_>,
    state: &mut WriteState,
) {
    if matches!(scalar, Scalar::Ref(_)) || try_scalar(syntax, slot, scalar, state).is_none() {
        other_scalar(syntax, slot, scalar, state);
    }
}

#[inline(never)]
fn other_scalar(
    syntax: &impl ShortPairs,
    slot: &Slot<'_>,
    scalar: &Scalar<'_>,
    state: &mut WriteState,
) {
    let written = match scalar {
        Scalar::Ref(it) => pair(
            syntax,
            slot,
            1,
            state,
            #[inline(always)]
            |out| syntax.try_write_reference(out, it),
        ),
        _ => None,
    };
    if written.is_none() {
        put::scalar(syntax, slot, scalar, state);
    }
}

#[inline(always)]
fn try_scalar(
    syntax: &impl ShortPairs,
    slot: &Slot<'_>,
    scalar: &Scalar<'_>,
    state: &mut WriteState,
) -> Option<()> {
    pair(
        syntax,
        slot,
        1,
        state,
        #[inline(always)]
        |out| {
            match *scalar {
                Scalar::U64(n) => out.small(n)?,
                Scalar::I64(n) => out.small(n.try_into().ok()?)?,
                Scalar::Bool(true) => out.push(b"true"),
                Scalar::Bool(false) => out.push(b"false"),
                Scalar::Duration(it) => syntax.try_write_duration(out, it)?,
                _ => return None,
            }
            Some(())
        },
    )
}

#[inline(always)]
pub(crate) fn key<S: ShortPairs>(
    syntax: &S,
    slot: &Slot<'_>,
    state: &mut WriteState,
) -> Option<()> {
    pair(syntax, slot, 0, state, |_| Some(()))
}

/// Writes a key and the `values` that `write` adds, or else nothing.
#[inline(always)]
fn pair<S: ShortPairs>(
    syntax: &S,
    slot: &Slot<'_>,
    values: usize,
    state: &mut WriteState,
    write: impl FnOnce(&mut Burst<'_>) -> Option<()>,
) -> Option<()> {
    let WriteState { pairs: Pairs { bytes, notes, may_repeat, .. }, innermost, taken, .. } = state;
    let (start, mut out) = (bytes.len(), bytes.try_burst()?);
    syntax.try_write_key(&mut out, innermost, slot)?;
    let value = out.end();
    write(&mut out)?;
    if S::IS_LINE {
        if taken.has(slot.tag.hash) {
            *may_repeat = true;
        }
        // A list that could grow here would cost every pair a stack frame.
        (notes.len() != notes.capacity())
            .then(|| notes.push(Note { start, value, tag: slot.tag }))?;
    } else {
        innermost.len += values;
    }
    out.keep();
    Some(())
}
