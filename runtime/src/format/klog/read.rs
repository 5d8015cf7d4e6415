//! Reads klog's text, structured or not.

use crate::DurationStyle;
use crate::format::description::Keys;
use crate::format::json::read as json;
use crate::format::parse::{Cursor, Header, Kind, Name, Span, level, stamp, time};
use std::time::SystemTime;

const KEYS: Keys<'_> = Name::Klog.keys();
/// What follows the level's letter. A zero stands for any digit.
const TIME: &[u8] = b"0000 00:00:00.000000 ";

pub(crate) fn has_header(line: &[u8]) -> bool {
    let [b'I' | b'W' | b'E' | b'F', rest @ ..] = line else { return false };
    let fits = |(byte, like): (&u8, &u8)| byte == like || *like == b'0' && byte.is_ascii_digit();
    rest.len() >= TIME.len() && rest.iter().zip(TIME).all(fits)
}

/// Whether this much of a record ends with the start of a block.
pub(crate) fn opens_block(record: &[u8]) -> bool {
    let message = || record.splitn(2, |&byte| byte == b']').nth(1);
    let is_structured = || message().is_some_and(|message| message.starts_with(b" \""));
    record.ends_with(b"=<") && has_header(record) && is_structured()
}

pub(crate) fn continues_block(line: &[u8]) -> bool {
    line.starts_with(b"\t") || line.starts_with(b" >")
}

/// The text must have a header.
pub(crate) fn line(mut cursor: Cursor<'_>, collected: Option<SystemTime>) -> Option<Header> {
    let source = cursor.source;
    let (rank, severity) = level::of_letter(&source[..1])?;
    let parts = [1, 3, 6, 9, 12].map(|at| source[at..at + 2].parse().unwrap_or_default());
    let nanos = source[15..21].parse::<i32>().ok()? * 1_000;
    let time = time::without_year(parts, nanos, collected.unwrap_or_else(SystemTime::now));

    cursor.at = 1 + TIME.len();
    cursor.take_while(|byte| byte == b' ');
    cursor.take_while(|byte| byte.is_ascii_digit());
    cursor.expect(" ")?;
    let caller = cursor.take_while(|byte| !matches!(byte, b']' | b'\n'));
    let caller = Some(caller).filter(|it| !source[it.range()].starts_with("???"));
    cursor.expect("]")?;
    cursor.eat(" ");

    let start = cursor.at;
    let mut quotes_keys = None;
    let message = structured(&mut cursor).unwrap_or_else(|| {
        cursor.at = start;
        cursor.tree.nodes.clear();
        quotes_keys = klogr(&mut cursor);
        quotes_keys.map(|(message, _)| message).unwrap_or_else(|| {
            cursor.tree.nodes.clear();
            Span::new(start..source.len())
        })
    });
    let tree = cursor.tree;
    let logger = quotes_keys.and_then(|(_, name)| name);
    let logger = logger.or_else(|| tree.take_text(tree.find(KEYS.logger)));
    tree.mark_error(tree.find(if quotes_keys.is_some() { "error" } else { KEYS.error }));
    Some(Header {
        format: Name::Klog,
        dialect: quotes_keys.map(|_| "klogr"),
        rank,
        severity,
        time: time.map(|local| stamp::in_zone_of(local, collected)),
        logger,
        caller,
        message,
        is_truncated: tree.restore_keys(|key| KEYS.reserved(true).any(|it| it == key)),
        durations: [None, Some(DurationStyle::Nanos), Some(DurationStyle::Nanos)],
        ..Header::default()
    })
}

/// Reads the pairs, and gives the message.
fn structured(cursor: &mut Cursor<'_>) -> Option<Span> {
    let message = cursor.quoted()?;
    while !cursor.rest().trim_ascii_start().is_empty() {
        cursor.expect(" ")?;
        let key = cursor.key()?;
        value(cursor, key)?;
    }
    Some(message)
}

/// Reads klogr's `name "msg"="text" "key"=1`, and gives the message and the logger's name.
fn klogr(cursor: &mut Cursor<'_>) -> Option<(Span, Option<Span>)> {
    let name = cursor.take_while(|byte| !matches!(byte, b' ' | b'"'));
    let len = cursor.source[name.range()].trim_end_matches(':').len();
    while cursor.skip_blanks() > 0 || cursor.peek().is_some() {
        if cursor.peek().is_some() {
            let key = cursor.quoted()?;
            cursor.expect("=")?;
            value(cursor, key)?;
        }
    }
    let message = cursor.tree.take_text(cursor.tree.find("msg"))?;
    Some((message, (len > 0).then(|| name.part(0..len))))
}

fn value(cursor: &mut Cursor<'_>, key: Span) -> Option<()> {
    let (start, nodes) = (cursor.at, cursor.tree.nodes.len());
    if json::value(cursor, key, 0).is_some() && matches!(cursor.peek(), None | Some(b' ')) {
        return Some(());
    }
    cursor.at = start;
    cursor.tree.nodes.truncate(nodes);
    let text = match cursor.rest() {
        [b'"', ..] => None,
        [b'<'] | [b'<', b'\n', ..] => block(cursor),
        _ => go_value(cursor),
    }?;
    cursor.tree.push(key, Kind::Text, text);
    Some(())
}

fn block(cursor: &mut Cursor<'_>) -> Option<Span> {
    let start = cursor.tree.text.len();
    let mut lines = 0;
    cursor.expect("<")?;
    while cursor.eat("\n\t") {
        let line = cursor.take_while(|byte| byte != b'\n');
        cursor.tree.text.extend([&cursor.source[line.range()], "\n"]);
        lines += 1;
    }
    cursor.expect("\n >")?;
    // A final newline adds no line, so it shows only where there is no other.
    Some(Span::new(start..cursor.tree.text.len() - usize::from(lines > 1)))
}

/// Before 2.100, klog wrote what `%+v` gives: `[a b]`, `{Name:web Ready:true}`.
fn go_value(cursor: &mut Cursor<'_>) -> Option<Span> {
    let (start, mut depth) = (cursor.at, 0_usize);
    while let Some(byte) = cursor.peek().filter(|&byte| byte != b' ' || depth > 0) {
        match byte {
            b'[' | b'{' | b'(' => depth += 1,
            b']' | b'}' | b')' => depth = depth.checked_sub(1)?,
            b'\n' => return None,
            _ => {}
        }
        cursor.at += 1;
    }
    (depth == 0).then(|| cursor.since(start))
}
