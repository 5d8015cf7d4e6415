//! Collects the attributes of a log record, each key once.

use super::inherited::{self, Inherited, displaced};
use super::values;
use crate::format::Encoder;
use crate::span::{ContextVersion, SpanFields};
use crate::text::escape::clip;
use crate::value::pairs::{KeyHash, KeySet};
use crate::value::recording::{self, Child, Node};
use crate::value::walk::{WriteState, put};
use crate::value::{DynValue, Fields, Rank, Slot, pool};
use opentelemetry::Key;
use opentelemetry::logs::{AnyValue, LogRecord, Logger};
use opentelemetry_sdk::logs::{SdkLogRecord, SdkLogger};
use std::collections::BTreeMap;
use std::ptr;
use tracing::Metadata;

type Callsite = &'static Metadata<'static>;

/// Where a thread makes its records. As in the draft of a line, the context stays for the next.
pub(in crate::logger::pipeline) struct RecordDraft {
    /// Has the limits, and the recording of the latest value that took code to read.
    state: WriteState,
    own: OwnAttributes,
    context: Vec<Inherited>,
    /// Those of them that this record does without, by their index.
    hidden: Vec<usize>,
    version: ContextVersion,
    /// About how many bytes `context` has.
    context_size: usize,
}

/// The fields of one event or span.
struct OwnAttributes {
    callsite: Option<Callsite>,
    record: Option<SdkLogRecord>,
    keys: KeySet,
    may_repeat: bool,
}

pool::pooled!(
    RecordDraft,
    new: RecordDraft::new(),
    size: |it: &RecordDraft| it.state.capacity() + it.context_size
);

impl RecordDraft {
    fn new() -> Self {
        Self {
            state: WriteState::warm(),
            own: OwnAttributes {
                callsite: None,
                record: None,
                keys: KeySet::EMPTY,
                may_repeat: false,
            },
            context: Vec::new(),
            hidden: Vec::new(),
            version: ContextVersion::default(),
            context_size: 0,
        }
    }

    /// Says whether the contexts have to be added, because the last record had others.
    #[inline]
    pub(super) fn enter(
        &mut self,
        encoder: &Encoder,
        threshold: Rank,
        version: ContextVersion,
    ) -> bool {
        if self.version == version {
            return false;
        }
        encoder.fields(&mut self.state, threshold);
        self.context.clear();
        (self.version, self.context_size) = (version, 0);
        true
    }

    /// Takes the contexts from outer to inner.
    pub(super) fn add_context(
        &mut self,
        logger: &SdkLogger,
        span: Callsite,
        fields: &SpanFields,
        is_typed: bool,
    ) {
        let threshold = self.state.threshold;
        if threshold.step() < fields.shown_from {
            return;
        }
        self.context_size += fields.capacity();
        self.start(logger, Some(span));
        for Child { slot, node, .. } in fields.values().filter(|it| it.slot.rank <= threshold) {
            let field = slot.as_field();
            self.add(&if slot.is_error { field.error() } else { field }, &node);
        }
        for (key, value) in self.own.record.iter().flat_map(SdkLogRecord::attributes_iter) {
            inherited::add(&mut self.context, key, value, is_typed);
        }
    }

    /// Starts the fields of an event or a span.
    #[inline]
    pub(super) fn start(&mut self, logger: &SdkLogger, callsite: Option<Callsite>) {
        self.hidden.clear();
        self.own.record = Some(logger.create_log_record());
        (self.own.callsite, self.own.keys, self.own.may_repeat) = (callsite, KeySet::EMPTY, false);
    }

    #[inline(always)]
    pub(super) fn add(&mut self, slot: &Slot<'_>, node: &Node<'_>) {
        let Self { state, own, .. } = self;
        match node {
            Node::Text(text) => {
                let add = |state: &mut WriteState, text: &str| {
                    own.add(slot, state.limit, text.to_owned().into())
                };
                put::with_shown_text(slot, text, state, || false, add);
            }
            Node::Scalar(scalar) => put::with_shown_scalar(slot, scalar, state, |state, scalar| {
                own.add(slot, state.limit, values::of_scalar(scalar, state.out()));
            }),
            Node::Nested(..) => _ = self.add_lazy(slot, node),
        }
    }

    /// Adds a value that takes code to read, and leaves its recording in the state.
    pub(super) fn add_lazy(&mut self, slot: &Slot<'_>, value: &dyn DynValue) -> &mut WriteState {
        let Self { state, own, .. } = self;
        state.pairs.clear();
        state.is_cut = false;
        recording::final_walk(state).lazy(slot, value);
        if let Some(field) = state.recorded().field() {
            own.add(&Slot { key: field.slot.key, ..*slot }, state.limit, values::of(field.node));
        }
        state
    }

    /// Takes the context's attribute off this record, if it has the key of a field that wrote nothing.
    pub(in crate::logger::pipeline) fn hide_inherited(&mut self, absent: &Slot<'_>) {
        let key = self.own.known_key(absent).unwrap_or(absent.key);
        self.hidden.extend(self.context.iter().position(|it| it.key.as_str() == key));
    }

    /// Gives the event's record with its context, and with room for the keys that are to be `added`.
    #[inline]
    pub(super) fn finish<'k>(
        &mut self,
        logger: &SdkLogger,
        added: impl Iterator<Item = &'k str> + Clone,
    ) -> Option<&mut SdkLogRecord> {
        let OwnAttributes { record, keys, may_repeat, .. } = &mut self.own;
        let record = record.as_mut()?;
        for (at, Inherited { key, hash, value, prefixes, .. }) in self.context.iter().enumerate() {
            match keys.insert(*hash) && has(record, key.as_str()) {
                false if !self.hidden.contains(&at) => {
                    record.add_attribute(key.clone(), value.clone())
                }
                // `name` with a prefix and a real `fields.name` are two fields, so keep both.
                true if *prefixes > 0 => {
                    record.add_attribute(moved_aside(key, record), value.clone())
                }
                _ => {}
            }
        }
        if *may_repeat || added.clone().any(|key| keys.has(hash(key)) && has(record, key)) {
            *record = settled(record, logger, &|key| added.clone().any(|it| it == key));
        }
        Some(record)
    }

    #[inline]
    pub(super) fn take_record(&mut self) -> Option<SdkLogRecord> {
        self.own.record.take()
    }
}

impl OwnAttributes {
    #[inline(always)]
    fn add(&mut self, slot: &Slot<'_>, limit: usize, value: AnyValue) {
        let key = self.note_key(slot, limit);
        if let Some(record) = &mut self.record {
            record.add_attribute(key, value);
        }
    }

    fn note_key(&mut self, slot: &Slot<'_>, limit: usize) -> Key {
        let known = self.known_key(slot);
        let key = known.unwrap_or_else(|| clip(slot.key, limit));
        if self.keys.insert(hash(key)) {
            self.may_repeat |= self.record.as_ref().is_some_and(|it| has(it, key));
        }
        known.map_or_else(|| key.to_owned().into(), Key::from)
    }

    /// The key of a convention, or the callsite's own, which needs no copy.
    #[inline]
    fn known_key(&self, slot: &Slot<'_>) -> Option<&'static str> {
        let names = || self.callsite.map(|it| it.fields().iter().map(|field| field.name()));
        match slot.key {
            _ if slot.is_error => Some("exception.message"),
            "backtrace" if self.callsite?.target() == "logevent::panic" => {
                Some("exception.stacktrace")
            }
            // It mostly has the same address.
            key => (names()?.find(|name| ptr::eq(*name, key)))
                .or_else(|| names()?.find(|name| *name == key)),
        }
    }
}

/// A copy of `record` in which the last use of a key wins. As on a line, a field moves aside for a key
/// that the logger adds.
#[cold]
fn settled(
    record: &SdkLogRecord,
    logger: &SdkLogger,
    is_added: &dyn Fn(&str) -> bool,
) -> SdkLogRecord {
    let mut last = BTreeMap::new();
    for (key, value) in record.attributes_iter() {
        last.insert(
            if is_added(key.as_str()) { moved_aside(key, record) } else { key.clone() },
            value,
        );
    }
    let mut copy = logger.create_log_record();
    copy.add_attributes(last.into_iter().map(|(key, value)| (key, value.clone())));
    copy
}

#[cold]
fn has(record: &SdkLogRecord, key: &str) -> bool {
    record.attributes_iter().any(|it| it.0.as_str() == key)
}

/// `key` with as many prefixes as it takes to be new to `record`.
#[cold]
fn moved_aside(key: &Key, record: &SdkLogRecord) -> Key {
    let key = displaced(key);
    if has(record, key.as_str()) { moved_aside(&key, record) } else { key }
}

#[inline]
fn hash(key: &str) -> KeyHash {
    KeyHash::of(key.as_bytes())
}
