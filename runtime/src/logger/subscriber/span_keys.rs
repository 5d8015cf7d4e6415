//! Finds a layer's own span by the id that the registry gave it.

use crate::logger::pipeline::Core;
use crate::span::{Handover, SpanKey, Spans};
use std::num::NonZero;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::{Arc, Weak};
use tracing::Id;
use tracing_subscriber::registry::{Extensions, ExtensionsMut};

const PLACES: usize = 4096;

/// The keys of open spans, each in a place that its id picks. The registry's extensions would cost
/// an allocation for each span, and four atomic writes for each poll.
pub(super) struct SpanKeys(Box<[AtomicU64]>);

impl SpanKeys {
    pub(super) fn new() -> Self {
        Self((0..PLACES).map(|_| AtomicU64::new(0)).collect())
    }

    #[inline]
    fn place(&self, id: &Id) -> &AtomicU64 {
        let mixed = id.into_u64().wrapping_mul(0x9e37_79b9_7f4a_7c15);
        &self.0[(mixed >> (64 - PLACES.ilog2())) as usize]
    }

    #[inline]
    pub(super) fn get(&self, id: &Id, spans: &Spans) -> Option<SpanKey> {
        key_of(self.place(id).load(Acquire)).filter(|&key| spans.has_alias(key, id))
    }

    /// False if another open span has the place.
    pub(super) fn insert(&self, id: &Id, key: SpanKey, spans: &Spans) -> bool {
        spans.set_alias(key, id);
        let is_of_another = |key| spans.scope(key).is_some() && !spans.has_alias(key, id);
        let take =
            |old| (!key_of(old).is_some_and(is_of_another)).then(|| Id::from(key).into_u64());
        self.place(id).fetch_update(AcqRel, Acquire, take).is_ok()
    }
}

#[inline]
fn key_of(place: u64) -> Option<SpanKey> {
    NonZero::new(place).map(|bits| SpanKey::from(&Id::from_non_zero_u64(bits)))
}

/// What a layer leaves for the one that `reload` puts in its place.
pub(super) struct ForNextLayer {
    pub(super) logger: Weak<Core>,
    pub(super) spans: Handover,
}

/// A span's key in one layer, as the registry's extensions keep it.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) store: u64,
    pub(super) key: SpanKey,
    pub(super) for_next: Option<Arc<ForNextLayer>>,
}

/// Our layers share it, since extensions are found by type.
struct Entries {
    first: Entry,
    others: Vec<Entry>,
}

impl Entries {
    fn iter(&self) -> impl Iterator<Item = &Entry> {
        [&self.first].into_iter().chain(&self.others)
    }

    fn key(&self, store: u64) -> Option<SpanKey> {
        self.iter().find(|it| it.store == store).map(|it| it.key)
    }
}

impl Entry {
    pub(super) fn key_in(extensions: &Extensions<'_>, store: u64) -> Option<SpanKey> {
        extensions.get::<Entries>()?.key(store)
    }

    pub(super) fn all_in(extensions: &Extensions<'_>) -> Vec<Self> {
        extensions.get::<Entries>().into_iter().flat_map(Entries::iter).cloned().collect()
    }

    /// Gives the key that the span has in this store now, which is an earlier one if it had one.
    pub(super) fn add_to(self, extensions: &mut ExtensionsMut<'_>) -> SpanKey {
        let key = self.key;
        match extensions.get_mut::<Entries>() {
            Some(entries) => match entries.key(self.store) {
                Some(earlier) => return earlier,
                None => entries.others.push(self),
            },
            None => extensions.insert(Entries { first: self, others: Vec::new() }),
        }
        key
    }
}
