//! `#[log(histogram)]` and `#[log(gauge)]`: a field as a number.

use crate::value::guarded;
use std::num::NonZero;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

#[diagnostic::on_unimplemented(
    message = "a histogram or a gauge records a number, and `{Self}` is not one",
    label = "this is neither a number nor a `Duration`, nor an `Option` of one",
    note = "convert it with `#[log(with = path)]`, or give the number a field of its own"
)]
pub trait Measure {
    /// `None` records nothing.
    fn measure(&self) -> Option<f64>;
}

macro_rules! measures {
    ($($([$($generics:tt)*] $ty:ty),+: |$this:ident| $value:expr;)*) => {$($(
        #[diagnostic::do_not_recommend]
        #[allow(clippy::unnecessary_cast, reason = "one cast serves every width")]
        impl<$($generics)*> Measure for $ty {
            #[inline]
            fn measure(&self) -> Option<f64> {
                let $this = self;
                $value
            }
        }
    )+)*};
}

macro_rules! integers {
    ($($ty:ty),*) => {
        measures! {
            $([] $ty),*: |n| Some(*n as f64);
            $([] NonZero<$ty>),*: |n| n.get().measure();
        }
    };
}

integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

measures! {
    [] f32: |x| Some(crate::text::number::widen(*x));
    [] f64: |x| Some(*x);
    [] Duration: |it| Some(it.as_secs_f64());
    [T: Measure] Option<T>: |it| it.as_ref()?.measure();
    [T: Measure] &T, [T: Measure] Box<T>, [T: Measure] Rc<T>, [T: Measure] Arc<T>: |it| T::measure(it);
}

#[cfg(feature = "jiff")]
measures!([] jiff::SignedDuration: |it| Some(it.as_secs_f64()););
#[cfg(feature = "jiff_0_2")]
measures!([] jiff_0_2::SignedDuration: |it| Some(it.as_secs_f64()););

/// For a `with` function, which records nothing if it panics.
#[inline]
pub fn measure_with(measure: impl FnOnce() -> Option<f64>) -> Option<f64> {
    guarded::run(measure).ok()?
}
