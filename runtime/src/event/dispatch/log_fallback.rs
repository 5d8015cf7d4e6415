//! Typed events for a program that has a `log` logger and no subscriber.
//!
//! tracing hands its own events to that logger if any crate turns on its feature `log`. Only its
//! macros know whether one has, so this uses the hidden ones that `event!` expands to. Without the
//! feature they drop their first block, and all of this compiles to nothing.

use super::Occurrence;
use crate::value::log_level::max_level;
use tracing::{Level, if_log_enabled};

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
            super::bridge::with_values(event, crate::value::Rank::wanted(), |values| {
                tracing::__tracing_log!(level, callsite, values);
            });
        }
        is_wanted
    } else {
        false
    })
}
