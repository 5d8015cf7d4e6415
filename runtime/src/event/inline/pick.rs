//! Picks what an inline call takes a value for: text, one of tracing's, a [`LogValue`] or an error.
//!
//! A type can be several, so plain trait impls would overlap. Each struct here has a method
//! `__found` for one kind and derefs to the next: a call reaches the first whose bounds hold.

use super::Argument;
use crate::LogValue;
use crate::value::capture::find_error::{FindError, Found, InCall};
use std::fmt::{Debug, Display};
use std::ops::Deref;
use tracing::{Value, field};

pub struct Pick<'a, T: ?Sized>(AsValue<'a, T>);
pub struct AsValue<'a, T: ?Sized>(AsLogValue<'a, T>);
pub struct AsLogValue<'a, T: ?Sized>(&'a T, FindError<'a, T, InCall>);

impl<'a, T: ?Sized> Pick<'a, T> {
    #[inline]
    pub fn new(value: &'a T) -> Self {
        Self(AsValue(AsLogValue(value, FindError::in_call(value))))
    }

    /// `%value`. The type is hidden, so that a missing `Display` is one error and not three.
    #[inline]
    pub fn __as_display(self) -> Foreign<impl Value>
    where
        T: Display,
    {
        Foreign(field::display(self.0.0.0))
    }

    /// `?value`
    #[inline]
    pub fn __as_debug(self) -> Foreign<impl Value>
    where
        T: Debug,
    {
        Foreign(field::debug(self.0.0.0))
    }
}

impl<'a, T: Text + ?Sized> Pick<'a, T> {
    #[inline]
    pub fn __found(&self) -> &'a str {
        self.0.0.0.text()
    }
}

impl<'a, T: Value + ?Sized> AsValue<'a, T> {
    #[inline]
    pub fn __found(&self) -> Foreign<&'a T> {
        Foreign(self.0.0)
    }
}

impl<'a, T: LogValue + ?Sized> AsLogValue<'a, T> {
    #[inline]
    pub fn __found(&self) -> Typed<&'a T> {
        Typed(self.0)
    }
}

impl<'a, T: ?Sized> Deref for Pick<'a, T> {
    type Target = AsValue<'a, T>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a, T: ?Sized> Deref for AsValue<'a, T> {
    type Target = AsLogValue<'a, T>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a, T: ?Sized> Deref for AsLogValue<'a, T> {
    type Target = FindError<'a, T, InCall>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.1
    }
}

pub struct Foreign<T>(T);
pub struct Typed<T>(T);

/// What `__found` gives.
pub trait AsArgument {
    fn as_argument(&self) -> Argument<'_>;
}

impl AsArgument for &str {
    #[inline]
    fn as_argument(&self) -> Argument<'_> {
        Argument::Text(self)
    }
}

impl<T: Value> AsArgument for Foreign<T> {
    #[inline]
    fn as_argument(&self) -> Argument<'_> {
        Argument::Foreign(&self.0)
    }
}

impl<T: LogValue> AsArgument for Typed<T> {
    #[inline]
    fn as_argument(&self) -> Argument<'_> {
        Argument::Typed(&self.0)
    }
}

impl<F: Found> AsArgument for Option<F> {
    #[inline]
    fn as_argument(&self) -> Argument<'_> {
        Argument::Error(self.as_ref().map(F::failure))
    }
}

/// Most values are text, which need not be visited to find that out.
pub trait Text {
    fn text(&self) -> &str;
}

impl Text for str {
    #[inline]
    fn text(&self) -> &str {
        self
    }
}

impl Text for String {
    #[inline]
    fn text(&self) -> &str {
        self
    }
}

impl<T: Text + ?Sized> Text for &T {
    #[inline]
    fn text(&self) -> &str {
        T::text(self)
    }
}
