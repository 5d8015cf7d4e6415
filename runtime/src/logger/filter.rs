//! Which events a logger writes.
//!
//! tracing-subscriber's filters do not serve here: they know no verbosity, match a prefix where
//! we match whole segments, and take any unknown word for a target.

use super::{Cause, Error};
use crate::model::rank::Rank;
use crate::model::site;
use std::str::FromStr;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{PoisonError, RwLock};
use tracing::Metadata;
use tracing::level_filters::LevelFilter;

/// A parsed filter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Directives {
    default: Rank,
    /// The longest target first.
    targets: Vec<(String, Rank)>,
}

impl Default for Directives {
    fn default() -> Self {
        Self { default: Rank::INFO, targets: Vec::new() }
    }
}

impl FromStr for Directives {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text, false)
    }
}

impl Directives {
    /// As `RUST_LOG` is read by custom, where a bare word turns on everything in that target.
    pub(crate) fn from_rust_log(text: &str) -> Result<Self, Error> {
        Self::parse(text, true)
    }

    fn parse(text: &str, words_are_targets: bool) -> Result<Self, Error> {
        let mut this = Self::default();
        for directive in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            let bad = |problem| Cause::Filter { directive: directive.to_owned(), problem };
            if let Some(rank) = threshold(directive) {
                this.default = rank.map_err(bad)?;
                continue;
            }
            let (target, rank) = match directive.split_once('=') {
                Some((target, level)) => (target.trim(), threshold(level)),
                None => (directive, words_are_targets.then_some(Ok(Rank::ALL))),
            };
            if directive.contains(['[', '{']) {
                return Err(bad("filters on spans and fields are not supported").into());
            }
            let rank = rank.unwrap_or(Err("that is not a level")).map_err(bad)?;
            let target = target.trim_end_matches("::");
            let is_allowed = |c: char| c.is_alphanumeric() || "_:-./#".contains(c);
            if target.is_empty() || !target.chars().all(is_allowed) {
                return Err(bad("that is not a target").into());
            }
            this.targets.retain(|(earlier, _)| earlier != target);
            this.targets.push((target.to_owned(), rank));
        }
        this.targets.sort_by_key(|(target, _)| std::cmp::Reverse(target.len()));
        Ok(this)
    }

    /// Sets the threshold of every target that has none of its own.
    pub(crate) fn set_default(&mut self, threshold: Rank) {
        self.default = threshold;
    }

    fn threshold(&self, target: &str) -> Rank {
        let found = self.targets.iter().find(|(prefix, _)| is_within(target, prefix));
        found.map_or(self.default, |(_, rank)| *rank)
    }

    /// The lowest and the highest threshold, packed so that one atomic holds both.
    fn range(&self) -> u32 {
        let ranks = || self.targets.iter().map(|(_, rank)| *rank);
        let (least, most) =
            (ranks().fold(self.default, Rank::min), ranks().fold(self.default, Rank::max));
        u32::from(least.0) << 16 | u32::from(most.0)
    }
}

/// Reads a level or a verbosity. `None` means that the text looks like neither.
fn threshold(text: &str) -> Option<Result<Rank, &'static str>> {
    let verbosity = |digits: &str| {
        digits.trim().parse().map(Rank::v).map_err(|_| "a verbosity is a number from 0 to 255")
    };
    let text = text.trim().to_ascii_lowercase();
    Some(Ok(match text.as_str() {
        "off" => Rank::OFF,
        "error" => Rank::ERROR,
        "warn" | "warning" => Rank::WARN,
        "info" => Rank::INFO,
        "debug" => Rank::DEBUG,
        "trace" => Rank::ALL,
        _ if text.parse::<i128>().is_ok() => return Some(verbosity(&text)),
        _ => {
            let (_, digits) = text.split_once('=').filter(|(key, _)| key.trim() == "v")?;
            return Some(verbosity(digits));
        }
    }))
}

/// Whether `target` is `prefix`, or a path inside it.
#[inline]
pub(super) fn is_within(target: &str, prefix: &str) -> bool {
    target.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// A filter that can be replaced while other threads use it.
pub(super) struct Filter {
    /// Answers most questions without the lock.
    range: AtomicU32,
    directives: RwLock<Directives>,
}

impl Filter {
    pub(super) fn new(directives: Directives) -> Self {
        Self { range: AtomicU32::new(directives.range()), directives: RwLock::new(directives) }
    }

    pub(super) fn replace(&self, directives: Directives) {
        let mut current = self.directives.write().unwrap_or_else(PoisonError::into_inner);
        self.range.store(directives.range(), Ordering::Release);
        *current = directives;
    }

    #[inline]
    fn range(&self) -> (Rank, Rank) {
        let range = self.range.load(Ordering::Acquire);
        (Rank((range >> 16) as u16), Rank(range as u16))
    }

    #[inline]
    pub(super) fn threshold(&self, target: &str) -> Rank {
        match self.range() {
            (least, most) if least == most => least,
            _ => self.directives.read().unwrap_or_else(PoisonError::into_inner).threshold(target),
        }
    }

    #[inline]
    pub(super) fn admits(&self, rank: Rank, target: &str) -> bool {
        let (least, most) = self.range();
        rank <= least || (rank <= most && rank <= self.threshold(target))
    }

    /// Spans at info and above always count, so that an error names its object at any filter.
    pub(super) fn wants(&self, metadata: &Metadata<'_>) -> bool {
        let rank = site::rank_of(metadata);
        (metadata.is_span() && rank <= Rank::INFO) || self.admits(rank, metadata.target())
    }

    pub(super) fn max_level(&self) -> LevelFilter {
        self.range().1.max(Rank::INFO).level().into()
    }
}
