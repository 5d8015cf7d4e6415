//! Finds the error in an `#[log(error)]` field.
//!
//! `anyhow::Error` and `Box<dyn Error>` are not errors but point to one, and plain trait impls for
//! both kinds would overlap. So each struct here has a method `__found` for one depth of pointers,
//! and derefs to the struct for the next: a call reaches the first whose bounds hold.

use crate::value::error_chain::Failure;
use std::error::Error;
use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Deref;
use std::process::Termination;

pub struct FindError<'a, T: ?Sized, W>(BehindOne<'a, T, W>);
pub struct BehindOne<'a, T: ?Sized, W>(BehindTwo<'a, T, W>);
pub struct BehindTwo<'a, T: ?Sized, W>(BehindThree<'a, T, W>);
pub struct BehindThree<'a, T: ?Sized, W>(AsReport<'a, T, W>);
pub struct AsReport<'a, T: ?Sized, W>(ReportBehindOne<'a, T, W>);
pub struct ReportBehindOne<'a, T: ?Sized, W>(Nowhere<'a, T, W>);
pub struct Nowhere<'a, T: ?Sized, W> {
    field: Option<&'a T>,
    place: PhantomData<W>,
}

/// Where the value stands, which decides the advice if it is no error.
pub enum InField {}
pub enum InCall {}

macro_rules! falls_back {
    ($($this:ident => $next:ident,)*) => {$(
        impl<'a, T: ?Sized, W> Deref for $this<'a, T, W> {
            type Target = $next<'a, T, W>;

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

impl<'a, T: ?Sized, W> FindError<'a, T, W> {
    #[inline]
    fn of(field: Option<&'a T>) -> Self {
        let last = Nowhere { field, place: PhantomData };
        Self(BehindOne(BehindTwo(BehindThree(AsReport(ReportBehindOne(last))))))
    }
}

impl<'a, T> FindError<'a, T, InField> {
    #[inline]
    pub fn new(field: Option<&'a T>) -> Self {
        Self::of(field)
    }
}

impl<'a, T: ?Sized> FindError<'a, T, InCall> {
    #[inline]
    pub(crate) fn in_call(value: &'a T) -> Self {
        Self::of(Some(value))
    }
}

impl<'a, T: Error, W> FindError<'a, T, W> {
    #[inline]
    pub fn __found(&self) -> Option<&'a T> {
        self.field
    }
}

impl<'a, T: Deref<Target: Error>, W> BehindOne<'a, T, W> {
    #[inline]
    pub fn __found(&self) -> Option<&'a Target<T>> {
        Some(self.field?)
    }
}

impl<'a, T: Deref<Target: Deref<Target: Error>>, W> BehindTwo<'a, T, W> {
    #[inline]
    pub fn __found(&self) -> Option<&'a Target<Target<T>>> {
        Some(self.field?)
    }
}

impl<'a, T: Deref<Target: Deref<Target: Deref<Target: Error>>>, W> BehindThree<'a, T, W> {
    #[inline]
    pub fn __found(&self) -> Option<&'a Target<Target<Target<T>>>> {
        Some(self.field?)
    }
}

/// error-stack's `Report` neither is an error nor points to one. It is known as a type that `main`
/// can return and that can be displayed.
pub struct Report<'a>(&'a dyn Display);

impl<'a, T: Termination + Display, W> AsReport<'a, T, W> {
    #[inline]
    pub fn __found(&self) -> Option<Report<'a>> {
        Some(Report(self.field?))
    }
}

impl<'a, T: Deref<Target: Termination + Display + Sized>, W> ReportBehindOne<'a, T, W> {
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

impl<'a, T> Nowhere<'a, T, InField> {
    pub fn __found(&self) -> Option<&'a dyn Error>
    where
        T: IsError,
    {
        None
    }
}

/// Nothing implements this either.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be logged",
    label = "this is neither a `LogValue`, an error nor one of tracing's values",
    note = "write `%` before it to use `Display`, or `?` to use `Debug`",
    note = "or derive `LogValue` for the type"
)]
pub trait Loggable {}

impl<'a, T: ?Sized> Nowhere<'a, T, InCall> {
    pub fn __found(&self) -> Option<&'a dyn Error>
    where
        T: Loggable,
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
