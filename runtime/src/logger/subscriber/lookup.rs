//! Finds our loggers in a subscriber, for the outputs of an event that are no lines.

use super::Standalone;
use super::layer::Writing;
use crate::event::Site;
use crate::event::loggers::{self, Lookup, WriteFields};
use crate::logger::pipeline::Core;
use crate::value::fields::AnyFields;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use tracing::{Dispatch, dispatcher};

/// Every logger that is a layer. A downcast would find one at most, and none behind `reload`, and a
/// rule that is missed is a leak.
static LAYERS: Mutex<Vec<Weak<Core>>> = Mutex::new(Vec::new());

pub(super) fn note_logger(core: &Core) {
    let lookup = Lookup {
        is_alone: || dispatcher::get_default(Dispatch::is::<Standalone>),
        event: |event| with_standalone(|logger| logger.typed_event(event)),
        threshold: |site| with_standalone(|logger| logger.threshold(site)),
        shared: |current| current.downcast_ref().map(Writing::shared),
        with_rules,
    };
    loggers::note(lookup, core.composer.is_customised());
}

#[inline]
fn with_standalone<R>(ask: impl FnOnce(&Standalone) -> R) -> Option<R> {
    // Inside `get_default`, tracing may drop what a value's own code logs.
    dispatcher::get_default(Dispatch::clone).downcast_ref().map(ask)
}

pub(super) fn note_layer(core: &Arc<Core>) {
    note_logger(core);
    let mut layers = LAYERS.lock().unwrap_or_else(PoisonError::into_inner);
    layers.retain(|earlier| earlier.strong_count() > 0 && earlier.as_ptr() != Arc::as_ptr(core));
    layers.push(Arc::downgrade(core));
}

fn with_rules(
    current: &Dispatch,
    site: &Site,
    out: &mut AnyFields<'_>,
    write: &mut WriteFields<'_>,
) {
    let cores: smallvec::SmallVec<[Arc<Core>; 4]> = match current.downcast_ref::<Standalone>() {
        Some(alone) => [Arc::clone(&alone.pipeline().core)].into_iter().collect(),
        None if current.is::<tracing::subscriber::NoSubscriber>() => return write(out),
        None => LAYERS
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .filter_map(Weak::upgrade)
            .collect(),
    };
    out.state().hides_secrets =
        cores.is_empty() || cores.iter().any(|it| it.composer.encoder.hides_secrets);
    through_each(&cores, site, out, write);
}

fn through_each(
    cores: &[Arc<Core>],
    site: &Site,
    out: &mut AnyFields<'_>,
    write: &mut WriteFields<'_>,
) {
    match cores {
        [] => write(out),
        [core, rest @ ..] => {
            core.composer.with_rules(site, out, &mut |out| through_each(rest, site, out, write))
        }
    }
}
