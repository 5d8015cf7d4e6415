//! Buffers that each thread reuses from one event to the next.

/// A buffer that has grown past this is freed after use, so one huge line costs memory only once.
pub(crate) const LARGEST_KEPT: usize = 256 * 1024;

pub(crate) trait Pooled: Sized {
    fn take() -> Box<Self>;
    fn give_back(self: Box<Self>);
}

/// Lends this thread's `T`, or a new one if it is in use or the thread is ending.
#[inline(always)]
pub(crate) fn with<T: Pooled, R>(work: impl FnOnce(&mut T) -> R) -> R {
    let mut buffer = T::take();
    let result = work(&mut buffer);
    buffer.give_back();
    result
}

/// Implements [`Pooled`]. A macro, because a `thread_local!` cannot be generic.
macro_rules! pooled {
    ($ty:ty, new: $new:expr, size: $size:expr) => {
        const _: () = {
            thread_local! {
                static IDLE: std::cell::Cell<Option<Box<$ty>>> =
                    const { std::cell::Cell::new(None) };
            }

            #[cold]
            fn fresh() -> Box<$ty> {
                Box::new($new)
            }

            #[cold]
            fn instead_of(large: Box<$ty>) -> Box<$ty> {
                drop(large);
                fresh()
            }

            impl $crate::model::pool::Pooled for $ty {
                #[inline(always)]
                fn take() -> Box<Self> {
                    IDLE.try_with(std::cell::Cell::take).ok().flatten().unwrap_or_else(fresh)
                }

                #[inline(always)]
                fn give_back(self: Box<Self>) {
                    let is_small = $size(&*self) <= $crate::model::pool::LARGEST_KEPT;
                    let mut kept = Some(if is_small { self } else { instead_of(self) });
                    _ = IDLE.try_with(|idle| kept = idle.replace(kept.take()));
                }
            }
        };
    };
}

pub(crate) use pooled;
