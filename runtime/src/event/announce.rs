//! Tells a listener of each event that has a `reason`, whatever any filter says.
//!
//! It is public for `logevent-kube` alone, which makes Kubernetes Events of them and pins this
//! crate exactly.

use super::Site;
use super::site::AnnouncementDef;
use crate::value::fields::Record;
use std::sync::OnceLock;
use tracing::Level;

static LISTENER: OnceLock<fn(&Announcement<'_>)> = OnceLock::new();

/// An event with a reason, as it is being emitted.
pub struct Announcement<'a> {
    pub(crate) def: &'static AnnouncementDef,
    pub(crate) site: &'static Site,
    pub(crate) fields: &'a dyn Record,
}

impl Announcement<'_> {
    /// Has `listener` called on the thread of each emit from now on. A process has one.
    pub fn listen(listener: fn(&Announcement<'_>)) {
        LISTENER.get_or_init(|| listener);
    }

    /// That of its line.
    pub fn level(&self) -> Level {
        self.site.rank.level()
    }
}

#[inline]
pub(crate) fn has_listener() -> bool {
    LISTENER.get().is_some()
}

pub(crate) fn offer(site: &'static Site, fields: &dyn Record) {
    if let (Some(def), Some(listener)) = (site.announcement, LISTENER.get()) {
        listener(&Announcement { def, site, fields });
    }
}
