//! Finds what keeps coming up in a run of events, however much else comes and goes.

use std::collections::HashMap;
use std::hash::Hash;

/// How many signs fit without the table growing. It never shrinks below this.
pub(super) const RESERVED: usize = 7;

/// In how many of the latest events a sign must show.
#[derive(Clone, Copy, Debug)]
pub struct Steadiness {
    /// How many events are looked at: 1 to 64.
    pub of: u32,
    /// This many make a sign steady, so that a warning names it.
    pub steady: u32,
    /// This many make a sign that the last warning did not name worth another warning.
    pub leading: u32,
}

/// The signs of the latest events: the paths that a write changed, say.
///
/// A sign is kept until it has been missing too long to be steady. So none is ever crowded out, and
/// the memory is that of a few events' signs.
#[derive(Debug)]
pub(super) struct Signs<S> {
    records: HashMap<S, Record>,
    /// A bit for each event that was read only in part, and so may have had any sign.
    unread: u64,
}

#[derive(Debug, Default)]
struct Record {
    /// A bit for each event, the latest lowest, that is set if it had the sign.
    history: u64,
    was_named: bool,
}

impl<S: Eq + Hash> Signs<S> {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { records: HashMap::with_capacity(capacity), unread: 0 }
    }

    /// Notes the signs of an event that follows closely on another.
    pub(super) fn note(&mut self, signs: impl Iterator<Item = S>, rule: Steadiness) {
        self.unread <<= 1;
        self.records.values_mut().for_each(|record| record.history <<= 1);
        signs.for_each(|sign| self.records.entry(sign).or_default().history |= 1);
        let may_miss = rule.of.saturating_sub(rule.steady);
        self.records.retain(|_, it| it.was_named || it.history.trailing_zeros() <= may_miss);
        if self.records.len().max(RESERVED) < self.records.capacity() / 8 {
            self.records.shrink_to(RESERVED.max(2 * self.records.len()));
        }
    }

    /// Notes the signs of an event that comes after a pause. Most such events start no loop, so
    /// only a few signs are kept, unless the quorum is so small that one event could decide it.
    pub(super) fn note_first(&mut self, mut signs: impl Iterator<Item = S>, rule: Steadiness) {
        self.records.retain(|_, record| record.was_named);
        let most = if rule.of > rule.steady { RESERVED } else { usize::MAX };
        self.note(signs.by_ref().take(most), rule);
        self.unread = u64::from(signs.next().is_some());
    }

    /// Each steady sign, and in how many of the latest events it showed.
    pub(super) fn steady(&self, rule: Steadiness) -> impl Iterator<Item = (&S, u32)> {
        let counted = move |(sign, record)| (sign, Record::count(record, self.unread, rule));
        self.records.iter().map(counted).filter(move |&(_, count)| count >= rule.steady)
    }

    /// Whether a sign leads that was not steady when they were last [named](Self::name).
    pub(super) fn has_news(&self, rule: Steadiness) -> bool {
        self.records.values().any(|it| !it.was_named && it.count(self.unread, rule) >= rule.leading)
    }

    /// Notes that a warning has named the steady signs.
    pub(super) fn name(&mut self, rule: Steadiness) {
        for record in self.records.values_mut() {
            record.was_named = record.count(self.unread, rule) >= rule.steady;
        }
    }
}

impl Record {
    fn count(&self, unread: u64, rule: Steadiness) -> u32 {
        ((self.history | unread) << (u64::BITS - rule.of)).count_ones()
    }
}
