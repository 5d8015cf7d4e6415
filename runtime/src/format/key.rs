//! Writes the key of a line's field, and notes where its pair starts.

use crate::model::Slot;
use crate::model::pairs::{KeyHash, Note, Tag};
use crate::model::site::FRAGMENT;
use crate::model::walk::{JsonStyle, Pen};
use crate::text::escape;

/// `,"key":`
#[inline(always)]
pub(super) fn json(pen: &mut Pen, slot: &Slot<'_>, error_key: &str, style: &JsonStyle) {
    if !slot.is_simple {
        return any_json(pen, slot, error_key, style);
    }
    let start = pen.out().len();
    pen.out().push_prefix(&slot.fragment, slot.key.len() + 4);
    pen.pairs.notes.push(Note { start, value: start + slot.key.len() + 4, tag: slot.tag });
}

#[inline(never)]
fn any_json(pen: &mut Pen, slot: &Slot<'_>, error_key: &str, style: &JsonStyle) {
    let key = if slot.is_error { error_key } else { escape::clip(slot.key, pen.limit) };
    let (start, out) = (pen.out().len(), pen.out());
    out.byte(b',');
    escape::quoted(out, key, style.quoting);
    out.byte(b':');
    note(pen, slot, start, 2);
}

/// ` key=`
#[inline(always)]
pub(super) fn word(pen: &mut Pen, slot: &Slot<'_>, error_key: &str) {
    if !slot.is_simple {
        return any_word(pen, slot, error_key);
    }
    let (start, len) = (pen.out().len(), slot.key.len() % FRAGMENT);
    let to = pen.out().window::<{ 2 * FRAGMENT }>();
    to[..FRAGMENT - 1].copy_from_slice(&slot.fragment[1..]);
    (to[0], to[len + 1]) = (b' ', b'=');
    pen.out().advance(len + 2);
    pen.pairs.notes.push(Note { start, value: start + len + 2, tag: slot.tag });
}

#[inline(never)]
fn any_word(pen: &mut Pen, slot: &Slot<'_>, error_key: &str) {
    let (start, limit) = (pen.out().len(), pen.limit);
    pen.out().byte(b' ');
    escape::first_word(pen.out(), if slot.is_error { error_key } else { slot.key }, limit);
    pen.out().byte(b'=');
    note(pen, slot, start, 1);
}

/// A key is hashed as it was written, since two can be cleaned into one.
#[inline(always)]
fn note(pen: &mut Pen, slot: &Slot<'_>, start: usize, margin: usize) {
    let value = pen.out().len();
    let written = &pen.out().as_bytes()[start + margin..value - margin];
    let hash = if slot.is_error { KeyHash::ERROR } else { KeyHash::of(written) };
    pen.pairs.notes.push(Note { start, value, tag: Tag { hash, ..slot.tag } });
}
