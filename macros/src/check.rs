//! Mistakes that take more than one option to see. A field at fault is marked as broken.

use crate::errors::Errors;
use crate::model::{Body, Capture, Derive, Field, Item};
use crate::options::Options;
use crate::types;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Generics;

const HEADER_KEYS: [&str; 11] =
    ["level", "time", "ts", "logger", "caller", "msg", "message", "v", "error", "err", "truncated"];

const CAPTURES: &[&str] = &["display", "debug", "serde", "with", "flatten"];
const ONE_CAPTURE: &str = "a field is captured in one way";

/// An option, those that it cannot stand with, and why.
const CONFLICTS: [(&[&str], &[&str], &str); 7] = [
    (&["level"], &["v"], "a verbosity already implies a level"),
    (CAPTURES, CAPTURES, ONE_CAPTURE),
    (&["error"], &["debug", "serde", "with", "flatten"], ONE_CAPTURE),
    (&["error"], &["rename"], "the error goes under the format's own key"),
    (&["flatten"], &["rename", "redact"], "a flattened field has no key or value of its own"),
    (&["max"], &["display", "debug", "error", "flatten"], "`max` counts the items of a list"),
    (
        &["logger"],
        &["rename", "keep_empty", "serde", "error", "flatten", "level", "redact", "max"],
        "the value goes into the logger's name, and is not a field",
    ),
];

/// Options that override others. That is a mistake within one attribute, but useful from a
/// `cfg_attr` of its own.
const OVERRIDES: [(&str, &[&str], &str); 2] = [
    (
        "skip",
        &[
            "rename",
            "keep_empty",
            "display",
            "debug",
            "serde",
            "error",
            "with",
            "flatten",
            "level",
            "redact",
            "max",
            "logger",
        ],
        "a skipped field is never written",
    ),
    ("redact", &["display", "debug", "serde", "with", "max"], "a redacted value is never read"),
];

pub fn item(item: &mut Item<'_>, errors: &mut Errors) {
    conflicts(&mut item.options, errors);
    match &mut item.body {
        Body::Records(records) => {
            for record in records {
                conflicts(&mut record.options, errors);
                for at in 0..record.fields.len() {
                    let (earlier, rest) = record.fields.split_at_mut(at);
                    let field = &mut rest[0];
                    conflicts(&mut field.options, errors);
                    if let Err((at, mistake)) =
                        self::field(item.derive, item.generics, field, earlier)
                    {
                        errors.add(at, mistake);
                        field.options.is_broken = true;
                    }
                }
            }
        }
        Body::Newtype(field) => conflicts(&mut field.options, errors),
        Body::Names(_) => {}
    }
}

/// Reports each option that conflicts with an earlier one.
fn conflicts(options: &mut Options, errors: &mut Errors) {
    for (at, later) in options.written.iter().enumerate() {
        let conflict = options.written[..at].iter().find_map(|earlier| {
            let names = [earlier.name.to_string(), later.name.to_string()];
            let between = |one: &[&str], other: &[&str]| {
                let [a, b] = [names[0].as_str(), names[1].as_str()];
                (one.contains(&a) && other.contains(&b)) || (one.contains(&b) && other.contains(&a))
            };
            let always =
                CONFLICTS.iter().filter(|(one, other, _)| between(one, other)).map(|it| it.2);
            let overrides = OVERRIDES.iter().filter(|(one, other, _)| between(&[one], other));
            let together =
                overrides.filter(|_| earlier.attribute == later.attribute).map(|it| it.2);
            always.chain(together).next().map(|why| (&earlier.name, why))
        });
        if let Some((earlier, why)) = conflict {
            let later = &later.name;
            errors.add(later, format!("`{later}` conflicts with `{earlier}`: {why}; remove one"));
            options.is_broken = true;
        }
    }
}

type Outcome = Result<(), (TokenStream, String)>;

fn field(derive: Derive, generics: &Generics, field: &Field<'_>, earlier: &[Field<'_>]) -> Outcome {
    if matches!(field.capture(), Capture::Flatten) {
        return flattened_type(generics, field);
    }
    if !has_key(field) {
        return Ok(());
    }
    let earlier = || earlier.iter().filter(|other| has_key(other));
    one_error(field, earlier())?;
    key_text(field)?;
    if derive != Derive::Value {
        header_key(field)?;
    }
    // In a line, the error has the format's key, and a field renamed to that moves aside.
    let is_apart = |other: &Field<'_>| {
        derive != Derive::Value && other.options.has("error") != field.options.has("error")
    };
    repeated_key(field, earlier().filter(|other| !is_apart(other)))
}

fn has_key(field: &Field<'_>) -> bool {
    !matches!(field.capture(), Capture::Skip | Capture::Flatten) && !field.options.has("logger")
}

/// The tokens that chose the field's key.
fn key_tokens(field: &Field<'_>) -> TokenStream {
    field.options.rename.as_ref().map_or(field.member.to_token_stream(), ToTokens::to_token_stream)
}

fn flattened_type(generics: &Generics, field: &Field<'_>) -> Outcome {
    if !types::mentions_parameter(field.ty, generics) {
        return Ok(());
    }
    let mistake = "the keys of a line are fixed at compile time, so a `flatten` type may mention \
                   lifetimes only; name a concrete type, or remove `flatten`";
    Err((field.ty.to_token_stream(), mistake.to_owned()))
}

fn one_error<'a>(field: &Field<'_>, mut earlier: impl Iterator<Item = &'a Field<'a>>) -> Outcome {
    let (Some(option), Some(first)) =
        (field.options.find("error"), earlier.find(|it| it.options.has("error")))
    else {
        return Ok(());
    };
    let first = first.member.to_token_stream();
    let mistake =
        format!("a line has one error, and that is `{first}`; capture this one with `display`");
    Err((option.name.to_token_stream(), mistake))
}

fn key_text(field: &Field<'_>) -> Outcome {
    let mistake = if field.key.is_empty() {
        "a key cannot be empty; give it a name".to_owned()
    } else if let Some(control) = field.key.chars().find(|c| c.is_control()) {
        format!("a key cannot have control characters; remove {control:?}")
    } else {
        return Ok(());
    };
    Err((key_tokens(field), mistake))
}

fn header_key(field: &Field<'_>) -> Outcome {
    let key = field.key.as_str();
    if field.options.has("rename") || field.options.has("error") || !HEADER_KEYS.contains(&key) {
        return Ok(());
    }
    let fix = match key {
        "error" | "err" => {
            "if this is the error, write `#[log(error)]`, or `#[log(error, display)]` for text"
                .to_owned()
        }
        _ => format!(
            "choose another name, or write `#[log(rename = \"{key}\")]` to get `fields.{key}` in \
             the formats where it clashes"
        ),
    };
    Err((key_tokens(field), format!("`{key}` is a key of the line's header; {fix}")))
}

fn repeated_key<'a>(
    field: &Field<'_>,
    mut earlier: impl Iterator<Item = &'a Field<'a>>,
) -> Outcome {
    let Some(first) = earlier.find(|other| other.key == field.key) else { return Ok(()) };
    let (key, first) = (&field.key, first.member.to_token_stream());
    let mistake = format!(
        "the key `{key}` is already used by the field `{first}`; change one with \
         `#[log(rename = \"...\")]`"
    );
    Err((key_tokens(field), mistake))
}
