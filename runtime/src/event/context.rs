//! Contexts.

use super::Site;
use super::dispatch::{self, Occurrence, Parent};
use crate::value::Fields;
use crate::value::fields::Record;
use std::panic::Location;
use tracing::{Id, Span};

/// Fields for every line inside a span. Only [the derive](macro@crate::LogContext) implements it.
///
/// ```
/// use logevent::{KRef, LogContext};
/// use tracing::Instrument;
///
/// #[derive(LogContext)]
/// struct Reconcile<'a> {
///     controller: &'a str,
///     pod: KRef<'a>,
/// }
///
/// let context = Reconcile { controller: "eviction", pod: KRef::namespaced("shop", "web-0") };
/// context.span().in_scope(|| tracing::info!("has controller and pod"));
///
/// let future = async { tracing::info!("so has this") }.instrument(context.span());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a context",
    note = "add `#[derive(LogContext)]` to it"
)]
pub trait LogContext {
    /// Opens a span with these fields, inside the current one.
    ///
    /// The span is at error level, so that no level filter hides it. It keeps its own copy of the
    /// values.
    ///
    /// `span.record(key, value)` gives a field a new value. A `Logger` still applies the field's
    /// `redact`, `level`, `keep_empty`, `error` and `logger` options, and other subscribers see the
    /// value unchanged. It goes under the field's own key, even if it replaces a `Keyed` value.
    fn span(&self) -> Span {
        open(self, &Parent::Current)
    }

    /// Opens a span with these fields inside `parent`, or outside every span for `None`.
    fn span_with_parent(&self, parent: impl Into<Option<Id>>) -> Span {
        open(self, &Parent::Explicit(parent.into()))
    }

    #[doc(hidden)]
    fn __context_site() -> &'static Site;

    /// The emitter: one call for each field of the site.
    #[doc(hidden)]
    fn __write_context<'v>(&'v self, out: &mut dyn Fields<'v>);
}

/// A context's emitter, as a trait object.
pub(crate) struct FieldsOf<'a, C: ?Sized>(pub(crate) &'a C);

impl<C: LogContext + ?Sized> Record for FieldsOf<'_, C> {
    fn write<'v>(&'v self, out: &mut dyn Fields<'v>) {
        self.0.__write_context(out);
    }
}

fn open<C: LogContext + ?Sized>(context: &C, parent: &Parent) -> Span {
    let (site, caller) = (C::__context_site(), Location::caller());
    dispatch::span(&Occurrence::new(site, &FieldsOf(context), caller).under(parent))
}
