//! Puts one text or scalar into a syntax, after its key. Every value of every output passes here,
//! unless it is so plain that [`short`](super::short) can show that nothing here would change it.

use super::{Syntax, WriteState};
use crate::text::escape::clip;
use crate::value::slot::Position;
use crate::value::{Scalar, Slot, secrets};

/// How far past the limit a text is searched. It is more than a Secret can be, even in base64.
const SEARCH_MARGIN: usize = 2 << 20;

#[inline(never)]
pub(crate) fn text(syntax: &dyn Syntax, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
    if slot.leaves_out(text.is_empty()) {
        return;
    }
    let searched = clip(text, state.limit.saturating_add(SEARCH_MARGIN));
    if !state.hides_secrets || !secrets::may_be_in(searched) || syntax.keeps_secrets() {
        return spell(syntax, slot, text, state);
    }
    let is_long = text.len() > state.limit;
    secrets::search(searched, is_long, |clean| {
        // Text that was read only as far as the limit may fit now, and still lacks its end.
        let lacks_end = searched.len() < text.len() || text.len() <= state.limit.saturating_add(4);
        state.pairs.is_incomplete |= is_long && lacks_end && clean.is_some();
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
