//! Writes the key of a line's field, and notes where its pair starts.

use crate::text::{Burst, escape};
use crate::value::Slot;
use crate::value::pairs::{KeyHash, Note, Tag};
use crate::value::slot::FRAGMENT;
use crate::value::walk::{JsonStyle, WriteState};

/// `,"key":`, for a key that the derive has spelt.
#[inline(always)]
pub(super) fn try_write_json(out: &mut Burst<'_>, slot: &Slot<'_>) -> Option<()> {
    slot.is_simple().then(|| out.push_prefix(&slot.fragment, slot.fragment_len.into()))
}

/// ` key=`, for a key that the derive has spelt.
#[inline(always)]
pub(super) fn try_write_word(out: &mut Burst<'_>, slot: &Slot<'_>) -> Option<()> {
    let key = slot.fragment[2..].first_chunk::<{ FRAGMENT - 2 }>().filter(|_| slot.is_simple())?;
    out.push(b" ");
    out.push_prefix(key, slot.key.len());
    out.push(b"=");
    Some(())
}

/// `,"key":`
pub(super) fn json(state: &mut WriteState, slot: &Slot<'_>, error_key: &str, style: &JsonStyle) {
    let key = if slot.is_error { error_key } else { escape::clip(slot.key, state.limit) };
    let (start, out) = (state.out().len(), state.out());
    out.byte(b',');
    style.string(out, key);
    out.byte(b':');
    note(state, slot, start, 2);
}

/// ` key=`
pub(super) fn word(state: &mut WriteState, slot: &Slot<'_>, error_key: &str) {
    let (start, limit) = (state.out().len(), state.limit);
    state.out().byte(b' ');
    escape::first_word(state.out(), if slot.is_error { error_key } else { slot.key }, limit);
    state.out().byte(b'=');
    note(state, slot, start, 1);
}

/// A key is hashed as it was written, since two can be cleaned into one.
#[inline]
fn note(state: &mut WriteState, slot: &Slot<'_>, start: usize, margin: usize) {
    let value = state.out().len();
    let written = &state.out().as_bytes()[start + margin..value - margin];
    let hash = if slot.is_error { KeyHash::ERROR } else { KeyHash::of(written) };
    state.pairs.may_repeat = true;
    state.pairs.notes.push(Note { start, value, tag: Tag { hash, ..slot.tag } });
}
