//! Holds the keys of a line, or of an object on it, to the declared fields.
//!
//! A line is its context and then the event's own keys, with nothing to mark the border. So an
//! unknown key before the first own one may be any span's, and is not taken for an insertion.
//! An inferred event has no such border: it lists its context's keys too.

use super::finding::Problem;
use super::judge::Judge;
use crate::contract::Field;
use crate::format::description::is_loggers_own;
use crate::read::{Fields, Line, Value};
use std::borrow::Cow;

pub struct Pair<'a> {
    pub key: Cow<'a, str>,
    pub value: Value<'a>,
    pub owner: Owner,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Unknown,
    /// The declared field with this index.
    Field(usize),
    /// Accounted for, and with no place to keep.
    Settled,
}

impl Pair<'_> {
    fn index(&self) -> Option<usize> {
        if let Owner::Field(index) = self.owner { Some(index) } else { None }
    }
}

/// Whether a text format has written the key `declared` as `found`, with underscores.
pub fn is_respelled(line: &Line, declared: &str, found: &str) -> bool {
    found.len() <= declared.len()
        && found.contains('_')
        && line.header.format.spelling(declared) == found
}

impl<'a> Judge<'a> {
    pub(super) fn keys(&mut self, declared: &'a [Field], found: Fields<'a>, is_line: bool) {
        let mut pairs = Vec::with_capacity(32);
        for (key, value) in found.filter(|(_, value)| !value.is_added()) {
            self.spread(declared, key.into(), value, &mut pairs);
        }
        let mut places = self.match_by_key(declared, &mut pairs);
        if is_line {
            self.yield_to_contexts(declared, &mut pairs);
        }
        for (index, field) in declared.iter().enumerate().filter(|(_, field)| field.is_keyed()) {
            places[index] = self.match_keyed(index, field, &mut pairs);
        }

        for (field, place) in declared.iter().zip(places) {
            match place.map(|at| &pairs[at]) {
                Some(pair) if pair.owner != Owner::Settled => self.field(field, pair.value),
                None if field.is_always_present() && !field.is_logger() => {
                    self.find(field.key(), Problem::Missing);
                }
                _ => {}
            }
        }

        for pair in pairs.iter_mut().filter(|_| is_line) {
            // klog moves the error to the front.
            let is_moved =
                pair.value.is_error() && self.line.format() == "klog" && pair.index().is_some();
            if is_moved || pair.owner == Owner::Unknown && is_loggers_own(&pair.key) {
                pair.owner = Owner::Settled;
            }
        }
        let own_start = match (self.line.header.format.sorts_keys(), is_line && !self.is_whole_line)
        {
            (true, _) => pairs.len(),
            (false, true) => {
                pairs.iter().position(|it| it.index().is_some()).unwrap_or(pairs.len())
            }
            (false, false) => 0,
        };
        let (context, own) = pairs.split_at_mut(own_start);
        if is_line {
            self.context_keys(context);
        }
        for pair in context.iter().filter(|pair| pair.owner == Owner::Unknown) {
            self.find(pair.key.clone(), Problem::UnknownKey);
        }
        self.order(declared, own);
    }

    /// Adds a pair. In logfmt a key such as `pod.uid` reads as an object, which this undoes.
    fn spread(
        &self,
        declared: &[Field],
        key: Cow<'a, str>,
        value: Value<'a>,
        to: &mut Vec<Pair<'a>>,
    ) {
        let is_longer = |it: &str| it.strip_prefix(&*key).is_some_and(|rest| rest.starts_with('.'));
        let is_split = value.text().is_empty() && value.items().next().is_some();
        let mut known = declared.iter().map(Field::key).chain(self.contexts.dotted_keys());
        // `infer` saw the same object, and took it for one.
        let is_inferred = || self.is_whole_line && declared.iter().any(|it| it.key() == key);
        if is_split && known.any(is_longer) && !is_inferred() {
            for (rest, value) in value.fields() {
                self.spread(declared, format!("{key}.{rest}").into(), value, to);
            }
        } else {
            to.push(Pair { key, value, owner: Owner::Unknown });
        }
    }

    /// Gives each field's place among the pairs. Of a key that Go repeated, the last use counts.
    fn match_by_key(&self, declared: &[Field], pairs: &mut [Pair<'a>]) -> Vec<Option<usize>> {
        let mut places: Vec<Option<usize>> = vec![None; declared.len()];
        let mut likely = 0;
        for at in 0..pairs.len() {
            let Pair { key, value, .. } = &pairs[at];
            let find = |is_key: &dyn Fn(&str) -> bool| {
                (likely..declared.len()).chain(0..likely).find(|&index| match &declared[index] {
                    field if field.is_error() || value.is_error() => {
                        field.is_error() == value.is_error()
                    }
                    field => !field.is_keyed() && !field.is_logger() && is_key(field.key()),
                })
            };
            let respelled = || find(&|declared| is_respelled(self.line, declared, key));
            if let Some(index) = find(&|declared| declared == key).or_else(respelled) {
                if let Some(earlier) = places[index].replace(at) {
                    pairs[earlier].owner = Owner::Settled;
                }
                (pairs[at].owner, likely) = (Owner::Field(index), index + 1);
            }
        }
        places
    }

    /// A field that is left out hides nothing, so its key may be on the line as a context's.
    fn yield_to_contexts(&mut self, declared: &'a [Field], pairs: &mut [Pair<'a>]) {
        let is_sorted = self.line.header.format.sorts_keys();
        // Most contracts leave out controller-runtime's context, which ends with this key.
        let reconcile =
            pairs.iter().position(|it| it.owner == Owner::Unknown && it.key == "reconcileID");
        for (at, pair) in pairs.iter_mut().enumerate() {
            let Some(field) = pair.index().map(|index| &declared[index]) else { continue };
            if pair.value.is_error() {
                continue;
            }
            let is_reconciles = !is_sorted && Some(at) < reconcile;
            if !field.is_always_present() && (is_reconciles || self.fits_a_context(pair)) {
                pair.owner = Owner::Settled;
            } else if !is_sorted {
                break;
            }
        }
    }

    /// A `Keyed` value has any key, so it is known by its place and its type.
    fn match_keyed(
        &mut self,
        index: usize,
        field: &'a Field,
        pairs: &mut [Pair<'a>],
    ) -> Option<usize> {
        let is_ordered =
            |pair: &Pair<'_>| !self.line.header.format.sorts_keys() && !pair.value.is_error();
        let after =
            pairs.iter().rposition(|it| is_ordered(it) && it.index().is_some_and(|it| it < index));
        let before = pairs.iter().position(|it| is_ordered(it) && it.index() > Some(index));
        let mut gap: Vec<usize> =
            (after.map_or(0, |at| at + 1)..before.unwrap_or(pairs.len())).collect();
        if after.is_none() {
            gap.reverse();
        }
        gap.retain(|&at| pairs[at].owner == Owner::Unknown && !is_loggers_own(&pairs[at].key));
        gap.sort_by_key(|&at| self.contexts.has(self.line, &pairs[at].key));
        let at = gap.into_iter().find(|&at| self.fits(field, pairs[at].value))?;
        pairs[at].owner = Owner::Field(index);
        Some(at)
    }

    fn order(&mut self, declared: &'a [Field], own: &[Pair<'a>]) {
        let (mut furthest, mut unknown_start) = (0, 0);
        for (at, pair) in own.iter().enumerate() {
            let Some(index) = pair.index() else { continue };
            let field = &declared[index];
            // The fields that an error carries come just before it, and are in no contract.
            let problem = match field.is_error() && !self.is_whole_line {
                true => Problem::UnknownKey,
                false => Problem::Inserted { before: field.key() },
            };
            self.find_unknown(&own[unknown_start..at], problem);
            if index < furthest {
                self.find(field.key(), Problem::Moved { after: declared[furthest].key() });
            }
            (furthest, unknown_start) = (furthest.max(index), at + 1);
        }
        self.find_unknown(&own[unknown_start..], Problem::Appended);
    }

    pub(super) fn find_unknown(&mut self, pairs: &[Pair<'a>], problem: Problem<'a>) {
        for pair in pairs.iter().filter(|pair| pair.owner == Owner::Unknown) {
            self.find(pair.key.clone(), problem);
        }
    }
}
