//! Tells tracing which callsites a layer wants, without turning any off for the other layers.

use crate::event::dispatch;
use crate::logger::pipeline::Pipeline;
use std::any::TypeId;
use std::sync::{Arc, OnceLock};
use tracing::level_filters::LevelFilter;
use tracing::subscriber::Interest;
use tracing::{Dispatch, Metadata, Subscriber};
use tracing_subscriber::filter::Filtered;
use tracing_subscriber::layer::{Context, Filter, Identity};
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::{Layer, Registry};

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

/// The same filter for the top layer, kept off the way that spans take. On it, tracing-subscriber
/// would look a span up twice on every poll, to find that the filter admits it.
///
/// The stack then takes this for a layer with no filter, so it has to answer for those below too.
pub(super) struct WantedOnTop<S: 'static> {
    filtered: Filtered<Identity, Wanted, S>,
    /// Known once the stack is installed.
    below: OnceLock<&'static S>,
}

impl<S: Subscriber> WantedOnTop<S> {
    pub(super) fn new(wanted: Wanted) -> Self {
        Self { filtered: Identity::new().with_filter(wanted), below: OnceLock::new() }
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

impl<S: Subscriber + for<'span> LookupSpan<'span>> Layer<S> for WantedOnTop<S> {
    fn on_layer(&mut self, below: &mut S) {
        self.filtered.on_layer(below);
    }

    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        let Some(below) = self.below.get() else { return Interest::sometimes() };
        if dispatch::is_asking_for_now() {
            // This comes with each event, and the stack asks those below after any "yes" of ours.
            let ours = Filter::<S>::callsite_enabled(self.filtered.filter(), metadata);
            if !ours.is_never() || Self::is_alone() {
                return ours;
            }
        } else {
            // It leaves its answer for the registry, which joins that with the other filters'.
            self.filtered.register_callsite(metadata);
        }
        below.register_callsite(metadata)
    }

    fn enabled(&self, metadata: &Metadata<'_>, context: Context<'_, S>) -> bool {
        self.filtered.filter().enabled(metadata, &context)
    }

    /// The stack takes the higher of this and that of the layers below, if they have one.
    fn max_level_hint(&self) -> Option<LevelFilter> {
        let is_bounded = Self::is_alone() || self.below.get()?.max_level_hint().is_some();
        self.filtered.max_level_hint().filter(|_| is_bounded)
    }
}
