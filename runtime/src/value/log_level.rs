//! The level that the `log` crate's logger wants, for a program that has no subscriber.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tracing::if_log_enabled;
use tracing::level_filters::LevelFilter;

/// Whether `log`'s logger leads back to tracing, where each event would arrive a second time.
static IS_BRIDGED: AtomicBool = AtomicBool::new(false);

pub(crate) fn note_bridged() {
    IS_BRIDGED.store(true, Relaxed);
}

/// The most verbose level that goes to `log`.
#[inline(always)]
pub(crate) fn max_level() -> LevelFilter {
    if_log_enabled!(tracing::Level::ERROR, {
        use LevelFilter as F;
        const LEVELS: [F; 6] = [F::OFF, F::ERROR, F::WARN, F::INFO, F::DEBUG, F::TRACE];
        if IS_BRIDGED.load(Relaxed) { F::OFF } else { LEVELS[tracing::log::max_level() as usize] }
    } else {
        LevelFilter::OFF
    })
}
