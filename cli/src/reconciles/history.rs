//! The reconciles of one object.

use super::identity::Identity;
use super::reconcile::{Cause, Gaps, Outcome, Reconcile};
use crate::input::Consumer;
use crate::report::{BOLD, CYAN, FAINT, GREEN, PLAIN, RED, Table, YELLOW, counted, harmless};
use crate::units::or_dash;
use foldhash::HashMap;
use logevent::read::Record;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io;

#[derive(Clone)]
pub struct Wanted {
    namespace: Option<String>,
    name: String,
}

impl Wanted {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        match *text.split('/').collect::<Vec<_>>() {
            [name] if !name.is_empty() => Ok(Self { namespace: None, name: name.into() }),
            [namespace, name] if !name.is_empty() => {
                Ok(Self { namespace: Some(namespace.into()), name: name.into() })
            }
            _ => Err("expected NAME or NAMESPACE/NAME"),
        }
    }

    fn is(&self, identity: &Identity<'_>) -> bool {
        self.name == identity.name
            && self.namespace.as_ref().is_none_or(|it| it == identity.namespace)
    }
}

pub struct History<'a> {
    wanted: &'a Wanted,
    reconciles: Vec<Reconcile>,
    by_key: HashMap<String, usize>,
    gaps: Gaps,
}

impl<'a> History<'a> {
    pub fn new(wanted: &'a Wanted) -> Self {
        Self { wanted, reconciles: Vec::new(), by_key: HashMap::default(), gaps: Gaps::default() }
    }

    pub fn report(mut self) -> Report {
        self.reconciles.sort_by_key(|reconcile| reconcile.start);
        self.reconciles.iter().for_each(|reconcile| self.gaps.add(reconcile));
        let mut notes = self.gaps.notes();
        if self.reconciles.is_empty() {
            let Wanted { namespace, name } = self.wanted;
            let namespace = namespace.as_ref().map_or(String::new(), |it| format!("{it}/"));
            notes.push(format!("The log has no reconcile of {namespace}{name}."));
        }
        Report { reconciles: self.reconciles, notes }
    }
}

impl Consumer for History<'_> {
    fn record(&mut self, record: &Record, _: Option<&str>) -> io::Result<()> {
        let Some((line, identity)) = record.line().and_then(|it| Some((it, Identity::of(it)?)))
        else {
            return Ok(());
        };
        self.gaps.see(&identity);
        let key = identity.key();
        let known = self.by_key.get(&*key).map(|&at| &mut self.reconciles[at]);
        if let Some(reconcile) = known.filter(|it| it.goes_on_with(&identity)) {
            reconcile.learn(line, &identity);
        } else if self.wanted.is(&identity) {
            self.by_key.insert(key.into_owned(), self.reconciles.len());
            self.reconciles.push_mut(Reconcile::new(&identity, line.time())).learn(line, &identity);
        }
        Ok(())
    }
}

#[derive(Serialize)]
pub struct Report {
    reconciles: Vec<Reconcile>,
    notes: Vec<String>,
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for reconcile in &self.reconciles {
            groups.entry((&reconcile.object, &reconcile.controller)).or_default().push(reconcile);
        }
        for ((object, controller), reconciles) in groups {
            let (object, controller) = (harmless(object), harmless(controller));
            let count = counted(reconciles.len(), "reconcile");
            writeln!(f, "{BOLD}{object}{BOLD:#} in {CYAN}{controller}{CYAN:#}: {count}")?;
            let mut table = Table::new(b"<<><<");
            let titles = [&"start", &"id", &"duration", &"causes", &"outcome"];
            table.row(titles.map(|title| (FAINT, title as &dyn Display)));
            for reconcile in reconciles {
                let causes: Vec<_> = reconcile.causes.iter().map(cause_text).collect();
                let style = match reconcile.outcome {
                    Outcome::Ok => GREEN,
                    Outcome::Failed => RED,
                    Outcome::Unknown if reconcile.error.is_some() => YELLOW,
                    Outcome::Unknown => FAINT,
                };
                let so_far = reconcile.stuck_for.map(|it| format!("over {it}"));
                table.row([
                    (PLAIN, &or_dash(reconcile.start)),
                    (FAINT, &or_dash(reconcile.id.as_ref())),
                    (PLAIN, &so_far.unwrap_or_else(|| or_dash(reconcile.duration))),
                    (PLAIN, &or_dash((!causes.is_empty()).then(|| causes.join(", ")))),
                    (style, &outcome_text(reconcile)),
                ]);
            }
            writeln!(f, "{table}")?;
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "{YELLOW}note:{YELLOW:#} {}", harmless(note)))
    }
}

fn cause_text(Cause { cause, object, count }: &Cause) -> String {
    let object = object.as_ref().map_or(String::new(), |object| format!(" {object}"));
    if *count > 1 { format!("{cause}{object} ×{count}") } else { format!("{cause}{object}") }
}

fn outcome_text(reconcile: &Reconcile) -> String {
    let (outcome, again) = match reconcile.outcome {
        Outcome::Ok => ("ok", "requeue"),
        Outcome::Failed => ("failed", "retry"),
        Outcome::Unknown => ("unknown", ""),
    };
    let parts = [
        Some(outcome.to_owned()),
        reconcile.warned_slow.then(|| ", slow".to_owned()),
        reconcile.warned_loop.then(|| ", looping".to_owned()),
        reconcile.again_after.map(|after| format!(", {again} after {after}")),
        reconcile.error.as_ref().map(|error| format!(": {error}")),
    ];
    parts.into_iter().flatten().collect()
}
