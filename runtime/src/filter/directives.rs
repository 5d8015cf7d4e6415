//! The text of a filter, and what it means.
//!
//! tracing-subscriber's filters do not serve here: they know no verbosity, match a prefix where
//! we match whole segments, and take any unknown word for a target.

use super::span_directive::SpanDirective;
use crate::error::{Cause, Error};
use crate::value::Rank;
use crate::warnings::{DirectiveMissed, DirectivesSkipped};
use std::fmt;
use std::str::FromStr;

/// What a filter admits from one target.
#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    pub(crate) rank: Rank,
    /// Whether debug itself is admitted too, without the verbosities that lie before it.
    pub(crate) adds_debug: bool,
}

impl Threshold {
    #[inline(always)]
    pub(crate) fn raised(self, rank: Rank) -> Self {
        Self { rank: self.rank.max(rank), ..self }
    }

    #[inline(always)]
    pub(crate) fn admits(self, rank: Rank) -> bool {
        rank <= self.rank || (self.adds_debug && rank == Rank::DEBUG)
    }
}

/// A parsed filter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Directives {
    default: Rank,
    /// Whether debug events pass too, beside a lower `default`. It is written `1+debug`.
    default_adds_debug: bool,
    /// The longest target first.
    targets: Vec<Target>,
    pub(super) spans: Vec<SpanDirective>,
    /// Each directive that was taken, in a spelling that the strict reading takes too.
    written: Vec<String>,
    /// The parts of `RUST_LOG` that could not be used, each with the reason.
    skipped: Vec<String>,
}

/// One `target=level`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub(crate) path: Path,
    threshold: Rank,
    /// The level as it was written.
    level: String,
}

/// The targets that a directive is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Path {
    pub(crate) text: String,
    /// Whether a `*` followed the text, which then need not end where a segment does.
    is_prefix: bool,
}

impl Path {
    pub(crate) fn parse(target: &str) -> Result<Self, &'static str> {
        let (text, is_prefix) = match target.trim().strip_suffix('*') {
            Some(prefix) => (prefix, true),
            None => (target.trim().trim_end_matches("::"), false),
        };
        let is_allowed = |c: char| c.is_alphanumeric() || "_:-./#".contains(c);
        if text.is_empty() || !text.chars().all(is_allowed) {
            return Err("that is not a target");
        }
        Ok(Self { text: text.into(), is_prefix })
    }

    #[inline]
    pub(crate) fn covers(&self, target: &str) -> bool {
        if self.is_prefix { target.starts_with(&self.text) } else { is_within(target, &self.text) }
    }
}

impl fmt::Display for Directives {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.written.is_empty() {
            f.write_str("info")
        } else {
            f.write_str(&self.written.join(","))
        }
    }
}

impl Default for Directives {
    fn default() -> Self {
        let (targets, spans, written, skipped) = Default::default();
        Self { default: Rank::INFO, default_adds_debug: false, targets, spans, written, skipped }
    }
}

impl FromStr for Directives {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut this = Self::default();
        for directive in split(text) {
            let bad = |problem| Cause::Filter { directive: directive.to_owned(), problem };
            this.add(directive).map_err(bad)?;
        }
        Ok(this)
    }
}

impl Directives {
    /// Takes what it can from `RUST_LOG`, which other programs read too. If that is nothing, the
    /// directives so far stay.
    pub(crate) fn with_rust_log(self, text: &str) -> Self {
        let (text, pattern) = split_pattern(text);
        let (mut usable, mut skipped) = (Self::default(), Vec::new());
        let mut is_used = false;
        for directive in split(text) {
            match usable.add_customary(directive) {
                Ok(()) => is_used = true,
                Err(problem) => skipped.push(format!("{directive} ({problem})")),
            }
        }
        skipped.extend(pattern.map(|it| format!("/{it} (filters on messages are not supported)")));
        let kept = if is_used || skipped.is_empty() { usable } else { self };
        Self { skipped, ..kept }
    }

    /// In `RUST_LOG`, a target without a level turns on everything in it.
    fn add_customary(&mut self, directive: &str) -> Result<(), &'static str> {
        match directive.strip_suffix('=') {
            Some(span) if is_for_spans(span) => self.add(span),
            None if is_for_spans(directive) => self.add(directive),
            Some(target) => self.add_target(target, "trace"),
            None if is_above_error(directive) => self.add_target(directive, "trace"),
            None if directive.contains('=') => self.add(directive),
            None if threshold(directive).is_some() => self.add(directive),
            None => self.add(directive).or_else(|_| self.add_target(directive, "trace")),
        }
    }

    fn add(&mut self, directive: &str) -> Result<(), &'static str> {
        if let Some(default) = bare_level(directive) {
            (self.default, self.default_adds_debug) = default?;
        } else if is_for_spans(directive) {
            let new = SpanDirective::parse(directive)?;
            self.spans.retain(|earlier| !earlier.selects_the_same_as(&new));
            self.spans.push(new);
        } else {
            let (target, level) = directive.split_once('=').unwrap_or((directive, ""));
            return self.add_target(target, level);
        }
        self.written.push(directive.to_owned());
        Ok(())
    }

    fn add_target(&mut self, target: &str, level: &str) -> Result<(), &'static str> {
        let threshold = threshold(level).unwrap_or(Err("that is not a level"))?;
        let new = Target { path: Path::parse(target)?, threshold, level: level.trim().into() };
        self.written.push(format!("{}={}", target.trim(), new.level));
        match self.targets.binary_search_by(|it| it.precedence().cmp(&new.precedence())) {
            Ok(same) => self.targets[same] = new,
            Err(place) => self.targets.insert(place, new),
        }
        Ok(())
    }

    /// Sets the threshold of every target that has none of its own.
    pub(crate) fn set_verbosity(&mut self, verbosity: u8) {
        (self.default, self.default_adds_debug) = (Rank::v(verbosity), false);
        self.written.retain(|directive| bare_level(directive).is_none());
        self.written.insert(0, format!("v={verbosity}"));
    }

    pub(crate) fn is_off(&self) -> bool {
        self.range().1 == Rank::OFF && self.spans.is_empty()
    }

    /// The warning that is due, if parts of `RUST_LOG` went unused.
    pub(crate) fn skipped(&self) -> Option<DirectivesSkipped> {
        (!self.skipped.is_empty())
            .then(|| DirectivesSkipped { directives: self.skipped.join(", ") })
    }

    fn covering(&self, target: &str) -> Option<&Target> {
        self.targets.iter().find(|it| it.path.covers(target))
    }

    /// Whether `target` has a threshold of its own.
    #[cfg(feature = "read")]
    pub(crate) fn covers(&self, target: &str) -> bool {
        self.covering(target).is_some()
    }

    /// The threshold of each span directive, with its fields if it asks for nothing else.
    #[cfg(feature = "read")]
    pub(crate) fn in_spans(
        &self,
    ) -> impl Iterator<Item = (Rank, Option<&[super::span_directive::Wanted]>)> {
        self.spans.iter().map(|it| (it.threshold, it.only_fields()))
    }

    pub(crate) fn threshold(&self, target: &str) -> Threshold {
        match self.covering(target) {
            Some(directive) => Threshold { rank: directive.threshold, adds_debug: false },
            None => Threshold { rank: self.default, adds_debug: self.default_adds_debug },
        }
    }

    /// The directive that would change the threshold of `target` if it were spelt right.
    pub(crate) fn missing(&self, target: &str) -> Option<&Target> {
        let mut closer = self.targets.iter().take_while(|it| !it.path.covers(target));
        let missing = closer.find(|it| it.nearly_covers(target))?;
        (missing.threshold != self.threshold(target).rank).then_some(missing)
    }

    /// The lowest and the highest threshold.
    pub(crate) fn range(&self) -> (Rank, Rank) {
        let debug = self.default_adds_debug.then_some(Rank::DEBUG);
        let ranks = || self.targets.iter().map(|it| it.threshold).chain(debug);
        (ranks().fold(self.default, Rank::min), ranks().fold(self.default, Rank::max))
    }
}

impl Target {
    fn precedence(&self) -> impl Ord {
        (std::cmp::Reverse(self.path.text.len()), self.path.is_prefix, self.path.text.as_str())
    }

    /// Whether this names the package of `target`, as `node-agent` does for `node_agent`, or its
    /// family, as `kube` does for `kube_runtime`.
    fn nearly_covers(&self, target: &str) -> bool {
        let Some((start, rest)) = target.split_at_checked(self.path.text.len()) else {
            return false;
        };
        let as_in_rust = self.path.text.bytes().map(|byte| if byte == b'-' { b'_' } else { byte });
        let is_family = || rest.starts_with('_') && !self.path.text.contains("::");
        as_in_rust.eq(start.bytes())
            && (self.path.is_prefix || is_within(target, start) || is_family())
    }

    pub(crate) fn warning(&self, missed: &str) -> DirectiveMissed {
        let path = self.path.text.replace('-', "_");
        let spell = |path: &str, is_prefix: bool| {
            format!("{path}{}={}", if is_prefix { "*" } else { "" }, self.level)
        };
        DirectiveMissed {
            directive: spell(&self.path.text, self.path.is_prefix),
            missed: missed.split_once("::").map_or(missed, |(name, _)| name).to_owned(),
            suggestion: spell(&path, self.path.is_prefix || !is_within(missed, &path)),
        }
    }
}

fn is_for_spans(directive: &str) -> bool {
    directive.contains(['[', ']', '{', '}'])
}

/// Reads a directive that has no target: its rank, and whether `+debug` follows.
fn bare_level(directive: &str) -> Option<Result<(Rank, bool), &'static str>> {
    let before_debug = directive.strip_suffix("+debug");
    Some(threshold(before_debug.unwrap_or(directive))?.map(|rank| (rank, before_debug.is_some())))
}

/// Splits a filter at its commas, except those between brackets.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let is_separator = move |c| {
        match c {
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|directive| !directive.is_empty())
}

/// Splits off env_logger's pattern for messages, as in `info/timeout`. Only a slash after a level
/// starts one, since a target may have slashes too.
fn split_pattern(text: &str) -> (&str, Option<&str>) {
    let ends_in_level = |it: &str| it.rsplit([',', '=']).next().and_then(threshold).is_some();
    let is_in_brackets = |it: &str| it.rfind('[') > it.rfind(']');
    match text.rsplit_once('/') {
        Some((directives, pattern)) if ends_in_level(directives) && !is_in_brackets(directives) => {
            (directives, Some(pattern))
        }
        _ => (text, None),
    }
}

/// Go's levels at which a program ends. Only a panic compares, and no filter makes that silent.
fn is_above_error(level: &str) -> bool {
    ["dpanic", "panic", "fatal"].iter().any(|name| level.eq_ignore_ascii_case(name))
}

/// Reads a level or a verbosity. `None` means that the text looks like neither.
pub(crate) fn threshold(text: &str) -> Option<Result<Rank, &'static str>> {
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
        _ if is_above_error(&text) => Rank::OFF,
        _ if text.parse::<i128>().is_ok() => return Some(verbosity(&text)),
        _ => {
            let (_, digits) = text.split_once('=').filter(|(key, _)| key.trim() == "v")?;
            return Some(verbosity(digits));
        }
    }))
}

/// Whether `target` is `prefix`, or a path inside it.
#[inline]
pub(crate) fn is_within(target: &str, prefix: &str) -> bool {
    target.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}
