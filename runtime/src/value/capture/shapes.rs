//! The shapes that generated code gives to fields that have no `LogValue` to ask.

use crate::value::FieldDef;
use crate::value::shape::Kind;
use crate::{LogValue, Shape};
use std::marker::PhantomData;
use std::ops::Deref;

pub fn open() -> Shape {
    Shape::of(Kind::Open).optional()
}

/// The shape of a `serde` field, which only a value can tell.
pub fn any() -> Shape {
    Shape::ANY
}

pub fn redacted() -> Shape {
    Shape::of(Kind::Redacted).never_empty()
}

/// The shape of a `display`, `debug` or `error` field.
pub fn text(optional: bool) -> Shape {
    Shape { optional, ..Shape::STRING }
}

pub fn object<T: ?Sized>(fields: &'static [FieldDef]) -> Shape {
    Shape::of(Kind::Object { type_name: std::any::type_name::<T>(), fields })
}

/// The shape of the data of one variant of `T`.
pub fn variant<T>(fields: &'static [FieldDef]) -> Shape {
    // The name of another type than `T`, which is the object around this one.
    object::<(T,)>(fields)
}

/// Stands for what a `with` function returns. The function is never called.
pub fn returned_by<'a, T: 'a, V>(_: impl FnOnce(&'a T) -> V) -> Returned<V> {
    Returned(PhantomData)
}

pub struct Returned<V>(PhantomData<V>);

impl<V: LogValue> Returned<V> {
    pub fn __shape(&self) -> Shape {
        V::log_shape()
    }
}

/// Reached only if the function returns no `LogValue`, which its call reports already.
pub struct Unloggable;

impl Unloggable {
    pub fn __shape(&self) -> Shape {
        Shape::ANY
    }
}

impl<V> Deref for Returned<V> {
    type Target = Unloggable;

    fn deref(&self) -> &Unloggable {
        &Unloggable
    }
}
