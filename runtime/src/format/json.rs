//! One JSON encoder, of which Karpenter's, zap's and Kubernetes' formats are settings.

use super::line::{Caller, HeaderKeys, HeaderPart, Layout, Line, LineBuf, by_level};
use super::{LevelCase, Surroundings, cut, key};
use crate::error::Cause;
use crate::model::walk::{Container, JsonStyle, Nest, Pen, Syntax};
use crate::model::{Rank, Scalar, Slot};
use crate::text::escape::{self, Quoting};
use crate::text::number::{self, Notation};
use crate::text::scan::{self, Quoted};
use crate::text::{Block, Buf};
use crate::{DurationStyle, Error, TimeLayout};

/// Short enough for a header to fit the smallest line limit.
const LONGEST_HEADER_KEY: usize = 48;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct JsonSettings {
    pub(crate) level_key: Option<String>,
    pub(crate) time_key: String,
    pub(crate) logger_key: String,
    pub(crate) caller_key: String,
    pub(crate) message_key: String,
    pub(crate) error_key: String,
    pub(crate) level_case: LevelCase,
    pub(crate) time_layout: TimeLayout,
    pub(crate) duration_style: DurationStyle,
    /// Whether lines below error level have a `v`.
    pub(crate) verbosity: bool,
    /// Whether to do as zap does: it has no name for trace, and leaves anything nested to Go's
    /// `encoding/json`, which has its own ideas about strings, floats, durations and times.
    pub(crate) like_go: bool,
}

impl JsonSettings {
    pub(super) fn own() -> Self {
        Self {
            level_key: Some("level".into()),
            time_key: "time".into(),
            logger_key: "logger".into(),
            caller_key: "caller".into(),
            message_key: "message".into(),
            error_key: "error".into(),
            level_case: LevelCase::Upper,
            time_layout: TimeLayout::Rfc3339Millis,
            duration_style: DurationStyle::Text,
            verbosity: false,
            like_go: false,
        }
    }

    pub(super) fn karpenter() -> Self {
        Self { like_go: true, ..Self::own() }
    }

    pub(super) fn zap() -> Self {
        Self {
            time_key: "ts".into(),
            message_key: "msg".into(),
            level_case: LevelCase::Lower,
            time_layout: TimeLayout::Rfc3339,
            duration_style: DurationStyle::Seconds,
            ..Self::karpenter()
        }
    }

    pub(super) fn kube() -> Self {
        Self {
            level_key: None,
            error_key: "err".into(),
            time_layout: TimeLayout::EpochMillis,
            duration_style: DurationStyle::Text,
            verbosity: true,
            ..Self::zap()
        }
    }

    /// From error to trace.
    pub(crate) fn level_names(&self) -> [&'static str; 5] {
        match (self.level_case, self.like_go) {
            (LevelCase::Upper, false) => ["ERROR", "WARN", "INFO", "DEBUG", "TRACE"],
            (LevelCase::Upper, true) => ["ERROR", "WARN", "INFO", "DEBUG", "LEVEL(-2)"],
            (LevelCase::Lower, false) => ["error", "warn", "info", "debug", "trace"],
            (LevelCase::Lower, true) => ["error", "warn", "info", "debug", "Level(-2)"],
        }
    }

    /// The style of a field, and of the items of a field that is a list.
    pub(crate) fn top_style(&self) -> JsonStyle {
        JsonStyle {
            quoting: if self.like_go { Quoting::Zap } else { Quoting::Strict },
            notation: Notation::Fixed,
            durations: self.duration_style,
            times: self.time_layout,
        }
    }

    /// The style of everything deeper.
    pub(crate) fn nested_style(&self) -> JsonStyle {
        if self.like_go { JsonStyle::GO_STRUCT } else { self.top_style() }
    }

    /// The keys of the header, other than the logger's.
    pub(crate) fn header_keys(&self, caller: bool) -> impl Iterator<Item = &str> {
        let always = [self.time_key.as_str(), self.message_key.as_str()];
        let caller = caller.then_some(self.caller_key.as_str());
        let sometimes = [self.level_key.as_deref(), caller, self.verbosity.then_some("v")];
        always.into_iter().chain(sometimes.into_iter().flatten())
    }

    fn check_keys(&self) -> Result<(), Error> {
        let others = [self.logger_key.as_str(), self.error_key.as_str(), "truncated"];
        let keys: Vec<&str> = self.header_keys(true).chain(others).collect();
        for (at, key) in keys.iter().enumerate() {
            let problem = if key.is_empty() || key.len() > LONGEST_HEADER_KEY {
                "it must have 1 to 48 bytes"
            } else if key.bytes().any(scan::is_suspect::<Quoted>) {
                "it must be printable ASCII, without quotes or backslashes"
            } else if keys[..at].contains(key) {
                "another part of the header has it"
            } else {
                continue;
            };
            return Err(Cause::HeaderKey { key: (*key).to_owned(), problem }.into());
        }
        Ok(())
    }
}

pub(super) struct Json {
    settings: JsonSettings,
    around: Surroundings,
    values: Values,
    /// For each level, everything before the time.
    starts: [Block<128>; 5],
    logger_key: Block<64>,
    caller_key: Block<64>,
    message_key: Block<64>,
}

impl Json {
    pub(super) fn new(settings: &JsonSettings, around: Surroundings) -> Result<Self, Error> {
        settings.check_keys()?;
        fn fragment<const N: usize>(text: String) -> Block<N> {
            Block::new(text.as_bytes()).expect("the keys are short")
        }
        let time = &settings.time_key;
        let starts = settings.level_names().map(|name| match &settings.level_key {
            Some(level) => fragment(format!(r#"{{"{level}":"{name}","{time}":"#)),
            None => fragment(format!(r#"{{"{time}":"#)),
        });
        Ok(Self {
            settings: settings.clone(),
            around,
            values: Values { top: settings.top_style(), nested: settings.nested_style() },
            starts,
            logger_key: fragment(format!(r#","{}":"#, settings.logger_key)),
            caller_key: fragment(format!(r#","{}":""#, settings.caller_key)),
            message_key: fragment(format!(r#","{}":"#, settings.message_key)),
        })
    }
}

/// The values of a line's fields, and the items of a field that is a list.
struct Values {
    top: JsonStyle,
    nested: JsonStyle,
}

impl Syntax for Values {
    #[inline(always)]
    fn key(&self, pen: &mut Pen, _: &Slot<'_>) {
        let comma = usize::from(pen.nest.len > 0);
        pen.out().push_prefix(b",", comma);
    }

    #[inline(always)]
    fn text(&self, pen: &mut Pen, text: &str) {
        self.top.text(pen, text);
    }

    #[inline(always)]
    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        let style = if matches!(scalar, Scalar::Ref(_)) { &self.nested } else { &self.top };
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
        key::json(pen, slot, &self.settings.error_key, &self.values.top);
    }

    #[inline(always)]
    fn text(&self, pen: &mut Pen, text: &str) {
        self.values.text(pen, text);
    }

    #[inline(always)]
    fn scalar(&self, pen: &mut Pen, scalar: &Scalar<'_>) {
        self.values.scalar(pen, scalar);
    }

    fn open(&self, pen: &mut Pen, container: Container) -> &dyn Syntax {
        self.values.open(pen, container)
    }

    fn close(&self, pen: &mut Pen, inner: &Nest) {
        self.values.close(pen, inner);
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
        self.values.top.string(part.value(), name);
    }

    fn message(&self, part: &mut HeaderPart, text: &str) {
        self.message_key.write(part.start());
        escape::quoted(part.value(), text, self.values.top.quoting);
    }

    fn line(&self, LineBuf { bytes: out, calendar, .. }: &mut LineBuf, line: &Line<'_>) {
        let (header, times) = (line.header, self.values.top.times);
        by_level(header.rank, &self.starts).write(out);
        if times == TimeLayout::Rfc3339Millis {
            let (text, window) = (calendar.millisecond(header.time), out.window::<26>());
            window[1..25].copy_from_slice(text);
            (window[0], window[25]) = (b'"', b'"');
            out.advance(26);
        } else {
            calendar.json(out, header.time.into(), times);
        }
        line.name.write(out);
        if let Some(caller) = header.caller {
            self.caller(out, caller);
        }
        line.message.write(out);
        out.push(line.context.bytes);
        if self.settings.verbosity && header.rank != Rank::ERROR {
            out.push(b",\"v\":");
            number::integer(out, header.rank.verbosity());
        }
        out.push(line.own.bytes);
        out.push(b"}\n");
    }

    fn cut(&self, out: &mut Buf, _: u8, encoded: &[u8], room: usize) -> bool {
        cut::json(out, encoded, room)
    }
}

impl Json {
    #[inline(always)]
    fn caller(&self, out: &mut Buf, caller: Caller<'_>) {
        self.caller_key.write(out);
        let file = caller.tail(1);
        if !scan::push_clean::<Quoted>(out, file) {
            escape::escaped(out, file, self.values.top.quoting);
        }
        caller.write_line(out);
        out.byte(b'"');
    }
}
