//! The `log` crate's logger, which hands its records to tracing.

use crate::event::loan::Loan;
use crate::value::log_level;
use log::{Log, Metadata, Record};
use std::sync::{LazyLock, Mutex, PoisonError};
use tracing::level_filters::LevelFilter;
use tracing_log::{AsLog, LogTracer};

/// tracing's own bridge, which would drop a record's pairs.
struct Bridge(LogTracer);

impl Log for Bridge {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        self.0.enabled(metadata)
    }

    fn log(&self, record: &Record<'_>) {
        Loan::Pairs(record.key_values()).during(|| self.0.log(record));
    }

    fn flush(&self) {}
}

/// Whether `log`'s logger is our bridge. The lock also orders the changes of its level.
static IS_OURS: Mutex<bool> = Mutex::new(false);

/// Says whether `log` records now reach tracing through us.
pub(crate) fn install() -> bool {
    static BRIDGE: LazyLock<Bridge> = LazyLock::new(|| Bridge(LogTracer::new()));
    let mut is_ours = IS_OURS.lock().unwrap_or_else(PoisonError::into_inner);
    *is_ours = *is_ours || log::set_logger(&*BRIDGE).is_ok();
    if *is_ours {
        log_level::note_bridged();
        log::set_max_level(LevelFilter::current().as_log());
    }
    *is_ours
}

/// Someone else's bridge may serve others too, so its level is only ever raised.
pub(super) fn follow_level() {
    let is_ours = IS_OURS.lock().unwrap_or_else(PoisonError::into_inner);
    let wanted = LevelFilter::current().as_log();
    log::set_max_level(if *is_ours { wanted } else { wanted.max(log::max_level()) });
}
