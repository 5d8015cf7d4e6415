//! What the formats' readers share: a line as a header and a tree of values.

mod cursor;
pub(crate) mod level;
pub(crate) mod stamp;
pub(crate) mod time;
mod tree;
mod word;

pub(crate) use super::Name;
pub(crate) use cursor::Cursor;
pub(crate) use level::Severity;
pub use tree::Kind;
pub(crate) use tree::{Node, Role, Span, Tree};
pub(crate) use word::{kind_of, number_len};

use crate::DurationStyle;
use crate::format::JsonSettings;
use crate::value::Rank;
use std::time::SystemTime;

/// How deep lists and objects may nest. It keeps every walk over a tree within the stack.
pub(crate) const DEEPEST: usize = 128;

pub(super) const LEVELS: [Rank; 5] =
    [Rank::ERROR, Rank::WARN, Rank::INFO, Rank::DEBUG, Rank::TRACE];

/// What a line says besides its fields, and how its fields are to be understood.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Header {
    /// For a dialect, the format whose values are most like its own.
    pub(crate) format: Name,
    /// The name of a logger's layout that is no format of this crate.
    pub(crate) dialect: Option<&'static str>,
    pub(crate) rank: Rank,
    pub(crate) severity: Severity,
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
