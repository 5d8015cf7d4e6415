//! The names of levels, in all the loggers.

use crate::value::Rank;

/// Levels above error, which end a Go program, count as errors.
pub(crate) fn rank(name: &str) -> Option<Rank> {
    const NAMES: [(&str, Rank); 11] = [
        ("info", Rank::INFO),
        ("debug", Rank::DEBUG),
        ("error", Rank::ERROR),
        ("warn", Rank::WARN),
        ("warning", Rank::WARN),
        ("trace", Rank::TRACE),
        ("notice", Rank::INFO),
        ("critical", Rank::ERROR),
        ("fatal", Rank::ERROR),
        ("panic", Rank::ERROR),
        ("dpanic", Rank::ERROR),
    ];
    let named = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    named.map(|&(_, rank)| rank).or_else(|| zap(name)).or_else(|| slog(name))
}

/// `Level(-2)`: zap has no name for what is below debug.
fn zap(name: &str) -> Option<Rank> {
    let depth = name.strip_prefix("Level(-").or(name.strip_prefix("LEVEL(-"))?.strip_suffix(')')?;
    depth.parse::<u8>().ok().map(|_| Rank::TRACE)
}

/// `DEBUG-4`: slog's levels are numbers, which it writes as an offset from a name.
fn slog(name: &str) -> Option<Rank> {
    let (base, offset) = name.split_at(name.find(['+', '-'])?);
    let steps =
        ["debug", "info", "warn", "error"].iter().position(|it| it.eq_ignore_ascii_case(base))?;
    Some(match 4 * steps as i32 - 4 + i32::from(offset.parse::<i16>().ok()?) {
        8.. => Rank::ERROR,
        4.. => Rank::WARN,
        0.. => Rank::INFO,
        -4.. => Rank::DEBUG,
        _ => Rank::TRACE,
    })
}
