//! Puts one value into a syntax, with what leads up to it.
//!
//! Each function writes what one [`Burst`] can, and hands the rest on in a call that ends it. So the
//! usual pair takes no stack frame, and an unusual one is not started again.

use super::{Container, Lead, Nest, Pen, Syntax};
use crate::model::pairs::{KeyHash, Note, Tag};
use crate::model::site::Position;
use crate::model::{Scalar, Slot};
use crate::text::escape::clip;
use crate::text::{BRIEF, Burst};

#[inline(always)]
pub(super) fn text<S: Syntax + ?Sized>(syntax: &S, slot: &Slot<'_>, text: &str, pen: &mut Pen) {
    if !(1..=BRIEF).contains(&text.len()) {
        return any_text(syntax, slot, text, pen);
    }
    match prepared(
        syntax,
        slot,
        pen,
        #[inline(always)]
        |out| syntax.brief_text(out, text),
    ) {
        Written::Both => {}
        Written::Lead => rest_of_text(syntax, text, pen),
        Written::Nothing => named_text(syntax, slot, text, pen),
    }
}

#[inline(never)]
fn named_text<S: Syntax + ?Sized>(syntax: &S, slot: &Slot<'_>, text: &str, pen: &mut Pen) {
    match named(
        syntax,
        slot,
        pen,
        #[inline(always)]
        |out| syntax.brief_text(out, text),
    ) {
        Written::Both => {}
        Written::Lead => rest_of_text(syntax, text, pen),
        Written::Nothing => any_text(syntax, slot, text, pen),
    }
}

#[inline(never)]
fn any_text<S: Syntax + ?Sized>(syntax: &S, slot: &Slot<'_>, text: &str, pen: &mut Pen) {
    if !slot.leaves_out(text.is_empty()) {
        pen.is_cut |= text.len() > pen.limit;
        any_lead(syntax, slot, pen);
        syntax.text(pen, clip(text, pen.limit));
        pen.nest.len += 1;
    }
}

#[inline(never)]
fn rest_of_text<S: Syntax + ?Sized>(syntax: &S, text: &str, pen: &mut Pen) {
    syntax.text(pen, text);
}

#[inline(always)]
pub(super) fn scalar<S: Syntax + ?Sized>(
    syntax: &S,
    slot: &Slot<'_>,
    scalar: &Scalar<'_>,
    pen: &mut Pen,
) {
    let whole = match *scalar {
        Scalar::U64(n) => Some(n),
        Scalar::I64(n) => u64::try_from(n).ok(),
        Scalar::Null => return any_scalar(syntax, slot, scalar, pen),
        Scalar::Ref(it) if it.len() > pen.limit => return any_scalar(syntax, slot, scalar, pen),
        _ => None,
    };
    match prepared(
        syntax,
        slot,
        pen,
        #[inline(always)]
        |out| out.small(whole?),
    ) {
        Written::Both => {}
        Written::Lead => syntax.scalar(pen, scalar),
        Written::Nothing => any_scalar(syntax, slot, scalar, pen),
    }
}

#[inline(never)]
fn any_scalar<S: Syntax + ?Sized>(syntax: &S, slot: &Slot<'_>, scalar: &Scalar<'_>, pen: &mut Pen) {
    let clipped;
    let scalar = match scalar {
        Scalar::Null if slot.position == Position::Field => return,
        Scalar::Ref(reference) if reference.len() > pen.limit => {
            (pen.is_cut, clipped) = (true, Scalar::Ref(reference.clipped(pen.limit)));
            &clipped
        }
        _ => scalar,
    };
    any_lead(syntax, slot, pen);
    syntax.scalar(pen, scalar);
    pen.nest.len += 1;
}

#[inline(always)]
pub(super) fn opening<'s, S: Syntax + ?Sized>(
    syntax: &'s S,
    slot: &Slot<'_>,
    container: Container,
    pen: &mut Pen,
) -> &'s dyn Syntax {
    any_lead(syntax, slot, pen);
    let (start, depth) = (pen.out().len(), pen.nest.depth);
    if depth == 0 {
        pen.full_at = start.saturating_add(pen.limit);
    }
    let inside = syntax.open(pen, container);
    let (notes, path) = (pen.pairs.len(), pen.path.len());
    pen.nest = Nest { container, depth: depth + 1, len: 0, start, notes, path };
    inside
}

/// Unlike a burst, it leaves the value to be counted once that is written.
#[inline]
fn any_lead<S: Syntax + ?Sized>(syntax: &S, slot: &Slot<'_>, pen: &mut Pen) {
    let len = pen.nest.len;
    if let Written::Nothing = prepared(syntax, slot, pen, |_| None)
        && let Written::Nothing = named(syntax, slot, pen, |_| None)
    {
        syntax.lead(pen, slot);
    }
    pen.nest.len = len;
}

enum Written {
    Nothing,
    Lead,
    Both,
}

/// [`burst`], for an item or a field that a derive has prepared.
#[inline(always)]
fn prepared<S: Syntax + ?Sized>(
    syntax: &S,
    slot: &Slot<'_>,
    pen: &mut Pen,
    value: impl FnOnce(&mut Burst<'_>) -> Option<()>,
) -> Written {
    burst(
        pen,
        slot.tag,
        #[inline(always)]
        |out, nest| syntax.brief_lead(out, nest, slot),
        value,
    )
}

/// [`burst`], for any other field.
#[inline(always)]
fn named<S: Syntax + ?Sized>(
    syntax: &S,
    slot: &Slot<'_>,
    pen: &mut Pen,
    value: impl FnOnce(&mut Burst<'_>) -> Option<()>,
) -> Written {
    if slot.position != Position::Field || slot.is_error || slot.key.is_empty() {
        return Written::Nothing;
    }
    pen.pairs.may_repeat |= pen.nest.depth == 0;
    let tag = Tag { hash: KeyHash::of(slot.key.as_bytes()), ..slot.tag };
    burst(
        pen,
        tag,
        #[inline(always)]
        |out, nest| syntax.brief_key(out, nest, slot.key),
        value,
    )
}

/// Writes as much of a lead and its value as one burst can.
#[inline(always)]
fn burst(
    pen: &mut Pen,
    tag: Tag,
    lead: impl FnOnce(&mut Burst<'_>, &Nest) -> Option<Lead>,
    value: impl FnOnce(&mut Burst<'_>) -> Option<()>,
) -> Written {
    let (start, notes, nest) = (pen.pairs.bytes.len(), &mut pen.pairs.notes, &mut pen.nest);
    let written = pen.pairs.bytes.try_burst(
        #[inline(always)]
        |out| {
            if lead(out, nest)? == Lead::Pair {
                let note = Note { start, value: start + out.len(), tag };
                (notes.len() != notes.capacity()).then(|| notes.push(note))?;
            }
            nest.len += 1;
            Some(value(out).map_or(Written::Lead, |()| Written::Both))
        },
    );
    written.unwrap_or(Written::Nothing)
}
