//! Which keys there are, and in which order.

use super::{Comparison, Scope};
use crate::contract::change::Rule;
use crate::contract::entry::{Presence, Role};
use crate::contract::{Field, WireType};
use crate::sorting;
use std::mem::discriminant;

/// A key, marked if the line does not show it as it stands.
#[inline]
fn label(field: &Field) -> String {
    match field.role {
        None => field.key.clone(),
        Some(Role::Error) => "<error>".to_owned(),
        Some(Role::Keyed) => format!("<key of {}>", field.key),
        Some(Role::Logger) => format!("<logger {}>", field.key),
    }
}

pub(super) fn list<'a>(fields: impl IntoIterator<Item = &'a Field>) -> String {
    let labels: Vec<_> = fields.into_iter().map(label).collect();
    if labels.is_empty() { "(none)".to_owned() } else { labels.join(", ") }
}

/// Whether neither field has its name on the line.
#[inline]
pub(super) fn differ_in_rust_only(old: &Field, new: &Field) -> bool {
    old.role == new.role && (old.is_keyed() || old.is_logger())
}

impl<'a> Comparison<'a> {
    #[inline]
    pub(super) fn logger_name(
        &mut self,
        scope: &Scope<'_, 'a>,
        old: &'a [Field],
        new: &'a [Field],
    ) {
        let [old, new] = [old, new].map(|it| Vec::from_iter(it.iter().filter(|it| it.is_logger())));
        let origins = origins(&old, &new);
        if origins.iter().copied().eq((0..old.len()).map(Some)) {
            old.iter().zip(&new).for_each(|(was, now)| self.renamed_or_kept(scope, was, now));
        } else {
            self.note(Rule::LOGGER_NAME_CHANGED, "the logger's name has other parts")
                .was(list(old))
                .now(list(new))
                .advise("keep the `#[log(logger)]` fields as they were");
        }
    }

    #[inline]
    pub(super) fn keys(&mut self, scope: &Scope<'_, 'a>, old: &'a [Field], new: &'a [Field]) {
        let [old, mut new] =
            [old, new].map(|it| Vec::from_iter(it.iter().filter(|it| !it.is_logger())));
        keep_order_of_variants(&old, &mut new);
        let (before, after) = (list(old.iter().copied()), list(new.iter().copied()));
        let key = |field: &Field| format!("{}{}", scope.prefix, field.key);

        // Its key is on none of the lines that there were before.
        let is_of_new_variant = |field: &Field| {
            let key = field.key.to_lowercase();
            let has_variant = |was: &&Field| {
                matches!(&was.wire_type, WireType::Enum(names)
                    if names.iter().any(|name| key.contains(&name.to_lowercase())))
            };
            field.present == Presence::ForVariant && !old.iter().any(has_variant)
        };
        let origins = origins(&old, &new);
        let in_order = longest_in_order(origins.iter().flatten().copied());
        let last_existing = origins.iter().rposition(Option::is_some);

        for (_, was) in old.iter().enumerate().filter(|(at, _)| !origins.contains(&Some(*at))) {
            self.note_key(Rule::KEY_REMOVED, &key(was), "is gone")
                .was(&before)
                .now(&after)
                .advise(format_args!("keep `{}`", was.key));
        }
        for (at, (now, origin)) in new.iter().zip(&origins).enumerate() {
            match (*origin, last_existing) {
                (Some(from), _) => {
                    if !in_order.contains(&from) {
                        let earlier = (0..from).rfind(|at| origins.contains(&Some(*at)));
                        let place = earlier.map_or("to the front".to_owned(), |at| {
                            format!("after `{}`", old[at].key)
                        });
                        self.note_key(Rule::KEY_MOVED, &key(now), "moved")
                            .was(&before)
                            .now(&after)
                            .advise(format_args!("move `{}` back {place}", now.key));
                    }
                    self.renamed_or_kept(scope, old[from], now);
                }
                // A context's keys come before the event's, so it has no end to append to.
                (None, _) if !self.entry.is_event() && !is_of_new_variant(now) => {
                    let happened = "is inserted into every line inside the context";
                    self.note_key(Rule::KEY_INSERTED, &key(now), happened)
                        .was(&before)
                        .now(&after)
                        .advise(format_args!("append `{}` to the events that need it", now.key));
                }
                (None, Some(last)) if at < last && !is_of_new_variant(now) => {
                    let next = (at..last).find(|&at| origins[at].is_some()).unwrap_or(last);
                    let happened = format!("is inserted before `{}`", new[next].key);
                    let fix = if new[..at].last().is_some_and(|list| list.has_others) {
                        "the count stays next to its list: shorten the list yourself, and append the count".to_owned()
                    } else {
                        format!("move `{}` after `{}`", now.key, new[last].key)
                    };
                    self.note_key(Rule::KEY_INSERTED, &key(now), happened)
                        .was(&before)
                        .now(&after)
                        .advise(fix);
                }
                (None, _) => {
                    self.note_key(Rule::KEY_APPENDED, &key(now), "is appended")
                        .was(&before)
                        .now(&after);
                }
            }
        }
    }

    #[inline]
    fn renamed_or_kept(&mut self, scope: &Scope<'_, 'a>, old: &'a Field, new: &'a Field) {
        if !old.has_key_of(new) {
            self.renamed(&format!("{}{}", scope.prefix, old.key), old, new);
        }
        self.field(scope, old, new);
    }

    #[inline]
    fn renamed(&mut self, key: &str, old: &Field, new: &Field) {
        if differ_in_rust_only(old, new) {
            self.note_key(Rule::RUST_NAME_CHANGED, key, "has another name, which no line shows")
                .was(&old.key)
                .now(&new.key);
        } else {
            let fix = match (old.role, new.role) {
                _ if self.entry.inline => format!("keep the key `{}`", old.key),
                (Some(Role::Error), _) => "keep `#[log(error)]` on the field".to_owned(),
                (Some(_), _) => "keep the value in a `Keyed`".to_owned(),
                (None, None) => format!("keep the key with `#[log(rename = {:?})]`", old.key),
                (None, Some(_)) => format!("keep `{}` as it was, and append a new field", old.key),
            };
            self.note_key(Rule::KEY_RENAMED, key, format_args!("became `{}`", label(new)))
                .was(label(old))
                .now(label(new))
                .advise(fix);
        }
    }
}

/// No line has the data of two variants, so their order means nothing, and a new one is appended.
#[inline]
fn keep_order_of_variants(old: &[&Field], new: &mut [&Field]) {
    let is_variant = |field: &Field| field.present == Presence::ForVariant;
    for variants in new.chunk_by_mut(|a, b| is_variant(a) && is_variant(b)) {
        sorting::by_key(variants, |now| old.iter().take_while(|was| !was.has_key_of(now)).count());
    }
}

/// For each new field, the index that it had. A new key counts as renamed if it has the place and
/// the kind of value of one that is gone.
#[inline]
fn origins(old: &[&Field], new: &[&Field]) -> Vec<Option<usize>> {
    let mut origins = vec![None; new.len()];
    for (from, was) in old.iter().enumerate() {
        if let Some(to) =
            (0..new.len()).find(|&to| origins[to].is_none() && new[to].has_key_of(was))
        {
            origins[to] = Some(from);
        }
    }

    let by_key = origins.clone();
    for from in (0..old.len()).filter(|&from| !by_key.contains(&Some(from))) {
        let place = by_key.iter().flatten().filter(|&&other| other < from).count();
        let is_successor = |&to: &usize| {
            origins[to].is_none()
                && by_key[..to].iter().flatten().count() == place
                && discriminant(&old[from].wire_type) == discriminant(&new[to].wire_type)
        };
        if let Some(to) = (0..new.len()).find(is_successor) {
            origins[to] = Some(from);
        }
    }
    origins
}

/// A longest rising subsequence: the keys that stayed, if as few as possible moved.
fn longest_in_order(indexes: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut runs: Vec<Vec<usize>> = Vec::new();
    for index in indexes {
        let extended = runs.iter().filter(|run| run.last() < Some(&index));
        let mut run = extended.max_by_key(|run| run.len()).cloned().unwrap_or_default();
        run.push(index);
        runs.push(run);
    }
    runs.into_iter().max_by_key(Vec::len).unwrap_or_default()
}
