//! One reconcile, pieced together from its lines.

use super::identity::{Identity, Step};
use crate::report::shortened;
use crate::units::{Seconds, Time};
use jiff::fmt::friendly::SpanParser;
use logevent::read::{Kind, Line, Value};
use serde::Serialize;
use std::time::SystemTime;
use tracing::Level;

const LONGEST_ERROR: usize = 300;

fn duration(line: &Line, key: &str) -> Option<Seconds> {
    line.get(key)?.read().ok().map(Seconds)
}

/// Go has it in the message: `Reconcile done, requeueing after 5m0s`.
fn requeue_after(line: &Line) -> Option<Seconds> {
    duration(line, "requeueAfter").or_else(|| {
        let after = line.message().rsplit_once(" after ")?.1.split(' ').next()?;
        SpanParser::new().parse_unsigned_duration(after).ok().map(Seconds)
    })
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Ok,
    Failed,
    /// The log has no line that ends it.
    Unknown,
}

#[derive(Serialize)]
pub struct Reconcile {
    pub id: Option<String>,
    pub controller: String,
    pub object: String,
    pub start: Option<Time>,
    pub causes: Vec<Cause>,
    #[serde(rename = "duration_seconds")]
    pub duration: Option<Seconds>,
    /// How long it had run when it was last said to be slow, unless a line ends it.
    #[serde(rename = "stuck_for_seconds")]
    pub stuck_for: Option<Seconds>,
    pub outcome: Outcome,
    /// Why it failed. If its outcome is unknown, the last error that it logged.
    pub error: Option<String>,
    /// When the next one is due, after a success or a failure.
    #[serde(rename = "again_after_seconds")]
    pub again_after: Option<Seconds>,
    pub warned_slow: bool,
    pub warned_loop: bool,
    #[serde(skip)]
    has_start_line: bool,
    /// Whether the duration is the time between two lines, and not a field of one.
    #[serde(skip)]
    pub is_estimated: bool,
}

impl Reconcile {
    pub fn new(identity: &Identity<'_>, first_seen: Option<SystemTime>) -> Self {
        Self {
            id: identity.id.map(Into::into),
            controller: identity.controller.to_owned(),
            object: identity.object().into_owned(),
            start: first_seen.map(Time),
            causes: Vec::new(),
            duration: None,
            stuck_for: None,
            outcome: Outcome::Unknown,
            error: None,
            again_after: None,
            warned_slow: false,
            warned_loop: false,
            has_start_line: false,
            is_estimated: false,
        }
    }

    /// Whether a line with its [`Identity::key`] is its own. With no id, only a line that starts or
    /// ends a reconcile tells it from the next.
    pub fn goes_on_with(&self, identity: &Identity<'_>) -> bool {
        self.id.is_some() || self.outcome == Outcome::Unknown && identity.step != Step::Started
    }

    pub fn learn(&mut self, line: &Line, identity: &Identity<'_>) {
        let error = || identity.error.map(|error| error.to_string());
        match identity.step {
            Step::Started => {
                (self.start, self.has_start_line) = (line.time().map(Time), true);
                self.learn_causes(line);
            }
            Step::Failed => self.end(Outcome::Failed, duration(line, "retryAfter"), error(), line),
            Step::Succeeded => self.end(Outcome::Ok, requeue_after(line), error(), line),
            Step::Slow => {
                (self.warned_slow, self.stuck_for) = (true, duration(line, "duration"));
                self.learn_causes(line);
                self.learn_start(line, self.stuck_for);
            }
            Step::Looping => self.warned_loop = true,
            Step::Other if self.outcome == Outcome::Unknown => {
                let message = || (line.level() == Level::ERROR).then(|| line.message().to_owned());
                let error = error().or_else(message).map(|it| shortened(&it, LONGEST_ERROR));
                self.error = error.or(self.error.take());
            }
            Step::Other => {}
        }
    }

    fn learn_causes(&mut self, line: &Line) {
        if let Some(causes) = line.get("causes") {
            self.causes = causes.items().filter_map(Cause::of).collect();
        }
    }

    fn learn_start(&mut self, line: &Line, so_far: Option<Seconds>) {
        if let (false, Some(now), Some(Seconds(took))) = (self.has_start_line, line.time(), so_far)
        {
            self.start = now.checked_sub(took).map(Time);
        }
    }

    fn end(
        &mut self,
        outcome: Outcome,
        again_after: Option<Seconds>,
        error: Option<String>,
        line: &Line,
    ) {
        (self.outcome, self.stuck_for) = (outcome, None);
        self.again_after = again_after;
        self.error = error.map(|error| shortened(&error, LONGEST_ERROR));
        self.learn_causes(line);

        let stated = duration(line, "duration");
        let start = self.start.filter(|_| self.has_start_line);
        let between = || line.time()?.duration_since(start?.0).ok().map(Seconds);
        self.duration = stated.or_else(between);
        self.is_estimated = stated.is_none() && self.duration.is_some();
        self.learn_start(line, stated);
    }
}

/// One of logevent-kube's reasons for a reconcile.
#[derive(Serialize)]
pub struct Cause {
    /// What many reconciles have in common, such as `owns ConfigMap apply`.
    pub cause: String,
    /// The related object that changed.
    pub object: Option<String>,
    pub count: u64,
}

impl Cause {
    fn of(value: Value<'_>) -> Option<Self> {
        let text = |key| value.get(key).filter(|it| it.kind() != Kind::Null).map(|it| it.text());
        let via = text("via")?;
        let is_related = via != "self";
        let generation = text("generationChanged").map(|changed| match changed {
            "true" => "(new generation)",
            _ => "(same generation)",
        });
        let words = [
            Some(via),
            text("trigger"),
            text("kind").filter(|_| is_related),
            text("op"),
            generation,
        ];
        let object = text("name").filter(|_| is_related).map(|name| match text("namespace") {
            Some(namespace) => format!("{namespace}/{name}"),
            None => name.to_owned(),
        });
        let cause = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Some(Self {
            cause,
            object,
            count: text("count").and_then(|it| it.parse().ok()).unwrap_or(1),
        })
    }
}

/// Counts what a log did not say, so that a report can own up to it.
#[derive(Default)]
pub struct Gaps {
    shows_successes: bool,
    reconciles: u64,
    unnamed: u64,
    unended: u64,
    untimed: u64,
    estimated: u64,
    uncaused: u64,
}

impl Gaps {
    /// Takes the lines of every object, since one that only ever fails says nothing of the log.
    pub fn see(&mut self, identity: &Identity<'_>) {
        self.shows_successes |= identity.step == Step::Succeeded;
    }

    pub fn add(&mut self, reconcile: &Reconcile) {
        self.reconciles += 1;
        self.unnamed += u64::from(reconcile.id.is_none());
        self.unended += u64::from(reconcile.outcome == Outcome::Unknown);
        self.untimed += u64::from(reconcile.duration.is_none());
        self.estimated += u64::from(reconcile.is_estimated);
        self.uncaused += u64::from(reconcile.causes.is_empty());
    }

    pub fn notes(&self) -> Vec<String> {
        let &Self {
            shows_successes,
            reconciles: all,
            unnamed,
            unended,
            untimed,
            estimated,
            uncaused,
        } = self;
        let mut notes = Vec::new();
        if all > 0 && !shows_successes {
            notes.push(
                "The log has no `Reconciled` lines, so it shows only the reconciles that logged \
                 something. logevent-kube writes them at debug, or at the level of `log_reconciles`."
                    .to_owned(),
            );
        }
        for (count, lack) in [
            (unnamed, "no id, so several in a row may be counted as one"),
            (unended, "no line that gives the outcome"),
            (untimed, "no duration"),
            (estimated, "a duration from the times of two lines, which is only as exact as those"),
            (uncaused, "no causes"),
        ] {
            notes.extend((count > 0).then(|| format!("{count} of {all} reconciles have {lack}.")));
        }
        notes
    }
}
