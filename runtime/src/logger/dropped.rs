//! The warning about lost lines.

use super::pipeline::Composer;
use crate::LogEvent;

/// Lines were lost, because the buffer was full or because the writer itself kept logging.
#[derive(LogEvent)]
#[log(level = "warn", message = "log lines were dropped", target = "logevent::dropped")]
struct LinesDropped {
    /// How many, since the last such warning.
    dropped: u64,
}

/// The warning goes to the sink alone, whatever the filter.
pub(super) fn drop_notice(composer: &Composer, dropped: u64) -> Vec<u8> {
    composer.line_outside_spans(&LinesDropped { dropped })
}
