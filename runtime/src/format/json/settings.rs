//! What tells one JSON format from another.

use crate::error::Cause;
use crate::format::description::{Keys, Name};
use crate::text::escape::Quoting;
use crate::text::number::Notation;
use crate::text::scan::{self, Quoted};
use crate::value::walk::JsonStyle;
use crate::{DurationStyle, Error, LevelCase, TimeLayout};

/// Short enough for a header to fit the smallest line limit.
const LONGEST_HEADER_KEY: usize = 48;
const LONGEST_LEVEL_NAME: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct JsonSettings {
    pub(crate) level_key: Option<String>,
    pub(crate) time_key: String,
    pub(crate) logger_key: String,
    pub(crate) caller_key: String,
    pub(crate) message_key: String,
    pub(crate) error_key: String,
    pub(crate) level_case: LevelCase,
    pub(crate) time_layout: TimeLayout,
    pub(crate) duration_style: DurationStyle,
    /// Whether lines below error level have a `v`.
    pub(crate) verbosity: bool,
    /// From error to trace, in place of the dialect's.
    pub(crate) own_level_names: Option<[String; 5]>,
    pub(crate) has_time: bool,
    pub(crate) dialect: Dialect,
}

/// Whose bytes to match. Each Go logger leaves anything nested to `encoding/json`, which has its
/// own ideas about strings, floats, durations and times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Own,
    Zap,
    /// The time comes first, the caller is an object, and the name is an ordinary field.
    Slog,
    /// The whole line is a map, so the header is sorted in among the fields.
    Logrus,
}

impl JsonSettings {
    /// The settings of a named JSON format.
    pub(in crate::format) fn of(name: Name) -> Self {
        use DurationStyle::{Nanos, Seconds, Text};
        use LevelCase::{Lower, Upper};
        use TimeLayout::{EpochMillis, Rfc3339, Rfc3339Millis, Rfc3339Trimmed};

        let (dialect, level_case, time_layout, duration_style) = match name {
            Name::Karpenter => (Dialect::Zap, Upper, Rfc3339Millis, Text),
            Name::Zap => (Dialect::Zap, Lower, Rfc3339, Seconds),
            Name::KubeJson => (Dialect::Zap, Lower, EpochMillis, Text),
            Name::Slog => (Dialect::Slog, Upper, Rfc3339Trimmed, Nanos),
            Name::LogrusJson => (Dialect::Logrus, Lower, Rfc3339, Nanos),
            _ => (Dialect::Own, Upper, Rfc3339Millis, Text),
        };
        let keys = name.keys();
        let owned = |key: Option<&str>| key.unwrap_or_default().to_owned();
        Self {
            level_key: keys.level.map(Into::into),
            time_key: owned(keys.time),
            logger_key: keys.logger.into(),
            caller_key: owned(keys.caller),
            message_key: owned(keys.message),
            error_key: keys.error.into(),
            level_case,
            time_layout,
            duration_style,
            verbosity: name == Name::KubeJson,
            own_level_names: None,
            has_time: true,
            dialect,
        }
    }

    /// From error to trace.
    pub(crate) fn level_names(&self) -> [&str; 5] {
        use LevelCase::{Lower, Upper};

        if let Some(names) = &self.own_level_names {
            return names.each_ref().map(String::as_str);
        }
        match (self.dialect, self.level_case) {
            (Dialect::Own, Upper) => ["ERROR", "WARN", "INFO", "DEBUG", "TRACE"],
            (Dialect::Own, Lower) => ["error", "warn", "info", "debug", "trace"],
            (Dialect::Zap, Upper) => ["ERROR", "WARN", "INFO", "DEBUG", "LEVEL(-2)"],
            (Dialect::Zap, Lower) => ["error", "warn", "info", "debug", "Level(-2)"],
            (Dialect::Slog, Upper) => ["ERROR", "WARN", "INFO", "DEBUG", "DEBUG-4"],
            (Dialect::Slog, Lower) => ["error", "warn", "info", "debug", "debug-4"],
            (Dialect::Logrus, Upper) => ["ERROR", "WARNING", "INFO", "DEBUG", "TRACE"],
            (Dialect::Logrus, Lower) => ["error", "warning", "info", "debug", "trace"],
        }
    }

    /// The style of a field, and of the items of a field that is a list.
    pub(crate) fn top_style(&self) -> JsonStyle {
        let (quoting, notation) = match self.dialect {
            Dialect::Own => (Quoting::Strict, Notation::Fixed),
            Dialect::Zap => (Quoting::Zap, Notation::Fixed),
            Dialect::Slog => (Quoting::Slog, Notation::Json),
            Dialect::Logrus => (Quoting::GoJsonHtml, Notation::Json),
        };
        let times = match (self.dialect, self.time_layout) {
            // logrus cuts only its own time to whole seconds.
            (Dialect::Logrus, TimeLayout::Rfc3339) => TimeLayout::Rfc3339Trimmed,
            (_, layout) => layout,
        };
        JsonStyle { quoting, notation, durations: self.duration_style, times }
    }

    /// The style of everything deeper.
    pub(crate) fn nested_style(&self) -> JsonStyle {
        match self.dialect {
            Dialect::Own => self.top_style(),
            Dialect::Zap | Dialect::Slog => JsonStyle::GO_STRUCT,
            Dialect::Logrus => JsonStyle { quoting: Quoting::GoJsonHtml, ..JsonStyle::GO_STRUCT },
        }
    }

    pub(crate) fn keys(&self) -> Keys<'_> {
        Keys {
            time: self.has_time.then_some(&self.time_key),
            message: Some(&self.message_key),
            level: self.level_key.as_deref(),
            caller: Some(&self.caller_key),
            other: match self.dialect {
                Dialect::Logrus => Name::LogrusJson.keys().other,
                _ => Name::KubeJson.keys().other.filter(|_| self.verbosity),
            },
            logger: &self.logger_key,
            error: &self.error_key,
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let keys: Vec<&str> = self.keys().reserved(true).collect();
        for (at, key) in keys.iter().enumerate() {
            let problem = if key.is_empty() || key.len() > LONGEST_HEADER_KEY {
                "it must have 1 to 48 bytes"
            } else if key.bytes().any(scan::is_suspect::<Quoted>) {
                "it must be printable ASCII, without quotes or backslashes"
            } else if keys[..at].contains(key) {
                "another part of the header has it"
            } else {
                continue;
            };
            return Err(Cause::HeaderKey { key: (*key).to_owned(), problem }.into());
        }
        let is_bad = |name: &&str| {
            !(1..=LONGEST_LEVEL_NAME).contains(&name.len())
                || name.bytes().any(scan::is_suspect::<Quoted>)
        };
        match self.level_names().into_iter().find(is_bad) {
            Some(name) => Err(Cause::LevelName(name.to_owned()).into()),
            None => Ok(()),
        }
    }
}
