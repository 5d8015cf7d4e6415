//! The keys that contexts can put on any line.

use super::finding::Problem;
use super::judge::Judge;
use super::keys::{Owner, Pair, is_respelled};
use crate::contract::Catalog;
use crate::contract::{Entry, Field};
use crate::read::Line;
use foldhash::HashMap;

/// One field of one context.
#[derive(Clone, Copy)]
struct Use<'c> {
    context: &'c Entry,
    index: usize,
}

impl<'c> Use<'c> {
    fn field(self) -> &'c Field {
        &self.context.fields()[self.index]
    }

    fn shares_context(self, other: Self) -> bool {
        std::ptr::eq(self.context, other.context)
    }
}

#[derive(Default)]
pub struct Contexts<'c> {
    by_key: HashMap<&'c str, Vec<Use<'c>>>,
    /// The keys that a text format may spell or split in its own way.
    unusual: Vec<&'c str>,
    keyed: Vec<Use<'c>>,
    /// The fields of the contexts that the logger was given, which every line has.
    everywhere: Vec<&'c Field>,
    logger_name: &'c str,
    shows_targets: bool,
}

impl<'c> Contexts<'c> {
    pub fn new(catalog: &'c Catalog) -> Self {
        let mut this = Self::default();
        for context in catalog.contexts() {
            for (index, field) in context.fields().iter().enumerate() {
                if field.is_keyed() {
                    this.keyed.push(Use { context, index });
                } else if !field.is_logger() {
                    this.by_key.entry(field.key()).or_default().push(Use { context, index });
                }
            }
        }
        if let Some(setup) = catalog.setup() {
            let given = catalog
                .contexts()
                .iter()
                .filter(|it| setup.contexts().iter().any(|path| path == it.path()));
            let is_required =
                |it: &&Field| it.is_always_present() && !it.is_keyed() && !it.is_logger();
            this.everywhere = given.flat_map(Entry::fields).filter(is_required).collect();
            (this.logger_name, this.shows_targets) = (setup.logger_name(), setup.shows_targets());
        }
        let is_usual = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
        this.unusual =
            this.by_key.keys().copied().filter(|key| !key.chars().all(is_usual)).collect();
        this.unusual.sort_unstable();
        this
    }

    pub fn dotted_keys(&self) -> impl Iterator<Item = &'c str> {
        self.unusual.iter().copied().filter(|key| key.contains('.'))
    }

    pub fn has(&self, line: &Line, key: &str) -> bool {
        !self.uses(line, key).is_empty()
    }

    fn uses(&self, line: &Line, key: &str) -> &[Use<'c>] {
        let respelled = || self.unusual.iter().find(|declared| is_respelled(line, declared, key));
        self.by_key.get(key).or_else(|| self.by_key.get(respelled()?)).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Judge<'a> {
    fn uses(&self, pair: &Pair<'a>) -> &'a [Use<'a>] {
        self.contexts.uses(self.line, if pair.value.is_error() { "error" } else { &pair.key })
    }

    /// Holds the line to what the logger's set-up puts on every line.
    pub(super) fn setup(&mut self, event: &'a Entry) {
        let (line, expected) = (self.line, self.contexts.logger_name);
        let rest = line.logger().unwrap_or_default().strip_prefix(expected);
        if !expected.is_empty()
            && !rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        {
            self.find("", Problem::Logger { line, expected });
        } else if event.is_inline() || self.contexts.shows_targets {
            let expected = event.target();
            let rest = line.logger().unwrap_or_default().strip_suffix(expected);
            if !expected.is_empty() && !rest.is_some_and(|it| it.is_empty() || it.ends_with('.')) {
                self.find("", Problem::Target { line, expected });
            }
        }
        for field in &self.contexts.everywhere {
            if line.get(field.key()).is_none() {
                self.find(field.key(), Problem::Missing);
            }
        }
    }

    pub(super) fn fits_a_context(&mut self, pair: &Pair<'a>) -> bool {
        self.uses(pair).iter().any(|it| self.fits(it.field(), pair.value))
    }

    /// Judges the pairs that some context declares, and settles them.
    pub(super) fn context_keys(&mut self, pairs: &mut [Pair<'a>]) {
        for &keyed in &self.contexts.keyed {
            self.settle_keyed(keyed, pairs);
        }
        let mut previous: Option<(usize, Use<'a>)> = None;
        for at in 0..pairs.len() {
            let pair = &pairs[at];
            let uses = if pair.owner == Owner::Unknown { self.uses(pair) } else { &[] };
            let (&first, others) = match uses.split_first() {
                Some(split) => split,
                None => continue,
            };
            let fitting = others.iter().find(|it| self.fits(it.field(), pair.value));
            self.field(fitting.unwrap_or(&first).field(), pair.value);
            pairs[at].owner = Owner::Settled;

            // A key of several contexts stands where the innermost has it, so it tells no order.
            let has_place = others.is_empty()
                && !first.field().is_error()
                && !self.line.header.format.sorts_keys();
            let earlier = std::mem::replace(&mut previous, has_place.then_some((at, first)));
            let Some((start, earlier)) =
                earlier.filter(|it| has_place && it.1.shares_context(first))
            else {
                continue;
            };
            if first.index < earlier.index {
                self.find(first.field().key(), Problem::Moved { after: earlier.field().key() });
            } else {
                let between = &mut pairs[start..at];
                self.find_unknown(between, Problem::Inserted { before: first.field().key() });
                between.iter_mut().for_each(|pair| pair.owner = Owner::Settled);
            }
        }
    }

    /// A `Keyed` value is the first unknown pair of its type beside another key of its context.
    fn settle_keyed(&mut self, keyed: Use<'a>, pairs: &mut [Pair<'a>]) {
        let is_its = |pair: &Pair<'a>| self.uses(pair).iter().any(|it| it.shares_context(keyed));
        let needs_no_neighbour = self.line.header.format.sorts_keys() && pairs.iter().any(is_its)
            || keyed.context.fields().iter().all(|it| it.is_keyed() || it.is_logger());
        for at in 0..pairs.len() {
            let mut beside =
                pairs[at.saturating_sub(1)..].iter().take(3).flat_map(|it| self.uses(it));
            if pairs[at].owner == Owner::Unknown
                && self.uses(&pairs[at]).is_empty()
                && (needs_no_neighbour || beside.any(|it| it.shares_context(keyed)))
                && self.fits(keyed.field(), pairs[at].value)
            {
                pairs[at].owner = Owner::Settled;
                return;
            }
        }
    }
}
