//! One JSON encoder, of which each JSON format is a set of settings.

#[cfg(feature = "read")]
pub(super) mod read;
#[cfg(feature = "read")]
pub(super) mod read_header;
mod settings;
mod sorted;

pub(crate) use settings::{Dialect, JsonSettings};

use super::line::{Caller, Layout, Line, LineBuf, by_level};
use super::{cut, key};
use crate::text::time::Calendar;
use crate::text::{Block, Buf, Burst, HeaderPart, duration, number};
use crate::value::walk::{
    Container, JsonStyle, OpenContainer, ShortPairs, Syntax, WriteState, short_pairs,
};
use crate::value::{Rank, Scalar, Slot};
use crate::{DurationStyle, Error, KRef, TimeLayout};
use std::array;
use std::time::Duration;

pub(super) struct Json {
    settings: JsonSettings,
    top: JsonStyle,
    items: Items,
    /// For each level, its pair.
    levels: [Block<128>; 5],
    /// For each verbosity, its pair, if lines have one.
    verbosities: Box<[Block<8>]>,
    /// For each [`Rank::step`], the time's key, after the level's pair if that comes first.
    before_time: [Block<128>; Rank::STEPS],
    time_layout: Option<TimeLayout>,
    logger_key: Block<64>,
    caller_key: Block<64>,
    message_key: Block<64>,
    error_key: Block<64>,
}

impl Json {
    pub(super) fn new(settings: &JsonSettings) -> Result<Self, Error> {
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
            top,
            items: Items { style: JsonStyle { quoting, ..top }, nested },
            verbosities: (0..=u8::MAX)
                .filter(|_| settings.verbosity)
                .map(|verbosity| fragment(format!("{}{verbosity}", key("v"))))
                .collect(),
            before_time: array::from_fn(|step| match settings.dialect {
                Dialect::Own | Dialect::Zap => {
                    fragment(format!("{}{time}", by_level(Rank(step as u16), &levels)))
                }
                Dialect::Slog | Dialect::Logrus => fragment(&time),
            }),
            levels: levels.map(fragment),
            time_layout: settings.has_time.then_some(settings.time_layout),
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

impl ShortPairs for Items {
    const IS_LINE: bool = false;

    #[inline(always)]
    fn try_write_key(
        &self,
        out: &mut Burst<'_>,
        innermost: &OpenContainer,
        _: &Slot<'_>,
    ) -> Option<()> {
        out.push_prefix(b",", usize::from(innermost.len > 0));
        Some(())
    }

    #[inline(always)]
    fn try_write_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()> {
        self.style.try_write_text(out, text)
    }
}

impl Syntax for Items {
    short_pairs!();

    fn key(&self, state: &mut WriteState, _: &Slot<'_>) {
        let comma = usize::from(state.innermost.len > 0);
        state.out().push_prefix(b",", comma);
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        self.style.text(state, text);
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        let style = if matches!(scalar, Scalar::Ref(_)) { &self.nested } else { &self.style };
        style.write(state.out(), scalar);
    }

    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        let inside = self.nested.open(state, container);
        if state.innermost.depth == 0 && container != Container::Object { self } else { inside }
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        self.nested.close(state, inner);
    }
}

impl ShortPairs for Json {
    const IS_LINE: bool = true;

    #[inline(always)]
    fn try_write_key(&self, out: &mut Burst<'_>, _: &OpenContainer, slot: &Slot<'_>) -> Option<()> {
        key::try_write_json(out, slot)
            .or_else(|| slot.is_declared_error().then(|| self.error_key.put(out)))
    }

    #[inline(always)]
    fn try_write_text(&self, out: &mut Burst<'_>, text: &str) -> Option<()> {
        self.top.try_write_text(out, text)
    }

    #[inline(always)]
    fn try_write_duration(&self, out: &mut Burst<'_>, length: Duration) -> Option<()> {
        (self.top.durations == DurationStyle::Text).then(|| duration::brief(out, length))?
    }

    #[inline(always)]
    fn try_write_reference(&self, out: &mut Burst<'_>, reference: &KRef<'_>) -> Option<()> {
        self.items.nested.try_write_reference(out, reference)
    }
}

impl Syntax for Json {
    short_pairs!();

    fn key(&self, state: &mut WriteState, slot: &Slot<'_>) {
        key::json(state, slot, &self.settings.error_key, &self.top);
    }

    fn text(&self, state: &mut WriteState, text: &str) {
        self.top.text(state, text);
    }

    fn scalar(&self, state: &mut WriteState, scalar: &Scalar<'_>) {
        self.items.scalar(state, scalar);
    }

    fn open(&self, state: &mut WriteState, container: Container) -> &dyn Syntax {
        self.items.open(state, container)
    }

    fn close(&self, state: &mut WriteState, inner: &OpenContainer) {
        self.items.close(state, inner);
    }
}

impl Layout for Json {
    fn name(&self, part: &mut HeaderPart, name: &str) {
        self.logger_key.write(part.key());
        self.top.string(part.value(), name);
    }

    fn caller(&self, out: &mut Buf, caller: Caller<'_>) {
        self.caller_key.write(out);
        let file = match self.settings.dialect {
            Dialect::Own | Dialect::Zap => caller.tail(1),
            Dialect::Logrus => caller.file,
            Dialect::Slog => return self.source(out, caller),
        };
        // The line goes before the closing quote.
        self.top.string(out, file);
        out.set_len(out.len() - 1);
        caller.write_line(out);
        out.byte(b'"');
    }

    fn message(&self, part: &mut HeaderPart, text: &str) {
        self.message_key.write(part.key());
        self.top.string(part.value(), text);
    }

    fn line(&self, buffers: &mut LineBuf, line: &Line<'_>) {
        let LineBuf { bytes: out, calendar, .. } = buffers;
        let rest = match self.settings.dialect {
            Dialect::Own | Dialect::Zap => {
                self.time(out, calendar, line);
                HeaderPart::write_all([line.name, line.caller, line.message], out);
                self.verbosity(out, line)
            }
            Dialect::Slog => {
                self.time(out, calendar, line);
                by_level(line.rank, &self.levels).write(out);
                HeaderPart::write_all([line.caller, line.message, line.name], out);
                self.verbosity(out, line)
            }
            Dialect::Logrus => {
                self.sorted_parts(buffers, line);
                &[]
            }
        };
        // Each part starts with a comma.
        buffers.bytes.overwrite(0, b"{");
        buffers.bytes.push_ended(rest, b"}\n");
    }

    fn cut(&self, out: &mut Buf, _: u8, encoded: &[u8], room: usize) -> bool {
        cut::json(out, encoded, room)
    }
}

impl Json {
    /// Kubernetes' `v` stands between the context's pairs and the event's. Gives the pairs after it.
    #[inline(always)]
    fn verbosity<'a>(
        &self,
        out: &mut Buf,
        Line { rank, pairs, inherited, .. }: &Line<'a>,
    ) -> &'a [u8] {
        if self.verbosities.is_empty() || *rank == Rank::ERROR {
            return pairs.as_bytes();
        }
        let (context, own) = pairs.as_bytes().split_at(pairs.start(*inherited));
        out.push(context);
        self.verbosities[usize::from(rank.verbosity())].write(out);
        own
    }

    #[inline(always)]
    fn time(&self, out: &mut Buf, calendar: &mut Calendar, &Line { rank, time, .. }: &Line<'_>) {
        let mut burst = out.burst();
        self.before_time[usize::from(rank.step())].put(&mut burst);
        match self.time_layout {
            None => burst.keep(),
            Some(TimeLayout::Rfc3339Millis) => {
                burst.push(calendar.quoted_millisecond(time));
                burst.keep();
            }
            Some(layout) => {
                burst.keep();
                calendar.json(out, time.into(), layout);
            }
        }
    }

    /// The caller as slog writes it.
    fn source(&self, out: &mut Buf, caller: Caller<'_>) {
        out.push(b"{\"file\":");
        self.top.string(out, caller.file);
        out.push(b",\"line\":");
        number::integer(out, caller.line);
        out.byte(b'}');
    }
}
