//! klog's structured text, as of klog 2.140.

#[cfg(feature = "read")]
pub(super) mod read;

use super::frame::Frame;
use super::line::{
    Caller, Head, HeaderPart, HeaderScratch, Layout, Line, LineBuf, Message, by_level,
};
use super::{Surroundings, cut, key};
use crate::text::escape::{self, Quoting};
use crate::text::scan::Quoted;
use crate::text::time::{self, Timestamp};
use crate::text::{Block, Buf, Burst, duration, number};
use crate::value::walk::{Container, JsonStyle, Lead, OpenContainer, Syntax, WriteState};
use crate::value::{Rank, Scalar, Slot};
use std::mem;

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

#[inline(always)]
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

impl Syntax for Klog {
    key::words!(ERROR_KEY);

    #[inline(always)]
    fn brief_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()> {
        out.quoted::<Quoted>(text)
    }

    #[inline(always)]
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
        part.start().push(b" logger=");
        string(part.value(), name);
    }

    #[inline(always)]
    fn message(&self, out: &mut Buf, text: &str) -> usize {
        out.byte(b' ');
        escape::quoted(out, text, Quoting::Go);
        1
    }

    #[inline(never)]
    fn origin(&self, out: &mut Buf, caller: Option<Caller<'_>>, message: &Message) {
        let caller = caller.unwrap_or(Caller { file: "???", line: 1 });
        escape::word(out, caller.tail(0), usize::MAX);
        caller.write_line(out);
        out.byte(b']');
        message.write(self, out);
    }

    #[inline(always)]
    fn frame<'a>(&'a self, room: &'a mut HeaderScratch, head: &Head<'a>) -> Option<Frame<'a>> {
        if head.header.rank == Rank::ERROR { None } else { Some(self.around(room, head)) }
    }

    fn line(&self, out: &mut LineBuf, line: &Line<'_>) {
        let (mut frame, pairs) = (self.around(&mut out.room, &line.head), line.pairs.as_bytes());
        // An error line's error comes before the name.
        let error = line.pairs.error().filter(|_| line.head.header.rank == Rank::ERROR);
        let (name, error) = (mem::take(&mut frame.header[3]), error.unwrap_or_default());
        let runs = [&pairs[error.clone()], name, &pairs[..error.start], &pairs[error.end..]];
        frame.write(&mut out.bytes, &runs);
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

impl Klog {
    #[inline(always)]
    fn around<'a>(&'a self, room: &'a mut HeaderScratch, head: &Head<'a>) -> Frame<'a> {
        let HeaderScratch { calendar, time: start, message, .. } = room;
        let (rank, time) = (head.header.rank, Timestamp::from(head.header.time));
        let date = calendar.text(time);
        start.clear();
        let mut out = start.burst();
        out.push(&[*by_level(rank, b"EWIII"), date[5], date[6], date[8], date[9], b' ']);
        out.push(date.last_chunk::<8>().expect("it ends with the time of day"));
        out.push(b".");
        out.push(&number::padded::<6>(time.nanos / 1_000));
        self.pid.put(&mut out);
        out.keep();
        let header = [b"", start.as_bytes(), head.origin(self, message), head.name.as_bytes()];
        Frame { header, between: b"", is_object: false }
    }
}
