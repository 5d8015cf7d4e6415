//! A span's fields merged with its ancestors', as a line inherits them.

use super::{Chain, Scope, Span, SpanFields, Spans};
use crate::format::{Encoder, Inherited};
use crate::value::Rank;

/// How much of the names of a line's spans is written. The outermost give way.
pub(super) const LONGEST_PATH: usize = 1024;

/// The logger's own fields and those of a span and its ancestors.
pub(super) struct Merged {
    pub(super) context: Inherited,
    /// The names of the plain spans, between colons, if they are wanted.
    pub(super) path: String,
    /// False once the span or an ancestor has changed.
    pub(super) is_current: bool,
    /// The [`Rank::step`] of the threshold that it was made for, if that made a difference.
    step: Option<u8>,
}

/// What the outermost span inherits: the logger's name, and the contexts given to `with`.
pub(crate) struct Root(Box<[Inherited]>);

impl Root {
    pub(crate) fn new(encoder: &Encoder, name: &str, bound: &[&SpanFields]) -> Self {
        let steps = if bound.iter().any(|it| it.has_levels()) { Rank::ALL.step() } else { 0 };
        let under = |step: u8| {
            let mut context = encoder.context();
            encoder.extend_name(&mut context, name);
            bound.iter().for_each(|it| it.add_to(&mut context, encoder, Rank(step.into())));
            context
        };
        Self((0..=steps).map(under).collect())
    }

    #[inline]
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
    pub(super) fn new(is_warm: bool) -> Box<Self> {
        let path = String::with_capacity(if is_warm { 64 } else { 0 });
        Box::new(Self { context: Inherited::new(is_warm), path, is_current: false, step: None })
    }

    #[inline(always)]
    fn start(&mut self, outer: Option<&Self>, of: Inheritance<'_>) {
        self.context.copy_from(outer.map_or(of.root.under(of.threshold), |outer| &outer.context));
        self.path.clear();
        self.path.extend(outer.filter(|_| of.has_span_names).map(|outer| &*outer.path));
        self.step =
            outer.map_or((of.root.0.len() > 1).then_some(of.threshold.step()), |it| it.step);
    }

    #[inline(always)]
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
    #[inline]
    pub(super) fn merged(&self, threshold: Rank) -> Option<&Merged> {
        let holds = |it: &&Merged| it.is_current && it.step.is_none_or(|it| it == threshold.step());
        self.merged.as_deref().filter(holds)
    }
}

impl Spans {
    /// The parent keeps its merged context too, for the sake of its other children.
    #[inline(never)]
    pub(super) fn merge(&self, scope: Scope<'_>, span: &mut Span, of: Inheritance<'_>) {
        let mut parent = self.parent_for(scope, span);
        if let Some((scope, parent)) = &mut parent
            && parent.merged(of.threshold).is_none()
        {
            self.merge_chain(*scope, parent, of);
        }
        let mut merged = span.merged.take().unwrap_or_else(|| Merged::new(false));
        merged.start(parent.as_ref().and_then(|(_, parent)| parent.merged.as_deref()), of);
        drop(parent);
        merged.add(span, of);
        merged.is_current = true;
        span.merged = Some(merged);
    }

    /// Goes up to the nearest ancestor that is merged, and back down, without recursion.
    #[inline(never)]
    fn merge_chain(&self, scope: Scope<'_>, span: &mut Span, of: Inheritance<'_>) {
        let mut merged = span.merged.take().unwrap_or_else(|| Merged::new(false));
        merged.start(None, of);
        let (mut chain, mut next) = (Chain::new(), self.parent_for(scope, span));
        while let Some((scope, outer)) = next {
            if let Some(outer) = outer.merged(of.threshold) {
                merged.start(Some(outer), of);
                break;
            }
            chain.push(scope.key);
            next = self.parent_for(scope, &outer);
        }
        let outers = chain.iter().rev().filter_map(|&key| self.get(key));
        outers.for_each(|outer| merged.add(&outer, of));
        merged.add(span, of);
        merged.is_current = true;
        span.merged = Some(merged);
    }
}

#[cfg(feature = "opentelemetry_0_33")]
impl Spans {
    /// Shows `visit` the span of `scope` and those around it, the outermost first.
    pub(crate) fn each_around(&self, scope: Option<Scope<'_>>, visit: &mut dyn FnMut(&Span)) {
        let keys = std::iter::successors(scope.map(|it| it.key), |&key| self.get(key)?.parent);
        Chain::from_iter(keys)
            .iter()
            .rev()
            .filter_map(|&key| self.get(key))
            .for_each(|span| visit(&span));
    }
}
