//! A hash table of fixed size that is only added to, and so is read without a lock.

use std::sync::{Mutex, OnceLock, PoisonError};

type Slot<T> = OnceLock<Box<(Box<[u8]>, T)>>;

pub(super) struct Table<T> {
    /// A power of two of them. At least half stay empty, which ends every search.
    slots: Box<[Slot<T>]>,
    /// How many more keys fit. Whoever adds one holds the lock.
    room: Mutex<usize>,
}

impl<T> Table<T> {
    pub(super) fn new(capacity: usize) -> Self {
        let slots = (0..(2 * capacity).next_power_of_two()).map(|_| OnceLock::new()).collect();
        Self { slots, room: Mutex::new(capacity) }
    }

    /// `None` if the key is new and the table is full.
    #[inline]
    pub(super) fn get_or_insert(&self, key: &[u8], new: impl FnOnce() -> T) -> Option<&T> {
        self.find(key).ok().or_else(|| self.insert(key, new))
    }

    /// The key's value, or else the slot that it would go in.
    #[inline]
    fn find(&self, key: &[u8]) -> Result<&T, &Slot<T>> {
        let mut at = rapidhash::v3::rapidhash_v3(key) as usize;
        loop {
            let slot = &self.slots[at & (self.slots.len() - 1)];
            match slot.get().map(Box::as_ref) {
                Some((known, value)) if **known == *key => return Ok(value),
                Some(_) => at = at.wrapping_add(1),
                None => return Err(slot),
            }
        }
    }

    #[cold]
    fn insert(&self, key: &[u8], new: impl FnOnce() -> T) -> Option<&T> {
        let mut room = self.room.lock().unwrap_or_else(PoisonError::into_inner);
        match self.find(key) {
            Ok(value) => Some(value),
            Err(slot) => {
                *room = room.checked_sub(1)?;
                Some(&slot.get_or_init(|| Box::new((key.into(), new()))).1)
            }
        }
    }
}
