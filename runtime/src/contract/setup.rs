//! What the logger itself puts on every line.

use super::stored::format;
use crate::Format;

/// The settings of a logger that shape its lines, from
/// [`Catalog::logged_by`](super::Catalog::logged_by).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    pub(super) format: Format,
    pub(super) has_caller: bool,
    pub(super) shows_targets: bool,
    pub(super) has_span_names: bool,
    pub(super) has_trace_ids: bool,
    pub(super) logger_name: String,
    pub(super) contexts: Vec<String>,
}

impl Setup {
    /// The format, with its header settings.
    #[inline]
    pub fn format(&self) -> &Format {
        &self.format
    }

    /// Whether the header says where `emit` was called.
    #[inline]
    pub fn has_caller(&self) -> bool {
        self.has_caller
    }

    /// Whether the logger's name ends in the target for typed events too.
    #[inline]
    pub fn shows_targets(&self) -> bool {
        self.shows_targets
    }

    /// The start of the logger's name on every line, which may be empty.
    #[inline]
    pub fn logger_name(&self) -> &str {
        &self.logger_name
    }

    /// The [paths](super::Entry::path) of the contexts that were given to `with`, in order.
    #[inline]
    pub fn contexts(&self) -> &[String] {
        &self.contexts
    }

    /// The keys that the logger puts after all others, each with the setting that asks for it.
    #[inline]
    pub(super) fn last_keys(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let keys = [
            (self.has_span_names, "span", "span_names"),
            (self.has_trace_ids, "trace_id", "trace_ids"),
            (self.has_trace_ids, "span_id", "trace_ids"),
        ];
        keys.into_iter().filter_map(|(is_on, key, setting)| is_on.then_some((key, setting)))
    }

    /// `zap`, or `zap with level_key "severity"`.
    #[inline]
    pub(super) fn format_text(&self) -> String {
        let (name, changed) = format::nearest_named(&self.format).unwrap_or_default();
        if changed.is_empty() {
            name.to_owned()
        } else {
            format!("{name} with {}", changed.join(", "))
        }
    }
}
