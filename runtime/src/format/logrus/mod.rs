//! logrus' `TextFormatter`, without colours.

#[cfg(feature = "read")]
pub(super) mod read;

use super::line::{Caller, Layout, Line, LineBuf, by_level};
use super::{cut, key};
use crate::TimeLayout;
use crate::sorting;
use crate::text::escape::{self, Quoting};
use crate::text::number::{self, Notation};
use crate::text::{Buf, Burst, HeaderPart, scan, time};
use crate::value::pairs::{Note, Tag};
use crate::value::walk::{
    Container, OpenContainer, ShortPairs, Syntax, WriteState, short_pairs, unquoted,
};
use crate::value::{Scalar, Slot};

const ERROR_KEY: &str = super::Name::Logrus.keys().error;

pub(super) struct Logrus;

scan::clean! {
    Unquoted: b'a'..=b'z', b'@'..=b'Z', b'-'..=b'9', b'^'..=b'_', b'+'..=b'+' except b"";
}

fn string(out: &mut Buf, text: &str) {
    if !scan::push_clean::<Unquoted>(out, text) {
        quoted(out, text);
    }
}

#[inline(never)]
fn quoted(out: &mut Buf, text: &str) {
    escape::quoted(out, text, Quoting::Go);
}

/// Quotes what was written from `start` on, if it needs that.
fn quote_from(state: &mut WriteState, start: usize) {
    if state.out().as_bytes()[start..].iter().any(|&byte| scan::is_suspect::<Unquoted>(byte)) {
        state.rewrite(start, |state, text| quoted(state.out(), text));
    }
}

/// Go writes an empty value as `key=`. Vector then takes the next word for that value, and what
/// follows a space in the `next` value for fields of the line.
fn close_empty(out: &mut Buf, next: &[u8]) {
    if out.as_bytes().ends_with(b"=") && next.contains(&b' ') {
        out.push(b"\"\"");
    }
}

/// Fills `order` with the indexes below `len`, by their keys.
#[inline]
pub(super) fn sort<'a>(order: &mut Vec<(u64, usize)>, len: usize, key: impl Fn(usize) -> &'a [u8]) {
    // Most keys differ in their first eight bytes, which are compared as one number.
    let start = |key: &[u8]| match key.first_chunk() {
        Some(start) => u64::from_be_bytes(*start),
        None if key.len() >= 4 => {
            let word = |at: usize| key[at..].first_chunk().map_or(0, |it| u32::from_be_bytes(*it));
            u64::from(word(0)) << 32 | u64::from(word(key.len() - 4)) << (64 - 8 * key.len())
        }
        None => key.iter().zip([56, 48, 40]).fold(0, |n, (&byte, at)| n | u64::from(byte) << at),
    };
    order.clear();
    order.extend((0..len).map(|index| (start(key(index)), index)));
    order.sort_unstable();
    for tied in order.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
        sorting::indices(tied, &|a, b| key(a).cmp(key(b)));
    }
}

/// What Go's `%v` gives: `[a b]`, and `map[a:1 b:2]` with sorted keys.
struct GoValue;

impl Syntax for GoValue {
    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        let (start, limit) = (state.out().len(), state.limit);
        if state.innermost.container != Container::Object {
            let space = usize::from(state.innermost.len > 0);
            return state.out().push_prefix(b" ", space);
        }
        // An entry is noted as a pair until its map closes, so that it can be sorted.
        state.out().byte(b' ');
        state.out().push_str(escape::clip(slot.key, limit));
        state.out().byte(b':');
        let value = state.out().len();
        state.pairs.notes.push(Note { start, value, tag: Tag::PLAIN });
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        state.out().push_str(text);
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        match *scalar {
            Scalar::Null => state.out().push(b"<nil>"),
            Scalar::Float(x) => number::float(state.out(), x, Notation::General),
            Scalar::Time(value) => time::go_text(state.out(), value),
            _ => unquoted(state.out(), scalar),
        }
    }

    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        state.out().push(if container == Container::Object { b"map[" } else { b"[" });
        self
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        let WriteState { pairs, order, path: sorted, .. } = state;
        if pairs.len() > inner.notes {
            let entry = |index| pairs.get(inner.notes + index);
            sort(order, pairs.len() - inner.notes, |index| entry(index).key());
            sorted.clear();
            order.iter().for_each(|&(_, index)| sorted.push(entry(index).bytes));
            pairs.bytes.truncate(pairs.start(inner.notes));
            pairs.notes.truncate(inner.notes);
            pairs.bytes.push(&sorted.as_bytes()[1..]);
        }
        state.out().byte(b']');
    }
}

impl ShortPairs for Logrus {
    const IS_LINE: bool = true;

    #[inline(always)]
    fn try_write_key(&self, out: &mut Burst<'_>, _: &OpenContainer, slot: &Slot<'_>) -> Option<()> {
        key::try_write_word(out, slot)
    }

    #[inline(always)]
    fn try_write_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()> {
        out.clean::<Unquoted>(text)
    }
}

impl Syntax for Logrus {
    short_pairs!();

    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        key::word(state, slot, ERROR_KEY);
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        string(state.out(), text);
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        let start = state.out().len();
        GoValue.scalar(state, scalar);
        quote_from(state, start);
    }

    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        GoValue.open(state, container)
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        GoValue.close(state, inner);
        quote_from(state, inner.start);
    }
}

impl Layout for Logrus {
    fn name(&self, part: &mut HeaderPart, name: &str) {
        part.key().push(b" logger=");
        string(part.value(), name);
    }

    fn caller(&self, out: &mut Buf, caller: Caller<'_>) {
        out.byte(b'"');
        escape::escaped(out, caller.tail(1), Quoting::Go);
        caller.write_line(out);
        out.byte(b'"');
    }

    fn message(&self, part: &mut HeaderPart, text: &str) {
        part.key().push_str(if text.is_empty() { "" } else { " msg=" });
        string(part.value(), text);
    }

    fn line(&self, LineBuf { bytes: out, calendar, order }: &mut LineBuf, line: &Line<'_>) {
        const LEVELS: [&str; 5] = ["error", "warning", "info", "debug", "trace"];
        out.push(b"time=\"");
        calendar.rfc3339(out, line.time.into(), TimeLayout::Rfc3339);
        out.push(b"\" level=");
        out.push_str(by_level::<&str>(line.rank, &LEVELS));
        line.message.write(out);

        // To logrus, the caller and the name are ordinary fields, and are sorted with the rest.
        let (caller, name) = (line.pairs.len(), line.pairs.len() + 1);
        sort(order, name + 1, |index| match index {
            _ if index == caller => b"caller",
            _ if index == name => b"logger",
            _ if line.pairs.notes[index].tag.index == Tag::LAST => b"\xff",
            _ => line.pairs.get(index).key(),
        });
        for &(_, index) in &*order {
            if index < caller {
                let pair = line.pairs.get(index);
                close_empty(out, pair.value());
                out.push(pair.bytes);
            } else if index == name {
                close_empty(out, &line.name.as_bytes()[line.name.value..]);
                line.name.write(out);
            } else if !line.caller.is_empty() {
                close_empty(out, line.caller.as_bytes());
                out.push(b" caller=");
                line.caller.write(out);
            }
        }
        out.byte(b'\n');
    }

    fn cut(&self, out: &mut Buf, _: u8, encoded: &[u8], room: usize) -> bool {
        if encoded.starts_with(b"\"[") || encoded.starts_with(b"\"map[") {
            let without_last_quote = cut::between_words(encoded, room.saturating_sub(1));
            return cut::text(out, encoded, room.min(without_last_quote + 1));
        }
        cut::text(out, encoded, room)
    }
}
