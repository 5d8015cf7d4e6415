//! Puts one value into a syntax, with what leads up to it.
//!
//! Each function tries one [`Burst`](crate::text::Burst) for the whole pair, and otherwise ends in a call to a more
//! general one. So the usual pair takes no stack frame.

use super::{Container, Lead, OpenContainer, Syntax, Walk, WriteState};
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
    fn put_record(&self, record: &dyn Record, state: &mut WriteState);

    /// Starts a list or an object in `slot`, and gives the syntax of what is inside.
    fn put_opening(
        &self,
        slot: &Slot<'_>,
        container: Container,
        state: &mut WriteState,
    ) -> &dyn Syntax;

    fn put_text(&self, slot: &Slot<'_>, text: &str, state: &mut WriteState);

    fn put_scalar(&self, slot: &Slot<'_>, scalar: &Scalar<'_>, state: &mut WriteState);

    fn put_unsigned(&self, slot: &Slot<'_>, n: u64, state: &mut WriteState);

    fn put_duration(&self, slot: &Slot<'_>, duration: Duration, state: &mut WriteState);
}

impl<S: Syntax> Put for S {
    #[inline(always)]
    fn erased(&self) -> &dyn Syntax {
        self
    }

    #[inline(always)]
    fn put_record(&self, record: &dyn Record, state: &mut WriteState) {
        record.write(&mut Walk { state, syntax: self });
    }

    fn put_opening(
        &self,
        slot: &Slot<'_>,
        container: Container,
        state: &mut WriteState,
    ) -> &dyn Syntax {
        any_lead(self, slot, state);
        let (start, depth) = (state.out().len(), state.nest.depth);
        if depth == 0 {
            state.full_at = start.saturating_add(state.limit);
        }
        let inside = self.open(state, container);
        let (notes, path) = (state.pairs.len(), state.path.len());
        state.nest = OpenContainer { container, depth: depth + 1, len: 0, start, notes, path };
        state.is_inner_cut = false;
        inside
    }

    #[inline(always)]
    fn put_text(&self, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
        if burst(self, Key::Prepared, slot, Value::Text(text), state).is_none() {
            other_text(self, slot, text, state);
        }
    }

    #[inline(always)]
    fn put_scalar(&self, slot: &Slot<'_>, scalar: &Scalar<'_>, state: &mut WriteState) {
        if burst(self, Key::Prepared, slot, Value::Scalar(scalar), state).is_none() {
            any_scalar(self, slot, *scalar, state);
        }
    }

    #[inline(always)]
    fn put_unsigned(&self, slot: &Slot<'_>, n: u64, state: &mut WriteState) {
        if burst(self, Key::Prepared, slot, Value::Scalar(&Scalar::U64(n)), state).is_none() {
            other_unsigned(self, slot, n, state);
        }
    }

    #[inline(always)]
    fn put_duration(&self, slot: &Slot<'_>, duration: Duration, state: &mut WriteState) {
        let scalar = &Scalar::Duration(duration);
        if burst(self, Key::Prepared, slot, Value::Scalar(scalar), state).is_none() {
            other_duration(self, slot, duration, state);
        }
    }
}

#[inline(never)]
fn other_text(syntax: &impl Syntax, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
    if burst(syntax, Key::Named, slot, Value::Text(text), state).is_none() {
        any_text(syntax, slot, text, state);
    }
}

#[inline(never)]
fn any_text(syntax: &impl Syntax, slot: &Slot<'_>, text: &str, state: &mut WriteState) {
    if !slot.leaves_out(text.is_empty()) {
        state.is_cut |= text.len() > state.limit;
        any_lead(syntax, slot, state);
        syntax.text(state, clip(text, state.limit));
        state.nest.len += 1;
    }
}

#[inline(never)]
fn other_unsigned(syntax: &impl Syntax, slot: &Slot<'_>, n: u64, state: &mut WriteState) {
    if burst(syntax, Key::Named, slot, Value::Scalar(&Scalar::U64(n)), state).is_none() {
        any_scalar(syntax, slot, Scalar::U64(n), state);
    }
}

#[inline(never)]
fn other_duration(
    syntax: &impl Syntax,
    slot: &Slot<'_>,
    duration: Duration,
    state: &mut WriteState,
) {
    any_scalar(syntax, slot, Scalar::Duration(duration), state);
}

#[inline(never)]
fn any_scalar(
    syntax: &impl Syntax,
    slot: &Slot<'_>,
    mut scalar: Scalar<'_>,
    state: &mut WriteState,
) {
    match &mut scalar {
        Scalar::Null if slot.position == Position::Field => return,
        Scalar::Ref(reference) if reference.len() > state.limit => {
            (state.is_cut, *reference) = (true, reference.clipped(state.limit));
        }
        _ => {}
    }
    any_lead(syntax, slot, state);
    syntax.scalar(state, &scalar);
    state.nest.len += 1;
}

#[inline(always)]
fn any_lead(syntax: &impl Syntax, slot: &Slot<'_>, state: &mut WriteState) {
    if burst(syntax, Key::Prepared, slot, Value::Later, state).is_none() {
        other_lead(syntax, slot, state);
    }
}

#[inline(never)]
fn other_lead(syntax: &impl Syntax, slot: &Slot<'_>, state: &mut WriteState) {
    if burst(syntax, Key::Named, slot, Value::Later, state).is_none() {
        syntax.lead(state, slot);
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
    state: &mut WriteState,
) -> Option<()> {
    if matches!(value, Value::Text(text) if !(1..=BRIEF).contains(&text.len())) {
        return None;
    }
    let WriteState { pairs: Pairs { bytes, notes, may_repeat, .. }, nest, taken, .. } = state;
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
