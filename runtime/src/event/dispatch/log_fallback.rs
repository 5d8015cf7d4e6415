//! Typed events for a program that has a `log` logger and no subscriber.
//!
//! tracing hands its own events to that logger if any crate turns on its feature `log`. No public
//! item says whether one has, so this uses two that its macros expand to: `if_log_enabled!`, and the
//! `log` crate as tracing exports it. If either changes, this fails to build, and never to run.
//! Without the feature the macro drops its first block, and all of this compiles to nothing.

use super::Occurrence;
use crate::value::log_level::max_level;
use std::fmt::{self, Debug};
use tracing::field::{Field, ValueSet};
use tracing::{Event, Level, Metadata, if_log_enabled};

#[inline]
pub(crate) fn admits(level: Level) -> bool {
    level <= max_level()
}

/// Says whether `log`'s logger wanted the event.
#[inline(never)]
#[allow(unused_variables, reason = "without the feature")]
pub(super) fn send(event: &Occurrence<'_>) -> bool {
    let (site, (file, line)) = (&event.site.metadata, event.caller());
    if_log_enabled!(*site.level(), {
        use tracing::log;

        let level = log::Level::iter().find(|it| it.as_str() == site.level().as_str());
        let mut asked = log::Metadata::builder();
        let asked = asked.level(level.unwrap_or(log::Level::Error)).target(site.target()).build();
        let is_wanted = log::logger().enabled(&asked);
        if is_wanted {
            super::bridge::with_values(event, crate::value::Rank::wanted(), |values| {
                let mut record = log::Record::builder();
                record.metadata(asked).file(Some(file)).line(Some(line)).module_path(site.module_path());
                log::logger().log(&record.args(format_args!("{}", Text(site, values))).build());
            });
        }
        is_wanted
    } else {
        false
    })
}

/// The message and then each `key=value`, as tracing writes its own events for `log`.
#[allow(dead_code, reason = "without the feature")]
struct Text<'a>(&'static Metadata<'static>, &'a ValueSet<'a>);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut result, mut space) = (Ok(()), "");
        Event::new(self.0, self.1).record(&mut |field: &Field, value: &dyn Debug| {
            result = result.and_then(|()| match (field.name(), space) {
                ("message", "") => write!(f, "{value:?}"),
                (key, _) => write!(f, "{space}{key}={value:?}"),
            });
            space = " ";
        });
        result
    }
}
