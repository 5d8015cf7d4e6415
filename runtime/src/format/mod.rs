//! The formats of a line.

mod cut;
pub(crate) mod description;
mod draft;
mod encoder;
mod fit;
mod json;
mod key;
mod klog;
mod line;
mod logfmt;
mod logrus;
mod note;
mod note_fields;
mod origin;
#[cfg(feature = "read")]
pub(crate) mod parse;
mod pretty;
#[cfg(feature = "read")]
pub(crate) mod read;
mod repeats;
#[cfg(test)]
mod vectors;

pub(crate) use crate::value::walk::JsonStyle;
#[cfg(feature = "opentelemetry_0_33")]
pub(crate) use description::DISPLACED;
pub(crate) use description::Name;
pub(crate) use draft::{Draft, Inherited};
pub(crate) use encoder::Encoder;
pub(crate) use json::{Dialect, JsonSettings};
pub(crate) use line::{Caller, Header};
pub(crate) use origin::Origin;
pub(crate) use repeats::{declared_place, mark_plain};

use crate::error::Cause;
use crate::{DurationStyle, Error, TimeLayout};
use description::Keys;
use line::Layout;
use repeats::KeyRules;
use std::str::FromStr;

/// How a [`Logger`](crate::Logger) writes its lines.
///
/// Seven formats match a Go logger byte for byte, and three are this crate's own. The six JSON
/// formats are settings of one encoder, and each can be changed further:
///
/// ```
/// use logevent::{Format, LevelCase, TimeLayout};
///
/// let format = Format::json()
///     .level_key("severity")
///     .level_case(LevelCase::Lower)
///     .time_layout(TimeLayout::EpochMillis);
///
/// assert_eq!("kube-json".parse::<Format>()?, Format::kube_json());
/// # Ok::<(), logevent::Error>(())
/// ```
///
/// A JSON setting on a text format, or a header key that is empty, repeated, longer than 48 bytes
/// or in need of escaping, is an error when the logger is built.
#[derive(Clone, Debug, Eq)]
#[must_use]
pub struct Format {
    /// The format that it is made from.
    pub(crate) name: Name,
    kind: Kind,
    /// A JSON setting that was asked of a text format.
    misplaced: Option<&'static str>,
}

/// Formats that write the same lines are equal, whichever they were made from.
impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        (&self.kind, self.misplaced) == (&other.kind, other.misplaced)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Json(Box<JsonSettings>),
    Klog,
    Logrus,
    Logfmt,
    Pretty,
}

/// The letter case of the level in a JSON format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LevelCase {
    /// `INFO`
    Upper,
    /// `info`
    Lower,
}

/// What a format needs to know about the logger and its process.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings {
    pub(crate) caller: bool,
    pub(crate) color: bool,
    pub(crate) pid: u32,
}

impl Format {
    pub(crate) fn named(name: Name) -> Self {
        let kind = match name {
            Name::Klog => Kind::Klog,
            Name::Logrus => Kind::Logrus,
            Name::Logfmt => Kind::Logfmt,
            Name::Pretty => Kind::Pretty,
            json => Kind::Json(Box::new(JsonSettings::of(json))),
        };
        Self { name, kind, misplaced: None }
    }

    /// JSON in Karpenter's layout, with a plain `TRACE` and the same text for a value at any depth.
    pub fn json() -> Self {
        Self::named(Name::Json)
    }

    /// Karpenter's JSON: `{"level":"INFO","time":"…","logger":"…","message":"…",…}`.
    pub fn karpenter() -> Self {
        Self::named(Name::Karpenter)
    }

    /// controller-runtime's production JSON: `{"level":"info","ts":"…","logger":"…","msg":"…",…}`.
    pub fn zap() -> Self {
        Self::named(Name::Zap)
    }

    /// Kubernetes' `--logging-format=json`: `{"ts":1741338302123.4568,"caller":"…","msg":"…","v":0}`.
    pub fn kube_json() -> Self {
        Self::named(Name::KubeJson)
    }

    /// The JSON of Go's log/slog: `{"time":"…","level":"INFO","msg":"…","logger":"…",…}`.
    pub fn slog() -> Self {
        Self::named(Name::Slog)
    }

    /// logrus' JSON, with sorted keys: `{"level":"info","logger":"…","msg":"…",…,"time":"…"}`.
    pub fn logrus_json() -> Self {
        Self::named(Name::LogrusJson)
    }

    /// Kubernetes' text: `I0307 09:05:02.123456    4321 sync.rs:73] "Synced" pod="shop/web-0"`.
    pub fn klog() -> Self {
        Self::named(Name::Klog)
    }

    /// logrus' text, with sorted keys: `time="…" level=info msg=Synced pod=shop/web-0`.
    pub fn logrus() -> Self {
        Self::named(Name::Logrus)
    }

    /// logfmt, in declared order, with nested values as dotted keys: `… msg=Synced spec.zone=a`.
    pub fn logfmt() -> Self {
        Self::named(Name::Logfmt)
    }

    /// Aligned text for a person. It has colour on a terminal, unless `NO_COLOR` is set.
    pub fn pretty() -> Self {
        Self::named(Name::Pretty)
    }

    /// Sets the key of the level. In `kube_json`, which has none, it adds one.
    pub fn level_key(self, key: impl Into<String>) -> Self {
        self.set("level_key", |json| json.level_key = Some(key.into()))
    }

    /// Sets the key of the time.
    pub fn time_key(self, key: impl Into<String>) -> Self {
        self.set("time_key", |json| json.time_key = key.into())
    }

    /// Sets the key of the logger's name.
    pub fn logger_key(self, key: impl Into<String>) -> Self {
        self.set("logger_key", |json| json.logger_key = key.into())
    }

    /// Sets the key of the caller.
    pub fn caller_key(self, key: impl Into<String>) -> Self {
        self.set("caller_key", |json| json.caller_key = key.into())
    }

    /// Sets the key of the message.
    pub fn message_key(self, key: impl Into<String>) -> Self {
        self.set("message_key", |json| json.message_key = key.into())
    }

    /// Sets the key of the `#[log(error)]` field.
    pub fn error_key(self, key: impl Into<String>) -> Self {
        self.set("error_key", |json| json.error_key = key.into())
    }

    /// Sets the letter case of the level.
    pub fn level_case(self, case: LevelCase) -> Self {
        self.set("level_case", |json| json.level_case = case)
    }

    /// Sets the names of the levels, from error to trace. They are written as given, whatever the
    /// [`level_case`](Format::level_case). Each is 1 to 16 bytes that need no escaping.
    ///
    /// ```
    /// let names = ["ERROR", "WARNING", "INFO", "DEBUG", "DEBUG"];
    /// let format = logevent::Format::json().level_key("severity").level_names(names);
    /// ```
    pub fn level_names(self, names: [impl Into<String>; 5]) -> Self {
        self.set("level_names", |json| json.own_level_names = Some(names.map(Into::into)))
    }

    /// Leaves the time out of each line, for a collector that adds its own.
    pub fn without_time(self) -> Self {
        self.set("without_time", |json| json.has_time = false)
    }

    /// For the tool, which converts lines that have no level.
    #[cfg(feature = "read")]
    pub(crate) fn without_level(self) -> Self {
        self.set("without_level", |json| json.level_key = None)
    }

    /// Sets how the line's time and time fields are written. In the formats that match Go, nested
    /// times stay as Go writes them.
    pub fn time_layout(self, layout: TimeLayout) -> Self {
        self.set("time_layout", |json| json.time_layout = layout)
    }

    /// Sets how duration fields are written. In the formats that match Go, nested durations stay
    /// as Go writes them.
    pub fn duration_style(self, style: DurationStyle) -> Self {
        self.set("duration_style", |json| json.duration_style = style)
    }

    fn set(mut self, setting: &'static str, change: impl FnOnce(&mut JsonSettings)) -> Self {
        match &mut self.kind {
            Kind::Json(json) => change(json),
            _ => self.misplaced = Some(setting),
        }
        self
    }

    pub(crate) fn json_settings(&self) -> Option<&JsonSettings> {
        if let Kind::Json(json) = &self.kind { Some(json) } else { None }
    }

    fn keys(&self) -> Keys<'_> {
        match &self.kind {
            Kind::Json(settings) => settings.keys(),
            Kind::Klog => Name::Klog.keys(),
            Kind::Logrus => Name::Logrus.keys(),
            Kind::Logfmt => Name::Logfmt.keys(),
            Kind::Pretty => Name::Pretty.keys(),
        }
    }

    pub(crate) fn has_caller_by_default(&self) -> bool {
        self.kind == Kind::Klog || self.json_settings().is_some_and(|json| json.verbosity)
    }

    /// `limit` is the longest line.
    pub(crate) fn encoder(&self, around: Surroundings, limit: usize) -> Result<Encoder, Error> {
        if let Some(setting) = self.misplaced {
            return Err(Cause::JsonOnly(setting).into());
        }
        let layout: Box<dyn Layout> = match &self.kind {
            Kind::Json(settings) => Box::new(json::Json::new(settings)?),
            Kind::Klog => Box::new(klog::Klog::new(around)),
            Kind::Logrus => Box::new(logrus::Logrus),
            Kind::Logfmt => Box::new(logfmt::Logfmt),
            Kind::Pretty => Box::new(pretty::Pretty::new(around)),
        };
        let keys = self.keys();
        let rules = KeyRules::new(keys.reserved(around.caller), self.kind == Kind::Klog);
        Ok(Encoder::new(layout, rules, keys.error, limit, around.caller))
    }
}

impl FromStr for Format {
    type Err = Error;

    /// Reads a format's name, in any letter case and with `-` or `_`. As in Go programs, `text`
    /// is `logrus`, and `console` is `pretty`.
    fn from_str(name: &str) -> Result<Self, Error> {
        let known = match &*name.trim().to_ascii_lowercase().replace('_', "-") {
            "text" => Some(Name::Logrus),
            "console" => Some(Name::Pretty),
            name => Name::ALL.into_iter().find(|it| it.as_str() == name),
        };
        let names = || Name::ALL.map(Name::as_str).join(", ");
        known.map(Self::named).ok_or_else(|| Error::unknown("format", name, &names()))
    }
}
