//! What each format is called, and which keys it writes itself. Its writer, its reader and the
//! contract all go by this.

use crate::text::{Buf, escape};
use std::borrow::Cow;

/// The key that marks a line that was cut to fit.
pub(crate) const TRUNCATED: &str = "truncated";
/// What is put before a field's key if the format reserves that key.
pub(crate) const DISPLACED: &str = "fields.";
/// The keys that a logger can add to any line, besides [`TRUNCATED`].
#[cfg(feature = "read")]
pub(crate) const ADDED_KEYS: [&str; 4] = ["span", "trace_id", "span_id", "held"];

/// Whether a logger can add this key to the line of any event.
#[cfg(feature = "read")]
pub(crate) fn is_loggers_own(key: &str) -> bool {
    key == TRUNCATED || ADDED_KEYS.contains(&key)
}

/// The formats that have a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Name {
    #[default]
    Json,
    Karpenter,
    Zap,
    KubeJson,
    Klog,
    Logrus,
    Logfmt,
    Pretty,
    Slog,
    LogrusJson,
}

/// The keys that a format writes itself. `None` is a part that it lacks, or writes with no key.
#[derive(Clone, Copy)]
pub(crate) struct Keys<'a> {
    pub(crate) time: Option<&'a str>,
    pub(crate) message: Option<&'a str>,
    pub(crate) level: Option<&'a str>,
    pub(crate) caller: Option<&'a str>,
    /// Kubernetes' verbosity, or the key under which logrus reports its own faults.
    pub(crate) other: Option<&'a str>,
    pub(crate) logger: &'a str,
    pub(crate) error: &'a str,
}

impl Name {
    pub(crate) const ALL: [Self; 10] = [
        Self::Json,
        Self::Karpenter,
        Self::Zap,
        Self::KubeJson,
        Self::Klog,
        Self::Logrus,
        Self::Logfmt,
        Self::Pretty,
        Self::Slog,
        Self::LogrusJson,
    ];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Karpenter => "karpenter",
            Self::Zap => "zap",
            Self::KubeJson => "kube-json",
            Self::Klog => "klog",
            Self::Logrus => "logrus",
            Self::Logfmt => "logfmt",
            Self::Pretty => "pretty",
            Self::Slog => "slog",
            Self::LogrusJson => "logrus-json",
        }
    }

    /// A JSON format's settings can change them.
    pub(crate) const fn keys(self) -> Keys<'static> {
        let usual = Keys {
            time: Some("time"),
            message: Some("msg"),
            level: Some("level"),
            caller: Some("caller"),
            other: None,
            logger: "logger",
            error: "error",
        };
        let in_columns = Keys { time: None, message: None, level: None, ..usual };
        match self {
            Self::Json | Self::Karpenter => Keys { message: Some("message"), ..usual },
            Self::Zap => Keys { time: Some("ts"), ..usual },
            Self::KubeJson => {
                Keys { time: Some("ts"), level: None, other: Some("v"), error: "err", ..usual }
            }
            Self::Klog => Keys { caller: None, error: "err", ..in_columns },
            Self::Logrus => Keys { other: Some("logrus_error"), ..usual },
            Self::Logfmt => usual,
            Self::Pretty => in_columns,
            Self::Slog => Keys { caller: Some("source"), ..usual },
            Self::LogrusJson => Keys { caller: Some("file"), ..Self::Logrus.keys() },
        }
    }
}

#[cfg_attr(not(feature = "read"), allow(dead_code))]
impl Name {
    pub(crate) fn is_json(self) -> bool {
        !matches!(self, Self::Klog | Self::Logrus | Self::Logfmt | Self::Pretty)
    }

    /// Whether a string looks different from a number or a list with the same text.
    pub(crate) fn marks_strings(self) -> bool {
        !matches!(self, Self::Logrus | Self::Logfmt | Self::Pretty)
    }

    pub(crate) fn sorts_keys(self) -> bool {
        matches!(self, Self::Logrus | Self::LogrusJson)
    }

    /// The text formats write `worker_count` for `worker count`.
    pub(crate) fn spelling(self, key: &str) -> Cow<'_, str> {
        if self.is_json() || !(escape::opens_quote(key) || key.contains(escape::ends_word)) {
            return key.into();
        }
        let mut word = Buf::with_capacity(key.len());
        escape::first_word(&mut word, key, usize::MAX);
        word.as_str().to_owned().into()
    }
}

impl<'a> Keys<'a> {
    /// The keys that a field cannot have. One that asks for such a key is [`DISPLACED`].
    pub(crate) fn reserved(self, has_caller: bool) -> impl Iterator<Item = &'a str> {
        let Self { time, message, level, caller, other, logger, error } = self;
        let header = [time, message, level, caller.filter(|_| has_caller), other];
        header.into_iter().flatten().chain([logger, error, TRUNCATED])
    }
}

#[cfg(test)]
mod tests {
    use super::Name;

    /// The derives cannot know a line's format, so they refuse the keys that any reserves.
    #[test]
    fn the_derives_refuse_the_reserved_keys() {
        let mut reserved = Vec::from_iter(Name::ALL.iter().flat_map(|it| it.keys().reserved(true)));
        // These are too common as fields, or too rare as header keys.
        reserved.retain(|key| !["source", "file", "logrus_error"].contains(key));
        reserved.sort_unstable();
        reserved.dedup();
        let mut refused = logevent_macros::header_keys!();
        refused.sort_unstable();
        assert_eq!(reserved, refused);
    }
}
