//! Setting a logger up.

use super::pipeline::{Additions, Composer, Core, Hold};
use super::{Logger, dropped};
use crate::error::{Cause, Error};
use crate::event::Site;
use crate::event::context::FieldsOf;
use crate::filter::{Directives, Filter};
use crate::format::Surroundings;
use crate::sink::{self, Destination, Sink};
use crate::value::Rank;
use crate::value::recording::{self, OwnedSnapshot};
use crate::value::walk::{DEFAULT_LIMIT, LARGEST_READ, WriteState};
use crate::{Format, LogContext, LoggedField, Overflow, Rewrite, TimeLayout, TraceIds};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{env, fmt};

/// The least that holds any header and the `truncated` mark.
const SMALLEST_LINE: usize = 256;

/// The settings of a [`Logger`], from [`Logger::builder`].
///
/// A later setting replaces an earlier one. A bad one is reported by [`Builder::build`] or
/// [`Builder::init`]. `Builder::default()` picks its format by its output: `pretty` on a terminal
/// and `json` elsewhere.
///
/// ```
/// use logevent::{Format, LogContext, Logger, Overflow};
///
/// #[derive(LogContext)]
/// struct Build {
///     commit: &'static str,
/// }
///
/// let _guard = Logger::builder(Format::karpenter())
///     .name("controller")
///     .filter("info,my_controller::disruption=debug")
///     .with(&Build { commit: "434f54c" })
///     .max_line_bytes(16384)
///     .buffered(Overflow::Drop)
///     .from_env()
///     .init()?;
/// # Ok::<(), logevent::Error>(())
/// ```
#[must_use = "a builder does nothing until `init` or `build`"]
pub struct Builder {
    pub(super) format: Option<Format>,
    pub(super) filter: Directives,
    pub(super) panic_hook: bool,
    pub(crate) additions: Additions,
    pub(crate) pid: u32,
    hold: Option<Directives>,
    hold_bytes: usize,
    /// For whichever JSON format is chosen in the end.
    json_time: Option<TimeLayout>,
    name: String,
    caller: Option<bool>,
    bound: Vec<(&'static Site, OwnedSnapshot)>,
    outputs: Outputs,
    /// Lines up to this rank go to standard error as well as to `outputs`.
    copied_to_stderr: Rank,
    max_line_bytes: usize,
    overflow: Option<Overflow>,
    buffer_bytes: usize,
    /// The first bad setting.
    error: Option<Error>,
}

enum Outputs {
    /// With the variable or flag that named them, if one did.
    Paths(Vec<PathBuf>, Option<&'static str>),
    Writer(Destination),
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            format: None,
            filter: Directives::default(),
            panic_hook: true,
            additions: Additions::default(),
            pid: std::process::id(),
            hold: None,
            hold_bytes: 64 << 10,
            json_time: None,
            name: String::new(),
            caller: None,
            bound: Vec::new(),
            outputs: Outputs::Paths(Vec::new(), None),
            copied_to_stderr: Rank::OFF,
            max_line_bytes: DEFAULT_LIMIT,
            overflow: None,
            buffer_bytes: 1 << 20,
            error: None,
        }
    }
}

/// What a logger would put on every line, as far as the builder was told.
pub(crate) struct Outline<'a> {
    /// As for an output that is no terminal.
    pub(crate) format: Format,
    pub(crate) name: &'a str,
    pub(crate) caller: Option<bool>,
    pub(crate) shows_targets: bool,
    pub(crate) has_span_names: bool,
    pub(crate) has_trace_ids: bool,
    pub(crate) contexts: Vec<&'static Site>,
}

impl Builder {
    pub(crate) fn outline(&self) -> Outline<'_> {
        Outline {
            format: with_time(self.format.clone().unwrap_or_else(Format::json), self.json_time),
            name: &self.name,
            caller: self.caller,
            shows_targets: self.additions.shows_targets,
            has_span_names: self.additions.has_span_names,
            has_trace_ids: self.additions.trace_ids.is_some(),
            contexts: self.bound.iter().map(|(site, _)| *site).collect(),
        }
    }

    /// Sets the format.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    pub(super) fn json_time(self, layout: TimeLayout) -> Self {
        Self { json_time: Some(layout), ..self }
    }

    /// Sets the logger's name. Contexts and the targets of plain events append to it, after a dot.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Sets which events are written. The default is `info`.
    ///
    /// A filter is a level (`debug`), a verbosity (`2` or `v=2`), or `target=level`, mixed with
    /// commas. A target matches whole `::` segments, and the longest match wins. One that ends in
    /// `*`, as in `kube*=debug`, matches any that starts so. Other targets get the bare level, or
    /// info if there is none.
    ///
    /// `[{namespace=shop,name=web}]=debug` raises the level inside the spans that have those
    /// fields, and `[pods]=debug` inside those of that name. `[{retry}]=debug`, with keys alone,
    /// also sets the level of the events that have those keys themselves.
    ///
    /// A plain event with `parent:` is raised only if the thread's current span matches too,
    /// because tracing asks about an event before its parent is known.
    pub fn filter(self, filter: impl AsRef<str>) -> Self {
        self.try_set(filter.as_ref().parse(), Self::directives)
    }

    pub(super) fn directives(self, filter: Directives) -> Self {
        Self { filter, ..self }
    }

    /// Keeps the lines that only `filter` admits, and writes them if an error follows.
    ///
    /// They are kept in the innermost context marked `#[log(hold)]`, and dropped when it closes.
    /// The default is `off`. A target that the logger's own filter turns down is held only if
    /// `filter` names it.
    ///
    /// ```
    /// use logevent::{Format, LogContext, Logger, testing};
    ///
    /// #[derive(LogContext)]
    /// #[log(hold)]
    /// struct Job<'a> {
    ///     name: &'a str,
    /// }
    ///
    /// let lines = testing::capture(Logger::builder(Format::logfmt()).hold("debug"), || {
    ///     Job { name: "quiet" }.span().in_scope(|| tracing::debug!("fetching"));
    ///     Job { name: "unlucky" }.span().in_scope(|| {
    ///         tracing::debug!("fetching");
    ///         tracing::error!("failed");
    ///     });
    /// });
    /// assert!(lines.contains("msg=fetching name=unlucky held=true") && !lines.contains("quiet"));
    /// ```
    pub fn hold(self, filter: impl AsRef<str>) -> Self {
        self.try_set(filter.as_ref().parse(), Self::hold_directives)
    }

    pub(super) fn hold_directives(self, filter: Directives) -> Self {
        Self { hold: Some(filter).filter(|filter| !filter.is_off()), ..self }
    }

    /// Sets how much each context may [hold](Builder::hold). The default is 64 KiB, and the least
    /// is 256 bytes. The oldest lines make room, and a warning before the rest says how many did.
    /// The same happens once all contexts together hold 16 MiB, or four times this size.
    pub fn hold_bytes(self, hold_bytes: usize) -> Self {
        Self { hold_bytes, ..self }
    }

    /// Sets whether a line has the names of the plain spans around it, as `span` = `pods:apply`.
    /// The default is off.
    pub fn span_names(mut self, span_names: bool) -> Self {
        self.additions.has_span_names = span_names;
        self
    }

    /// Asks `source` for the `trace_id` and `span_id` of each line, on the thread that logs it.
    ///
    /// With the feature `opentelemetry_0_33`, pass `TraceIds::opentelemetry_0_33`.
    ///
    /// ```
    /// use logevent::{Format, Logger, TraceIds, testing};
    ///
    /// let builder = Logger::builder(Format::logfmt()).trace_ids(|| Some(TraceIds::new(0xa, 0xb)));
    /// let line = testing::capture(builder, || tracing::info!("charged"));
    /// assert!(line.ends_with("0000000a span_id=000000000000000b\n"));
    /// ```
    pub fn trace_ids(
        mut self,
        source: impl Fn() -> Option<TraceIds> + Send + Sync + 'static,
    ) -> Self {
        self.additions.trace_ids = Some(Box::new(source));
        self
    }

    /// Also sends each line that is written to `provider`, as an OpenTelemetry log record.
    ///
    /// Give the provider a batch exporter, so that a collector which is down holds up no caller.
    /// [`Logger::flush`] flushes the provider too, and so does dropping the guard. The lines of the
    /// crates that exporters run on are not sent, since each export would bring more of them:
    /// `opentelemetry*`, `h2`, `hyper`, `hyper_util`, `reqwest`, `rustls`, `tonic` and `tower`. Nor
    /// are the logger's warnings about its filter and about dropped lines.
    #[cfg(feature = "opentelemetry_0_33")]
    pub fn opentelemetry_logs_0_33(
        mut self,
        provider: &opentelemetry_sdk::logs::SdkLoggerProvider,
    ) -> Self {
        self.additions.exporter = Some(super::pipeline::Exporter::new(provider));
        self
    }

    /// Sets whether a line says where `emit` was called. The default is on for `klog` and
    /// `kube_json`, and off for the rest.
    pub fn caller(self, caller: bool) -> Self {
        Self { caller: Some(caller), ..self }
    }

    /// Sets whether a typed event's target ends the logger's name, as that of any other event does.
    /// It is what a [filter](Self::filter) needs to silence the line. The default is off.
    pub fn show_targets(mut self, shows_targets: bool) -> Self {
        self.additions.shows_targets = shows_targets;
        self
    }

    /// Adds the fields of `context` to every line, before those of any span.
    pub fn with<C: LogContext + ?Sized>(mut self, context: &C) -> Self {
        let site = C::__context_site();
        // The line's limit may be set later.
        let state = &mut WriteState::new(LARGEST_READ.max(self.max_line_bytes), Rank::ALL);
        self.bound.push((site, OwnedSnapshot::take(site.fields, &FieldsOf(context), state)));
        self
    }

    /// Sends the lines to `writer`, in place of standard error.
    ///
    /// Each write has whole lines, unless the writer took only part of the one before. The logger
    /// calls `flush` on another thread, so that it can give up on a writer that hangs.
    ///
    /// Once the writer has taken nothing for a second, it may be waiting for a caller's lock. So
    /// callers leave their lines in memory and go on, until 1 MiB is kept, or under
    /// [`Overflow::Block`] twice the buffer. Without [`buffered`](Self::buffered), a thread must
    /// not log while it holds a lock that the writer takes, unless that lock is reentrant.
    pub fn writer(self, writer: impl Write + Send + 'static) -> Self {
        self.outputs(Outputs::Writer(Destination::custom(writer)))
    }

    /// Sends every line to each of `paths`: `stdout`, `stderr`, or a file to append to. A file
    /// can be a `file://` URL. `/dev/stdout`, `/dev/fd/2` and the like are the standard streams.
    ///
    /// A file that is moved or removed is opened again at its path within a second.
    pub fn output_paths(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let paths = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        self.outputs(Outputs::Paths(paths, None))
    }

    /// Sets the paths that the variable or flag `setting` gave.
    pub(super) fn named_paths<'a>(
        self,
        setting: &'static str,
        paths: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let paths = paths.into_iter().map(PathBuf::from).collect();
        self.outputs(Outputs::Paths(paths, Some(setting)))
    }

    fn outputs(self, outputs: Outputs) -> Self {
        Self { outputs, copied_to_stderr: Rank::OFF, ..self }
    }

    pub(super) fn copy_to_stderr(self, copied_to_stderr: Rank) -> Self {
        Self { copied_to_stderr, ..self }
    }

    /// Takes the time of each line from `clock`.
    pub fn clock(mut self, clock: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        self.additions.clock = Some(Box::new(clock));
        self
    }

    /// Sets the longest line, counted after escaping and with its newline. The default is 1 MiB,
    /// and the least is 256. containerd and Docker split a line at 16384 bytes, and CRI-O at 8192.
    ///
    /// A longer line has its longest values cut, stays valid, and gains `truncated` = true. In
    /// the text formats, a run-time key is measured before its spaces and control characters each
    /// become a `_`, so one that is itself longer than the limit may be cut without that mark.
    pub fn max_line_bytes(self, max_line_bytes: usize) -> Self {
        Self { max_line_bytes, ..self }
    }

    /// Has a background thread write the lines in batches. `overflow` says what a caller does
    /// when the buffer is full.
    ///
    /// The thread does not survive a `fork` without `exec`, so daemonise before building the logger.
    pub fn buffered(self, overflow: Overflow) -> Self {
        self.overflow(Some(overflow))
    }

    pub(super) fn overflow(self, overflow: Option<Overflow>) -> Self {
        Self { overflow, ..self }
    }

    /// Sets the size of each of the two buffers of [`Builder::buffered`]. The default is 1 MiB.
    pub fn buffer_bytes(self, buffer_bytes: usize) -> Self {
        Self { buffer_bytes, ..self }
    }

    /// Sets whether [`Builder::init`] turns panics into error records. The default is on.
    ///
    /// A hook that the program installed earlier still runs, after the record is written. If the
    /// logger hides part of the message, that hook gets a panic on another thread in its place,
    /// with the message as it was logged. Only the standard hook's second print is left out.
    ///
    /// Rules, the clock, the writer and other layers may be what panicked, so for this record they
    /// run on a helper thread. It has the panicking thread's name and span, but not its
    /// thread-locals, and a second panic there is not reported.
    pub fn panic_hook(self, panic_hook: bool) -> Self {
        Self { panic_hook, ..self }
    }

    /// Sets whether [Secrets are recognised and hidden](crate::manual::secrets), which they are by
    /// default. Turn it off only for a cluster of your own. `redact` and rules apply either way.
    pub fn hide_secrets(mut self, hide_secrets: bool) -> Self {
        self.additions.shows_secrets = !hide_secrets;
        self
    }

    /// Has `rule` see each field, and the message, of every event and span within `target`, at
    /// any level. The target matches whole `::` segments, and `""` matches everything. A rule
    /// affects this logger alone. Rules run in the order they were added.
    ///
    /// ```
    /// use logevent::{Format, Logger, Rewrite, testing};
    ///
    /// let builder = Logger::builder(Format::logfmt()).rewrite("vault", |field| match field.key() {
    ///     "token" => Rewrite::Replace("[redacted]".into()),
    ///     "body" => Rewrite::Drop,
    ///     _ => Rewrite::Keep,
    /// });
    /// let line = testing::capture(builder, || {
    ///     tracing::warn!(target: "vault::client", token = "s.abc", body = "{}", "refused");
    /// });
    /// assert!(line.ends_with("msg=refused token=[redacted]\n"));
    /// ```
    pub fn rewrite(
        mut self,
        target: impl Into<String>,
        rule: impl Fn(&LoggedField<'_>) -> Rewrite + Send + Sync + 'static,
    ) -> Self {
        self.additions.rules.add(&target.into(), rule);
        self
    }

    /// Applies a setting that may be bad.
    pub(super) fn try_set<T>(
        self,
        value: Result<T, Error>,
        set: impl FnOnce(Self, T) -> Self,
    ) -> Self {
        match value {
            Ok(value) => set(self, value),
            Err(error) => Self { error: self.error.or(Some(error)), ..self },
        }
    }

    /// Makes the logger, without installing it.
    ///
    /// # Errors
    ///
    /// If a setting is bad, or an output cannot be opened.
    pub fn build(self) -> Result<Logger, Error> {
        if let Some(error) = self.error {
            return Err(error);
        }
        at_least("max_line_bytes", SMALLEST_LINE, self.max_line_bytes)?;
        at_least("hold_bytes", SMALLEST_LINE, self.hold_bytes)?;
        at_least("buffer_bytes", 1, self.buffer_bytes)?;

        let outputs = match self.outputs {
            Outputs::Writer(destination) => vec![destination],
            Outputs::Paths(paths, None) => sink::open(&paths)?,
            Outputs::Paths(paths, Some(name)) => {
                sink::open(&paths).map_err(|e| e.in_setting(name))?
            }
        };
        let on_terminal = outputs.iter().all(|output| output.is_terminal);
        let usual = if on_terminal { Format::pretty } else { Format::json };
        let format = with_time(self.format.unwrap_or_else(usual), self.json_time);
        let around = Surroundings {
            caller: self.caller.unwrap_or_else(|| format.has_caller_by_default()),
            color: on_terminal && color_is_welcome(),
            pid: self.pid,
        };
        let encoder = format.encoder(around, self.max_line_bytes)?;
        recording::allow_for_lines_of(self.max_line_bytes);
        let skipped = self.filter.skipped();
        let hold = self.hold.map(|asked| {
            let filter = Filter::new(asked.for_holding_beside(&self.filter), &encoder);
            Hold { asked, filter, bytes: self.hold_bytes }
        });
        let filter = Filter::new(self.filter, &encoder);
        let composer = Arc::new(Composer::new(encoder, &self.name, &self.bound, self.additions));

        let for_notices = Arc::clone(&composer);
        let notice = Arc::new(move |count| dropped::drop_notice(&for_notices, count));
        let buffer = self.overflow.map(|overflow| (overflow, self.buffer_bytes));
        let sink =
            Sink::start(outputs, buffer, self.copied_to_stderr, notice).map_err(Cause::Spawn)?;
        let core = Arc::new(Core { filter, hold, composer, sink });
        core.warn(skipped);
        Ok(Logger { core })
    }
}

fn with_time(format: Format, json_time: Option<TimeLayout>) -> Format {
    match json_time {
        Some(layout) if format.json_settings().is_some() => format.time_layout(layout),
        _ => format,
    }
}

fn at_least(setting: &'static str, least: usize, found: usize) -> Result<(), Cause> {
    if found < least { Err(Cause::TooSmall { setting, least, found }) } else { Ok(()) }
}

fn color_is_welcome() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("format", &self.format)
            .field("name", &self.name)
            .field("filter", &self.filter)
            .finish_non_exhaustive()
    }
}
