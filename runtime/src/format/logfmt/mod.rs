//! logfmt: `key=value` pairs in declared order, with nested values as dotted keys.

#[cfg(feature = "read")]
pub(super) mod read;

use super::line::{Caller, Layout, Line, LineBuf, by_level};
use super::{cut, key};
use crate::TimeLayout;
use crate::text::escape::{self, Quoting};
use crate::text::scan::{self, Bare};
use crate::text::time::Calendar;
use crate::text::{Buf, Burst, HeaderPart, number};
use crate::value::walk::{
    Container, OpenContainer, ShortPairs, Syntax, WriteState, short_pairs, unquoted,
};
use crate::value::{Scalar, Slot};

pub(super) const ERROR_KEY: &str = super::Name::Logfmt.keys().error;

pub(super) struct Logfmt;

fn needs_quotes(text: &str) -> bool {
    escape::opens_quote(text) || text.contains(|c| escape::ends_word(c) || c == '\\')
}

/// Writes `text` bare if a quick look allows it, and says whether it did.
pub(super) fn push_bare(out: &mut Buf, text: &str) -> bool {
    !escape::opens_quote(text) && scan::push_clean::<Bare>(out, text)
}

pub(super) fn string(out: &mut Buf, text: &str) {
    if text.is_empty() || !push_bare(out, text) {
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

pub(super) fn scalar(out: &mut Buf, scalar: &Scalar<'_>) {
    match *scalar {
        Scalar::Time(time) => Calendar::default().rfc3339(out, time, TimeLayout::Rfc3339Millis),
        Scalar::Ref(reference) => {
            let (parts, start) = (reference.parts(), out.len());
            if parts != [""; 3] && parts.iter().all(|part| push_bare(out, part)) {
                return;
            }
            out.truncate(start);
            if parts == [""; 3] || parts.into_iter().any(needs_quotes) {
                out.byte(b'"');
                parts.iter().for_each(|part| escape::escaped(out, part, Quoting::Strict));
                out.byte(b'"');
            } else {
                unquoted(out, scalar);
            }
        }
        _ => unquoted(out, scalar),
    }
}

pub(super) fn caller(out: &mut Buf, caller: Caller<'_>) {
    escape::first_word(out, caller.tail(1), usize::MAX);
    caller.write_line(out);
}

pub(super) fn name(part: &mut HeaderPart, name: &str) {
    part.key().push(b" logger=");
    string(part.value(), name);
}

/// The inside of a list or an object: a pair for each leaf. The state's path is ` key.inner`.
struct Dotted;

impl Dotted {
    fn leaf(state: &mut WriteState) -> &mut Buf {
        state.pairs.bytes.push_short::<32>(&state.path);
        state.out().byte(b'=');
        state.out()
    }
}

impl Syntax for Dotted {
    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        state.path.truncate(state.innermost.path);
        state.path.byte(b'.');
        match state.innermost.container {
            Container::Object => escape::word(&mut state.path, slot.key, state.limit),
            _ => number::integer(&mut state.path, state.innermost.len),
        }
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        string(Self::leaf(state), text);
    }

    fn scalar(&self, state: &mut WriteState, value: &Scalar<'_>) {
        scalar(Self::leaf(state), value);
    }

    fn open(&self, _: &mut WriteState, _: Container) -> &dyn Syntax {
        self
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        if inner.len == 0 {
            state.path.truncate(inner.path);
            Self::leaf(state).push(&inner.container.brackets());
        }
    }
}

impl ShortPairs for Logfmt {
    const IS_LINE: bool = true;

    #[inline(always)]
    fn try_write_key(&self, out: &mut Burst<'_>, _: &OpenContainer, slot: &Slot<'_>) -> Option<()> {
        key::try_write_word(out, slot)
    }

    #[inline(always)]
    fn try_write_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()> {
        if escape::opens_quote(text) { None } else { out.clean::<Bare>(text) }
    }
}

impl Syntax for Logfmt {
    short_pairs!();

    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        key::word(state, slot, ERROR_KEY);
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        string(state.out(), text);
    }

    fn scalar(&self, state: &mut WriteState, value: &Scalar<'_>) {
        scalar(state.out(), value);
    }

    /// Takes the key back, for the first leaf to write it as every other does.
    fn open(&self, state: &mut WriteState, _: Container) -> &dyn Syntax {
        let start = state.pairs.start(state.pairs.len() - 1);
        let written = state.pairs.bytes.as_bytes();
        state.path.clear();
        state.path.push(&written[start..written.len() - 1]);
        state.out().truncate(start);
        &Dotted
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        Dotted.close(state, inner);
    }
}

/// Cuts the pairs that [`Dotted`] wrote. The first of them lacks the start of its key.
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
    fn name(&self, part: &mut HeaderPart, text: &str) {
        name(part, text);
    }

    fn caller(&self, out: &mut Buf, known: Caller<'_>) {
        out.push(b" caller=");
        caller(out, known);
    }

    fn message(&self, part: &mut HeaderPart, text: &str) {
        part.key().push(b" msg=");
        string(part.value(), text);
    }

    fn line(&self, LineBuf { bytes: out, calendar, .. }: &mut LineBuf, line: &Line<'_>) {
        out.push(b"time=");
        out.push(calendar.millisecond(line.time));
        out.push(b" level=");
        out.push_str(by_level::<&str>(line.rank, &["error", "warn", "info", "debug", "trace"]));
        HeaderPart::write_all([line.name, line.caller, line.message], out);
        out.push(line.pairs.as_bytes());
        out.byte(b'\n');
    }

    fn cut(&self, out: &mut Buf, separator: u8, encoded: &[u8], room: usize) -> bool {
        let cut = if separator == b'.' { cut_dotted } else { cut::text };
        cut(out, encoded, room)
    }
}
