//! Limits the Events of one topic: an object, a reason and a type.

use hashbrown::HashMap;
use std::time::Duration;
use tokio::time::Instant;

/// A topic earns one Event in this time.
const REFILL: Duration = Duration::from_mins(1);
/// How many it can save up.
const BURST: u32 = 25;
/// How many of those may go on repeats of the last note, so that there is room left for news.
const REPEATS: u32 = 10;

#[derive(Default)]
pub(super) struct Budget {
    topics: HashMap<u64, Topic>,
}

struct Topic {
    /// When it will have earned all that it has spent, and is as good as new.
    even_at: Instant,
    last_content: u64,
}

impl Budget {
    pub(super) fn allows(&self, topic: u64, content: u64, now: Instant) -> bool {
        self.topics.get(&topic).is_none_or(|topic| {
            let burst = if content == topic.last_content { REPEATS } else { BURST };
            topic.even_at <= now + REFILL * (burst - 1)
        })
    }

    pub(super) fn spend(&mut self, topic: u64, content: u64, now: Instant) {
        // Only before the table would grow, and then with room to spare, so that this is rare.
        if self.topics.len() == self.topics.capacity() {
            self.topics.retain(|_, topic| topic.even_at > now);
            self.topics.reserve(self.topics.len());
        }
        let even_at = self.topics.get(&topic).map_or(now, |topic| topic.even_at.max(now));
        self.topics.insert(topic, Topic { even_at: even_at + REFILL, last_content: content });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of these notes get through.
    fn passed(budget: &mut Budget, contents: impl Iterator<Item = u64>, now: Instant) -> usize {
        let mut pass =
            |content| budget.allows(0, content, now).then(|| budget.spend(0, content, now));
        contents.filter_map(&mut pass).count()
    }

    #[test]
    fn repeats_leave_room_for_news_and_time_earns_more() {
        let (budget, now) = (&mut Budget::default(), Instant::now());
        assert_eq!(passed(budget, [0; 100].into_iter(), now), 10);
        assert_eq!(passed(budget, 1..100, now), 15);
        assert_eq!(passed(budget, 100..200, now + 3 * REFILL), 3);
        assert_eq!(passed(budget, 200..300, now + 1000 * REFILL), 25);
    }

    #[test]
    fn topics_that_have_gone_quiet_are_forgotten() {
        let (mut budget, start) = (Budget::default(), Instant::now());
        (0..100_000).for_each(|n| budget.spend(n, 0, start + Duration::from_secs(n)));
        assert!(budget.topics.capacity() < 500, "{}", budget.topics.capacity());
    }
}
