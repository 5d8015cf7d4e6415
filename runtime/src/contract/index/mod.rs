//! The keys of all lines as a search index sees them: one tree, with what each line puts there.
//!
//! To an index, `pod.uid` is the key `uid` inside `pod`, and the items of a list are values of the
//! list's own key.

pub(super) mod mapping;

use super::json_keys::keyed_fields;
use super::{Entry, Setup, WireType};
use crate::format::{Dialect, JsonSettings};
use std::collections::BTreeMap;
use std::mem::discriminant;

/// One key, or the line as a whole.
#[derive(Default)]
pub(super) struct Node<'a> {
    /// The first use of each kind.
    pub(super) uses: Vec<Use<'a>>,
    pub(super) children: BTreeMap<String, Node<'a>>,
    /// The values of a map, which can be under any key.
    pub(super) any_child: Option<Box<Node<'a>>>,
}

/// Something that a line puts under a key.
pub(super) struct Use<'a> {
    /// Nothing for the header.
    pub(super) entry: Option<&'a Entry>,
    /// The key as a report shows it, such as `pods[].name`.
    pub(super) key: String,
    /// The type as it was declared.
    pub(super) declared: &'a WireType,
    /// How many lists are around `item`.
    pub(super) lists: usize,
    pub(super) item: &'a WireType,
    pub(super) origin: Origin,
    /// Go's formats write durations and times in another way inside an object or a second list.
    is_nested: bool,
}

/// How a value comes to be under a key.
#[derive(Clone, PartialEq)]
pub(super) enum Origin {
    Declared,
    /// A message or an error, in which people search for words.
    Prose,
    /// An object that contains itself, so that there is no end to its keys.
    Recursion,
    /// The object that this longer, dotted key implies.
    Dotted(String),
    /// The `and 55 other(s)` that ends a list with `max`.
    Count,
    /// An inline call, which does not show the value's type.
    Unshown,
}

static OBJECT: WireType = WireType::Object(Vec::new());

impl<'a> Node<'a> {
    /// Adds the lines of `entries`, and their header.
    pub(super) fn add_lines(
        &mut self,
        entries: impl Iterator<Item = &'a Entry>,
        settings: &JsonSettings,
        has_caller: bool,
    ) {
        for entry in entries {
            let mut walk = Walk { entry: Some(entry), around: Vec::new() };
            for (key, field) in keyed_fields(entry, settings, has_caller) {
                let node = walk.descend(self, "", &key);
                if entry.inline && field.wire_type.is_unknown() {
                    node.add(walk.usage(&key, &field.wire_type, Origin::Unshown));
                } else {
                    walk.value(node, key, &field.wire_type, field.ends_in_count());
                }
            }
        }
        self.add_header(settings, has_caller);
    }

    #[inline]
    fn add_header(&mut self, settings: &JsonSettings, has_caller: bool) {
        let walk = Walk { entry: None, around: Vec::new() };
        for key in settings.keys().reserved(has_caller) {
            if key == settings.caller_key && settings.dialect == Dialect::Slog {
                for (part, ty) in [("file", &WireType::String), ("line", &WireType::Integer)] {
                    let key = format!("{key}.{part}");
                    walk.descend(self, "", &key).add(walk.usage(&key, ty, Origin::Declared));
                }
                continue;
            }
            let is_prose = key == settings.message_key || key == settings.error_key;
            let ty = match key {
                _ if key == settings.time_key && settings.has_time => &WireType::Time,
                "v" if settings.verbosity => &WireType::Integer,
                "truncated" => &WireType::Bool,
                _ => &WireType::String,
            };
            let origin = if is_prose { Origin::Prose } else { Origin::Declared };
            walk.descend(self, "", key).add(walk.usage(key, ty, origin));
        }
    }

    /// Adds the keys that a logger can put last, unless only the program has a use for them.
    #[inline]
    pub(super) fn add_last_keys(&mut self, setup: Option<&Setup>) {
        let (walk, text) = (Walk { entry: None, around: Vec::new() }, &WireType::String);
        for (key, ty) in
            [("span", text), ("trace_id", text), ("span_id", text), ("held", &WireType::Bool)]
        {
            let is_on = setup.is_some_and(|it| it.last_keys().any(|(last, _)| last == key));
            if is_on || !self.children.contains_key(key) {
                walk.descend(self, "", key).add(walk.usage(key, ty, Origin::Declared));
            }
        }
    }

    #[inline]
    fn add(&mut self, new: Use<'a>) {
        let kind = |it: &Use<'_>| {
            (it.lists, discriminant(it.item), discriminant(&it.origin), it.is_nested)
        };
        if self.uses.iter().all(|known| kind(known) != kind(&new)) {
            self.uses.push(new);
        }
    }
}

/// The way through the values of one entry.
struct Walk<'a> {
    entry: Option<&'a Entry>,
    /// The containers around the value at hand.
    around: Vec<&'a WireType>,
}

impl<'a> Walk<'a> {
    #[inline]
    fn usage(&self, key: &str, ty: &'a WireType, origin: Origin) -> Use<'a> {
        let is_nested = !matches!(self.around[..], [] | [WireType::List(_)]);
        let (entry, key) = (self.entry, key.to_owned());
        Use { entry, key, declared: ty, lists: 0, item: ty, origin, is_nested }
    }

    /// Goes to the node of `key`, through an object for each dot in it.
    #[inline]
    fn descend<'n>(&self, mut node: &'n mut Node<'a>, prefix: &str, key: &str) -> &'n mut Node<'a> {
        let parts: Vec<&str> = key.split('.').collect();
        for (at, &part) in parts.iter().enumerate() {
            if at > 0 {
                let outer = format!("{prefix}{}", parts[..at].join("."));
                node.add(self.usage(&outer, &OBJECT, Origin::Dotted(format!("{prefix}{key}"))));
            }
            node = node.children.entry(part.to_owned()).or_default();
        }
        node
    }

    #[inline]
    fn value(&mut self, node: &mut Node<'a>, key: String, ty: &'a WireType, ends_in_count: bool) {
        let (declared, outside) = (ty.without_null(), self.around.len());
        let mut item = declared;
        while let WireType::List(inner) = item {
            self.around.push(item);
            item = inner.without_null();
        }
        let lists = self.around.len() - outside;

        let (resolved, origin) = match item {
            WireType::Recursive(up) => (self.around[self.around.len() - up], Origin::Recursion),
            _ => (item, Origin::Declared),
        };
        node.add(Use { lists, item: resolved, ..self.usage(&key, declared, origin) });
        if ends_in_count && declared.is_list_of_no_text() {
            let count = self.usage(&key, declared, Origin::Count);
            node.add(Use { lists: 1, item: &WireType::String, ..count });
        }

        self.around.push(item);
        self.inside(node, &format!("{key}{}.", "[]".repeat(lists)), item);
        self.around.truncate(outside);
    }

    #[inline]
    fn inside(&mut self, node: &mut Node<'a>, prefix: &str, ty: &'a WireType) {
        let mut child = |key: &str, ty, ends_in_count| {
            let node = self.descend(node, prefix, key);
            self.value(node, format!("{prefix}{key}"), ty, ends_in_count);
        };
        match ty {
            WireType::Reference => {
                child("name", &WireType::String, false);
                child("namespace", &WireType::String, false);
            }
            WireType::Object(fields) => {
                for field in fields.iter().filter(|it| !it.is_keyed()) {
                    child(&field.key, &field.wire_type, field.ends_in_count());
                }
            }
            WireType::Map { value, .. } => {
                self.value(
                    node.any_child.get_or_insert_default(),
                    format!("{prefix}*"),
                    value,
                    false,
                );
            }
            _ => {}
        }
    }
}
