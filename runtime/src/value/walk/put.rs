//! Decides what is shown of one text or scalar. Every value of every output passes here, unless it
//! is so plain that [`short`](super::short) can show that nothing here would change it.

use super::{Syntax, WriteState};
use crate::text::escape::clip;
use crate::value::slot::Position;
use crate::value::{Scalar, Slot, secrets};

#[inline(never)]
pub(crate) fn text(syntax: &dyn Syntax, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
    with_shown_text(
        slot,
        text,
        state,
        || syntax.keeps_secrets(),
        |state, text| {
            syntax.put_key(slot, state);
            syntax.text(state, text);
            state.innermost.len += 1;
        },
    );
}

#[inline(never)]
pub(crate) fn scalar(
    syntax: &dyn Syntax,
    slot: &Slot<'_>,
    scalar: &Scalar<'_>,
    state: &mut WriteState,
) {
    with_shown_scalar(slot, scalar, state, |state, scalar| {
        syntax.put_key(slot, state);
        syntax.scalar(state, scalar);
        state.innermost.len += 1;
    });
}

/// Gives `write` what an output may show of `text`, unless it is left out.
#[inline]
pub(crate) fn with_shown_text(
    slot: &Slot<'_>,
    text: &str,
    state: &mut WriteState,
    keeps_secrets: impl FnOnce() -> bool,
    write: impl FnOnce(&mut WriteState, &str),
) {
    if slot.leaves_out(text.is_empty()) {
        return;
    }
    let write = |state: &mut WriteState, text: &str| {
        state.is_cut |= text.len() > state.limit;
        write(state, clip(text, state.limit));
    };
    let reach = state.limit.saturating_add(secrets::SEARCH_MARGIN);
    let searched = clip(text, reach);
    if !state.hides_secrets || !secrets::may_be_in(searched) || keeps_secrets() {
        return write(state, text);
    }
    // Formatted text stops within a character of the limit, or else of the margin's end.
    let lacks_end = text.len() > reach || (1..=4).contains(&text.len().saturating_sub(state.limit));
    secrets::search(searched, lacks_end, |clean| {
        // Without its Secrets it may fit, and must still be marked as cut.
        state.pairs.is_incomplete |= lacks_end && clean.is_some();
        write(state, clean.unwrap_or(text));
    });
}

/// The same for a scalar.
#[inline]
pub(crate) fn with_shown_scalar(
    slot: &Slot<'_>,
    scalar: &Scalar<'_>,
    state: &mut WriteState,
    write: impl FnOnce(&mut WriteState, &Scalar<'_>),
) {
    let scalar = match scalar {
        Scalar::Null if slot.position == Position::Field => return,
        Scalar::Ref(reference) if reference.len() > state.limit => {
            state.is_cut = true;
            &Scalar::Ref(reference.clipped(state.limit))
        }
        _ => scalar,
    };
    write(state, scalar);
}
