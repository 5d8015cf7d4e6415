//! `key=value` pairs that follow a message, with nothing to mark where it ends.

use crate::format::parse::{Cursor, Span, kind_of};
use crate::format::read::json_value;

const LONGEST_KEY: usize = 128;

/// The length of the key that `text` starts with, if `=` follows it.
pub(super) fn key_len(text: &str) -> Option<usize> {
    let is_in_key = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-/#".contains(byte);
    let len = text.bytes().take(LONGEST_KEY).take_while(is_in_key).count();
    let has_start = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let rest = &text.as_bytes()[len..];
    (has_start && rest.starts_with(b"=") && !rest.starts_with(b"==")).then_some(len)
}

/// Reads the pairs that end the line, in which a value with a space is quoted, and gives the
/// message before them.
pub(super) fn after_message(cursor: &mut Cursor<'_>) -> Span {
    let (source, start, nodes) = (cursor.source, cursor.at, cursor.tree.nodes.len());
    let mut end = start;
    while cursor.peek().is_some() {
        if quoted_pair(cursor).is_none() {
            // What looked like pairs so far was a part of the message.
            cursor.tree.nodes.truncate(nodes);
            cursor.take_while(|byte| byte != b' ');
            end = cursor.at;
        }
        cursor.skip_blanks();
    }
    Span::new(start..start + source[start..end].trim_end().len())
}

/// On failure the cursor stays past what it read, so that no text is read twice.
fn quoted_pair(cursor: &mut Cursor<'_>) -> Option<()> {
    let key = key(cursor)?;
    if matches!(cursor.rest(), [b'"', ..] | [b'{' | b'[', b'"' | b'{', ..]) {
        let read = json_value(cursor, key, 0);
        cursor.step_back_to_character();
        return read.filter(|()| matches!(cursor.peek(), None | Some(b' ')));
    }
    let word = cursor.take_while(|byte| byte != b' ');
    cursor.tree.push(key, kind_of(&cursor.source[word.range()]), word);
    Some(())
}

fn key(cursor: &mut Cursor<'_>) -> Option<Span> {
    let key = Span::new(cursor.at..cursor.at + key_len(cursor.text())?);
    cursor.at = key.range().end + 1;
    Some(key)
}

/// Reads the pairs up to `end`, in which any value may have spaces, and gives the text before them.
pub(super) fn unquoted(cursor: &mut Cursor<'_>, end: usize) -> Span {
    let source = cursor.source;
    let is_pair = key_len(cursor.text()).is_some();
    let message = if is_pair { cursor.since(cursor.at) } else { until_key(cursor, end) };
    while cursor.at < end
        && let Some(key) = key(cursor)
    {
        let value = until_key(cursor, end);
        let (text, next) = (&source[value.range()], cursor.at);
        let mut unescaped = None;
        if text.starts_with('"') {
            // Read from the value alone, so that an open quote cannot run on through the line.
            (cursor.source, cursor.at) = (&source[..value.range().end], value.range().start);
            unescaped = cursor.quoted().filter(|_| cursor.peek().is_none());
            (cursor.source, cursor.at) = (source, next);
        }
        cursor.tree.push(key, kind_of(text), unescaped.unwrap_or(value));
    }
    message
}

/// Steps to the next key that is outside quotes and brackets, and gives the text before it.
fn until_key(cursor: &mut Cursor<'_>, end: usize) -> Span {
    let (start, text) = (cursor.at, &cursor.source[cursor.at.min(end)..end]);
    let is_before_key =
        |&(at, byte): &(usize, u8)| byte == b' ' && key_len(&text[at + 1..]).is_some();
    let space = outermost(text).find(is_before_key).map(|(at, _)| at);
    cursor.at = space.map_or(end, |at| start + at + 1);
    Span::new(start..start + text[..space.unwrap_or(text.len())].trim_end().len())
}

/// The bytes of `text` that are outside quotes and brackets, each with its place. A closing bracket
/// that nothing opened is among them.
pub(super) fn outermost(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut depth, mut is_quoted, mut is_escaped) = (0_usize, false, false);
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let was_outside = depth == 0 && !is_quoted;
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = is_quoted,
            b'"' => is_quoted = !is_quoted,
            b'(' | b'[' | b'{' if !is_quoted => depth += 1,
            b')' | b']' | b'}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outside
    })
}
