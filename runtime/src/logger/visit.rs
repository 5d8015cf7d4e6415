//! Plain `tracing` events and spans, and `log` records, on their way into the encoders.

use crate::encode::{Collector, NameParts, Piece};
use crate::format::Caller;
use crate::model::guarded;
use crate::model::rank::Rank;
use crate::model::site::{self, FieldDef, Site};
use crate::model::value::Value;
use crate::model::value::shape::Kind;
use tracing::field::{Field, FieldSet, Visit};
use tracing::span::Record;
use tracing::{Event, Metadata};

/// An event that is not one of ours.
pub(super) struct Plain<'a> {
    pub(super) event: &'a Event<'a>,
    pub(super) target: &'a str,
    pub(super) rank: Rank,
    pub(super) caller: Option<Caller<'a>>,
    /// Whether it came from the `log` crate, whose other fields only carry its metadata.
    pub(super) is_log_record: bool,
}

impl Plain<'_> {
    #[inline]
    pub(super) fn with<R>(event: &Event<'_>, read: impl FnOnce(&Plain<'_>) -> R) -> R {
        let normalized = log_metadata(event);
        let metadata = normalized.as_ref().unwrap_or(event.metadata());
        read(&Plain {
            event,
            target: metadata.target(),
            rank: site::rank_of(metadata),
            caller: metadata.file().zip(metadata.line()).map(|(file, line)| Caller { file, line }),
            is_log_record: normalized.is_some(),
        })
    }
}

/// Every `log` record shares a callsite with the target `log`, and has its own in its fields.
fn may_be_log_record(metadata: &Metadata<'_>) -> bool {
    metadata.target() == "log"
}

#[cfg(feature = "log")]
fn log_metadata<'a>(event: &'a Event<'a>) -> Option<Metadata<'a>> {
    use tracing_log::NormalizeEvent;
    if may_be_log_record(event.metadata()) { event.normalized_metadata() } else { None }
}

#[cfg(not(feature = "log"))]
fn log_metadata<'a>(_: &'a Event<'a>) -> Option<Metadata<'a>> {
    None
}

pub(super) fn event(event: &Plain<'_>, collector: &mut Collector<'_>, message: &mut Piece) {
    let mut visitor = Visitor {
        collector,
        names: event.event.metadata().fields(),
        message: Some(message),
        skips_fields: event.is_log_record,
    };
    event.event.record(&mut visitor);
    if let Some(unwritten) = visitor.message {
        visitor.collector.message(unwritten, Value::Absent);
    }
}

pub(super) fn span(
    collector: &mut Collector<'_>,
    names: &FieldSet,
    record: impl FnOnce(&mut dyn Visit),
) {
    record(&mut Visitor { collector, names, message: None, skips_fields: false });
}

/// Collects what `Span::record` gave a typed context. The options of each field still hold.
pub(super) fn context(
    collector: &mut Collector<'_>,
    site: &Site,
    name: &mut NameParts,
    values: &Record<'_>,
) {
    values.record(&mut ContextVisitor { collector, defs: site.fields, name });
}

/// Calls `each` with the index of every field that has a value, and reads none of them.
pub(super) fn indexes(values: &Record<'_>, mut each: impl FnMut(usize)) {
    values.record(&mut |field: &Field, _: &dyn std::fmt::Debug| each(field.index()));
}

struct ContextVisitor<'a, 'c> {
    collector: &'a mut Collector<'c>,
    defs: &'a [FieldDef],
    name: &'a mut NameParts,
}

impl ContextVisitor<'_, '_> {
    fn add(&mut self, field: &Field, value: Value<'_>) {
        if let Some(def) = self.defs.get(field.index()) {
            let is_shown =
                guarded::run(def.shape).is_ok_and(|it| !matches!(it.kind, Kind::Redacted));
            let value = if is_shown { value } else { Value::REDACTED };
            self.collector.declared(def, field.index(), value, self.name);
        }
    }

    fn add_str(&mut self, field: &Field, text: &str) {
        self.add(field, Value::Str(text));
    }
}

crate::encode::visit_as_values!(impl[] ContextVisitor<'_, '_>);

struct Visitor<'a, 'c> {
    collector: &'a mut Collector<'c>,
    names: &'a FieldSet,
    /// Where the message goes, until one has come.
    message: Option<&'a mut Piece>,
    skips_fields: bool,
}

impl Visitor<'_, '_> {
    fn add(&mut self, field: &Field, value: Value<'_>) {
        let (name, index) = (field.name(), field.index());
        if let Some(message) = self.message.take_if(|_| name == "message") {
            return self.collector.message(message, value);
        }
        if !self.skips_fields {
            self.collector.plain(name, index, self.is_error(name), value);
        }
    }

    fn add_str(&mut self, field: &Field, text: &str) {
        self.add(field, Value::Str(text));
    }

    /// By custom the field `error` is the event's error, and so goes under the format's key.
    #[inline(always)]
    fn is_error(&self, name: &str) -> bool {
        name == "error"
            || (name == self.collector.encoder.error_key() && self.names.field("error").is_none())
    }
}

crate::encode::visit_as_values!(impl[] Visitor<'_, '_>);
