//! Finds the value of a field, on a line or in an object.

use super::Result;
use super::captures::FromLevel;
use crate::read::error::Cause;
use crate::read::{FromValue, Line, Value};

/// Where a struct's fields are.
pub struct Source<'a> {
    place: Place<'a>,
    /// What `flatten` put before each key.
    prefix: String,
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Line(&'a Line),
    Object(Value<'a>),
    /// An object that was left out, because all of its fields were.
    LeftOut,
}

#[derive(Clone, Copy)]
pub enum Key {
    Named(&'static str),
    /// It may be spelled like the error's key, and is not the error.
    Renamed(&'static str),
    Error,
}

impl<'a> Source<'a> {
    pub(super) const LEFT_OUT: Self = Self::at(Place::LeftOut);

    const fn at(place: Place<'a>) -> Self {
        Self { place, prefix: String::new() }
    }

    pub(super) fn of_line(line: &'a Line) -> Self {
        Self::at(Place::Line(line))
    }

    pub(super) fn of_object(value: Value<'a>) -> Result<Self> {
        match value.is_map() {
            true => Ok(Self::at(Place::Object(value))),
            false => Err(value.mismatch("an object")),
        }
    }

    pub fn prefixed(&self, prefix: &str) -> Self {
        Self { place: self.place, prefix: self.prefix.clone() + prefix }
    }

    /// The object under `key`.
    pub fn object(&self, key: &'static str) -> Result<Self> {
        self.find(Key::Named(key)).map_or(Ok(Self::LEFT_OUT), Self::of_object)
    }

    fn spelled(&self, key: Key) -> std::borrow::Cow<'static, str> {
        let name = if let Key::Named(name) | Key::Renamed(name) = key { name } else { "error" };
        if self.prefix.is_empty() { name.into() } else { (self.prefix.clone() + name).into() }
    }

    fn find(&self, key: Key) -> Option<Value<'a>> {
        let name = &self.spelled(key);
        match (self.place, key) {
            (Place::Line(line), Key::Error) if self.prefix.is_empty() => line.error(),
            (Place::Line(line), Key::Renamed(_)) => {
                line.fields().value_of(name, |it| !it.is_error())
            }
            (Place::Line(line), _) => line.get(name),
            (Place::Object(object), _) => object.get(name),
            (Place::LeftOut, _) => None,
        }
    }

    pub fn has(&self, key: Key) -> bool {
        self.find(key).is_some()
    }

    pub fn field<T: FromValue<'a>>(&self, key: Key) -> Result<T> {
        self.read(key, "is missing")
    }

    /// For a field with `severity`. Only a line has a level.
    pub fn level<T: FromLevel>(&self) -> Result<T> {
        let Place::Line(line) = self.place else { return Err(Cause::NoLine.into()) };
        Ok(T::from_level(line.level()))
    }

    /// For a field with a `level` of its own.
    pub fn detail<T: FromValue<'a>>(&self, key: Key) -> Result<T> {
        self.read(key, "is missing, as it is while its level is off: make the field an `Option`")
    }

    fn read<T: FromValue<'a>>(&self, key: Key, problem: &str) -> Result<T> {
        let missing = || {
            let around = match self.place {
                Place::Object(object) => object.path() + ".",
                _ => String::new(),
            };
            Cause::Key { key: around + &self.spelled(key), problem: problem.to_owned() }.into()
        };
        self.find(key).map_or_else(|| T::left_out().ok_or_else(missing), T::from_value)
    }
}
