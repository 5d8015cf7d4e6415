//! A typed event as a test keeps it, and how two of them differ.

use crate::event::Site;
use crate::text::escape;
use crate::value::Rank;
use crate::value::Slot;
use crate::value::fields::Record;
use crate::value::recording::Node;
use crate::value::walk::{LARGEST_READ, WriteState, with_text};
use std::fmt;

/// The bytes of a value that a failure shows.
const SHOWN: usize = 2000;

/// It has what a line would, so a redacted value is never in it.
#[derive(Clone)]
pub(super) struct Emitted {
    pub(super) site: &'static Site,
    /// Each key with its value as text, which is quoted if it is a string.
    fields: Vec<(String, String)>,
}

impl Emitted {
    pub(super) fn new(site: &'static Site, fields: &dyn Record) -> Self {
        let mut state = WriteState::new(LARGEST_READ, Rank::ALL);
        let fields = state.record_fields(fields).map(|field| {
            let value = match field.node {
                Node::Text(text) => format!("{text:?}"),
                node => with_text(&Slot::ITEM, &node, (LARGEST_READ, Rank::ALL), str::to_owned),
            };
            (field.slot.key.to_owned(), value)
        });
        Self { site, fields: fields.collect() }
    }

    /// Whether both are of one struct or variant, which with `severity` has a site for each level.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let place = |site: &Site| (site.path, site.metadata.file(), site.metadata.line());
        place(self.site) == place(other.site)
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        std::ptr::eq(self.site, other.site) && self.fields == other.fields
    }

    /// A sentence for the level, and for each key, in which `found` is not as this one is.
    pub(super) fn differences(&self, found: &Self) -> Vec<String> {
        let mut differences = Vec::new();
        let [expected_level, level] = [self, found].map(|it| it.site.rank.level());
        if expected_level != level {
            differences.push(format!("the level is {level}, not {expected_level}"));
        }
        let only_found = found.fields.iter().filter(|(key, _)| self.value(key).is_none());
        for (key, _) in self.fields.iter().chain(only_found) {
            let values = [found, self].map(|it| it.value(key));
            if values[0] != values[1] {
                let [value, expected] = values.map(|it| shown(it.unwrap_or("left out")));
                differences.push(format!("`{key}` is {value}, not {expected}"));
            }
        }
        differences
    }

    fn value(&self, key: &str) -> Option<&str> {
        self.fields.iter().find(|(own, _)| own == key).map(|(_, value)| &**value)
    }
}

fn shown(value: &str) -> String {
    escape::shortened(value.to_owned(), SHOWN)
}

impl fmt::Display for Emitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.site.path)?;
        self.fields.iter().try_for_each(|(key, value)| write!(f, " {key}={}", shown(value)))
    }
}
