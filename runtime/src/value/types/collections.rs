//! [`LogValue`] for lists, sets and maps.

use crate::value::fields::write_nested;
use crate::value::{Fields, LogValue, Shape, Slot, ValueWriter};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::ops::Deref;

macro_rules! lists {
    ($($ty:ty),+: $as_field:item) => {$(
        impl<T: LogValue> LogValue for $ty {
            const __MAY_BE_LABEL: bool = false;

            fn log_value(&self, out: ValueWriter<'_>) {
                out.list(self);
            }

            fn log_shape() -> Shape {
                Shape::list::<T>()
            }

            #[inline]
            fn __is_data(depth: u8) -> bool {
                T::__is_data(depth)
            }

            #[inline]
            $as_field
        }
    )+};
}

lists! {
    Vec<T>, VecDeque<T>, LinkedList<T>, BTreeSet<T>:
    fn __write_field<'v>(&'v self, slot: &Slot<'_>, out: &mut dyn Fields<'v>) {
        write_nested(self, slot, out);
    }
}

lists! {
    [T]:
    fn __write_pointee<'v, P>(pointer: &'v P, slot: &Slot<'_>, out: &mut dyn Fields<'v>)
    where
        P: Deref<Target = Self> + LogValue,
        Self: 'v,
    {
        write_nested(pointer, slot, out);
    }
}

impl<T: LogValue, const N: usize> LogValue for [T; N] {
    const __MAY_BE_LABEL: bool = false;

    fn log_value(&self, out: ValueWriter<'_>) {
        out.list(self);
    }

    fn log_shape() -> Shape {
        if N == 0 { Shape::list::<T>() } else { Shape::list::<T>().never_empty() }
    }

    #[inline]
    fn __is_data(depth: u8) -> bool {
        T::__is_data(depth)
    }

    #[inline]
    fn __write_field<'v>(&'v self, slot: &Slot<'_>, out: &mut dyn Fields<'v>) {
        if !slot.leaves_out(N == 0) {
            write_nested(self, slot, out);
        }
    }
}

impl<K: LogValue, V: LogValue> LogValue for BTreeMap<K, V> {
    const __MAY_BE_LIST: bool = false;
    const __MAY_BE_LABEL: bool = false;

    fn log_value(&self, out: ValueWriter<'_>) {
        out.map(self);
    }

    fn log_shape() -> Shape {
        Shape::map::<K, V>()
    }

    #[inline]
    fn __is_data(depth: u8) -> bool {
        K::__is_data(depth) && V::__is_data(depth)
    }

    #[inline]
    fn __write_field<'v>(&'v self, slot: &Slot<'_>, out: &mut dyn Fields<'v>) {
        write_nested(self, slot, out);
    }
}

/// Written in sorted order. Sorting more than 32 items allocates.
impl<T: LogValue + Ord, S> LogValue for HashSet<T, S> {
    const __MAY_BE_LABEL: bool = false;

    fn log_value(&self, out: ValueWriter<'_>) {
        sorted(self.iter(), |item| item, |items| out.list(items));
    }

    fn log_shape() -> Shape {
        Shape::list::<T>()
    }
}

/// Written in the order of its keys. Sorting more than 32 entries allocates.
impl<K: LogValue + Ord, V: LogValue, S> LogValue for HashMap<K, V, S> {
    const __MAY_BE_LIST: bool = false;
    const __MAY_BE_LABEL: bool = false;

    fn log_value(&self, out: ValueWriter<'_>) {
        sorted(self.iter(), |(key, _)| key, |entries| out.map(entries.iter().copied()));
    }

    fn log_shape() -> Shape {
        Shape::map::<K, V>()
    }
}

const SORTED_ON_STACK: usize = 32;

fn sorted<T: Copy, K: Ord>(
    mut items: impl ExactSizeIterator<Item = T>,
    key: impl Fn(T) -> K,
    read: impl FnOnce(&[T]),
) {
    let len = items.len();
    let Some(first) = items.next() else { return read(&[]) };
    let (mut few, mut many);
    let slots = if len <= SORTED_ON_STACK {
        few = [first; SORTED_ON_STACK];
        &mut few[..len]
    } else {
        many = vec![first; len];
        &mut many[..]
    };
    slots[1..].iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
    slots.sort_unstable_by_key(|item| key(*item));
    read(slots);
}
