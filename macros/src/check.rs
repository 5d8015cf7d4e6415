//! Mistakes that take more than one option to see. A field at fault is marked as broken.

use crate::errors::Errors;
use crate::model::{Alternative, Body, Capture, Derive, Field, Item, Record, TYPE_KEY};
use crate::names::{FIELD_OPTIONS, Name, Name::*};
use crate::options::{self, Options, Written};
use crate::types;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Generics, Ident};

pub(crate) const HEADER_KEYS: [&str; 11] =
    ["level", "time", "ts", "logger", "caller", "msg", "message", "v", "error", "err", "truncated"];

const CAPTURES: &[Name] = &[Display, Debug, Serde, Hex, With, Flatten];
const ONE_CAPTURE: &str = "a field is captured in one way";

/// Options, those that they cannot stand with, and why.
const CONFLICTS: [(&[Name], &[Name], &str); 15] = [
    (&[Level], &[V], "a verbosity already implies a level"),
    (
        &[Transparent],
        &[Level, V, Message, Target, Counter, Reason, RenameAll, KeepEmpty],
        "the inner event is emitted as it is",
    ),
    (CAPTURES, CAPTURES, ONE_CAPTURE),
    (&[Error], &[Debug, Serde, Hex, With, Flatten], ONE_CAPTURE),
    (&[Error], &[Rename], "the error goes under the format's own key"),
    (&[Flatten], &[Rename, Redact], "a flattened field has no key or value of its own"),
    (&[Severity], FIELD_OPTIONS, "the value is the line's level, and is not a field"),
    (&[Label], &[Redact, Skip], "a label shows the value to whoever reads the metrics"),
    (&[Label], &[Serde, Flatten, Max, Error], "a label is one short text, from a small set"),
    (&[Histogram, Gauge], &[Redact], "a metric shows the value to whoever reads the metrics"),
    (&[Histogram, Gauge], &[Flatten, Max, Error], "a metric records one number"),
    (&[Reason, Note], &[Flatten, Max, Related], "the reason and the note of an Event are texts"),
    (
        &[Related],
        &[Display, Debug, Hex, Error, Flatten, Max],
        "`related` is a reference to one object",
    ),
    (&[Max], &[Display, Debug, Hex, Error, Flatten], "`max` counts the items of a list"),
    (
        &[Logger],
        &[Rename, KeepEmpty, Serde, Error, Flatten, Level, Redact, Max],
        "the value goes into the logger's name, and is not a field",
    ),
];

/// Options that override others. That is a mistake within one attribute, but useful from a
/// `cfg_attr` of its own.
const OVERRIDES: [(&[Name], &[Name], &str); 2] = [
    (&[Skip], FIELD_OPTIONS, "a skipped field is never written"),
    (&[Redact], &[Display, Debug, Serde, Hex, With, Max], "a redacted value is never read"),
];

pub fn item(item: &mut Item<'_>, errors: &mut Errors) {
    conflicts(&mut item.options, errors);
    let is_line = item.derive != Derive::Value;
    match &mut item.body {
        Body::Records(records) => {
            records.iter_mut().for_each(|it| transparent(it, item.ident, errors));
            records.iter_mut().for_each(|it| record(it, item.generics, is_line, errors));
            records.iter_mut().for_each(|it| severity(it, &item.options, errors));
            records.iter().for_each(|it| metric_names(it, errors));
            records.iter_mut().for_each(|it| labels(it, &item.options, errors));
            records.iter_mut().for_each(|it| announcement(it, &item.options, errors));
        }
        Body::Union(variants) => {
            variants.iter_mut().for_each(|it| record(&mut it.record, item.generics, false, errors));
            data_keys(variants, errors);
        }
        Body::Newtype(field) => conflicts(&mut field.options, errors),
        Body::Names(_) => {}
    }
}

/// `is_line` says that the keys stand beside a header, as those of a nested object do not.
fn record(record: &mut Record<'_>, generics: &Generics, is_line: bool, errors: &mut Errors) {
    conflicts(&mut record.options, errors);
    if record.is_transparent {
        return;
    }
    for index in 0..record.fields.len() {
        conflicts(&mut record.fields[index].options, errors);
        let (earlier, field) = (&record.fields[..index], &record.fields[index]);
        let outcome = flattened_type(field, generics).and_then(|()| others(field));
        let outcome = outcome.and_then(|()| prefix(field));
        let outcome = outcome.and_then(|()| key(field, earlier, is_line));
        if let Err((at, mistake)) = outcome {
            errors.add(at, mistake);
            record.fields[index].options.is_broken = true;
        }
    }
}

/// A `transparent` record at fault becomes an ordinary one with no fields.
fn transparent(record: &mut Record<'_>, item: &Ident, errors: &mut Errors) {
    match &record.fields[..] {
        _ if !record.is_transparent => return,
        [only] => match only.options.written.first() {
            None => return,
            Some(Written { ident, .. }) => errors.add(
                ident,
                format!("`transparent` emits this event as it is; remove `{ident}`"),
            ),
        },
        _ => errors.add(
            record.variant.unwrap_or(item),
            "`transparent` needs exactly one field, which is an event, as in `Drained(NodeDrained)`",
        ),
    }
    record.is_transparent = false;
    record.fields.clear();
}

/// The data of all variants is in one object, where each key has one type.
fn data_keys(variants: &mut [Alternative<'_>], errors: &mut Errors) {
    let mut taken = vec![(TYPE_KEY.to_owned(), "the variant's name".to_owned())];
    for Alternative { key, is_newtype, record, .. } in variants {
        let counts = record.fields.iter().filter(|it| *is_newtype && it.is_count).map(|it| &it.key);
        let has_data = record.fields.iter().any(|it| !matches!(it.capture(), Capture::Skip));
        let keys = Vec::from_iter([&*key].into_iter().chain(counts).filter(|_| has_data).cloned());
        let mistake = keys.iter().find_map(|key| {
            let earlier = taken.iter().find(|(other, _)| other == key);
            key_text(key).err().or(earlier.map(|(_, earlier)| {
                format!(
                    "the key `{key}` is already used by {earlier}; give this variant another name \
                     with `#[log(rename = \"...\")]`"
                )
            }))
        });
        if let Some(mistake) = mistake {
            errors.add(record.variant, mistake);
            record.fields.iter_mut().for_each(|field| field.options.is_broken = true);
        } else {
            let owner = format!("the data of `{}`", record.variant.to_token_stream());
            taken.extend(keys.into_iter().map(|key| (key, owner.clone())));
        }
    }
}

/// A variant with `severity` overrides its enum's `level`, as one with a `level` of its own does.
fn severity(record: &mut Record<'_>, outer: &Options, errors: &mut Errors) {
    let own = if record.variant.is_some() { &record.options } else { outer };
    let fixed = own.written.iter().find(|it| matches!(it.name, Level | V));
    let mut earlier = fixed.map(|it| format!("`{}`", it.ident));
    for field in record.fields.iter_mut().filter(|field| !field.options.is_broken) {
        let Some(option) = &field.options.severity else { continue };
        let this = format!("the field `{}`", field.member.to_token_stream());
        if let Some(earlier) = earlier.replace(this) {
            errors.add(option, format!("a line has one level, and {earlier} sets it; remove one"));
            field.options.is_broken = true;
        }
    }
}

fn metric_names(record: &Record<'_>, errors: &mut Errors) {
    let names = Vec::from_iter(record.metrics().into_iter().map(|metric| metric.name));
    for (at, name) in names.iter().enumerate() {
        if names[..at].iter().any(|earlier| earlier.value() == name.value()) {
            errors.add(name, "the event has a metric of this name already; choose another");
        }
    }
}

fn labels(record: &mut Record<'_>, outer: &Options, errors: &mut Errors) {
    let may_measure =
        |field: &Field<'_>| field.options.is_broken || field.options.has_any(&[Histogram, Gauge]);
    let may_count = record.counter.is_some()
        || record.fields.iter().any(may_measure)
        || record.options.is_broken
        || outer.is_broken;
    let has_histogram = record.fields.iter().any(|field| field.options.histogram.is_some());
    let mut names = Vec::new();
    for field in record.fields.iter_mut().filter(|field| !field.options.is_broken) {
        let Some(option) = &field.options.label else { continue };
        let name = field.label_name();
        let mistake = if !may_count {
            "a label belongs to a metric; give the event `#[log(counter = \"name_total\")]`, or a \
             field `histogram` or `gauge`"
                .into()
        } else if has_histogram && ["le", "quantile"].contains(&&*name) {
            format!(
                "a histogram has the label `{name}` already; change the key with `#[log(rename = \"...\")]`"
            )
        } else if !options::is_word(&name) {
            format!(
                "`{name}` cannot name a label, which is ASCII letters, digits and `_`, and starts \
                 with a letter; change the key with `#[log(rename = \"...\")]`"
            )
        } else if names.contains(&name) {
            format!("two fields give the label `{name}`; change the key of one")
        } else {
            names.push(name);
            continue;
        };
        errors.add(option, mistake);
        field.options.is_broken = true;
    }
}

/// The fields that are parts of a Kubernetes Event.
fn announcement(record: &mut Record<'_>, outer: &Options, errors: &mut Errors) {
    let may_have_reason = record.reason.is_some()
        || record.fields.iter().any(|it| it.options.is_broken || it.options.has_any(&[Reason]))
        || record.options.is_broken
        || outer.is_broken;
    for name in [Reason, Note, Related] {
        let mut first = None;
        for field in record.fields.iter_mut().filter(|field| !field.options.is_broken) {
            let Some(option) = field.options.find(name) else { continue };
            let mistake = match &first {
                _ if !may_have_reason => format!(
                    "`{option}` belongs to a Kubernetes Event, which needs a reason; give the event \
                     `#[log(reason = \"Name\")]`, or a field `#[log(reason)]`"
                ),
                Some(first) => {
                    format!("an Event has one `{option}`, and that is `{first}`; remove one")
                }
                None => {
                    first = Some(field.member.to_token_stream());
                    continue;
                }
            };
            errors.add(option, mistake);
            field.options.is_broken = true;
        }
    }
}

/// Reports each option that conflicts with an earlier one.
fn conflicts(options: &mut Options, errors: &mut Errors) {
    for (index, later) in options.written.iter().enumerate() {
        let mut earlier = options.written[..index].iter();
        if let Some((earlier, why)) = earlier.find_map(|it| Some((it, conflict(it, later)?))) {
            let (earlier, later) = (&earlier.ident, &later.ident);
            errors.add(later, format!("`{later}` conflicts with `{earlier}`: {why}; remove one"));
            options.is_broken = true;
        }
    }
}

/// Why two options cannot stand together, if they cannot.
fn conflict(a: &Written, b: &Written) -> Option<&'static str> {
    let overrides = if a.attribute == b.attribute { &OVERRIDES[..] } else { &[] };
    // `skip` keeps a metric's field off the line.
    let is_metric = |option: &Written| matches!(option.name, Histogram | Gauge);
    if (a.name == Skip && is_metric(b)) || (b.name == Skip && is_metric(a)) {
        return None;
    }
    let is_in = |option: &Written, names: &[Name]| names.contains(&option.name);
    CONFLICTS.iter().chain(overrides).find_map(|&(these, those, why)| {
        let applies = (is_in(a, these) && is_in(b, those)) || (is_in(b, these) && is_in(a, those));
        applies.then_some(why)
    })
}

/// On a mistake, the tokens to point at and what to say.
type Outcome = Result<(), (TokenStream, String)>;

fn flattened_type(field: &Field<'_>, generics: &Generics) -> Outcome {
    let is_flattened = matches!(field.capture(), Capture::Flatten);
    if !is_flattened || !types::mentions_parameter(field.ty, generics) {
        return Ok(());
    }
    let mistake = "the keys of a line are fixed at compile time, so a `flatten` type may mention \
                   lifetimes only; name a concrete type, or remove `flatten`";
    Err((field.ty.to_token_stream(), mistake.to_owned()))
}

fn others(field: &Field<'_>) -> Outcome {
    let Some(key) = field.options.others.as_ref().filter(|_| field.options.max.is_none()) else {
        return Ok(());
    };
    let mistake = "`others` counts the items that `max` leaves out; add `max = 5`, or remove it";
    if field.options.is_broken { Ok(()) } else { Err((key.to_token_stream(), mistake.to_owned())) }
}

fn prefix(field: &Field<'_>) -> Outcome {
    let Some(prefix) = field.options.prefix.as_ref().filter(|_| !field.options.is_broken) else {
        return Ok(());
    };
    let outcome = match field.options.flatten {
        None => Err("`prefix` goes before the keys that `flatten` brings; add `flatten`, or name \
                     this one key with `rename`"
            .to_owned()),
        _ if prefix.value().is_empty() => Err("an empty prefix does nothing; remove it".to_owned()),
        _ => key_text(&prefix.value()),
    };
    outcome.map_err(|mistake| (prefix.to_token_stream(), mistake))
}

fn key(field: &Field<'_>, earlier: &[Field<'_>], is_line: bool) -> Outcome {
    if !has_key(field) {
        return Ok(());
    }
    key_text(&field.key).map_err(|mistake| (key_tokens(field), mistake))?;
    if is_line {
        anonymous(field)?;
        header_key(field)?;
    }
    for other in earlier.iter().filter(|other| has_key(other)) {
        one_error(field, other)?;
        repeated_key(field, other, is_line)?;
    }
    Ok(())
}

fn has_key(field: &Field<'_>) -> bool {
    !matches!(field.capture(), Capture::Skip | Capture::Flatten) && field.options.logger.is_none()
}

/// The tokens that chose the field's key.
fn key_tokens(field: &Field<'_>) -> TokenStream {
    field.options.rename.as_ref().map_or(field.member.to_token_stream(), ToTokens::to_token_stream)
}

fn key_text(key: &str) -> Result<(), String> {
    match key.chars().find(|c| c.is_control()) {
        Some(control) => Err(format!("a key cannot have control characters; remove {control:?}")),
        None if key.is_empty() => Err("a key cannot be empty; give it a name".to_owned()),
        None => Ok(()),
    }
}

fn anonymous(field: &Field<'_>) -> Outcome {
    if !field.is_anonymous() || field.is_error || field.is_count {
        return Ok(());
    }
    let mistake = "each value on a line needs a key; write `#[log(rename = \"key\")]` on this \
                   field, or `#[log(transparent)]` on what holds it if it is an event";
    Err((field.ty.to_token_stream(), mistake.to_owned()))
}

fn header_key(field: &Field<'_>) -> Outcome {
    let key = field.key.as_str();
    if field.options.rename.is_some() || field.is_error || !HEADER_KEYS.contains(&key) {
        return Ok(());
    }
    let fix = match key {
        "error" | "err" => "if this is the error, write `#[log(error)]`, or \
                            `#[log(error, display)]` for text"
            .to_owned(),
        "level" if types::mentions(field.ty, &|name| name == "Level") => {
            "if this is the line's level, write `#[log(severity)]`; or else choose another name"
                .to_owned()
        }
        _ => format!(
            "choose another name, or write `#[log(rename = \"{key}\")]` to get `fields.{key}` in \
             the formats where it clashes"
        ),
    };
    Err((key_tokens(field), format!("`{key}` is a key of the line's header; {fix}")))
}

fn one_error(field: &Field<'_>, earlier: &Field<'_>) -> Outcome {
    let Some(option) = field.options.error.as_ref().filter(|_| field.is_error && earlier.is_error)
    else {
        return Ok(());
    };
    let first = earlier.member.to_token_stream();
    let mistake =
        format!("a line has one error, and that is `{first}`; capture this one with `display`");
    Err((option.to_token_stream(), mistake))
}

fn repeated_key(field: &Field<'_>, earlier: &Field<'_>, is_line: bool) -> Outcome {
    // In a line, the error has the format's key, and a field renamed to that moves aside.
    let moves_aside = is_line && field.is_error != earlier.is_error;
    if field.key != earlier.key || moves_aside {
        return Ok(());
    }
    let (key, first) = (&field.key, earlier.member.to_token_stream());
    if [field, earlier].iter().any(|it| it.is_count && it.options.rename.is_none()) {
        let mistake = format!(
            "`max` counts the rest of a list under `{key}`, which is taken; choose another key \
             with `others = \"...\"` beside `max`"
        );
        return Err((key_tokens(field), mistake));
    }
    let mistake = format!(
        "the key `{key}` is already used by the field `{first}`; change one with \
         `#[log(rename = \"...\")]`"
    );
    Err((key_tokens(field), mistake))
}
