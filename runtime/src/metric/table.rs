//! A hash table of fixed size that is only added to, and so is read without a lock.

use std::sync::{Mutex, OnceLock, PoisonError};

type Slot<T> = OnceLock<Box<T>>;

pub(super) struct Table<T> {
    /// A power of two of them. At least half stay empty, which ends every search.
    slots: Box<[Slot<T>]>,
    /// How many more items fit. Whoever adds one holds the lock.
    room: Mutex<usize>,
}

impl<T> Table<T> {
    pub(super) fn new(capacity: usize) -> Self {
        let slots = (0..(2 * capacity).next_power_of_two()).map(|_| OnceLock::new()).collect();
        Self { slots, room: Mutex::new(capacity) }
    }

    /// The item with this hash that `is_it` picks, or else the slot that it would go in.
    #[inline(always)]
    pub(super) fn find(&self, hash: u64, is_it: impl Fn(&T) -> bool) -> Result<&T, &Slot<T>> {
        let mut at = hash as usize;
        loop {
            let slot = &self.slots[at & (self.slots.len() - 1)];
            match slot.get() {
                Some(item) if is_it(item) => return Ok(item),
                Some(_) => at = at.wrapping_add(1),
                None => return Err(slot),
            }
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().filter_map(|slot| Some(&**slot.get()?))
    }

    /// `None` if the item is new and the table is full.
    pub(super) fn find_or_add(
        &self,
        hash: u64,
        is_it: impl Fn(&T) -> bool,
        new: impl FnOnce() -> T,
    ) -> Option<&T> {
        let mut room = self.room.lock().unwrap_or_else(PoisonError::into_inner);
        match self.find(hash, is_it) {
            Ok(item) => Some(item),
            Err(slot) => {
                *room = room.checked_sub(1)?;
                Some(slot.get_or_init(|| Box::new(new())))
            }
        }
    }
}
