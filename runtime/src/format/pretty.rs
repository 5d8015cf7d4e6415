//! Aligned, coloured text for a person at a terminal.

use super::layout::{Dialect, Layout, Line, Slot, Syntax, by_level};
use super::{Surroundings, cut, logfmt};
use crate::encode::Piece;
use crate::model::tape::{Items, Node};
use crate::text::Buf;
use crate::text::escape::{self, Quoting};
use crate::text::json::{self, JsonStyle};
use crate::text::time::Calendar;
use anstyle::{AnsiColor, Style};

/// The column at which fields start, counted from the start of the message.
const MESSAGE_WIDTH: usize = 36;
/// Starts each further line of a value. No record starts with a space, so none can be forged.
const GUTTER: &str = "\n    │ ";

/// The escape codes of a style, or nothing when colour is off.
#[derive(Default)]
struct Ink {
    on: String,
    off: String,
}

impl Ink {
    fn paint(&self, out: &mut Buf, text: &[u8]) {
        out.push_str(&self.on);
        out.push(text);
        out.push_str(&self.off);
    }
}

pub(super) struct Pretty {
    around: Surroundings,
    levels: [Ink; 5],
    plain: Ink,
    faint: Ink,
    bold: Ink,
    key: Ink,
    red: Ink,
    green: Ink,
}

impl Pretty {
    pub(super) fn new(around: Surroundings) -> Self {
        use AnsiColor::{Blue, Cyan, Green, Magenta, Red, Yellow};

        let ink = |style: Style| match around.color {
            true => Ink { on: format!("{style}"), off: format!("{style:#}") },
            false => Ink::default(),
        };
        Self {
            around,
            levels: [Red, Yellow, Green, Blue, Magenta].map(|color| ink(color.on_default().bold())),
            plain: Ink::default(),
            faint: ink(Style::new().dimmed()),
            bold: ink(Style::new().bold()),
            key: ink(Cyan.on_default()),
            red: ink(Red.on_default()),
            green: ink(Green.on_default()),
        }
    }

    /// Paints text that may have further lines, of which those of a diff get its colours.
    fn paint_lines(&self, out: &mut Buf, ink: &Ink, text: &[u8]) {
        let mut lines = text.split(|&byte| byte == b'\n');
        ink.paint(out, lines.next().unwrap_or_default());
        for line in lines {
            let line = line.strip_prefix(&GUTTER.as_bytes()[1..]).unwrap_or_default();
            let ink = match line {
                [b'-', b' ', ..] => &self.red,
                [b'+', b' ', ..] => &self.green,
                _ => ink,
            };
            self.faint.paint(out, GUTTER.as_bytes());
            ink.paint(out, line);
        }
    }

    /// Writes ` key=value`, on a line of its own if what came before took several.
    fn pair(&self, out: &mut Buf, after_block: &mut bool, inks: [&Ink; 2], pair: [&[u8]; 2]) {
        let ([key_ink, value_ink], [key, value]) = (inks, pair);
        let is_block = value.starts_with(b"\n");
        out.push(if *after_block || is_block { b"\n    " } else { b" " });
        key_ink.paint(out, key);
        self.faint.paint(out, if is_block { b":" } else { b"=" });
        self.paint_lines(out, value_ink, value);
        *after_block = is_block;
    }
}

/// Text as it is, except for the controls that a terminal would obey.
fn harmless(out: &mut Buf, text: &str) {
    for c in text.chars() {
        if c.is_control() && c != '\t' {
            escape::escaped(out, c.encode_utf8(&mut [0; 4]), Quoting::Strict);
        } else {
            escape::push_char(out, c);
        }
    }
}

fn further_lines(out: &mut Buf, text: &str) {
    for line in text.split_terminator('\n') {
        out.push_str(GUTTER);
        harmless(out, line);
    }
}

/// A value on one line, with only the quotes that it needs: `{pods: [shop/web-0], ttl: 3m0s}`.
fn inline(out: &mut Buf, node: Node<'_>) {
    match node {
        Node::List(items) => separated(out, *b"[]", items, nested),
        Node::Object(entries) => separated(out, *b"{}", entries, |out, (key, value)| {
            nested(out, Node::Text(key));
            out.push(b": ");
            nested(out, value);
        }),
        _ => logfmt::scalar(out, node),
    }
}

/// Inside a list or an object, their punctuation calls for quotes too.
fn nested(out: &mut Buf, node: Node<'_>) {
    let is_ambiguous = |text: &str| text.contains([',', '[', ']', '{', '}']);
    let needs_quotes = match node {
        Node::Text(text) => is_ambiguous(text),
        Node::Ref(reference) => reference.parts().into_iter().any(is_ambiguous),
        _ => false,
    };
    if needs_quotes {
        json::with_unquoted(node, |text| escape::quoted(out, text, Quoting::Strict));
    } else {
        inline(out, node);
    }
}

fn separated<T>(
    out: &mut Buf,
    [open, close]: [u8; 2],
    items: impl Iterator<Item = T>,
    write: impl Fn(&mut Buf, T),
) {
    json::joined(out, [open, b',', close], items.enumerate(), |out, (index, item)| {
        if index > 0 {
            out.byte(b' ');
        }
        write(out, item);
    });
}

fn changes(out: &mut Buf, changes: Items<'_>) {
    for change in changes {
        let Node::Object(entries) = change else {
            out.push_str(GUTTER);
            json::with_unquoted(change, |text| harmless(out, text));
            continue;
        };
        let find = |wanted| { entries }.find(|(key, _)| *key == wanted).map(|(_, value)| value);
        for (sign, side) in [("- ", "old"), ("+ ", "new")] {
            let Some(value) = find(side) else { continue };
            out.push_str(GUTTER);
            out.push_str(sign);
            if let Some(Node::Text(path)) = find("path").filter(|path| !path.is_left_out(false)) {
                harmless(out, path);
                out.push(b": ");
            }
            JsonStyle::READABLE.write(out, value);
        }
    }
}

impl Layout for Pretty {
    fn dialect(&self) -> Dialect {
        Dialect::text(Syntax::Bare, "error", &[], self.around.caller)
    }

    fn value(&self, Slot { out, .. }: Slot<'_>, node: Node<'_>) {
        match node {
            Node::Text(text) if text.contains('\n') => further_lines(out, text),
            Node::List(items) if items.are_changes() && !items.is_empty() => changes(out, items),
            _ => inline(out, node),
        }
    }

    fn message(&self, piece: &mut Piece, text: &str) {
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        piece.start().byte(b' ');
        let out = piece.value();
        harmless(out, first);
        further_lines(out, rest);
    }

    fn line(&self, out: &mut Buf, calendar: &mut Calendar, line: &Line<'_>) {
        out.push_str(&self.faint.on);
        out.push(&calendar.millisecond(line.time)[11..23]);
        out.push_str(&self.faint.off);
        out.byte(b' ');
        let level = by_level(line.rank, &[b"ERROR", b"WARN ", b"INFO ", b"DEBUG", b"TRACE"]);
        by_level(line.rank, &self.levels).paint(out, *level);
        self.paint_lines(out, &self.bold, line.message);

        let after_block = &mut line.message.contains(&b'\n');
        let name = line.name.strip_prefix(b" logger=");
        let first = name.or(line.pairs.iter().next().map(|pair| pair.value));
        if !*after_block && (line.caller.is_some() || first.is_some_and(|v| !v.starts_with(b"\n")))
        {
            let width = line.message.iter().filter(|&&byte| cut::starts_character(byte)).count();
            (width..=MESSAGE_WIDTH).for_each(|_| out.byte(b' '));
        }
        if let Some(name) = name {
            self.pair(out, after_block, [&self.faint; 2], [b"logger", name]);
        }
        if let Some(caller) = line.caller {
            self.pair(out, after_block, [&self.faint, &self.plain], [b"caller", b""]);
            out.push_str(&self.faint.on);
            logfmt::caller(out, caller);
            out.push_str(&self.faint.off);
        }
        for pair in line.pairs.iter() {
            let inks = match (pair.tag.is_error, pair.tag.is_own) {
                (true, _) => [&self.red; 2],
                (false, true) => [&self.key, &self.plain],
                (false, false) => [&self.faint; 2],
            };
            self.pair(out, after_block, inks, [pair.key, pair.value]);
        }
        out.byte(b'\n');
    }

    fn cut(&self, out: &mut Buf, separator: u8, encoded: &[u8], room: usize) -> bool {
        if separator == b'=' && encoded.starts_with(b"\"") {
            return cut::text(out, encoded, room);
        }
        let has_items = matches!(encoded, [b'[' | b'{' | b'\n', ..]);
        let room = if has_items { cut::between_words(encoded, room) } else { room };
        out.push(cut::characters(encoded, room));
        true
    }
}
