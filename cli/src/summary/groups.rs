//! Counts the lines of each level and pattern, in bounded memory.

use super::pattern;
use crate::input::Consumer;
use crate::streams::{Streams, starts_crash};
use crate::units::Time;
use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};
use logevent::__private::tool;
use logevent::read::Record;
use serde::Serialize;
use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::io;

/// At this many groups, the half with the fewest bytes is dropped.
pub const MOST_GROUPS: usize = 28_000;
/// How many patterns of an older log are remembered.
pub const MOST_KNOWN: usize = 900_000;

#[derive(Serialize)]
pub struct Group {
    pub pattern: String,
    pub level: Option<&'static str>,
    pub count: u64,
    pub bytes: u64,
    pub first: Option<Time>,
    pub last: Option<Time>,
}

/// Finds the group of each record. A group's id is a 64-bit hash of its level and its pattern.
pub struct Grouper {
    hasher: RandomState,
    pattern: String,
    streams: Streams<Option<u64>>,
}

enum Member {
    /// A record that counts as a line of its group.
    Line { id: u64, level: Option<&'static str> },
    /// Text that adds its bytes to the group of the line before it.
    Text { id: u64 },
}

impl Grouper {
    pub fn new() -> Self {
        Self { hasher: RandomState::default(), pattern: String::new(), streams: Streams::new() }
    }

    fn member(&mut self, record: &Record, file: Option<&str>) -> Member {
        let (stream, line) = (self.streams.of(record, file), record.line());
        let takes_text = line.is_some() || starts_crash(record.text());
        if let Some(id) = stream.flatten().filter(|_| !takes_text) {
            return Member::Text { id };
        }
        pattern::mask(line.map_or(record.text(), |it| it.message()), &mut self.pattern);
        let level = line.and_then(|it| it.level_name());
        let id = self.hasher.hash_one((level, &self.pattern));
        *stream = Some(takes_text.then_some(id));
        Member::Line { id, level }
    }
}

/// The groups that an older log has.
pub struct Known {
    grouper: Grouper,
    ids: HashSet<u64>,
    pub is_incomplete: bool,
}

impl Known {
    pub fn new() -> Self {
        Self { grouper: Grouper::new(), ids: HashSet::default(), is_incomplete: false }
    }
}

impl Consumer for Known {
    fn record(&mut self, record: &Record, file: Option<&str>) -> io::Result<()> {
        match self.grouper.member(record, file) {
            Member::Line { id, .. } if self.ids.len() < MOST_KNOWN => _ = self.ids.insert(id),
            Member::Line { id, .. } => self.is_incomplete |= !self.ids.contains(&id),
            Member::Text { .. } => {}
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Amount {
    pub lines: u64,
    pub bytes: u64,
}

pub struct Groups {
    known: Known,
    by_id: HashMap<u64, Group>,
    /// The whole log, with the groups that are known or were dropped.
    pub total: Amount,
    pub dropped: Amount,
}

impl Groups {
    /// Counts all but the `known` groups.
    pub fn new(mut known: Known) -> Self {
        known.grouper.streams = Streams::new();
        Self {
            known,
            by_id: HashMap::default(),
            total: Amount::default(),
            dropped: Amount::default(),
        }
    }

    /// The most bytes first.
    pub fn into_sorted(self) -> Vec<Group> {
        let mut groups = Vec::from_iter(self.by_id.into_values());
        groups.sort_unstable_by(|a, b| {
            (b.bytes, &a.pattern, a.level).cmp(&(a.bytes, &b.pattern, b.level))
        });
        groups
    }

    #[cold]
    fn drop_smaller_half(&mut self) {
        // Into a new table, since one with many removed entries would grow.
        let mut groups = Vec::from_iter(self.by_id.drain());
        groups.select_nth_unstable_by_key(MOST_GROUPS / 2, |(_, group)| Reverse(group.bytes));
        for (_, group) in groups.drain(MOST_GROUPS / 2..) {
            self.dropped.lines += group.count;
            self.dropped.bytes += group.bytes;
        }
        self.by_id.extend(groups);
    }
}

impl Consumer for Groups {
    fn record(&mut self, record: &Record, file: Option<&str>) -> io::Result<()> {
        let bytes = tool::bytes(record).len() as u64 + 1;
        self.total.bytes += bytes;
        let (id, level) = match self.known.grouper.member(record, file) {
            Member::Line { id, level } => (id, level),
            Member::Text { id } => {
                self.by_id.entry(id).and_modify(|group| group.bytes += bytes);
                return Ok(());
            }
        };
        self.total.lines += 1;
        if self.known.ids.contains(&id) {
            return Ok(());
        }
        if self.by_id.len() == MOST_GROUPS && !self.by_id.contains_key(&id) {
            self.drop_smaller_half();
        }
        let group = self.by_id.entry(id).or_insert_with(|| {
            let pattern = self.known.grouper.pattern.clone();
            Group { pattern, level, count: 0, bytes: 0, first: None, last: None }
        });
        (group.count, group.bytes) = (group.count + 1, group.bytes + bytes);
        if let Some(time) = tool::time_of(record).map(Time) {
            group.first = Some(group.first.map_or(time, |first| first.min(time)));
            group.last = group.last.max(Some(time));
        }
        Ok(())
    }
}
