//! Hashes what an event would write, without allocating.

use crate::LogEvent;
use crate::event::dispatch;
use crate::event::emit::FieldsOf;
use crate::value::recording::{self, Node};
use crate::value::walk::{Container, WriteState};
use crate::value::{Scalar, pool};
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::{mem, ptr};

/// Fields too verbose for the current filter are not read, so lowering it changes the result.
pub(super) fn fingerprint<E: LogEvent + ?Sized>(hasher: &RandomState, event: &E) -> u64 {
    pool::with(|write: &mut WriteState| {
        write.start(recording::limit_for_any_line(), dispatch::threshold(event.__site()));
        let mut state = hasher.build_hasher();
        ptr::hash(event.__site(), &mut state);
        for field in write.record_fields(&FieldsOf(event)) {
            (field.slot.key, Content(hasher, field.node)).hash(&mut state);
        }
        state.finish()
    })
}

struct Content<'a>(&'a RandomState, Node<'a>);

impl Hash for Content<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self(hasher, node) = *self;
        mem::discriminant(&node).hash(state);
        match node {
            Node::Text(text) => text.hash(state),
            Node::Scalar(scalar) => hash_scalar(scalar, state),
            // A sum ignores order, which for a serialized `HashMap` changes from map to map.
            Node::Nested(Container::Object, entries) => entries
                .map(|entry| hasher.hash_one((entry.slot.key, Self(hasher, entry.node))))
                .fold(0, u64::wrapping_add)
                .hash(state),
            Node::Nested(_, items) => {
                (items.count() + 1).hash(state);
                items.for_each(|item| Self(hasher, item.node).hash(state));
            }
        }
    }
}

fn hash_scalar(scalar: Scalar<'_>, state: &mut impl Hasher) {
    mem::discriminant(&scalar).hash(state);
    match scalar {
        Scalar::Null => {}
        Scalar::Bool(value) => value.hash(state),
        Scalar::I64(n) => n.hash(state),
        Scalar::U64(n) => n.hash(state),
        Scalar::I128(n) => n.hash(state),
        Scalar::U128(n) => n.hash(state),
        Scalar::Float(x) => x.to_bits().hash(state),
        Scalar::Duration(duration) | Scalar::MinusDuration(duration) => duration.hash(state),
        Scalar::Time(time) => time.hash(state),
        Scalar::Ref(reference) => (reference.namespace(), reference.name()).hash(state),
    }
}
