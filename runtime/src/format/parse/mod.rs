//! What the formats' readers share: a line as a header and a tree of values.

mod cursor;
pub(super) mod level;
pub(crate) mod time;
mod tree;

pub(crate) use super::klog::read::{continues_block, opens_block};
pub(crate) use cursor::Cursor;
pub use tree::Kind;
pub(crate) use tree::{Node, Role, Span, Tree};

use super::{json::read as json, klog::read as klog, logfmt::read as logfmt};
use crate::DurationStyle;
use crate::format::JsonSettings;
use crate::text::{Buf, escape};
use crate::value::Rank;
use std::borrow::Cow;
use std::time::SystemTime;

/// How deep lists and objects may nest. It keeps every walk over a tree within the stack.
pub(crate) const DEEPEST: usize = 128;

pub(super) const LEVELS: [Rank; 5] =
    [Rank::ERROR, Rank::WARN, Rank::INFO, Rank::DEBUG, Rank::TRACE];

/// The keys that a logger can add to any line, besides `truncated`.
pub(crate) const ADDED_KEYS: [&str; 4] = ["span", "trace_id", "span_id", "held"];

/// The formats that can be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Name {
    #[default]
    Json,
    Karpenter,
    Zap,
    KubeJson,
    Slog,
    LogrusJson,
    Klog,
    Logrus,
    Logfmt,
}

impl Name {
    pub(crate) const ALL: [Self; 9] = [
        Self::Json,
        Self::Karpenter,
        Self::Zap,
        Self::KubeJson,
        Self::Slog,
        Self::LogrusJson,
        Self::Klog,
        Self::Logrus,
        Self::Logfmt,
    ];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Karpenter => "karpenter",
            Self::Zap => "zap",
            Self::KubeJson => "kube-json",
            Self::Slog => "slog",
            Self::LogrusJson => "logrus-json",
            Self::Klog => "klog",
            Self::Logrus => "logrus",
            Self::Logfmt => "logfmt",
        }
    }

    pub(crate) fn is_json(self) -> bool {
        !matches!(self, Self::Klog | Self::Logrus | Self::Logfmt)
    }

    /// Whether a string looks different from a number or a list with the same text.
    pub(crate) fn marks_strings(self) -> bool {
        !matches!(self, Self::Logrus | Self::Logfmt)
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

/// What a line says besides its fields, and how its fields are to be understood.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Header {
    pub(crate) format: Name,
    pub(crate) rank: Rank,
    /// A format's settings can give several of [`LEVELS`] the name that this line has.
    pub(crate) named_levels: [bool; 5],
    pub(crate) time: Option<SystemTime>,
    pub(crate) logger: Option<Span>,
    pub(crate) caller: Option<Span>,
    pub(crate) message: Span,
    pub(crate) is_truncated: bool,
    /// The unit of a duration that is a number, if the format has such: as a field, as an item of
    /// a field, and further in.
    pub(crate) durations: [Option<DurationStyle>; 3],
    /// The unit of a time that is a number.
    pub(crate) epoch: Option<time::Epoch>,
}

impl Header {
    /// Whether an event of this rank gets this level, given what the format cannot tell apart.
    #[inline]
    pub(crate) fn could_be_at(&self, rank: Rank) -> bool {
        match self.format {
            Name::Klog => rank.min(Rank::INFO) == self.rank,
            Name::KubeJson => rank == self.rank || (rank, self.rank) == (Rank::WARN, Rank::INFO),
            _ if rank.level() == self.rank.level() => true,
            _ => (0..LEVELS.len())
                .any(|at| self.named_levels[at] && LEVELS[at].level() == rank.level()),
        }
    }
}

/// What is known of a line from outside it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hints<'a> {
    /// When a collector saw it, which supplies what its own time lacks.
    pub(crate) collected: Option<SystemTime>,
    /// A JSON format that cannot be guessed, and that the line is likely to have.
    pub(crate) custom: Option<&'a JsonSettings>,
}

/// Fills `tree` from `text`, and gives the header if that is a line of any format.
pub(crate) fn line(text: &str, hints: Hints<'_>, tree: &mut Tree) -> Option<Header> {
    let cursor = Cursor::new(text, tree);
    let header = if text.trim_ascii_start().starts_with('{') {
        json::line(cursor, hints.custom)
    } else if klog::has_header(text.as_bytes()) {
        klog::line(cursor, hints.collected)
    } else {
        logfmt::line(cursor)
    }?;
    Some(Header { time: header.time.or(hints.collected), ..header })
}

/// Fills `tree` from a JSON object of any kind.
pub(crate) fn object(text: &str, tree: &mut Tree) -> Option<()> {
    json::document(&mut Cursor::new(text, tree))
}
