//! Errors that carry fields up to the line that logs them.

use super::fields::AnyFields;
use super::pool::{self, Pooled};
use super::recording::{self, Node, Recording};
use super::walk::Container;
use super::{Rank, Slot};
use crate::LogValue;
use std::cell::Cell;
use std::error::Error;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Arc;

type BoxError = Box<dyn Error + Send + Sync>;

/// Attaches fields to the error of a `Result`.
///
/// Wherever that error ends up in the source chain of a `#[log(error)]` field, a
/// [`Logger`](crate::Logger) writes the fields just before the error key. They override a field of
/// the context, or one that the event declares before its error.
///
/// ```
/// use logevent::{Format, LogEvent, LogValue, Logger, WithFields, testing};
///
/// #[derive(LogValue)]
/// struct At<'a> {
///     zone: &'a str,
///     attempt: u32,
/// }
///
/// #[derive(LogEvent)]
/// #[log(level = "error")]
/// struct LaunchFailed {
///     #[log(error)]
///     error: Box<dyn std::error::Error>,
/// }
///
/// fn launch(zone: &str) -> Result<(), Box<dyn std::error::Error>> {
///     Err("no capacity").with_fields(At { zone, attempt: 3 })?
/// }
///
/// let line = testing::capture(Logger::builder(Format::logfmt()), || {
///     LaunchFailed { error: launch("eu-west-1b").unwrap_err() }.emit();
/// });
/// assert!(line.ends_with("zone=eu-west-1b attempt=3 error=\"no capacity\"\n"));
/// ```
pub trait WithFields<T>: sealed::Sealed {
    /// On `Err`, copies the fields of a [`LogValue`] struct or map into the error. Any other kind
    /// of value goes under the key `detail`. On `Ok`, does nothing.
    ///
    /// # Errors
    ///
    /// The error that was there, wrapped.
    fn with_fields(self, fields: impl LogValue) -> Result<T, ErrorWithFields>;
}

mod sealed {
    pub trait Sealed {}

    impl<T, E> Sealed for Result<T, E> {}
}

impl<T, E: Into<BoxError>> WithFields<T> for Result<T, E> {
    fn with_fields(self, fields: impl LogValue) -> Result<T, ErrorWithFields> {
        self.map_err(|error| ErrorWithFields::new(error, fields))
    }
}

/// An error and the fields attached to it by [`WithFields`].
///
/// It displays as the original does, and has the original as its `source`. So anyhow's `{:#}` prints
/// the text twice, which `#[log(error)]` does not, and `anyhow::Error::downcast_ref` does not find the
/// original: search `chain()` for it.
///
/// An `anyhow::Error` that is wrapped loses the type of its outermost error. To keep it, attach the
/// fields before the error becomes one.
pub struct ErrorWithFields {
    error: BoxError,
    fields: Attached,
}

impl ErrorWithFields {
    /// Attaches `fields` to `error`, as [`WithFields::with_fields`] does.
    pub fn new(error: impl Into<Box<dyn Error + Send + Sync>>, fields: impl LogValue) -> Self {
        Self { error: error.into(), fields: Attached::new(&fields) }
    }

    /// The original error, if it is an `E`, however many times fields were attached to it.
    pub fn downcast_ref<E: Error + 'static>(&self) -> Option<&E> {
        self.original().downcast_ref()
    }

    /// Gives the wrapped error back, without these fields.
    pub fn into_inner(self) -> Box<dyn Error + Send + Sync> {
        self.error
    }

    /// Looks through further fields, so that they add no links to the source chain.
    fn original(&self) -> &(dyn Error + 'static) {
        self.error.downcast_ref().map_or(&*self.error, Self::original)
    }
}

impl fmt::Display for ErrorWithFields {
    /// Reports the fields as a side effect. `#[error(transparent)]` and `io::Error::other` hide
    /// this error from the source chain, so no downcast could find it, but they still display it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if SEARCH.with(|search| search.is_on.get()) {
            let mut found = swap_found(None).unwrap_or_else(Found::take);
            if !found.0.iter().any(|it| Arc::ptr_eq(&it.0, &self.fields.0)) {
                found.0.push(self.fields.clone());
            }
            swap_found(Some(found));
        }
        self.error.fmt(f)
    }
}

impl fmt::Debug for ErrorWithFields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl Error for ErrorWithFields {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.original())
    }
}

/// The fields that the errors of one chain have reported, outermost first.
pub(crate) struct Found(pub(super) Vec<Attached>);

pool::pooled!(Found, new: Found(Vec::with_capacity(8)), size: |it: &Found| it.0.capacity() * size_of::<Attached>());

/// It is empty outside [`collect`], so it needs no destructor and outlives those that log.
struct Search {
    is_on: Cell<bool>,
    found: Cell<ManuallyDrop<Option<Box<Found>>>>,
}

thread_local! {
    static SEARCH: Search =
        const { Search { is_on: Cell::new(false), found: Cell::new(ManuallyDrop::new(None)) } };
}

/// Also gives the fields of every error that `display` displays. It must not unwind.
#[inline(always)]
pub(super) fn collect<R>(display: impl FnOnce() -> R) -> (R, Option<Box<Found>>) {
    let (was_on, outer) = (SEARCH.with(|search| search.is_on.replace(true)), swap_found(None));
    let result = display();
    SEARCH.with(|search| search.is_on.set(was_on));
    (result, swap_found(outer))
}

#[inline]
fn swap_found(found: Option<Box<Found>>) -> Option<Box<Found>> {
    ManuallyDrop::into_inner(SEARCH.with(|search| search.found.replace(ManuallyDrop::new(found))))
}

/// The most fields taken from an error, since each may have to be checked against all before it.
const MAX_FIELDS: usize = 1024;

/// The fields of one [`ErrorWithFields`], copied so that they outlive what they borrowed.
#[derive(Clone, Debug)]
pub(crate) struct Attached(Arc<Recording>);

impl Attached {
    fn new(fields: &impl LogValue) -> Self {
        Self(Arc::new(Recording::of(fields, recording::limit_for_any_line(), Rank::wanted())))
    }
}

/// Writes the fields that the error in `error` carried, outermost first.
pub(crate) fn write(attached: &[Attached], error: &Slot<'_>, out: &mut AnyFields<'_>) {
    let mut count = 0;
    for recorded in attached.iter().map(|fields| fields.0.value()) {
        let start = out.state().out().len();
        let mut add = |slot: Slot<'_>, node: Node<'_>| {
            count += 1;
            if count > MAX_FIELDS {
                out.state().pairs.is_incomplete = true;
            } else if out.state().wants(slot.rank) {
                out.lazy(&slot.at(error.tag.index.into()).level(error.rank), &node);
            }
        };
        match recorded.field().map(|it| (it.is_keyed.then_some(it.slot.key), it.node)) {
            Some((None, Node::Nested(Container::Object, fields))) => {
                fields.for_each(|field| add(field.slot.as_field(), field.node));
            }
            Some((key, node)) => add(Slot::named(key.unwrap_or("detail")), node),
            None => {}
        }
        out.state().note_cut(start, recorded.is_cut);
    }
}
