//! Writes the key of a line's field, and notes where its pair starts.

use crate::text::scan::Bare;
use crate::text::{Burst, escape};
use crate::value::Slot;
use crate::value::pairs::{KeyHash, Note, Tag};
use crate::value::slot::FRAGMENT;
use crate::value::walk::{JsonStyle, Lead, WriteState};

/// The methods of a [`Syntax`](crate::value::walk::Syntax) whose pairs start ` key=`.
macro_rules! words {
    ($error_key:expr) => {
        #[inline(always)]
        fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
            key::word(state, slot, $error_key);
        }

        #[inline(always)]
        fn brief_lead(
            &self,
            out: &mut Burst<'_>,
            _: &OpenContainer,
            slot: &Slot<'_>,
        ) -> Option<Lead> {
            key::prepared_word(out, slot)
        }

        #[inline(always)]
        fn brief_key(&self, out: &mut Burst<'_>, _: &OpenContainer, key: &str) -> Option<Lead> {
            key::clean_word(out, key)
        }
    };
}

pub(super) use words;

/// `,"key":`, for a key that the derive has prepared.
#[inline(always)]
pub(super) fn prepared_json(out: &mut Burst<'_>, slot: &Slot<'_>) -> Option<Lead> {
    slot.is_simple().then(|| out.push_prefix(&slot.fragment, slot.fragment_len.into()))?;
    Some(Lead::Pair)
}

/// ` key=`, for a key that the derive has prepared.
#[inline(always)]
pub(super) fn prepared_word(out: &mut Burst<'_>, slot: &Slot<'_>) -> Option<Lead> {
    let key = slot.fragment[2..].first_chunk::<{ FRAGMENT - 2 }>().filter(|_| slot.is_simple())?;
    out.push(b" ");
    out.push_prefix(key, slot.key.len());
    out.push(b"=");
    Some(Lead::Pair)
}

/// `,"key":`, for a key that needs no escape.
#[inline(always)]
pub(super) fn clean_json(out: &mut Burst<'_>, key: &str, style: &JsonStyle) -> Option<Lead> {
    out.push(b",");
    escape::brief(out, key, style.quoting)?;
    out.push(b":");
    Some(Lead::Pair)
}

/// ` key=`, for a key that is a word already.
#[inline(always)]
pub(super) fn clean_word(out: &mut Burst<'_>, key: &str) -> Option<Lead> {
    out.push(b" ");
    out.clean::<Bare>(key).filter(|()| !escape::opens_quote(key))?;
    out.push(b"=");
    Some(Lead::Pair)
}

/// `,"key":`
#[inline(never)]
pub(super) fn json(state: &mut WriteState, slot: &Slot<'_>, error_key: &str, style: &JsonStyle) {
    let key = if slot.is_error { error_key } else { escape::clip(slot.key, state.limit) };
    let (start, out) = (state.out().len(), state.out());
    out.byte(b',');
    style.string(out, key);
    out.byte(b':');
    note(state, slot, start, 2);
}

/// ` key=`
#[inline(never)]
pub(super) fn word(state: &mut WriteState, slot: &Slot<'_>, error_key: &str) {
    let (start, limit) = (state.out().len(), state.limit);
    state.out().byte(b' ');
    escape::first_word(state.out(), if slot.is_error { error_key } else { slot.key }, limit);
    state.out().byte(b'=');
    note(state, slot, start, 1);
}

/// A key is hashed as it was written, since two can be cleaned into one.
#[inline(always)]
fn note(state: &mut WriteState, slot: &Slot<'_>, start: usize, margin: usize) {
    let value = state.out().len();
    let written = &state.out().as_bytes()[start + margin..value - margin];
    let hash = if slot.is_error { KeyHash::ERROR } else { KeyHash::of(written) };
    state.pairs.may_repeat = true;
    state.pairs.notes.push(Note { start, value, tag: Tag { hash, ..slot.tag } });
}
