//! klog's structured text, as of klog 2.140.

use super::layout::{Caller, Dialect, Layout, Line, Slot, Streamed, by_level};
use super::{Surroundings, cut};
use crate::encode::Piece;
use crate::encode::quick::Quick;
use crate::rank::Rank;
use crate::tape::Node;
use crate::text::escape::{self, Quoting};
use crate::text::json::JsonStyle;
use crate::text::time::{self, Calendar, Timestamp};
use crate::text::{Buf, duration, number};
use std::time::Duration;

const NESTED: JsonStyle = JsonStyle { quoting: Quoting::GoJsonHtml, ..JsonStyle::GO_STRUCT };
const BLOCK_END: &[u8] = b"\n >";

pub(super) struct Klog {
    /// The process id in its column, with a space on each side.
    pid: Buf,
}

impl Klog {
    pub(super) fn new(around: Surroundings) -> Self {
        let mut pid = Buf::with_capacity(16);
        pid.push_str(&format!(" {:>7} ", around.pid));
        Self { pid }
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

impl Layout for Klog {
    fn dialect(&self) -> Dialect {
        Dialect { keeps_identical: true, ..Dialect::text("err", &[], false) }
    }

    fn value(&self, slot: Slot<'_>, node: Node<'_>) {
        self.scalar(slot.out, node);
    }

    fn message(&self, piece: &mut Piece, text: &str) {
        piece.start().byte(b' ');
        escape::quoted(piece.value(), text, Quoting::Go);
    }

    fn line(&self, out: &mut Buf, calendar: &mut Calendar, line: &Line<'_>) {
        self.start(out, calendar, line.rank, line.time);
        self.caller(out, line.caller);
        out.push(line.message);
        let pairs = line.pairs.as_bytes();
        let first = line.pairs.error().filter(|_| line.rank == Rank::ERROR).unwrap_or(0..0);
        out.push(&pairs[first.clone()]);
        out.push(line.name);
        out.push(&pairs[..first.start]);
        out.push(&pairs[first.end..]);
        self.end(out);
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

    fn quick(&self, quick: Quick<'_>) -> bool {
        quick.write(self)
    }
}

impl Streamed for Klog {
    const NAME_FOLLOWS_MESSAGE: bool = true;

    #[inline(always)]
    fn start(&self, out: &mut Buf, calendar: &mut Calendar, rank: Rank, time: Timestamp) {
        let date = calendar.text(time);
        let header = out.window::<21>();
        header[0] = *by_level(rank, b"EWIII");
        header[1..6].copy_from_slice(&[date[5], date[6], date[8], date[9], b' ']);
        header[6..14].copy_from_slice(&date[11..]);
        header[14] = b'.';
        header[15..].copy_from_slice(&number::padded::<6>(time.nanos / 1_000));
        out.advance(21);
        out.push_short::<16>(&self.pid);
    }

    fn caller(&self, out: &mut Buf, caller: Option<Caller<'_>>) {
        let caller = caller.unwrap_or(Caller { file: "???", line: 1 });
        escape::word(out, caller.tail(0));
        caller.write_line(out);
        out.byte(b']');
    }

    #[inline(always)]
    fn string(&self, out: &mut Buf, text: &str) {
        if !escape::quoted_if_clean(out, text) {
            unusual_string(out, text);
        }
    }

    #[inline(always)]
    fn duration(&self, out: &mut Buf, value: Duration) {
        duration::quoted(out, value);
    }

    fn scalar(&self, out: &mut Buf, node: Node<'_>) {
        match node {
            Node::Text(text) => self.string(out, text),
            Node::Duration(value) => duration::quoted(out, value),
            Node::Time(value) => {
                out.byte(b'"');
                time::go_text(out, value);
                out.byte(b'"');
            }
            Node::Ref(reference) => {
                out.byte(b'"');
                reference.parts().iter().for_each(|part| escape::escaped(out, part, Quoting::Go));
                out.byte(b'"');
            }
            _ => NESTED.write(out, node),
        }
    }
}
