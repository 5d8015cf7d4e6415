//! Finds the error in an `#[log(error)]` field.
//!
//! `anyhow::Error` and `Box<dyn Error>` are not errors but point to one, and plain trait impls for
//! both kinds would overlap. So each struct here has a method `__found` for one depth of pointers,
//! and derefs to the struct for the next: a call reaches the first whose bounds hold.

use crate::value::error_chain::Failure;
use std::error::Error;
use std::fmt::Display;
use std::ops::Deref;
use std::process::Termination;

pub struct FindError<'a, T>(BehindOne<'a, T>);
pub struct BehindOne<'a, T>(BehindTwo<'a, T>);
pub struct BehindTwo<'a, T>(BehindThree<'a, T>);
pub struct BehindThree<'a, T>(AsReport<'a, T>);
pub struct AsReport<'a, T>(ReportBehindOne<'a, T>);
pub struct ReportBehindOne<'a, T>(Nowhere<'a, T>);
pub struct Nowhere<'a, T> {
    field: Option<&'a T>,
}

macro_rules! falls_back {
    ($($this:ident => $next:ident,)*) => {$(
        impl<'a, T> Deref for $this<'a, T> {
            type Target = $next<'a, T>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    )*};
}

falls_back! {
    FindError => BehindOne,
    BehindOne => BehindTwo,
    BehindTwo => BehindThree,
    BehindThree => AsReport,
    AsReport => ReportBehindOne,
    ReportBehindOne => Nowhere,
}

type Target<T> = <T as Deref>::Target;

impl<'a, T> FindError<'a, T> {
    #[inline]
    pub fn new(field: Option<&'a T>) -> Self {
        Self(BehindOne(BehindTwo(BehindThree(AsReport(ReportBehindOne(Nowhere { field }))))))
    }
}

impl<'a, T: Error> FindError<'a, T> {
    #[inline]
    pub fn __found(&self) -> Option<&'a T> {
        self.field
    }
}

impl<'a, T: Deref<Target: Error>> BehindOne<'a, T> {
    #[inline]
    pub fn __found(&self) -> Option<&'a Target<T>> {
        Some(self.field?)
    }
}

impl<'a, T: Deref<Target: Deref<Target: Error>>> BehindTwo<'a, T> {
    #[inline]
    pub fn __found(&self) -> Option<&'a Target<Target<T>>> {
        Some(self.field?)
    }
}

impl<'a, T: Deref<Target: Deref<Target: Deref<Target: Error>>>> BehindThree<'a, T> {
    #[inline]
    pub fn __found(&self) -> Option<&'a Target<Target<Target<T>>>> {
        Some(self.field?)
    }
}

/// error-stack's `Report` neither is an error nor points to one. It is known as a type that `main`
/// can return and that can be displayed.
pub struct Report<'a>(&'a dyn Display);

impl<'a, T: Termination + Display> AsReport<'a, T> {
    #[inline]
    pub fn __found(&self) -> Option<Report<'a>> {
        Some(Report(self.field?))
    }
}

impl<'a, T: Deref<Target: Termination + Display + Sized>> ReportBehindOne<'a, T> {
    #[inline]
    pub fn __found(&self) -> Option<Report<'a>> {
        Some(Report(&**self.field?))
    }
}

/// Nothing implements this. It is here for its message.
#[diagnostic::on_unimplemented(
    message = "`#[log(error)]` needs an error, and `{Self}` is not one",
    label = "neither this nor what it points to implements `Error`",
    note = "for any type with `Display`, write `#[log(error, display)]`"
)]
pub trait IsError {}

impl<'a, T> Nowhere<'a, T> {
    pub fn __found(&self) -> Option<&'a dyn Error>
    where
        T: IsError,
    {
        None
    }
}

/// What `__found` gives.
pub trait Found {
    fn failure(&self) -> Failure<'_>;
}

/// For the reference, since only a sized type can become a `dyn Error`.
impl<E: Error + ?Sized> Found for &E {
    #[inline]
    fn failure(&self) -> Failure<'_> {
        Failure::Chain(self)
    }
}

impl Found for Report<'_> {
    #[inline]
    fn failure(&self) -> Failure<'_> {
        Failure::Text(self.0)
    }
}

#[inline]
pub fn error<F: Found>(found: &Option<F>) -> Option<Failure<'_>> {
    found.as_ref().map(F::failure)
}
