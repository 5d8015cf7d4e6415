//! zap's console encoder, which Istio uses too: the logger's name, the caller, the message and the
//! fields, parted by tabs. A line that was copied from a terminal has spaces instead.

use super::pairs;
use crate::DurationStyle::{Nanos, Seconds};
use crate::format::parse::{Cursor, Header, Name, Span};
use crate::format::read;

/// How many times a line is tried as JSON from a brace on. Each try can take its whole length.
const MOST_TRIES: usize = 4;

pub(super) fn body(cursor: &mut Cursor<'_>, header: &mut Header) -> &'static str {
    let source = cursor.source;
    let gap = if cursor.peek() == Some(b'\t') { "\t" } else { "  " };
    let level = source[..cursor.at].rsplit(['\t', ' ']).next().unwrap_or_default();
    let is_istio = level.starts_with(char::is_lowercase);
    let context = context(cursor, header, gap);
    cursor.skip_blanks();
    let end = context.or_else(|| is_istio.then(|| labels(cursor, gap))?);

    let mut rest = source[cursor.at..end.unwrap_or(source.len()).max(cursor.at)].trim_end();
    while let Some((cell, after)) = rest.split_once(gap) {
        let (span, after) = (Span::new(cursor.at..cursor.at + cell.len()), after.trim_start());
        let is_before_caller = || after.split_once(gap).is_some_and(|(next, _)| is_caller(next));
        if header.caller.is_some() {
            break;
        } else if is_caller(cell) {
            header.caller = Some(span);
        } else if header.logger.is_none() && (!cell.contains(' ') || is_before_caller()) {
            header.logger = Some(span);
        } else {
            break;
        }
        (cursor.at, rest) = (cursor.at + rest.len() - after.len(), after);
    }
    header.message = Span::new(cursor.at..cursor.at + rest.len());
    "zap-console"
}

/// `main.go:12`
pub(super) fn is_caller(text: &str) -> bool {
    text.rsplit_once(':').is_some_and(|(file, line)| {
        let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
        matches!(extension, "go" | "rs") && !file.contains(' ') && line.parse::<u32>().is_ok()
    })
}

/// Reads the JSON object that ends the line after a `gap`, and gives where that starts.
pub(super) fn context(cursor: &mut Cursor<'_>, header: &mut Header, gap: &str) -> Option<usize> {
    let (source, start, nodes) = (cursor.source, cursor.at, cursor.tree.nodes.len());
    let braces = source[start..].match_indices("{\"").map(|(at, _)| start + at);
    // The first column is the message, even if that is JSON.
    let is_column = |&at: &usize| {
        let before = &source[start..at];
        before.ends_with(&gap[..1]) && (before.len() > 1 || gap == " ")
    };
    let found = braces.filter(is_column).take(MOST_TRIES).find(|&at| {
        cursor.at = at;
        cursor.tree.nodes.truncate(nodes);
        read::document(cursor).is_some()
    });
    cursor.at = start;
    if found.is_none() {
        cursor.tree.nodes.truncate(nodes);
    } else {
        header.format = Name::Zap;
        header.durations = [Some(Seconds), Some(Seconds), Some(Nanos)];
    }
    found
}

/// Reads Istio's last column, of `key=value` with no quotes, and gives where it starts.
fn labels(cursor: &mut Cursor<'_>, gap: &str) -> Option<usize> {
    let start = cursor.at;
    let at = start + cursor.text().trim_end().rfind(gap)? + gap.len();
    pairs::key_len(&cursor.source[at..])?;
    cursor.at = at;
    pairs::unquoted(cursor, cursor.source.len());
    cursor.at = start;
    Some(at)
}
