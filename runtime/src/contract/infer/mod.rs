//! Describes a log as a contract, for `logevent infer`.

#![allow(missing_docs)]

mod keys;
mod types;

use super::{Catalog, fit, stored};
use crate::read::{Line, Record};
use foldhash::HashMap;
use keys::Keys;
use serde_json::json;
use std::collections::BTreeMap;
use tracing::Level;

/// Beyond these, a message's keys are data, and the work for each line would grow with the log.
const MOST_KEYS: usize = 1024;
const MOST_EVENTS: usize = 100;

/// The events of each message. Lines that differ in their level, or disagree on the order of their
/// keys, are different events.
#[derive(Default)]
pub struct Events {
    by_message: BTreeMap<String, Vec<Event>>,
    /// The messages of which lines were left out, each with the first such line and the reason.
    pub refused: BTreeMap<String, (u64, String)>,
}

struct Event {
    level: Level,
    verbosity: Option<u8>,
    keys: Keys,
}

impl Events {
    pub fn record(&mut self, record: &Record) {
        let Some(line) = record.line() else { return };
        let learned = match self.by_message.get_mut(line.message()) {
            Some(events) => learn(events, line),
            None => learn(self.by_message.entry(line.message().to_owned()).or_default(), line),
        };
        if let Err(excess) = learned {
            self.refused.entry(line.message().to_owned()).or_insert((record.line_number(), excess));
        }
    }

    pub fn messages(&self) -> usize {
        self.by_message.len()
    }

    pub fn messages_seen_once(&self) -> usize {
        let is_once = |it: &&Vec<Event>| matches!(&it[..], [only] if only.keys.times_seen() <= 1);
        self.by_message.values().filter(is_once).count()
    }
}

fn learn(events: &mut Vec<Event>, line: &Line) -> Result<(), String> {
    let pairs = (!line.is_truncated()).then(|| keys::pairs(line.fields(), true));
    let fits = |event: &Event| {
        line.could_be_at(event.level, event.verbosity)
            && pairs.as_ref().is_none_or(|pairs| event.keys.agrees_with(pairs))
    };
    let at = events.iter().position(fits).unwrap_or(events.len());
    if at == MOST_EVENTS {
        let advice = "`logevent view --format logrus-json` sorts them";
        return Err(format!("its keys in more than {MOST_EVENTS} orders ({advice})"));
    } else if at == events.len() {
        let (level, verbosity) = (line.level(), line.verbosity());
        // Most messages have one event, and a log can have very many.
        events.reserve_exact(1);
        events.push(Event { level, verbosity, keys: Keys::default() });
    }
    let (keys, Some(pairs)) = (&mut events[at].keys, pairs) else { return Ok(()) };
    if keys.len() + pairs.len() > MOST_KEYS && keys.len_with(&pairs) > MOST_KEYS {
        return Err(format!("more than {MOST_KEYS} different keys"));
    }
    keys.learn(&pairs, 0);
    Ok(())
}

impl Events {
    /// Each event becomes an entry by way of its stored form, one at a time, since a whole contract
    /// as JSON values takes many times the memory.
    pub fn into_catalog(self) -> Result<Catalog, serde_json::Error> {
        let mut uses = HashMap::<String, usize>::default();
        let mut entries = Vec::with_capacity(self.by_message.values().map(Vec::len).sum());
        for (message, variants) in self.by_message {
            for Event { level, verbosity, keys } in variants {
                let name = type_name(&message);
                let count = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
                let suffix = if *count > 1 { format!("_{count}") } else { String::new() };
                let entry: stored::Entry = serde_json::from_value(json!({
                    "path": format!("{}{name}{suffix}", fit::INFERRED),
                    "message": message,
                    "level": level.as_str().to_ascii_lowercase(),
                    // These are what info, debug and trace imply.
                    "v": verbosity.filter(|v| !matches!(v, 0 | 4 | 5)),
                    "fields": keys.to_json(),
                }))?;
                entries.push(entry.into());
            }
        }
        Ok(Catalog::sorted(entries, Vec::new()))
    }
}

/// `LaunchedNodeclaim`. It depends on the message alone, so that `diff` pairs two runs' events.
fn type_name(message: &str) -> String {
    let words = message.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.take(8).map(|it| it[..1].to_ascii_uppercase() + &it[1..]).collect();
    if name.is_empty() { "Event".to_owned() } else { name }
}
