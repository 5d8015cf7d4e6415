//! Levels and Kubernetes verbosities on one scale.

use super::log_level;
use tracing::Level;
use tracing::level_filters::LevelFilter;

/// How verbose something is. A threshold admits every rank up to its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(pub(crate) u16);

impl Rank {
    /// As a threshold, admits no event. As a field's rank, is always admitted.
    pub(crate) const OFF: Self = Self(0);
    pub const ERROR: Self = Self(1);
    pub const WARN: Self = Self(2);
    pub const INFO: Self = Self::v(0);
    pub const DEBUG: Self = Self::v(4);
    pub const TRACE: Self = Self::v(5);
    pub(crate) const ALL: Self = Self::v(u8::MAX);
    /// How many values [`Rank::step`] has.
    pub(crate) const STEPS: usize = Self::TRACE.0 as usize + 1;

    pub const fn v(verbosity: u8) -> Self {
        Self(3 + verbosity as u16)
    }

    /// Warnings and errors count as 0.
    pub(crate) const fn verbosity(self) -> u8 {
        self.0.saturating_sub(Self::INFO.0) as u8
    }

    /// Its place among the levels that a field can have, for which all verbosities of trace are one.
    #[inline]
    pub(crate) const fn step(self) -> u8 {
        (if self.0 < Self::TRACE.0 { self.0 } else { Self::TRACE.0 }) as u8
    }

    #[inline]
    pub const fn level(self) -> Level {
        match self.0 {
            ..=1 => Level::ERROR,
            2 => Level::WARN,
            3 => Level::INFO,
            4..=7 => Level::DEBUG,
            _ => Level::TRACE,
        }
    }

    #[inline]
    pub(crate) const fn of(level: Level) -> Self {
        match level {
            Level::ERROR => Self::ERROR,
            Level::WARN => Self::WARN,
            Level::INFO => Self::INFO,
            Level::DEBUG => Self::DEBUG,
            Level::TRACE => Self::TRACE,
        }
    }

    /// The most that any subscriber of this process wants, or its `log` logger.
    pub(crate) fn wanted() -> Self {
        Self::up_to(LevelFilter::current().max(log_level::max_level()))
    }

    /// The most that `filter` admits.
    pub(crate) fn up_to(filter: LevelFilter) -> Self {
        match filter.into_level() {
            None => Self::OFF,
            Some(Level::TRACE) => Self::ALL,
            Some(level) => Self::of(level),
        }
    }
}
