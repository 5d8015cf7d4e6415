//! logrus' `TextFormatter`, without colours.

use super::layout::{Dialect, Layout, Line, Slot, Syntax, Workspace, by_level};
use super::{Surroundings, cut};
use crate::TimeLayout;
use crate::encode::Piece;
use crate::model::tape::Node;
use crate::text::escape::{self, Quoting};
use crate::text::number::{self, Notation};
use crate::text::time::{self, Calendar};
use crate::text::{Buf, json};

pub(super) struct Logrus {
    around: Surroundings,
}

impl Logrus {
    pub(super) fn new(around: Surroundings) -> Self {
        Self { around }
    }
}

fn string(out: &mut Buf, text: &str) {
    const IS_BARE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            let is_mark = matches!(byte, b'-' | b'.' | b'_' | b'/' | b'@' | b'^' | b'+');
            table[byte as usize] = byte.is_ascii_alphanumeric() || is_mark;
            byte += 1;
        }
        table
    };
    if text.bytes().all(|byte| IS_BARE[usize::from(byte)]) {
        out.push_str(text);
    } else {
        escape::quoted(out, text, Quoting::Go);
    }
}

/// What Go's `%v` gives. `order` is a stack, on which each open object sorts its entries.
fn go_value(out: &mut Buf, order: &mut Vec<usize>, node: Node<'_>) {
    match node {
        Node::Null => out.push(b"<nil>"),
        Node::Float(x) => number::float(out, x, Notation::General),
        Node::Time(value) => time::go_text(out, value),
        Node::List(items) => json::joined(out, *b"[ ]", items, |out, it| go_value(out, order, it)),
        Node::Object(entries) => {
            let base = order.len();
            let mut rest = entries;
            while !rest.is_empty() {
                order.push(rest.position());
                rest.next();
            }
            order[base..].sort_unstable_by_key(|&at| (entries.at(at).map(|(key, _)| key), at));
            out.push(b"map");
            json::joined(out, *b"[ ]", base..order.len(), |out, index| {
                if let Some((key, value)) = entries.at(order[index]) {
                    out.push_str(key);
                    out.byte(b':');
                    go_value(out, order, value);
                }
            });
            order.truncate(base);
        }
        _ => json::unquoted(out, node),
    }
}

impl Layout for Logrus {
    fn dialect(&self) -> Dialect {
        let header = ["time", "level", "msg", "logrus_error"];
        Dialect {
            sorts: true,
            ..Dialect::text(Syntax::Other, "error", &header, self.around.caller)
        }
    }

    fn value(&self, slot: Slot<'_>, node: Node<'_>) {
        if let Node::Text(text) = node {
            return string(slot.out, text);
        }
        let Workspace { text, order } = slot.work;
        text.clear();
        go_value(text, order, node);
        string(slot.out, text.as_str());
    }

    fn message(&self, piece: &mut Piece, text: &str) {
        piece.start().push(if text.is_empty() { b"" } else { b" msg=" });
        string(piece.value(), text);
    }

    fn line(&self, out: &mut Buf, calendar: &mut Calendar, line: &Line<'_>) {
        out.push(b"time=\"");
        calendar.rfc3339(out, line.time.into(), TimeLayout::Rfc3339);
        out.push(b"\" level=");
        out.push(by_level(line.rank, &["error", "warning", "info", "debug", "trace"]).as_bytes());
        out.push(line.message);

        // To logrus, the caller and the name are ordinary fields, and are sorted with the rest.
        let [caller_at, name_at] = [b"caller", b"logger"].map(|key| line.pairs.sorted_place(key));
        line.pairs.write(out, 0..caller_at);
        if let Some(caller) = line.caller {
            out.push(b" caller=\"");
            escape::escaped(out, caller.tail(1), Quoting::Go);
            caller.write_line(out);
            out.byte(b'"');
        }
        line.pairs.write(out, caller_at..name_at);
        out.push(line.name);
        line.pairs.write(out, name_at..);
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
