//! The names of levels, in all the loggers.

use crate::value::Rank;
use tracing::Level;

/// What a [`Rank`] cannot say about a line's level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Severity {
    #[default]
    Usual,
    /// The line has no level. It ranks as info.
    Unstated,
    /// A level above error. It ranks as error.
    Fatal,
}

impl Severity {
    pub(crate) fn name(self, rank: Rank) -> Option<&'static str> {
        Some(match (self, rank.level()) {
            (Self::Unstated, _) => return None,
            (Self::Fatal, _) => "fatal",
            (_, Level::ERROR) => "error",
            (_, Level::WARN) => "warn",
            (_, Level::INFO) => "info",
            (_, Level::DEBUG) => "debug",
            _ => "trace",
        })
    }
}

const FATAL: (Rank, Severity) = (Rank::ERROR, Severity::Fatal);
const ERROR: (Rank, Severity) = (Rank::ERROR, Severity::Usual);
const WARN: (Rank, Severity) = (Rank::WARN, Severity::Usual);
const INFO: (Rank, Severity) = (Rank::INFO, Severity::Usual);
const DEBUG: (Rank, Severity) = (Rank::DEBUG, Severity::Usual);
const TRACE: (Rank, Severity) = (Rank::TRACE, Severity::Usual);

/// The spellings of each level, in any letter case. The short ones are those of zerolog, logrus,
/// log15 and syslog.
const NAMES: [(&[&str], (Rank, Severity)); 6] = [
    (&["info", "inf", "notice", "information", "informational"], INFO),
    (&["debug", "dbg", "debu", "dbug"], DEBUG),
    (&["error", "err", "erro", "eror", "severe"], ERROR),
    (&["warn", "warning", "wrn"], WARN),
    (&["trace", "trc", "trac", "trce"], TRACE),
    (
        &[
            "fatal",
            "ftl",
            "fata",
            "panic",
            "pnc",
            "pani",
            "dpanic",
            "critical",
            "crit",
            "alert",
            "emerg",
            "emergency",
        ],
        FATAL,
    ),
];

pub(crate) fn named(name: &str) -> Option<(Rank, Severity)> {
    let row = NAMES.iter().find(|(names, _)| names.iter().any(|it| it.eq_ignore_ascii_case(name)));
    row.map(|&(_, level)| level).or_else(|| Some((zap(name).or(slog(name))?, Severity::Usual)))
}

/// pino's and bunyan's levels, between which a program can add its own.
pub(crate) fn numbered(number: &str) -> Option<(Rank, Severity)> {
    let tens = usize::from(number.parse::<u8>().ok()? / 10);
    [TRACE, DEBUG, INFO, WARN, ERROR, FATAL].get(tens.checked_sub(1)?).copied()
}

/// The levels of klog and capnslog.
pub(crate) fn of_letter(letter: &str) -> Option<(Rank, Severity)> {
    Some(match letter {
        "I" | "N" => INFO,
        "W" => WARN,
        "E" => ERROR,
        "F" | "C" => FATAL,
        "D" => DEBUG,
        "T" => TRACE,
        _ => return None,
    })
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
