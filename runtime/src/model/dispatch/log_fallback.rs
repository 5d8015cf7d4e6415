//! Typed events for a program that has a `log` logger and no subscriber.
//!
//! tracing hands its own events to that logger if any crate turns on its feature `log`. Only its
//! macros know whether one has, so this uses the hidden ones that `event!` expands to. Without the
//! feature they drop their first block, and all of this compiles to nothing.

use super::Occurrence;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tracing::level_filters::LevelFilter;
use tracing::{Level, if_log_enabled};

/// Whether `log`'s logger leads back to tracing, where each event would arrive a second time.
static IS_BRIDGED: AtomicBool = AtomicBool::new(false);

pub(crate) fn note_bridged() {
    IS_BRIDGED.store(true, Relaxed);
}

/// The most verbose level that goes to `log`.
#[inline(always)]
pub(crate) fn max_level() -> LevelFilter {
    if_log_enabled!(Level::ERROR, {
        use LevelFilter as F;
        const LEVELS: [F; 6] = [F::OFF, F::ERROR, F::WARN, F::INFO, F::DEBUG, F::TRACE];
        if IS_BRIDGED.load(Relaxed) { F::OFF } else { LEVELS[tracing::log::max_level() as usize] }
    } else {
        LevelFilter::OFF
    })
}

#[inline(always)]
pub(crate) fn admits(level: Level) -> bool {
    level <= max_level()
}

/// Says whether `log`'s logger wanted the event.
#[inline(never)]
#[allow(unused_variables, reason = "without the feature")]
pub(super) fn send(event: &Occurrence<'_>) -> bool {
    let site = &event.site.metadata;
    if_log_enabled!(*site.level(), {
        use tracing::{Metadata, field::FieldSet, log, metadata::Kind};

        /// The macro asks a callsite for its place, which for us is the call of `emit`.
        struct Callsite(Metadata<'static>);

        impl Callsite {
            fn metadata(&self) -> &Metadata<'static> {
                &self.0
            }
        }

        let (level, target) = (*site.level(), site.target());
        let mut asked = log::Metadata::builder();
        let asked = asked.level(tracing::level_to_log!(level)).target(target).build();
        let is_wanted = log::logger().enabled(&asked);
        if is_wanted {
            let (file, line) = (Some(event.caller.file()), Some(event.caller.line()));
            let (module, fields) = (site.module_path(), FieldSet::new(&[], site.callsite()));
            let here = Metadata::new("", target, level, file, line, module, fields, Kind::EVENT);
            let callsite = Callsite(here);
            super::bridge::with_values(event, crate::model::Rank::wanted(), |values| {
                tracing::__tracing_log!(level, callsite, values);
            });
        }
        is_wanted
    } else {
        false
    })
}
