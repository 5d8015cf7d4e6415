//! An event as a short text for a person.

use super::Surroundings;
use super::logfmt::Logfmt;
use crate::event::announce::Announcement;
use crate::text::escape;
use crate::value::walk::{Walk, WriteState};
use crate::value::{Rank, pool};

impl Announcement<'_> {
    /// The message and then the fields in logfmt, in `limit` bytes at most. Fields that need a
    /// level below info are left out.
    pub fn note(&self, limit: usize) -> String {
        let syntax = &Logfmt::new(Surroundings { caller: false, color: false, pid: 0 });
        pool::with(|state: &mut WriteState| {
            state.start(limit, Rank::INFO);
            self.fields.write(&mut Walk { state, syntax });
            let note = match (self.site.message, state.out().as_str()) {
                ("", fields) => fields.trim_start().to_owned(),
                (message, "") => message.to_owned(),
                (message, fields) => format!("{message}:{fields}"),
            };
            escape::shortened(note, limit)
        })
    }
}
