//! Panics as error records.
//!
//! A rule, a clock, a writer or another layer may be the very code that panicked, so the hook runs
//! each on a [`TimeoutThread`]. It sees its own logger's line out before any other layer hears of it.

use super::earlier_hook::EarlierHook;
use super::pipeline::Pipeline;
use super::subscriber::Standalone;
use super::timeout_thread::{self, TimeoutThread};
use crate::LogEvent;
use crate::event::dispatch::{self, Audience, Occurrence, Outcome};
use crate::event::emit::FieldsOf;
use crate::sink::{self, FLUSH_TIMEOUT, STALL_TIMEOUT, StreamLock, Urgent};
use crate::value::secrets;
use std::backtrace::Backtrace;
use std::panic::{self, Location, PanicHookInfo};
use std::sync::{Arc, OnceLock};
use std::{env, ptr, thread};
use tracing::{Dispatch, Span, dispatcher};
use tracing_subscriber::Registry;

/// A thread panicked.
#[derive(LogEvent)]
#[log(level = "error", message = "panicked", target = "logevent::panic")]
struct Panicked {
    /// The thread's name.
    thread: Option<String>,
    /// The file, line and column of the panic.
    location: Option<String>,
    /// The panic's message.
    #[log(error, display)]
    payload: String,
    /// The stack, when `RUST_BACKTRACE` asks for it.
    backtrace: Option<String>,
}

/// A panic, with what another thread needs to know of the one that panicked.
struct Report {
    record: Panicked,
    /// The message after the logger's rules, unless they hang or panic.
    rewritten: OnceLock<String>,
    subscriber: Dispatch,
    /// Tells a scoped subscriber from the global one, which every thread finds at one address.
    subscriber_address: usize,
    span: Span,
}

impl Report {
    fn new(info: &PanicHookInfo<'_>) -> Self {
        let wants_backtrace = env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0");
        let payload = info.payload();
        let text = payload.downcast_ref().map(String::as_str);
        let record = Panicked {
            thread: thread::current().name().map(str::to_owned),
            location: info.location().map(ToString::to_string),
            payload: text.or(payload.downcast_ref().copied()).unwrap_or("Box<dyn Any>").to_owned(),
            backtrace: wants_backtrace.then(|| Backtrace::force_capture().to_string()),
        };
        let subscriber = dispatcher::get_default(Dispatch::clone);
        // Any other subscriber would answer with code that may have just panicked.
        let is_known = subscriber.is::<Registry>() || subscriber.is::<Standalone>();
        let span = if is_known { Span::current() } else { Span::none() };
        let rewritten = OnceLock::new();
        Self { record, rewritten, subscriber, subscriber_address: subscriber_address(), span }
    }

    fn place(&self) -> &str {
        self.record.location.as_deref().unwrap_or_default()
    }

    fn occurrence<R>(&self, audience: &Audience, log: impl FnOnce(&Occurrence<'_>) -> R) -> R {
        let (site, fields) = (self.record.__site(), &FieldsOf(&self.record));
        log(&Occurrence::new(site, fields, Location::caller()).only_for(audience))
    }

    fn under_its_subscriber(&self, log: impl FnOnce()) {
        // Setting one without need would cost every other thread its nested events meanwhile.
        let is_scoped = self.subscriber_address != subscriber_address();
        let _default = is_scoped.then(|| dispatcher::set_default(&self.subscriber));
        self.span.in_scope(log);
    }
}

fn subscriber_address() -> usize {
    dispatcher::get_default(|current| ptr::from_ref(current).addr())
}

struct Hook {
    /// That of the installed logger.
    pipeline: Arc<Pipeline>,
    composing: TimeoutThread,
    waiting_for_streams: TimeoutThread,
    writing: TimeoutThread,
    telling_others: TimeoutThread,
}

pub(super) fn install_hook(pipeline: Arc<Pipeline>) {
    let hook = Hook {
        pipeline,
        composing: TimeoutThread::new(STALL_TIMEOUT),
        waiting_for_streams: TimeoutThread::new(STALL_TIMEOUT),
        writing: TimeoutThread::new(FLUSH_TIMEOUT),
        telling_others: TimeoutThread::new(STALL_TIMEOUT),
    };
    let earlier = EarlierHook::take();
    panic::set_hook(Box::new(move |info| {
        if earlier.run_if_substitute(info) || timeout_thread::is_current() {
            // Returning would abort before the first panic is reported, which ends the process too.
            while cfg!(panic = "abort") {
                thread::park();
            }
            return;
        }
        let report = Arc::new(Report::new(info));
        let is_out = hook.log(&report);
        let redacted = hook.redacted_message(&report);
        if earlier.is_standard && !is_out {
            earlier.run(info, redacted.as_deref());
        }
        hook.tell_others(&report);
        // Last, since a crash reporter may end the process.
        if !earlier.is_standard {
            earlier.run(info, redacted.as_deref());
        }
    }));
}

impl Hook {
    /// The message without what the logger hides, if it hides any of it.
    fn redacted_message(&self, report: &Report) -> Option<String> {
        let message = report.rewritten.get().unwrap_or(&report.record.payload);
        let message = match self.pipeline.core.composer.encoder.hides_secrets {
            true => secrets::without_secrets(message),
            false => message.into(),
        };
        (message != report.record.payload).then(|| message.into_owned())
    }

    /// Says whether the panic's message is out, in the log or on standard error.
    fn log(&self, report: &Arc<Report>) -> bool {
        let (pipeline, theirs) = (Arc::clone(&self.pipeline), Arc::clone(report));
        let span = pipeline.spans.current().map(|it| it.key);
        let compose = move || {
            let (composer, mut is_admitted) = (&pipeline.core.composer, false);
            let rewritten =
                composer.rewritten_error(theirs.record.__site(), &theirs.record.payload);
            let has_message = rewritten.is_some_and(|it| theirs.rewritten.set(it).is_ok());
            // Entering runs other layers, so it is done only for ids, which are read from there.
            let _entered = composer.has_trace_ids().then(|| theirs.span.enter());
            let lines = Urgent::gather(|| {
                let span = span.and_then(|key| pipeline.spans.scope(key));
                is_admitted = theirs
                    .occurrence(&Audience::All, |it| pipeline.typed_event(it, span))
                    == Outcome::Written;
            });
            let record = lines.last().filter(|_| is_admitted && has_message).map(<[u8]>::to_vec);
            (lines, record)
        };
        let late = |(lines, _): (Urgent, _)| _ = lines.write(StreamLock::Take);
        let Some((lines, record)) = self.composing.run(report.place(), &|| 0, compose, late) else {
            return false;
        };
        let is_taken = self.write(report.place(), lines);
        record.is_some_and(|line| is_taken || sink::to_standard_error(&line).is_ok())
    }

    /// Says whether an output has the last of `lines` by now.
    fn write(&self, place: &str, lines: Urgent) -> bool {
        let Some(lines) = lines.unless_deferred().filter(|it| it.last().is_some()) else {
            return false;
        };
        // A stream's lock may be this thread's, or that of one which waits for this thread to end.
        let progress = &lines.progress();
        let is_free = |wait| self.waiting_for_streams.run(place, progress, wait, drop).is_some();
        let streams = match lines.wait_for_streams().is_none_or(is_free) {
            true => StreamLock::Take,
            false => StreamLock::Pass,
        };
        self.writing.run(place, progress, move || lines.write(streams), drop).unwrap_or(false)
    }

    fn tell_others(&self, report: &Arc<Report>) {
        let alone = report.subscriber.downcast_ref::<Standalone>();
        if alone.is_some_and(|it| Arc::ptr_eq(it.pipeline(), &self.pipeline)) {
            return;
        }
        let (logger, theirs) = (self.pipeline.core.identity(), Arc::clone(report));
        let tell = move || {
            let emit = || _ = theirs.occurrence(&Audience::AllBut(logger), dispatch::event);
            Urgent::gather(|| theirs.under_its_subscriber(emit))
        };
        let late = |lines: Urgent| _ = lines.write(StreamLock::Take);
        if let Some(lines) = self.telling_others.run(report.place(), &|| 0, tell, late) {
            self.write(report.place(), lines);
        }
    }
}
