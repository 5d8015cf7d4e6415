//! What the other layers of a subscriber get to see, under `init_with`.

use crate::event::loan;
use crate::value::foreign::{Visited, Visitor};
use crate::value::secrets::kube::Module;
use crate::value::{Scalar, secrets};
use tracing::field::{self, Field};
use tracing::{Event, Subscriber, Value};

/// Whether a plain event has something that other layers must not get. A typed event's values were
/// cleaned as they were made.
pub(super) fn has_secret(event: &Event<'_>) -> bool {
    let metadata = event.metadata();
    if loan::borrow(|loan| loan.and_then(|it| it.typed(metadata)).is_some()) {
        return false;
    }
    let mut has_secret = Module::of(metadata.target()).is_some();
    event.record(&mut Visitor(|_: &Field, value: Visited<'_>| {
        has_secret = has_secret || value.has_secret();
    }));
    has_secret
}

/// Gives `others` a copy of `event` with its Secrets hidden.
pub(super) fn send_cleaned(event: &Event<'_>, others: &dyn Subscriber) {
    let (metadata, kube) = (event.metadata(), Module::of(event.metadata().target()));
    let mut copies = Vec::from_iter(metadata.fields().iter().map(|_| None));
    event.record(&mut Visitor(|field: &Field, value: Visited<'_>| {
        let clean = || match kube.and_then(|it| it.cleaned(field.name(), value)) {
            Some(text) => secrets::without_secrets(&text).into_owned(),
            None => value.clean_text(),
        };
        let copy: Box<dyn Value> = match value {
            Visited::Scalar(scalar) => owned(scalar),
            Visited::Text(_) => Box::new(clean()),
            Visited::Debug(_) | Visited::Error(_) => Box::new(field::display(clean())),
        };
        if let Some(place) = copies.get_mut(field.index()) {
            *place = Some(copy);
        }
    }));
    let values = Vec::from_iter(copies.iter().map(Option::as_deref));
    crate::event::dispatch::with_copy_of(event, &values, |cleaned| {
        if others.event_enabled(cleaned) {
            others.event(cleaned);
        }
    });
}

fn owned(scalar: Scalar<'_>) -> Box<dyn Value> {
    match scalar {
        Scalar::Bool(value) => Box::new(value),
        Scalar::I64(n) => Box::new(n),
        Scalar::U64(n) => Box::new(n),
        Scalar::I128(n) => Box::new(n),
        Scalar::U128(n) => Box::new(n),
        Scalar::Float(x) => Box::new(x),
        _ => Box::new(field::Empty),
    }
}
