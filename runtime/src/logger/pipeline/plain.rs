//! Plain `tracing` events and spans, and `log` records, as fields.

use crate::format::Encoder;
use crate::value::fields::{AnyFields, REDACTED};
use crate::value::foreign::{Visited, Visitor};
use crate::value::pairs::KeySet;
use crate::value::secrets::kube::Module;
use crate::value::{FieldDef, Kind, Slot, guarded};
use std::mem;
use tracing::Event;
use tracing::field::{Field, FieldSet, Visit};

pub(super) fn event(event: &Event<'_>, target: &str, encoder: &Encoder, out: &mut AnyFields<'_>) {
    let (names, mut has_message, mut keys) = (event.metadata().fields(), false, KeySet::EMPTY);
    let kube = Module::of(target).filter(|_| encoder.hides_secrets);
    event.record(&mut Visitor(|field: &Field, value: Visited<'_>| {
        if field.name() == "message" && !mem::replace(&mut has_message, true) {
            return write(kube, &Slot::MESSAGE, value, out);
        }
        with_slot(field, names, encoder.error_key(), |slot| {
            // tracing lets an event name a field twice.
            if keys.insert(slot.tag.hash) {
                out.state().pairs.may_repeat = true;
            }
            write(kube, slot, value, out);
        });
    }));
}

pub(super) fn log_record(
    event: &Event<'_>,
    target: &str,
    encoder: &Encoder,
    out: &mut AnyFields<'_>,
) {
    let kube = Module::of(target).filter(|_| encoder.hides_secrets);
    event.record(&mut Visitor(|field: &Field, value: Visited<'_>| {
        if field.name() == "message" {
            write(kube, &Slot::MESSAGE, value, out);
        }
    }));
    #[cfg(feature = "log")]
    super::log_pairs::write(encoder.error_key(), out);
}

#[inline]
fn write(kube: Option<Module>, slot: &Slot<'_>, value: Visited<'_>, out: &mut AnyFields<'_>) {
    match kube.and_then(|module| module.cleaned(slot.key, value)) {
        Some(text) => Visited::Text(&text).write(slot, out),
        None => value.write(slot, out),
    }
}

/// By custom the field `error` is the event's error, and so goes under the format's key.
#[inline(always)]
pub(super) fn with_slot(
    field: &Field,
    names: &FieldSet,
    error_key: &str,
    read: impl FnOnce(&FieldDef),
) {
    let name = field.name();
    let mut slot = Slot::named(name).at(field.index()).formatted();
    match name == "error" || (name == error_key && names.field("error").is_none()) {
        true => slot = slot.error(),
        false => slot.spell_key(),
    }
    read(&slot);
}

/// Which fields tracing's values for a span are.
#[derive(Clone, Copy)]
pub(super) enum Naming<'a> {
    Plain {
        names: &'a FieldSet,
        error_key: &'a str,
    },
    /// Those of a typed context, whose options still hold.
    Declared(&'static [FieldDef]),
}

/// Takes the fields of a span.
pub(super) fn span(naming: Naming<'_>, out: &mut AnyFields<'_>) -> impl Visit {
    Visitor(move |field: &Field, value: Visited<'_>| match naming {
        Naming::Plain { names, error_key } => {
            with_slot(field, names, error_key, |slot| value.write(slot, out))
        }
        Naming::Declared(defs) => match defs.get(field.index()) {
            Some(def) if is_redacted(def) => out.text(def, REDACTED),
            Some(def) => value.write(&def.formatted(), out),
            None => {}
        },
    })
}

fn is_redacted(def: &FieldDef) -> bool {
    guarded::run(def.shape).map_or(true, |shape| matches!(shape.kind, Kind::Redacted))
}
