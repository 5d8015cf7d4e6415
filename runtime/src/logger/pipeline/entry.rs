//! An event of any kind, as the pipeline takes it: typed, inline, plain or from the `log` crate.

use super::opentelemetry::RecordDraft;
use super::plain;
use crate::event::dispatch::Occurrence;
use crate::event::site;
use crate::format::{Caller, Draft, Encoder, Origin};
use crate::value::fields::AnyFields;
use crate::value::{Rank, Slot};
use tracing::{Event, Metadata};

/// It fits two registers, so the compiler never loses sight of its kind.
#[derive(Clone, Copy)]
pub(super) enum Entry<'a> {
    Typed(&'a Occurrence<'a>),
    Plain(&'a Plain<'a>),
    /// Its fields are its message and its metadata, and its pairs travel beside it.
    LogRecord(&'a Plain<'a>),
}

pub(super) struct Plain<'a> {
    event: &'a Event<'a>,
    rank: Rank,
    metadata: &'a Metadata<'a>,
}

impl<'a> Entry<'a> {
    pub(super) fn with_plain<R>(event: &Event<'_>, read: impl FnOnce(Entry<'_>) -> R) -> R {
        let of_record = log_metadata(event);
        let metadata = of_record.as_ref().unwrap_or(event.metadata());
        let plain = &Plain { event, rank: site::rank_of(metadata), metadata };
        read(if of_record.is_some() { Entry::LogRecord(plain) } else { Entry::Plain(plain) })
    }

    #[inline(always)]
    pub(super) fn rank(self) -> Rank {
        match self {
            Self::Typed(event) => event.site.rank,
            Self::Plain(plain) | Self::LogRecord(plain) => plain.rank,
        }
    }

    #[inline(always)]
    pub(super) fn metadata(self) -> &'a Metadata<'a> {
        match self {
            Self::Typed(event) => &event.site.metadata,
            Self::Plain(plain) | Self::LogRecord(plain) => plain.metadata,
        }
    }

    #[inline(always)]
    pub(super) fn origin(self) -> Origin<'a> {
        if let Self::Typed(event) = self {
            return Origin::Typed(event);
        }
        let place = self.metadata().file().zip(self.metadata().line());
        Origin::Other { caller: place.map(|(file, line)| Caller { file, line }), message: "" }
    }

    /// Whether its message and its keys tell where it is from, so that its line needs no target.
    #[inline]
    pub(super) fn has_type(self) -> bool {
        matches!(self, Self::Typed(event) if !event.site.is_inline)
    }

    #[cfg(feature = "opentelemetry_0_33")]
    pub(super) fn constant_message(self) -> &'static str {
        if let Self::Typed(event) = self { event.site.message } else { "" }
    }

    /// A `log` record has none of its own.
    #[cfg(feature = "opentelemetry_0_33")]
    pub(super) fn callsite(self) -> Option<&'static Metadata<'static>> {
        match self {
            Self::Typed(event) => Some(&event.site.metadata),
            Self::Plain(plain) => Some(plain.event.metadata()),
            Self::LogRecord(_) => None,
        }
    }

    /// A constant message is among them only if a rule or the walk might change it.
    #[inline(always)]
    pub(super) fn write_fields(self, encoder: &Encoder, has_rules: bool, out: &mut AnyFields<'_>) {
        match self {
            Self::Typed(Occurrence { site, fields, .. }) => {
                if (has_rules || site.may_quote_secret) && !site.message.is_empty() {
                    out.message(&Slot::MESSAGE, &site.message);
                }
                fields.write(out);
            }
            Self::Plain(Plain { event, .. }) => {
                plain::event(event, self.metadata().target(), encoder, out)
            }
            Self::LogRecord(Plain { event, .. }) => {
                plain::log_record(event, self.metadata().target(), encoder, out)
            }
        }
    }

    /// One of an event's keys always means the event's field. So if that wrote nothing, the line
    /// and the record do without the context's field of the same key.
    #[inline(always)]
    pub(super) fn hide_absent_keys(
        self,
        encoder: &Encoder,
        draft: &mut Draft,
        record: Option<&mut RecordDraft>,
    ) {
        let (pairs, inherited) = (&draft.state.pairs, draft.inherited());
        let declared = match self {
            Self::Typed(event) => event.site.fields.len(),
            Self::Plain(plain) => {
                plain.metadata.fields().len() - usize::from(draft.state.has_message)
            }
            Self::LogRecord(_) => return,
        };
        // Only a key that makes `may_repeat` true can stand in for a field's in this count.
        if inherited > 0 && (pairs.may_repeat || pairs.len() - inherited != declared) {
            self.hide_each_absent_key(encoder, draft, record);
        }
    }

    #[inline(never)]
    fn hide_each_absent_key(
        self,
        encoder: &Encoder,
        draft: &mut Draft,
        mut record: Option<&mut RecordDraft>,
    ) {
        let mut hide_if_absent = |slot: &Slot<'_>| {
            let own = &draft.state.pairs.notes[draft.inherited()..];
            if !slot.is_message && own.iter().all(|note| note.tag.index != slot.tag.index) {
                encoder.hide_inherited(draft, slot);
                record.iter_mut().for_each(|record| record.hide_inherited(slot));
            }
        };
        match self {
            Self::Typed(event) => event.site.fields.iter().for_each(hide_if_absent),
            Self::Plain(Plain { event, .. }) => {
                let names = event.metadata().fields();
                for field in names.iter().filter(|it| it.name() != "message") {
                    plain::with_slot(&field, names, encoder.error_key(), &mut hide_if_absent);
                }
            }
            Self::LogRecord(_) => {}
        }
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
