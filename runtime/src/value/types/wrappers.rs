//! [`LogValue`] for types that stand for another value.

use crate::value::{Fields, LogValue, Shape, Slot, ValueWriter};
use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

macro_rules! pointers {
    ($($ty:ty $(where T: $bound:path)?,)*) => {$(
        impl<T: LogValue + ?Sized $(+ $bound)?> LogValue for $ty {
            const __MAY_BE_LIST: bool = T::__MAY_BE_LIST;
            const __MAY_BE_LABEL: bool = T::__MAY_BE_LABEL;

            #[inline]
            fn log_value(&self, out: ValueWriter<'_>) {
                T::log_value(self, out);
            }

            fn log_shape() -> Shape {
                Shape::of_pointee(T::log_shape)
            }

            #[inline]
            fn __is_data(depth: u8) -> bool {
                T::__is_data(depth)
            }

            #[inline]
            fn __write_field<'v>(&'v self, slot: &Slot<'_>, out: &mut dyn Fields<'v>) {
                T::__write_pointee(self, slot, out);
            }
        }
    )*};
}

pointers! {
    &T,
    &mut T,
    Box<T>,
    Rc<T>,
    Arc<T>,
    Cow<'_, T> where T: ToOwned,
}

impl<T: LogValue> LogValue for Option<T> {
    const __MAY_BE_LIST: bool = T::__MAY_BE_LIST;
    const __MAY_BE_LABEL: bool = T::__MAY_BE_LABEL;

    #[inline]
    fn log_value(&self, out: ValueWriter<'_>) {
        if let Some(value) = self {
            value.log_value(out);
        }
    }

    fn log_shape() -> Shape {
        T::log_shape().optional()
    }

    #[inline]
    fn __is_data(depth: u8) -> bool {
        T::__is_data(depth)
    }

    #[inline]
    fn __write_field<'v>(&'v self, slot: &Slot<'_>, out: &mut dyn Fields<'v>) {
        if let Some(value) = self {
            value.__write_field(slot, out);
        }
    }
}
