//! A value that goes wherever its span goes.
//!
//! It is public for `logevent-kube` alone, which finds the reconcile that a spawned task belongs to.

use super::Standalone;
use std::any::Any;
use std::sync::Arc;
use tracing::Span;
use tracing_subscriber::registry::{LookupSpan, Registry};

/// Keeps `value` with `span`, under a logger or any subscriber that is made of layers.
pub fn attach<T: Any + Send + Sync>(span: &Span, value: Arc<T>) {
    span.with_subscriber(|(id, subscriber)| {
        if let Some(logger) = subscriber.downcast_ref::<Standalone>() {
            logger
                .pipeline()
                .spans
                .edit(id.into(), &mut |span| span.attached = Some(value.clone()));
        } else if let Some(span) = subscriber.downcast_ref::<Registry>().and_then(|it| it.span(id))
        {
            span.extensions_mut().replace(value);
        }
    });
}

/// The value of the current span, or of its nearest ancestor that has one.
pub fn attached<T: Any + Send + Sync>() -> Option<Arc<T>> {
    Span::current().with_subscriber(|(id, subscriber)| {
        if let Some(logger) = subscriber.downcast_ref::<Standalone>() {
            return logger.pipeline().spans.attached(id.into())?.downcast().ok();
        }
        let span = subscriber.downcast_ref::<Registry>()?.span(id)?;
        span.scope().find_map(|span| span.extensions().get().cloned())
    })?
}
