//! A logger's filter, applied to lines that were written already.

use crate::Error;
use crate::error::Cause;
use crate::filter::Directives;
use crate::read::{Line, Value};
use std::str::FromStr;

/// How many of a logger name's last parts a target can match. The work grows with its square.
const MOST_PARTS: usize = 16;

#[derive(Clone)]
pub struct Filter(Directives);

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let directives: Directives = text.parse()?;
        if directives.in_spans().any(|(_, fields)| fields.is_none()) {
            let problem = "a line has only its spans' fields, so write [{key=value}]=debug";
            return Err(Cause::Filter { directive: text.to_owned(), problem }.into());
        }
        Ok(Self(directives))
    }
}

impl Filter {
    pub fn admits(&self, line: &Line) -> bool {
        self.admits_target(line) || self.admits_spans(line)
    }

    /// A line does not say which of its fields are a span's, so any of them can match.
    fn admits_spans(&self, line: &Line) -> bool {
        let has = |(key, wanted): &(String, Option<String>)| {
            line.get(key).is_some_and(|value| wanted.as_ref().is_none_or(|it| is(value, it)))
        };
        self.0.in_spans().any(|(threshold, fields)| {
            line.header.rank <= threshold && fields.unwrap_or_default().iter().all(has)
        })
    }

    /// A line has no target, but a plain event's is the end of its logger's dotted name. So any run
    /// of that name's parts can stand for one: the innermost first, and then the longest.
    fn admits_target(&self, line: &Line) -> bool {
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

fn is(value: Value<'_>, wanted: &str) -> bool {
    value.as_named_object().map_or(value.text() == wanted, |it| it.to_string() == wanted)
}
