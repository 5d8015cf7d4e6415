//! A logger's filter, applied to lines that were written already.

use crate::Error;
use crate::error::Cause;
use crate::filter::{Directives, Field};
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
        if directives.names_a_span() {
            let problem = "a line has only its spans' fields, so write [{key=value}]=debug";
            return Err(Cause::Filter { directive: text.to_owned(), problem }.into());
        }
        Ok(Self(directives))
    }
}

impl Filter {
    /// A line does not say which of its fields are a span's, so any of them can match.
    pub fn admits(&self, line: &Line) -> bool {
        let has = |_, Field { key, value }: &Field| {
            find(line, key).is_some_and(|found| value.as_ref().is_none_or(|it| is(found, it)))
        };
        let outside = self.0.threshold(self.target_of(line), &|key| line.get(key).is_some());
        outside.raised(self.0.threshold_inside(None, &has)).admits(line.header.rank)
    }

    /// A line has no target, but a plain event's is the end of its logger's dotted name. So any run
    /// of that name's parts can stand for one: the innermost first, and then the longest.
    fn target_of<'a>(&self, line: &'a Line) -> &'a str {
        let name = line.logger().unwrap_or_default();
        let ends = name.rmatch_indices('.').map(|(at, _)| at).take(MOST_PARTS);
        let mut runs = [name.len()].into_iter().chain(ends).flat_map(|end| {
            let starts = name[..end].match_indices('.').map(|(at, _)| at + 1).take(MOST_PARTS);
            [0].into_iter().chain(starts).map(move |start| &name[start..end])
        });
        runs.find(|run| self.0.names(run)).unwrap_or_default()
    }
}

/// The value under `key`, in which a dot may lead into a list or an object.
fn find<'a>(line: &'a Line, key: &str) -> Option<Value<'a>> {
    follow(&|key| line.get(key), key)
}

fn follow<'a>(get: &dyn Fn(&str) -> Option<Value<'a>>, key: &str) -> Option<Value<'a>> {
    get(key).or_else(|| {
        key.match_indices('.').find_map(|(dot, _)| {
            let outer = get(&key[..dot])?;
            let inner = |key: &str| outer.get(key).or_else(|| outer.items().nth(key.parse().ok()?));
            follow(&inner, &key[dot + 1..])
        })
    })
}

fn is(value: Value<'_>, wanted: &str) -> bool {
    value.as_named_object().map_or(value.text() == wanted, |it| it.to_string() == wanted)
}
