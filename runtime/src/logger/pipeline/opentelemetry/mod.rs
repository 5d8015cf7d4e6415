//! Each line also as an OpenTelemetry log record.
//!
//! Each field that gets past the rules goes to the line and to the record, and the walk decides for
//! both. So the record has what the line has, and nothing here filters or hides.

mod active;
mod draft;
mod inherited;
mod tee;
mod values;

pub(super) use active::active_span;
pub(super) use draft::RecordDraft;
pub(super) use tee::Tee;

use super::Pipeline;
use super::compose::Composer;
use super::entry::Entry;
use crate::event::site;
use crate::span::{LoadedContext, OnWrite, Scope};
use crate::value::pool::Pooled;
use crate::value::walk::WriteState;
use crate::value::{Rank, guarded};
use opentelemetry::logs::{AnyValue, LogRecord, Logger, LoggerProvider, Severity};
use opentelemetry::{SpanId, TraceId};
use opentelemetry_sdk::logs::{SdkLogRecord, SdkLogger, SdkLoggerProvider};
use std::sync::Arc;
use std::thread;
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

const FILE: &str = "code.file.path";
const LINE: &str = "code.line.number";
const HELD: &str = "held";

#[derive(Clone)]
pub(crate) struct Exporter(Arc<Sdk>);

struct Sdk {
    provider: SdkLoggerProvider,
    logger: SdkLogger,
}

impl Pipeline {
    /// Starts the record of `entry`, if it is to be exported.
    #[inline]
    pub(super) fn start_record(
        &self,
        entry: Entry<'_>,
        threshold: Rank,
        span: Option<Scope<'_>>,
        context: &LoadedContext,
    ) -> Option<Box<RecordDraft>> {
        let composer = &*self.core.composer;
        let logger = &composer.additions.exporter.as_ref()?.0.logger;
        let krate = entry.metadata().target().as_bytes().split(|&byte| byte == b':').next()?;
        if EXPORTERS_CRATES.iter().any(|it| it.as_bytes() == krate) {
            return None;
        }
        let mut record = RecordDraft::take();
        if record.enter(&composer.encoder, threshold, context.version) {
            self.add_contexts(&mut record, logger, span);
        }
        record.start(logger, entry.callsite());
        Some(record)
    }

    #[inline(never)]
    fn add_contexts(&self, record: &mut RecordDraft, logger: &SdkLogger, span: Option<Scope<'_>>) {
        for (site, fields) in &self.core.composer.bound {
            record.add_context(logger, &site.metadata, fields, true);
        }
        self.spans.each_around(span, &mut |span| {
            let is_typed = span.site.is_some();
            span.metadata.inspect(|it| record.add_context(logger, it, &span.fields, is_typed));
        });
    }

    /// Sends the record of a line that is written. For one that is held, gives what sends it.
    /// `walked` is the state in which the line's fields were written.
    pub(super) fn export(
        &self,
        entry: Entry<'_>,
        mut draft: Box<RecordDraft>,
        walked: &WriteState,
        time: SystemTime,
        is_held: bool,
    ) -> Option<OnWrite> {
        let composer = &*self.core.composer;
        let exporter = composer.additions.exporter.as_ref()?;
        let caller = entry.origin().caller().filter(|_| composer.encoder.has_caller());
        let added = [caller.map(|_| FILE), caller.map(|_| LINE), is_held.then_some(HELD)];
        let record = draft.finish(&exporter.0.logger, added.iter().copied().flatten())?;
        set_header(record, entry, walked, time);
        set_trace_context(record, composer);
        if let Some(caller) = caller {
            record.add_attribute(FILE, caller.file.to_owned());
            record.add_attribute(LINE, caller.line);
        }
        if is_held {
            record.add_attribute(HELD, true);
        }
        let record = draft.take_record()?;
        draft.give_back();
        if !is_held {
            exporter.send(record);
            return None;
        }
        let exporter = exporter.clone();
        Some(Box::new(move || exporter.send(record)))
    }
}

impl Exporter {
    pub(crate) fn new(provider: &SdkLoggerProvider) -> Self {
        Self(Arc::new(Sdk { provider: provider.clone(), logger: provider.logger("logevent") }))
    }

    /// A processor is users' code, which may panic, or log.
    #[inline]
    fn send(&self, record: SdkLogRecord) {
        match active::has_context() {
            true => _ = guarded::run(|| self.0.logger.emit(record)),
            false => self.clone().send_from_another_thread(record),
        }
    }

    /// The SDK cannot take a record without the thread's context.
    #[cold]
    fn send_from_another_thread(self, record: SdkLogRecord) {
        let thread = thread::Builder::new().spawn(move || self.0.logger.emit(record));
        _ = thread.map(thread::JoinHandle::join);
    }

    /// The SDK gives up after five seconds, and logs why.
    pub(crate) fn flush(&self) {
        _ = self.0.provider.force_flush();
    }
}

fn set_header(record: &mut SdkLogRecord, entry: Entry<'_>, walked: &WriteState, time: SystemTime) {
    record.set_timestamp(time);
    record.set_observed_timestamp(time);
    record.set_severity_number(severity(entry.rank()));
    record.set_severity_text(entry.rank().level().as_str());
    record.set_body(match walked.has_message {
        true => AnyValue::from(walked.message.as_str().to_owned()),
        false => AnyValue::from(entry.constant_message()),
    });
    match entry.callsite() {
        Some(callsite) => {
            record.set_target(callsite.target());
            name(callsite.name()).into_iter().for_each(|name| record.set_event_name(name));
        }
        None => record.set_target(entry.metadata().target().to_owned()),
    }
}

/// The SDK would do this as it takes the record, which for a held one is too late.
fn set_trace_context(record: &mut SdkLogRecord, of: &Composer) {
    if let Some((trace, span, flags)) = active_span() {
        record.set_trace_context(trace, span, Some(flags));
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
    let name = site::split_verbosity(of_callsite).map_or(of_callsite, |it| it.0);
    Some(name).filter(|name| !name.starts_with("event "))
}
