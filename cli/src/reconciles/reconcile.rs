//! One reconcile, pieced together from its lines.

use super::units::{Seconds, Time};
use crate::report::shortened;
use logevent::read::{Kind, Line, Value};
use serde::Serialize;
use std::borrow::Cow;
use std::time::SystemTime;

const FAILED: &str = "Reconciler error";

/// What controller-runtime's keys say of a line.
pub struct Identity<'a> {
    pub controller: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    /// Before version 0.12, controller-runtime gave a reconcile none.
    pub id: Option<&'a str>,
}

impl<'a> Identity<'a> {
    /// `None` for a line from outside any reconcile.
    pub fn of(line: &'a Line) -> Option<Self> {
        // Where Go repeats a key, the first is the context's.
        let [mut controller, mut namespace, mut name, mut id] = [None; 4];
        for (key, value) in line.fields() {
            let part = match key {
                "controller" => &mut controller,
                "namespace" => &mut namespace,
                "name" => &mut name,
                "reconcileID" => &mut id,
                _ => continue,
            };
            part.get_or_insert(value.text());
        }
        let id = id.filter(|id| !id.is_empty());
        (id.is_some() || line.message() == FAILED).then(|| {
            let (namespace, name) = (namespace.unwrap_or_default(), name.unwrap_or_default());
            // An event's own `name` hides the context's, but not the reference under the kind.
            let reference = line.get("controllerKind").and_then(|kind| line.get(kind.text()));
            let reference = reference.and_then(|it| it.read::<logevent::KRef<'a>>().ok());
            let (namespace, name) =
                reference.map_or((namespace, name), |it| (it.namespace().unwrap_or(""), it.name()));
            Self {
                controller: controller.or(line.logger()).unwrap_or("unnamed"),
                namespace,
                name,
                id,
            }
        })
    }

    /// Empty for a controller that reconciles no object in particular.
    pub fn object(&self) -> Cow<'a, str> {
        match self.namespace {
            "" => self.name.into(),
            namespace => format!("{namespace}/{}", self.name).into(),
        }
    }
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
    pub outcome: Outcome,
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
            outcome: Outcome::Unknown,
            error: None,
            again_after: None,
            warned_slow: false,
            warned_loop: false,
            has_start_line: false,
            is_estimated: false,
        }
    }

    pub fn learn(&mut self, line: &Line) {
        match line.message() {
            "Reconciling" => {
                (self.start, self.has_start_line) = (line.time().map(Time), true);
                self.learn_causes(line);
            }
            FAILED => self.end(Outcome::Failed, "retryAfter", line),
            "Reconcile is slow" => self.warned_slow = true,
            "Reconciling too often" => self.warned_loop = true,
            // The last two are controller-runtime's, at verbosity 5.
            "Reconciled" | "Reconcile successful" => self.end(Outcome::Ok, "requeueAfter", line),
            done if done.starts_with("Reconcile done, ") => {
                self.end(Outcome::Ok, "requeueAfter", line)
            }
            _ => {}
        }
    }

    fn learn_causes(&mut self, line: &Line) {
        if let Some(causes) = line.get("causes") {
            self.causes = causes.items().filter_map(Cause::of).collect();
        }
    }

    fn end(&mut self, outcome: Outcome, again_key: &str, line: &Line) {
        let duration = |key| line.get(key)?.read().ok().map(Seconds);
        (self.outcome, self.again_after) = (outcome, duration(again_key));
        self.error = line.error().map(|error| shortened(&error.to_string(), 300));
        self.learn_causes(line);

        let stated = duration("duration");
        let start = self.start.filter(|_| self.has_start_line);
        let between = || line.time()?.duration_since(start?.0).ok().map(Seconds);
        self.duration = stated.or_else(between);
        self.is_estimated = stated.is_none() && self.duration.is_some();
        if let (None, Some(end), Some(Seconds(took))) = (start, line.time(), stated) {
            self.start = end.checked_sub(took).map(Time);
        }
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
    reconciles: u64,
    ended_well: u64,
    unended: u64,
    untimed: u64,
    estimated: u64,
    uncaused: u64,
}

impl Gaps {
    pub fn add(&mut self, reconcile: &Reconcile) {
        self.reconciles += 1;
        self.ended_well += u64::from(reconcile.outcome == Outcome::Ok);
        self.unended += u64::from(reconcile.outcome == Outcome::Unknown);
        self.untimed += u64::from(reconcile.duration.is_none());
        self.estimated += u64::from(reconcile.is_estimated);
        self.uncaused += u64::from(reconcile.causes.is_empty());
    }

    pub fn notes(&self) -> Vec<String> {
        let &Self { reconciles: all, ended_well, unended, untimed, estimated, uncaused } = self;
        let mut notes = Vec::new();
        if all > 0 && ended_well == 0 {
            notes.push(
                "The log has no `Reconciled` lines, so it shows only the reconciles that logged \
                 something. logevent-kube writes them at debug, or at the level of `log_reconciles`."
                    .to_owned(),
            );
        }
        for (count, lack) in [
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
