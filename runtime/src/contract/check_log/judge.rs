//! Holds one line to one event: its level, and the types of its values.

use super::contexts::Contexts;
use super::finding::{Finding, Problem};
use crate::contract::fit;
use crate::contract::{Entry, Field, WireType};
use crate::read::{Kind, Line, Value};
use foldhash::HashSet;
use std::borrow::Cow;

pub struct Judge<'a> {
    pub(super) line: &'a Line,
    pub(super) contexts: &'a Contexts<'a>,
    /// Whether the event's fields are all the keys of its line, as those of an inferred one are.
    pub(super) is_whole_line: bool,
    findings: Vec<Finding<'a>>,
    /// The types of the lists, maps and objects around the value at hand.
    around: Vec<&'a WireType>,
}

impl<'a> Judge<'a> {
    pub fn line(line: &'a Line, event: &'a Entry, contexts: &'a Contexts<'a>) -> Vec<Finding<'a>> {
        let is_whole_line = event.path().starts_with(fit::INFERRED);
        let mut judge =
            Self { line, contexts, is_whole_line, findings: Vec::new(), around: Vec::new() };
        if event.level().is_some_and(|level| !line.could_be_at(level, event.verbosity())) {
            judge.find("", Problem::Level { line, event });
        }
        if !line.is_truncated() {
            judge.setup(event);
            judge.keys(event.fields(), line.fields(), true);
        }
        judge.findings
    }

    pub(super) fn find(&mut self, key: impl Into<Cow<'a, str>>, problem: Problem<'a>) {
        self.findings.push(Finding { key: key.into(), problem });
    }

    /// Whether the value has the field's type. Nothing is reported.
    pub(super) fn fits(&mut self, field: &'a Field, value: Value<'a>) -> bool {
        let before = self.findings.len();
        self.field(field, value);
        self.findings.drain(before..).all(|it| !it.problem.rule().is_breaking())
    }

    pub(super) fn field(&mut self, field: &'a Field, value: Value<'a>) {
        let value = if field.max_items().is_some() { value.without_count() } else { value };
        self.inside(field.key(), |this| this.value(field.wire_type(), value));
    }

    /// Puts `step` before the keys of what `judge` finds.
    fn inside(&mut self, step: &'a str, judge: impl FnOnce(&mut Self)) {
        let before = self.findings.len();
        judge(self);
        for Finding { key, .. } in &mut self.findings[before..] {
            let dot = if key.starts_with("[]") { "" } else { "." };
            *key = if key.is_empty() { step.into() } else { format!("{step}{dot}{key}").into() };
        }
    }

    fn value(&mut self, ty: &'a WireType, value: Value<'a>) {
        match ty {
            WireType::Any | WireType::Open => {}
            WireType::Nullable(_) if value.kind() == Kind::Null => {}
            WireType::Nullable(inner) => self.value(inner, value),
            WireType::Recursive(up) => {
                let inner = self.around.split_off(self.around.len() - up);
                self.value(inner[0], value);
                self.around.extend(inner);
            }
            WireType::Enum(_) if fit::is_scalar(ty, value) && !fit::is_placeholder(value) => {
                self.variant(ty, value.text());
            }
            _ if fit::is_scalar(ty, value) || fit::is_placeholder(value) => {}
            _ => {
                self.around.push(ty);
                self.container(ty, value);
                self.around.pop();
            }
        }
    }

    fn variant(&mut self, ty: &WireType, text: &'a str) {
        if matches!(ty, WireType::Enum(known) if !known.iter().any(|it| it == text)) {
            self.find("", Problem::UnknownValue(text));
        }
    }

    fn container(&mut self, ty: &'a WireType, value: Value<'a>) {
        let is_logfmt = self.line.header.format == crate::format::Name::Logfmt;
        match (ty, value.kind()) {
            (WireType::List(item_type), Kind::List) => self.inside("[]", |this| {
                // Items that go wrong in the same way are one finding, however long the list.
                let mut seen = HashSet::default();
                for item in value.items() {
                    let before = this.findings.len();
                    this.value(item_type, item);
                    let is_repeat =
                        |it: &mut Finding<'a>| !seen.insert((it.problem.rule(), it.key.clone()));
                    this.findings.extract_if(before.., is_repeat).for_each(drop);
                }
            }),
            (WireType::Object(fields), _) if value.is_map() => {
                self.keys(fields, value.fields(), false)
            }
            (WireType::Map { key, value: item_type }, _) if value.is_map() => {
                self.inside("*", |this| this.entries(key, item_type, value, is_logfmt));
            }
            _ => self.find("", Problem::Type { found: value, expected: ty }),
        }
    }

    fn entries(&mut self, keys: &WireType, ty: &'a WireType, map: Value<'a>, is_logfmt: bool) {
        for (key, value) in map.fields() {
            let before = self.findings.len();
            self.value(ty, value);
            // logfmt's dots also split a key such as `app.kubernetes.io/name`.
            let is_wrong = |it: &Finding<'_>| it.key.is_empty() && it.problem.rule().is_breaking();
            if is_logfmt
                && value.items().next().is_some()
                && self.findings[before..].iter().any(is_wrong)
            {
                self.findings.truncate(before);
                self.entries(&WireType::String, ty, value, is_logfmt);
            } else {
                self.variant(keys, key);
            }
        }
    }
}
