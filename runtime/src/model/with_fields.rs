//! Errors that carry fields up to the line that logs them.

use crate::LogValue;
use crate::model::rank::Rank;
use crate::model::tape::{DEFAULT_LIMIT, Node, Tape};
use crate::model::value::Value;
use crate::model::value::shape::Kind;
use std::cell::RefCell;
use std::error::Error;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Arc;

type BoxError = Box<dyn Error + Send + Sync>;

/// Attaches fields to the error of a `Result`.
///
/// Wherever that error ends up in the source chain of a `#[log(error)]` field, a
/// [`Logger`](crate::Logger) writes the fields just before the error key.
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
/// It displays as the original does, and has the original as its `source`.
pub struct ErrorWithFields {
    error: BoxError,
    fields: Arc<Attached>,
}

impl ErrorWithFields {
    /// Attaches `fields` to `error`, as [`WithFields::with_fields`] does.
    pub fn new(error: impl Into<Box<dyn Error + Send + Sync>>, fields: impl LogValue) -> Self {
        Self { error: error.into(), fields: Arc::new(Attached::new(&fields)) }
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
        FOUND.with_borrow_mut(|found| {
            if let Some(found) = &mut **found
                && !found.iter().any(|fields| Arc::ptr_eq(fields, &self.fields))
            {
                found.push(Arc::clone(&self.fields));
            }
        });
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

thread_local! {
    /// `Some` only inside [`collect`], so it needs no destructor and outlives those that log.
    static FOUND: RefCell<ManuallyDrop<Option<Vec<Arc<Attached>>>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
}

/// Adds to `found` the fields of every error that `display` displays. It must not unwind.
pub(crate) fn collect(found: Vec<Arc<Attached>>, display: impl FnOnce()) -> Vec<Arc<Attached>> {
    let outer = FOUND.replace(ManuallyDrop::new(Some(found)));
    display();
    ManuallyDrop::into_inner(FOUND.replace(outer)).unwrap_or_default()
}

/// The fields of one [`ErrorWithFields`], copied so that they outlive what they borrowed.
#[derive(Debug)]
pub(crate) struct Attached {
    tape: Tape,
    kind: Kind,
}

impl Attached {
    fn new<F: LogValue>(fields: &F) -> Self {
        let mut tape = Tape::new(DEFAULT_LIMIT, Rank::wanted());
        tape.record(Value::Lazy(fields), usize::MAX);
        Self { tape, kind: F::log_shape().kind }
    }

    /// Whether the filter has a say in what [`Attached::entries`] gives.
    pub(crate) fn is_partial(&self) -> bool {
        self.tape.is_partial()
    }

    /// The keys and values for a line whose most verbose field is `detail`.
    pub(crate) fn entries(&self, detail: Rank) -> impl Iterator<Item = (&str, Node<'_>)> {
        let entries = self.tape.fields().flat_map(|field| {
            let (object, single) = match (field.key, field.node) {
                (None, Node::Object(entries)) => (Some(entries), None),
                (key, node) => (None, Some((key.unwrap_or("detail"), node))),
            };
            let single = single.filter(|(_, node)| !node.is_left_out(false));
            object.into_iter().flatten().chain(single)
        });
        entries.filter(move |(key, node)| match self.kind {
            Kind::Object { fields, .. } => {
                !fields.iter().any(|def| def.rank > detail && def.key == *key)
            }
            // A map keeps its empty values, but here they become fields.
            kind => !node.is_left_out(!matches!(kind, Kind::Map { .. })),
        })
    }
}
