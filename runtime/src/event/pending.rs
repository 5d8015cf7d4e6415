//! Lines that are still owed when the logger's guard is dropped, such as a throttle's counts.

use std::sync::{Mutex, PoisonError, Weak};

pub(crate) trait Pending: Send + Sync {
    fn flush(&self);
}

static ALL: Mutex<Vec<Weak<dyn Pending>>> = Mutex::new(Vec::new());

pub(crate) fn register(pending: Weak<dyn Pending>) {
    let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
    // Sweeping only when the list would grow keeps many short-lived ones cheap.
    if all.len() == all.capacity() {
        all.retain(|earlier| earlier.strong_count() > 0);
        let live = all.len();
        all.reserve(live);
    }
    all.push(pending);
}

pub(crate) fn flush() {
    let all = ALL.lock().unwrap_or_else(PoisonError::into_inner).clone();
    all.iter().filter_map(Weak::upgrade).for_each(|pending| pending.flush());
}
