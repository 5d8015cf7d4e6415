//! When a key is written, and what its values look like.

use super::{Comparison, Scope};
use crate::contract::change::Rule;
use crate::contract::entry::{Level, Presence};
use crate::contract::wire_type::Nested;
use crate::contract::{Field, WireType};
use crate::value::Rank;
use std::ptr;

const KEEP_THE_TYPE: &str = "keep the old type, and append the new value under another key";

impl<'a> Comparison<'a> {
    #[inline]
    pub(super) fn field(&mut self, scope: &Scope<'_, 'a>, old: &'a Field, new: &'a Field) {
        let key = format!("{}{}", scope.prefix, new.key);
        let types = match scope.objects {
            Some([was, now]) => [was.enter(&old.wire_type), now.enter(&new.wire_type)],
            None => [Nested::top(&old.wire_type), Nested::top(&new.wire_type)],
        };
        self.value(&key, new.rank_in(scope.rank), &types);
        self.presence(&key, old, new);
        self.level(&key, scope.rank, old, new);
        self.max(&key, old, new, types[1].ty);
        if old.doc != new.doc {
            self.note_key(Rule::DOC_CHANGED, &key, "has another doc comment")
                .was(format_args!("{:?}", old.doc))
                .now(format_args!("{:?}", new.doc));
        }
    }

    #[inline]
    fn presence(&mut self, key: &str, old: &Field, new: &Field) {
        if old.present == new.present {
            return;
        }
        let (was, now) = (format!("present {}", old.present), format!("present {}", new.present));
        if old.present == Presence::Always {
            let fix = match new.present {
                _ if self.entry.inline => "keep the value as it was, or give the line a type",
                Presence::UnlessEmpty => "write its empty values too, with `#[log(keep_empty)]`",
                _ => "give it a value on every line",
            };
            self.note_key(Rule::KEY_MADE_OPTIONAL, key, "can be left out")
                .was(was)
                .now(now)
                .advise(fix);
        } else {
            // A line does not show whether a key is missing for `None` or for `""`.
            self.note_key(Rule::PRESENCE_CHANGED, key, "is written for other values")
                .was(was)
                .now(now);
        }
    }

    #[inline]
    fn level(&mut self, key: &str, around: Rank, old: &Field, new: &Field) {
        let text = |level: Option<Level>| {
            level.map_or("no level of its own".to_owned(), |level| format!("needs {level}"))
        };
        if new.rank_in(around) > old.rank_in(around) {
            let fix = old.level.map_or("remove the field's `level`".to_owned(), |level| {
                format!("keep `#[log(level = \"{level}\")]` on the field")
            });
            self.note_key(Rule::KEY_LEVEL_RESTRICTED, key, "needs a more verbose filter")
                .was(text(old.level))
                .now(text(new.level))
                .advise(fix);
        } else if old.level != new.level {
            self.note_key(Rule::PRESENCE_CHANGED, key, "has another level, and loses no line")
                .was(text(old.level))
                .now(text(new.level));
        }
    }

    #[inline]
    fn max(&mut self, key: &str, old: &Field, new: &Field, ty: &WireType) {
        if (old.max, old.has_others) == (new.max, new.has_others) {
            return;
        }
        if !old.ends_in_count() && new.ends_in_count() && ty.is_list_of_no_text() {
            self.note_key(Rule::TYPE_CHANGED, key, "can end in a string, because of `max`")
                .was(ty)
                .now(format_args!("{ty}, and then \"and 55 other(s)\""))
                .advise(super::COUNT_APART);
        } else {
            let text = |field: &Field| match (field.max, field.has_others) {
                (None, _) => "all".to_owned(),
                (Some(max), false) => format!("up to {max}"),
                (Some(max), true) => format!("up to {max}, with the rest counted apart"),
            };
            self.note_key(Rule::MAX_CHANGED, key, "shows another number of items")
                .was(text(old))
                .now(text(new));
        }
    }

    #[inline]
    fn value(&mut self, key: &str, rank: Rank, [old, new]: &[Nested<'a>; 2]) {
        if self.compared.iter().any(|&[was, now]| ptr::eq(was, old.ty) && ptr::eq(now, new.ty)) {
            return;
        }
        self.compared.push([old.ty, new.ty]);

        match (old.ty, new.ty) {
            (WireType::Object(was), WireType::Object(now)) => {
                let scope = Scope { prefix: format!("{key}."), objects: Some([old, new]), rank };
                self.keys(&scope, was, now);
            }
            (WireType::List(was), WireType::List(now)) => {
                self.item(&format!("{key}[]"), rank, [old, new], [was, now]);
            }
            (
                WireType::Map { key: old_key, value: was },
                WireType::Map { key: new_key, value: now },
            ) => {
                self.item(&format!("{key}.<key>"), rank, [old, new], [old_key, new_key]);
                self.item(&format!("{key}.*"), rank, [old, new], [was, now]);
            }
            (WireType::Enum(was), WireType::Enum(now)) => self.enum_values(key, was, now),
            (was, now) if was == now => {}
            (was, WireType::Redacted) if was.is_text() => {
                self.note_key(Rule::REDACTION_CHANGED, key, "is redacted");
            }
            (WireType::Redacted, now) => {
                self.note_key(Rule::REDACTION_REMOVED, key, "is no longer redacted")
                    .now(now)
                    .advise("keep `#[log(redact)]`, or be sure that the value may be in the log");
                if !now.is_text() {
                    self.type_changed(key, old.ty, now);
                }
            }
            (was, now) if was.is_text() && now.is_text() => {
                self.note_key(Rule::TYPE_RESTATED, key, "is still a string").was(was).now(now);
            }
            (was, now) => {
                self.type_changed(key, was, now);
                if has_redacted(was) && !has_redacted(now) {
                    self.note_key(Rule::REDACTION_REMOVED, key, "no longer has its redacted parts")
                        .advise("be sure that all of the new value may be in the log");
                }
            }
        }
    }

    #[inline]
    fn type_changed(&mut self, key: &str, was: &WireType, now: &WireType) {
        let happened = if was.is_unknown() || now.is_unknown() {
            "may have another type: only its values can tell"
        } else {
            "has another type"
        };
        self.note_key(Rule::TYPE_CHANGED, key, happened).was(was).now(now).advise(KEEP_THE_TYPE);
    }

    #[inline]
    fn item(
        &mut self,
        key: &str,
        rank: Rank,
        [old, new]: [&Nested<'a>; 2],
        [was, now]: [&'a WireType; 2],
    ) {
        self.null(key, was, now);
        self.value(key, rank, &[old.enter(was), new.enter(now)]);
    }

    #[inline]
    fn null(&mut self, key: &str, old: &WireType, new: &WireType) {
        match (old.is_nullable(), new.is_nullable()) {
            (false, true) => self
                .note_key(Rule::TYPE_CHANGED, key, "can be null")
                .was(old)
                .now(new)
                .advise("leave out the items that are `None`"),
            (true, false) if !new.is_unknown() => {
                self.note_key(Rule::TYPE_RESTATED, key, "is never null").was(old).now(new);
            }
            _ => {}
        }
    }

    #[inline]
    fn enum_values(&mut self, key: &str, old: &[String], new: &[String]) {
        let (before, after) = (format!("{old:?}"), format!("{new:?}"));
        for value in old.iter().filter(|value| !new.contains(value)) {
            self.note_key(Rule::ENUM_VALUE_REMOVED, key, format_args!("is never {value:?}"))
                .was(&before)
                .now(&after)
                .advise(format_args!(
                    "keep the variant, or its value with `#[log(rename = {value:?})]`"
                ));
        }
        for value in new.iter().filter(|value| !old.contains(value)) {
            self.note_key(Rule::ENUM_VALUE_ADDED, key, format_args!("can be {value:?}"))
                .was(&before)
                .now(&after);
        }
    }
}

#[inline]
fn has_redacted(ty: &WireType) -> bool {
    match ty.without_null() {
        WireType::Redacted => true,
        WireType::List(inner) | WireType::Map { value: inner, .. } => has_redacted(inner),
        WireType::Object(fields) => fields.iter().any(|field| has_redacted(&field.wire_type)),
        _ => false,
    }
}
