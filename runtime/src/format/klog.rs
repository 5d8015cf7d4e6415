//! klog's structured text, as of klog 2.140.

use super::line::{
    Caller, Header, HeaderKeys, HeaderPart, Layout, Line, LineBuf, Message, by_level,
};
use super::{Surroundings, cut, key};
use crate::model::walk::{Container, JsonStyle, Lead, Nest, Pen, Syntax};
use crate::model::{Rank, Scalar, Slot};
use crate::text::Burst;
use crate::text::escape::{self, Quoting};
use crate::text::scan::Quoted;
use crate::text::time::{self, Calendar, Timestamp};
use crate::text::{Block, Buf, duration, number};

const ERROR_KEY: &str = "err";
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
    #[inline(always)]
    fn key(&self, pen: &mut Pen, slot: &Slot<'_>) {
        key::word(pen, slot, ERROR_KEY);
    }

    #[inline(always)]
    fn brief_lead(&self, out: &mut Burst<'_>, _: &Nest, slot: &Slot<'_>) -> Option<Lead> {
        key::prepared_word(out, slot)
    }

    #[inline(always)]
    fn brief_key(&self, out: &mut Burst<'_>, _: &Nest, key: &str) -> Option<Lead> {
        key::clean_word(out, key)
    }

    #[inline(always)]
    fn brief_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()> {
        out.quoted::<Quoted>(text)
    }

    #[inline(always)]
    fn text(&self, pen: &mut Pen, text: &str) {
        string(pen.out(), text);
    }

    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        let out = pen.out();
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

    fn open(&self, pen: &mut Pen, container: Container) -> &dyn Syntax {
        NESTED.open(pen, container)
    }

    fn close(&self, pen: &mut Pen, inner: &Nest) {
        NESTED.close(pen, inner);
    }
}

impl Layout for Klog {
    fn keys(&self) -> HeaderKeys {
        HeaderKeys { keeps_identical: true, ..HeaderKeys::of_text(ERROR_KEY, &[], false) }
    }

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
    fn origin(&self, out: &mut Buf, caller: Option<Caller<'_>>, message: Message<'_>) {
        let caller = caller.unwrap_or(Caller { file: "???", line: 1 });
        escape::word(out, caller.tail(0), usize::MAX);
        caller.write_line(out);
        out.byte(b']');
        message.write(self, out);
    }

    fn line(&self, LineBuf { bytes: out, calendar, .. }: &mut LineBuf, line: &Line<'_>) {
        self.header(out, calendar, line.header);
        line.write_origin(self, out);
        if line.header.rank != Rank::ERROR {
            line.name.write(out);
            out.push(line.context.as_bytes());
            out.push(line.own.as_bytes());
        } else {
            // The error comes first.
            let runs =
                [line.context, line.own].map(|it| (it.as_bytes(), it.error().unwrap_or(0..0)));
            runs.iter().for_each(|(bytes, error)| out.push(&bytes[error.clone()]));
            line.name.write(out);
            for (bytes, error) in runs {
                out.push(&bytes[..error.start]);
                out.push(&bytes[error.end..]);
            }
        }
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

impl Klog {
    #[inline(always)]
    fn header(&self, out: &mut Buf, calendar: &mut Calendar, at: &Header<'_>) {
        let (rank, time) = (at.rank, Timestamp::from(at.time));
        let date = calendar.text(time);
        let header = out.window::<21>();
        header[0] = *by_level(rank, b"EWIII");
        header[1..6].copy_from_slice(&[date[5], date[6], date[8], date[9], b' ']);
        header[6..14].copy_from_slice(&date[11..]);
        header[14] = b'.';
        header[15..].copy_from_slice(&number::padded::<6>(time.nanos / 1_000));
        out.advance(21);
        self.pid.write(out);
    }
}
