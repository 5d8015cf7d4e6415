//! Open spans, and what a line inherits from them.
//!
//! A span's fields are encoded when it opens. They are merged with its ancestors' at its first
//! line, and kept that way, so a span that writes nothing merges nothing and neither does a poll.
//! A thread keeps a copy of the context that it last wrote in, and so takes a span's lock only when
//! it comes from another span.

mod dependents;
mod entered;
mod fields;
mod handover;
mod held;
mod loaded;
mod merged;
mod overrides;
mod store;
mod vacant;

pub(crate) use fields::{SpanFields, SpanWriter};
pub(crate) use handover::Handover;
pub(crate) use held::OnWrite;
#[cfg(feature = "opentelemetry_0_33")]
pub(crate) use loaded::ContextVersion;
pub(crate) use loaded::LoadedContext;
pub(crate) use merged::{Inheritance, Root};
pub(crate) use overrides::SpanOverrides;
pub(crate) use store::{Scope, SpanKey, Spans};

use crate::event::Site;
use crate::value::Rank;
use merged::Merged;
use std::any::Any;
use std::sync::Arc;
use tracing::Metadata;

/// The keys of a span's ancestors, innermost first.
type Chain = smallvec::SmallVec<[SpanKey; 64]>;

#[derive(Default)]
pub(crate) struct Span {
    pub(crate) fields: SpanFields,
    /// `None` for a span that only another layer wants.
    pub(crate) metadata: Option<&'static Metadata<'static>>,
    /// Set if the span is a typed context.
    pub(crate) site: Option<&'static Site>,
    /// The threshold that it was given by hand.
    pub(crate) level: Rank,
    /// What `logevent-kube` keeps with it.
    pub(crate) attached: Option<Arc<dyn Any + Send + Sync>>,
    parent: Option<SpanKey>,
    /// The innermost context that holds lines, once its overrides are known.
    holder: Option<SpanKey>,
    held: Option<Box<held::Held>>,
    /// The slot of the first child that has kept something which depends on this span.
    first_dependent: u32,
    /// Whether any child ever has.
    is_inherited: bool,
    merged: Option<Box<Merged>>,
}

impl Span {
    /// A warm span has room for its merged context, so that its first line allocates nothing.
    fn new(is_warm: bool) -> Self {
        Self { merged: is_warm.then(|| Merged::new(true)), ..Self::default() }
    }

    fn reopen(&mut self, parent: Option<SpanKey>) {
        (self.parent, self.holder, self.level, self.is_inherited) =
            (parent, None, Rank::OFF, false);
        self.first_dependent = dependents::END;
        self.forget_merged();
    }

    fn forget_merged(&mut self) {
        self.merged.iter_mut().for_each(|merged| merged.is_current = false);
    }

    fn capacity(&self) -> usize {
        self.fields.capacity() + self.merged.as_ref().map_or(0, |it| it.context.capacity())
    }
}

impl Spans {
    /// What is attached to a span, or to its nearest ancestor that has anything.
    #[cfg(feature = "controller")]
    pub(crate) fn attached(&self, mut key: SpanKey) -> Option<Arc<dyn Any + Send + Sync>> {
        loop {
            let span = self.get(key)?;
            match &span.attached {
                Some(value) => return Some(Arc::clone(value)),
                None => key = span.parent?,
            }
        }
    }
}
