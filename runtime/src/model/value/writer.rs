//! How a [`LogValue`] describes itself.

use crate::LogValue;
use crate::model::tape::{Container, Tape};
use std::fmt::{self, Debug, Display};

/// How far `max` counts the rest of a list of unknown length, which may be endless.
const MOST_COUNTED: usize = 1_000_000;

/// Takes one value from [`LogValue::log_value`].
///
/// Each method consumes the writer. Dropping it unused is the same as writing `None`.
///
/// ```
/// use logevent::{LogValue, ValueWriter};
///
/// enum Target {
///     Everything,
///     Zones(Vec<String>),
///     Node { name: String, cordoned: bool },
/// }
///
/// impl LogValue for Target {
///     fn log_value(&self, out: ValueWriter<'_>) {
///         match self {
///             Self::Everything => out.value("*"),
///             Self::Zones(zones) => out.list(zones),
///             Self::Node { name, cordoned } => out.object(|object| {
///                 object.field("name", name).field("cordoned", cordoned);
///             }),
///         }
///     }
/// }
/// ```
pub struct ValueWriter<'a> {
    pub(crate) tape: &'a mut Tape,
    max_items: usize,
    /// Whether the value is a field's own, and so may choose the field's key.
    pub(crate) is_field: bool,
}

impl<'a> ValueWriter<'a> {
    #[inline]
    pub(crate) fn new(tape: &'a mut Tape, max_items: usize, is_field: bool) -> Self {
        Self { tape, max_items, is_field }
    }

    /// Writes what another value writes: a string, a number, a `Duration` and so on.
    pub fn value<T: LogValue + ?Sized>(self, value: &T) {
        self.delegate(|out| value.log_value(out));
    }

    /// Writes a string, through `Display`.
    pub fn display<T: Display + ?Sized>(self, value: &T) {
        self.tape.formatted(format_args!("{value}"));
    }

    /// Writes a string, through `Debug`.
    pub fn debug<T: Debug + ?Sized>(self, value: &T) {
        self.tape.formatted(format_args!("{value:?}"));
    }

    /// Writes a value through `Serialize`, in the shape that serde_json gives it.
    #[cfg(feature = "serde")]
    pub fn serde<T: serde::Serialize + ?Sized>(self, value: &T) {
        self.tape.serialized(value, self.max_items);
    }

    /// Writes a list. Empty items are kept, and `None` is `null`.
    pub fn list<I>(self, items: I)
    where
        I: IntoIterator<Item: LogValue>,
    {
        self.items(Container::List, items.into_iter());
    }

    /// Writes an object whose keys are data, in the order given. Empty values are kept.
    pub fn map<I, K, V>(self, entries: I)
    where
        I: IntoIterator<Item = (K, V)>,
        K: LogValue,
        V: LogValue,
    {
        let Some(opened) = self.tape.open(Container::Object) else { return };
        for (key, value) in entries {
            if self.tape.is_full() {
                break;
            }
            let mark = self.tape.mark();
            self.tape.fill(usize::MAX, false, |out| key.log_value(out));
            self.tape.value_to_key(mark);
            self.tape.fill(usize::MAX, false, |out| value.log_value(out));
        }
        self.tape.close(opened);
    }

    /// Writes an object with the fields that `write` adds.
    pub fn object(self, write: impl FnOnce(&mut ObjectWriter<'_>)) {
        let Some(opened) = self.tape.open(Container::Object) else { return };
        write(&mut ObjectWriter { tape: self.tape });
        self.tape.close(opened);
    }

    /// Shows no more than `max_items` of a list, even if its field would.
    pub(crate) fn at_most(self, max_items: usize) -> Self {
        Self { max_items: self.max_items.min(max_items), ..self }
    }

    pub(crate) fn items(self, container: Container, items: impl Iterator<Item: LogValue>) {
        let Some(opened) = self.tape.open(container) else { return };
        let mut items = items.fuse();
        for item in items.by_ref().take(self.max_items) {
            if self.tape.is_full() {
                return self.tape.close(opened);
            }
            self.tape.fill(usize::MAX, false, |out| item.log_value(out));
        }
        if self.max_items != usize::MAX {
            self.tape.others(match items.size_hint() {
                (least, Some(most)) if least == most => least,
                _ => items.take(MOST_COUNTED).count(),
            });
        }
        self.tape.close(opened);
    }

    #[inline]
    pub(crate) fn delegate(self, write: impl FnOnce(ValueWriter<'_>)) {
        let Self { tape, max_items, is_field } = self;
        tape.hop(|tape| write(ValueWriter { tape, max_items, is_field }));
    }
}

/// Takes the fields of an object, from [`ValueWriter::object`].
pub struct ObjectWriter<'a> {
    pub(crate) tape: &'a mut Tape,
}

impl ObjectWriter<'_> {
    /// Adds a field, unless its value is `None` or empty.
    pub fn field<T: LogValue + ?Sized>(&mut self, key: &str, value: &T) -> &mut Self {
        self.tape.field(key, false, usize::MAX, |out| value.log_value(out));
        self
    }

    /// Adds a field even if it is `""`, `[]` or `{}`. `None` is still left out.
    pub fn field_keep_empty<T: LogValue + ?Sized>(&mut self, key: &str, value: &T) -> &mut Self {
        self.tape.field(key, true, usize::MAX, |out| value.log_value(out));
        self
    }
}

impl Debug for ValueWriter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ValueWriter").finish_non_exhaustive()
    }
}

impl Debug for ObjectWriter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ObjectWriter").finish_non_exhaustive()
    }
}
