//! Quoted strings, in each style that the formats use.

use super::scan::{self, QUOTED, SHORT};
use super::{Buf, printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    /// zap's own JSON strings: only what JSON requires.
    Zap,
    /// `Zap`, and also DEL and the C1 controls, which terminals obey.
    Strict,
    /// Go's `encoding/json` without HTML escaping, as zap calls it.
    GoJson,
    /// Go's `encoding/json` with its defaults, as klog calls it.
    GoJsonHtml,
    /// Go's `strconv.Quote`.
    Go,
}

#[inline(always)]
pub(crate) fn quoted(out: &mut Buf, text: &str, quoting: Quoting) {
    if quoting == Quoting::GoJsonHtml || !quoted_if_clean(out, text) {
        quoted_slowly(out, text, quoting);
    }
}

/// Quotes `text` if it is short and has nothing that any style escapes, HTML aside.
#[inline(always)]
fn quoted_if_clean(out: &mut Buf, text: &str) -> bool {
    let window = out.window::<{ SHORT + 2 }>();
    window[0] = b'"';
    let clean = scan::copy_short::<QUOTED>(&mut window[1..], text.as_bytes());
    if clean {
        window[1 + text.len()] = b'"';
        out.advance(text.len() + 2);
    }
    clean
}

#[inline(never)]
fn quoted_slowly(out: &mut Buf, text: &str, quoting: Quoting) {
    out.byte(b'"');
    escaped(out, text, quoting);
    out.byte(b'"');
}

/// The text of a quoted string, without the quotes.
pub(crate) fn escaped(out: &mut Buf, text: &str, quoting: Quoting) {
    if quoting != Quoting::GoJsonHtml {
        return runs(out, text, quoting);
    }
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'<' | b'>' | b'&')) {
        runs(out, &rest[..at], quoting);
        hex::<4>(out, b'u', rest.as_bytes()[at].into());
        rest = &rest[at + 1..];
    }
    runs(out, rest, quoting);
}

fn runs(out: &mut Buf, mut rest: &str, quoting: Quoting) {
    loop {
        let mut chars = rest[scan::copy_run::<QUOTED>(out, rest.as_bytes())..].chars();
        loop {
            let Some(suspect) = chars.next() else { return };
            character(out, suspect, quoting);
            rest = chars.as_str();
            if rest.bytes().next().is_some_and(|byte| !scan::is_suspect::<QUOTED>(byte)) {
                break;
            }
        }
    }
}

#[inline(always)]
fn character(out: &mut Buf, c: char, quoting: Quoting) {
    use Quoting::{Go, GoJson, GoJsonHtml, Strict};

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
        | ('\u{2028}' | '\u{2029}', GoJson | GoJsonHtml) => hex::<4>(out, b'u', c.into()),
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

/// Text that stands without quotes, such as a key: whatever could end it becomes `_`.
pub(crate) fn word(out: &mut Buf, text: &str) {
    if text.is_empty() {
        out.byte(b'_');
    } else if !scan::copy_clean::<{ scan::BARE }>(out, text) {
        text.chars().for_each(|c| push_char(out, if ends_word(c) { '_' } else { c }));
    }
}

pub(crate) fn ends_word(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '"' | '=')
}
