//! logfmt: `key=value` pairs in declared order, with nested values as dotted keys.

use super::layout::{Caller, Dialect, Layout, Line, Slot, Streamed, Syntax, by_level};
use super::{Surroundings, cut};
use crate::TimeLayout;
use crate::encode::Piece;
use crate::encode::quick::Quick;
use crate::model::rank::Rank;
use crate::model::tape::Node;
use crate::text::escape::{self, Quoting};
use crate::text::scan::{self, BARE};
use crate::text::time::Calendar;
use crate::text::{Buf, duration, json, number};
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

pub(super) struct Logfmt {
    around: Surroundings,
}

impl Logfmt {
    pub(super) fn new(around: Surroundings) -> Self {
        Self { around }
    }
}

fn needs_quotes(text: &str) -> bool {
    // Go's logfmt parser takes a bare U+FFFD for broken UTF-8.
    text.contains(|c| escape::ends_word(c) || matches!(c, '\\' | char::REPLACEMENT_CHARACTER))
}

#[inline(always)]
pub(super) fn string(out: &mut Buf, text: &str) {
    if text.is_empty() || !scan::copy_clean::<BARE>(out, text) {
        unusual_string(out, text);
    }
}

#[inline(never)]
fn unusual_string(out: &mut Buf, text: &str) {
    if text.is_empty() || needs_quotes(text) {
        escape::quoted(out, text, Quoting::Strict);
    } else {
        out.push_str(text);
    }
}

pub(super) fn scalar(out: &mut Buf, node: Node<'_>) {
    match node {
        Node::Text(text) => string(out, text),
        Node::Duration(value) => duration::text(out, value),
        Node::Time(time) => Calendar::default().rfc3339(out, time, TimeLayout::Rfc3339Millis),
        Node::Ref(reference) => {
            let parts = reference.parts();
            if parts == [""; 3] || parts.into_iter().any(needs_quotes) {
                out.byte(b'"');
                parts.iter().for_each(|part| escape::escaped(out, part, Quoting::Strict));
                out.byte(b'"');
            } else {
                json::unquoted(out, node);
            }
        }
        _ => json::unquoted(out, node),
    }
}

pub(super) fn caller(out: &mut Buf, caller: Caller<'_>) {
    escape::word(out, caller.tail(1));
    caller.write_line(out);
}

/// Writes a pair for each leaf of `node`. `out` ends with the key so far, which is at `key`.
fn dotted(out: &mut Buf, key: Range<usize>, stop: usize, node: Node<'_>) {
    let mut child = |index: usize, name: Option<&str>, node| {
        // Each leaf repeats its parents' keys, so this can outgrow the value by far.
        if index > 0 && out.len() > stop {
            return None;
        }
        let start = if index == 0 { key.start } else { out.len() + 1 };
        if index > 0 {
            out.byte(b' ');
            out.repeat(key.clone());
        }
        out.byte(b'.');
        match name {
            Some(name) => escape::word(out, name),
            None => number::integer(out, index),
        }
        dotted(out, start..out.len(), stop, node);
        Some(())
    };
    match node {
        Node::List(items) if !items.is_empty() => {
            items.enumerate().try_for_each(|(index, item)| child(index, None, item));
        }
        Node::Object(entries) if !entries.is_empty() => {
            entries.enumerate().try_for_each(|(at, (key, value))| child(at, Some(key), value));
        }
        _ => {
            out.byte(b'=');
            scalar(out, node);
        }
    }
}

/// Cuts the pairs that [`dotted`] wrote. The first of them lacks the start of its key.
fn cut_dotted(out: &mut Buf, mut rest: &[u8], room: usize) -> bool {
    let start = out.len();
    while let Some(equals) = rest.iter().position(|&byte| byte == b'=') {
        let (key, after) = rest.split_at(equals + 1);
        let bare = || after.iter().position(|&byte| byte == b' ').unwrap_or(after.len());
        let len = if after.starts_with(b"\"") { cut::quoted_len(after) } else { bare() };
        let before = out.len();
        let left = room.saturating_sub(before - start + key.len());
        out.push(key);
        if len <= left {
            out.push(&after[..len]);
            rest = &after[len..];
            continue;
        }
        if len <= cut::LONGEST_WHOLE || !cut::text(out, &after[..len], left) {
            out.truncate(before);
        }
        break;
    }
    out.len() > start
}

impl Layout for Logfmt {
    fn dialect(&self) -> Dialect {
        Dialect::text(Syntax::Bare, "error", &["time", "level", "msg"], self.around.caller)
    }

    fn value(&self, Slot { out, key, limit, .. }: Slot<'_>, node: Node<'_>) {
        out.truncate(key.end);
        dotted(out, key.clone(), key.end.saturating_add(limit), node);
    }

    fn message(&self, piece: &mut Piece, text: &str) {
        piece.start().push(b" msg=");
        string(piece.value(), text);
    }

    fn line(&self, out: &mut Buf, calendar: &mut Calendar, line: &Line<'_>) {
        self.in_order(out, calendar, line);
    }

    fn cut(&self, out: &mut Buf, separator: u8, encoded: &[u8], room: usize) -> bool {
        let cut = if separator == b'.' { cut_dotted } else { cut::text };
        cut(out, encoded, room)
    }

    fn quick(self: Arc<Self>) -> Option<Arc<dyn Quick>> {
        Some(self)
    }
}

impl Streamed for Logfmt {
    const SYNTAX: Syntax = Syntax::Bare;

    #[inline(always)]
    fn start(&self, out: &mut Buf, calendar: &mut Calendar, rank: Rank, time: SystemTime) {
        const LEVELS: [(&[u8; 12], usize); 5] = [
            (b" level=error", 12),
            (b" level=warn ", 11),
            (b" level=info ", 11),
            (b" level=debug", 12),
            (b" level=trace", 12),
        ];
        out.push(b"time=");
        out.push(calendar.millisecond(time));
        let (level, len) = *by_level(rank, &LEVELS);
        out.push_prefix(level, len);
    }

    fn caller(&self, out: &mut Buf, known: Option<Caller<'_>>) {
        if let Some(known) = known {
            out.push(b" caller=");
            caller(out, known);
        }
    }
}
