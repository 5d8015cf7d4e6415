//! Puts one value into a syntax, with what leads up to it.
//!
//! Each function tries one [`Burst`] for the whole pair, and otherwise ends in a call to a more
//! general one. So the usual pair takes no stack frame.

use super::{Container, Lead, Nest, Pen, Syntax, Walk};
use crate::model::fields::Record;
use crate::model::pairs::{KeyHash, Note, Pairs, Tag};
use crate::model::site::Position;
use crate::model::{Scalar, Slot};
use crate::text::escape::clip;
use crate::text::{BRIEF, Burst};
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
        inside
    }

    #[inline(always)]
    fn put_text(&self, slot: &Slot<'_>, text: &str, pen: &mut Pen) {
        let is_brief = (1..=BRIEF).contains(&text.len());
        if !(is_brief
            && prepared(
                self,
                slot,
                pen,
                #[inline(always)]
                |out| self.brief_text(out, text),
            ))
        {
            other_text(self, slot, text, pen);
        }
    }

    #[inline(always)]
    fn put_scalar(&self, slot: &Slot<'_>, scalar: &Scalar<'_>, pen: &mut Pen) {
        if !prepared(
            self,
            slot,
            pen,
            #[inline(always)]
            |out| brief_scalar(self, out, scalar),
        ) {
            other_scalar(self, slot, *scalar, pen);
        }
    }

    #[inline(always)]
    fn put_unsigned(&self, slot: &Slot<'_>, n: u64, pen: &mut Pen) {
        if !prepared(
            self,
            slot,
            pen,
            #[inline(always)]
            |out| out.small(n),
        ) {
            other_unsigned(self, slot, n, pen);
        }
    }

    #[inline(always)]
    fn put_duration(&self, slot: &Slot<'_>, duration: Duration, pen: &mut Pen) {
        if !prepared(
            self,
            slot,
            pen,
            #[inline(always)]
            |out| self.brief_scalar(out, &Scalar::Duration(duration)),
        ) {
            other_duration(self, slot, duration, pen);
        }
    }
}

#[inline(always)]
fn brief_scalar(syntax: &impl Syntax, out: &mut Burst<'_>, scalar: &Scalar<'_>) -> Option<()> {
    match *scalar {
        Scalar::U64(n) => out.small(n),
        Scalar::I64(n) => out.small(n.try_into().ok()?),
        Scalar::Bool(value) => {
            out.push_prefix(if value { b"true    " } else { b"false   " }, 5 - usize::from(value));
            Some(())
        }
        _ => syntax.brief_scalar(out, scalar),
    }
}

#[inline(never)]
fn other_text(syntax: &impl Syntax, slot: &Slot<'_>, text: &str, pen: &mut Pen) {
    match (1..=BRIEF).contains(&text.len()) && !slot.is_simple() {
        true => named_text(syntax, slot, text, pen),
        false => any_text(syntax, slot, text, pen),
    }
}

#[inline(never)]
fn named_text(syntax: &impl Syntax, slot: &Slot<'_>, text: &str, pen: &mut Pen) {
    if !named(
        syntax,
        slot,
        pen,
        #[inline(always)]
        |out| syntax.brief_text(out, text),
    ) {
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
    if !named(
        syntax,
        slot,
        pen,
        #[inline(always)]
        |out| out.small(n),
    ) {
        other_scalar(syntax, slot, Scalar::U64(n), pen);
    }
}

#[inline(never)]
fn other_duration(syntax: &impl Syntax, slot: &Slot<'_>, duration: Duration, pen: &mut Pen) {
    other_scalar(syntax, slot, Scalar::Duration(duration), pen);
}

#[inline(never)]
fn other_scalar(syntax: &impl Syntax, slot: &Slot<'_>, mut scalar: Scalar<'_>, pen: &mut Pen) {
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

/// Unlike a burst, it leaves the value to be counted once that is written.
#[inline(always)]
fn any_lead(syntax: &impl Syntax, slot: &Slot<'_>, pen: &mut Pen) {
    let len = pen.nest.len;
    if !prepared(syntax, slot, pen, |_| Some(())) {
        unprepared_lead(syntax, slot, pen);
    }
    pen.nest.len = len;
}

#[inline(never)]
fn unprepared_lead(syntax: &impl Syntax, slot: &Slot<'_>, pen: &mut Pen) {
    if !named(syntax, slot, pen, |_| Some(())) {
        syntax.lead(pen, slot);
    }
}

/// [`burst`], for an item or a field that a derive has prepared.
#[inline(always)]
fn prepared(
    syntax: &impl Syntax,
    slot: &Slot<'_>,
    pen: &mut Pen,
    value: impl FnOnce(&mut Burst<'_>) -> Option<()>,
) -> bool {
    burst(
        pen,
        &slot.tag,
        #[inline(always)]
        |out, nest| syntax.brief_lead(out, nest, slot),
        value,
    )
}

/// [`burst`], for any other field.
#[inline(always)]
fn named(
    syntax: &impl Syntax,
    slot: &Slot<'_>,
    pen: &mut Pen,
    value: impl FnOnce(&mut Burst<'_>) -> Option<()>,
) -> bool {
    if slot.is_simple() || slot.position != Position::Field || slot.is_error || slot.key.is_empty()
    {
        return false;
    }
    pen.pairs.may_repeat |= pen.nest.depth == 0;
    let tag = Tag { hash: KeyHash::of(slot.key.as_bytes()), ..slot.tag };
    burst(
        pen,
        &tag,
        #[inline(always)]
        |out, nest| syntax.brief_key(out, nest, slot.key),
        value,
    )
}

/// Writes a lead and its value in one burst, or else neither, and says which.
#[inline(always)]
fn burst(
    pen: &mut Pen,
    tag: &Tag,
    lead: impl FnOnce(&mut Burst<'_>, &Nest) -> Option<Lead>,
    value: impl FnOnce(&mut Burst<'_>) -> Option<()>,
) -> bool {
    let Pen { pairs: Pairs { bytes, notes, may_repeat, .. }, nest, taken, .. } = pen;
    let start = bytes.len();
    let written = bytes.try_burst(
        #[inline(always)]
        |out| {
            let (lead, at) = (lead(out, nest)?, out.len());
            value(out)?;
            if lead == Lead::Inner {
                nest.len += 1;
                return Some(());
            }
            if taken.has(tag.hash) {
                *may_repeat = true;
            }
            let note = Note { start, value: start + at, tag: *tag };
            (notes.len() != notes.capacity()).then(|| notes.push(note))
        },
    );
    written.is_some()
}
