//! Quoted strings, in each style that the formats use.

use super::scan::{self, Bare, Clean, Quoted};
use super::{Buf, printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    /// zap's own JSON strings: only what JSON requires.
    Zap,
    /// `Zap`, and also DEL and the C1 controls, which terminals obey.
    Strict,
    /// log/slog's own JSON strings: `Zap`, and also the line and paragraph separators.
    Slog,
    /// Go's `encoding/json` without HTML escaping, as zap calls it.
    GoJson,
    /// Go's `encoding/json` with its defaults, as klog calls it.
    GoJsonHtml,
    /// Go's `strconv.Quote`.
    Go,
}

scan::clean! {
    InZap: b' '..=0xff except b"\"\\";
    /// The C1 controls start with 0xc2.
    InStrict: b' '..=0xff except b"\"\\\x7f\xc2";
    /// The line and paragraph separators start with 0xe2.
    InGoJson: b' '..=0xff except b"\"\\\xe2";
    InGoJsonHtml: b' '..=0xff except b"\"\\\xe2<>&";
    AsciiInHtml: b' '..=b'~' except b"\"\\<>&";
}

#[inline(always)]
pub(crate) fn quoted(out: &mut Buf, text: &str, quoting: Quoting) {
    let is_done = match quoting {
        Quoting::GoJsonHtml => quoted_if_clean::<AsciiInHtml>(out, text),
        _ => quoted_if_clean::<Quoted>(out, text),
    };
    if !is_done {
        quoted_with_escapes(out, text, quoting);
    }
}

/// Writes `text` between quotes if it is clean and there is room, and says whether it did.
#[inline(always)]
pub(crate) fn quoted_if_clean<C: Clean>(out: &mut Buf, text: &str) -> bool {
    let (len, end) = (text.len(), out.len() + text.len() + 2);
    let Some([open, to @ .., close]) = out.try_room(len + 2) else { return false };
    (*open, *close) = (b'"', b'"');
    let is_clean = scan::copy::<C>(to, text.as_bytes());
    if is_clean {
        out.set_len(end);
    }
    is_clean
}

#[inline(never)]
fn quoted_with_escapes(out: &mut Buf, text: &str, quoting: Quoting) {
    out.byte(b'"');
    escaped(out, text, quoting);
    out.byte(b'"');
}

/// The text of a quoted string, without the quotes.
pub(crate) fn escaped(out: &mut Buf, text: &str, quoting: Quoting) {
    match quoting {
        Quoting::Zap => runs::<InZap>(out, text, quoting),
        Quoting::Strict => runs::<InStrict>(out, text, quoting),
        Quoting::Slog | Quoting::GoJson => runs::<InGoJson>(out, text, quoting),
        Quoting::GoJsonHtml => runs::<InGoJsonHtml>(out, text, quoting),
        Quoting::Go => runs::<Quoted>(out, text, quoting),
    }
}

#[inline(always)]
fn runs<C: Clean>(out: &mut Buf, mut rest: &str, quoting: Quoting) {
    loop {
        let mut chars = rest[scan::push_run::<C>(out, rest.as_bytes())..].chars();
        loop {
            let Some(suspect) = chars.next() else { return };
            character(out, suspect, quoting);
            rest = chars.as_str();
            if rest.bytes().next().is_some_and(|byte| !scan::is_suspect::<C>(byte)) {
                break;
            }
        }
    }
}

#[inline(always)]
fn character(out: &mut Buf, c: char, quoting: Quoting) {
    use Quoting::{Go, GoJson, GoJsonHtml, Slog, Strict};

    match (c, quoting) {
        ('"', _) => out.push(b"\\\""),
        ('\\', _) => out.push(b"\\\\"),
        ('\n', _) => out.push(b"\\n"),
        ('\r', _) => out.push(b"\\r"),
        ('\t', _) => out.push(b"\\t"),
        ('\x08', Go | GoJson | GoJsonHtml) => out.push(b"\\b"),
        ('\x0c', Go | GoJson | GoJsonHtml) => out.push(b"\\f"),
        ('\x07', Go) => out.push(b"\\a"),
        ('\x0b', Go) => out.push(b"\\v"),
        (..' ' | '\x7f', Go) => hex::<2>(out, b'x', c.into()),
        (..' ', _)
        | ('\x7f'..='\u{9f}', Strict)
        | ('<' | '>' | '&', GoJsonHtml)
        | ('\u{2028}' | '\u{2029}', Slog | GoJson | GoJsonHtml) => hex::<4>(out, b'u', c.into()),
        (..='\u{ffff}', Go) if !printable::in_go(c) => hex::<4>(out, b'u', c.into()),
        (_, Go) if !printable::in_go(c) => hex::<8>(out, b'U', c.into()),
        _ => push_char(out, c),
    }
}

#[inline]
pub(crate) fn push_char(out: &mut Buf, c: char) {
    let len = c.encode_utf8(out.window::<4>()).len();
    out.advance(len);
}

fn hex<const DIGITS: usize>(out: &mut Buf, marker: u8, code: u32) {
    let digit = |i| b"0123456789abcdef"[(code >> (4 * (DIGITS - 1 - i))) as usize & 0xf];
    out.push(&[b'\\', marker]);
    out.push(&std::array::from_fn::<u8, DIGITS, _>(digit));
}

/// Text that stands without quotes, such as a key: whatever could end it becomes `_`. It stops
/// after `most` characters, which is too many for the line already.
#[inline]
pub(crate) fn word(out: &mut Buf, text: &str, most: usize) {
    if text.is_empty() {
        out.byte(b'_');
    } else if text.len() > most || !scan::push_clean::<Bare>(out, text) {
        text.chars().take(most).for_each(|c| push_char(out, if ends_word(c) { '_' } else { c }));
    }
}

/// A [`word`] where a key or a value starts, and so where a reader looks for a quote.
#[inline]
pub(crate) fn first_word(out: &mut Buf, text: &str, most: usize) {
    let start = out.len();
    word(out, text, most);
    if opens_quote(text) {
        out.overwrite(start, b"_");
    }
}

/// Vector takes an apostrophe at the start of a key or a value for a quote, and reads on through
/// later fields until it finds another.
#[inline(always)]
pub(crate) fn opens_quote(text: &str) -> bool {
    text.as_bytes().first() == Some(&b'\'')
}

/// As much of `text` as a line of `limit` bytes could hold, and enough more to show that it cannot.
#[inline(always)]
pub(crate) fn clip(text: &str, limit: usize) -> &str {
    if text.len() <= limit { text } else { clip_long(text, limit) }
}

#[cold]
fn clip_long(text: &str, limit: usize) -> &str {
    (limit + 1..text.len()).find_map(|end| text.get(..end)).unwrap_or(text)
}

/// `text` in `limit` bytes at most, with a mark if it had more.
pub(crate) fn shortened(mut text: String, limit: usize) -> String {
    const MARK: &str = "...";
    if text.len() > limit {
        let room = limit.saturating_sub(MARK.len());
        text.truncate((0..=room).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0));
        text.push_str(MARK);
    }
    text
}

/// go-logfmt takes a bare U+FFFD for broken UTF-8, and refuses the whole line.
pub(crate) fn ends_word(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '"' | '=' | char::REPLACEMENT_CHARACTER)
}
