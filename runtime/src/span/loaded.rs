//! Keeps a thread's draft in step with the span that it writes in.

use super::merged::LONGEST_PATH;
use super::{Inheritance, Scope, Spans};
use crate::format::Draft;
use crate::value::Rank;
use std::sync::atomic::Ordering::Acquire;
use tracing::Id;

/// Which context a thread's draft has.
#[derive(Default)]
pub(crate) struct LoadedContext {
    pub(crate) version: ContextVersion,
    /// The names of its plain spans.
    pub(crate) span_names: String,
}

/// All that a context depends on. The default is that of no context, since no store has the id 0.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct ContextVersion {
    /// Its key, or 0.
    span: u64,
    edits: u64,
    store: u64,
    threshold: Rank,
}

impl LoadedContext {
    pub(crate) fn new() -> Self {
        Self { span_names: String::with_capacity(LONGEST_PATH), ..Self::default() }
    }

    pub(crate) fn forget(&mut self) {
        self.version = ContextVersion::default();
    }
}

impl Spans {
    /// Starts a line in `draft`, with what it inherits from `scope`.
    #[inline(always)]
    pub(crate) fn start_line<'a>(
        &self,
        scope: Option<Scope<'_>>,
        threshold: Rank,
        (draft, loaded): (&mut Draft, &mut LoadedContext),
        of: impl FnOnce(Rank) -> Inheritance<'a>,
    ) {
        let (span, edits) =
            scope.map_or((0, 0), |it| (Id::from(it.key).into_u64(), it.cell.edits.load(Acquire)));
        let version = ContextVersion { span, edits, store: self.id(), threshold };
        if loaded.version == version {
            return draft.rewind();
        }
        loaded.version = version;
        self.load(scope, of(threshold), draft, &mut loaded.span_names);
    }

    #[inline(never)]
    fn load(
        &self,
        scope: Option<Scope<'_>>,
        of: Inheritance<'_>,
        draft: &mut Draft,
        names: &mut String,
    ) {
        let mut span = scope.and_then(Scope::lock);
        let merged = scope.zip(span.as_deref_mut()).and_then(|(scope, span)| {
            if span.merged(of.threshold).is_none() {
                self.merge(scope, span, of);
            }
            span.merged.as_deref()
        });
        let context = merged.map_or_else(|| of.root.under(of.threshold), |it| &it.context);
        of.encoder.inherit(draft, context, of.threshold);
        names.clear();
        names.extend(merged.filter(|_| of.has_span_names).map(|it| &*it.path));
    }
}
