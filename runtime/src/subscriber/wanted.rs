//! Tells tracing which callsites a layer wants, without turning any off for the other layers.

use crate::model::dispatch;
use crate::pipeline::Pipeline;
use std::any::TypeId;
use std::sync::{Arc, OnceLock};
use tracing::dispatcher::WeakDispatch;
use tracing::level_filters::LevelFilter;
use tracing::subscriber::Interest;
use tracing::{Dispatch, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Filter};
use tracing_subscriber::{Layer, Registry};

/// For a layer anywhere in a stack: a per-layer filter.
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

/// For the top layer, which can ask those below it and answer for all. A per-layer filter would
/// look its span up in the registry twice on every poll.
pub(super) struct WantedOnTop {
    ours: Wanted,
    whole: OnceLock<WeakDispatch>,
}

impl WantedOnTop {
    pub(super) fn new(ours: Wanted) -> Self {
        Self { ours, whole: OnceLock::new() }
    }

    /// Whether `test` holds of the layers below. A bare registry has none, but wants everything.
    fn below<S: Subscriber>(&self, test: impl FnOnce(&S) -> bool) -> bool {
        let whole = self.whole.get().and_then(WeakDispatch::upgrade);
        TypeId::of::<S>() == TypeId::of::<Registry>()
            || whole.as_ref().and_then(Dispatch::downcast_ref).is_some_and(test)
    }
}

impl<S: Subscriber> Layer<S> for WantedOnTop {
    fn on_register_dispatch(&self, whole: &Dispatch) {
        self.whole.get_or_init(|| whole.downgrade());
    }

    /// "Always" leaves the answer to those below.
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        let ours = Filter::<S>::callsite_enabled(&self.ours, metadata);
        let refuses = |below: &S| below.register_callsite(metadata).is_never();
        if ours.is_never() && !self.below(refuses) { Interest::always() } else { ours }
    }

    fn enabled(&self, metadata: &Metadata<'_>, context: Context<'_, S>) -> bool {
        self.ours.enabled(metadata, &context)
    }

    /// tracing-subscriber takes the higher of this and theirs.
    fn max_level_hint(&self) -> Option<LevelFilter> {
        let is_bounded = self.below(|below: &S| below.max_level_hint().is_some());
        Filter::<S>::max_level_hint(&self.ours).filter(|_| is_bounded)
    }
}
