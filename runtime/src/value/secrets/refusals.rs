//! Finds the values that an API server repeats when it refuses a request.
//!
//! The forms are those of apimachinery's `field.Error`, of the libraries that apply patches, and of
//! the validation of fields that may not change.

use super::Found;
use super::quotes::{backslashes, line_break, quoted};
use crate::text::escape::clip;
use std::ops::Range;

/// The kinds of `field.Error` that repeat something. A value follows all but the last.
pub(super) const KINDS: [&str; 5] =
    ["Invalid value", "Unsupported value", "Duplicate value", "Not found", "Forbidden"];

/// How a library that applies patches starts to say what it got.
const EXPECTED: &str = "expected ";

/// How Go starts to print a value of no known type.
const GO_VALUES: [&str; 5] = ["&value.", "&{", "map[", "[map[", "[]interface {}"];

/// How kube goes on after a server's message.
const AFTER_MESSAGE: [&str; 4] =
    [" (Status {", " (ErrorResponse {", "\", metadata: ", "\", reason: "];

/// How far a reason is searched for the value that came before it.
const LONGEST_REASON: usize = 512;

/// A shorter word may well be the reason's own.
const SHORTEST_WORD: usize = 8;

/// Reads what follows the colon at `colon`, and gives how far it has read.
#[inline]
pub(super) fn find(text: &str, colon: usize, found: &mut Found) -> usize {
    let before = &text[..colon];
    let start = colon + 1 + line_break(&text.as_bytes()[colon + 1..]).unwrap_or(1);
    let [with_value @ .., with_diff] = KINDS;
    let end = if let Some(field) = with_value.iter().find_map(|kind| before.strip_suffix(kind)) {
        field_value(text, field, start, found)
    } else if before.ends_with(with_diff) {
        Some(diff(text, start, found))
    } else {
        go_value(text, start, found)
    };
    end.unwrap_or(colon)
}

/// Whether [`go_value`] might find something after the colon that `text` starts with.
#[inline]
pub(super) fn may_start_go_value(text: &[u8]) -> bool {
    match *text {
        [_, b' ', first, second, ..] => {
            let starts_alike = |it: &str| it.as_bytes().first_chunk() == Some(&[first, second]);
            GO_VALUES.iter().any(|it| starts_alike(it)) || starts_alike(EXPECTED)
        }
        [_, b'\n' | b'\r' | b'\\', ..] => true,
        _ => false,
    }
}

/// `spec.password: Invalid value: "hunter2": too short`. `field` is all before the kind.
fn field_value(text: &str, field: &str, start: usize, found: &mut Found) -> Option<usize> {
    let bytes = text.as_bytes();
    let string = quoted(bytes, start);
    let end = string.as_ref().map_or_else(|| end_of_bare(bytes, start), |it| it.end);
    let (value, rest) = (text.get(start..end)?, &text[end..]);

    // An ordinary error may use the same words, but not in all the same company.
    let name = field.strip_suffix(": ").and_then(|it| it.rsplit(' ').next());
    let is_cause = field.ends_with("message: \"") || field.ends_with("\"message\":\"");
    let has_path = is_cause || name.is_some_and(|it| it.contains(['.', '[']));
    let is_go = string.is_some() || value.contains(['{', '[']);
    let is_whole = rest.is_empty() || rest.starts_with([':', ',', ']', '"', '\\', '\n']);
    let is_refusal = match text[..start].ends_with("found: ") {
        true => is_go && has_path,
        false if is_go => {
            (name.is_some() && (is_whole || has_path))
                || is_cause
                || rest.starts_with(": ")
                || rest.is_empty() && !value.ends_with('"')
        }
        false => has_path && is_whole && !value.is_empty(),
    };
    if is_refusal {
        found.push(start..end);
        if let Some(string) = string {
            repeats(text, &text[string.inside], start..end, found);
        }
    }
    Some(end)
}

/// The end of a number, of JSON, or of a value as Go's `%#v` prints it.
fn end_of_bare(text: &[u8], mut at: usize) -> usize {
    let mut depth = 0_usize;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' if depth > 0 => depth -= 1,
            b'"' | b'\\' if depth > 0 => {
                let escapes = backslashes(&text[at..]);
                at = quoted(text, at).map_or(at + escapes, |it| it.end);
                continue;
            }
            _ if depth > 0 => {}
            b' ' if text[..at].ends_with(b"interface") => {}
            b' ' | b':' | b',' | b'}' | b']' | b')' | b'"' | b'\\' | b'\n' => break,
            _ => {}
        }
        at += 1;
    }
    at
}

/// A refusal may have the value again, or a word of it: in the reason, as in `must be of type date:
/// "hunter2"`, and before it as a name or a key. `place` is where the value was found.
fn repeats(text: &str, value: &str, place: Range<usize>, found: &mut Found) {
    let reach = LONGEST_REASON + 2 * value.len();
    let earliest =
        (place.start.saturating_sub(reach)..place.start).find(|&at| text.is_char_boundary(at));
    let earliest = earliest.unwrap_or(place.start);
    let (subject, reason) = (&text[earliest..place.start], clip(&text[place.end..], reach));
    let words = value.split(' ').filter(|word| word.len() >= SHORTEST_WORD && *word != value);
    for part in words.take(8).chain([value]).filter(|part| !part.is_empty()) {
        let is_long = part.len() >= SHORTEST_WORD;
        let sides = [(place.end, reason), (earliest, if is_long { subject } else { "" })];
        for (start, side) in sides {
            for (at, _) in side.match_indices(part).take(8) {
                let (before, after) = (&side[..at], &side[at + part.len()..]);
                let is_quoted =
                    before.ends_with(['"', '\'']) && after.starts_with(['"', '\'', '\\']);
                let is_word =
                    before.ends_with([' ', '[']) && !after.starts_with(char::is_alphanumeric);
                if is_quoted || (is_word && is_long) {
                    found.push(start + at..start + at + part.len());
                }
            }
        }
    }
}

/// `Forbidden: pod updates may not change fields other than …`, and then the lines of a diff.
fn diff(text: &str, start: usize, found: &mut Found) -> usize {
    let Some(rest) = text.get(start..) else { return start };
    let Some(len) = rest.find(['\n', '\\']) else { return text.len() };
    let (first, rest) = (start + len, &rest[len..]);
    let Some(newline) = line_break(rest.as_bytes()).map(|len| &rest[..len]) else { return first };

    // go-cmp, which older servers use, indents with no-break spaces at random.
    let is_in_diff = |line: &&str| {
        let escaped = line.strip_prefix('\\').unwrap_or_default().trim_start_matches('\\');
        line.starts_with([' ', '+', '-', '@', '\u{a0}'])
            || escaped.starts_with("u{a0}")
            || escaped.starts_with("u00a0")
    };
    let body = &rest[newline.len()..];
    let head = body.split(newline).next().unwrap_or_default();
    // A report such as anyhow's or error-stack's puts a margin before each line of a cause.
    let unindented = head.trim_start_matches([' ', '│']);
    let indent = &head[..head.len() - unindented.len()];
    let margin = if unindented.starts_with("@@ ") { indent } else { indent.trim_end() };
    let head = &head[margin.len()..];
    let starts_diff = head.starts_with("@@ ") || (is_in_diff(&head) && head.contains('{'));
    if !starts_diff {
        return first;
    }
    let mut len = 0;
    let mut is_continued = false;
    for line in body.split_inclusive(newline) {
        if !is_continued && !line.strip_prefix(margin).is_some_and(|it| is_in_diff(&it)) {
            break;
        }
        len += line.len();
        // A line break inside a value has more backslashes, and ends no line of the diff.
        is_continued = line.strip_suffix(newline).is_some_and(|it| it.ends_with('\\'));
    }
    let start = first + newline.len();
    let end = start + body[..len].strip_suffix(newline).map_or(len, str::len);
    found.push(start..end);
    end
}

/// `expected string, got &value.valueUnstructured{Value:1234}`, or `map: map[value:hunter2] …`.
///
/// Go quotes nothing in these, so the value goes on to the last bracket of the message.
#[inline]
fn go_value(text: &str, start: usize, found: &mut Found) -> Option<usize> {
    let mut rest = text.get(start..)?;
    if rest.starts_with(EXPECTED) {
        let got = clip(rest, 64).find(", got ")?;
        rest = &rest[got + ", got ".len()..];
    }
    GO_VALUES.iter().find(|it| rest.starts_with(*it))?;
    let ends_message = |at: &usize| {
        AFTER_MESSAGE.iter().any(|it| rest.as_bytes()[*at..].starts_with(it.as_bytes()))
    };
    let message = &rest[..(0..rest.len()).find(ends_message).unwrap_or(rest.len())];
    let is_closed = message.matches(['[', '{']).count() <= message.matches([']', '}']).count();
    let len = message.rfind([']', '}']).filter(|_| is_closed).map_or(message.len(), |at| at + 1);
    let start = text.len() - rest.len();
    found.push(start..start + len);
    Some(start + message.len())
}
