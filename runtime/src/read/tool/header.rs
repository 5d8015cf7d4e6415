//! Headers that a logger never writes: with no time, with no level, or at the level `fatal`.
//!
//! A JSON format has settings for them. A text format's header is corrected once it is written.

use crate::Format;
use crate::format::Name;
use crate::format::parse::{Header, Role, Severity};
use crate::read::Line;

/// The settings under which a JSON format writes such a header.
pub(super) fn json_format(name: Name, header: &Header) -> Format {
    let mut format = Format::named(name);
    if header.time.is_none() {
        format = format.without_time();
    }
    match header.severity {
        Severity::Usual => format,
        Severity::Unstated => format.without_level(),
        Severity::Fatal if matches!(name, Name::Zap | Name::LogrusJson) => {
            format.level_names(["fatal"; 5])
        }
        Severity::Fatal => format.level_names(["FATAL"; 5]),
    }
}

/// Corrects a line of a text format that was written as from 1970, and as info or error.
pub(super) fn correct(written: &mut Vec<u8>, name: Name, header: &Header) {
    let mut replace = |old: &str, new: &str| {
        if let Some(at) = memchr::memmem::find(written, old.as_bytes()) {
            written.splice(at..at + old.len(), new.bytes());
        }
    };
    match (header.severity, name) {
        (Severity::Usual, _) | (Severity::Unstated, Name::Klog) => {}
        (Severity::Unstated, Name::Pretty) => replace("INFO ", "-    "),
        (Severity::Unstated, _) => replace(" level=info", ""),
        (Severity::Fatal, Name::Pretty) => replace("ERROR", "FATAL"),
        (Severity::Fatal, Name::Klog) => replace("E", "F"),
        (Severity::Fatal, _) => replace(" level=error", " level=fatal"),
    }
    if header.time.is_none() && name == Name::Pretty {
        replace("00:00:00.000", "--:--:--.---");
    } else if header.time.is_none() {
        let time = written.iter().position(|&byte| byte == b' ').map_or(0, |at| at + 1);
        written.drain(..time);
    }
}

/// Whether the line is in the format `name` as it stands, and not only like it.
pub(super) fn is_written_as(line: &Line, name: Name) -> bool {
    let Line { tree, header } = line;
    let is_like = header.format == name || (header.format, name) == (Name::Karpenter, Name::Json);
    if !is_like || header.dialect.is_some() {
        return false;
    } else if !name.is_json() {
        return true;
    }
    let (keys, mut has_time) = (name.keys(), false);
    let mut parts = tree.nodes.iter().filter(|node| node.role == Role::Header);
    let has_its_header = parts.all(|node| match (Some(tree.str(node.key)), tree.str(node.text)) {
        (key, text) if key == keys.time => {
            has_time = true;
            name != Name::Json || text.ends_with('Z') && text.as_bytes().get(10) == Some(&b'T')
        }
        (key, text) if key == keys.level => {
            name != Name::Json || matches!(text, "INFO" | "DEBUG" | "ERROR" | "WARN" | "TRACE")
        }
        (key, _) => [keys.message, Some(keys.logger), keys.caller, keys.other].contains(&key),
    });
    has_its_header && has_time == header.time.is_some() && is_strict_json(line.text().as_bytes())
}

/// The reader also takes Go's escapes and raw control characters, which a JSON parser does not.
fn is_strict_json(text: &[u8]) -> bool {
    let (least, has_escape) = text.iter().fold((u8::MAX, false), |(least, has_escape), &byte| {
        (least.min(byte), has_escape | (byte == b'\\'))
    });
    let mut escaped = None;
    let is_json_escape = |at: usize| {
        escaped == Some(at) || {
            escaped = Some(at + 1);
            text.get(at + 1).is_some_and(|letter| b"\"\\/bfnrtu".contains(letter))
        }
    };
    least >= b' ' && (!has_escape || memchr::memchr_iter(b'\\', text).all(is_json_escape))
}
