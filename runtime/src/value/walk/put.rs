//! Puts one text or scalar into a syntax, after its key. Every value of every output passes here,
//! unless it is so plain that [`short`](super::short) can show that nothing here would change it.

use super::{Syntax, WriteState};
use crate::text::escape::clip;
use crate::value::slot::Position;
use crate::value::{Scalar, Slot, secrets};

#[inline(never)]
pub(crate) fn text(syntax: &dyn Syntax, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
    if slot.leaves_out(text.is_empty()) {
        return;
    }
    let reach = state.limit.saturating_add(secrets::SEARCH_MARGIN);
    let searched = clip(text, reach);
    if !state.hides_secrets || !secrets::may_be_in(searched) || syntax.keeps_secrets() {
        return spell(syntax, slot, text, state);
    }
    // Formatted text stops within a character of the limit, or else of the margin's end.
    let lacks_end = text.len() > reach || (1..=4).contains(&text.len().saturating_sub(state.limit));
    secrets::search(searched, lacks_end, |clean| {
        // Without its Secrets it may fit, and must still be marked as cut.
        state.pairs.is_incomplete |= lacks_end && clean.is_some();
        spell(syntax, slot, clean.unwrap_or(text), state);
    });
}

#[inline]
fn spell(syntax: &dyn Syntax, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
    state.is_cut |= text.len() > state.limit;
    syntax.put_key(slot, state);
    syntax.text(state, clip(text, state.limit));
    state.innermost.len += 1;
}

#[inline(never)]
pub(crate) fn scalar(
    syntax: &dyn Syntax,
    slot: &Slot<'_>,
    scalar: &Scalar<'_>,
    state: &mut WriteState,
) {
    let scalar = match scalar {
        Scalar::Null if slot.position == Position::Field => return,
        Scalar::Ref(reference) if reference.len() > state.limit => {
            state.is_cut = true;
            &Scalar::Ref(reference.clipped(state.limit))
        }
        _ => scalar,
    };
    syntax.put_key(slot, state);
    syntax.scalar(state, scalar);
    state.innermost.len += 1;
}
