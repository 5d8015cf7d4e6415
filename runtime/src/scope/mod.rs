//! Open spans, and what a line inherits from them.
//!
//! A span's fields are encoded when it opens. They are merged with its ancestors' at its first
//! line, and kept that way, so a span that writes nothing merges nothing and neither does a poll.
//! A thread keeps a copy of the context that it last wrote in, and so takes a span's lock only when
//! it comes from another span.

mod entered;
mod fields;
mod held;
mod standing;
mod store;
mod vacant;

pub(crate) use fields::{SpanFields, SpanWriter};
pub(crate) use standing::Standing;
pub(crate) use store::{Scope, SpanKey, Spans};

use crate::format::{Draft, Encoder, Inherited};
use crate::model::{Rank, Site, pool};
use std::sync::atomic::Ordering::{Acquire, Release};
use tracing::Metadata;

/// How much of the names of a line's spans is written. The outermost give way.
const LONGEST_PATH: usize = 1024;

/// Room for the keys of a span's ancestors. It is empty between uses.
pub(crate) struct Chain(Vec<SpanKey>);

pool::pooled!(Chain, new: Chain(Vec::with_capacity(64)), size: |it: &Chain| it.0.capacity() * 8);

fn with_chain(work: impl FnOnce(&mut Vec<SpanKey>)) {
    pool::with(|chain: &mut Chain| work(&mut chain.0));
}

#[derive(Default)]
pub(crate) struct Span {
    pub(crate) fields: SpanFields,
    /// `None` for a span that only another layer wants.
    pub(crate) metadata: Option<&'static Metadata<'static>>,
    /// Set if the span is a typed context.
    pub(crate) site: Option<&'static Site>,
    /// The threshold that it was given by hand.
    pub(crate) level: Rank,
    parent: Option<SpanKey>,
    /// The innermost context that holds lines, once its standing is known.
    holder: Option<SpanKey>,
    /// Whether some ancestor holds lines.
    is_in_holder: bool,
    held: Option<Box<held::Held>>,
    /// Whether a descendant has kept something that depends on it.
    is_inherited: bool,
    merged: Option<Box<Merged>>,
}

/// The logger's own fields and those of a span and its ancestors.
struct Merged {
    context: Inherited,
    /// The names of the plain spans, between colons, if they are wanted.
    path: String,
    /// [`Spans::edits`] when it was made, or 0 if it is of no use.
    edits: u64,
    /// The [`Rank::step`] of the threshold that it was made for, if that made a difference.
    step: Option<u8>,
}

/// What the outermost span inherits: the logger's name, and the contexts given to `with`.
pub(crate) struct Root(Box<[Inherited]>);

impl Root {
    pub(crate) fn new(encoder: &Encoder, name: &str, bound: &[SpanFields]) -> Self {
        let steps = if bound.iter().any(SpanFields::has_levels) { Rank::ALL.step() } else { 0 };
        let under = |step: u8| {
            let mut context = encoder.context();
            encoder.extend_name(&mut context, name);
            bound.iter().for_each(|it| it.add_to(&mut context, encoder, Rank(step.into())));
            context
        };
        Self((0..=steps).map(under).collect())
    }

    #[inline(always)]
    pub(crate) fn under(&self, threshold: Rank) -> &Inherited {
        self.0.get(usize::from(threshold.step())).unwrap_or(&self.0[0])
    }
}

/// What a context is merged for.
#[derive(Clone, Copy)]
pub(crate) struct Inheritance<'a> {
    pub(crate) encoder: &'a Encoder,
    pub(crate) root: &'a Root,
    pub(crate) threshold: Rank,
    pub(crate) has_span_names: bool,
}

impl Merged {
    fn new(is_warm: bool) -> Box<Self> {
        let path = String::with_capacity(if is_warm { 64 } else { 0 });
        Box::new(Self { context: Inherited::new(is_warm), path, edits: 0, step: None })
    }

    #[inline]
    fn start(&mut self, outer: Option<&Self>, of: Inheritance<'_>) {
        self.context.copy_from(outer.map_or(of.root.under(of.threshold), |outer| &outer.context));
        self.path.clear();
        self.path.extend(outer.filter(|_| of.has_span_names).map(|outer| &*outer.path));
        self.step =
            outer.map_or((of.root.0.len() > 1).then_some(of.threshold.step()), |it| it.step);
    }

    #[inline]
    fn add(&mut self, span: &Span, of: Inheritance<'_>) {
        let fields = &span.fields;
        if of.has_span_names
            && let (Some(plain), None) = (span.metadata, span.site)
            && of.threshold.step() >= fields.shown_from
        {
            self.path.extend([if self.path.is_empty() { "" } else { ":" }, plain.name()]);
            while self.path.len() > LONGEST_PATH
                && let Some(colon) = self.path.find(':')
            {
                self.path.drain(..=colon);
            }
        }
        fields.add_to(&mut self.context, of.encoder, of.threshold);
        self.step = self.step.or(fields.has_levels().then_some(of.threshold.step()));
    }
}

impl Span {
    /// A warm span has room for its merged context, so that its first line allocates nothing.
    fn new(is_warm: bool) -> Self {
        Self { merged: is_warm.then(|| Merged::new(true)), ..Self::default() }
    }

    fn reopen(&mut self, parent: Option<SpanKey>) {
        (self.parent, self.holder, self.level, self.is_inherited) =
            (parent, None, Rank::OFF, false);
        self.forget_merged();
    }

    fn forget_merged(&mut self) {
        self.merged.iter_mut().for_each(|merged| merged.edits = 0);
    }

    fn capacity(&self) -> usize {
        self.fields.capacity() + self.merged.as_ref().map_or(0, |it| it.context.capacity())
    }

    #[inline(always)]
    fn merged(&self, edits: u64, threshold: Rank) -> Option<&Merged> {
        let holds =
            |it: &&Merged| it.edits == edits && it.step.is_none_or(|it| it == threshold.step());
        self.merged.as_deref().filter(holds)
    }
}

/// Which context a thread's draft has.
#[derive(Default)]
pub(crate) struct Loaded {
    source: Source,
    /// The names of its plain spans.
    pub(crate) span_names: String,
}

/// All that a context depends on. The default is that of no context, since edits count from 1.
#[derive(Default, PartialEq, Eq)]
struct Source {
    span: Option<SpanKey>,
    edits: u64,
    store: u64,
    threshold: Rank,
}

impl Loaded {
    pub(crate) fn new() -> Self {
        Self { span_names: String::with_capacity(LONGEST_PATH), ..Self::default() }
    }

    pub(crate) fn forget(&mut self) {
        self.source = Source::default();
    }
}

impl Spans {
    /// Starts a line in `draft`, with what it inherits from `scope`.
    #[inline(always)]
    pub(crate) fn start_line<'a>(
        &self,
        scope: Option<Scope<'_>>,
        threshold: Rank,
        (draft, loaded): (&mut Draft, &mut Loaded),
        of: impl FnOnce(Rank) -> Inheritance<'a>,
    ) {
        let edits = self.edits.load(Acquire) + scope.map_or(0, |it| it.cell.edits.load(Acquire));
        let source = Source { span: scope.map(|it| it.key), edits, store: self.id(), threshold };
        if loaded.source == source {
            return draft.rewind();
        }
        loaded.source = source;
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
        let (mut span, edits) = (scope.and_then(Scope::lock), self.edits.load(Acquire));
        let merged = span.as_deref_mut().and_then(|span| {
            if span.merged(edits, of.threshold).is_none() {
                self.merge(span, edits, of);
            }
            span.merged.as_deref()
        });
        let context = merged.map_or_else(|| of.root.under(of.threshold), |it| &it.context);
        of.encoder.inherit(draft, context, of.threshold);
        names.clear();
        names.extend(merged.filter(|_| of.has_span_names).map(|it| &*it.path));
    }

    /// The parent keeps its merged context too, for the sake of its other children.
    #[inline(never)]
    fn merge(&self, span: &mut Span, edits: u64, of: Inheritance<'_>) {
        let mut parent = span.parent.and_then(|key| self.get(key));
        if let Some(parent) = parent.as_deref_mut() {
            parent.is_inherited = true;
            if parent.merged(edits, of.threshold).is_none() {
                with_chain(|chain| self.merge_chain(parent, edits, of, chain));
            }
        }
        let mut merged = span.merged.take().unwrap_or_else(|| Merged::new(false));
        merged.start(parent.as_ref().and_then(|parent| parent.merged.as_deref()), of);
        drop(parent);
        merged.add(span, of);
        merged.edits = edits;
        span.merged = Some(merged);
    }

    /// Goes up to the nearest ancestor that is merged, and back down, without recursion.
    fn merge_chain(
        &self,
        span: &mut Span,
        edits: u64,
        of: Inheritance<'_>,
        chain: &mut Vec<SpanKey>,
    ) {
        let mut merged = span.merged.take().unwrap_or_else(|| Merged::new(false));
        merged.start(None, of);
        let mut next = span.parent;
        while let Some((key, mut outer)) = next.and_then(|key| Some((key, self.get(key)?))) {
            outer.is_inherited = true;
            if let Some(outer) = outer.merged(edits, of.threshold) {
                merged.start(Some(outer), of);
                break;
            }
            chain.push(key);
            next = outer.parent;
        }
        let outers = chain.drain(..).rev().filter_map(|key| self.get(key));
        outers.for_each(|outer| merged.add(&outer, of));
        merged.add(span, of);
        merged.edits = edits;
        span.merged = Some(merged);
    }

    /// Changes an open span, for every thread that is in it or in one of its descendants.
    pub(crate) fn edit(&self, key: SpanKey, change: impl FnOnce(&mut Span)) {
        let Some((cell, mut span)) = self.scope(key).and_then(|it| Some((it.cell, it.lock()?)))
        else {
            return;
        };
        change(&mut span);
        span.forget_merged();
        cell.standing.store(0, Release);
        cell.edits.store(cell.edits.load(Acquire) + 1, Release);
        if span.is_inherited {
            self.edits.fetch_add(1, Release);
        }
    }
}
