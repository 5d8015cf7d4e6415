//! Collects the attributes of a log record, each key once.

use super::values;
use crate::format::{DISPLACED, Encoder};
use crate::span::{ContextVersion, SpanFields};
use crate::value::pairs::{KeyHash, KeySet};
use crate::value::recording::{self, Child, Node};
use crate::value::walk::{WriteState, put};
use crate::value::{DynValue, Fields, Rank, Slot, pool};
use opentelemetry::Key;
use opentelemetry::logs::{AnyValue, LogRecord, Logger};
use opentelemetry_sdk::logs::{SdkLogRecord, SdkLogger};
use std::collections::BTreeMap;
use std::ptr;
use std::sync::Arc;
use tracing::Metadata;

type Callsite = &'static Metadata<'static>;

/// Where a thread makes its records. As in the draft of a line, the context stays for the next.
pub(in crate::logger::pipeline) struct RecordDraft {
    /// Has the limits, and the recording of the latest value that took code to read.
    state: WriteState,
    own: OwnAttributes,
    context: Vec<Inherited>,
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

struct Inherited {
    key: Key,
    hash: KeyHash,
    value: AnyValue,
    is_typed: bool,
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
            // As on a line, a plain span's field never hides a typed context's.
            let gives_way =
                !is_typed && self.context.iter().any(|it| it.is_typed && it.key == *key);
            let key = if gives_way { displaced(key) } else { key.clone() };
            // Shared text goes into each record without an allocation.
            let value = match value {
                AnyValue::String(text) => AnyValue::String(Arc::<str>::from(text.as_str()).into()),
                other => other.clone(),
            };
            self.context.retain(|it| it.key != key);
            self.context.push(Inherited { hash: hash(key.as_str()), key, value, is_typed });
        }
    }

    /// Starts the fields of an event or a span.
    #[inline]
    pub(super) fn start(&mut self, logger: &SdkLogger, callsite: Option<Callsite>) {
        self.own.record = Some(logger.create_log_record());
        (self.own.callsite, self.own.keys, self.own.may_repeat) = (callsite, KeySet::EMPTY, false);
    }

    #[inline(always)]
    pub(super) fn add(&mut self, slot: &Slot<'_>, node: &Node<'_>) {
        let Self { state, own, .. } = self;
        match node {
            Node::Text(text) => put::with_shown_text(
                slot,
                text,
                state,
                || false,
                |_, text| {
                    own.add(slot, || text.to_owned().into());
                },
            ),
            Node::Scalar(scalar) => put::with_shown_scalar(slot, scalar, state, |state, scalar| {
                own.add(slot, || values::of_scalar(scalar, state.out()));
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
            own.add(&Slot { key: field.slot.key, ..*slot }, || values::of(field.node));
        }
        state
    }

    /// Gives the event's record with its context, and without the keys that the logger has `added`.
    #[inline]
    pub(super) fn finish<'k>(
        &mut self,
        logger: &SdkLogger,
        added: impl Iterator<Item = &'k str> + Clone,
    ) -> Option<&mut SdkLogRecord> {
        let OwnAttributes { callsite, record, keys, may_repeat } = &mut self.own;
        let record = record.as_mut()?;
        // One of an event's keys means the event's field, even if that is empty.
        if let Some(callsite) = callsite.filter(|_| !self.context.is_empty()) {
            names(callsite).for_each(|name| _ = keys.insert(hash(name)));
        }
        let is_declared =
            |key: &str| key != "message" && callsite.is_some_and(|it| declared(it, key).is_some());
        for Inherited { key, hash, value, .. } in &self.context {
            if !(keys.insert(*hash) && (is_declared(key.as_str()) || has(record, key.as_str()))) {
                record.add_attribute(key.clone(), value.clone());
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
    fn add(&mut self, slot: &Slot<'_>, value: impl FnOnce() -> AnyValue) {
        let key = self.note_key(slot);
        if let Some(record) = &mut self.record {
            record.add_attribute(key, value());
        }
    }

    fn note_key(&mut self, slot: &Slot<'_>) -> Key {
        let is_panic = || self.callsite.is_some_and(|it| it.target() == "logevent::panic");
        let known = match slot.key {
            _ if slot.is_error => Some("exception.message"),
            "backtrace" if is_panic() => Some("exception.stacktrace"),
            key => self.callsite.and_then(|it| declared(it, key)),
        };
        let key = known.unwrap_or(slot.key);
        if self.keys.insert(hash(key)) {
            self.may_repeat |= self.record.as_ref().is_some_and(|it| has(it, key));
        }
        known.map_or_else(|| key.to_owned().into(), Key::from)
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
        last.insert(if is_added(key.as_str()) { displaced(key) } else { key.clone() }, value);
    }
    let mut copy = logger.create_log_record();
    copy.add_attributes(last.into_iter().map(|(key, value)| (key, value.clone())));
    copy
}

#[cold]
fn has(record: &SdkLogRecord, key: &str) -> bool {
    record.attributes_iter().any(|it| it.0.as_str() == key)
}

fn displaced(key: &Key) -> Key {
    format!("{DISPLACED}{key}").into()
}

#[inline]
fn names(callsite: Callsite) -> impl Iterator<Item = &'static str> {
    callsite.fields().iter().map(|field| field.name())
}

/// The callsite's own `key`, which is static and so needs no copy. It mostly has the same address.
#[inline]
fn declared(callsite: Callsite, key: &str) -> Option<&'static str> {
    let same = names(callsite).find(|name| ptr::eq(*name, key));
    same.or_else(|| names(callsite).find(|name| *name == key))
}

#[inline]
fn hash(key: &str) -> KeyHash {
    KeyHash::of(key.as_bytes())
}
