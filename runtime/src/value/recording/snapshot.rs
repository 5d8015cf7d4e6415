//! The fields of an event or a context, read once for several consumers.

use super::Recorded;
use crate::value::fields::Record;
use crate::value::foreign::ForeignValue;
use crate::value::walk::WriteState;
use crate::value::with_fields::Attached;
use crate::value::{DynValue, FieldDef, Fields, Scalar, Slot};
use std::ops::Range;

/// What is kept of one field: its value itself, or where that is in the recording.
#[derive(Clone)]
pub(crate) enum Kept<'v> {
    Text(&'v str),
    Scalar(Scalar<'v>),
    Data { value: &'v dyn DynValue, is_left_out: bool },
    Foreign(ForeignValue<'v>),
    Recorded { at: Range<usize>, is_cut: bool },
    Error { at: Range<usize> },
}

/// Each field that has a value, with its index.
pub(crate) type KeptFields<'v> = Vec<(usize, Kept<'v>)>;

pub(crate) struct Snapshot<'a> {
    pub(crate) defs: &'static [FieldDef],
    pub(crate) fields: &'a [(usize, Kept<'a>)],
    pub(crate) recorded: &'a str,
    pub(crate) attached: &'a [Attached],
}

impl<'a> Snapshot<'a> {
    /// Runs the code of `record`'s values. Whatever needs none is borrowed, not copied.
    #[inline]
    pub(crate) fn take<'v: 'a>(
        defs: &'static [FieldDef],
        record: &'v dyn Record,
        state: &'a mut WriteState,
        fields: &'a mut KeptFields<'v>,
        attached: &'a mut Vec<Attached>,
    ) -> Self {
        fields.reserve(defs.len());
        record.write(&mut Keeper { state, fields, attached });
        Self { defs, fields, recorded: state.out().as_str(), attached }
    }

    /// Whether no field took code to read, so that its emitter may as well run again.
    #[inline]
    pub(crate) fn is_all_borrowed(&self) -> bool {
        !self.fields.iter().any(|it| matches!(it.1, Kept::Recorded { .. } | Kept::Error { .. }))
    }

    pub(crate) fn value(&self, at: &Range<usize>, is_cut: bool) -> Recorded<'a> {
        Recorded { text: &self.recorded[at.clone()], is_cut }
    }
}

impl Record for Snapshot<'_> {
    fn write<'v>(&'v self, out: &mut dyn Fields<'v>) {
        let error_key = out.state().error_key;
        for (index, kept) in self.fields {
            let def = &self.defs[*index];
            let def = if def.is_error_under(error_key.as_bytes()) { &def.error() } else { def };
            if def.tag.has_level() && !out.state().wants(def.rank) {
                continue;
            }
            match kept {
                Kept::Text(text) => out.text(def, text),
                Kept::Scalar(scalar) => out.scalar(def, *scalar),
                Kept::Data { value, .. } => out.data(def, *value),
                Kept::Foreign(value) => out.foreign(def, value),
                Kept::Recorded { at, is_cut } if def.is_message => {
                    out.message(def, &self.value(at, *is_cut));
                }
                // `max` was applied as it was recorded.
                Kept::Recorded { at, is_cut } => {
                    out.lazy(&def.max(usize::MAX), &self.value(at, *is_cut));
                }
                Kept::Error { at } => out.error(def, &self.recorded[at.clone()], self.attached),
            }
        }
    }
}

struct Keeper<'a, 'v> {
    state: &'a mut WriteState,
    fields: &'a mut KeptFields<'v>,
    attached: &'a mut Vec<Attached>,
}

impl<'v> Keeper<'_, 'v> {
    #[inline]
    fn keep(&mut self, slot: &Slot<'_>, kept: Kept<'v>) {
        self.fields.push((slot.tag.index.into(), kept));
    }

    /// A value under a key of its own is recorded with that key. So is any for which the list would
    /// have to grow, since that would cost every field a stack frame.
    #[inline]
    fn can_borrow(&self, slot: &Slot<'_>) -> bool {
        slot.declared.is_none() && self.fields.len() != self.fields.capacity()
    }

    #[cold]
    #[inline(never)]
    fn copy(&mut self, slot: &Slot<'_>, value: impl DynValue) {
        self.lazy(slot, &value);
    }
}

impl<'v> Fields<'v> for Keeper<'_, 'v> {
    fn text(&mut self, slot: &Slot<'_>, text: &'v str) {
        match self.can_borrow(slot) {
            true => self.keep(slot, Kept::Text(text)),
            false => self.copy(slot, text),
        }
    }

    #[inline]
    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        match self.can_borrow(slot) {
            true => self.keep(slot, Kept::Scalar(scalar)),
            false => self.copy(slot, scalar),
        }
    }

    /// A list whose next field counts its `others` has to be read now.
    fn data(&mut self, slot: &Slot<'_>, value: &'v dyn DynValue) {
        if slot.declared.is_some() || slot.has_others {
            return self.lazy(slot, value);
        }
        let is_left_out = !self.state.would_write(slot, value);
        self.keep(slot, Kept::Data { value, is_left_out });
    }

    #[inline(never)]
    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        let start = self.state.out().len();
        let is_cut = self.state.record(slot, value);
        let at = start..self.state.out().len();
        self.keep(slot, Kept::Recorded { at, is_cut });
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, attached: &[Attached]) {
        let start = self.state.out().len();
        self.state.out().push_str(text);
        self.attached.extend_from_slice(attached);
        self.keep(slot, Kept::Error { at: start..start + text.len() });
    }

    fn foreign(&mut self, slot: &Slot<'_>, value: &ForeignValue<'v>) {
        self.keep(slot, Kept::Foreign(value.clone()));
    }

    fn state(&mut self) -> &mut WriteState {
        self.state
    }
}

/// A [`Snapshot`] that outlives its record.
pub(crate) struct OwnedSnapshot {
    defs: &'static [FieldDef],
    fields: KeptFields<'static>,
    recorded: String,
    attached: Vec<Attached>,
}

impl OwnedSnapshot {
    pub(crate) fn take(
        defs: &'static [FieldDef],
        record: &dyn Record,
        state: &mut WriteState,
    ) -> Self {
        let (mut borrowed, mut fields, mut attached) = (Vec::new(), Vec::new(), Vec::new());
        Snapshot::take(defs, record, state, &mut borrowed, &mut attached);
        let mut keeper = Keeper { state, fields: &mut fields, attached: &mut attached };
        for (index, kept) in borrowed {
            let def = &defs[index];
            match kept {
                Kept::Text(text) => keeper.lazy(def, &text),
                Kept::Scalar(scalar) => keeper.lazy(def, &scalar),
                Kept::Data { value, .. } => keeper.lazy(def, value),
                Kept::Foreign(value) => keeper.lazy(def, &value),
                Kept::Recorded { at, is_cut } => keeper.keep(def, Kept::Recorded { at, is_cut }),
                Kept::Error { at } => keeper.keep(def, Kept::Error { at }),
            }
        }
        Self { defs, fields, recorded: state.out().as_str().to_owned(), attached }
    }

    pub(crate) fn get(&self) -> Snapshot<'_> {
        let Self { defs, fields, recorded, attached } = self;
        Snapshot { defs, fields, recorded, attached }
    }
}
