//! A logger as the whole subscriber.
//!
//! With no other layer to serve, it needs no registry and no tracing fields for typed values.

use super::Logger;
use super::core::{Core, Place};
use super::entered;
use super::spans::{SpanKey, Spans};
use crate::model::dispatch::Occurrence;
use crate::model::dispatch::lent::Lent;
use crate::model::rank::Rank;
use crate::model::site::Site;
use std::ptr;
use std::sync::{Arc, OnceLock};
use tracing::dispatcher::{self, Dispatch, SetGlobalDefaultError};
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Metadata, Subscriber};
use tracing_core::span::Current;

pub(crate) struct Solo {
    core: Arc<Core>,
    spans: Spans,
}

/// The global subscriber, if it is ours, and the address of the static in which tracing keeps it.
/// Comparing addresses saves each event the virtual calls of a downcast, a twentieth of its time.
static INSTALLED: OnceLock<(usize, Arc<Solo>)> = OnceLock::new();

#[inline(always)]
fn address_of_current() -> usize {
    dispatcher::get_default(|current| ptr::from_ref(current).addr())
}

impl Solo {
    pub(crate) fn new(logger: &Logger) -> Self {
        Self { core: Arc::clone(&logger.core), spans: Spans::new() }
    }

    /// Makes `logger` the global subscriber.
    pub(super) fn install(logger: &Logger) -> Result<(), SetGlobalDefaultError> {
        let solo = Arc::new(Self::new(logger));
        tracing::subscriber::set_global_default(Arc::clone(&solo))?;
        // The address must be one that no scoped subscriber can have. Downcasting works regardless.
        let address = address_of_current();
        if address != dispatcher::with_default(&Dispatch::none(), address_of_current) {
            _ = INSTALLED.set((address, solo));
        }
        Ok(())
    }

    /// The subscriber from [`Solo::install`], unless this thread has another.
    #[inline(always)]
    pub(crate) fn installed() -> Option<&'static Self> {
        let (address, solo) = INSTALLED.get()?;
        (*address == address_of_current()).then_some(solo)
    }

    #[inline(always)]
    pub(crate) fn typed_event(&self, event: &Occurrence<'_>, always_wanted: bool) -> bool {
        let site = event.site;
        let wanted = always_wanted || self.enabled(&site.metadata);
        if wanted {
            let place =
                Place { spans: &self.spans, is_current: true, innermost: || self.current() };
            self.core.typed_event(Lent { occurrence: event, recorded: None }, place);
        }
        wanted
    }

    pub(crate) fn detail(&self, site: &Site) -> Rank {
        self.core.filter.threshold(site.metadata.target())
    }

    fn current(&self) -> Option<SpanKey> {
        entered::innermost(self.spans.id()).as_ref().map(key)
    }

    fn parent(&self, is_current: bool, explicit: Option<&Id>) -> Option<SpanKey> {
        if is_current { self.current() } else { explicit.map(key) }
    }
}

fn key(id: &Id) -> SpanKey {
    id.into_u64().try_into().unwrap_or(0)
}

impl Subscriber for Solo {
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        self.core.filter.interest(metadata)
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        self.core.warn(self.core.filter.missed(metadata.target()));
        self.core.filter.wants(metadata)
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.core.filter.max_level())
    }

    fn event(&self, event: &Event<'_>) {
        let is_current = event.is_contextual();
        let innermost = || self.parent(is_current, event.parent());
        self.core.event(event, Place { spans: &self.spans, is_current, innermost });
    }

    fn new_span(&self, attributes: &Attributes<'_>) -> Id {
        let parent = self.parent(attributes.is_contextual(), attributes.parent());
        Id::from_u64(self.core.open_span(&self.spans, attributes, parent).into())
    }

    fn record(&self, id: &Id, values: &Record<'_>) {
        self.core.record(&self.spans, key(id), values);
    }

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, id: &Id) {
        entered::enter(self.spans.id(), id);
    }

    fn exit(&self, id: &Id) {
        entered::exit(self.spans.id(), id);
    }

    fn current_span(&self) -> Current {
        let current = self.current().and_then(|key| Some((key, self.spans.get(key)?.metadata?)));
        current.map_or_else(Current::none, |(key, it)| Current::new(Id::from_u64(key.into()), it))
    }

    fn clone_span(&self, id: &Id) -> Id {
        self.spans.retain(key(id));
        id.clone()
    }

    fn try_close(&self, id: Id) -> bool {
        self.spans.release(key(&id))
    }
}
