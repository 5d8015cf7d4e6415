//! A logger's filter, applied to lines that were written already.

use crate::Error;
use crate::pipeline::Directives;
use crate::read::Line;
use std::str::FromStr;

/// How many of a logger name's last parts a target can match. The work grows with its square.
const MOST_PARTS: usize = 16;

#[derive(Clone)]
pub struct Filter(Directives);

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().map(Self)
    }
}

impl Filter {
    /// A line has no target, but a plain event's is the end of its logger's dotted name. So any run
    /// of that name's parts can stand for one: the innermost first, and then the longest.
    pub fn admits(&self, line: &Line) -> bool {
        let name = line.logger().unwrap_or_default();
        let ends = name.rmatch_indices('.').map(|(at, _)| at).take(MOST_PARTS);
        let mut runs = [name.len()].into_iter().chain(ends).flat_map(|end| {
            let starts = name[..end].match_indices('.').map(|(at, _)| at + 1).take(MOST_PARTS);
            [0].into_iter().chain(starts).map(move |start| &name[start..end])
        });
        let target = runs.find(|run| self.0.covers(run)).unwrap_or_default();
        self.0.threshold(target).admits(line.header.rank)
    }
}
