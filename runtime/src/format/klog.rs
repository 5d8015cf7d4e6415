//! klog's structured text, as of klog 2.140.

use super::layout::{Caller, Dialect, Layout, Line, Slot, Streamed, Syntax, by_level};
use super::{Surroundings, cut};
use crate::encode::Piece;
use crate::encode::quick::Quick;
use crate::model::rank::Rank;
use crate::model::tape::Node;
use crate::text::escape::{self, Quoting};
use crate::text::json::JsonStyle;
use crate::text::time::{self, Calendar, Timestamp};
use crate::text::{Block, Buf, duration, number};
use std::sync::Arc;
use std::time::SystemTime;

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

/// Text of several lines is a block. A block is not escaped, so unlike Go we quote text that has
/// other controls in it: a carriage return or an escape code could forge a record on a terminal.
fn string(out: &mut Buf, text: &str) {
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
        Dialect { keeps_identical: true, ..Dialect::text(Syntax::Quoted, "err", &[], false) }
    }

    fn value(&self, Slot { out, .. }: Slot<'_>, node: Node<'_>) {
        match node {
            Node::Text(text) => string(out, text),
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

    fn quick(self: Arc<Self>) -> Option<Arc<dyn Quick>> {
        Some(self)
    }
}

impl Streamed for Klog {
    const SYNTAX: Syntax = Syntax::Quoted;
    const NAME_FOLLOWS_MESSAGE: bool = true;

    #[inline(always)]
    fn start(&self, out: &mut Buf, calendar: &mut Calendar, rank: Rank, time: SystemTime) {
        let time = Timestamp::from(time);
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

    fn caller(&self, out: &mut Buf, caller: Option<Caller<'_>>) {
        let caller = caller.unwrap_or(Caller { file: "???", line: 1 });
        escape::word(out, caller.tail(0));
        caller.write_line(out);
        out.byte(b']');
    }
}
