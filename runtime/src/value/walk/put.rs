//! Puts one value into a syntax, with what leads up to it.
//!
//! Each function tries one [`Burst`](crate::text::Burst) for the whole pair, and otherwise ends in a call to a more
//! general one. So the usual pair takes no stack frame.

use super::{Container, Lead, Nest, Pen, Syntax, Walk};
use crate::text::BRIEF;
use crate::text::escape::clip;
use crate::value::fields::Record;
use crate::value::pairs::{KeyHash, Note, Pairs, Tag};
use crate::value::slot::Position;
use crate::value::{Scalar, Slot};
use std::time::Duration;

/// What a walk calls. Each syntax gets its own copy, so that a value is one virtual call.
pub(crate) trait Put {
    fn erased(&self) -> &dyn Syntax;

    /// Runs an emitter, whose calls then come straight to this syntax.
    fn put_record(&self, record: &dyn Record, pen: &mut Pen);

    /// Starts a list or an object in `slot`, and gives the syntax of what is inside.
    fn put_opening(&self, slot: &Slot<'_>, container: Container, pen: &mut Pen) -> &dyn Syntax;

    fn put_text(&self, slot: &Slot<'_>, text: &str, pen: &mut Pen);

    fn put_scalar(&self, slot: &Slot<'_>, scalar: &Scalar<'_>, pen: &mut Pen);

    fn put_unsigned(&self, slot: &Slot<'_>, n: u64, pen: &mut Pen);

    fn put_duration(&self, slot: &Slot<'_>, duration: Duration, pen: &mut Pen);
}

impl<S: Syntax> Put for S {
    #[inline(always)]
    fn erased(&self) -> &dyn Syntax {
        self
    }

    #[inline(always)]
    fn put_record(&self, record: &dyn Record, pen: &mut Pen) {
        record.write(&mut Walk { pen, syntax: self });
    }

    fn put_opening(&self, slot: &Slot<'_>, container: Container, pen: &mut Pen) -> &dyn Syntax {
        any_lead(self, slot, pen);
        let (start, depth) = (pen.out().len(), pen.nest.depth);
        if depth == 0 {
            pen.full_at = start.saturating_add(pen.limit);
        }
        let inside = self.open(pen, container);
        let (notes, path) = (pen.pairs.len(), pen.path.len());
        pen.nest = Nest { container, depth: depth + 1, len: 0, start, notes, path };
        pen.is_inner_cut = false;
        inside
    }

    #[inline(always)]
    fn put_text(&self, slot: &Slot<'_>, text: &str, pen: &mut Pen) {
        if burst(self, Key::Prepared, slot, Value::Text(text), pen).is_none() {
            other_text(self, slot, text, pen);
        }
    }

    #[inline(always)]
    fn put_scalar(&self, slot: &Slot<'_>, scalar: &Scalar<'_>, pen: &mut Pen) {
        if burst(self, Key::Prepared, slot, Value::Scalar(scalar), pen).is_none() {
            any_scalar(self, slot, *scalar, pen);
        }
    }

    #[inline(always)]
    fn put_unsigned(&self, slot: &Slot<'_>, n: u64, pen: &mut Pen) {
        if burst(self, Key::Prepared, slot, Value::Scalar(&Scalar::U64(n)), pen).is_none() {
            other_unsigned(self, slot, n, pen);
        }
    }

    #[inline(always)]
    fn put_duration(&self, slot: &Slot<'_>, duration: Duration, pen: &mut Pen) {
        let scalar = &Scalar::Duration(duration);
        if burst(self, Key::Prepared, slot, Value::Scalar(scalar), pen).is_none() {
            other_duration(self, slot, duration, pen);
        }
    }
}

#[inline(never)]
fn other_text(syntax: &impl Syntax, slot: &Slot<'_>, text: &str, pen: &mut Pen) {
    if burst(syntax, Key::Named, slot, Value::Text(text), pen).is_none() {
        any_text(syntax, slot, text, pen);
    }
}

#[inline(never)]
fn any_text(syntax: &impl Syntax, slot: &Slot<'_>, text: &str, pen: &mut Pen) {
    if !slot.leaves_out(text.is_empty()) {
        pen.is_cut |= text.len() > pen.limit;
        any_lead(syntax, slot, pen);
        syntax.text(pen, clip(text, pen.limit));
        pen.nest.len += 1;
    }
}

#[inline(never)]
fn other_unsigned(syntax: &impl Syntax, slot: &Slot<'_>, n: u64, pen: &mut Pen) {
    if burst(syntax, Key::Named, slot, Value::Scalar(&Scalar::U64(n)), pen).is_none() {
        any_scalar(syntax, slot, Scalar::U64(n), pen);
    }
}

#[inline(never)]
fn other_duration(syntax: &impl Syntax, slot: &Slot<'_>, duration: Duration, pen: &mut Pen) {
    any_scalar(syntax, slot, Scalar::Duration(duration), pen);
}

#[inline(never)]
fn any_scalar(syntax: &impl Syntax, slot: &Slot<'_>, mut scalar: Scalar<'_>, pen: &mut Pen) {
    match &mut scalar {
        Scalar::Null if slot.position == Position::Field => return,
        Scalar::Ref(reference) if reference.len() > pen.limit => {
            (pen.is_cut, *reference) = (true, reference.clipped(pen.limit));
        }
        _ => {}
    }
    any_lead(syntax, slot, pen);
    syntax.scalar(pen, &scalar);
    pen.nest.len += 1;
}

#[inline(always)]
fn any_lead(syntax: &impl Syntax, slot: &Slot<'_>, pen: &mut Pen) {
    if burst(syntax, Key::Prepared, slot, Value::Later, pen).is_none() {
        other_lead(syntax, slot, pen);
    }
}

#[inline(never)]
fn other_lead(syntax: &impl Syntax, slot: &Slot<'_>, pen: &mut Pen) {
    if burst(syntax, Key::Named, slot, Value::Later, pen).is_none() {
        syntax.lead(pen, slot);
    }
}

#[derive(Clone, Copy)]
enum Key {
    /// That of a field which a derive has prepared, or none for an item.
    Prepared,
    /// That of any other field.
    Named,
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Text(&'a str),
    Scalar(&'a Scalar<'a>),
    /// The caller will write it, and count it.
    Later,
}

/// Writes a lead and its value, or else neither. Inlining leaves one arm of each `match`.
#[inline(always)]
fn burst(
    syntax: &impl Syntax,
    key: Key,
    slot: &Slot<'_>,
    value: Value<'_>,
    pen: &mut Pen,
) -> Option<()> {
    if matches!(value, Value::Text(text) if !(1..=BRIEF).contains(&text.len())) {
        return None;
    }
    let Pen { pairs: Pairs { bytes, notes, may_repeat, .. }, nest, taken, .. } = pen;
    let (start, mut out) = (bytes.len(), bytes.try_burst()?);
    let (lead, tag) = match key {
        Key::Prepared => (syntax.brief_lead(&mut out, nest, slot)?, &slot.tag),
        Key::Named if slot.is_simple() || slot.position != Position::Field => return None,
        Key::Named if slot.is_error || slot.key.is_empty() => return None,
        Key::Named => {
            *may_repeat |= nest.depth == 0;
            let hash = KeyHash::of(slot.key.as_bytes());
            (syntax.brief_key(&mut out, nest, slot.key)?, &Tag { hash, ..slot.tag })
        }
    };
    let value_start = out.end();
    match value {
        Value::Text(text) => syntax.brief_text(&mut out, text)?,
        Value::Scalar(&Scalar::U64(n)) => out.small(n)?,
        Value::Scalar(&Scalar::I64(n)) => out.small(n.try_into().ok()?)?,
        Value::Scalar(Scalar::Bool(true)) => out.push(b"true"),
        Value::Scalar(Scalar::Bool(false)) => out.push(b"false"),
        Value::Scalar(scalar) => syntax.brief_scalar(&mut out, scalar)?,
        Value::Later => {}
    }
    if lead == Lead::Inner {
        nest.len += usize::from(!matches!(value, Value::Later));
    } else {
        if taken.has(tag.hash) {
            *may_repeat = true;
        }
        // A list that could grow here would cost every pair a stack frame.
        let note = Note { start, value: value_start, tag: *tag };
        (notes.len() != notes.capacity()).then(|| notes.push(note))?;
    }
    out.keep();
    Some(())
}
