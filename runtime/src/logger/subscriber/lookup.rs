//! Finds our loggers in a subscriber, for the outputs of an event that are no lines.

use super::Standalone;
use super::layer::Writing;
use crate::event::loggers::{self, Lookup, WriteFields};
use crate::event::{Site, dispatch};
use crate::logger::pipeline::Core;
use crate::value::fields::AnyFields;
use std::ptr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use tracing::{Dispatch, dispatcher};

/// Every logger that is a layer. A downcast would find one at most, and none behind `reload`, and a
/// rule that is missed is a leak.
static LAYERS: Mutex<Vec<Weak<Core>>> = Mutex::new(Vec::new());

/// The global subscriber, if `init` or `init_with` made it. Knowing it by its address saves a clone and
/// a downcast: 45 instructions a line, and 100 beside other layers.
static GLOBAL: OnceLock<Global> = OnceLock::new();

struct Global {
    address: usize,
    standalone: Option<&'static Standalone>,
    layer: Option<&'static Writing>,
}

/// To be called once `installed` has become the global subscriber.
pub(super) fn note_global(installed: &'static Dispatch) {
    let (standalone, layer) = (installed.downcast_ref(), installed.downcast_ref());
    // This thread may have a subscriber of its own, which hides the global one.
    dispatcher::get_default(|current| {
        let address_of = |it: &Dispatch| {
            let standalone = it.downcast_ref::<Standalone>().map(ptr::from_ref);
            (standalone, it.downcast_ref::<Writing>().map(ptr::from_ref))
        };
        if address_of(current) == address_of(installed) {
            GLOBAL.get_or_init(|| Global {
                address: ptr::from_ref(current).addr(),
                standalone,
                layer,
            });
        }
    });
}

#[inline(always)]
fn global_if_current() -> Option<&'static Global> {
    let global = GLOBAL.get()?;
    (dispatcher::get_default(|current| ptr::from_ref(current).addr()) == global.address)
        .then_some(global)
}

pub(super) fn note_logger(core: &Core) {
    let lookup = Lookup {
        is_alone: || with_standalone(|_| ()).is_some(),
        event: |event| {
            with_standalone(
                #[inline(always)]
                |logger| logger.typed_event(event),
            )
            .unwrap_or_else(|| dispatch::tracing_event(event))
        },
        threshold: |site| with_standalone(|logger| logger.threshold(site)),
        shared: || match global_if_current() {
            Some(global) => global.layer.map(Writing::shared),
            None => dispatcher::get_default(|current| current.downcast_ref().map(Writing::shared)),
        },
        with_rules,
    };
    loggers::note(lookup, core.composer.is_customised());
}

#[inline(always)]
fn with_standalone<R>(ask: impl FnOnce(&Standalone) -> R) -> Option<R> {
    #[inline(never)]
    fn in_any<R>(ask: impl FnOnce(&Standalone) -> R) -> Option<R> {
        // Inside `get_default`, tracing may drop what a value's own code logs.
        dispatcher::get_default(Dispatch::clone).downcast_ref().map(ask)
    }
    match global_if_current() {
        Some(global) => Some(ask(global.standalone?)),
        None => in_any(ask),
    }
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
