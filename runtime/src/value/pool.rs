//! Buffers that each thread reuses from one event to the next.

/// A buffer that has grown past this is freed after use, so one huge line costs memory only once.
pub(crate) const LARGEST_KEPT: usize = 256 * 1024;

pub(crate) trait Pooled: Sized {
    fn take() -> Box<Self>;
    fn give_back(self: Box<Self>);
}

/// Lends this thread's `T`, or its second while that is in use, or else a new one.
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
            use std::cell::Cell;

            thread_local! {
                static IDLE: [Cell<Option<Box<$ty>>>; 2] = const { [const { Cell::new(None) }; 2] };
            }

            #[cold]
            fn second() -> Box<$ty> {
                IDLE.try_with(|idle| idle[1].take())
                    .ok()
                    .flatten()
                    .unwrap_or_else(|| Box::new($new))
            }

            #[cold]
            fn keep_as_second(displaced: Box<$ty>) {
                _ = IDLE.try_with(|idle| idle[1].set(Some(displaced)));
            }

            #[cold]
            fn instead_of(large: Box<$ty>) -> Box<$ty> {
                drop(large);
                second()
            }

            impl $crate::value::pool::Pooled for $ty {
                #[inline(always)]
                fn take() -> Box<Self> {
                    IDLE.try_with(|idle| idle[0].take()).ok().flatten().unwrap_or_else(second)
                }

                #[inline(always)]
                fn give_back(self: Box<Self>) {
                    let is_small = $size(&*self) <= $crate::value::pool::LARGEST_KEPT;
                    let mut kept = Some(if is_small { self } else { instead_of(self) });
                    _ = IDLE.try_with(|idle| kept = idle[0].replace(kept.take()));
                    kept.into_iter().for_each(keep_as_second);
                }
            }
        };
    };
}

pub(crate) use pooled;
