//! The text of a filter, and what it means.
//!
//! tracing-subscriber's filters do not serve here: they know no verbosity, match a prefix where
//! we match whole segments, and take any unknown word for a target.

use super::span_directive::{Field, SpanDirective};
use super::syntax::{Path, is_above_error, is_within, split, threshold};
use crate::error::{Cause, Error};
use crate::sorting;
use crate::value::Rank;
use crate::warnings::{DirectiveMissed, DirectivesSkipped};
use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;
use tracing::Metadata;

/// What a filter admits from one target.
#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    pub(crate) rank: Rank,
    /// Debug, if that is admitted without the verbosities that lie before it. Otherwise off.
    pub(super) also: Rank,
}

impl Threshold {
    #[inline]
    pub(super) fn up_to(rank: Rank) -> Self {
        Self { rank, also: Rank::OFF }
    }

    #[inline]
    pub(crate) fn raised(self, rank: Rank) -> Self {
        Self { rank: self.rank.max(rank), ..self }
    }

    #[inline]
    pub(crate) fn admits(self, rank: Rank) -> bool {
        rank <= self.rank || rank == self.also
    }
}

/// A parsed filter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Directives {
    default: Rank,
    /// Whether debug events pass too, beside a lower `default`. It is written `1+debug`.
    default_adds_debug: bool,
    /// The most specific first.
    targets: Vec<Target>,
    pub(super) spans: Vec<SpanDirective>,
    /// Each directive that was taken, in a spelling that the strict reading takes too.
    written: Vec<String>,
    /// The parts of `RUST_LOG` that could not be used, each with the reason.
    skipped: Vec<String>,
}

/// One `target=level`, or one `target[{key}]=level` as it applies to events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub(super) path: Path,
    /// The keys that the event must have.
    keys: Vec<String>,
    threshold: Rank,
    /// The level as it was written.
    level: String,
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
            if let Some((path, keys)) = new.for_events() {
                self.insert(Target { path, keys, threshold: new.threshold, level: String::new() });
            }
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
        let (path, level) = (Path::parse(target)?, level.trim().to_owned());
        self.written.push(format!("{}={level}", target.trim()));
        self.insert(Target { path, keys: Vec::new(), threshold, level });
        Ok(())
    }

    fn insert(&mut self, new: Target) {
        match self.targets.binary_search_by(|it| it.precedence().cmp(&new.precedence())) {
            Ok(same) => self.targets[same] = new,
            Err(place) => self.targets.insert(place, new),
        }
    }

    /// Lays `other` over these. A bare level replaces the bare level, and keeps the targets.
    pub(crate) fn overlay(&mut self, other: &Self) {
        let is_bare = |directive: &String| bare_level(directive).is_some();
        if other.written.iter().any(is_bare) {
            self.written.retain(|directive| !is_bare(directive));
        }
        // They were taken once, so none is refused.
        other.written.iter().for_each(|directive| _ = self.add(directive));
        sorting::by_key(&mut self.written, |directive| !is_bare(directive));
    }

    /// These as the filter for held lines, beside `written`. A target that `written` turns down
    /// is not held, unless these name it at least as closely.
    pub(crate) fn for_holding_beside(&self, written: &Self) -> Self {
        let mut held = self.clone();
        if written.default == Rank::OFF {
            (held.default, held.default_adds_debug) = (Rank::OFF, false);
        }
        let is_down =
            |rank| rank < written.default || (rank == written.default && rank < Rank::INFO);
        let any_is_down =
            written.default == Rank::OFF || written.targets.iter().any(|it| is_down(it.threshold));
        for target in written.targets.iter().filter(|_| any_is_down) {
            let own = self.covering(&target.path.text, &|_| false);
            if own.is_some_and(|own| own.path.text.len() >= target.path.text.len()) {
                continue;
            }
            let asked = own.map_or(self.most_by_default(), |own| own.threshold);
            let threshold = if is_down(target.threshold) { Rank::OFF } else { asked };
            held.insert(Target { threshold, ..target.clone() });
        }
        held
    }

    fn most_by_default(&self) -> Rank {
        if self.default_adds_debug { self.default.max(Rank::DEBUG) } else { self.default }
    }

    pub(crate) fn is_off(&self) -> bool {
        self.range().1 == Rank::OFF && self.spans.is_empty()
    }

    /// The warning that is due, if parts of `RUST_LOG` went unused.
    pub(crate) fn skipped(&self) -> Option<DirectivesSkipped> {
        (!self.skipped.is_empty())
            .then(|| DirectivesSkipped { directives: self.skipped.join(", ") })
    }

    fn covering(&self, target: &str, has_key: &dyn Fn(&str) -> bool) -> Option<&Target> {
        self.targets
            .iter()
            .find(|it| it.path.covers(target) && it.keys.iter().all(|it| has_key(it)))
    }

    /// Whether some directive is for `target` by name.
    #[cfg(feature = "read")]
    pub(crate) fn names(&self, target: &str) -> bool {
        self.targets.iter().any(|it| !it.path.text.is_empty() && it.path.covers(target))
    }

    /// Whether some directive asks for a span's name or target.
    #[cfg(feature = "read")]
    pub(crate) fn names_a_span(&self) -> bool {
        self.spans.iter().any(|it| !it.is_for(None))
    }

    /// What the most specific directive admits of an event, outside any span.
    pub(crate) fn threshold(&self, target: &str, has_key: &dyn Fn(&str) -> bool) -> Threshold {
        match self.covering(target, has_key) {
            Some(directive) => Threshold::up_to(directive.threshold),
            None => Threshold {
                rank: self.default,
                also: if self.default_adds_debug { Rank::DEBUG } else { Rank::OFF },
            },
        }
    }

    /// The highest threshold of the directives that match a span. `has` gets each field that one
    /// asks for, with its place among [`Directives::span_fields`].
    pub(crate) fn threshold_inside(
        &self,
        span: Option<&Metadata<'_>>,
        has: &dyn Fn(usize, &Field) -> bool,
    ) -> Rank {
        let (mut first, mut most) = (0, Rank::OFF);
        for directive in &self.spans {
            let mut fields = (first..).zip(&directive.fields);
            if directive.is_for(span) && fields.all(|(place, field)| has(place, field)) {
                most = most.max(directive.threshold);
            }
            first += directive.fields.len();
        }
        most
    }

    pub(super) fn span_fields(&self) -> impl Iterator<Item = &Field> {
        self.spans.iter().flat_map(|it| &it.fields)
    }

    /// The directive that would change the threshold of `target` if it were spelt right.
    pub(crate) fn missing(&self, target: &str) -> Option<&Target> {
        let by_target = self.targets.iter().filter(|it| it.keys.is_empty());
        let mut closer = by_target.take_while(|it| !it.path.covers(target));
        let missing = closer.find(|it| it.nearly_covers(target))?;
        (missing.threshold != self.threshold(target, &|_| false).rank).then_some(missing)
    }

    /// The lowest and the highest threshold.
    pub(crate) fn range(&self) -> (Rank, Rank) {
        let debug = self.default_adds_debug.then_some(Rank::DEBUG);
        let ranks = || self.targets.iter().map(|it| it.threshold).chain(debug);
        (ranks().fold(self.default, Rank::min), ranks().fold(self.default, Rank::max))
    }
}

impl Target {
    /// As in `EnvFilter`: the longest target, then the most keys, then the last key by spelling.
    fn precedence(&self) -> impl Ord {
        let Self { path, keys, .. } = self;
        (Reverse((path.text.len(), keys.len())), path.is_prefix, &path.text, Reverse(keys))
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

/// Splits off env_logger's pattern for messages, as in `info/timeout`. Only a slash after a level
/// starts one, since a target may have slashes too.
fn split_pattern(text: &str) -> (&str, Option<&str>) {
    let ends_in_level = |it: &str| it.rsplit([',', '=']).next().and_then(threshold).is_some();
    let is_in_brackets =
        |it: &str| it.rfind('[') > it.rfind(']') || it.matches('"').count() % 2 == 1;
    match text.rsplit_once('/') {
        Some((directives, pattern)) if ends_in_level(directives) && !is_in_brackets(directives) => {
            (directives, Some(pattern))
        }
        _ => (text, None),
    }
}
