//! Finds the error in an `#[log(error)]` field.
//!
//! `anyhow::Error` and `Box<dyn Error>` are not errors but point to one, and plain trait impls for
//! both kinds would overlap. So each struct here has a method `found` for one depth of pointers,
//! and derefs to the struct for the next: a call reaches the first whose bounds hold.

use crate::value::error_chain::Failure;
use std::error::Error;
use std::ops::Deref;

pub struct FindError<'a, T>(BehindOne<'a, T>);
pub struct BehindOne<'a, T>(BehindTwo<'a, T>);
pub struct BehindTwo<'a, T>(BehindThree<'a, T>);
pub struct BehindThree<'a, T>(Nowhere<'a, T>);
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
    BehindThree => Nowhere,
}

type Target<T> = <T as Deref>::Target;

impl<'a, T> FindError<'a, T> {
    #[inline]
    pub fn new(field: Option<&'a T>) -> Self {
        Self(BehindOne(BehindTwo(BehindThree(Nowhere { field }))))
    }
}

impl<'a, T: Error> FindError<'a, T> {
    #[inline]
    pub fn found(&self) -> Option<&'a T> {
        self.field
    }
}

impl<'a, T: Deref<Target: Error>> BehindOne<'a, T> {
    #[inline]
    pub fn found(&self) -> Option<&'a Target<T>> {
        Some(self.field?)
    }
}

impl<'a, T: Deref<Target: Deref<Target: Error>>> BehindTwo<'a, T> {
    #[inline]
    pub fn found(&self) -> Option<&'a Target<Target<T>>> {
        Some(self.field?)
    }
}

impl<'a, T: Deref<Target: Deref<Target: Deref<Target: Error>>>> BehindThree<'a, T> {
    #[inline]
    pub fn found(&self) -> Option<&'a Target<Target<Target<T>>>> {
        Some(self.field?)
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
    pub fn found(&self) -> Option<&'a dyn Error>
    where
        T: IsError,
    {
        None
    }
}

/// Takes a reference to the reference, since only a sized type can become a `dyn Error`.
#[inline]
pub fn error<'a, E: Error + ?Sized>(found: &'a Option<&E>) -> Option<Failure<'a>> {
    found.as_ref().map(|error| Failure::Chain(error))
}
