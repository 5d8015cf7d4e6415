//! Reads the JSON formats.
//!
//! Not through serde_json, because a number must keep its digits, and because klog has JSON values
//! in the middle of its text.

use crate::format::parse::{Cursor, DEEPEST, Kind, Span, number_len};

/// An object that is all of the text. Its entries become the pairs of the tree.
pub(crate) fn document(cursor: &mut Cursor<'_>) -> Option<()> {
    skip_space(cursor);
    cursor.expect("{")?;
    entries(cursor, 0)?;
    skip_space(cursor);
    // A line that was copied out of an array has its comma.
    cursor.tree.is_lax |= cursor.eat(",");
    cursor.peek().is_none().then_some(())
}

#[inline(always)]
pub(crate) fn value(cursor: &mut Cursor<'_>, key: Span, depth: usize) -> Option<()> {
    if cursor.peek()? != b'"' {
        return unquoted(cursor, key, depth);
    }
    let text = cursor.quoted()?;
    cursor.tree.push(key, Kind::Text, text);
    Some(())
}

fn unquoted(cursor: &mut Cursor<'_>, key: Span, depth: usize) -> Option<()> {
    let start = cursor.at;
    let kind = match cursor.peek()? {
        b'{' | b'[' if depth == DEEPEST => return None,
        b'{' => cursor.expect("{").map(|()| Kind::Object),
        b'[' => cursor.expect("[").map(|()| Kind::List),
        b't' => cursor.expect("true").map(|()| Kind::Bool),
        b'f' => cursor.expect("false").map(|()| Kind::Bool),
        b'n' => cursor.expect("null").map(|()| Kind::Null),
        _ => (number_len(cursor.rest()).map(|len| cursor.at += len))
            .map_or_else(|| not_finite(cursor), |()| Some(Kind::Number)),
    }?;
    let at = cursor.tree.push(key, kind, Span::default());
    match kind {
        Kind::Object => entries(cursor, depth + 1)?,
        Kind::List => separated(cursor, "]", |cursor| value(cursor, Span::default(), depth + 1))?,
        _ => {}
    }
    cursor.tree.close(at, cursor.since(start));
    Some(())
}

/// Python writes these with no quotes.
#[cold]
fn not_finite(cursor: &mut Cursor<'_>) -> Option<Kind> {
    cursor.tree.is_lax = true;
    ["NaN", "Infinity", "-Infinity"].iter().any(|it| cursor.eat(it)).then_some(Kind::Text)
}

fn entries(cursor: &mut Cursor<'_>, depth: usize) -> Option<()> {
    separated(cursor, "}", |cursor| {
        let key = cursor.quoted()?;
        skip_space(cursor);
        cursor.expect(":")?;
        skip_space(cursor);
        value(cursor, key, depth)
    })
}

#[inline(always)]
fn separated(
    cursor: &mut Cursor<'_>,
    close: &str,
    mut item: impl FnMut(&mut Cursor<'_>) -> Option<()>,
) -> Option<()> {
    skip_space(cursor);
    if cursor.eat(close) {
        return Some(());
    }
    loop {
        item(cursor)?;
        skip_space(cursor);
        if !cursor.eat(",") {
            return cursor.expect(close);
        }
        skip_space(cursor);
    }
}

#[inline(always)]
fn skip_space(cursor: &mut Cursor<'_>) {
    cursor.take_while(|byte| byte.is_ascii_whitespace());
}
