//! klog's structured text, as of klog 2.140.

#[cfg(feature = "read")]
pub(super) mod read;

use super::line::{Caller, Layout, Line, LineBuf, by_level};
use super::{Surroundings, cut, key};
use crate::text::escape::{self, Quoting};
use crate::text::scan::Quoted;
use crate::text::time::{self, Timestamp};
use crate::text::{Block, Buf, Burst, HeaderPart, duration, number};
use crate::value::walk::{
    Container, JsonStyle, OpenContainer, ShortPairs, Syntax, WriteState, short_pairs,
};
use crate::value::{Rank, Scalar, Slot};

const ERROR_KEY: &str = super::Name::Klog.keys().error;
const NESTED: JsonStyle = JsonStyle { quoting: Quoting::GoJsonHtml, ..JsonStyle::GO_STRUCT };
const BLOCK_END: &[u8] = b"\n >";

pub(super) struct Klog {
    /// The process id in its column, with a space on each side.
    pid: Block<16>,
}

impl Klog {
    pub(super) fn new(around: Surroundings) -> Self {
        let pid = Block::new(format!(" {:>7} ", around.pid).as_bytes());
        Self { pid: pid.expect("a u32 has at most ten digits") }
    }
}

fn string(out: &mut Buf, text: &str) {
    if !escape::quoted_if_clean::<Quoted>(out, text) {
        unusual_string(out, text);
    }
}

/// Text of several lines is a block. A block is not escaped, so unlike Go we quote text that has
/// other controls in it: a carriage return or an escape code could forge a record on a terminal.
#[inline(never)]
fn unusual_string(out: &mut Buf, text: &str) {
    let is_unsafe = |byte: u8| byte < b' ' && !matches!(byte, b'\n' | b'\t');
    if !text.contains('\n') || text.bytes().any(is_unsafe) {
        return escape::quoted(out, text, Quoting::Go);
    }
    out.byte(b'<');
    for line in text.split_terminator('\n') {
        out.push(b"\n\t");
        out.push_str(line);
    }
    out.push(BLOCK_END);
}

impl ShortPairs for Klog {
    const IS_LINE: bool = true;

    #[inline(always)]
    fn try_write_key(&self, out: &mut Burst<'_>, _: &OpenContainer, slot: &Slot<'_>) -> Option<()> {
        key::try_write_word(out, slot)
    }

    #[inline(always)]
    fn try_write_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()> {
        out.quoted(text)
    }
}

impl Syntax for Klog {
    short_pairs!();

    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        key::word(state, slot, ERROR_KEY);
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        string(state.out(), text);
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        let out = state.out();
        match *scalar {
            Scalar::Duration(value) => duration::quoted(out, value),
            Scalar::MinusDuration(length) => {
                duration::negative_json(out, length, crate::DurationStyle::Text);
            }
            Scalar::Time(value) => {
                out.byte(b'"');
                time::go_text(out, value);
                out.byte(b'"');
            }
            Scalar::Ref(reference) => {
                out.byte(b'"');
                reference.parts().iter().for_each(|part| escape::escaped(out, part, Quoting::Go));
                out.byte(b'"');
            }
            _ => NESTED.write(out, scalar),
        }
    }

    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        NESTED.open(state, container)
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        NESTED.close(state, inner);
    }
}

impl Layout for Klog {
    fn name(&self, part: &mut HeaderPart, name: &str) {
        part.key().push(b" logger=");
        string(part.value(), name);
    }

    fn caller(&self, out: &mut Buf, caller: Caller<'_>) {
        escape::word(out, caller.tail(0), usize::MAX);
        caller.write_line(out);
    }

    fn message(&self, part: &mut HeaderPart, text: &str) {
        part.key().byte(b' ');
        escape::quoted(part.value(), text, Quoting::Go);
    }

    fn line(&self, LineBuf { bytes: out, calendar, .. }: &mut LineBuf, line: &Line<'_>) {
        let time = Timestamp::from(line.time);
        let (date, mut start) = (calendar.text(time), out.burst());
        start.push(&[*by_level(line.rank, b"EWIII"), date[5], date[6], date[8], date[9], b' ']);
        start.push(date.last_chunk::<8>().expect("it ends with the time of day"));
        start.push(b".");
        start.push(&number::padded::<6>(time.nanos / 1_000));
        self.pid.put(&mut start);
        start.keep();

        match line.caller.is_empty() {
            true => out.push(b"???:1"),
            false => line.caller.write(out),
        }
        out.byte(b']');
        line.message.write(out);

        // An error line's error comes before the name.
        let mut rest = line.pairs.as_bytes();
        match (line.rank == Rank::ERROR).then(|| line.pairs.error()).flatten() {
            Some(error) => {
                out.push(&rest[error.clone()]);
                line.name.write(out);
                out.push(&rest[..error.start]);
                rest = &rest[error.end..];
            }
            None => line.name.write(out),
        }
        out.push(rest);
        out.byte(b'\n');
    }

    fn cut(&self, out: &mut Buf, _: u8, encoded: &[u8], room: usize) -> bool {
        if !encoded.starts_with(b"<") {
            return cut::json(out, encoded, room);
        }
        let kept = cut::characters(encoded, room.saturating_sub(BLOCK_END.len()));
        out.push(kept.strip_suffix(b"\n").unwrap_or(kept));
        out.push(BLOCK_END);
        kept.starts_with(b"<\n\t")
    }
}
