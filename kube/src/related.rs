//! Notices the owned and watched objects that were deleted while their watch was down.
//!
//! No event tells of those: they are only missing from the next list. A controller has no store of
//! related objects, so this keeps 16 bytes for each, which is enough to tell that one has gone.

use crate::ledger::digest;
use hashbrown::{HashMap, HashSet};
use kube::Resource;

/// Whom the deletion of a related object concerns.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Audience(u32);

impl Audience {
    pub(crate) const EVERYONE: Self = Self(0);

    /// The objects with this name, and by chance a few more.
    pub(crate) fn named(name: &str) -> Self {
        Self(digest(name) as u32)
    }
}

#[derive(Default)]
pub(crate) struct Related {
    /// By a digest of each object: its audience, and the last list that it was known to be in.
    objects: HashMap<u64, (Audience, u32)>,
    /// How many lists have begun.
    lists: u32,
}

impl Related {
    pub(crate) fn list_begins(&mut self) {
        self.lists = self.lists.wrapping_add(1);
    }

    /// Notes an object. One with no audience, such as one that is deleted, is forgotten.
    pub(crate) fn note(&mut self, object: &impl Resource, audience: Option<Audience>) {
        let meta = object.meta();
        let key = digest((&meta.namespace, &meta.name, &meta.uid));
        match audience {
            Some(audience) => self.objects.insert(key, (audience, self.lists)),
            None => self.objects.remove(&key),
        };
    }

    /// Forgets the objects that the list lacked, and gives their audiences.
    pub(crate) fn list_ends(&mut self) -> HashSet<Audience> {
        let missing = self.objects.extract_if(|_, (_, list)| *list != self.lists);
        missing.map(|(_, (audience, _))| audience).collect()
    }
}
