//! What the pipeline calls without the feature, where a line is an event's only output.

use super::Pipeline;
use super::entry::Entry;
use crate::span::{LoadedContext, OnWrite, Scope};
use crate::value::walk::WriteState;
use crate::value::{Rank, Slot};
use std::time::SystemTime;

pub(super) enum RecordDraft {}

impl RecordDraft {
    pub(super) fn hide_inherited(&mut self, _: &Slot<'_>) {}
}

impl Pipeline {
    #[inline]
    pub(super) fn start_record(
        &self,
        _: Entry<'_>,
        _: Rank,
        _: Option<Scope<'_>>,
        _: &LoadedContext,
    ) -> Option<Box<RecordDraft>> {
        None
    }

    pub(super) fn export(
        &self,
        _: Entry<'_>,
        _: Box<RecordDraft>,
        _: &WriteState,
        _: SystemTime,
        _: bool,
    ) -> Option<OnWrite> {
        None
    }
}
