//! The parts that every kind of directive has: commas, a target and a level.

use crate::value::Rank;

/// The targets that a directive is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Path {
    pub(super) text: String,
    /// Whether a `*` followed the text, which then need not end where a segment does.
    pub(super) is_prefix: bool,
}

impl Path {
    pub(super) const ANY: Self = Self { text: String::new(), is_prefix: true };

    pub(super) fn parse(target: &str) -> Result<Self, &'static str> {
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
    pub(super) fn covers(&self, target: &str) -> bool {
        if self.is_prefix { target.starts_with(&self.text) } else { is_within(target, &self.text) }
    }
}

/// Splits at commas, except those between brackets or in a quoted value.
pub(super) fn split(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted) = (0_usize, false);
    let is_separator = move |c| {
        match c {
            '"' => is_quoted = !is_quoted,
            '[' | '{' if !is_quoted => depth += 1,
            ']' | '}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0 && !is_quoted
    };
    text.split(is_separator).map(str::trim).filter(|part| !part.is_empty())
}

/// Go's levels at which a program ends. Only a panic compares, and no filter makes that silent.
pub(super) fn is_above_error(level: &str) -> bool {
    ["dpanic", "panic", "fatal"].iter().any(|name| level.eq_ignore_ascii_case(name))
}

/// Reads a level or a verbosity. `None` means that the text looks like neither.
pub(super) fn threshold(text: &str) -> Option<Result<Rank, &'static str>> {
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
