//! One JSON encoder, of which each JSON format is a set of settings.

mod settings;
mod sorted;

pub(crate) use settings::{Dialect, JsonSettings};

use super::line::{Caller, Header, HeaderKeys, HeaderPart, Layout, Line, LineBuf, by_level};
use super::{Surroundings, cut, key};
use crate::model::walk::{Container, JsonStyle, Nest, Pen, Syntax};
use crate::model::{Rank, Scalar, Slot};
use crate::text::escape::{self, Quoting};
use crate::text::scan::{self, Quoted};
use crate::text::time::Calendar;
use crate::text::{Block, Buf, number};
use crate::{Error, TimeLayout};

pub(super) struct Json {
    settings: JsonSettings,
    around: Surroundings,
    top: JsonStyle,
    items: Items,
    /// For each level, its pair.
    levels: [Block<128>; 5],
    /// For each level, everything before the value of the time.
    starts: [Block<128>; 5],
    time_key: Block<64>,
    logger_key: Block<64>,
    caller_key: Block<64>,
    message_key: Block<64>,
}

impl Json {
    pub(super) fn new(settings: &JsonSettings, around: Surroundings) -> Result<Self, Error> {
        settings.check()?;
        fn fragment<const N: usize>(text: impl AsRef<[u8]>) -> Block<N> {
            Block::new(text.as_ref()).expect("the keys and the names are short")
        }
        let key = |key: &str| format!(r#","{key}":"#);
        let level = |name| settings.level_key.as_ref().map(|it| format!(r#"{}"{name}""#, key(it)));
        let levels = settings.level_names().map(|name| level(name).unwrap_or_default());
        let time = if settings.has_time { key(&settings.time_key) } else { String::new() };
        let (top, nested) = (settings.top_style(), settings.nested_style());
        let is_slog = settings.dialect == Dialect::Slog;
        // slog quotes a string itself, but leaves a list of them to `encoding/json`.
        let quoting = if is_slog { nested.quoting } else { top.quoting };
        Ok(Self {
            settings: settings.clone(),
            around,
            top,
            items: Items { style: JsonStyle { quoting, ..top }, nested },
            starts: levels
                .each_ref()
                .map(|it| fragment(if is_slog { "" } else { it }.to_owned() + &time)),
            levels: levels.map(fragment),
            time_key: fragment(time),
            logger_key: fragment(key(&settings.logger_key)),
            caller_key: fragment(key(&settings.caller_key)),
            message_key: fragment(key(&settings.message_key)),
        })
    }
}

/// The items of a field that is a list.
struct Items {
    style: JsonStyle,
    nested: JsonStyle,
}

impl Syntax for Items {
    #[inline(always)]
    fn key(&self, pen: &mut Pen, _: &Slot<'_>) {
        let comma = usize::from(pen.nest.len > 0);
        pen.out().push_prefix(b",", comma);
    }

    #[inline(always)]
    fn text(&self, pen: &mut Pen, text: &str) {
        self.style.text(pen, text);
    }

    #[inline(always)]
    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        let style = if matches!(scalar, Scalar::Ref(_)) { &self.nested } else { &self.style };
        style.write(pen.out(), scalar);
    }

    fn open(&self, pen: &mut Pen, container: Container) -> &dyn Syntax {
        let inside = self.nested.open(pen, container);
        if pen.nest.depth == 0 && container != Container::Object { self } else { inside }
    }

    fn close(&self, pen: &mut Pen, inner: &Nest) {
        self.nested.close(pen, inner);
    }
}

impl Syntax for Json {
    #[inline(always)]
    fn key(&self, pen: &mut Pen, slot: &Slot<'_>) {
        key::json(pen, slot, &self.settings.error_key, &self.top);
    }

    #[inline(always)]
    fn text(&self, pen: &mut Pen, text: &str) {
        self.top.text(pen, text);
    }

    #[inline(always)]
    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        self.items.scalar(pen, scalar);
    }

    fn open(&self, pen: &mut Pen, container: Container) -> &dyn Syntax {
        self.items.open(pen, container)
    }

    fn close(&self, pen: &mut Pen, inner: &Nest) {
        self.items.close(pen, inner);
    }
}

impl Layout for Json {
    fn keys(&self) -> HeaderKeys {
        let header = self.settings.header_keys(self.around.caller);
        HeaderKeys {
            error: self.settings.error_key.clone(),
            header: header.chain([&*self.settings.logger_key]).map(Into::into).collect(),
            keeps_identical: false,
        }
    }

    fn name(&self, part: &mut HeaderPart, name: &str) {
        self.logger_key.write(part.start());
        self.top.string(part.value(), name);
    }

    fn message(&self, part: &mut HeaderPart, text: &str) {
        self.message_key.write(part.start());
        escape::quoted(part.value(), text, self.top.quoting);
    }

    /// Each part is written with a comma before it, and the first comma then becomes the brace.
    fn line(&self, buffers: &mut LineBuf, line: &Line<'_>) {
        if self.settings.dialect == Dialect::Logrus {
            return self.sorted_line(buffers, line);
        }
        let (LineBuf { bytes: out, calendar, .. }, header) = (buffers, line.header);
        by_level(header.rank, &self.starts).write(out);
        self.time(out, calendar, header);
        if self.settings.dialect == Dialect::Slog {
            self.slog_header(out, line);
        } else {
            line.name.write(out);
            if let Some(caller) = header.caller {
                self.caller(out, caller.tail(1), caller);
            }
            line.message.write(out);
        }
        out.push(line.context.bytes);
        if self.settings.verbosity && header.rank != Rank::ERROR {
            out.push(b",\"v\":");
            number::integer(out, header.rank.verbosity());
        }
        out.push(line.own.bytes);
        out.push(b"}\n");
        out.overwrite(0, b"{");
    }

    fn cut(&self, out: &mut Buf, _: u8, encoded: &[u8], room: usize) -> bool {
        cut::json(out, encoded, room)
    }
}

impl Json {
    /// Writes the time's value, if lines have one.
    #[inline(always)]
    fn time(&self, out: &mut Buf, calendar: &mut Calendar, header: &Header<'_>) {
        match self.settings.time_layout {
            _ if !self.settings.has_time => {}
            TimeLayout::Rfc3339Millis => {
                let (text, window) = (calendar.millisecond(header.time), out.window::<26>());
                window[1..25].copy_from_slice(text);
                (window[0], window[25]) = (b'"', b'"');
                out.advance(26);
            }
            layout => calendar.json(out, header.time.into(), layout),
        }
    }

    #[inline(always)]
    fn caller(&self, out: &mut Buf, file: &str, caller: Caller<'_>) {
        self.caller_key.write(out);
        out.byte(b'"');
        if self.top.quoting == Quoting::GoJsonHtml || !scan::push_clean::<Quoted>(out, file) {
            escape::escaped(out, file, self.top.quoting);
        }
        caller.write_line(out);
        out.byte(b'"');
    }

    /// What follows the time in slog's header, and then the name.
    #[inline(never)]
    fn slog_header(&self, out: &mut Buf, line: &Line<'_>) {
        by_level(line.header.rank, &self.levels).write(out);
        if let Some(caller) = line.header.caller {
            self.caller_key.write(out);
            out.push(b"{\"file\":");
            self.top.string(out, caller.file);
            out.push(b",\"line\":");
            number::integer(out, caller.line);
            out.byte(b'}');
        }
        line.message.write(out);
        line.name.write(out);
    }
}
