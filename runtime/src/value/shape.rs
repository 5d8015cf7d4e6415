//! What a type looks like on a line, known without a value of it.

use super::FieldDef;
use crate::LogValue;
use std::cell::Cell;

/// What the values of a type look like on a line.
///
/// The catalog reads it from [`LogValue::log_shape`]. It never changes what is written.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub(crate) kind: Kind,
    /// Whether a value can be `None`.
    pub(crate) optional: bool,
    /// Whether a value can be `""`, `[]` or `{}`. For an object, its fields have the last word.
    pub(crate) may_be_empty: bool,
    /// Whether a value brings its own key.
    pub(crate) keyed: bool,
}

/// Nested shapes are functions, so that a type can contain itself.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Any,
    /// A field of a generic event: each use decides.
    Open,
    /// A type that never writes anything, such as `()`.
    Nothing,
    String,
    Redacted,
    Integer,
    Float,
    Bool,
    Duration,
    Time,
    Reference,
    Enum(&'static [&'static str]),
    List(Item),
    Map {
        key: Item,
        value: Item,
    },
    Object {
        type_name: &'static str,
        fields: &'static [FieldDef],
    },
}

/// What a list or a map holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub(crate) shape: fn() -> Shape,
    /// Shows the catalog that it has come round to the same type again.
    pub(crate) type_name: fn() -> &'static str,
}

impl Item {
    const fn of<T: LogValue + ?Sized>() -> Self {
        Self { shape: T::log_shape, type_name: std::any::type_name::<T> }
    }
}

impl Shape {
    /// Anything, or nothing.
    pub const ANY: Self = Self::of(Kind::Any).optional();
    /// A string, which may be empty.
    pub const STRING: Self = Self::of(Kind::String);
    /// A whole number.
    pub const INTEGER: Self = Self::of(Kind::Integer).never_empty();
    /// A number with a fraction.
    pub const FLOAT: Self = Self::of(Kind::Float).never_empty();
    /// `true` or `false`.
    pub const BOOL: Self = Self::of(Kind::Bool).never_empty();

    pub(crate) const fn of(kind: Kind) -> Self {
        Self { kind, optional: false, may_be_empty: true, keyed: false }
    }

    /// The shape of what a pointer leads to. `struct Chain(Option<Box<Chain>>)` leads to nothing
    /// but more pointers, so there is a limit.
    pub(crate) fn of_pointee(shape: fn() -> Self) -> Self {
        thread_local!(static POINTERS: Cell<u8> = const { Cell::new(0) });

        let followed = POINTERS.get();
        if followed >= 32 {
            return Self::ANY;
        }
        POINTERS.set(followed + 1);
        let shape = shape();
        POINTERS.set(followed);
        shape
    }

    pub(crate) fn is_text(self) -> bool {
        !self.keyed && matches!(self.kind, Kind::String | Kind::Redacted | Kind::Enum(_))
    }

    /// One of a fixed set of strings.
    pub const fn one_of(values: &'static [&'static str]) -> Self {
        Self::of(Kind::Enum(values)).never_empty()
    }

    /// A list of `T`.
    pub const fn list<T: LogValue + ?Sized>() -> Self {
        Self::of(Kind::List(Item::of::<T>()))
    }

    /// An object with keys of `K` and values of `V`.
    pub const fn map<K: LogValue + ?Sized, V: LogValue + ?Sized>() -> Self {
        Self::of(Kind::Map { key: Item::of::<K>(), value: Item::of::<V>() })
    }

    /// The same shape, for a type that sometimes writes nothing.
    #[must_use]
    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    /// The same shape, for a type that never writes `""`, `[]` or `{}`.
    #[must_use]
    pub const fn never_empty(self) -> Self {
        Self { may_be_empty: false, ..self }
    }
}
