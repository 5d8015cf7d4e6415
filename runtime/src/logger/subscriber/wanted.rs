//! Tells tracing which callsites a layer wants, without turning any off for the other layers.

use crate::event::dispatch;
use crate::logger::pipeline::Pipeline;
use std::any::{TypeId, type_name};
use std::sync::{Arc, OnceLock};
use tracing::level_filters::LevelFilter;
use tracing::subscriber::Interest;
use tracing::{Dispatch, Metadata, Subscriber, dispatcher};
use tracing_subscriber::layer::{Context, Filter, Layered};
use tracing_subscriber::{Layer, Registry};

/// Whether a layer for `S` can have a per-layer filter. One panics unless a registry numbers it
/// while the subscriber is put together, and tracing-subscriber cannot be asked beforehand. So only
/// layers on a registry that is not running yet get one. Any other layer filters for itself.
pub(super) fn takes_filters<S>() -> bool {
    is_layers_on_registry(type_name::<S>()) && !dispatcher::get_default(Dispatch::is::<Registry>)
}

/// A name that it cannot read counts as no.
fn is_layers_on_registry(mut name: &str) -> bool {
    let layered = type_name::<Layered<(), ()>>().split_inclusive('<').next().unwrap_or_default();
    while let Some(arguments) = name.strip_prefix(layered).and_then(|it| it.strip_suffix('>')) {
        let (mut depth, mut before) = (0_i32, ' ');
        let is_separator = move |c| {
            depth += i32::from("<([".contains(c)) - i32::from(">)]".contains(c) && before != '-');
            before = c;
            c == ',' && depth == 0
        };
        name = arguments.split(is_separator).nth(1).unwrap_or_default().trim();
    }
    name == type_name::<Registry>()
}

/// A per-layer filter.
pub(super) struct Wanted(pub(super) Arc<Pipeline>);

impl<S> Filter<S> for Wanted {
    /// The layer decides for itself. A "no" here would be kept for the next event, and would
    /// swallow it if it came from a mere question, such as `log_enabled!`.
    fn enabled(&self, metadata: &Metadata<'_>, _: &Context<'_, S>) -> bool {
        self.0.core.warn_if_missed(metadata.target());
        true
    }

    fn callsite_enabled(&self, metadata: &'static Metadata<'static>) -> Interest {
        if !dispatch::is_asking_for_now() {
            return self.0.core.interest(metadata);
        }
        self.0.core.warn_if_missed(metadata.target());
        match self.0.wants(metadata, self.0.spans.current()) {
            true => Interest::sometimes(),
            false => Interest::never(),
        }
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.0.core.max_level())
    }
}

/// The same answers from the top of a stack, which can be on any subscriber.
///
/// It is no per-layer filter, for which tracing-subscriber would look a span up twice on every
/// poll. The stack takes its answer for that of all layers, so it answers for those below too.
pub(super) struct WantedOnTop<S: 'static> {
    wanted: Wanted,
    /// Known once the stack is installed.
    below: OnceLock<&'static S>,
}

impl<S: Subscriber> WantedOnTop<S> {
    pub(super) fn new(wanted: Wanted) -> Self {
        Self { wanted, below: OnceLock::new() }
    }

    /// Shows the one in `stack` what is below it.
    pub(super) fn note_installed(stack: &'static Dispatch) {
        if let Some((this, below)) = stack.downcast_ref::<Self>().zip(stack.downcast_ref()) {
            this.below.get_or_init(|| below);
        }
    }

    fn is_alone() -> bool {
        TypeId::of::<S>() == TypeId::of::<Registry>()
    }
}

impl<S: Subscriber> Layer<S> for WantedOnTop<S> {
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        let ours = Filter::<S>::callsite_enabled(&self.wanted, metadata);
        // The stack asks those below after any "yes" of ours.
        if !ours.is_never() || Self::is_alone() {
            return ours;
        }
        // Never "always": a filter below keeps its last refusal until it is asked again.
        match self.below.get().is_some_and(|it| it.register_callsite(metadata).is_never()) {
            true => Interest::never(),
            false => Interest::sometimes(),
        }
    }

    fn enabled(&self, metadata: &Metadata<'_>, context: Context<'_, S>) -> bool {
        self.wanted.enabled(metadata, &context)
    }

    /// The stack takes the higher of this and that of the layers below, if they have one.
    fn max_level_hint(&self) -> Option<LevelFilter> {
        let is_bounded = Self::is_alone() || self.below.get()?.max_level_hint().is_some();
        Filter::<S>::max_level_hint(&self.wanted).filter(|_| is_bounded)
    }
}
