//! The fields that are parts of a Kubernetes Event. Each is read as the event's line would read it.

use crate::event::announce::Announcement;
use crate::event::loggers;
use crate::text::escape;
use crate::value::fields::AnyFields;
use crate::value::walk::{Unquoted, Walk, WriteState};
use crate::value::with_fields::Attached;
use crate::value::{DynValue, Fields, Rank, Scalar, Slot, pool};

impl Announcement<'_> {
    /// The `reason` field. If that is empty, the constant reason, or else the type's name.
    pub fn reason(&self, limit: usize) -> String {
        self.field(self.def.reason_key, limit).unwrap_or_else(|| {
            let name = self.site.path.rsplit("::").next().unwrap_or_default();
            escape::shortened(self.def.reason.unwrap_or(name).to_owned(), limit)
        })
    }

    /// The `note` field, unless it is empty.
    pub fn note_field(&self, limit: usize) -> Option<String> {
        self.field(self.def.note_key, limit)
    }

    /// The `related` field, which is JSON if it is an object.
    pub fn related(&self, limit: usize) -> Option<String> {
        self.field(self.def.related_key, limit)
    }

    /// The text of one field in `limit` bytes at most, unless a line at info would leave it out.
    fn field(&self, key: Option<&str>, limit: usize) -> Option<String> {
        let key = key?;
        let text = pool::with(|state: &mut WriteState| {
            state.start(limit, Rank::INFO);
            loggers::with_rules(self.site, &mut Walk { state, syntax: &Unquoted }, &mut |out| {
                self.fields.write(&mut OneField { key, out });
            });
            state.out().as_str().to_owned()
        });
        (!text.is_empty()).then(|| escape::shortened(text, limit))
    }
}

/// Passes on the field that is declared with `key`, and reads no other.
struct OneField<'a, 'o> {
    key: &'a str,
    out: &'a mut AnyFields<'o>,
}

impl<'v> Fields<'v> for OneField<'_, '_> {
    fn text(&mut self, slot: &Slot<'_>, text: &'v str) {
        self.lazy(slot, &text);
    }

    fn scalar(&mut self, slot: &Slot<'_>, scalar: Scalar<'v>) {
        self.lazy(slot, &scalar);
    }

    fn lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) {
        if slot.declared.unwrap_or(slot).key == self.key {
            self.out.lazy(slot, value);
        }
    }

    fn error(&mut self, slot: &Slot<'_>, text: &str, _: &[Attached]) {
        if slot.key == self.key {
            self.out.error(slot, text, &[]);
        }
    }

    fn state(&mut self) -> &mut WriteState {
        self.out.state()
    }
}
