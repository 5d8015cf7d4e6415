//! [`LogValue`] for the standard library's single values.

use super::shape::Kind;
use super::{LogValue, Shape, Value, ValueWriter};
use crate::model::tape::Token;
use crate::text::number;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Types that are a [`Value`] as they stand.
macro_rules! plain {
    ($($($ty:ty),+: $shape:expr, |$this:ident| $value:expr;)*) => {$($(
        #[allow(clippy::unnecessary_cast, reason = "one cast serves every width")]
        impl LogValue for $ty {
            const __MAY_BE_LIST: bool = false;

            #[inline]
            fn log_value(&self, out: ValueWriter<'_>) {
                let $this = self;
                $value.write(out);
            }

            fn log_shape() -> Shape {
                $shape
            }

            #[inline]
            fn __plain(&self) -> Option<Value<'_>> {
                let $this = self;
                Some($value)
            }
        }
    )+)*};
}

plain! {
    str, String: Shape::STRING, |text| Value::Str(text);
    bool: Shape::BOOL, |value| Value::Bool(*value);
    i8, i16, i32, i64, isize: Shape::INTEGER, |n| Value::I64(*n as i64);
    u8, u16, u32, u64, usize: Shape::INTEGER, |n| Value::U64(*n as u64);
    NonZero<i8>, NonZero<i16>, NonZero<i32>, NonZero<i64>, NonZero<isize>:
        Shape::INTEGER, |n| Value::I64(n.get() as i64);
    NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize>:
        Shape::INTEGER, |n| Value::U64(n.get() as u64);
    f32: Shape::FLOAT, |x| Value::Float(number::widen(*x));
    f64: Shape::FLOAT, |x| Value::Float(*x);
    Duration: Shape::of(Kind::Duration).never_empty(), |duration| Value::Duration(*duration);
    SystemTime: Shape::of(Kind::Time).never_empty(), |time| Value::Time(*time);
    super::KRef<'_>: Shape::of(Kind::Reference).never_empty(), |reference| Value::Ref(reference);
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

written! {
    i128: Shape::INTEGER, |n, out| out.tape.push(Token::I128(*n));
    u128: Shape::INTEGER, |n, out| out.tape.push(Token::U128(*n));
    NonZero<i128>, NonZero<u128>: Shape::INTEGER, |n, out| n.get().log_value(out);
    char, IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6:
        Shape::STRING.never_empty(), |value, out| out.display(value);
    Path, PathBuf: Shape::STRING, |path, out| out.display(&path.display());
    std::fmt::Arguments<'_>: Shape::STRING, |text, out| out.display(text);
}

impl LogValue for () {
    fn log_value(&self, _: ValueWriter<'_>) {}

    fn log_shape() -> Shape {
        Shape::of(Kind::Nothing).optional()
    }
}
