//! Values as OpenTelemetry has them.

use crate::text::Buf;
use crate::value::Scalar;
use crate::value::recording::Node;
use crate::value::walk::{Container, unquoted};
use opentelemetry::logs::AnyValue;

pub(super) fn of(node: Node<'_>) -> AnyValue {
    match node {
        Node::Text(text) => text.to_owned().into(),
        Node::Scalar(scalar) => of_scalar(&scalar, &mut Buf::default()),
        Node::Nested(Container::Object, entries) => {
            entries.map(|it| (it.slot.key.to_owned(), of(it.node))).collect()
        }
        Node::Nested(_, items) => items.map(|it| of(it.node)).collect(),
    }
}

/// What OpenTelemetry has no type for is the text that a line has: a duration, a time, `null`, or a
/// whole number beyond 64 bits with a sign. That is spelt in `spare`.
#[inline]
pub(super) fn of_scalar(scalar: &Scalar<'_>, spare: &mut Buf) -> AnyValue {
    let whole = match *scalar {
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
    let as_text = || {
        spare.clear();
        unquoted(spare, scalar);
        spare.as_str().to_owned().into()
    };
    whole.map_or_else(as_text, AnyValue::Int)
}
