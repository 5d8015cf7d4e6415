//! One log line.

use super::error::{Cause, Error};
use super::physical::without_colour;
use super::{Fields, MAX_RECORD_BYTES, Value, dialect};
use crate::format::parse::{Header, Hints, Name, Severity, Span, Tree};
use crate::value::Rank;
use std::fmt;
use std::time::SystemTime;
use tracing::Level;

/// A log line of one of this crate's formats, or of another common logger, taken apart.
///
/// ```
/// use logevent::read::Line;
///
/// let line = Line::parse(r#"time="2025-03-07T09:05:02Z" level=warning msg=Slow pods=12 zone=a"#)?;
/// assert_eq!(line.format(), "logrus");
/// assert_eq!((line.level(), line.message()), (tracing::Level::WARN, "Slow"));
/// assert_eq!(line.fields().map(|(key, _)| key).collect::<Vec<_>>(), ["pods", "zone"]);
/// assert_eq!(line.get("pods").unwrap().read::<u32>()?, 12);
/// # Ok::<(), logevent::read::Error>(())
/// ```
#[derive(Clone)]
pub struct Line {
    pub(super) tree: Tree,
    pub(crate) header: Header,
}

impl Line {
    /// Reads one record, with or without its newline. A klog record can have several lines.
    ///
    /// # Errors
    ///
    /// If the text is no log line, or is longer than [`MAX_RECORD_BYTES`].
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
        if text.len() > MAX_RECORD_BYTES {
            return Err(Cause::TooLong { number: None }.into());
        }
        let mut line = Self::blank();
        let plain = without_colour(text.as_bytes());
        if line.refill(&String::from_utf8_lossy(&plain), Hints::default()) {
            Ok(line)
        } else {
            Err(Cause::NoLine.into())
        }
    }

    pub(super) fn blank() -> Self {
        Self { tree: Tree::default(), header: Header::default() }
    }

    /// Says whether `text` is a log line. If it is not, only [`Line::text`] has a meaning.
    pub(super) fn refill(&mut self, text: &str, hints: Hints<'_>) -> bool {
        dialect::line(text, hints, &mut self.tree, &mut self.header).is_some()
    }

    /// Makes it a line that has `text` for its message, and no level.
    pub(super) fn refill_with_message(&mut self, text: &str, time: Option<SystemTime>) {
        self.tree.reset(text);
        self.header = Header {
            dialect: Some("other-text"),
            rank: Rank::INFO,
            severity: Severity::Unstated,
            time,
            message: Span::new(0..text.len()),
            ..Header::default()
        };
    }

    /// The record as it was written, without its colour and its newline.
    pub fn text(&self) -> &str {
        self.tree.record()
    }

    /// The name of its [`Format`](crate::Format), such as `klog`, or of another logger's layout,
    /// such as `zap-console`.
    ///
    /// `json` and `karpenter` have the same header, and a line that could be either is `karpenter`.
    /// Without a time, a `logrus-json` line whose first key is `level` is `zap`.
    pub fn format(&self) -> &'static str {
        self.header.dialect.unwrap_or(self.header.format.as_str())
    }

    /// The level. klog writes debug and trace as info, and `kube-json` writes a warning as info.
    ///
    /// A level above error counts as error, and a line with no level counts as info.
    /// [`Line::level_name`] tells those apart.
    pub fn level(&self) -> Level {
        self.header.rank.level()
    }

    /// `fatal`, `error`, `warn`, `info`, `debug` or `trace`, however the line spells it, or `None`
    /// if it has no level. All levels above error, such as `panic` and `critical`, are `fatal`.
    pub fn level_name(&self) -> Option<&'static str> {
        self.header.severity.name(self.header.rank)
    }

    /// The `v` of a `kube-json` line. No other format has it.
    pub fn verbosity(&self) -> Option<u8> {
        let Header { format, rank, .. } = self.header;
        (format == Name::KubeJson && rank >= Rank::INFO).then(|| rank.verbosity())
    }

    /// When it was written.
    ///
    /// klog has neither a year nor a zone. Its time is taken for UTC, in the latest year in which
    /// it is at most two days ahead. A [`Reader`](super::Reader) takes the year and the zone from a
    /// collector's time, if there is one.
    pub fn time(&self) -> Option<SystemTime> {
        self.header.time
    }

    /// The logger's name.
    pub fn logger(&self) -> Option<&str> {
        self.header.logger.map(|span| self.tree.str(span))
    }

    /// The file and line that logged it, as in `sync.rs:73`.
    ///
    /// Except in klog, only a place in a `.go` or `.rs` file counts. Anything else is a field.
    pub fn caller(&self) -> Option<&str> {
        self.header.caller.map(|span| self.tree.str(span))
    }

    /// The message. Of an unstructured klog line, it is everything after the header.
    pub fn message(&self) -> &str {
        self.tree.str(self.header.message)
    }

    /// The keys and values after the header, in the order of the line, the error among them.
    ///
    /// logfmt's dotted keys are lists and objects again, and a field that made way for the header,
    /// as `fields.msg`, has its own key again.
    pub fn fields(&self) -> Fields<'_> {
        Fields::of(self)
    }

    /// The value of a field, by the key that the program gave it. Of a repeated key, the last.
    pub fn get(&self, key: &str) -> Option<Value<'_>> {
        self.fields().value_of(key, |_| true)
    }

    /// The value under the format's error key.
    pub fn error(&self) -> Option<Value<'_>> {
        self.fields().map(|(_, value)| value).find(Value::is_error)
    }

    /// Whether an event of this level and Kubernetes verbosity would get this line's level.
    #[inline]
    pub(crate) fn could_be_at(&self, level: Level, verbosity: Option<u8>) -> bool {
        self.header.could_be_at(verbosity.map_or(Rank::of(level), Rank::v))
    }

    /// Whether it was cut to fit, and so may have lost any field, or any part of one.
    #[inline]
    pub(crate) fn is_truncated(&self) -> bool {
        self.header.is_truncated
    }
}

impl fmt::Debug for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Line").field(&self.text()).finish()
    }
}
