//! The numbers of the slots that no open span has.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The size of the first page of slots, and the number of its first.
pub(super) const FIRST_PAGE: u32 = 1024;

pub(super) struct Vacant {
    /// A bit for each slot of the first page. The lowest is used first, since its buffers are the
    /// likeliest to be in the processor's cache.
    first: [AtomicU64; FIRST_PAGE as usize / 64],
    later: Mutex<Later>,
}

struct Later {
    closed: Vec<u32>,
    never_used: u32,
}

impl Vacant {
    pub(super) fn new() -> Self {
        let later = Mutex::new(Later { closed: Vec::new(), never_used: 2 * FIRST_PAGE });
        Self { first: [const { AtomicU64::new(u64::MAX) }; FIRST_PAGE as usize / 64], later }
    }

    #[inline]
    pub(super) fn take(&self) -> u32 {
        for (bits, base) in self.first.iter().zip((FIRST_PAGE..).step_by(64)) {
            if let Ok(were) =
                bits.fetch_update(Acquire, Relaxed, |it| Some(it & it.checked_sub(1)?))
            {
                return base + were.trailing_zeros();
            }
        }
        let later = &mut *self.later();
        later.closed.pop().unwrap_or_else(|| {
            later.never_used += 1;
            later.never_used - 1
        })
    }

    #[inline]
    pub(super) fn give_back(&self, slot: u32) {
        match self.first.get((slot - FIRST_PAGE) as usize / 64) {
            Some(bits) => _ = bits.fetch_or(1 << (slot % 64), Release),
            None => self.later().closed.push(slot),
        }
    }

    #[cold]
    fn later(&self) -> MutexGuard<'_, Later> {
        self.later.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
