//! Decides when one object's events are a loop, when that is worth a warning, and when it is over.
//!
//! `HotLoop` counts writes with it, and `logevent-kube` counts reconciles. It is public for that
//! crate alone, which pins this one exactly.

use super::signs::{RESERVED, Signs};
use std::collections::VecDeque;
use std::hash::Hash;
use std::time::{Duration, Instant};

pub use super::signs::Steadiness;

/// How many times its last warning's rate makes a loop clearly faster.
const FASTER: u32 = 5;
/// A busy machine makes this much difference to how long a loop's events take.
const JITTER: Duration = Duration::from_secs(1);
/// The list of times has room for this many from the start, and grows only beyond.
const MAX_RESERVED: usize = 1024;

/// What makes a loop.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// This many events, two at least, within the window.
    pub events: usize,
    /// A sliding window.
    pub window: Duration,
    /// How long a loop that stays the same gets no further warning.
    pub quiet: Duration,
    /// Which signs explain it.
    pub signs: Steadiness,
}

/// A number of events, and the time from the first to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Burst {
    /// How many.
    pub events: usize,
    /// In whole milliseconds, which read better, and one at least, which keeps the rate finite.
    pub within: Duration,
}

impl Burst {
    fn new(events: usize, took: Duration) -> Self {
        let within = Duration::new(took.as_secs(), took.subsec_millis() * 1_000_000);
        Self { events, within: within.max(Duration::from_millis(1)) }
    }

    /// Events per second, to three decimals.
    pub fn rate(self) -> f64 {
        // From the first event to the last is one turn fewer.
        let rate = (self.events - 1) as f64 / self.within.as_secs_f64();
        (rate * 1000.0).round() / 1000.0
    }
}

/// One object's recent events, each with signs `S` of what drove it.
#[derive(Debug)]
pub struct Detector<S> {
    /// Those within the window, oldest first, and no more than make a loop.
    times: VecDeque<Instant>,
    signs: Signs<S>,
    known: Option<KnownLoop>,
}

/// A loop that has had a warning.
#[derive(Debug)]
struct KnownLoop {
    start: Instant,
    events: usize,
    /// From its start to the last event at which it was over the limit.
    so_far: Burst,
    last: Warning,
}

#[derive(Debug)]
struct Warning {
    at: Instant,
    within: Duration,
    /// How many events the loop must have had before a change in it brings an early warning.
    next_warning_at: usize,
    /// The gap between early warnings, in events. It doubles, so that a loop which keeps changing gets few warnings.
    patience: usize,
    /// At how many events in a row the loop has been clearly faster.
    faster: usize,
}

impl<S: Eq + Hash> Default for Detector<S> {
    fn default() -> Self {
        Self { times: VecDeque::new(), signs: Signs::with_capacity(0), known: None }
    }
}

impl<S: Eq + Hash> Detector<S> {
    /// A detector that allocates now, so that it need not while events have few signs.
    pub(super) fn with_room_for(limit: &Limit) -> Self {
        let times = VecDeque::with_capacity(limit.events.min(MAX_RESERVED));
        Self { times, signs: Signs::with_capacity(RESERVED), known: None }
    }

    /// Counts an event, and gives the latest events if they are worth a warning.
    pub fn observe(
        &mut self,
        limit: &Limit,
        now: Instant,
        signs: impl Iterator<Item = S>,
    ) -> Option<Burst> {
        let kept = self.recent(limit, now).min(limit.events - 1);
        self.times.drain(..self.times.len() - kept);
        self.times.push_back(now);
        match kept {
            0 => self.signs.note_first(signs, limit.signs),
            _ => self.signs.note(signs, limit.signs),
        }
        self.known.iter_mut().for_each(|known| known.events += 1);
        if self.times.len() < limit.events {
            return None;
        }

        let (start, events) = (self.times[0], limit.events);
        let burst = Burst::new(events, now.duration_since(start));
        let warning = |count: usize, patience| Warning {
            at: now,
            within: burst.within,
            next_warning_at: count.saturating_add(patience),
            patience,
            faster: 0,
        };
        if let Some(known) = &mut self.known {
            known.so_far = Burst::new(known.events, now.duration_since(known.start));
            let last = &mut known.last;
            last.compare(burst);
            let patience = if now.duration_since(last.at) >= limit.quiet {
                events
            } else if known.events >= last.next_warning_at
                && (last.faster >= events || self.signs.has_news(limit.signs))
            {
                last.patience.saturating_mul(2)
            } else {
                return None;
            };
            *last = warning(known.events, patience);
        } else {
            let last = warning(events, events);
            self.known = Some(KnownLoop { start, events, so_far: burst, last });
        }
        self.signs.name(limit.signs);
        Some(burst)
    }

    /// How many events are within the window, up to the number that makes a loop.
    pub fn recent(&self, limit: &Limit, now: Instant) -> usize {
        let expired = self.times.partition_point(|&at| now.duration_since(at) > limit.window);
        self.times.len() - expired
    }

    /// Each steady sign, in no order, and in how many of the latest events it showed.
    pub fn steady(&self, limit: &Limit) -> impl Iterator<Item = (&S, u32)> {
        self.signs.steady(limit.signs)
    }

    /// Whether the events have fallen below half the limit. The gap keeps a loop that hovers at the
    /// limit from ending again and again.
    pub fn is_calm(&self, limit: &Limit, now: Instant) -> bool {
        self.recent(limit, now) < limit.events.div_ceil(2)
    }

    /// Forgets the loop that had a warning, if there is one, so that the next gets its own. Gives
    /// the whole of it.
    pub fn end_loop(&mut self) -> Option<Burst> {
        self.known.take().map(|known| known.so_far)
    }
}

impl Warning {
    fn compare(&mut self, latest: Burst) {
        let is_faster = latest.within <= self.within / FASTER
            && latest.within <= self.within.saturating_sub(JITTER);
        self.faster = if is_faster { self.faster + 1 } else { 0 };
    }
}
