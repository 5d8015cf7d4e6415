//! Finds the value that serde quotes when kube cannot decode a reply.
//!
//! A program's own decode errors have neither of kube's prefaces, and stay as they are.

use super::Found;
use super::quotes::{line_break, quoted};
use std::ops::Range;

/// How serde starts to describe a value, before it quotes it.
const VALUE_KINDS: [&str; 6] =
    ["string ", "integer ", "floating point ", "boolean ", "character ", ""];

/// Its descriptions that quote nothing.
const BARE_KINDS: [&str; 7] =
    ["byte array", "sequence", "map", "null", "unit value", "Option value", "enum"];

/// The starts of serde's messages that quote nothing of the input.
const HARMLESS: [&str; 13] = [
    "missing field `",
    "duplicate field `",
    "invalid length ",
    "data did not match any variant of ",
    "EOF while parsing ",
    "expected value",
    "expected ident",
    "expected `",
    "key must be a string",
    "trailing c",
    "invalid escape",
    "number out of range",
    "recursion limit exceeded",
];

/// How `kube::Error` starts a decode error, in `Display` and in `Debug`.
pub(super) const PREFACES: [&str; 2] = ["Error deserializing response", "SerdeError"];

#[inline]
pub(super) fn starts_after(before: &[u8]) -> bool {
    PREFACES.iter().any(|it| before.ends_with(it.as_bytes()))
}

/// Reads the error after the `:` or the `(` at `mark`, and gives how far it has read.
pub(super) fn find(text: &str, mark: usize, found: &mut Found) -> usize {
    let mut rest = text[mark + 1..].trim_start();
    // `{:#?}` breaks the line here, and the text may have been quoted since.
    if let Some(len) = line_break(rest.as_bytes()) {
        rest = rest[len..].trim_start();
    }
    let start = text.len() - rest.len();
    let message = match text.as_bytes()[mark] {
        // A report may print the error again as its own cause, so the last place counts.
        b':' => start..start + rest.rfind(" at line ").unwrap_or(rest.len()),
        _ => match quoted(text.as_bytes(), start + "Error(".len()) {
            Some(string) if rest.starts_with("Error(") => string.inside,
            _ => return start,
        },
    };
    let value = quoted_value(&text[message.clone()]);
    found.extend(value.map(|it| message.start + it.start..message.start + it.end));
    message.end
}

/// The part of one of serde's messages that is of the input. A message of no known form may be a
/// type's own, and is all taken for that.
pub(super) fn quoted_value(message: &str) -> Option<Range<usize>> {
    if message.is_empty() || HARMLESS.iter().any(|start| message.starts_with(start)) {
        return None;
    }
    let end = message.rfind(", expected ").unwrap_or(message.len());
    let after = |starts: &[&str], text: &'_ str| {
        starts.iter().find(|it| text.starts_with(*it)).map(|it| it.len())
    };
    if let Some(start) = after(&["invalid type: ", "invalid value: "], message) {
        let value = message.get(start..end).unwrap_or_default();
        return (!BARE_KINDS.contains(&value))
            .then_some(start + after(&VALUE_KINDS, value)?..end.max(start));
    }
    Some(
        after(&["unknown variant ", "unknown field "], message)
            .map_or(0..message.len(), |at| at..end.max(at)),
    )
}

/// The same for the error of kube's `DeserializeGuard`, which has other wording.
pub(super) fn value_in_guard(message: &[u8]) -> Option<Range<usize>> {
    const EXPECTED: &[u8] = b". Expected ";
    let starts: [&[u8]; 4] =
        [b"Invalid type ", b"Invalid value ", b"Unknown variant ", b"Unknown field "];
    let start = starts.iter().find(|it| message.starts_with(it))?.len();
    let len = message[start..].windows(EXPECTED.len()).rposition(|it| it == EXPECTED);
    Some(start..len.map_or(message.len(), |len| start + len))
}
