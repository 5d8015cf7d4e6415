//! Headers that a logger never writes: with no time, with no level, or at the level `fatal`.
//!
//! A JSON format has settings for them. A text format's header is corrected once it is written.

use crate::Format;
use crate::format::Name;
use crate::format::parse::{Header, Role, Severity, Span};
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
    let bytes = |span: Span| &tree.text.as_bytes()[span.range()];
    let mut parts = tree.nodes.iter().filter(|node| node.role == Role::Header);
    let has_its_header = parts.all(|node| {
        let is = |key: Option<&str>| key.is_some_and(|key| key.as_bytes() == bytes(node.key));
        // `json` is what programs ask for, so its level and its time have one spelling too.
        match bytes(node.text) {
            b"INFO" | b"DEBUG" | b"ERROR" | b"WARN" | b"TRACE" if is(keys.level) => true,
            _ if is(keys.message) || is(Some(keys.logger)) || is(keys.caller) => true,
            time if is(keys.time) => {
                has_time = true;
                name != Name::Json || time.ends_with(b"Z") && time.get(10) == Some(&b'T')
            }
            _ => name != Name::Json && (is(keys.level) || is(keys.other)),
        }
    });
    let has_control = || line.text().bytes().fold(u8::MAX, u8::min) < b' ';
    has_its_header && has_time == header.time.is_some() && !tree.is_lax && !has_control()
}
