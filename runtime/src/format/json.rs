//! One JSON encoder, of which Karpenter's, zap's and Kubernetes' formats are settings.

use super::layout::{Caller, Dialect, Layout, Line, Slot, Streamed, Syntax, by_level};
use super::{LevelCase, Surroundings, cut};
use crate::encode::Piece;
use crate::encode::quick::Quick;
use crate::logger::Cause;
use crate::model::rank::Rank;
use crate::model::tape::Node;
use crate::text::escape::{self, Quoting};
use crate::text::json::{self, JsonStyle};
use crate::text::number::{self, Notation};
use crate::text::scan::{self, QUOTED};
use crate::text::time::Calendar;
use crate::text::{Block, Buf};
use crate::{DurationStyle, Error, TimeLayout};
use std::sync::Arc;
use std::time::SystemTime;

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
            } else if key.bytes().any(scan::is_suspect::<QUOTED>) {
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
    top: JsonStyle,
    nested: JsonStyle,
    /// For each level, everything before the time.
    starts: [Block<128>; 5],
    caller_key: Block<128>,
    message_key: Block<128>,
}

impl Json {
    pub(super) fn new(settings: &JsonSettings, around: Surroundings) -> Result<Self, Error> {
        settings.check_keys()?;
        let fragment = |text: String| Block::new(text.as_bytes()).expect("the keys are short");
        let time = &settings.time_key;
        let starts = settings.level_names().map(|name| match &settings.level_key {
            Some(level) => fragment(format!(r#"{{"{level}":"{name}","{time}":"#)),
            None => fragment(format!(r#"{{"{time}":"#)),
        });
        Ok(Self {
            settings: settings.clone(),
            around,
            top: settings.top_style(),
            nested: settings.nested_style(),
            starts,
            caller_key: fragment(format!(r#","{}":""#, settings.caller_key)),
            message_key: fragment(format!(r#","{}":"#, settings.message_key)),
        })
    }
}

impl Layout for Json {
    fn dialect(&self) -> Dialect {
        Dialect {
            syntax: Syntax::Json,
            quoting: self.top.quoting,
            logger_key: self.settings.logger_key.clone(),
            error_key: self.settings.error_key.clone(),
            header_keys: self.settings.header_keys(self.around.caller).map(Into::into).collect(),
            sorts: false,
            keeps_identical: false,
        }
    }

    fn value(&self, Slot { out, .. }: Slot<'_>, node: Node<'_>) {
        let item = |out: &mut Buf, node| match node {
            Node::Ref(_) | Node::List(_) | Node::Object(_) => self.nested.write(out, node),
            _ => self.top.write(out, node),
        };
        match node {
            Node::List(items) => json::joined(out, *b"[,]", items, item),
            _ => item(out, node),
        }
    }

    fn message(&self, piece: &mut Piece, text: &str) {
        self.message_key.write(piece.start());
        self.top.string(piece.value(), text);
    }

    fn line(&self, out: &mut Buf, calendar: &mut Calendar, line: &Line<'_>) {
        self.in_order(out, calendar, line);
    }

    fn cut(&self, out: &mut Buf, _: u8, encoded: &[u8], room: usize) -> bool {
        cut::json(out, encoded, room)
    }

    fn quick(self: Arc<Self>) -> Option<Arc<dyn Quick>> {
        Some(self)
    }
}

impl Streamed for Json {
    const SYNTAX: Syntax = Syntax::Json;

    #[inline(always)]
    fn start(&self, out: &mut Buf, calendar: &mut Calendar, rank: Rank, time: SystemTime) {
        by_level(rank, &self.starts).write(out);
        if self.top.times != TimeLayout::Rfc3339Millis {
            return calendar.json(out, time.into(), self.top.times);
        }
        let text = calendar.millisecond(time);
        let window = out.window::<26>();
        window[1..25].copy_from_slice(text);
        (window[0], window[25]) = (b'"', b'"');
        out.advance(26);
    }

    fn caller(&self, out: &mut Buf, caller: Option<Caller<'_>>) {
        if let Some(caller) = caller {
            self.caller_key.write(out);
            let file = caller.tail(1);
            if !scan::copy_clean::<QUOTED>(out, file) {
                escape::escaped(out, file, self.top.quoting);
            }
            caller.write_line(out);
            out.byte(b'"');
        }
    }

    #[inline(always)]
    fn after_context(&self, out: &mut Buf, rank: Rank) {
        if self.settings.verbosity && rank != Rank::ERROR {
            out.push(b",\"v\":");
            number::integer(out, rank.verbosity());
        }
    }

    #[inline(always)]
    fn has_text_durations(&self) -> bool {
        self.top.durations == DurationStyle::Text
    }

    #[inline(always)]
    fn end(&self, out: &mut Buf) {
        out.push(b"}\n");
    }
}
