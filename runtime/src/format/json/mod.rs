//! One JSON encoder, of which each JSON format is a set of settings.

#[cfg(feature = "read")]
pub(super) mod read;
#[cfg(feature = "read")]
pub(super) mod read_header;
mod settings;
mod sorted;

pub(crate) use settings::{Dialect, JsonSettings};

use super::frame::Frame;
use super::line::{
    Caller, Head, Header, HeaderPart, HeaderScratch, Layout, Line, LineBuf, Message, by_level,
};
use super::{Surroundings, cut, key};
use crate::text::time::Calendar;
use crate::text::{Block, Buf, Burst, duration, escape, number};
use crate::value::walk::{Container, JsonStyle, Lead, OpenContainer, Syntax, WriteState};
use crate::value::{Rank, Scalar, Slot};
use crate::{DurationStyle, Error, TimeLayout};

pub(super) struct Json {
    settings: JsonSettings,
    around: Surroundings,
    top: JsonStyle,
    items: Items,
    /// For each level, its pair.
    levels: [Block<128>; 5],
    /// For each [`Rank::step`], everything before the value of the time.
    starts: [Box<[u8]>; Rank::STEPS],
    /// For each verbosity, its pair, if lines have one.
    verbosities: Box<[Block<8>]>,
    /// Whether a line is in zap's order, with no `v`, and has the time that a [`Calendar`] keeps.
    is_usual: bool,
    time_key: Block<64>,
    logger_key: Block<64>,
    caller_key: Block<64>,
    message_key: Block<64>,
    error_key: Block<64>,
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
            starts: std::array::from_fn(|step| {
                let level = if is_slog { "" } else { by_level(Rank(step as u16), &levels) };
                (level.to_owned() + &time).into_bytes().into()
            }),
            verbosities: (0..=u8::MAX)
                .filter(|_| settings.verbosity)
                .map(|verbosity| fragment(format!("{}{verbosity}", key("v"))))
                .collect(),
            is_usual: !is_slog
                && settings.dialect != Dialect::Logrus
                && !settings.verbosity
                && settings.has_time
                && settings.time_layout == TimeLayout::Rfc3339Millis,
            levels: levels.map(fragment),
            time_key: fragment(time),
            logger_key: fragment(key(&settings.logger_key)),
            caller_key: fragment(key(&settings.caller_key)),
            message_key: fragment(key(&settings.message_key)),
            error_key: fragment(key(&settings.error_key)),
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
    fn key(&self, state: &mut WriteState, _: &Slot<'_>) {
        let comma = usize::from(state.nest.len > 0);
        state.out().push_prefix(b",", comma);
    }

    #[inline(always)]
    fn brief_lead(&self, out: &mut Burst<'_>, nest: &OpenContainer, _: &Slot<'_>) -> Option<Lead> {
        out.push_prefix(b",", usize::from(nest.len > 0));
        Some(Lead::Inner)
    }

    #[inline(always)]
    fn brief_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()> {
        self.style.brief_text(out, text)
    }

    #[inline(always)]
    fn brief_scalar(&self, out: &mut Burst<'_>, scalar: &Scalar<'_>) -> Option<()> {
        self.nested.brief_scalar(out, scalar)
    }

    #[inline(always)]
    fn text(&self, state: &mut WriteState, text: &str) {
        self.style.text(state, text);
    }

    #[inline(always)]
    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        let style = if matches!(scalar, Scalar::Ref(_)) { &self.nested } else { &self.style };
        style.write(state.out(), scalar);
    }

    #[inline(always)]
    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        let inside = self.nested.open(state, container);
        if state.nest.depth == 0 && container != Container::Object { self } else { inside }
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        self.nested.close(state, inner);
    }
}

impl Syntax for Json {
    #[inline(always)]
    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        key::json(state, slot, &self.settings.error_key, &self.top);
    }

    #[inline(always)]
    fn brief_lead(&self, out: &mut Burst<'_>, _: &OpenContainer, slot: &Slot<'_>) -> Option<Lead> {
        key::prepared_json(out, slot).or_else(|| {
            slot.is_declared_error().then(|| self.error_key.put(out))?;
            Some(Lead::Pair)
        })
    }

    #[inline(always)]
    fn brief_key(&self, out: &mut Burst<'_>, _: &OpenContainer, key: &str) -> Option<Lead> {
        key::clean_json(out, key, &self.top)
    }

    #[inline(always)]
    fn brief_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()> {
        self.top.brief_text(out, text)
    }

    #[inline(always)]
    fn brief_scalar(&self, out: &mut Burst<'_>, scalar: &Scalar<'_>) -> Option<()> {
        match *scalar {
            Scalar::Duration(it) if self.top.durations == DurationStyle::Text => {
                duration::brief(out, it)
            }
            _ => self.items.brief_scalar(out, scalar),
        }
    }

    #[inline(always)]
    fn text(&self, state: &mut WriteState, text: &str) {
        self.top.text(state, text);
    }

    #[inline(always)]
    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        self.items.scalar(state, scalar);
    }

    #[inline(always)]
    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        self.items.open(state, container)
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        self.items.close(state, inner);
    }
}

impl Layout for Json {
    fn name(&self, part: &mut HeaderPart, name: &str) {
        self.logger_key.write(part.start());
        self.top.string(part.value(), name);
    }

    #[inline(always)]
    fn message(&self, out: &mut Buf, text: &str) -> usize {
        self.message_key.write(out);
        escape::quoted(out, text, self.top.quoting);
        self.message_key.len()
    }

    #[inline(never)]
    fn origin(&self, out: &mut Buf, caller: Option<Caller<'_>>, message: &Message) {
        match caller {
            Some(caller) if self.settings.dialect == Dialect::Slog => self.source(out, caller),
            Some(caller) => self.caller(out, caller.tail(1), caller),
            None => {}
        }
        message.write(self, out);
    }

    #[inline(always)]
    fn frame<'a>(&'a self, room: &'a mut HeaderScratch, head: &Head<'a>) -> Option<Frame<'a>> {
        let is_sorted = !self.is_usual && self.settings.dialect == Dialect::Logrus;
        if is_sorted { None } else { Some(self.around(room, head)) }
    }

    #[inline(always)]
    fn is_usual(&self) -> bool {
        self.is_usual
    }

    fn line(&self, out: &mut LineBuf, line: &Line<'_>) {
        let Some(frame) = self.frame(&mut out.room, &line.head) else {
            return self.sorted_line(out, line);
        };
        let own = line.pairs.start(line.inherited) - line.pairs.start(0);
        let (context, own) = line.pairs.as_bytes().split_at(own);
        frame.write(&mut out.bytes, &[context, frame.between, own]);
    }

    fn cut(&self, out: &mut Buf, _: u8, encoded: &[u8], room: usize) -> bool {
        cut::json(out, encoded, room)
    }
}

impl Json {
    #[inline(always)]
    fn around<'a>(&'a self, room: &'a mut HeaderScratch, head: &Head<'a>) -> Frame<'a> {
        let (HeaderScratch { calendar, time, message }, rank) = (room, head.header.rank);
        let start = &*self.starts[usize::from(rank.step())];
        let (name, origin) = (head.name.as_bytes(), head.origin(self, message));
        if self.is_usual {
            let header = [start, calendar.quoted_millisecond(head.header.time), name, origin];
            return Frame { header, between: b"", is_object: true };
        }
        time.clear();
        self.time(time, calendar, head.header);
        let header = if self.settings.dialect == Dialect::Slog {
            by_level(rank, &self.levels).write(time);
            [start, time.as_bytes(), origin, name]
        } else {
            [start, time.as_bytes(), name, origin]
        };
        let verbosity = self.verbosities.get(usize::from(rank.verbosity()));
        let between = verbosity.filter(|_| rank != Rank::ERROR).map_or(&[][..], Block::as_bytes);
        Frame { header, between, is_object: true }
    }

    /// Writes the time's value, if lines have one.
    #[inline(never)]
    fn time(&self, out: &mut Buf, calendar: &mut Calendar, header: &Header<'_>) {
        match self.settings.time_layout {
            _ if !self.settings.has_time => {}
            TimeLayout::Rfc3339Millis => out.push(calendar.quoted_millisecond(header.time)),
            layout => calendar.json(out, header.time.into(), layout),
        }
    }

    #[inline(always)]
    fn caller(&self, out: &mut Buf, file: &str, caller: Caller<'_>) {
        self.caller_key.write(out);
        escape::quoted(out, file, self.top.quoting);
        out.truncate(out.len() - 1);
        caller.write_line(out);
        out.byte(b'"');
    }

    /// The caller as slog writes it.
    fn source(&self, out: &mut Buf, caller: Caller<'_>) {
        self.caller_key.write(out);
        out.push(b"{\"file\":");
        self.top.string(out, caller.file);
        out.push(b",\"line\":");
        number::integer(out, caller.line);
        out.byte(b'}');
    }
}
