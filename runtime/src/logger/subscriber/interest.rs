//! Keeps tracing's cache of wanted callsites, and `log`'s level, in step with the filters.

use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Dispatch, Event, Metadata, Subscriber};

/// A subscriber that wants nothing.
///
/// While tracing knows of one dispatcher only, it asks whichever is current on the thread at hand.
/// If the one is scoped to another thread, the answer is "never", and it is cached for all. With a
/// second dispatcher registered, it asks every one that is alive.
struct Uninterested;

impl Subscriber for Uninterested {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        false
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::OFF)
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

/// Makes a change of filter take effect, from any thread.
pub(crate) fn rebuild() {
    drop(Dispatch::new(Uninterested));
    tracing_core::callsite::rebuild_interest_cache();
    #[cfg(feature = "log")]
    super::log_bridge::follow_level();
}

/// A dispatcher for one thread, which works whatever other threads log meanwhile.
#[cfg(feature = "testing")]
pub(crate) fn scoped_dispatch(subscriber: impl Subscriber + Send + Sync + 'static) -> Dispatch {
    static UNINTERESTED: std::sync::OnceLock<Dispatch> = std::sync::OnceLock::new();
    UNINTERESTED.get_or_init(|| Dispatch::new(Uninterested));
    let dispatch = Dispatch::new(subscriber);
    #[cfg(feature = "log")]
    super::log_bridge::install();
    dispatch
}
