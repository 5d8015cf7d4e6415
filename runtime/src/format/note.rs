//! An event as a short text for a person.

use super::logfmt::Logfmt;
use crate::event::announce::Announcement;
use crate::event::loggers;
use crate::text::escape;
use crate::value::walk::{Walk, WriteState};
use crate::value::{Rank, Slot, pool};

impl Announcement<'_> {
    /// The message and then the fields in logfmt, in `limit` bytes at most. Fields that need a
    /// level below info are left out.
    pub fn note(&self, limit: usize) -> String {
        pool::with(|state: &mut WriteState| {
            state.start(limit, Rank::INFO);
            loggers::with_rules(self.site, &mut Walk { state, syntax: &Logfmt }, &mut |out| {
                out.message(&Slot::MESSAGE, &self.site.message);
                self.fields.write(out);
            });
            let note = match (state.message.as_str(), state.pairs.bytes.as_str()) {
                ("", fields) => fields.trim_start().to_owned(),
                (message, "") => message.to_owned(),
                (message, fields) => format!("{message}:{fields}"),
            };
            escape::shortened(note, limit)
        })
    }
}
