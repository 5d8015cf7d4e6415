//! Each line also as an OpenTelemetry log record.
//!
//! The walk of a line's fields is copied into a recording, behind the rules. So the record has what
//! the line has, and nothing here filters or hides.

mod attributes;
mod tee;

pub(super) use tee::Tee;

use super::Pipeline;
use super::compose::Composer;
use super::decision::FilterDecision;
use super::entry::Entry;
use crate::span::{OnWrite, Scope};
use crate::value::Rank;
use crate::value::pool::Pooled;
use crate::value::walk::WriteState;
use attributes::Attributes;
use opentelemetry::logs::{AnyValue, LogRecord, Logger, LoggerProvider, Severity};
use opentelemetry::trace::TraceContextExt;
use opentelemetry::{Context, SpanId, TraceId};
use opentelemetry_sdk::logs::{SdkLogRecord, SdkLogger, SdkLoggerProvider};
use std::sync::Arc;
use std::time::SystemTime;

/// The crates that an exporter runs on. They log on threads of their own, where the SDK cannot tell
/// that a line comes of an export, so each export would bring the next.
const EXPORTERS_CRATES: [&str; 11] = [
    "h2",
    "hyper",
    "hyper_util",
    "opentelemetry",
    "opentelemetry-http",
    "opentelemetry-otlp",
    "opentelemetry_sdk",
    "reqwest",
    "rustls",
    "tonic",
    "tower",
];

#[derive(Clone)]
pub(crate) struct Exporter(Arc<(SdkLoggerProvider, SdkLogger)>);

impl Pipeline {
    /// Where to record the fields of `entry`, if it is to be exported.
    #[inline]
    pub(super) fn copy_for(&self, entry: &Entry<'_>) -> Option<Box<WriteState>> {
        self.core.composer.additions.exporter.as_ref()?;
        let krate = entry.metadata.target().split("::").next().unwrap_or_default();
        (!EXPORTERS_CRATES.contains(&krate)).then(WriteState::take)
    }

    /// Sends the record of a line that is written. For one that is held, gives what sends it.
    pub(super) fn export(
        &self,
        entry: &Entry<'_>,
        fields: Box<WriteState>,
        time: SystemTime,
        decision: FilterDecision,
        span: Option<Scope<'_>>,
    ) -> Option<OnWrite> {
        let composer = &*self.core.composer;
        let exporter = composer.additions.exporter.as_ref()?;
        let mut record = exporter.header(entry, &fields, time);
        set_trace_context(&mut record, composer);

        let mut attributes = Attributes::new(&composer.encoder, decision.threshold);
        for (site, fields) in &composer.bound {
            attributes.add_context(&site.metadata, fields, true);
        }
        self.spans.each_around(span, &mut |span| {
            span.metadata
                .inspect(|it| attributes.add_context(it, &span.fields, span.site.is_some()));
        });
        attributes.add_event(entry.callsite(), fields.pairs.bytes.as_str());
        fields.give_back();
        record.add_attributes(attributes.into_pairs());
        if let Some(caller) = entry.origin().caller().filter(|_| composer.encoder.has_caller()) {
            record.add_attribute("code.file.path", caller.file.to_owned());
            record.add_attribute("code.line.number", caller.line);
        }

        if !decision.is_held {
            exporter.send(record);
            return None;
        }
        record.add_attribute("held", true);
        let exporter = exporter.clone();
        Some(Box::new(move || exporter.send(record)))
    }
}

impl Exporter {
    pub(crate) fn new(provider: &SdkLoggerProvider) -> Self {
        Self(Arc::new((provider.clone(), provider.logger("logevent"))))
    }

    fn header(&self, entry: &Entry<'_>, fields: &WriteState, time: SystemTime) -> SdkLogRecord {
        let mut record = self.0.1.create_log_record();
        record.set_timestamp(time);
        record.set_observed_timestamp(time);
        record.set_severity_number(severity(entry.rank));
        record.set_severity_text(entry.rank.level().as_str());
        record.set_body(match fields.has_message {
            true => AnyValue::from(fields.message.as_str().to_owned()),
            false => AnyValue::from(entry.constant_message()),
        });
        match entry.callsite() {
            Some(callsite) => {
                record.set_target(callsite.target());
                name(callsite.name()).into_iter().for_each(|name| record.set_event_name(name));
            }
            None => record.set_target(entry.metadata.target().to_owned()),
        }
        record
    }

    /// A processor is users' code, which may panic, or log.
    fn send(&self, record: SdkLogRecord) {
        _ = crate::value::guarded::run(|| self.0.1.emit(record));
    }

    /// The SDK gives up after five seconds, and logs why.
    pub(crate) fn flush(&self) {
        _ = self.0.0.force_flush();
    }
}

/// The SDK would do this as it takes the record, which for a held one is too late.
fn set_trace_context(record: &mut SdkLogRecord, of: &Composer) {
    let active = Context::map_current(|context| context.span().span_context().clone());
    if active.is_valid() {
        record.set_trace_context(active.trace_id(), active.span_id(), Some(active.trace_flags()));
    } else if let Some((trace @ 1.., span)) = of.trace_ids().map(|it| (it.trace, it.span)) {
        record.set_trace_context(TraceId::from(trace), SpanId::from(span), None);
    }
}

/// Kubernetes' verbosities 1 to 4 are the four severities of debug, the most severe first.
fn severity(rank: Rank) -> Severity {
    match rank.verbosity() {
        _ if rank == Rank::ERROR => Severity::Error,
        _ if rank == Rank::WARN => Severity::Warn,
        0 => Severity::Info,
        1 => Severity::Debug4,
        2 => Severity::Debug3,
        3 => Severity::Debug2,
        4 => Severity::Debug,
        _ => Severity::Trace,
    }
}

/// A call that was given no name has its file and line for one, which name no kind of event.
fn name(of_callsite: &'static str) -> Option<&'static str> {
    of_callsite.split(" v=").next().filter(|name| !name.starts_with("event "))
}
