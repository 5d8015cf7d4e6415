//! Quoted strings in text, also inside other quoted strings.
//!
//! Each time that a text is quoted, its quotes get a backslash and its backslashes double. So the
//! backslashes before a quote say how deep it is, and nothing has to be unescaped.

use std::ops::Range;

pub(super) struct Quoted {
    pub(super) inside: Range<usize>,
    /// Where the text goes on.
    pub(super) end: usize,
}

pub(super) fn backslashes(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte == b'\\').count()
}

/// The string that starts at `at`. One that is never closed ends with the text around it.
pub(super) fn quoted(text: &[u8], at: usize) -> Option<Quoted> {
    let escapes = backslashes(text.get(at..)?);
    if text.get(at + escapes) != Some(&b'"') {
        return None;
    }
    let depth_of = |escapes: usize| (escapes + 1).trailing_zeros();
    let (start, mut run) = (at + escapes + 1, 0);
    for (index, &byte) in text.iter().enumerate().skip(start) {
        if byte == b'"' && depth_of(run) <= depth_of(escapes) {
            let last = index + 1 - (1 << depth_of(run));
            let end = if depth_of(run) == depth_of(escapes) { index + 1 } else { last };
            return Some(Quoted { inside: start..last, end });
        }
        run = if byte == b'\\' { run + 1 } else { 0 };
    }
    Some(Quoted { inside: start..text.len(), end: text.len() })
}

/// The length of the line break that `text` starts with, escaped or not.
pub(super) fn line_break(text: &[u8]) -> Option<usize> {
    match (backslashes(text), text) {
        (0, [b'\n', ..]) => Some(1),
        (0, _) => None,
        (escapes, _) => (text.get(escapes) == Some(&b'n')).then_some(escapes + 1),
    }
}
