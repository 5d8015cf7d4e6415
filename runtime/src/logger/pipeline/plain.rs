//! Plain `tracing` events and spans, and `log` records, as fields.

use super::compose::PlainMessage;
use super::known_keys::KnownKeys;
use crate::event::inline::Debugged;
use crate::event::site;
use crate::format::Caller;
use crate::value::capture::Captured;
use crate::value::error_chain::{Failure, write_error};
use crate::value::fields::{AnyFields, REDACTED};
use crate::value::{DynValue, FieldDef, Kind, Rank, Scalar, Slot, guarded};
use std::error::Error;
use std::fmt::Debug;
use tracing::field::{Field, FieldSet, Visit};
use tracing::{Event, Metadata};

/// An event that is not one of ours.
pub(super) struct Plain<'a> {
    event: &'a Event<'a>,
    pub(super) metadata: &'a Metadata<'a>,
    pub(super) target: &'a str,
    pub(super) rank: Rank,
    pub(super) caller: Option<Caller<'a>>,
    /// Whether it came from the `log` crate, whose other fields only carry its metadata.
    is_log_record: bool,
}

impl Plain<'_> {
    #[inline]
    pub(super) fn with<R>(event: &Event<'_>, read: impl FnOnce(&Plain<'_>) -> R) -> R {
        let normalized = log_metadata(event);
        let metadata = normalized.as_ref().unwrap_or(event.metadata());
        read(&Plain {
            event,
            metadata,
            target: metadata.target(),
            rank: site::rank_of(metadata),
            caller: metadata.file().zip(metadata.line()).map(|(file, line)| Caller { file, line }),
            is_log_record: normalized.is_some(),
        })
    }
}

/// Every `log` record shares a callsite with the target `log`, and has its own in its fields.
#[cfg(feature = "log")]
fn log_metadata<'a>(event: &'a Event<'a>) -> Option<Metadata<'a>> {
    use tracing_log::NormalizeEvent;
    if event.metadata().target() == "log" { event.normalized_metadata() } else { None }
}

#[cfg(not(feature = "log"))]
fn log_metadata<'a>(_: &'a Event<'a>) -> Option<Metadata<'a>> {
    None
}

pub(super) fn event(
    event: &Plain<'_>,
    error_key: &str,
    message: PlainMessage<'_>,
    keys: &mut KnownKeys,
    out: &mut AnyFields<'_>,
) {
    let naming = match event.is_log_record {
        true => Naming::None,
        false => Naming::Plain { names: event.event.metadata().fields(), error_key },
    };
    let mut visitor = Visitor { naming, message: Some(message), keys: Some(keys), out };
    event.event.record(&mut visitor);
    if let Some(unwritten) = visitor.message {
        unwritten.none();
    }
    #[cfg(feature = "log")]
    if event.is_log_record {
        super::log_pairs::write(error_key, out);
    }
}

/// Takes the fields of a span.
pub(super) fn span<'a, 'o>(naming: Naming<'a>, out: &'a mut AnyFields<'o>) -> Visitor<'a, 'o> {
    Visitor { naming, message: None, keys: None, out }
}

/// Where tracing's values go.
#[derive(Clone, Copy)]
pub(super) enum Naming<'a> {
    /// Nowhere, but for the message.
    None,
    Plain {
        names: &'a FieldSet,
        error_key: &'a str,
    },
    /// Into the fields of a typed context, whose options still hold.
    Declared(&'static [FieldDef]),
}

pub(super) struct Visitor<'a, 'o> {
    naming: Naming<'a>,
    /// Where the message goes, until one has come.
    message: Option<PlainMessage<'a>>,
    /// For an event. A span's fields are written once, and need their index.
    keys: Option<&'a mut KnownKeys>,
    out: &'a mut AnyFields<'o>,
}

impl Visitor<'_, '_> {
    /// `value` is for a message, and `write` for any other field.
    #[inline(always)]
    fn add(
        &mut self,
        field: &Field,
        value: &dyn DynValue,
        write: impl FnOnce(&Slot<'_>, &mut AnyFields<'_>),
    ) {
        let name = field.name();
        if let Some(message) = self.message.take_if(|_| name == "message") {
            return message.write(value, self.out.state());
        }
        match self.naming {
            Naming::None => {}
            // By custom the field `error` is the event's error, and so goes under the format's key.
            Naming::Plain { names, error_key } => {
                let slot = || Slot::named(name).at(field.index()).formatted();
                let is_error =
                    name == "error" || (name == error_key && names.field("error").is_none());
                match &mut self.keys {
                    _ if is_error => write(&slot().error(), self.out),
                    Some(keys) => write(keys.field(name), self.out),
                    None => write(&slot(), self.out),
                }
            }
            Naming::Declared(defs) => match defs.get(field.index()) {
                Some(def) if is_redacted(def) => self.out.text(def, REDACTED),
                Some(def) => write(&def.formatted(), self.out),
                None => {}
            },
        }
    }

    fn add_scalar(&mut self, field: &Field, scalar: Scalar<'_>) {
        self.add(field, &scalar, |slot, out| out.scalar(slot, scalar));
    }
}

fn is_redacted(def: &FieldDef) -> bool {
    guarded::run(def.shape).map_or(true, |shape| matches!(shape.kind, Kind::Redacted))
}

impl Visit for Visitor<'_, '_> {
    fn record_str(&mut self, field: &Field, text: &str) {
        self.add(field, &text, |slot, out| out.text(slot, text));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        if let Some(message) = self.message.take_if(|_| field.name() == "message") {
            return message.debug(value, self.out.state());
        }
        self.add(field, &Captured::Debug(value), |slot, out| match slot.is_error {
            true => write_error(Some(Failure::Text(&format_args!("{value:?}"))), slot, out),
            false => out.lazy(slot, &Debugged(value)),
        });
    }

    fn record_error(&mut self, field: &Field, error: &(dyn Error + 'static)) {
        let failure = Failure::Chain(error);
        self.add(field, &failure, |slot, out| write_error(Some(failure), slot, out));
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.add_scalar(field, Scalar::Bool(value));
    }

    fn record_i64(&mut self, field: &Field, n: i64) {
        self.add_scalar(field, Scalar::I64(n));
    }

    fn record_u64(&mut self, field: &Field, n: u64) {
        self.add(field, &n, |slot, out| out.unsigned(slot, n));
    }

    fn record_i128(&mut self, field: &Field, n: i128) {
        self.add_scalar(field, Scalar::I128(n));
    }

    fn record_u128(&mut self, field: &Field, n: u128) {
        self.add_scalar(field, Scalar::U128(n));
    }

    fn record_f64(&mut self, field: &Field, x: f64) {
        self.add_scalar(field, Scalar::Float(x));
    }
}
