//! [`LogValue`] for the standard library's single values.

use crate::text::number;
use crate::value::shape::Kind;
use crate::value::{Fields, LogValue, Scalar, Shape, Slot, ValueWriter};
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Types that take no code of the user's to read, each with the method that writes it.
macro_rules! plain {
    ($($($ty:ty),+: $shape:expr, |$this:ident| $method:ident($value:expr);)*) => {$($(
        #[allow(clippy::unnecessary_cast, reason = "one cast serves every width")]
        impl LogValue for $ty {
            const __MAY_BE_LIST: bool = false;
            const __MAY_BE_LABEL: bool = !matches!($shape.kind, Kind::Reference);

            #[inline]
            fn log_value(&self, out: ValueWriter<'_>) {
                let $this = self;
                out.$method($value);
            }

            fn log_shape() -> Shape {
                $shape
            }

            #[inline]
            fn __is_data(_: u8) -> bool {
                true
            }

            #[inline]
            fn __write_field<'v>(&'v self, slot: &Slot<'_>, out: &mut dyn Fields<'v>) {
                let $this = self;
                out.$method(slot, $value);
            }
        }
    )+)*};
}

plain! {
    str, String: Shape::STRING, |it| text(it);
    bool: Shape::BOOL, |it| scalar(Scalar::Bool(*it));
    i8, i16, i32, i64, isize: Shape::INTEGER, |n| scalar(Scalar::I64(*n as i64));
    u8, u16, u32, u64, usize: Shape::INTEGER, |n| scalar(Scalar::U64(*n as u64));
    i128: Shape::INTEGER, |n| scalar(Scalar::I128(*n));
    u128: Shape::INTEGER, |n| scalar(Scalar::U128(*n));
    NonZero<i8>, NonZero<i16>, NonZero<i32>, NonZero<i64>, NonZero<isize>:
        Shape::INTEGER, |n| scalar(Scalar::I64(n.get() as i64));
    NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize>:
        Shape::INTEGER, |n| scalar(Scalar::U64(n.get() as u64));
    f32: Shape::FLOAT, |x| scalar(Scalar::Float(number::widen(*x)));
    f64: Shape::FLOAT, |x| scalar(Scalar::Float(*x));
    Duration: Shape::of(Kind::Duration).never_empty(), |it| scalar(Scalar::Duration(*it));
    SystemTime: Shape::of(Kind::Time).never_empty(), |it| scalar(Scalar::Time((*it).into()));
    crate::value::KRef<'_>: Shape::of(Kind::Reference).never_empty(), |it| scalar(Scalar::Ref(*it));
}

/// Types that need a step of their own.
macro_rules! written {
    ($($($ty:ty),+: $shape:expr, |$this:ident, $out:ident| $write:expr;)*) => {$($(
        impl LogValue for $ty {
            const __MAY_BE_LIST: bool = false;

            fn log_value(&self, $out: ValueWriter<'_>) {
                let $this = self;
                $write;
            }

            fn log_shape() -> Shape {
                $shape
            }
        }
    )+)*};
}

pub(super) use written;

written! {
    NonZero<i128>, NonZero<u128>: Shape::INTEGER, |n, out| n.get().log_value(out);
    char, IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6:
        Shape::STRING.never_empty(), |value, out| out.display(value);
    Path, PathBuf: Shape::STRING, |path, out| out.display(&path.display());
    std::fmt::Arguments<'_>: Shape::STRING, |text, out| out.display(text);
}

/// Types that are always empty, and so write nothing and cost nothing.
macro_rules! nothing {
    ($(impl[$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> LogValue for $ty {
            const __MAY_BE_LIST: bool = false;

            fn log_value(&self, _: ValueWriter<'_>) {}

            fn log_shape() -> Shape {
                Shape::of(Kind::Nothing).optional()
            }

            #[inline]
            fn __is_data(_: u8) -> bool {
                true
            }

            #[inline(always)]
            fn __write_field<'v>(&'v self, _: &Slot<'_>, _: &mut dyn Fields<'v>) {}
        }
    )*};
}

nothing! {
    impl[] ();
    impl[T: ?Sized] PhantomData<T>;
}
