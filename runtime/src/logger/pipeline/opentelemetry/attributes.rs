//! Recorded fields as the attributes of a log record, each key once.

use crate::format::{DISPLACED, Encoder};
use crate::span::SpanFields;
use crate::text::Buf;
use crate::value::recording::{self, Child, Children, Node};
use crate::value::walk::{Container, WriteState, unquoted};
use crate::value::{Fields, Rank, Scalar, pool};
use opentelemetry::Key;
use opentelemetry::logs::AnyValue;
use smallvec::SmallVec;
use tracing::Metadata;

pub(super) struct Attributes<'a> {
    encoder: &'a Encoder,
    threshold: Rank,
    /// With whether each is a typed context's.
    list: SmallVec<[(Key, AnyValue, bool); 16]>,
}

impl<'a> Attributes<'a> {
    pub(super) fn new(encoder: &'a Encoder, threshold: Rank) -> Self {
        Self { encoder, threshold, list: SmallVec::new() }
    }

    /// Takes the contexts from outer to inner.
    pub(super) fn add_context(
        &mut self,
        span: &'static Metadata<'static>,
        fields: &SpanFields,
        is_typed: bool,
    ) {
        if self.threshold.step() < fields.shown_from {
            return;
        }
        pool::with(|state: &mut WriteState| {
            self.encoder.fields(state, self.threshold);
            let out = &mut recording::final_walk(state);
            for Child { slot, node, .. } in
                fields.values().filter(|it| it.slot.rank <= self.threshold)
            {
                out.lazy(
                    &if slot.is_error { slot.as_field().error() } else { slot.as_field() },
                    &node,
                );
            }
            for field in Children::new(state.out().as_str()) {
                let mut key = key(&field, Some(span));
                // As on a line, a plain span's field never hides a typed context's.
                if !is_typed && self.list.iter().any(|it| it.2 && it.0 == key) {
                    key = format!("{DISPLACED}{key}").into();
                }
                self.set(key, field.node, is_typed);
            }
        });
    }

    pub(super) fn add_event(
        &mut self,
        callsite: Option<&'static Metadata<'static>>,
        recorded: &str,
    ) {
        // One of an event's keys means the event's field, even if that is empty.
        if let Some(names) = callsite.map(Metadata::fields).filter(|_| !self.list.is_empty()) {
            self.list.retain(|(key, ..)| names.field(key.as_str()).is_none());
        }
        for field in Children::new(recorded) {
            let is_stack = field.slot.key == "backtrace"
                && callsite.is_some_and(|it| it.target() == "logevent::panic");
            let key = if is_stack { "exception.stacktrace".into() } else { key(&field, callsite) };
            self.set(key, field.node, false);
        }
    }

    fn set(&mut self, key: Key, node: Node<'_>, is_typed: bool) {
        if let Some(earlier) = self.list.iter().position(|it| it.0 == key) {
            self.list.remove(earlier);
        }
        self.list.push((key, value(node), is_typed));
    }

    pub(super) fn into_pairs(self) -> impl Iterator<Item = (Key, AnyValue)> {
        self.list.into_iter().map(|(key, value, _)| (key, value))
    }
}

/// A key that its callsite has too is static, and needs no copy.
fn key(field: &Child<'_>, callsite: Option<&'static Metadata<'static>>) -> Key {
    match callsite.and_then(|it| it.fields().field(field.slot.key)) {
        _ if field.slot.is_error => "exception.message".into(),
        Some(declared) => declared.name().into(),
        None => field.slot.key.to_owned().into(),
    }
}

/// What OpenTelemetry has no type for is the text that a line has: a duration, a time, `null`, or a
/// whole number beyond 64 bits with a sign.
fn value(node: Node<'_>) -> AnyValue {
    let scalar = match node {
        Node::Text(text) => return text.to_owned().into(),
        Node::Nested(Container::Object, entries) => {
            return entries.map(|it| (it.slot.key.to_owned(), value(it.node))).collect();
        }
        Node::Nested(_, items) => return items.map(|it| value(it.node)).collect(),
        Node::Scalar(scalar) => scalar,
    };
    let whole = match scalar {
        Scalar::Bool(value) => return value.into(),
        Scalar::Float(x) => return x.into(),
        Scalar::Ref(it) => {
            let parts = [("name", Some(it.name())), ("namespace", it.namespace())];
            return parts
                .into_iter()
                .filter_map(|(key, part)| Some((key, part?.to_owned())))
                .collect();
        }
        Scalar::I64(n) => Some(n),
        Scalar::U64(n) => n.try_into().ok(),
        Scalar::I128(n) => n.try_into().ok(),
        Scalar::U128(n) => n.try_into().ok(),
        _ => None,
    };
    whole.map_or_else(
        || {
            let mut text = Buf::with_capacity(64);
            unquoted(&mut text, &scalar);
            text.as_str().to_owned().into()
        },
        AnyValue::Int,
    )
}
