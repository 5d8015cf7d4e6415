//! Fields whose key is known only at run time.

use crate::value::{Fields, LogValue, Shape, Slot, ValueWriter};

/// A value that brings its own key, in place of its field's name.
///
/// controller-runtime, for one, keys the object being reconciled by its kind:
///
/// ```
/// use logevent::{KRef, Keyed, LogContext};
///
/// #[derive(LogContext)]
/// struct Reconcile<'a> {
///     object: Keyed<'a, KRef<'a>>,
/// }
///
/// // Lines inside it have "Service":{"name":"web","namespace":"shop"}
/// let span = Reconcile { object: Keyed::new("Service", KRef::namespaced("shop", "web")) }.span();
/// ```
///
/// Other `tracing` subscribers see the field's own name, because their keys are static. As an item
/// of a list or a map, it is an object with one entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keyed<'a, T> {
    key: &'a str,
    value: T,
}

impl<'a, T> Keyed<'a, T> {
    /// Puts `value` under `key`.
    pub const fn new(key: &'a str, value: T) -> Self {
        Self { key, value }
    }
}

impl<T: LogValue> LogValue for Keyed<'_, T> {
    const __MAY_BE_LIST: bool = T::__MAY_BE_LIST;
    const __MAY_BE_LABEL: bool = false;

    fn log_value(&self, out: ValueWriter<'_>) {
        out.keyed(self.key, &self.value);
    }

    fn log_shape() -> Shape {
        Shape { keyed: true, ..T::log_shape() }
    }

    #[inline]
    fn __is_data(depth: u8) -> bool {
        T::__is_data(depth)
    }

    #[inline]
    fn __write_field<'v>(&'v self, slot: &Slot<'_>, out: &mut dyn Fields<'v>) {
        match slot.keyed(self.key) {
            Some(keyed) => self.value.__write_field(&keyed, out),
            None => out.lazy(slot, self),
        }
    }
}
