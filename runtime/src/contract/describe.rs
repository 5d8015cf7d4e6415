//! Turns the static description of a type into an entry of the catalog.

use super::entry::{Level, Presence, Role};
use super::{Entry, Field, WireType};
use crate::Shape;
use crate::event::Site;
use crate::event::site::AnnouncementDef;
use crate::sorting;
use crate::value::{FieldDef, Kind, Rank};

/// A line nests no deeper, and at three JSON levels for each, the file stays readable for serde.
const MAX_DEPTH: usize = 32;

#[inline]
pub(super) fn entry(site: &Site) -> Entry {
    let is_event = site.metadata.is_event();
    let (level, target) = (Level::of(site.rank), site.metadata.target());
    let (counter, measures) = super::metric::of(site);
    Entry {
        path: super::built_in::stored_path(site),
        target: (target != site.path).then(|| target.to_owned()),
        message: is_event.then(|| site.message.to_owned()),
        level: (is_event && !site.has_severity).then_some(level),
        severity: site.has_severity,
        inline: false,
        counter,
        measures,
        reason: site.announcement.map(reason),
        v: (site.rank != level.rank()).then(|| site.rank.verbosity()),
        doc: doc(site.doc),
        fields: written(site.fields).map(top_level_field).collect(),
    }
}

/// `NoBackend`, `{key}` if a field chooses it, or `{key} or NoBackend`.
#[inline]
fn reason(def: &AnnouncementDef) -> String {
    let chosen = def.reason_key.map(|key| format!("{{{key}}}"));
    Vec::from_iter(chosen.as_deref().into_iter().chain(def.reason)).join(" or ")
}

/// The fields that can be on a line at all.
#[inline]
fn written(fields: &[FieldDef]) -> impl Iterator<Item = &FieldDef> {
    let is_unused_count = |at: usize| {
        let list = fields[..at].last();
        list.is_some_and(|list| list.has_others && counts_apart(list) == Some(false))
    };
    let used = fields.iter().enumerate().filter(move |(at, _)| !is_unused_count(*at));
    used.map(|(_, def)| def).filter(|def| !matches!((def.shape)().kind, Kind::Nothing))
}

/// Whether the next field counts what `max` leaves out of this one, unless only a value can tell.
#[inline]
fn counts_apart(def: &FieldDef) -> Option<bool> {
    match (def.shape)().kind {
        Kind::List(item) => Some(def.counts_apart((item.shape)().is_text())),
        Kind::Any | Kind::Open if !def.counts_text_apart => None,
        _ => Some(def.counts_text_apart),
    }
}

#[inline]
pub(super) fn top_level_field(def: &FieldDef) -> Field {
    let field = Walk::default().field(def);
    match def {
        FieldDef { is_logger: true, .. } => Field { role: Some(Role::Logger), ..field },
        FieldDef { is_error: true, .. } => {
            Field { role: Some(Role::Error), key: "error".to_owned(), ..field }
        }
        _ => field,
    }
}

/// The same text on every platform.
#[inline]
fn doc(text: &str) -> String {
    text.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

/// Tells one container type from another. Function pointers cannot: the linker merges and repeats
/// them.
#[derive(PartialEq)]
enum Identity {
    List(&'static str),
    Map([&'static str; 2]),
    /// With the keys, because types in two blocks or two versions of a crate can share a name.
    Object(&'static str, Vec<&'static str>),
    /// The one entry around a `Keyed` item.
    Keyed,
}

impl Identity {
    #[inline]
    fn object(type_name: &'static str, fields: &[FieldDef]) -> Self {
        Self::Object(type_name, fields.iter().map(|def| def.key).collect())
    }
}

/// The containers around the value that is being described.
#[derive(Default)]
struct Walk(Vec<Identity>);

impl Walk {
    #[inline]
    fn field(&mut self, def: &FieldDef) -> Field {
        let shape = (def.shape)();
        Field {
            key: def.key.to_owned(),
            role: shape.keyed.then_some(Role::Keyed),
            wire_type: self.value(shape),
            present: Self::default().presence(def),
            level: (def.rank != Rank::OFF).then(|| Level::of(def.rank)),
            max: (def.max_items != usize::MAX).then_some(def.max_items as u64),
            has_others: counts_apart(def) == Some(true),
            doc: doc(def.doc),
        }
    }

    #[inline]
    fn value(&mut self, shape: Shape) -> WireType {
        match shape.kind {
            Kind::Any | Kind::Nothing => WireType::Any,
            Kind::Open => WireType::Open,
            Kind::String => WireType::String,
            Kind::Redacted => WireType::Redacted,
            Kind::Integer => WireType::Integer,
            Kind::Float => WireType::Float,
            Kind::Bool => WireType::Bool,
            Kind::Duration => WireType::Duration,
            Kind::Time => WireType::Time,
            Kind::Reference => WireType::Reference,
            Kind::Enum(values) => {
                let mut values: Vec<_> = values.iter().map(|&value| value.to_owned()).collect();
                sorting::by(&mut values, Ord::cmp);
                values.dedup();
                WireType::Enum(values)
            }
            Kind::List(item) => self.container(Identity::List((item.type_name)()), |walk| {
                WireType::List(walk.item((item.shape)()).into())
            }),
            Kind::Map { key, value } => {
                let id = Identity::Map([key, value].map(|it| (it.type_name)()));
                self.container(id, |walk| WireType::Map {
                    key: walk.map_key((key.shape)()).into(),
                    value: walk.item((value.shape)()).into(),
                })
            }
            Kind::Object { type_name, fields } => self
                .container(Identity::object(type_name, fields), |walk| {
                    WireType::Object(written(fields).map(|def| walk.field(def)).collect())
                }),
        }
    }

    /// Every key is written as text, and only an enum says which.
    #[inline]
    fn map_key(&mut self, shape: Shape) -> WireType {
        match shape {
            Shape { kind: Kind::Enum(_), optional: false, keyed: false, .. } => self.value(shape),
            _ => WireType::String,
        }
    }

    /// Unlike a field, an item is never left out and has no key to replace.
    #[inline]
    fn item(&mut self, shape: Shape) -> WireType {
        let ty = if shape.keyed {
            let value = Shape { keyed: false, ..shape };
            self.container(Identity::Keyed, |walk| WireType::Map {
                key: WireType::String.into(),
                value: walk.item(value).into(),
            })
        } else {
            self.value(shape)
        };
        if shape.optional && !ty.is_unknown() { WireType::Nullable(ty.into()) } else { ty }
    }

    fn container(&mut self, id: Identity, inside: impl FnOnce(&mut Self) -> WireType) -> WireType {
        let repeat = self.0.iter().rev().position(|outer| *outer == id && id != Identity::Keyed);
        match repeat {
            Some(between) => WireType::Recursive(between + 1),
            None if self.0.len() >= MAX_DEPTH => WireType::Any,
            None => self.within(id, inside),
        }
    }

    fn within<R>(&mut self, id: Identity, inside: impl FnOnce(&mut Self) -> R) -> R {
        self.0.push(id);
        let result = inside(self);
        self.0.pop();
        result
    }

    #[inline]
    fn presence(&mut self, def: &FieldDef) -> Presence {
        let shape = (def.shape)();
        if def.is_variant {
            Presence::ForVariant
        } else if shape.optional || def.is_optional {
            Presence::Sometimes
        } else if !def.keep_empty && self.may_be_empty(shape) {
            Presence::UnlessEmpty
        } else {
            Presence::Always
        }
    }

    #[inline]
    fn may_be_empty(&mut self, shape: Shape) -> bool {
        match shape.kind {
            Kind::Enum(values) => values.contains(&""),
            Kind::Object { type_name, fields } if shape.may_be_empty => {
                let id = Identity::object(type_name, fields);
                let is_there = |walk: &mut Self, def: &FieldDef| {
                    def.rank == Rank::OFF && walk.presence(def) == Presence::Always
                };
                self.0.contains(&id)
                    || !self.within(id, |walk| fields.iter().any(|def| is_there(walk, def)))
            }
            _ => shape.may_be_empty,
        }
    }
}
