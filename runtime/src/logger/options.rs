//! Settings from a command line or a configuration file.

use super::{Builder, Error};
use crate::model::rank::Rank;
use crate::{Format, TimeLayout};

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
/// It also takes Kubernetes' `--logging-format` and controller-runtime's `--zap-*` flags, for the
/// sake of existing manifests. Where both are given, `log_level` and `log_format` win. `v` replaces the filter's bare
/// level and keeps its targets. Of a repeated flag the last counts, as in Go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(default, deny_unknown_fields))]
#[cfg_attr(feature = "clap", derive(clap::Args), group(skip), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct Options {
    /// A level, a verbosity, or target=level directives, separated by commas
    #[cfg_attr(feature = "serde", serde(alias = "log-level", alias = "logLevel"))]
    #[cfg_attr(feature = "serde", serde(deserialize_with = "lenient::text"))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILTER", help_heading = "Logging"))]
    #[cfg_attr(feature = "clap", arg(overrides_with = "log_level"))]
    pub log_level: Option<String>,

    /// One of json, karpenter, zap, kube-json, klog, logrus, logfmt, pretty
    #[cfg_attr(feature = "serde", serde(alias = "log-format", alias = "logFormat"))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FORMAT", help_heading = "Logging"))]
    #[cfg_attr(feature = "clap", arg(overrides_with = "log_format"))]
    pub log_format: Option<String>,

    /// stdout, stderr or files to append to, separated by commas
    #[cfg_attr(feature = "serde", serde(alias = "log-output-paths", alias = "logOutputPaths"))]
    #[cfg_attr(feature = "serde", serde(deserialize_with = "lenient::text"))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "PATHS", help_heading = "Logging"))]
    #[cfg_attr(feature = "clap", arg(overrides_with = "log_output_paths"))]
    pub log_output_paths: Option<String>,

    /// The Kubernetes verbosity, for targets without a level of their own
    #[cfg_attr(feature = "serde", serde(deserialize_with = "lenient::verbosity"))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = "Logging"))]
    #[cfg_attr(feature = "clap", arg(overrides_with = "v"))]
    pub v: Option<u8>,

    /// Kubernetes' flag: text (klog) or json (kube-json)
    #[cfg_attr(feature = "serde", serde(alias = "logging-format", alias = "loggingFormat"))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FORMAT", help_heading = "Logging"))]
    #[cfg_attr(feature = "clap", arg(overrides_with = "logging_format"))]
    logging_format: Option<String>,

    /// controller-runtime's flag: a level or a verbosity
    #[cfg_attr(feature = "serde", serde(alias = "zap-log-level", alias = "zapLogLevel"))]
    #[cfg_attr(feature = "serde", serde(deserialize_with = "lenient::text"))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "LEVEL", help_heading = "Logging"))]
    #[cfg_attr(feature = "clap", arg(overrides_with = "zap_log_level"))]
    zap_log_level: Option<String>,

    /// controller-runtime's flag: json (zap) or console (pretty)
    #[cfg_attr(feature = "serde", serde(alias = "zap-encoder", alias = "zapEncoder"))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "ENCODER", help_heading = "Logging"))]
    #[cfg_attr(feature = "clap", arg(overrides_with = "zap_encoder"))]
    zap_encoder: Option<String>,

    /// controller-runtime's flag, for JSON: epoch, millis, nano, iso8601, rfc3339 or rfc3339nano
    #[cfg_attr(feature = "serde", serde(alias = "zap-time-encoding", alias = "zapTimeEncoding"))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "ENCODING", help_heading = "Logging"))]
    #[cfg_attr(feature = "clap", arg(overrides_with = "zap_time_encoding"))]
    zap_time_encoding: Option<String>,

    /// controller-runtime's flag: default to the pretty format at debug level
    #[cfg_attr(feature = "serde", serde(alias = "zap-devel", alias = "zapDevel"))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "BOOL", help_heading = "Logging"))]
    #[cfg_attr(feature = "clap", arg(overrides_with = "zap_devel"))]
    #[cfg_attr(feature = "clap", arg(action = clap::ArgAction::Set, num_args = 0..=1))]
    #[cfg_attr(feature = "clap", arg(require_equals = true, hide_default_value = true))]
    #[cfg_attr(feature = "clap", arg(hide_possible_values = true))]
    #[cfg_attr(feature = "clap", arg(default_value = "false", default_missing_value = "true"))]
    #[cfg_attr(feature = "clap", arg(value_parser = clap::builder::BoolishValueParser::new()))]
    zap_devel: bool,

    /// controller-runtime's flag, which has no effect: only panics have a backtrace
    #[cfg_attr(
        feature = "serde",
        serde(alias = "zap-stacktrace-level", alias = "zapStacktraceLevel")
    )]
    #[cfg_attr(feature = "clap", arg(long, value_name = "LEVEL", help_heading = "Logging"))]
    #[cfg_attr(feature = "clap", arg(overrides_with = "zap_stacktrace_level"))]
    zap_stacktrace_level: Option<String>,
}

impl Builder {
    /// Lays `options` over the settings so far. One that is unset or empty changes nothing, and a
    /// bad one is an error at [`Builder::build`] that names it.
    pub fn options(mut self, options: &Options) -> Self {
        if options.zap_devel {
            self = self.format(Format::pretty()).filter("debug");
        }
        self = self
            .option("zap-encoder", &options.zap_encoder, zap_encoder, Self::format)
            .option("logging-format", &options.logging_format, logging_format, Self::format)
            .option("log-format", &options.log_format, str::parse, Self::format)
            .option("zap-time-encoding", &options.zap_time_encoding, zap_time, Self::json_time)
            .option("zap-log-level", &options.zap_log_level, zap_level, Self::directives)
            .option("log-level", &options.log_level, str::parse, Self::directives)
            .listed_paths("log-output-paths", options.log_output_paths.as_deref().unwrap_or(""));
        if let Some(v) = options.v {
            self.filter.set_default(Rank::v(v));
        }
        self
    }

    fn option<T>(
        self,
        name: &'static str,
        value: &Option<String>,
        parse: fn(&str) -> Result<T, Error>,
        set: fn(Self, T) -> Self,
    ) -> Self {
        match value.as_deref().map(str::trim) {
            None | Some("") => self,
            Some(value) => self.try_set(parse(value).map_err(|error| error.in_setting(name)), set),
        }
    }
}

fn logging_format(name: &str) -> Result<Format, Error> {
    match name.to_ascii_lowercase().as_str() {
        "text" => Ok(Format::klog()),
        "json" => Ok(Format::kube_json()),
        _ => Err(Error::unknown("format", name, "text, json")),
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

/// zap's `panic` level leaves only panics, which is nearest to `off`: a panic is never silent.
fn zap_level(level: &str) -> Result<super::filter::Directives, Error> {
    if level.eq_ignore_ascii_case("panic") { "off" } else { level }.parse()
}

#[cfg(feature = "serde")]
mod lenient {
    use serde::de::{Deserializer, Error, SeqAccess, Unexpected, Visitor};
    use std::fmt;

    /// Text, or what a configuration file would sooner have in its place: a number or a list.
    pub(super) fn text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
        from.deserialize_any(Text)
    }

    /// A number, which templates often put in quotes.
    pub(super) fn verbosity<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u8>, D::Error> {
        let bad = |text: &str| Error::invalid_value(Unexpected::Str(text), &"0 to 255");
        match text(from)?.as_deref().map(str::trim) {
            None | Some("") => Ok(None),
            Some(text) => text.parse().map(Some).map_err(|_| bad(text)),
        }
    }

    struct Text;

    impl<'de> Visitor<'de> for Text {
        type Value = Option<String>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a string, a number or a list of strings")
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
            Ok(Some(text.to_owned()))
        }

        fn visit_u64<E: Error>(self, n: u64) -> Result<Self::Value, E> {
            Ok(Some(n.to_string()))
        }

        fn visit_i64<E: Error>(self, n: i64) -> Result<Self::Value, E> {
            Ok(Some(n.to_string()))
        }

        /// YAML reads a bare `off` as false.
        fn visit_bool<E: Error>(self, value: bool) -> Result<Self::Value, E> {
            match value {
                false => self.visit_str("off"),
                true => Err(E::invalid_type(Unexpected::Bool(true), &self)),
            }
        }

        fn visit_none<E: Error>(self) -> Result<Self::Value, E> {
            Ok(None)
        }

        fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
            text(from)
        }

        fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
            Ok(None)
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            let items = std::iter::from_fn(|| list.next_element::<String>().transpose());
            Ok(Some(items.collect::<Result<Vec<_>, _>>()?.join(",")))
        }
    }
}
