//! Settings from a command line or a configuration file.

#[cfg(feature = "serde")]
mod file;
#[cfg(feature = "clap")]
mod flags;
#[cfg_attr(not(all(feature = "clap", feature = "serde")), allow(dead_code))]
mod names;

use super::{Builder, Error};
use crate::filter::Directives;
use crate::value::Rank;
use crate::{Format, Overflow, TimeLayout};
use std::collections::BTreeMap;

/// A logger's settings as an operator gives them. [`Builder::options`] applies them.
///
/// With the `serde` feature it deserialises, with keys in snake, kebab or camel case. With the
/// `clap` feature it flattens into a command line, as `#[command(flatten)] log: Options`.
///
/// ```
/// use logevent::{Format, Logger, Options};
///
/// let options: Options = serde_json::from_str(r#"{"log-format": "klog", "v": 2}"#)?;
/// let _guard = Logger::builder(Format::json()).from_env().options(&options).init()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// It also takes the flags of klog, Kubernetes' components, controller-runtime and Karpenter, for
/// the sake of existing manifests. Where both are given, `log_level` and `log_format` win. `v` and
/// controller-runtime's flags replace the filter's bare level and keep its targets. Of a repeated
/// flag the last counts, as in Go.
///
/// A program's own flag, such as `--log-file`, keeps its meaning. Only `--log-level`,
/// `--log-format`, `--log-output-paths`, `--v`, `--logging-format` and the `--zap-` flags are
/// reserved, and a subcommand that clap builds lazily (`Command::defer`) has only those.
///
/// These are accepted and have no effect:
///
/// | Flags | Why |
/// |---|---|
/// | `--vmodule` | It names Go's source files. Use `--log-level=my_ctl::sync=4` |
/// | `--zap-stacktrace-level`, `--log_backtrace_at` | Only a panic has a backtrace |
/// | `--log-error-output-paths` | zap reports its failed writes there. [`Stats`](crate::Stats) counts them |
/// | `--log-flush-frequency`, `--log-text-info-buffer-size`, `--log-json-info-buffer-size` | A line is written at once, or if buffered within 10 ms |
/// | `--alsologtostderrthreshold`, `--legacy_stderr_threshold_behavior`, `--one_output`, `--log-text-split-stream`, `--log-json-split-stream` | Every output gets every line |
/// | `--log_dir`, `--log_file_max_size`, `--skip_log_headers` | logevent neither names nor rotates files |
/// | `--add_dir_header`, `--skip_headers` | A line's header belongs to its format |
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// A level, a verbosity, or target=level directives, separated by commas.
    pub log_level: Option<String>,
    /// The name of a [`Format`].
    pub log_format: Option<String>,
    /// `stdout`, `stderr` or files to append to, separated by commas.
    pub log_output_paths: Option<String>,
    /// The Kubernetes verbosity, for targets without a level of their own.
    pub v: Option<u8>,
    /// The rest, by the names of their flags.
    others: BTreeMap<&'static str, String>,
}

impl Options {
    #[cfg(any(feature = "clap", feature = "serde"))]
    fn set(&mut self, name: &'static str, text: String) {
        match name {
            "log-level" => self.log_level = Some(text),
            "log-format" => self.log_format = Some(text),
            "log-output-paths" => self.log_output_paths = Some(text),
            _ => _ = self.others.insert(name, text),
        }
    }

    fn get(&self, name: &'static str) -> Given<'_> {
        debug_assert!(names::SETTINGS.iter().any(|it| it.name == name), "no setting is {name}");
        let text = match name {
            "log-level" => self.log_level.as_ref(),
            "log-format" => self.log_format.as_ref(),
            "log-output-paths" => self.log_output_paths.as_ref(),
            _ => self.others.get(name),
        };
        Given::new(name, text.map(String::as_str))
    }

    fn switch(&self, name: &'static str) -> Option<bool> {
        self.get(name).text.map(|text| text == "true")
    }
}

/// What an operator gave for one flag or variable.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub(super) name: &'static str,
    /// Trimmed, and never empty.
    pub(super) text: Option<&'a str>,
}

impl<'a> Given<'a> {
    pub(super) fn new(name: &'static str, text: Option<&'a str>) -> Self {
        Self { name, text: text.map(str::trim).filter(|text| !text.is_empty()) }
    }
}

impl Builder {
    /// Lays `options` over the settings so far. One that is unset or empty changes nothing, and a
    /// bad one is an error at [`Builder::build`] that names it.
    pub fn options(mut self, options: &Options) -> Self {
        let given = |name| options.get(name);
        self = self
            .zap_mode(options.switch("zap-devel"))
            .apply(given("zap-encoder"), zap_encoder, Self::named_format)
            .apply(given("logging-format"), logging_format, Self::named_format)
            .apply(given("log-format"), str::parse, Self::named_format)
            .apply(given("zap-time-encoding"), zap_time, Self::json_time)
            .apply(given("zap-log-level"), zap_level, Self::overlay_filter)
            .apply(given("log-level"), str::parse, Self::directives)
            .apply(given("log-hold"), str::parse, Self::hold_directives)
            .apply(given("log-max-line-bytes"), size, Self::max_line_bytes)
            .apply(given("log-buffered"), overflow, Self::overflow)
            .apply(given("log-buffer-bytes"), size, Self::buffer_bytes)
            .apply(given("log-show-targets"), yes_or_no, Self::show_targets)
            .klog_file(options)
            .listed_paths(given("log-output-paths"));
        match options.v {
            Some(v) => self.try_set(format!("v={v}").parse(), Self::overlay_filter),
            None => self,
        }
    }

    /// Go's flags set a level for the whole program, and know nothing of its targets.
    fn overlay_filter(mut self, directives: Directives) -> Self {
        self.filter.overlay(&directives);
        self
    }

    /// Takes a format that an operator named. If the program's own is made from that one, it stays.
    pub(super) fn named_format(self, named: Format) -> Self {
        let is_own = self.format.as_ref().is_some_and(|own| own.name == named.name);
        if is_own { self } else { self.format(named) }
    }

    pub(super) fn apply<T>(
        self,
        given: Given<'_>,
        parse: fn(&str) -> Result<T, Error>,
        set: fn(Self, T) -> Self,
    ) -> Self {
        let Some(text) = given.text else { return self };
        self.try_set(parse(text).map_err(|error| error.in_setting(given.name)), set)
    }

    fn zap_mode(self, is_devel: Option<bool>) -> Self {
        let is_json = self.format.as_ref().is_some_and(|it| it.json_settings().is_some());
        let (this, level) = match is_devel {
            Some(true) => (self.format(Format::pretty()), "debug"),
            Some(false) if is_json => (self, "info"),
            Some(false) => (self.format(Format::zap()), "info"),
            None => return self,
        };
        this.try_set(level.parse(), Self::overlay_filter)
    }

    /// klog writes to its file only when told not to write to standard error. Even then the most
    /// severe lines go there too.
    fn klog_file(self, options: &Options) -> Self {
        let Given { name, text: Some(file) } = options.get("log-file") else { return self };
        match [options.switch("logtostderr"), options.switch("alsologtostderr")] {
            [Some(false), Some(true)] => self.named_paths(name, [file, "stderr"]),
            [Some(false), _] => self.named_paths(name, [file]).copy_to_stderr(Rank::ERROR).apply(
                options.get("stderrthreshold"),
                klog_severity,
                Self::copy_to_stderr,
            ),
            _ => self,
        }
    }

    /// Takes paths as an operator writes them, separated by commas.
    pub(super) fn listed_paths(self, given: Given<'_>) -> Self {
        let paths = given.text.unwrap_or_default().split(',').map(str::trim);
        let paths: Vec<_> = paths.filter(|path| !path.is_empty()).collect();
        if paths.is_empty() { self } else { self.named_paths(given.name, paths) }
    }
}

/// A count of bytes, with the suffixes of a Kubernetes quantity.
pub(super) fn size(text: &str) -> Result<usize, Error> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let units = [("", 1), ("k", 1000), ("Ki", 1 << 10), ("M", 1_000_000), ("Mi", 1 << 20)];
    let scale = units.iter().find(|(name, _)| *name == unit).map(|(_, scale)| *scale);
    let bytes = digits.parse::<usize>().ok().zip(scale).and_then(|(n, scale)| n.checked_mul(scale));
    bytes.ok_or_else(|| Error::unknown("size", text, "8192, 8k, 8Ki, 8M, 8Mi and the like"))
}

pub(super) fn overflow(name: &str) -> Result<Option<Overflow>, Error> {
    match name.to_ascii_lowercase().as_str() {
        // YAML reads a bare `off` as false, and a chart passes that on.
        "off" | "false" => Ok(None),
        "block" => Ok(Some(Overflow::Block)),
        "drop" => Ok(Some(Overflow::Drop)),
        _ => Err(Error::unknown("buffering", name, "off, block, drop")),
    }
}

pub(super) fn yes_or_no(text: &str) -> Result<bool, Error> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" | "on" | "yes" => Ok(true),
        "false" | "0" | "off" | "no" => Ok(false),
        _ => Err(Error::unknown("switch", text, "true, false")),
    }
}

fn logging_format(name: &str) -> Result<Format, Error> {
    match name.to_ascii_lowercase().as_str() {
        "text" => Ok(Format::klog()),
        "json" => Ok(Format::kube_json()),
        _ => Err(Error::unknown("format", name, "text, json")),
    }
}

fn klog_severity(name: &str) -> Result<Rank, Error> {
    match name.to_ascii_lowercase().as_str() {
        "info" | "0" => Ok(Rank::ALL),
        "warning" | "1" => Ok(Rank::WARN),
        "error" | "2" => Ok(Rank::ERROR),
        "fatal" => Ok(Rank::OFF),
        _ if name.parse::<u32>().is_ok() => Ok(Rank::OFF),
        _ => Err(Error::unknown("severity", name, "INFO, WARNING, ERROR, FATAL, or 0 to 3")),
    }
}

fn zap_encoder(name: &str) -> Result<Format, Error> {
    match name.to_ascii_lowercase().as_str() {
        "json" => Ok(Format::zap()),
        "console" => Ok(Format::pretty()),
        _ => Err(Error::unknown("encoder", name, "json, console")),
    }
}

fn zap_time(name: &str) -> Result<TimeLayout, Error> {
    const NAMES: &str = "epoch, millis, nano, iso8601, rfc3339, rfc3339nano";
    Ok(match name.to_ascii_lowercase().as_str() {
        "epoch" => TimeLayout::EpochSeconds,
        "millis" => TimeLayout::EpochMillis,
        "nano" | "nanos" => TimeLayout::EpochNanos,
        "iso8601" => TimeLayout::Rfc3339Millis,
        "rfc3339" => TimeLayout::Rfc3339,
        "rfc3339nano" => TimeLayout::Rfc3339Trimmed,
        _ => return Err(Error::unknown("time encoding", name, NAMES)),
    })
}

/// In zap, debug is verbosity 1, so any number from there up shows it.
fn zap_level(level: &str) -> Result<Directives, Error> {
    match level.parse::<u8>() {
        Ok(verbosity @ 1..) => format!("{verbosity}+debug").parse(),
        _ => level.parse(),
    }
}
