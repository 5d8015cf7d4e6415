//! Paths as Kubernetes writes them: `conditions[type=Ready].status`, `annotations["a.b/c"]`.

use std::borrow::Cow;
use std::fmt::Write;

/// One step from a value to a part of it.
pub(super) enum Step<'a> {
    /// `.key`, or when it is written, `["key"]` if need be
    Key(Cow<'a, str>),
    /// `["key"]`, which says where the key ends
    Quoted(Cow<'a, str>),
    /// `[3]`
    Index(usize),
    /// `[field=value]` or `[field="value"]`
    Item(&'a str, Cow<'a, str>),
    /// `*` or `[*]`
    Any,
}

fn is_bare_key(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-$".contains(c))
}

fn is_bare_value(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-./:".contains(c))
}

impl Step<'_> {
    pub(super) fn append_to(&self, path: &mut String) {
        _ = match self {
            Self::Key(key) if is_bare_key(key) && path.is_empty() => path.write_str(key),
            Self::Key(key) if is_bare_key(key) => write!(path, ".{key}"),
            Self::Key(key) | Self::Quoted(key) => write!(path, "[{}]", quoted(key)),
            Self::Index(index) => write!(path, "[{index}]"),
            Self::Item(field, value) if is_bare_value(value) => write!(path, "[{field}={value}]"),
            Self::Item(field, value) => write!(path, "[{field}={}]", quoted(value)),
            Self::Any => path.write_str("[*]"),
        };
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// What is wrong with a path.
type Problem = &'static str;

/// Reads a path, which may start with a dot as kubectl's do.
pub(super) fn parse(path: &str) -> Result<Vec<Step<'_>>, Problem> {
    let (mut steps, mut rest) = (Vec::new(), path);
    while !rest.is_empty() {
        let (step, after) = match (rest.strip_prefix('['), rest.strip_prefix('.')) {
            (Some(inside), _) => bracketed(inside)?,
            (_, Some(key)) => bare_key(key)?,
            _ if steps.is_empty() => bare_key(rest)?,
            _ => return Err("expected `.` or `[` after `]`"),
        };
        steps.push(step);
        rest = after;
    }
    Ok(steps)
}

fn bare_key(text: &str) -> Result<(Step<'_>, &str), Problem> {
    match text.split_at(text.find(['.', '[']).unwrap_or(text.len())) {
        ("", _) => Err("a key is missing"),
        ("*", rest) => Ok((Step::Any, rest)),
        (key, rest) if is_bare_key(key) => Ok((Step::Key(key.into()), rest)),
        _ => Err("a key with special characters goes in brackets and quotes"),
    }
}

/// Reads from just after a `[` to just after its `]`.
fn bracketed(text: &str) -> Result<(Step<'_>, &str), Problem> {
    const UNCLOSED: Problem = "a `]` is missing";

    let (head, rest) = text.split_at(text.find([']', '"']).ok_or(UNCLOSED)?);
    let (quoted, rest) = match rest.strip_prefix('"') {
        Some(inside) => unquoted(inside).map(|(text, rest)| (Some(text), rest))?,
        None => (None, rest),
    };
    let step = match (head, head.split_once('='), quoted) {
        ("", _, Some(key)) => Some(Step::Quoted(key.into())),
        ("*", _, None) => Some(Step::Any),
        (_, Some((field, _)), _) if !is_bare_key(field) => None,
        (_, Some((field, "")), Some(value)) => Some(Step::Item(field, value.into())),
        (_, Some((field, value)), None) if is_bare_value(value) => {
            Some(Step::Item(field, value.into()))
        }
        (_, None, None) => head.parse().ok().map(Step::Index),
        _ => None,
    };
    let step =
        step.ok_or("brackets hold a number, `*`, `field=value` or a key in double quotes")?;
    Ok((step, rest.strip_prefix(']').ok_or(UNCLOSED)?))
}

/// Reads from just after a `"` to just after the one that closes it.
fn unquoted(text: &str) -> Result<(String, &str), Problem> {
    let (mut plain, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        match c {
            '"' => return Ok((plain, chars.as_str())),
            '\\' => plain.extend(chars.next()),
            _ => plain.push(c),
        }
    }
    Err("a closing quote is missing")
}
