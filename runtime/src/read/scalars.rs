//! What a value can stand for in its line's format.
//!
//! These give no error, because naming a value's key takes a walk over its line, and the tool asks
//! them of every value.

use super::Value;
use crate::KRef;
use crate::format::parse::{Kind, time};
use std::str::FromStr;
use std::time::{Duration, SystemTime};

/// Go's durations can be negative, and so can jiff's.
pub(crate) struct Signed {
    pub(super) is_negative: bool,
    pub(super) length: Duration,
}

impl<'a> Value<'a> {
    #[inline]
    pub(crate) fn as_text(&self) -> Option<&'a str> {
        let is_text = self.kind() == Kind::Text
            || !self.line.header.format.marks_strings() && !self.text().is_empty();
        is_text.then(|| self.text())
    }

    /// Parses its text, if it has the right kind.
    pub(super) fn parsed<T: FromStr>(&self, kind: Kind) -> Option<T> {
        let could_be = self.kind() == kind || !self.line.header.format.marks_strings();
        could_be.then(|| self.text().parse().ok())?
    }

    pub(crate) fn as_float<T: FromStr>(&self) -> Option<T> {
        let is_named = matches!(self.text(), "NaN" | "+Inf" | "-Inf");
        self.parsed(if is_named { Kind::Text } else { Kind::Number })
    }

    pub(crate) fn as_duration(&self) -> Option<Signed> {
        let unsigned = self.text().strip_prefix('-');
        let text = unsigned.unwrap_or(self.text());
        let length = match self.kind() {
            Kind::Text => time::duration_text(text),
            Kind::Number => {
                time::duration_number(text, self.line.header.durations[self.depth as usize]?)
            }
            _ => None,
        }?;
        Some(Signed { is_negative: unsigned.is_some(), length })
    }

    pub(crate) fn as_time(&self) -> Option<SystemTime> {
        match self.kind() {
            Kind::Text => time::text(self.text()),
            Kind::Number => self.line.header.epoch?.time(self.text()),
            _ => None,
        }
    }

    /// A text format has it as `shop/web`.
    pub(crate) fn as_reference(&self) -> Option<KRef<'a>> {
        if self.kind() == Kind::Object || self.line.header.format.is_json() {
            return self.as_named_object();
        }
        let text = self.as_text()?;
        Some(match text.split_once('/') {
            Some((namespace, name)) if !namespace.is_empty() => KRef::namespaced(namespace, name),
            _ => KRef::new(text),
        })
    }

    /// An object with a name, perhaps a namespace, and nothing else.
    pub(crate) fn as_named_object(&self) -> Option<KRef<'a>> {
        let (mut name, mut namespace) = (None, None);
        for (key, value) in self.fields() {
            match (key, value.kind()) {
                ("name", Kind::Text) if name.is_none() => name = Some(value.text()),
                ("namespace", Kind::Text) if namespace.is_none() => namespace = Some(value.text()),
                _ => return None,
            }
        }
        Some(KRef::namespaced(namespace.unwrap_or_default(), name?))
    }
}
