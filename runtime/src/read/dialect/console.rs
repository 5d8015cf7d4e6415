//! Lines that were meant for a person: a time, a level, and then the rest in some logger's style.
//!
//! | Logger | Line |
//! |---|---|
//! | zap's console, Istio | `TIME⇥INFO⇥name⇥message⇥{"key": 1}` |
//! | tracing's `fmt`, slog's default | `TIME  INFO span{key=1}: target: message key=1` |
//! | zerolog's console | `TIME INF main.go:12 > message key=1` |
//! | logrus on a terminal | `INFO[0007] message  key=1` |
//! | capnslog | `TIME I \| name: message` |
//! | CoreDNS, nginx, hclog | `TIME [INFO] message` |
//! | env_logger | `[TIME INFO target] message` |

use super::{columns, keyed, pairs, tracing_fmt};
use crate::format::parse::{Cursor, Header, Hints, Kind, Name, Severity, Span, Tree, level, stamp};
use crate::value::Rank;

type Level = (Rank, Severity);

/// Reads what follows the level, and says which dialect that was.
type Body = fn(&mut Cursor<'_>, &mut Header) -> &'static str;

/// What a line starts with.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    NoTime,
    /// A time that means little by itself: a number, a time of day, or the form that collectors
    /// put before any text.
    Doubtful,
    Time,
    /// A time after a bracket that is still open.
    Bracket,
}

pub(super) fn line(text: &str, hints: Hints<'_>, tree: &mut Tree) -> Option<Header> {
    let cursor = &mut Cursor::new(text, tree);
    let mut header = Header { format: Name::Logfmt, ..Header::default() };
    let start = time(cursor, &mut header, hints);
    let gap = cursor.skip_blanks();
    if start == Start::NoTime && gap > 1 {
        return None;
    }
    let after_time = cursor.at;
    let (level, body) = level(cursor, start, gap).or_else(|| {
        cursor.at = after_time;
        let level = level_among_words(cursor.text()).filter(|_| start != Start::NoTime);
        let unstated = (start == Start::Time).then_some((Rank::INFO, Severity::Unstated));
        Some((level.or(unstated)?, all_message as Body))
    })?;
    (header.rank, header.severity) = level;
    header.dialect = Some(body(cursor, &mut header));
    keyed::take_others(&mut header, cursor.tree);
    Some(header)
}

fn time(cursor: &mut Cursor<'_>, header: &mut Header, hints: Hints<'_>) -> Start {
    let is_bracketed = cursor.eat("[");
    if is_bracketed {
        cursor.skip_blanks();
    }
    let rest = cursor.text();
    let start = if let Some((time, len)) = stamp::leading(rest, hints.collected) {
        (header.time, cursor.at) = (Some(time), cursor.at + len);
        if is_bracketed || rest.as_bytes()[10] != b'T' { Start::Time } else { Start::Doubtful }
    } else if let Some((time, len)) = stamp::leading_epoch(rest) {
        (header.time, cursor.at) = (Some(time), cursor.at + len);
        Start::Doubtful
    } else if undated_time(cursor).is_some() || cursor.eat("<nil>") {
        Start::Doubtful
    } else {
        cursor.at = 0;
        return Start::NoTime;
    };
    if is_bracketed && !cursor.eat("]") { Start::Bracket } else { start }
}

/// Keeps `3:04PM`, `10:02:11.5` or `0.002s` as a field, since it gives no date.
fn undated_time(cursor: &mut Cursor<'_>) -> Option<()> {
    let start = cursor.at;
    cursor.peek().filter(u8::is_ascii_digit)?;
    let digits = cursor.take_while(|byte| matches!(byte, b'0'..=b'9' | b':' | b'.' | b','));
    let key = if cursor.source[digits.range()].contains(':') {
        _ = cursor.eat("AM") || cursor.eat("PM");
        "clock"
    } else {
        cursor.expect("s").map(|()| "uptime")?
    };
    cursor.tree.push_named(key, Kind::Text, cursor.since(start));
    Some(())
}

/// Steps over the level. How it is written tells how the rest is.
fn level(cursor: &mut Cursor<'_>, start: Start, gap: usize) -> Option<(Level, Body)> {
    if cursor.eat("[") {
        let inside = cursor.take_while(|byte| byte != b']');
        cursor.expect("]")?;
        let text = cursor.source[inside.range()].trim();
        if let Some(level) = level::named(text) {
            return Some((level, all_message));
        }
        // capnslog can have the caller here.
        columns::is_caller(text).then_some(())?;
        cursor.tree.push_named("caller", Kind::Text, inside);
        cursor.skip_blanks();
    }
    let word = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"()+-?".contains(&byte));
    let (word, rest) = (&cursor.source[word.range()], cursor.text());
    if start != Start::NoTime && word.len() == 1 && cursor.eat(" |") {
        return Some((level::of_letter(word)?, capnslog));
    }
    if word == "???" && start != Start::NoTime {
        return Some(((Rank::INFO, Severity::Unstated), zerolog));
    }
    let is_wide = rest.starts_with("  ") && (gap > 1 || rest.ends_with('}'));
    let body: Body = match rest.as_bytes() {
        [b'\t', ..] => columns::body,
        _ if is_wide && matches!(start, Start::Time | Start::Doubtful) => columns::body,
        // `error reading the file` is a message.
        _ if word.contains(char::is_lowercase) => return None,
        _ if start == Start::Bracket => env_logger,
        [b'[', ..] if word.len() == 4 => logrus,
        [b':', ..] => cursor.expect(":").map(|()| all_message as Body)?,
        [] | [b' ', ..] if word.len() == 3 => zerolog,
        [] | [b' ', ..] => tracing_fmt::body,
        _ => return None,
    };
    Some((level::named(word)?, body))
}

/// Python, Java and Envoy put a name or a thread before the level.
fn level_among_words(text: &str) -> Option<Level> {
    const WORDS_SEARCHED: usize = 4;
    let words = text.split_inclusive([' ', '\t', ']', '|']);
    let mut words = words.filter(|word| word.contains(char::is_alphanumeric)).take(WORDS_SEARCHED);
    words.find_map(|word| {
        let name = word.trim_matches(|c: char| !c.is_alphanumeric());
        level::named(name).filter(|_| word.ends_with(']') || !name.contains(char::is_lowercase))
    })
}

fn all_message(cursor: &mut Cursor<'_>, header: &mut Header) -> &'static str {
    cursor.skip_blanks();
    header.message = Span::new(cursor.at..cursor.source.len());
    "other-text"
}

fn capnslog(cursor: &mut Cursor<'_>, header: &mut Header) -> &'static str {
    cursor.skip_blanks();
    header.logger = cursor.word_before(": ");
    all_message(cursor, header);
    "capnslog"
}

fn env_logger(cursor: &mut Cursor<'_>, header: &mut Header) -> &'static str {
    cursor.skip_blanks();
    header.logger = cursor.word_before("]");
    cursor.eat("]");
    all_message(cursor, header);
    "env-logger"
}

fn zerolog(cursor: &mut Cursor<'_>, header: &mut Header) -> &'static str {
    cursor.skip_blanks();
    let start = cursor.at;
    header.caller =
        cursor.word_before(" >").filter(|it| columns::is_caller(&cursor.source[it.range()]));
    if header.caller.is_none() {
        cursor.at = start;
    }
    cursor.skip_blanks();
    header.message = pairs::after_message(cursor);
    "zerolog-console"
}

/// In brackets, logrus has the time or the seconds since the program started.
fn logrus(cursor: &mut Cursor<'_>, header: &mut Header) -> &'static str {
    cursor.eat("[");
    let inside = cursor.take_while(|byte| byte != b']');
    cursor.eat("]");
    header.time = stamp::whole(&cursor.source[inside.range()], None);
    if header.time.is_none() {
        cursor.tree.push_named("uptime", Kind::Text, inside);
    }
    cursor.skip_blanks();
    header.message = pairs::after_message(cursor);
    "logrus-console"
}
