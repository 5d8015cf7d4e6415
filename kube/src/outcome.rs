//! How a reconcile ended.

use crate::{Causes, ShortError};
use logevent::KRef;
use std::error::Error;
use std::time::Duration;

/// The facts on the last line of a reconcile, as [`on_reconciled`](crate::Controller::on_reconciled)
/// and [`error_level`](crate::Controller::error_level) get them.
#[derive(Clone, Copy, Debug)]
pub struct Outcome<'a> {
    pub(crate) controller: &'a str,
    pub(crate) object: KRef<'a>,
    pub(crate) causes: &'a Causes,
    pub(crate) duration: Duration,
    pub(crate) requeue_after: Option<Duration>,
    pub(crate) failures: u32,
    pub(crate) error: Option<ShortError<'a>>,
}

impl<'a> Outcome<'a> {
    /// The controller's [name](crate::Controller::named).
    pub fn controller(&self) -> &'a str {
        self.controller
    }

    /// The object that was reconciled.
    pub fn object(&self) -> KRef<'a> {
        self.object
    }

    /// Why it was.
    pub fn causes(&self) -> &'a Causes {
        self.causes
    }

    /// How long the reconciler ran, in whole microseconds.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// When the reconciler or, after an error, the error policy asked for another reconcile.
    pub fn requeue_after(&self) -> Option<Duration> {
        self.requeue_after
    }

    /// How many reconciles of the object have failed in a row, with this one: 0 after a success.
    pub fn failures(&self) -> u32 {
        self.failures
    }

    /// The reconciler's own error, if it failed. `downcast_ref` gives back its type.
    pub fn error(&self) -> Option<&'a (dyn Error + 'static)> {
        self.error.map(|error| error.0)
    }

    /// The HTTP status, if the error or one of its sources is an answer of the API server.
    pub fn code(&self) -> Option<u16> {
        self.error?.code()
    }

    /// The reason in that answer, such as `Conflict`.
    pub fn reason(&self) -> Option<&'a str> {
        self.error?.reason()
    }
}
