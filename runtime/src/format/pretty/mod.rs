//! Aligned, coloured text for a person at a terminal.

mod values;

use super::line::{Caller, Layout, Line, LineBuf, by_level};
use super::logfmt;
use super::{Surroundings, cut};
use crate::text::escape::{self, Quoting};
use crate::text::scan::{self, Quoted};
use crate::text::{Block, Buf, HeaderPart};
use anstyle::{AnsiColor, Style};

/// The column at which fields start, counted from the start of the message.
const MESSAGE_WIDTH: usize = 36;
/// Starts each further line of a value. No record starts with a space, so none can be forged.
const GUTTER: &str = "\n    │ ";

/// The escape codes of a style, or nothing when colour is off.
struct Ink {
    on: Block<16>,
    off: Block<16>,
}

impl Ink {
    fn new(style: Style) -> Self {
        let codes = [format!("{style}"), format!("{style:#}")];
        let [on, off] = codes.map(|it| Block::new(it.as_bytes()).expect("the codes are short"));
        Self { on, off }
    }

    #[inline]
    fn paint(&self, out: &mut Buf, text: &[u8]) {
        self.on.write(out);
        out.push(text);
        self.off.write(out);
    }
}

pub(super) struct Pretty {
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

        let ink = |style| Ink::new(if around.color { style } else { Style::new() });
        Self {
            levels: [Red, Yellow, Green, Blue, Magenta].map(|color| ink(color.on_default().bold())),
            plain: ink(Style::new()),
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
        if *after_block || is_block {
            out.push(b"\n   ");
        }
        out.byte(b' ');
        key_ink.paint(out, key);
        // A value with several lines starts on a new one, so no other needs to be searched.
        if is_block {
            self.faint.paint(out, b":");
            self.paint_lines(out, value_ink, value);
        } else {
            self.faint.paint(out, b"=");
            value_ink.paint(out, value);
        }
        *after_block = is_block;
    }
}

/// Text as it is, except for the controls that a terminal would obey.
fn harmless(out: &mut Buf, text: &str) {
    if scan::push_clean::<Quoted>(out, text) {
        return;
    }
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

impl Layout for Pretty {
    fn name(&self, part: &mut HeaderPart, name: &str) {
        if !name.contains('\n') {
            return logfmt::name(part, name);
        }
        part.key().push(b" logger=");
        further_lines(part.value(), name);
    }

    fn caller(&self, out: &mut Buf, caller: Caller<'_>) {
        logfmt::caller(out, caller);
    }

    fn message(&self, part: &mut HeaderPart, text: &str) {
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        part.key().byte(b' ');
        let out = part.value();
        harmless(out, first);
        further_lines(out, rest);
    }

    fn line(&self, LineBuf { bytes: out, calendar, .. }: &mut LineBuf, line: &Line<'_>) {
        let message = line.message.as_bytes();
        self.faint.on.write(out);
        out.push(&calendar.millisecond(line.time)[11..23]);
        self.faint.off.write(out);
        out.byte(b' ');
        let level = by_level(line.rank, &[b"ERROR", b"WARN ", b"INFO ", b"DEBUG", b"TRACE"]);
        by_level(line.rank, &self.levels).paint(out, *level);
        self.paint_lines(out, &self.bold, message);

        let after_block = &mut message.contains(&b'\n');
        let name = line.name.as_bytes().strip_prefix(b" logger=");
        let first = name.or(line.pairs.iter().next().map(|pair| pair.value()));
        if !*after_block
            && (!line.caller.is_empty() || first.is_some_and(|v| !v.starts_with(b"\n")))
        {
            let width = message.iter().filter(|&&byte| cut::starts_character(byte)).count();
            out.push_prefix(&[b' '; MESSAGE_WIDTH + 1], (MESSAGE_WIDTH + 1).saturating_sub(width));
        }
        if let Some(name) = name {
            self.pair(out, after_block, [&self.faint; 2], [b"logger", name]);
        }
        if !line.caller.is_empty() {
            self.pair(out, after_block, [&self.faint, &self.plain], [b"caller", b""]);
            self.faint.on.write(out);
            line.caller.write(out);
            self.faint.off.write(out);
        }
        for (index, pair) in line.pairs.iter().enumerate() {
            let inks = match index < line.inherited {
                _ if pair.tag.is_error => [&self.red; 2],
                true => [&self.faint; 2],
                false => [&self.key, &self.plain],
            };
            self.pair(out, after_block, inks, [pair.key(), pair.value()]);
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
