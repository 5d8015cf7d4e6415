//! Tells a span's descendants that it has changed.
//!
//! A span that keeps something worked out from its parent, such as merged fields, joins the
//! parent's list of dependents. A change empties the lists below the changed span and no others.
//! The lists run through the slots, so that joining one allocates nothing.

use super::store::{Locked, SpanCell};
use super::{Scope, Span, SpanKey, Spans};
use std::sync::PoisonError;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// No slot has either number.
pub(super) const END: u32 = 1;
const UNLISTED: u32 = 0;

/// A span's neighbours among its parent's dependents. They change only under the parent's lock.
#[derive(Default)]
pub(super) struct Links {
    previous: AtomicU32,
    next: AtomicU32,
}

impl Links {
    #[inline]
    pub(super) fn is_listed(&self) -> bool {
        self.previous.load(Acquire) != UNLISTED
    }
}

impl Spans {
    /// Locks the parent of `span`, and has the next change to that parent reach `span`.
    #[inline]
    pub(super) fn parent_for(
        &self,
        child: Scope<'_>,
        span: &Span,
    ) -> Option<(Scope<'_>, Locked<'_>)> {
        self.depend_on(span.parent?, child)
    }

    fn depend_on(&self, parent: SpanKey, child: Scope<'_>) -> Option<(Scope<'_>, Locked<'_>)> {
        let scope = self.scope(parent)?;
        let (mut parent, links) = (scope.lock()?, &child.cell.links);
        if !links.is_listed() {
            let (slot, first) = (child.key.slot(), parent.first_dependent);
            links.previous.store(END, Relaxed);
            links.next.store(first, Relaxed);
            self.neighbour(first).inspect(|first| first.previous.store(slot, Relaxed));
            (parent.first_dependent, parent.is_inherited) = (slot, true);
        }
        Some((scope, parent))
    }

    pub(super) fn unlist(&self, parent: &mut Span, child: &SpanCell) {
        let (previous, next) = (child.links.previous.load(Relaxed), child.links.next.load(Relaxed));
        if previous == UNLISTED {
            return;
        }
        self.neighbour(next).inspect(|next| next.previous.store(previous, Relaxed));
        match self.neighbour(previous) {
            Some(previous) => previous.next.store(next, Relaxed),
            None => parent.first_dependent = next,
        }
        // Last, since a child that is closing gives up its slot once it sees this.
        child.links.previous.store(UNLISTED, Release);
    }

    fn neighbour(&self, slot: u32) -> Option<&Links> {
        if slot == END { None } else { Some(&self.slot(slot)?.links) }
    }

    /// Changes an open span, for every thread that is in it or in one of its descendants.
    pub(crate) fn edit(&self, key: SpanKey, change: &mut dyn FnMut(&mut Span)) {
        let Some((scope, mut span)) = self.scope(key).and_then(|it| Some((it, it.lock()?))) else {
            return;
        };
        change(&mut span);
        forget_derived(scope.cell, &mut span);
        if span.is_inherited {
            drop(span);
            self.outdate_descendants(key);
        }
    }

    /// It holds one span's lock at a time, since a child's is taken before its parent's.
    fn outdate_descendants(&self, key: SpanKey) {
        // Another change may have emptied a list, and not reached those on it yet.
        let mut waiting = self.outdating.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.push(key);
        while let Some(key) = waiting.pop() {
            let Some((scope, mut span)) = self.scope(key).and_then(|it| Some((it, it.lock()?)))
            else {
                continue;
            };
            forget_derived(scope.cell, &mut span);
            while let Some(child) = self.slot(span.first_dependent) {
                waiting.push(child.key(span.first_dependent));
                self.unlist(&mut span, child);
            }
        }
    }
}

fn forget_derived(cell: &SpanCell, span: &mut Span) {
    span.forget_merged();
    cell.overrides.store(0, Release);
    cell.edits.store(cell.edits.load(Relaxed) + 1, Release);
}
