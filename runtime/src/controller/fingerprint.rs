//! Hashes what an event would write, without allocating.

use crate::model::Site;
use crate::model::tape::{DEFAULT_LIMIT, Node, Tape};
use crate::model::value::Value;
use crate::model::{dispatch, pool};
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::{mem, ptr};

/// Fields too verbose for the current filter are not read, so lowering it changes the result.
pub(super) fn fingerprint(hasher: &RandomState, site: &'static Site, values: &[Value<'_>]) -> u64 {
    pool::with(|tape: &mut Tape| {
        tape.reset(DEFAULT_LIMIT, dispatch::detail(site));
        site.fields.iter().zip(values).for_each(|(def, value)| tape.record_declared(def, *value));

        let mut state = hasher.build_hasher();
        ptr::hash(site, &mut state);
        for (def, field) in site.fields.iter().zip(tape.fields()) {
            let is_written = !field.node.is_left_out(def.keep_empty);
            is_written.then_some((field.key, Content(hasher, field.node))).hash(&mut state);
        }
        tape.attached().for_each(|(key, node)| (key, Content(hasher, node)).hash(&mut state));
        state.finish()
    })
}

struct Content<'a>(&'a RandomState, Node<'a>);

impl Hash for Content<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self(hasher, node) = *self;
        mem::discriminant(&node).hash(state);
        match node {
            Node::Null => {}
            Node::Bool(value) => value.hash(state),
            Node::I64(n) => n.hash(state),
            Node::U64(n) => n.hash(state),
            Node::I128(n) => n.hash(state),
            Node::U128(n) => n.hash(state),
            Node::Float(x) => x.to_bits().hash(state),
            Node::Text(text) => text.hash(state),
            Node::Duration(duration) => duration.hash(state),
            Node::Time(time) => time.hash(state),
            Node::Ref(reference) => (reference.namespace(), reference.name()).hash(state),
            Node::List(items) => {
                items.count().hash(state);
                items.for_each(|item| Self(hasher, item).hash(state));
            }
            // A sum ignores order, which for a serialized `HashMap` changes from map to map.
            Node::Object(entries) => entries
                .map(|(key, value)| hasher.hash_one((key, Self(hasher, value))))
                .fold(0, u64::wrapping_add)
                .hash(state),
        }
    }
}
